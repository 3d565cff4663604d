"""Chunks, search terms and the reranker."""

import sqlite3
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidaf_plugin.documents.builder import DocumentBuilder
from bidaf_plugin.documents.collection import parse_document
from bidaf_plugin.readers.hugging_face.cross_encoder import RERANKER_PATHS, BundledReranker
from bidaf_plugin.readers.hugging_face.transformer import Transformer
from bidaf_plugin.retrieval.chunks import CHUNK_PIECES, WHOLE_PIECES, chunks
from bidaf_plugin.retrieval.entries import document_entry, unpack
from bidaf_plugin.text.terms import coverage, indexed, query, readable
from tests.helpers import ANY_TEXT

UNITS = ["word ", "It ends. ", "磨坊", "建成了。", "x", "🎉", "line\n"]
BLOCKS = st.lists(st.tuples(st.booleans(), st.sampled_from(UNITS), st.integers(1, 900)), min_size=1, max_size=8)


def markdown(text):
    return parse_document("a.md", text.encode(), print)


@given(BLOCKS)
def test_chunks_hold_all_the_text_once_and_have_a_bounded_size(blocks):
    builder = DocumentBuilder("a")
    for is_heading, unit, count in blocks:
        builder.add_heading(unit * count, 1) if is_heading else builder.add(unit * count)
    document = builder.build()
    found = list(chunks(document))
    texts = [document.text[each.start : each.end] for each in found]
    assert all(before.end <= after.start for before, after in pairwise(found))
    assert "".join("".join(texts).split()) == "".join(document.text.split())
    assert max(len(text.split()) for text in texts) <= CHUNK_PIECES + WHOLE_PIECES


@pytest.mark.parametrize(
    "line",
    [
        "The wheel of the mill turns all day, and the miller sleeps. ",
        "2026-03-01 10:00:07 INFO request 9e4d6e3c-1846-d424-c17c-627923c6612f done in 431 ms.\n",
        "    if (rc = sqlite3_open_v2(zFile, &p->db, 0x06, NULL)) { return rc; }\n",
    ],
)
def test_a_chunk_of_prose_log_or_code_fits_what_the_reranker_reads(line):
    document, tokenizer = (
        parse_document("a.txt", line.encode() * 99, print),
        Transformer.load(RERANKER_PATHS["English"]).tokenizer(),
    )
    sizes = [len(tokenizer.encode(document.text[start:end])) for start, end, _ in chunks(document)]
    assert CHUNK_PIECES / 2 < max(sizes) <= 290


def test_an_faqs_question_starts_the_chunk_of_its_answer():
    document = markdown("# One\n\n## Question\n\nQ: Who ran?\n\n## Answer\n\nIda.\n\nQ: Who sat?\n\nTom.\n")
    texts = [document.text[start:end].split() for start, end, _ in chunks(document)]
    assert texts == ["One Question Q: Who ran? Answer Ida.".split(), "Q: Who sat? Tom.".split()]


def test_a_chunk_has_one_section_and_starts_with_its_headings():
    document = markdown("# Mill\n\n## Wheel\n\nIt turns.\n\nIt is oak.\n\n## Roof\n\nIt leaks.\n")
    assert [(document.text[start:end], headings) for start, end, headings in chunks(document)] == [
        ("Mill\n\nWheel\n\nIt turns.\n\nIt is oak.", ("Mill", "Wheel")),
        ("Roof\n\nIt leaks.", ("Mill", "Roof")),
    ]


def test_a_long_paragraph_is_split_between_sentences():
    document = markdown("The wheel of the mill turns all day. " * 100)
    texts = [document.text[start:end].strip() for start, end, _ in chunks(document)]
    assert len(texts) == 5 and all(text.startswith("The wheel") and text.endswith("day.") for text in texts)


@pytest.mark.parametrize("name", ["a.md", "a.txt"])
def test_a_stored_document_comes_back_equal(name):
    text = "# 磨坊\n\n1. A ﬁne wheel\n2. A roof\n\n| Part | Wood |\n|---|---|\n| wheel | oak |\n"
    document = parse_document(name, text.encode(), print)
    assert unpack(name, document_entry(document).content) == document


def test_queries_have_phrases_for_names_and_pairs_for_chinese():
    assert query("What is read.csv?") == '"read csv" OR "read" OR "csv"'
    assert query("谁建磨坊？Ｒ２") == '"谁 建" OR "建 磨" OR "磨 坊" OR "建" OR "磨" OR "坊" OR "r2" OR "r 2"'
    assert query("P-304") == '"p 304" OR "p" OR "304" OR "p304"' and query("the IT budget") == '"it0" OR "budget"'
    assert query("Who is it?") == '"who" OR "is" OR "it"' and query("?") == ""
    assert readable(indexed("Ida的磨坊。 Zoë")) == "Ida的磨坊。 Zoë"
    assert coverage("Is the wheel oak?", "The wheel is elm.") == 0.5


@given(ANY_TEXT | st.sampled_from(['a" OR "b', "NEAR(a b)", "body: x*", "a AND NOT", "-", "a\0b"]))
def test_any_question_is_a_valid_query(question):
    connection = sqlite3.connect(":memory:")
    connection.execute("CREATE VIRTUAL TABLE chunks USING fts5(body)")
    connection.execute("INSERT INTO chunks VALUES (?)", (indexed("zzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzz"),))
    assert connection.execute("SELECT * FROM chunks(?)", (query(question) or '""',)).fetchall() == []
    connection.close()


def test_the_reranker_gives_the_logits_of_the_original_model():
    """The figures are those of cross-encoder/ms-marco-MiniLM-L6-v2 in transformers, in fp32."""
    texts = ["Ida Marsh built the mill in 1902.", "The winters there are long, and few records survive. " * 12]
    logits = BundledReranker().score("Who built the mill?", texts, threads=2)
    assert logits == pytest.approx([8.979, -10.917], abs=0.3)

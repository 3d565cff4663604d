"""What is shown with an answer, which passage it comes from, and when there is none."""

import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bidaf_plugin import Answerer, Index, Passage
from bidaf_plugin.answering.pipeline import Pipeline
from bidaf_plugin.documents.collection import parse_document
from bidaf_plugin.documents.context import MAX_CONTEXT, context_span
from bidaf_plugin.loading import load_reader
from bidaf_plugin.readers.hugging_face.cross_encoder import BundledReranker
from bidaf_plugin.text.names import name_keys, names_in
from tests.helpers import ROOT, bidaf

MAIL = (
    "From: Lena Holt\r\nSubject: Boat trip\r\n\r\nHello all,\r\n\r\nWe sail on Friday at 9:30 from the north pier. "
    "Tickets cost 12 pounds.\r\n\r\nCan you bring a coat?\r\n\r\nOmar will steer, and we are back by 4pm.\r\n"
)
RULES = "".join(f"# Rule {n}\n\nStaff in building {n} park behind gate {n + 50}.\n\n" for n in range(90))
GUIDE = """# Ports

The server listens on port 8080.

# Query log

The query log can be toggled at runtime. To enable it:

1. Open the settings file
2. Set the key below

```
query_log: /var/log/q.log
```

# Backups

They run every night.
"""


@pytest.fixture(scope="module")
def answerer():
    return Answerer.load(threads=1)


def folder(tmp_path, files):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
    return tmp_path


@pytest.mark.parametrize("text", [MAIL, RULES + MAIL], ids=["short", "long"])
@pytest.mark.parametrize("question", ["Who will steer?", "What should I bring?", "Do we sail on Friday?", "Who cooks?"])
def test_a_text_gets_the_same_answer_as_a_passage_and_as_a_file(answerer, tmp_path, text, question):
    pasted = answerer.answer(question, text, use_model_threshold=True)
    read = answerer.ask(question, folder(tmp_path, {"mail.txt": text}))
    assert all(pasted[key] == read[key] for key in ("answer", "start", "end", "context", "context_offset"))
    assert pasted["score"] == pytest.approx(read["score"], abs=0.01)


def test_the_reranker_is_spared_a_short_passage_and_goes_deeper_only_while_nothing_is_good():
    class Counting(BundledReranker):
        def score(self, question, texts, threads=1):
            counts.append(len(texts))
            return super().score(question, texts)

    counts, reader = [], load_reader("accurate")
    answerer = Answerer(Pipeline(lambda question, text: reader, Counting()), 1)
    assert answerer.answer("Who will steer?", MAIL)["answer"] == "Omar" and not counts
    assert answerer.answer("Who will steer?", RULES + MAIL)["answer"] == "Omar" and counts == [10]
    answerer.answer("Which enzyme digests starch?", RULES + MAIL)
    assert counts == [10, 10, 10]


def test_the_context_has_the_steps_and_the_code_of_its_section_and_no_other(answerer, tmp_path, capsys):
    result = answerer.ask("How do I enable the query log?", folder(tmp_path, {"guide.md": GUIDE}))
    assert "Open the settings file" in result["context"] and "query_log: /var" in result["context"]
    assert "8080" not in result["context"] and "night" not in result["context"]
    assert "  | The server listens on port [[8080]].\n" in bidaf(capsys, "ask", "Which port is used?", tmp_path)[1]


BLOCKS = st.sampled_from(["# Title", "- an item", "1. a step", "Q: Why?", "It ends. " * 30, "x" * 1700, "Do this:"])


@settings(max_examples=150)
@given(st.lists(BLOCKS, min_size=1, max_size=25), st.sampled_from(["a.md", "a.txt"]), st.data())
def test_a_context_holds_its_span_and_keeps_its_limit(blocks, name, data):
    document = parse_document(name, "\n\n".join(blocks).encode(), print)
    start = data.draw(st.integers(0, len(document.text) - 1))
    end = data.draw(st.integers(start + 1, min(len(document.text), start + 400)))
    low, high = context_span(document, start, end)
    assert 0 <= low <= start and end <= high <= len(document.text) and high - low <= MAX_CONTEXT


@pytest.mark.parametrize("question", ["What are the steps to enable the query log?", "When do backups run?"])
def test_every_answer_stands_at_its_offset_in_its_context(answerer, tmp_path, question):
    for result in (
        answerer.ask(question, folder(tmp_path, {"a.md": GUIDE}), 5, threshold=0),
        answerer.answer(question, GUIDE, 5),
    ):
        assert result["answer"]
        assert all(each["context"][slice(*each["context_offset"])] == each["answer"] for each in result["answers"])


def test_spans_at_one_place_count_once_and_runners_up_are_other_places(answerer):
    passage = "The mill ground wheat until a flood broke its wheel in 1947. The council bought it for 300 pounds."
    best, *others = answerer.answer("What broke the wheel?", passage, 5)["answers"]
    assert "flood" in best["answer"] and best["score"] > 0.5 and others
    assert not [each for each in others if "flood" in each["answer"] or each["answer"].lower() in ("the", ".", "a")]


@pytest.mark.parametrize("filler", ["", RULES], ids=["short", "long"])
@pytest.mark.parametrize(
    "entry",
    ["Q: {}\nA: {}\n\n", "{}\n{}\n\n", "## {}\n\n{}\n\n", "# Entry\n\n## Question\n\n{}\n\n## Answer\n\n{}\n\n"],
)
def test_an_faqs_question_leads_to_its_own_answer(answerer, tmp_path, entry, filler):
    faq = {"When is the meeting?": "On Monday.", "Where is the meeting?": "In the attic.", "Who may come?": "Anyone."}
    folder(tmp_path, {"faq.md": filler + "".join(entry.format(*each) for each in faq.items())})
    for question, answer in faq.items():
        result = answerer.ask(question, tmp_path)
        assert result["answer"] and result["answer"] in f"A: {answer}" and question in result["context"]


def test_an_indexed_faq_corrects_a_wrong_answer_at_once(answerer, tmp_path):
    (index := Index()).update(folder(tmp_path, {"old.txt": "The mill was built by Ida Marsh."}))
    assert answerer.ask("Who built the mill?", index)["answer"] == "Ida Marsh"
    index.update(folder(tmp_path, {"faq.md": "## Who built the mill?\n\nOmar Reed did. The old notes are wrong."}))
    assert "Omar Reed" in answerer.ask("Who built the mill?", index)["answer"]


def test_folders_codes_and_acronyms_are_found(answerer, tmp_path):
    files = {
        f"rent/{year}/flat.txt": f"The rent is {rent} euros." for year, rent in ((2019, 700), (2020, 740), (2021, 790))
    }
    files["stock.md"] = "".join(f"# Item\n\nValve V-{n} is kept in shed {n - 100}.\n\n" for n in range(110, 180))
    files["teams.md"] = "".join(
        f"# Team\n\nThe {name} team has {n} desks.\n\n" for n, name in enumerate(["Sales", "Legal", "IT"], 5)
    )
    (index := Index()).update(folder(tmp_path, files))
    for question, answer in {
        "What is the rent in 2020?": "740",
        "Where is valve V173 kept?": "73",
        "How many desks does the IT team have?": "7",
    }.items():
        assert answer in answerer.ask(question, index)["answer"]
    assert answerer.ask("Where is valve V-555 kept?", index)["answer"] == ""
    (tmp_path / "rent/2021").rename(tmp_path / "rent/2022")
    assert index.update()["read"] == 0 and "790" in answerer.ask("What is the rent in 2022?", index)["answer"]


def test_a_question_on_another_topic_gets_neither_answer_nor_context(answerer, tmp_path):
    for files in ({"a.md": GUIDE}, {"b.md": RULES}):
        result = answerer.ask("Which enzyme digests starch?", folder(tmp_path, files))
        assert (result["answer"], result["context"]) == ("", None) and "file" not in result


def test_a_questions_names():
    names = names_in("Does the Kestrel router's port P-304 fail in 2024, or 3 times in IT?")
    assert [each.kind for each in names] == ["noun", "code", "number", "noun"]
    assert [each.key in name_keys("kestrels, p304, 12024 and it") for each in names] == [True, True, False, False]
    assert not names_in("Where Is The Nearest Shop?") and not names_in("Where am I?")


def test_a_source_of_ones_own_is_reranked_read_and_cited(answerer):
    class Shelf:
        def search(self, question, k):
            texts = {"dam.txt": "Omar Reed built the dam.", "mill.txt": "It was built by Ida Marsh."}
            return [Passage(text, name, ["The mill"] * ("mill" in name)) for name, text in texts.items()] * (
                "Who" in question
            )

    result = answerer.ask("Who built the mill?", Shelf())
    assert (result["answer"], result["file"], result["heading"]) == ("Ida Marsh", "mill.txt", "The mill")
    assert answerer.answer_batch([{"question": "When?"}], index=Shelf())[0]["answer"] == ""


def test_an_index_of_format_1_gets_todays_chunks_without_its_sources_and_is_not_written_to(tmp_path, caplog):
    path = tmp_path / "town.index"
    shutil.copy(ROOT / "fixtures/stored/index_1/town.index", path)
    before, found = path.read_bytes(), Index(path).search("Who built the mill?")
    assert "Ida Marsh" in found[0]["text"] and path.read_bytes() == before and "earlier format" in caplog.text
    with pytest.raises(ValueError, match="is missing"):
        Index(path).update()
    caplog.clear()
    assert Index(path).search("Who built the mill?") == found and "earlier format" not in caplog.text


@pytest.mark.parametrize(
    ("question", "expected"),
    [("When do we get back?", "4pm"), ("ticket price", "12 pounds"), ("Where do we leave from?", "north pier")],
)
def test_a_few_other_files_do_not_silence_a_question_that_shares_few_words_with_its_answer(
    answerer, tmp_path, question, expected
):
    notice = "The lift is out of order until the engineer has been. Please use the stairs.\n"
    result = answerer.ask(question, folder(tmp_path, {"mail.txt": MAIL, "guide.md": GUIDE, "notice.txt": notice}))
    assert expected in result["answer"] and result["file"].endswith("mail.txt")

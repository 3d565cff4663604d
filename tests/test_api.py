import itertools
import json
import random
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given

from bidaf_plugin import Answerer, InputError
from bidaf_plugin.corpora.questions import read_questions
from tests.helpers import ANY_TEXT, DEV

PASSAGE = "Ida Marsh built the mill in 1902."


@pytest.fixture(scope="module")
def answerer():
    return Answerer.load(threads=3)


def test_an_answer_has_the_documented_keys(answerer):
    answer = answerer.answer("Who built the mill?", PASSAGE)
    best = {"answer": "Ida Marsh", "score": answer["score"], "start": 0, "end": 9}
    best |= {"context": PASSAGE, "context_offset": [0, 9]}
    assert answer == {"id": None, **best, "answers": [best], "best_span_str": "Ida Marsh", "best_span": [0, 1]}
    assert 0.5 < answer["score"] <= 1
    assert answerer.answer("Who built the mill?", ["It rains.", "", PASSAGE])["passage_index"] == 2
    assert answerer.answer("Who built the mill?", PASSAGE, max_answer_tokens=1)["answer"] in ("Ida", "Marsh")


def test_documents_are_cited_from_python(answerer, tmp_path, caplog):
    (tmp_path / "a.md").write_text("# Town\n\nIt rains. The mill was built by **Ida** in 1902.\n")
    (tmp_path / "b.png").write_bytes(b"?")
    answer = answerer.ask("Who built the mill?", tmp_path)
    assert (answer["answer"], answer["file"], answer["line"]) == ("Ida", str(tmp_path / "a.md"), 3)
    assert answer["sentence"] == "The mill was built by Ida in 1902." and "b.png" in caplog.text
    assert answerer.ask("Who built the mill?", [str(tmp_path / "a.md")]) == answer
    assert answerer.ask("Which enzyme digests starch?", tmp_path)["answer"] == ""
    with pytest.raises(InputError, match="no document"):
        answerer.ask("Who?", tmp_path / "b.docx")


def test_a_span_model_refuses_options(answerer):
    with pytest.raises(InputError, match="needs a multiple-choice model"):
        answerer.answer("Who?", PASSAGE, options=["Ida", "Tom"])


def test_it_is_called_as_the_transformers_pipeline_was(answerer):
    one = answerer(question="Who built the mill?", context=PASSAGE)
    assert one == {"score": one["score"], "start": 0, "end": 9, "answer": "Ida Marsh"}
    assert answerer("Who built the mill?", PASSAGE, top_k=3)[0] == one
    assert answerer({"question": "Who built the mill?", "context": PASSAGE}) == one
    both = answerer(question=["Who built the mill?", "When was the mill built?"], context=PASSAGE)
    assert [each["answer"] for each in both] == ["Ida Marsh", "1902"]
    assert answerer("Which enzyme digests starch?", PASSAGE, handle_impossible_answer=True)["answer"] == ""
    with pytest.raises(ValueError, match='"context" is blank'):
        answerer(question="Who?", context="")


def test_numpy_values_and_a_missing_id_give_plain_json(answerer):
    expected = answerer.answer("Who?", [PASSAGE, "It rains."], 2, threshold=0.5, id=7)
    given = answerer.answer(
        "Who?", np.array([PASSAGE, "It rains."]), np.int8(2), threshold=np.float32(0.5), id=np.int64(7)
    )
    assert json.dumps(given) == json.dumps(expected)
    records = [
        {"id": np.float32("nan"), "question": "Who?", "passage": text} for text in (PASSAGE, np.array(["a", "b"]))
    ]
    assert [(each["id"], "error" in each) for each in answerer.answer_batch(records)] == [(None, False), (None, True)]


@pytest.mark.parametrize(
    "key, meant",
    [
        *((key, "top_k") for key in ("topk", "topK", "top-k", "top_n", "tpo_k")),
        *((key, "threshold") for key in ("treshold", "threshhold", "thershold", "Threshold")),
        *((key, "max_answer_tokens") for key in ("max_answer_len", "max_answer_token")),
    ],
)
def test_a_misspelt_setting_warns_once(answerer, key, meant):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        answer = answerer.answer("Who?", PASSAGE, **{key: 3})
        assert answerer.answer_batch([{"question": "Who?", "passage": PASSAGE, key: 3}] * 2) == [answer] * 2
    assert [str(each.message) for each in caught] == [f'"{key}" is ignored; did you mean "{meant}"?']


@pytest.mark.filterwarnings("error")
def test_other_unknown_keys_pass_in_silence(answerer):
    keys = ["title", "answers", "topic", "stop", "tokens", "idx", "attention_mask", "captions", "answer_tokens", "", 3]
    (answer,) = answerer.answer_batch([{"question": "Who?", "passage": PASSAGE, **dict.fromkeys(keys, 1)}])
    assert answer == answerer.answer("Who?", PASSAGE)


def test_no_answer_depends_on_its_batch_or_its_thread(answerer):
    records = [record for _, record in itertools.islice(read_questions(DEV), 40)]
    alone = {each["id"]: Answerer.answer_batch(answerer, [each])[0] for each in records}
    random.Random(0).shuffle(records)
    with ThreadPoolExecutor(4) as pool:
        for results in pool.map(Answerer.load(threads=2).answer_batch, [records, records[::-1], records[5:], records]):
            assert all(result == alone[result["id"]] for result in results)


def test_a_stream_reads_only_a_little_ahead(answerer):
    numbers = itertools.count()
    stream = answerer.answer_stream({"id": number, "question": "Who?", "passage": PASSAGE} for number in numbers)
    assert [each["id"] for each in itertools.islice(stream, 3)] == [0, 1, 2] and next(numbers) < 300


@given(ANY_TEXT, ANY_TEXT)
def test_any_unicode_gives_slices_of_the_passage(answerer, question, passage):
    answers = answerer.answer(question, passage, top_k=3)["answers"]
    assert all(passage[each["start"] : each["end"]] == each["answer"] and 0 <= each["score"] <= 1 for each in answers)


def test_attention_comes_on_request_for_the_window_with_the_answer(answerer):
    passage = "It rains often. " * 500 + PASSAGE
    attention = answerer.answer("Who built the mill?", passage, attention=True)["attention"]
    assert [passage[start:end] for start, end in attention["offsets"]] == attention["passage_words"]
    weights = attention["weights"]["self_attention"][attention["passage_words"].index("Marsh")]
    assert len(weights) == len(attention["question_words"]) and sum(weights) == pytest.approx(1, abs=1e-3)


def test_a_model_that_is_missing_or_cut_is_named(tmp_path):
    with pytest.raises(InputError, match="fastest: no such file"):
        Answerer.load("fastest")
    (tmp_path / "cut.zip").write_bytes(b"PK\x03\x04")
    with pytest.raises(InputError, match=r"cut\.zip: not a whole model"):
        Answerer.load(tmp_path / "cut.zip")

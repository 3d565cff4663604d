import pytest
from allennlp.data.data_loaders import MultiProcessDataLoader

from bidaf_plugin.components.dataset_readers.spans import SpanReader
from bidaf_plugin.text.errors import InputError
from tests.helpers import DEV, json_lines, record, write_squad


@pytest.fixture
def awkward(tmp_path):
    return write_squad(
        tmp_path / "awkward.json",
        (
            " Mei met Omar in 1902–1907.",
            record("leading-space", "Who\nmet Omar?", (" Mei", 0)),
            record("off-by-one", "Whom?", ("Omar", 10)),
            record("in-a-range", "Until?", ("1907", 22)),
            record("in-a-token", "Century?", ("19", 17)),
            record("majority", "Who?", ("Oslo", 0), ("Mei met", 1), ("Mei", 1), ("Mei", 1)),
            record("absent", "Where?", ("Oslo", 4)),
            record("unanswerable", "Why?"),
            record("blank", " ", ("Mei", 1)),
        ),
        ("小红住在上海。", record("chinese", "哪里？", ("上海", 4))),
        ("Monday", record("one-token", "When?", ("Monday", 0))),
        ("", record("no-passage", "Who?", ("Mei", 0))),
    )


def learnt(instances):
    spans = {}
    for instance in instances:
        query = instance["queries"].metadata
        tokens = query.windows[0]
        spans[query.question.id] = (
            query.target and tokens.text[tokens.starts[query.target[1]] : tokens.ends[query.target[2]]]
        )
    return spans


USABLE = {
    "leading-space": "Mei",
    "off-by-one": "Omar",
    "in-a-range": "1907",
    "in-a-token": "1902",
    "majority": "Mei",
    "chinese": "上海",
    "one-token": "Monday",
}
UNUSABLE = ["absent", "unanswerable", "blank", "no-passage"]


def test_training_repairs_what_it_can_and_reports_the_rest(awkward, tmp_path, caplog):
    assert learnt(SpanReader(for_training=True, serialization_dir=str(tmp_path)).read(awkward)) == USABLE
    assert "2 left out (the answer is not in the passage): 'absent', 'no-passage'" in caplog.text
    report = json_lines(tmp_path / "data_report.jsonl")
    assert {line["id"] for line in report if line["outcome"] == "left out"} == set(UNUSABLE)
    assert {line["id"] for line in report if line["outcome"] == "repaired"} == {"leading-space", "off-by-one"}
    assert report[0]["place"].endswith("awkward.json, data[0].paragraphs[0].qas[0]")


def test_validation_keeps_every_question(awkward):
    assert learnt(SpanReader().read(awkward)) == USABLE | dict.fromkeys(UNUSABLE)


def test_an_answer_past_the_cut_is_left_out_rather_than_moved(awkward):
    instances = list(SpanReader(for_training=True, max_passage_tokens=3, max_question_tokens=3).read(awkward))
    assert learnt(instances) == {"off-by-one": "Omar", "majority": "Mei", "one-token": "Monday"}
    assert max(len(instance["passage"]) for instance in instances) == 3


def test_max_instances_counts_usable_questions(awkward):
    assert len(list(SpanReader(for_training=True, max_instances=6).read(awkward))) == 6


def test_a_file_with_nothing_to_learn_or_an_oversized_passage_is_refused(tmp_path):
    with pytest.raises(InputError, match="none of its 1 questions"):
        list(SpanReader(for_training=True).read(write_squad(tmp_path / "a.json", ("Text.", record("a", "Why?")))))
    with pytest.raises(InputError, match=r"qas\[0\]: the passage has 200,001 characters"):
        list(SpanReader().read(write_squad(tmp_path / "b.json", ("a" * 200_001, record("a", "Why?")))))


def test_workers_read_each_question_once():
    instances = list(MultiProcessDataLoader(SpanReader(), DEV, batch_size=8, num_workers=2).iter_instances())
    expected = learnt(SpanReader().read(DEV))
    assert learnt(instances) == expected and len(instances) == len(expected)

import pytest
from allennlp.data.data_loaders import MultiProcessDataLoader

from bidaf_plugin.components.data.distractors import Distractors
from bidaf_plugin.components.data.spans import SpanReader, WindowSettings
from bidaf_plugin.errors import InputError
from bidaf_plugin.tasks.answers import span_answer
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
        found = [span_answer(query.windows[window], first, last, 1).text for window, first, last in query.targets]
        spans[query.question.id] = " | ".join(found) or None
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
    assert learnt(SpanReader().read(awkward)) == USABLE | dict.fromkeys(UNUSABLE) | {"blank": "Mei"}


def test_every_answer_that_fits_a_window_is_learnt_however_late(tmp_path):
    words = [f"w{number}" for number in range(60)]
    passage = " ".join(words)
    answers = {f"{first}+{size}": " ".join(words[first : first + size]) for first in range(60) for size in (1, 3, 10)}
    records = [record(name, "What?", (text, f" {passage} ".index(f" {text} "))) for name, text in answers.items()]
    path = write_squad(tmp_path / "a.json", (passage, *records, record("too long", "What?", (passage, 0))))
    instances = list(SpanReader(for_training=True, windows=WindowSettings(tokens=10, overlap=4)).read(path))
    assert learnt(instances) == answers
    assert max(len(instance["passage"]) for instance in instances) == 10


def test_a_repeated_answer_without_an_offset_is_right_at_each_place(tmp_path, caplog):
    path = write_squad(tmp_path / "a.json", ("Ida met Ida.", record("a", "Who?", ("Ida", None))))
    (instance,) = SpanReader(for_training=True).read(path)
    assert instance["queries"].metadata.targets == ((0, 0, 0), (0, 2, 2))
    assert "1 ambiguous" in caplog.text


def test_unanswerable_questions_are_learnt_only_on_request(awkward):
    instances = list(SpanReader(for_training=True, no_answer=True).read(awkward))
    assert learnt(instances) == USABLE | {"unanswerable": None}
    assert all(instance["queries"].metadata.learnable for instance in instances)


def test_distractors_come_from_the_article_and_never_hold_the_answer(tmp_path):
    others = ["Tom built a dam.", "The mill burnt.", "Ida, too, is named here.", "It rains."]
    asked = ("Ida built the mill.", record("a", "Who built the mill?", ("Ida", 0)))
    path = write_squad(tmp_path / "a.json", asked, *((text, record(text, "?", (text, 0))) for text in others))
    reader = SpanReader(for_training=True, distractors=Distractors(beside=2, alone=1))
    alone, beside = [each["queries"].metadata for each in reader.read(path)][:2]
    assert (alone.learnable, alone.targets, beside.targets) == (True, (), ((0, 0, 0),))
    read = [window.text for window in (*beside.windows, *alone.windows)]
    assert read[0] == asked[0] and sorted(read[1:]) == sorted(set(others) - {others[2]})


@pytest.mark.parametrize(
    ("passage", "rest"),
    [
        ("It is old. Ida built the mill. Tom owns it. IDA is dead.", "It is old . Tom owns it ."),
        ("Ida built the mill.", None),
        pytest.param("Ida built the mill." + " It rains." * 200, None, id="several windows"),
    ],
)
def test_a_cut_window_is_the_answers_own_without_any_sentence_that_has_the_answer(tmp_path, passage, rest):
    path = write_squad(tmp_path / "a.json", (passage, record("a", "Who built it?", ("Ida", passage.index("Ida")))))
    reader = SpanReader(for_training=True, distractors=Distractors(cut=1))
    *cut, whole = [each["queries"].metadata for each in reader.read(path)]
    assert [(each.learnable, each.targets, " ".join(each.windows[0].words())) for each in cut] == (
        [(True, (), rest)] if rest else []
    )
    assert len(whole.targets) == 1 and passage.startswith(whole.windows[0].visible_text())


def test_max_instances_counts_usable_questions(awkward):
    assert len(list(SpanReader(for_training=True, max_instances=6).read(awkward))) == 6


def test_a_file_with_nothing_to_learn_or_an_oversized_question_is_refused(tmp_path):
    with pytest.raises(InputError, match="none of its 1 questions"):
        list(SpanReader(for_training=True).read(write_squad(tmp_path / "a.json", ("Text.", record("a", "Why?")))))
    with pytest.raises(InputError, match=r"qas\[0\]: the question has 2,001 characters"):
        list(SpanReader().read(write_squad(tmp_path / "b.json", ("Text.", record("a", "?" * 2_001)))))


def test_workers_read_each_question_once():
    instances = list(MultiProcessDataLoader(SpanReader(), DEV, batch_size=8, num_workers=2).iter_instances())
    expected = learnt(SpanReader().read(DEV))
    assert learnt(instances) == expected and len(instances) == len(expected)

"""`bidaf cloze`, and the baselines that its questions are compared with."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.baselines import most_frequent_answers, most_frequent_entity, word_distance
from bidaf_plugin.corpora.cloze_making.candidates import english_names
from bidaf_plugin.corpora.cloze_making.questions import cloze_questions
from bidaf_plugin.corpora.example import Example, Label, TaskKind
from bidaf_plugin.corpora.formats import read_examples
from bidaf_plugin.documents.collection import parse_document
from bidaf_plugin.text.scoring import score_exact
from tests.helpers import ROOT, allennlp, bidaf, json_lines, tiny_bert

SENTENCES = [
    "Ida Marsh built the mill near Elwick.",
    "Later the town of Elwick paid Tom Reed for it.",
    "The roof was mended by Marsh in the spring.",
    "Nobody in Oslo had heard of Tom Reed.",
]
CHINESE = "小猫在河边看见了一条鱼。小狗也来到河边找骨头。小猫把鱼送给了小狗。后来小狗把骨头埋在了树下。"


def test_names_are_whole_and_a_surname_stands_for_its_name():
    names = [[word.text for word in words if word.is_candidate] for words in english_names(SENTENCES)]
    assert names == [["Ida Marsh", "Elwick"], ["Elwick", "Tom Reed"], ["Ida Marsh"], ["Oslo", "Tom Reed"]]


def test_a_sentence_is_taken_out_and_its_name_is_hidden(tmp_path, capsys):
    (tmp_path / "town.md").write_text("# Town\r\n\r\n" + " ".join(SENTENCES), encoding="utf-8-sig")
    arguments = "--output", tmp_path / "q.jsonl", "--summaries", 0, "--per-passage", 99
    assert bidaf(capsys, "cloze", tmp_path, *arguments)[0] == 0

    def named(record, key):
        return re.sub(r"@entity\d+", lambda marker: record["entities"][marker[0]], record[key])

    records = json_lines(tmp_path / "q.jsonl")
    [roof] = [each for each in records if "roof" in each["question"]]
    assert len(records) == 6 and roof["question"] == "the roof was mended by @placeholder in the spring ."
    assert named(roof, "answer") == "Ida Marsh" and "roof" not in roof["passage"]
    assert named(roof, "passage").startswith("Ida Marsh built the mill near Elwick . later the town")
    assert len(list(read_examples(tmp_path / "q.jsonl", TaskKind.CLOZE))) == 6


def test_a_summary_leaves_its_sentence_in_and_drops_replaces_and_moves_words():
    sentence = "one two three four five Oslo six seven eight nine ten".split()
    questions = []
    for year in range(40):  # Another text draws other summaries.
        text = f"So {' '.join(sentence)}. In {year} we met Ida, Tom and Oslo."
        records = cloze_questions(parse_document("a.txt", text.encode(), print), 9, 1, print)
        questions += [each["question"].split() for each in records if "one two three four five @" in each["passage"]]
    own = [each for each in questions if len({*each} & {*sentence}) > 3]
    orders = [[sentence.index(word) for word in each if word in sentence] for each in own]
    assert len(questions) == 80 and min(map(len, own)) < len(sentence) and any("met" in each for each in own)
    assert {each == sorted(each) for each in orders} == {True, False}


@given(
    st.lists(st.sampled_from([*SENTENCES, "He wrote @entity1 and @placeholder to Oslo."]), min_size=1), st.floats(0, 1)
)
def test_every_question_has_one_gap_and_an_answer_in_its_passage(sentences, summaries):
    document = parse_document("a.txt", " ".join(sentences).encode(), print)
    for record in cloze_questions(document, 4, summaries, print):
        assert record["question"].split().count("@placeholder") == 1 and "@placeholder" not in record["passage"]
        assert record["answer"] in record["passage"].split() and record["answer"] not in record["question"].split()
        assert set(re.findall(r"@entity\d+", record["passage"] + " " + record["question"])) == set(record["entities"])


@pytest.mark.parametrize("sentences", [SENTENCES, re.findall(".*?。", CHINESE)])
@pytest.mark.parametrize("line_end", ["\r\n", "\r", " \n", "\n\n\n"])
def test_line_ends_do_not_change_the_questions(sentences, line_end):
    clean, saved = (
        list(cloze_questions(parse_document("a.txt", text.encode(), print), 2, 0.5, print))
        for text in ("\n".join(sentences), line_end.join([*sentences, ""]))
    )
    assert len(clean) == 2 and saved == clean


@pytest.mark.parametrize("text, config", [(" ".join(SENTENCES), "pretrained"), (CHINESE, "chinese")])
def test_its_questions_train_a_model_that_answers_them(text, config, tmp_path, capsys):
    (tmp_path / "a.txt").write_text(text, encoding="utf-8")
    made = tmp_path / "q.jsonl"
    assert bidaf(capsys, "cloze", tmp_path / "a.txt", "--output", made)[0] == 0
    records = json_lines(made)
    overrides = {"train_data_path": str(made), "validation_data_path": str(made)}
    if config == "chinese":
        bert = {"pretrained_file": str(tiny_bert(tmp_path / "bert")), "width": 48}
        overrides |= {f"model.body.embedder.{name}": value for name, value in bert.items()}
        assert all(each["passage"].replace("XXXXX", each["answer"]).replace(" ", "") == text for each in records)
    allennlp("train", ROOT / f"experiments/cloze_{config}.jsonnet", "-s", tmp_path / "run", "-o", json.dumps(overrides))
    assert bidaf(capsys, "predict", made, "--model", tmp_path / "run", "--output", tmp_path / "a.jsonl")[0] == 0
    answers = json_lines(tmp_path / "a.jsonl")
    assert all(each["answer"] in record["passage"].split() for each, record in zip(answers, records, strict=True))
    assert json.loads(bidaf(capsys, "score", made, tmp_path / "a.jsonl")[1])["total"] == len(records)


def test_text_without_names_and_an_output_that_is_an_input_are_refused(tmp_path, capsys):
    (text := tmp_path / "a.txt").write_text("there is nothing to hide in here.")
    status, _, error = bidaf(capsys, "cloze", text, "--output", tmp_path / "q.jsonl")
    assert status == 1 and "no question could be made" in error and not (tmp_path / "q.jsonl").exists()
    status, _, error = bidaf(capsys, "cloze", tmp_path, "--output", text)
    assert status == 1 and "is one of the inputs" in error and text.read_text().startswith("there")


def test_sentences_that_cannot_be_used_are_counted(tmp_path, capsys, caplog):
    (text := tmp_path / "a.txt").write_text(" ".join([*SENTENCES, "See @entity1.", "It is " + "very " * 100 + "old."]))
    assert bidaf(capsys, "cloze", text, "--output", tmp_path / "q.jsonl")[0] == 0
    assert f"{text}: 2 of its 6 sentences are left out" in caplog.text


def test_the_baselines():
    passage = "@entity1 met @entity2 . @entity2 and @entity1 sang . @entity3 sold the mill . @entity1 left . @entity2"
    asked = Example("id", "@placeholder sold the mill to @entity1", passage, (), score_exact, "test")
    assert (most_frequent_entity(asked), word_distance(asked)) == ("@entity2", "@entity3")
    labelled = [("1", "no"), ("1", "yes"), ("1", "yes"), ("2", "no")]
    examples = [Example("id", "?", ".", (Label(text, None),), score_exact, "test", task) for task, text in labelled]
    assert most_frequent_answers(examples) == ["yes", "yes", "yes", "no"]

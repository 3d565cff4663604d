"""Label Studio, doccano, Haystack, Hugging Face, MRQA and Simple Transformers, laid out as those tools write them."""

import datetime
import gzip
import json
import sys

import numpy as np
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidaf_plugin.app.commands.check import check
from bidaf_plugin.corpora import parquet
from bidaf_plugin.corpora.formats import read_examples
from bidaf_plugin.corpora.predictions import read_predictions
from bidaf_plugin.corpora.questions import read_questions
from bidaf_plugin.corpora.sheet import cell_value
from bidaf_plugin.errors import InputError
from tests.corpora.test_formats import FLAT, HAYSTACK, PASSAGE, QUESTION, START, marked, read, studio_task, table


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def studio_json(*tasks):
    """Each task is a list of annotations, each of which maps a field's name to a span or to typed text."""

    def result(name, value):
        return {"from_name": name, "to_name": "text", "value": value if isinstance(value, dict) else {"text": [value]}}

    annotations = [[{"result": [result(*each) for each in fields.items()]} for fields in task] for task in tasks]
    return json.dumps([studio_task(*each, task_id=number) for number, each in enumerate(annotations)])


def studio_rows(*tasks):
    return [
        {"text": PASSAGE, "question": QUESTION, "id": number}
        | {name: [value] if isinstance(value, dict) else value for name, value in (fields or {}).items()}
        | dict.fromkeys(("annotator", "annotation_id", "lead_time"), None if fields is None else 1)
        for number, task in enumerate(tasks)
        for fields in task or [None]
    ]


def studio_csv(*tasks):
    rows = studio_rows(*tasks)
    names = sorted({name for row in rows for name in row})
    cells = [[json.dumps(row[n]) if isinstance(row.get(n), list) else row.get(n) for n in names] for row in rows]
    return table(names, *cells)


def span(text, name="Answer"):
    return {"start": PASSAGE.rindex(text), "end": PASSAGE.rindex(text) + len(text), "text": text, "labels": [name]}


STUDIO = pytest.mark.parametrize("export", [studio_json, lambda *tasks: json.dumps(studio_rows(*tasks)), studio_csv])


@STUDIO
def test_label_studios_exports_agree_on_what_is_an_answer(tmp_path, export):
    tasks = {
        "two annotators": [{"label": span("Zoë"), "comment": "Tom"}, {}, {"label": span("Tom")}],
        "typed": [{"answer": "Zoë"}],
        "submitted empty": [{}],
        "not annotated": [],
        "comment": [{"comment": "Tom"}],
        "evidence": [{"label": span("left", "Evidence")}],
        "comment on a span": [{"note": span("met") | {"text": ["Tom"]}}],
    }
    examples = read(tmp_path, export(*tasks.values()))
    assert [each.labels for each in examples] == [(("Zoë", START), ("Tom", 11)), (("Zoë", None),), *[()] * 5]
    assert [bool(each.unlabelled) for each in examples] == [False] * 3 + [True] * 4
    assert "'comment'" in examples[4].unlabelled
    assert [str(question["id"]) for _, question in read_questions(tmp_path / "data.txt")] == list("0123456")


@STUDIO
@pytest.mark.parametrize("link", ["https://example.org/a.txt", "s3://b/my notes.txt", "/data/upload/1/a.txt"])
def test_a_link_is_not_taken_for_the_passage(tmp_path, export, link):
    text = export([{"label": {"start": 0, "end": 3, "labels": ["Answer"]}}])
    text = text.replace(json.dumps(PASSAGE)[1:-1], link).replace(PASSAGE.replace('"', '""'), link)
    with pytest.raises(InputError, match=r'"text" is a link \(valueType="url"\)'):
        read(tmp_path, text)


def test_label_studio_counts_characters_and_doccano_utf16_units(tmp_path):
    passage = "🎉🎉北京上海"
    task = {"data": {"text": passage, "question": "哪里？"}, "annotations": [marked(2, None)]}
    assert read(tmp_path, json.dumps([task]))[0].labels == (("北京上", 2),)
    assert read(tmp_path, lines(task["data"] | {"label": [[4, 6, "X"]]}))[0].labels == (("北京", 2),)


@given(st.text("a 🎉北\n", max_size=9), st.text("b🎉京\n", min_size=1, max_size=5), st.booleans())
def test_a_marked_text_is_found_in_either_unit(tmp_path_factory, before, text, in_utf16):
    passage = f"{before}<{text}>"
    start, end = (
        len(part.encode("utf-16-le")) // 2 if in_utf16 else len(part) for part in (f"{before}<", passage[:-1])
    )
    result = {"value": {"start": start, "end": end, "text": text.replace("\n", "\\n")}}
    task = {"data": {"text": passage, "question": "?"}, "annotations": [{"result": [result]}]}
    assert read(tmp_path_factory.getbasetemp(), json.dumps([task]))[0].labels == ((text, len(before) + 1),)


def test_doccano_tells_answers_from_other_labels(tmp_path):
    labels = [[], [[3, 6, "PERSON"], [START + 1, START + 4, "ANSWER"]], [[3, 6, "PERSON"]], ["Tom"], ["easy"]]
    records = [{"text": PASSAGE, "question": QUESTION, "label": each, "Comments": []} for each in labels]
    examples = read(tmp_path, lines(*records, records[0] | {"is_impossible": True}))
    assert [each.labels for each in examples] == [(), (("Zoë", START),), (), (("Tom", None),), (), ()]
    assert [bool(each.unlabelled) for each in examples] == [True, False, True, False, True, False]
    (typed,) = read(tmp_path, table(["text", "question", "label", "Comments"], [PASSAGE, QUESTION, "Tom#Zoë", ""]))
    assert typed.labels == (("Tom", None), ("Zoë", None))


def test_haystacks_excerpts_are_reported_and_their_offsets_do_not_pick_a_mention(tmp_path, caplog):
    def export(*rows):
        cells = [[*(HAYSTACK | {"question_id": n, "answer_start": at}).values(), "Who?", text] for n, at, text in rows]
        return table([*HAYSTACK, "question", "context"], *cells)

    first, second = read(tmp_path, export((1, 0, "Zoë met Zoë"), (2, 9, "and Zoë, or Zoë")))
    assert (first.labels, second.labels) == ((("Zoë", 0),), (("Zoë", None),))
    assert "only the text around each answer" in caplog.text and "SQuAD" in caplog.text
    assert check(str(tmp_path / "data.txt"))["counts"]["excerpt"] == 2
    assert read(tmp_path, export((1, 5000, "then Zoë left")))[0].is_excerpt
    assert not read(tmp_path, export((1, 4, "🎉 a Zoë"), (2, 5, "🎉 a Zoë")))[0].is_excerpt


ROWS = [
    FLAT | {"answers": {"text": ["Zoë", "Zoë left"], "answer_start": [START, START]}},
    FLAT | {"id": 8, "answers": {"text": [], "answer_start": []}},
]
LABELS = [(("Zoë", START), ("Zoë left", START)), ()]


def test_a_flattened_dataset_as_csv_keeps_its_answers_apart(tmp_path):
    rows = [[row["id"], PASSAGE + " []", QUESTION, *map(np.array, row["answers"].values())] for row in ROWS]
    examples = read(tmp_path, table([*FLAT, "answers.text", "answers.answer_start"], *rows))
    assert [(each.labels, each.unlabelled) for each in examples] == [(each, None) for each in LABELS]
    with pytest.raises(InputError, match=r"line 2: .*cut short"):
        read(tmp_path, table([*FLAT, "answers.text"], [*FLAT.values(), "['Zoë' 'Zo"]))


@given(st.lists(st.text(st.sampled_from("a1 '\"\\\n,[]🎉"))), st.lists(st.integers(-1, 10**6), max_size=30))
def test_a_cell_gives_back_what_numpy_python_or_json_wrote(texts, numbers):
    arrays = {"text": np.array(texts, dtype=object), "start": np.array(numbers, dtype=np.int32)}
    assert [cell_value(str(each)) for each in arrays.values()] == [texts, numbers]
    assert cell_value(str(arrays)) == {"text": texts, "start": numbers}
    assert cell_value(str(list(arrays["start"]))) == numbers
    assert cell_value(str(texts)) == cell_value(json.dumps(texts)) == texts


@pytest.mark.parametrize("shape", [lambda rows: rows, pyarrow.Table.flatten])
def test_parquet_in_a_folder(tmp_path, shape):
    rows = [row | {"question": QUESTION.encode(), "day": datetime.date(2020, 1, 2), "image": b"\xff"} for row in ROWS]
    pyarrow.parquet.write_table(shape(pyarrow.Table.from_pylist(rows)), tmp_path / "a.parquet", row_group_size=1)
    assert [each.labels for each in read_examples(tmp_path)] == LABELS
    assert [(each["id"], each["question"]) for _, each in read_questions(tmp_path)] == [(7, QUESTION), (8, QUESTION)]
    assert list(check(str(tmp_path))["formats"]) == ["Parquet (span questions)"]


def test_parquet_that_cannot_be_read_gets_one_line(tmp_path, monkeypatch):
    path = tmp_path / "a.parquet"

    def refused(message):
        with pytest.raises(InputError, match=rf"^[^\n]*a\.parquet: [^\n]*{message}[^\n]*$"):
            list(read_examples(path))

    pyarrow.parquet.write_table(pyarrow.table({"review": ["Good."]}), path)
    refused("found Parquet with the columns 'review'")
    monkeypatch.setattr(parquet, "MAX_FILE_BYTES", 10)
    refused("a row group unpacks to .* the limit is 10")
    path.write_bytes(path.read_bytes()[:-9])
    refused("not a readable Parquet file")
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    refused("run `pip install pyarrow`")


def test_mrqa_scores_against_its_answers_and_trains_on_the_detected_spans(tmp_path):
    def asked(qid, answers, *spans):
        return {"qid": qid, "question": "Who?", "answers": answers, "detected_answers": [{"char_spans": spans}]}

    qas = [asked("a", ["the TOM", "Thomas"], [8, 10], [4, 6]), asked("b", ["Ida"], [0, 2], [16, 18])]
    text = lines({"header": {"dataset": "own", "split": "dev"}}, {"context": "Ida met Tom and Ida.", "qas": qas})
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(text.encode()))
    first, second = read_examples(tmp_path)
    assert (first.id, first.labels, second.labels) == ("a", (("Tom", 8), ("Thomas", None)), (("Ida", None),))
    assert [first.score(each).exact_match for each in ("the Tom", "Thomas", "met")] == [1, 1, 0]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps([{"id": 7, "answer": "Zoë"}, {"id": 8, "answer": ""}, {"id": 9, "error": "a"}], indent=1),
        json.dumps([{"id": 7.0, "answer": "Zoë", "error": None}, {"id": 8.0, "answer": "", "error": None}]),
        json.dumps([{"id": "7", "prediction_text": "Zoë"}, {"id": "8", "prediction_text": ""}]),
        json.dumps([{"id": "7", "answer": ["Zoë", "Tom"]}, {"id": "8", "answer": []}]),
        lines({"qid": "7", "prediction_text": "Zoë"}, {"qid": "8", "prediction_text": ""}),
    ],
    ids=range(5),
)
def test_predictions_as_records(tmp_path, text):
    (tmp_path / "a.json").write_text(text)
    assert read_predictions(str(tmp_path / "a.json")) == {"7": "Zoë", "8": ""}


@pytest.mark.parametrize(
    "text, message",
    [('[{"answer": "a"}]', r'\[0\]: "id" is missing'), ('["a"]', r"\[0\]: expected an object"), ("[]", "holds no")],
)
def test_a_list_of_predictions_needs_ids(tmp_path, text, message):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(InputError, match=message):
        read_predictions(str(tmp_path / "a.json"))


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "rows, line",
    [
        (["文章,问题", "a,b"], 1),
        (["Title", "", "文章,问题"], 3),
        (["context,question", *["a,b"] * 5000, "北京,b"], 5002),
    ],
    ids=["header", "below a title", "row"],
)
def test_a_sheet_that_is_not_utf8_names_its_line(tmp_path, rows, line, line_end):
    (tmp_path / "a.csv").write_bytes(line_end.join(rows).encode("gbk"))
    with pytest.raises(InputError, match=rf"a\.csv, line {line}: not UTF-8"):
        list(read_examples(tmp_path / "a.csv"))


def test_a_linked_folder_is_read_once(tmp_path):
    for name in ("data/own", "elsewhere"):
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "a.jsonl").write_text(lines(FLAT | {"id": name}))
    for link, target in {"linked": "../elsewhere", "again": "own", "up": ".", "loop": "loop"}.items():
        (tmp_path / "data" / link).symlink_to(target)
    assert [each.id for each in read_examples(tmp_path / "data")] == ["data/own", "elsewhere"]


def test_label_studios_ground_truth_overrules_the_other_annotations(tmp_path):
    wrong, right = marked(PASSAGE.index("Tom"), "Tom"), marked(START, ground_truth=True)
    tasks = [
        studio_task(wrong, right),
        studio_task(wrong, {"result": [], "ground_truth": True}, task_id=8),
        studio_task(wrong, right | {"was_cancelled": True}, task_id=9),
    ]
    (tmp_path / "a.json").write_text(json.dumps(tasks))
    header = ["id", "text", "question", "annotator", "annotation_id", "lead_time", "ground_truth", "answer"]
    rows = [(7, "False", "Tom"), (7, "True", "Zoë"), (8, "False", "Tom"), (8, "True", ""), (9, "False", "Tom")]
    listed = ([id_, PASSAGE, QUESTION, 1, 1, 1, *rest] for id_, *rest in rows)
    (tmp_path / "a.csv").write_text(table(header, *listed), encoding="utf-8")
    for name in ("a.json", "a.csv"):
        answers = [[label.text for label in each.labels] for each in read_examples(tmp_path / name)]
        assert answers == [["Zoë"], [], ["Tom"]]

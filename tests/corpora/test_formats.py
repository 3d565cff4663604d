"""The same labels, as each tool exports them and as people save them."""

import csv
import io
import json
import tracemalloc
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidaf_plugin.app.commands.check import check
from bidaf_plugin.corpora.example import TaskKind
from bidaf_plugin.corpora.formats import read_examples
from bidaf_plugin.corpora.questions import read_questions
from bidaf_plugin.errors import InputError
from bidaf_plugin.text.alignment import locate

PASSAGE = '🎉 Zoë met "Tom", and; Zoë left.'
QUESTION, START = "Who left?", PASSAGE.rindex("Zoë")
FLAT = {"id": 7, "context": PASSAGE, "question": QUESTION}


def table(*rows, **dialect):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", **dialect).writerows(rows)
    return text.getvalue()


def studio_task(*annotations, task_id=7):
    return {"id": task_id, "data": {"text": PASSAGE, "question": QUESTION}, "annotations": list(annotations)}


def marked(start, text="Zoë", **more):
    value = {"start": start, "end": start + 3, "text": text, "labels": ["Answer"]}
    return {"result": [{"from_name": "answer", "to_name": "text", "type": "labels", "value": value}], **more}


HEADER, ROW = ["id", "context", "question", "answer", "answer_start"], [7, PASSAGE, QUESTION, "Zoë", START]
HAYSTACK = {"answer_id": 1, "document_id": 3, "question_id": 7, "text": "Zoë", "answer_start": START}
HAYSTACK |= {"answer_end": START + 3, "answer_category": "SHORT"}
STUDIO_ROW = {"text": PASSAGE, "question": QUESTION, "id": 7, "answer": [marked(START)["result"][0]["value"]]}
STUDIO_ROW |= {"annotator": 1, "annotation_id": 2, "lead_time": 1.5}
DOCCANO = {"id": 7, "text": PASSAGE, "question": QUESTION, "Comments": []}
DOCCANO_SPAN = {"id": 1, "label": "ANSWER", "start_offset": START + 1, "end_offset": START + 4}
MRQA = {"qid": "7", "question": QUESTION, "answers": ["Zoë"]}
MRQA |= {"detected_answers": [{"text": "Zoë", "char_spans": [[START, START + 2]]}]}
EXPORTS = {
    "haystack.json": json.dumps(
        {
            "data": [
                {"paragraphs": [{"context": PASSAGE, "qas": [{"id": 7, "question": QUESTION, "answers": [HAYSTACK]}]}]}
            ]
        }
    ),
    "haystack.csv": table(
        [*HAYSTACK, "question", "file_name", "context"], [*HAYSTACK.values(), QUESTION, "a", PASSAGE]
    ),
    "nested.jsonl": json.dumps(FLAT | {"answers": {"text": ["Zoë"], "answer_start": [START]}}),
    "flattened.jsonl": json.dumps(FLAT | {"answers.text": ["Zoë"], "answers.answer_start": [START]}),
    "list.json": json.dumps([FLAT | {"answers": [{"text": "Zoë", "answer_start": START}]}], indent=1),
    "printed.csv": table(
        [*FLAT, "answers"],
        [*FLAT.values(), f"{{'text': array(['Zoë'], dtype=object), 'answer_start': array([{START}], dtype=int32)}}"],
    ),
    "studio.json": json.dumps([studio_task(marked(3, was_cancelled=True), marked(START + 1))]),
    "studio in characters.json": json.dumps([studio_task(marked(START))]),
    "studio from a data frame.json": json.dumps([studio_task(marked(START + 1.0))]),
    "studio without text.json": json.dumps([studio_task(marked(START + 1, None))]),
    "studio before version 1.json": json.dumps([studio_task(marked(START))]).replace("annotations", "completions"),
    "studio-min.json": json.dumps([STUDIO_ROW]),
    "studio.csv": table(STUDIO_ROW, (STUDIO_ROW | {"answer": json.dumps(STUDIO_ROW["answer"])}).values()),
    "doccano.jsonl": json.dumps(DOCCANO | {"label": [[START + 1, START + 4, "ANSWER"]]}),
    "doccano with relations.jsonl": json.dumps(DOCCANO | {"entities": [DOCCANO_SPAN], "relations": []}),
    "doccano 1.0.jsonl": json.dumps(
        {"id": 7, "text": PASSAGE, "meta": {"question": QUESTION}, "annotations": [DOCCANO_SPAN | {"label": 4}]}
    ),
    "mrqa.jsonl": json.dumps({"context": PASSAGE, "qas": [MRQA]}),
    "simpletransformers.json": json.dumps(
        [{"context": PASSAGE, "qas": [{"id": 7, "question": QUESTION, "answers": [HAYSTACK], "is_impossible": False}]}]
    ),
    "flattened.csv": table([*FLAT, "answers.text", "answers.answer_start"], [*FLAT.values(), ["Zoë"], [START]]),
    "commas.csv": table(HEADER, ROW),
    "semicolons.csv": "sep=;\n" + table(HEADER, ROW, delimiter=";"),
    "quoted.tsv": table(HEADER, ROW, delimiter="\t"),
    "titled.csv": table(
        ["Our questions", ""], [], [" ID", "Passage ", "QUESTION", "Answer", "Answer Start", ""], ["", ""], ROW
    ),
    "中文.csv": table(["编号", "文章", "问题", "答案", "答案位置"], [*ROW[:4], f"{START}.0"]),
}


@pytest.mark.parametrize("encoding, line_end", [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
@pytest.mark.parametrize("name", EXPORTS)
def test_every_export_gives_the_same_example(tmp_path, name, encoding, line_end):
    (tmp_path / name).write_text(EXPORTS[name] + "\n\n", encoding=encoding, newline=line_end)
    (example,) = read_examples(tmp_path / name, TaskKind.SPAN)
    assert (str(example.id), example.question, example.passage) == ("7", QUESTION, PASSAGE)
    assert example.labels == (("Zoë", START),)


def read(tmp_path, text, task=None, name="data.txt"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return list(read_examples(tmp_path / name, task))


def test_cancelled_and_missing_annotations_are_not_unanswerable(tmp_path):
    tasks = [studio_task(marked(3, was_cancelled=True)), studio_task(), studio_task({"result": []})]
    reasons = [each.unlabelled for each in read(tmp_path, json.dumps(tasks))]
    assert reasons == ["every annotation was cancelled", "the task has no annotation", None]


def test_rows_of_one_question_are_its_answers_and_a_blank_answer_is_no_label(tmp_path):
    rows = [[1, "Ida met Ida.", "Who?", "Ida", ""], [1, "Ida met Ida.", "Who?", "met", ""]]
    rows += [[2, "Text.", "Why?", "", ""], [3, "Text.", "Why?", "", "TRUE"]]
    both, blank, impossible = read(tmp_path, table([*HEADER[:4], "is_impossible"], *rows))
    assert both.labels == (("Ida", None), ("met", None)) and locate(both.passage, "Ida", None).spans == (
        (0, 3),
        (8, 11),
    )
    assert (blank.unlabelled, impossible.unlabelled, impossible.labels) == ("the question has no answer yet", None, ())


def test_a_question_that_haystack_asks_of_two_documents_keeps_both(tmp_path):
    paragraphs = [{"context": text, "qas": [{"id": 7, "question": "Who?", "answers": []}]} for text in "ab"]
    assert [each.id for each in read(tmp_path, json.dumps({"data": [{"paragraphs": paragraphs}]}))] == [7, "7~2"]


def test_tabs_without_quoting_keep_their_quotes(tmp_path):
    (example,) = read(tmp_path, 'context\tquestion\tanswer\n"Go," said Ida.\tWho?\tIda\n')
    assert example.passage == '"Go," said Ida.'


def test_cmrcs_own_layout_with_a_number_for_an_answer(tmp_path):
    asked = {"query_id": "q", "query_text": "多高？", "answers": ["4.9米", 4.9]}
    (example,) = read(tmp_path, json.dumps([{"context_text": "塔高4.9米。", "qas": [asked]}]))
    assert example.labels == (("4.9米", None), ("4.9", None)) and example.score("高4.9米").f1 == pytest.approx(0.8)


def test_babi_stories_restart_only_at_line_one(tmp_path):
    facts = "".join(f"{number} Fact {number}.\n" for number in range(1, 12))
    text = facts + "12 Which way? \tn,w\t1 11\n1 Ida left.\n2 Is she here?   no  1\n"
    first, second = read(tmp_path, text, name="qa19_paths.txt")
    assert (first.passage.count("Fact"), first.labels[0].text, first.group) == (11, "n,w", "task19")
    assert (second.passage, second.question, second.labels[0].text) == ("Ida left.", "Is she here?", "no")


def test_mctest_takes_its_letters_from_the_file_beside_it(tmp_path):
    line = 'mc.0\tAuthor: 1\tIda ran.\\newlineTom sat.\tone: Who ran?\tTom\tIda\tmultiple: Said?\t"Go"\tb\n'
    assert read(tmp_path, line, name="mc.tsv")[0].unlabelled == "no .ans file lies beside this one"
    (tmp_path / "mc.ans").write_bytes(b"B\ta\r\n")
    first, second = read(tmp_path, line, name="mc.tsv")
    assert (first.passage, first.question, first.labels) == ("Ida ran.\nTom sat.", "Who ran?", (("Ida", 1),))
    assert (second.options, second.labels) == (('"Go"', "b"), (('"Go"', 0),))


CLOZE = "http://a\n\n@entity1 met @entity2 .\n\n@placeholder was met\n\n@entity2\n\n@entity1:Ida\n@entity2:Tom: Jr\n"


def test_a_cloze_file_names_its_entities(tmp_path):
    (example,) = read(tmp_path, CLOZE)
    assert (example.labels[0].text, example.entities) == ("@entity2", {"@entity1": "Ida", "@entity2": "Tom: Jr"})


def test_a_folder_of_cloze_files_streams(tmp_path, monkeypatch):
    monkeypatch.setattr("bidaf_plugin.files.reading._SORTED_AT_ONCE", 20)

    def peak(count):
        tracemalloc.start()
        assert sum(1 for _ in read_examples(tmp_path, TaskKind.CLOZE)) == count
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peaks = []
    for count in (100, 1000):
        for number in range(count):
            (tmp_path / f"{number}.question").write_text(CLOZE)
        peaks.append(min(peak(count), peak(count)))  # Now and then, Python rebuilds its table of interned strings.
    assert peaks[1] < 2 * peaks[0]


@pytest.mark.parametrize(
    "text, task, message",
    [
        (CLOZE, TaskKind.SPAN, r"found cloze questions \(CNN.*expected span questions \(.*SQuAD JSON"),
        (
            EXPORTS["commas.csv"],
            TaskKind.CHOICE,
            r"found span questions \(CSV.*expected multiple-choice questions \(RACE",
        ),
        ("Dear Ida,\nhello.", TaskKind.LABEL, "found text that starts 'Dear Ida,'.*expected bAbI questions"),
        ("context,question,answer\nIda, a miller,Who?,Ida", None, "line 2: 4 cells under 3 columns"),
        ('context,question,answer\n"Ida ran.,Who?,Ida\nTom sat.,Who?,Tom', None, "line 2: .*quote"),
        ("context,question,answer\nIda ran.,Who?,Ida\n,Did what?,ran", None, "line 3: the passage is blank"),
        ("context,question,Question\na,b,c", None, "two columns are named 'question'"),
        (json.dumps(FLAT) + "\n{broken\n" + json.dumps(FLAT), None, "line 2: not valid JSON"),
        (json.dumps(FLAT | {"answers": {"text": ["a", "b"], "answer_start": [1]}}), None, "2 answers, but 1 offsets"),
        (json.dumps(FLAT | {"options": ["a", "b"], "answer": "C"}), None, "'C' names none of the 2 options"),
        ("1 Ida ran.\n2 Tom sat.\n4 Who?\tIda\t1", None, "line 3: expected a line that starts with 3"),
        ('"id,context,question"\n1,a,b', None, "no header row with a question and a passage column"),
    ],
    ids=range(12),
)
def test_a_wrong_or_broken_file_gets_one_line_with_the_cause(tmp_path, text, task, message):
    with pytest.raises(InputError, match=rf"^[^\n]*data\.txt[^\n]*{message}[^\n]*$"):
        read(tmp_path, text, task)


SAMPLES = [*EXPORTS.values(), CLOZE, "1 Ida ran.\n2 Who?\tIda\t1\n", "m\tp\tstory\tone: Who?\ta\tb\n"]
SAMPLES.append(json.dumps({"article": "a", "questions": ["b"], "options": [["c", "d"]], "answers": ["A"]}))
SAMPLES.append(
    json.dumps([{"context_text": "小明", "qas": [{"query_id": "a", "query_text": "谁", "answers": ["小明"]}]}])
)
SAMPLES.append(json.dumps({"id": 1, "question": "a", "passages": ["b"], "options": ["c", "d"], "answer": 0}))
SAMPLES.append("1 ||| 小猫 吃 鱼 。\n2 ||| XXXXX 吃 鱼 ||| 小猫\n1 ||| 狗 叫\n<qid_0> ||| 谁 叫 ？\n")
DAMAGE = st.sampled_from(["", "\n", "\r", "\t", ",", '"', "[", "{}", "null", "1e999", "\0", "@entity1", "?"])


@given(st.sampled_from(SAMPLES), st.integers(0, 999), st.integers(0, 12), DAMAGE)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(tmp_path_factory, text, at, length, damage):
    at %= len(text)
    try:
        examples = read(tmp_path_factory.getbasetemp(), text[:at] + damage + text[at + length :])
    except InputError as error:
        assert "data.txt" in str(error)
    else:
        assert all(isinstance(each.passage + each.question, str) for each in examples)


ODD_VALUES = [None, True, -1, 10**30, 1.5, float("nan"), float("inf"), "", "\ud83d", [], [None], [[]], {}, {"text": {}}]


def with_one_odd_value(value):
    yield from ODD_VALUES
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        without = value.copy()
        del without[key]
        yield without
        for odd in with_one_odd_value(value[key]):
            changed = value.copy()
            changed[key] = odd
            yield changed


@pytest.mark.parametrize("text", [each for each in SAMPLES if each[0] in "[{"], ids=lambda _: "")
def test_any_value_of_any_other_kind_is_read_or_refused(tmp_path, text):
    path, outcomes = tmp_path / "data.json", set()
    for value in with_one_odd_value(json.loads(text)):
        path.write_text(json.dumps(value))
        with suppress(InputError):
            list(read_questions(path))
        try:
            outcomes.add("unreadable" not in check(str(path))["counts"])
        except InputError as error:
            outcomes.add(False)
            assert "data.json" in str(error)
    assert outcomes == {True, False}


def test_a_printed_array_keeps_the_word_array_in_its_text(tmp_path):
    passage = "Call array([1]) twice."
    (example,) = read(tmp_path, table(["context", "question", "answers"], [passage, "How?", "['array([1])']"]))
    assert example.labels[0].text == "array([1])"


@pytest.mark.parametrize("offset", ["1200", "1200.0", "1200,00", "1,200", "1.200", "1\xa0200", "1'200", "1,200.0"])
def test_an_offset_in_any_number_format(tmp_path, offset):
    rows = ["ｃｏｎｔｅｘｔ", *HEADER[2:]], [PASSAGE, QUESTION, "Zoë", offset]
    assert read(tmp_path, table(*rows))[0].labels == (("Zoë", 1200),)
    with pytest.raises(InputError, match=r"offset must be a number, not '1,5'"):
        read(tmp_path, table(HEADER, [*ROW[:4], "1,5"]))


def test_an_options_index_from_a_data_frame_with_gaps(tmp_path):
    records = [FLAT | {"options": ["a", "b"], "answer": answer} for answer in (1.0, float("nan"))]
    assert [each.labels for each in read(tmp_path, json.dumps(records))] == [(("b", 1),), ()]


def test_a_row_of_totals_is_not_an_unanswerable_question(tmp_path):
    with pytest.raises(InputError, match="line 3: the passage is blank"):
        read(tmp_path, EXPORTS["studio.csv"] + ",,7,,1,2,1.5\n")


@pytest.mark.parametrize(
    "text, expected",
    [
        ('question\tpassage\nWho ran?\t"Ida ran.\nWho sat?\tTom, 6"\n', ["Who ran?", "Who sat?"]),
        ('question\tpassage\n"who ran\tIda ran.\nwho is 6"\tTom is.\n', ['"who ran', 'who is 6"']),
        ('question\tpassage\nWho ran?\t"Who sat?\nIda\tTom\nran."\n', ["Who ran?"]),
        ('question\tpassage\tid\nWho ran?\t"Ida ran.\nWho sat?\tTom, 6"\n', [None]),
        ('question,passage\nWho ran?,"Ida ran.\nWho sat?,Tom is 6"\n', [None]),
        ('question\n"Who ran?\nWho is 6"?\n', ['"Who ran?', 'Who is 6"?']),
        ('question\n"Who ran?\nWho said hi?"\n', [None]),
    ],
)
def test_a_stray_quote_never_swallows_a_question_silently(tmp_path, text, expected):
    (tmp_path / "a.tsv").write_text(text)
    records = [record for _, record in read_questions(tmp_path / "a.tsv", lambda _: False, False)]
    assert [each["question"] if isinstance(each, dict) else None for each in records] == expected
    assert all("line 2: a quote opens" in each.message for each in records if not isinstance(each, dict))

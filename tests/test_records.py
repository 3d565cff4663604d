"""The docs' result tables come from the runs' records, and the records from the committed configs."""

import gzip
import json
import re
from collections import defaultdict
from statistics import mean

import pytest
from allennlp.common.params import with_overrides

from benchmarks.ensemble import voted
from benchmarks.records import PREDICTIONS, RESULTS, read_packed, read_record
from benchmarks.tables import PAGES, minutes_to, with_current_tables
from bidaf_plugin.app.study.variants import VARIANTS
from tests.helpers import ROOT, config

RECORDS = sorted(set(RESULTS.glob("*/run.json")) - {RESULTS / "ensemble/run.json"})


@pytest.mark.parametrize("page", PAGES)
def test_the_tables_agree_with_the_records(page):
    text = (ROOT / page).read_text(encoding="utf-8")
    assert with_current_tables(text) == text, "run `python -m benchmarks.tables`"
    edited = text.replace("| **", "| **1")
    assert with_current_tables(edited) != edited


@pytest.mark.parametrize("path", RECORDS, ids=lambda path: path.parent.name)
def test_a_record_is_of_todays_config_and_of_its_last_epoch(path):
    record = json.loads(path.read_bytes())
    experiment = record["config"].removeprefix("experiments/").removesuffix(".jsonnet")
    assert with_overrides(config(experiment), record["overrides"]) == record["evaluated_config"]
    if "test" in record["data"]:  # A task without spans, scored on other questions than it was validated on.
        assert record["data"]["test"]["sha256"] not in (record["data"][each]["sha256"] for each in ("train", "dev"))
        return
    assert record["scores"]["f1"] == pytest.approx(100 * record["epochs"][-1]["validation_f1"], abs=0.03)
    answers = json.loads(gzip.decompress(path.with_name("predictions.json.gz").read_bytes()))
    # CMRC's trial set, a part of the held-out training articles, or SQuAD's dev set.
    whole = 1_002 if experiment.startswith("chinese") else 10_570
    questions = 150 if experiment.startswith("chinese_joint") else 300 if experiment.startswith("accurate") else whole
    assert len(answers) == record["scores"]["total"] == questions and record["scores"]["missing"] == 0


def test_the_time_to_a_score_is_that_of_the_first_epoch_to_reach_it():
    record = {
        "epochs": [{"validation_f1": f1, "cpu_minutes": 10 * n} for n, f1 in enumerate([0.6, 0.72, 0.69, 0.74], 1)]
    }
    assert [minutes_to(f1, record) for f1 in (70, 75)] == ["20", "not reached"]


def test_the_tasks_table_agrees_with_the_records():
    scores = [
        json.loads((ROOT / "benchmarks/results" / name / "run.json").read_bytes())["scores"]
        for name in ("bidaf", "cloze_cnn", "cloze_cmrc2017", "babi", "mctest", "race")
    ]
    shown = re.findall(r"\| \*\*([\d.]+)\*\*", (ROOT / "docs/tasks.md").read_text(encoding="utf-8"))
    assert shown == [f"{each.get('f1') or 100 * each['accuracy']:.1f}" for each in scores]


def test_the_studys_table_agrees_with_the_records():
    f1s = defaultdict(list)
    for path in ROOT.glob("benchmarks/results/study/*/run.json"):
        f1s[VARIANTS[path.parent.name.partition("-")[0]].title].append(json.loads(path.read_bytes())["scores"]["f1"])
    shown = re.findall(r"(?m)^\| (.*?) \| [\d.]+ \| ([\d.]+)", (ROOT / "docs/study.md").read_text(encoding="utf-8"))
    assert len(shown) == 12 and dict(shown) == {title: f"{mean(each):.1f}" for title, each in f1s.items()}


def test_no_record_names_an_absolute_path():
    assert not [path for path in ROOT.glob("benchmarks/results/**/run.json") if '"/' in path.read_text()]


def scores_in(page, pattern):
    return re.findall(pattern, (ROOT / page).read_text(encoding="utf-8"))


def test_the_bundled_models_scores_agree_with_their_records():
    for name in ("accurate", "balanced", "fast", "bidaf"):
        record = json.loads((ROOT / f"benchmarks/results/bundled/{name}.json").read_bytes())["dev-v1.1"]
        f1 = f"{record['f1']:.1f}"
        assert record["questions"] == 10_570 and f"**{f1}**" in (ROOT / "docs/models.md").read_text(encoding="utf-8")
        for page in ("README.md", "README.zh.md"):
            assert scores_in(page, rf"\| `(?:--model )?{name}`.*\*\*([\d.]+)\*\*") == [f1]


def test_the_collections_table_agrees_with_its_record():
    record = json.loads((ROOT / "benchmarks/results/real_questions.json").read_bytes())
    row, beside_peer = scores_in("docs/indexing.md", r"\| The right file (.*)")
    assert re.findall(r"[\d.]+", row) == [str(each["right_file"]) for each in record.values()]
    paired = json.loads((ROOT / "benchmarks/results/real_questions_beside_peer.json").read_bytes())
    expected = [paired[system][name]["right_file"] for name in paired["product"] for system in ("product", "peer")]
    assert list(map(float, re.findall(r"[\d.]+", beside_peer))) == expected


def test_the_everyday_table_agrees_with_its_record():
    record = json.loads((ROOT / "benchmarks/results/everyday.json").read_bytes())
    row = r"(?m)^\| `?(accurate`, \d+ files|accurate|RoBERTa)[^|]*\| ([\d.]+)% \| ([\d.]+)% \|$"
    shown = scores_in("docs/models.md", row)
    recorded = [(name, str(each["right"]), str(each["rightly_refused"])) for name, each in record.items()]
    assert [(name.lower().replace("`", ""), *figures) for name, *figures in shown] == recorded


def test_the_ensembles_record_is_the_vote_of_its_members_records():
    record, answers = read_record("ensemble"), read_packed(RESULTS / "ensemble" / PREDICTIONS)
    assert answers == voted(record["members"]) != read_packed(RESULTS / "bidaf_bundled" / PREDICTIONS)
    assert len({read_record(name)["seed"]["pytorch_seed"] for name in record["members"]}) == len(record["members"])
    assert scores_in("docs/results.md", r"An ensemble.*\*\*([\d.]+)\*\*") == [f"{record['scores']['f1']:.1f}"]


def test_the_worth_of_query_to_context_attention_agrees_with_the_records():
    without = read_record("bidaf_no_query_to_context")["scores"]["f1"]
    worth = mean(read_record(name)["scores"]["f1"] for name in read_record("ensemble")["members"]) - without
    assert scores_in("docs/study.md", r"That run scores \*\*([\d.]+)\*\*") == [f"{without:.1f}"]
    for page in ("README.md", "README.zh.md"):
        assert scores_in(page, r"([\d.]+) F1[^]]*\]\(docs/study.md#query-to-context") == [f"{worth:.1f}"]

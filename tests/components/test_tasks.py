"""Cloze, bAbI, multiple choice, Chinese and fine-tuning, from training to scoring."""

import json
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from functools import cache

import pytest
import torch
from allennlp.common import Params
from allennlp.data import DatasetReader, Vocabulary
from allennlp.data.batch import Batch
from allennlp.models import Model, load_archive
from allennlp.predictors import Predictor

from bidaf_plugin import Answerer
from bidaf_plugin.corpora.formats import read_examples
from bidaf_plugin.readers.bundled import archive_path
from bidaf_plugin.text.tokens import ENTITY
from tests.helpers import (
    allennlp,
    assert_export_agrees,
    bidaf,
    config,
    finetune,
    json_lines,
    record,
    train,
    write_squad,
)

# The metric, and what the held-out fixtures must reach.
TASKS = {"cloze": ("accuracy", 0.85), "babi": ("accuracy", 0.85), "choice": ("accuracy", 0.8), "chinese": ("f1", 0.85)}
TASKS["finetune"] = ("em", 0.8)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    @cache
    def archive(task):
        folder = tmp_path_factory.mktemp(task)
        return train(task, folder / "run", {})

    return archive


def predictor(archive):
    return Predictor.from_archive(load_archive(archive))


@pytest.mark.parametrize("task", TASKS)
def test_each_task_learns_and_every_command_gives_the_same_score(trained, task, tmp_path, capsys):
    (metric, floor), data = TASKS[task], config(task)["validation_data_path"]
    metrics, evaluated, predicted = (tmp_path / name for name in ("metrics", "evaluated", "predicted"))
    allennlp("evaluate", trained(task), data, "--output-file", metrics, "--predictions-output-file", evaluated)
    score = json.loads(metrics.read_text())[metric]
    assert score >= floor
    # One question at a time, where `evaluate` read padded batches.
    assert bidaf(capsys, "predict", data, "--model", trained(task), "--output", predicted)[0] == 0
    for one, batched in zip(json_lines(predicted), json_lines(evaluated), strict=True):
        assert (one["id"], one["answer"]) == (batched["id"], batched["answer"])
        assert one["score"] == pytest.approx(batched["score"], abs=1e-4)
    scored = json.loads(bidaf(capsys, "score", data, predicted)[1])
    assert scored[{"em": "exact_match"}.get(metric, metric)] == pytest.approx(100 * score)


@pytest.mark.parametrize("task", ["cloze", "babi", "choice"])
def test_each_task_exports(trained, task, tmp_path, capsys):
    assert_export_agrees(trained(task), tmp_path, capsys, config(task)["validation_data_path"])


def test_the_most_frequent_entity_does_not_solve_the_cloze_fixtures():
    examples = list(read_examples("fixtures/cloze/validation"))
    right = [Counter(ENTITY.findall(each.passage)).most_common(1)[0][0] == each.labels[0].text for each in examples]
    assert sum(right) / len(right) < 0.3


def test_a_cloze_answer_is_an_entity_with_its_name_and_the_sum_over_its_mentions(trained):
    passage = "@entity1 built the mill on monday . @entity5 spoke to the press . @entity1 spoke to the press ."
    reader = predictor(trained("cloze"))
    answer = reader.predict("@placeholder built the mill", passage, top_k=9, entities={"@entity1": "Ida"})
    assert [(each["answer"], each["name"]) for each in answer["answers"]] == [("@entity1", "Ida"), ("@entity5", None)]
    assert sum(each["score"] for each in answer["answers"]) == pytest.approx(1)
    assert "@placeholder" in reader.predict("Who built it?", passage)["error"]
    assert "@entity0" in reader.predict("@placeholder built it", "Ida built it.")["error"]


def test_the_cloze_loss_sums_p1_over_the_answers_mentions_in_19_word_windows(tmp_path):
    words = [f"w{number}" for number in range(40)]
    words[2], words[20], words[25] = "@entity1", "@entity2", "@entity1"
    (tmp_path / "a.question").write_text(f"url\n\n{' '.join(words)}\n\n@placeholder w3\n\n@entity1\n")
    (instance,) = DatasetReader.by_name("bidaf-plugin-cloze")().read(tmp_path)
    assert instance["passage"].human_readable_repr() == [words[:12], words[11:30], words[16:35]]

    vocab = Vocabulary.from_instances([instance])
    model = Model.from_params(Params(config("cloze", "{d:: 4}")["model"]), vocab=vocab).eval()
    instance.index_fields(vocab)
    inputs = Batch([instance]).as_tensor_dict()
    states = model.body(inputs["question"], inputs["passage"])
    weights = model.head.w1(torch.cat([states.G.dense(), states.M], dim=2)).exp()[:, :, 0]
    first, second, third = weights[0, 2], weights[1, 9], weights[2, 9]
    torch.testing.assert_close(model(**inputs)["loss"], -((first + third) / (first + second + third)).log())


def test_entity_ids_are_reshuffled_for_each_batch():
    instance = next(
        iter(DatasetReader.by_name("bidaf-plugin-cloze")(for_training=True).read("fixtures/cloze/training"))
    )
    instance.index_fields(Vocabulary())
    queries = [Batch([instance]).as_tensor_dict()["queries"][0] for _ in range(60)]
    assert len({query.example.labels for query in queries}) == 4
    for query in queries:
        assert {query.windows[window].words()[at] for window, at, _ in query.targets} == {query.example.labels[0].text}


def test_babi_gives_answers_that_are_no_spans_and_a_score_for_each_task(trained):
    reader, story = predictor(trained("babi")), "Ida took the lamp. Ida took the key."
    answers = [reader.predict(question, story) for question in ("How many things has Ida?", "What has Tom?")]
    assert [(each["answer"], each["start"]) for each in answers] == [("two", None), ("nothing", None)]
    metrics = json.loads(trained("babi").with_name("metrics.json").read_text())
    by_task = [metrics[f"validation_accuracy_task0{task}"] for task in (1, 6, 7, 8)]
    assert sum(by_task) / 4 == pytest.approx(metrics["validation_accuracy"])


@pytest.mark.parametrize("count", [1, 2, 7])
def test_any_number_of_options_costs_one_reading_of_the_passage(trained, count):
    reader, rows = predictor(trained("choice")), []
    reader._model.body.interaction.register_forward_hook(lambda _, __, states: rows.append(len(states.M)))
    options = ["Ida", "Tom", "Ana", "Bob", "Mei", "Omar", "nobody at all"][:count][::-1]
    answer = reader.predict("Who built the mill?", "Tom sold the school. Ida built the mill.", options=options)
    assert (answer["answer"], answer["option_index"], rows) == ("Ida", count - 1, [1])
    assert len(answer["probabilities"]) == count and sum(answer["probabilities"]) == pytest.approx(1)
    assert '"options" must be a list' in reader.predict("Who?", "Ida.")["error"]


def test_a_chinese_answer_has_no_inserted_spaces(trained):
    answerer = Answerer.load(trained("chinese"))
    assert (
        answerer.answer("磨坊是谁建的？", "石桥建于1802年，由李静主持修建。王明华在1902年建成了磨坊。")["answer"]
        == "王明华"
    )
    assert answerer.script == "Chinese"


def test_fine_tuning_learns_a_word_that_the_base_does_not_know(tmp_path):
    examples = list(read_examples("fixtures/own_labels/dev.csv"))
    tuned = finetune(tmp_path / "run", "{base:: 'balanced'}", {"trainer.callbacks.2.folder": str(tmp_path / "cache")})
    default, before, after = (
        sum(each.score(reader.answer(each.question, each.passage)["answer"]).exact_match for each in examples)
        for reader in map(Answerer.load, ("auto", "balanced", tuned))
    )
    assert default < 11 and before < 11 and after >= 0.8 * len(examples)
    model = load_archive(tuned).model
    vectors, ids = model.body.embedder.words.weight, model.vocab.get_token_to_index_vocabulary()
    assert vectors[ids["zorbit"]].abs().max() > 0


def test_a_fine_tuned_archive_needs_neither_its_base_nor_the_cache_and_can_be_tuned_again(tmp_path):
    base = shutil.copy(archive_path("fast"), tmp_path / "base.tar.gz")
    for name in ("first", "second"):
        tuned = finetune(tmp_path / name, f"{{base:: '{base}', bert_layers:: 0}}", {"trainer.num_epochs": 1})
        base.unlink()
        base = tuned
    assert (
        Answerer.load(base).answer("Who built the mill?", "Ida Marsh built the mill in 1902.")["answer"] == "Ida Marsh"
    )


@pytest.mark.parametrize("base, setting", [("fast", "`bert_layers`"), ("accurate", "`joint`")])
def test_an_archive_of_another_kind_is_refused_with_the_setting_that_it_needs(base, setting, tmp_path):
    with pytest.raises(ValueError, match=setting):
        finetune(tmp_path / "run", f"{{base:: '{archive_path(base)}'}}", {})


def test_the_fast_recipe_runs_with_its_teacher(tmp_path):
    data = dict.fromkeys(["train_data_path", "validation_data_path"], "fixtures/own_labels/dev.csv")
    short = {
        "data_loader.batches_per_epoch": 2,
        "trainer.num_epochs": 1,
        "trainer.callbacks.4.cache_folder": str(tmp_path / "cache"),
    }
    weights = load_archive(train("fast_squad", tmp_path / "run", data | short)).model.state_dict()
    assert not any("bert.layers" in name for name in weights)
    with closing(sqlite3.connect(tmp_path / "cache/vectors.sqlite")) as cache:
        assert cache.execute("SELECT sum(length(vectors)) FROM texts").fetchone()[0] > 20_000


def test_no_answer_is_learnt_from_a_squad_2_file_and_scored_the_official_way(tmp_path):
    paragraphs = [
        (
            f"{who} built the {what}.",
            record(f"{who}{what}", f"Who built the {what}?", (who, 0)),
            record(f"{what}{who}", "Who sold the farm?"),
        )
        for who in ("Ida", "Tom", "Ana", "Bob")
        for what in ("mill", "dam", "tower", "school")
    ]
    data = str(write_squad(tmp_path / "v2.json", *paragraphs, version="v2.0"))
    overrides = {"train_data_path": data, "validation_data_path": data, "dataset_reader.no_answer": True}
    overrides |= {"trainer.num_epochs": 10, "data_loader.batch_sampler.batch_size": 8}
    with pytest.raises(ValueError, match="head needs no_answer"):
        train("small", tmp_path / "refused", overrides)
    archive = train("small", tmp_path / "run", overrides | {"model.head.no_answer": True})
    assert json.loads(archive.with_name("metrics.json").read_text())["best_validation_em"] == 1
    answer = predictor(archive).predict("Who sold the farm?", "Ida built the mill.")
    assert (answer["answer"], answer["start"], answer["end"]) == ("", None, None) and answer["score"] > 0.5

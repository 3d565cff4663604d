"""`allennlp train`, `evaluate` and `predict`, as users type them."""

import json
import shlex

import pytest
from allennlp.models import load_archive
from allennlp.predictors import Predictor

from bidaf_plugin.app.cli import main as bidaf
from tests.helpers import DEV, EXPERIMENTS, TINY, allennlp, executable, json_lines, record, train, write_squad


def test_the_readme_run_learns_quietly_and_answers(tmp_path):
    result = executable("train", "experiments/bidaf.jsonnet", "-s", tmp_path / "run")
    assert result.returncode == 0, result.stderr
    assert not any(noise in result.stdout + result.stderr for noise in ("Warning", "WARNING", "ERROR", "nltk"))
    f1 = json.loads((tmp_path / "run/metrics.json").read_text())["best_validation_f1"]
    assert f1 > 0.9
    lines = result.stdout.splitlines()
    assert len(lines) < 25 and sum(line.startswith("Epoch ") for line in lines) == 6
    assert f"F1 {100 * f1:.1f} on the validation data" in lines[-4] and "model.tar.gz" in lines[-1]
    assert "trainer.optimizer.lr = 0.005" in (tmp_path / "run/out.log").read_text()
    assert bidaf(shlex.split(lines[-2])[1:]) == 0 and (tmp_path / "run/curves.png").exists()

    allennlp("predict", tmp_path / "run/model.tar.gz", "fixtures/questions.jsonl", "--output-file", tmp_path / "out")
    first, second, third = json_lines(tmp_path / "out")
    best = {"answer": "Ida Marsh", "score": first["score"], "start": 0, "end": 9}
    best |= {"context": "Ida Marsh built the mill in 1902.", "context_offset": [0, 9]}
    listed = [best, first["answers"][1]]
    assert first == {"id": "q1", **best, "answers": listed, "best_span_str": "Ida Marsh", "best_span": [0, 1]}
    assert 0.5 < first["score"] <= 1
    assert (second["answer"], third["passage_index"], third["start"]) == ("1871", 1, 0)


@pytest.mark.parametrize("experiment", EXPERIMENTS)
def test_every_experiment_trains_and_its_archive_scores_the_same(experiment, tmp_path):
    archive = train(experiment, tmp_path / "run", TINY)
    allennlp("evaluate", archive, DEV, "--output-file", tmp_path / "metrics.json")
    trained, loaded = (
        json.loads(path.read_text()) for path in (tmp_path / "run/metrics.json", tmp_path / "metrics.json")
    )
    assert set(loaded) == {"em", "f1", "start_acc", "end_acc", "span_acc", "loss"}
    assert loaded == pytest.approx({name: trained[f"validation_{name}"] for name in loaded})


def test_evaluate_agrees_with_bidaf_score_on_every_question(tiny_archive, tmp_path, capsys):
    gold = write_squad(
        tmp_path / "gold.json",
        ("Monday", record("right", "When?", ("Monday", 0)), record("unanswerable", "Why?")),
        ("Monday", record("unplaced", "When?", ("Monday morning", 0))),
        ("", record("no-passage", "Who?", ("Mei", 0))),
        version="v2.0",
    )
    metrics, predictions = tmp_path / "metrics.json", tmp_path / "predictions.jsonl"
    flags = ["--output-file", metrics, "--predictions-output-file", predictions, "--batch-size", 3]
    allennlp("evaluate", tiny_archive, gold, *flags)
    capsys.readouterr()
    assert bidaf(["score", str(gold), str(predictions)]) == 0
    scored, evaluated = json.loads(capsys.readouterr().out), json.loads(metrics.read_text())
    assert scored == pytest.approx({"exact_match": 25, "f1": 100 * (1 + 2 / 3) / 4, "total": 4, "missing": 0})
    assert (100 * evaluated["em"], 100 * evaluated["f1"]) == pytest.approx((scored["exact_match"], scored["f1"]))


@pytest.mark.parametrize("batch_size", [1, 4])
def test_a_bad_line_gets_an_error_line_and_the_rest_go_on(tiny_archive, tmp_path, batch_size):
    passage = "🎉 Ida\r\nbuilt 北京 \ud83d <b>."
    good = json.dumps({"id": 1, "question": "Who?", "passage": passage, "top_k": 99})
    lines = [good, "{broken", "", '{"id": "x", "question": "Who?"}', "[1]", "null", good]
    (tmp_path / "in").write_text("\r\n".join(lines), encoding="utf-8-sig")
    allennlp("predict", tiny_archive, tmp_path / "in", "--output-file", tmp_path / "out", "--batch-size", batch_size)
    first, *errors, last = json_lines(tmp_path / "out")
    assert [set(line) for line in errors] == [{"id", "error"}] * 4
    assert "{broken" in errors[0]["error"] and errors[1] == {"id": "x", "error": '"passage" is missing'}
    assert len(first["answers"]) > 30 and first["answer"] == last["answer"]
    assert all(passage[each["start"] : each["end"]] == each["answer"] for each in first["answers"])


def test_predict_reads_a_squad_file_in_its_order(tiny_archive, tmp_path):
    allennlp("predict", tiny_archive, DEV, "--use-dataset-reader", "--batch-size", 999, "--output-file", tmp_path / "a")
    allennlp("evaluate", tiny_archive, DEV, "--predictions-output-file", tmp_path / "b")
    predicted, evaluated = ([(line["id"], line["answer"]) for line in json_lines(tmp_path / name)] for name in "ab")
    assert predicted == evaluated and predicted[0][0] == "dev-0-0"


@pytest.mark.parametrize("workers", [0, 1])
def test_a_bad_data_file_ends_in_one_line_without_a_traceback(tmp_path, workers):
    bad = write_squad(tmp_path / "bad.json", ("Text.", {"id": "a", "answers": []}))
    overrides = json.dumps({"train_data_path": str(bad), "data_loader.num_workers": workers})
    result = executable("train", "experiments/bidaf.jsonnet", "-s", tmp_path / "run", "-o", overrides)
    assert result.returncode == 1 and "Traceback" not in result.stdout + result.stderr
    assert 'bad.json, data[0].paragraphs[0].qas[0]: "question" is missing' in result.stderr


def test_glove_stays_frozen_covers_unseen_words_and_travels_in_the_archive(tmp_path):
    glove = tmp_path / "glove.txt"
    glove.write_text("".join(f"{word}{f' {n}' * 100}\n" for n, word in enumerate(["the", "mill", "zeppelin"])))
    overrides = {"train_data_path": "fixtures/squad/train.json", "validation_data_path": DEV}
    overrides |= dict.fromkeys(
        ["vocabulary.pretrained_files.tokens", "model.body.embedder.words.pretrained_file"], str(glove)
    )
    path = train("bidaf_squad", tmp_path / "run", TINY | overrides)
    glove.unlink()

    archive = load_archive(path)
    seen = []
    archive.model.body.embedder.words.register_forward_hook(lambda _, __, vectors: seen.append(vectors[:, 0].tolist()))
    Predictor.from_archive(archive).predict(question="Mill", passage="Zeppelin mill")
    assert seen == [[1], [2, 1]]


def test_word_vectors_of_another_width_are_refused(tmp_path):
    (tmp_path / "glove.txt").write_text("mill 1 2 3\n")
    with pytest.raises(ValueError, match="a word and 100 numbers a line, near 'mill'"):
        train("bidaf", tmp_path / "run", {"model.body.embedder.words.pretrained_file": str(tmp_path / "glove.txt")})


def test_an_archive_of_a_later_format_is_refused(tiny_archive):
    with pytest.raises(ValueError, match="format 3, which needs a newer"):
        load_archive(tiny_archive, overrides={"model.format_version": 3})

"""Archives of stock allennlp-models, held against its own predictor."""

import io
import json
import tarfile

import numpy as np
import pytest
from allennlp.interpret.attackers import InputReduction
from allennlp.interpret.saliency_interpreters import IntegratedGradient, SimpleGradient, SmoothGradient
from allennlp.models import load_archive
from allennlp.predictors import Predictor

from bidaf_plugin import Answerer, InputError
from bidaf_plugin.components.archives.archives import open_archive
from bidaf_plugin.corpora.questions import read_questions
from tests.helpers import DEV, allennlp, bidaf, json_lines

PEER = "benchmarks/allennlp_models_bidaf.jsonnet"
SHORT = {"dataset_reader.max_instances": 24, "data_loader.batch_sampler.batch_size": 4}
CHARACTERS = "model.text_field_embedder.token_embedders.token_characters"
VARIANTS = {
    "published": {},
    "cased, two filters, padded marks": {
        "dataset_reader.token_indexers.tokens.lowercase_tokens": False,
        "dataset_reader.token_indexers.token_characters.character_tokenizer.end_tokens": [260, 0, 0],
        f"{CHARACTERS}.encoder.ngram_filter_sizes": [2, 5],
        f"{CHARACTERS}.encoder.num_filters": 50,
    },
}
AWKWARD = (
    "Ida’s well-known mill (1902–1907) isn't  Ida's; see https://example.org/a-very/long/address?of=over&sixty=four"
    "&characters=too.\n\nA  disproportionately\u200b naïve 北京烤鸭 🎉 cost $3.50/kg in the U.S., e.g. “here”."
)
QUESTIONS = [{key: each[key] for key in ("question", "passage")} for _, each in read_questions(DEV)][:40:4]
QUESTIONS += [{"question": question, "passage": AWKWARD} for question in ("Who built Ida’s mill?", "a b")]
QUESTIONS.append({"question": "Who built it?", "passage": "It rains on the old mill. " * 90})


@pytest.fixture(scope="module", params=VARIANTS)
def stock(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stock")
    allennlp("train", PEER, "-s", folder, "-o", json.dumps(SHORT | VARIANTS[request.param]))
    return folder / "model.tar.gz"


def assert_same_outputs(ours, theirs):
    for key, expected in theirs.items():
        if key.endswith(("logits", "probs", "attention")):
            np.testing.assert_allclose(ours[key], expected, atol=2e-5, rtol=1e-4, err_msg=key)
        else:
            assert ours[key] == expected, key


def test_it_gives_every_output_of_the_stock_predictor(stock, tmp_path, capsys):
    theirs = list(map(Predictor.from_path(stock).predict_json, QUESTIONS))
    assert len(theirs[0]) == 10 and len({each["best_span_str"] for each in theirs}) > 3

    converted, exported = tmp_path / "converted.tar.gz", tmp_path / "model.onnx.zip"
    assert bidaf(capsys, "convert", stock, "--output", converted)[0] == 0
    assert bidaf(capsys, "export", stock, "--output", exported)[0] == 0
    (tmp_path / "in").write_text("\n".join(map(json.dumps, QUESTIONS)))
    flags = ["--output-file", tmp_path / "out", "--batch-size", 5, "--silent"]
    allennlp("predict", converted, tmp_path / "in", *flags, "--predictor-args", '{"full_output": true}')
    full = [each | {"full_output": True} for each in QUESTIONS]
    for ours in (json_lines(tmp_path / "out"), *(Answerer.load(each).answer_batch(full) for each in (stock, exported))):
        for one, other in zip(ours, theirs, strict=True):
            assert_same_outputs(one, other)

    short = Predictor.from_path(converted).predict(**QUESTIONS[0])
    assert short["best_span_str"] == theirs[0]["best_span_str"] and "passage_tokens" not in short


def test_the_stock_predictors_name_and_interpret_give_the_stock_results(stock):
    ours, theirs = (
        Predictor.from_archive(load(stock), "reading_comprehension") for load in (open_archive, load_archive)
    )
    assert type(theirs).__module__.startswith("allennlp_models.")
    asked = {"question": "Who built the mill?", "passage": "Ida built the mill in the town."}
    assert_same_outputs(ours.predict(**asked), theirs.predict(**asked))

    def saliency(interpreter):
        interpreter.stdev, interpreter.num_samples = 0, 2  # The two would draw SmoothGrad's noise in another order.
        return interpreter.saliency_interpret_from_json(asked)["instance_1"]

    # The stock SimpleGradient reads one token's vector for all. This gives it each token's own.
    class GradientTimesInput(SimpleGradient):
        def _aggregate_token_embeddings(self, vectors, offsets):
            return [each.numpy()[None] for each in vectors]

    for kind in (SimpleGradient, IntegratedGradient, SmoothGradient):
        expected = saliency((GradientTimesInput if kind is SimpleGradient else kind)(theirs))
        assert saliency(kind(ours)) == {key: pytest.approx(scores, abs=1e-4) for key, scores in expected.items()}
    one, other = (
        InputReduction(each, 2).attack_from_json(asked, "question", "grad_input_2") for each in (ours, theirs)
    )
    assert one == other


def test_what_cannot_be_converted_is_refused_by_name(stock, tmp_path):
    def changed(change):
        with tarfile.open(stock) as old, tarfile.open(tmp_path / "changed.tar.gz", "w:gz", compresslevel=0) as new:
            for member in filter(tarfile.TarInfo.isfile, old):
                content = old.extractfile(member).read()
                if member.name == "config.json":
                    config = json.loads(content)
                    change(config)
                    content = json.dumps(config).encode()
                member.size = len(content)
                new.addfile(member, io.BytesIO(content))
        return tmp_path / "changed.tar.gz"

    elmo = {"elmo": {"type": "elmo_token_embedder"}}
    changes = {
        "uses ELMo": lambda config: config["model"]["text_field_embedder"]["token_embedders"].update(elmo),
        "before AllenNLP 1.0": lambda config: config["model"].update(similarity_function={"type": "linear"}),
        "a 'qanet' model": lambda config: config["model"].update(type="qanet"),
        "phrase_layer has type 'gru'": lambda config: config["model"]["phrase_layer"].update(type="gru"),
        "dataset_reader has type 'squad2'": lambda config: config["dataset_reader"].update(type="squad2"),
        "not those of allennlp-models": lambda config: config["model"].pop("modeling_layer"),
    }
    for message, change in changes.items():
        with pytest.raises(InputError, match=rf"changed\.tar\.gz: .*{message}"):
            Answerer.load(changed(change))

"""Each ablation removes or changes what it names, and nothing else."""

import pytest
import torch

from bidaf_plugin.nn.concatenation import dense
from tests.helpers import EXPERIMENTS, QUERIES, batch, config, query, small_model

CHANGED_SLOT = {
    "no_characters": "embedder.characters",
    "no_words": "embedder.words",
    "no_context_to_query": "interaction.directions",
    "no_query_to_context": "interaction.directions",
    "dynamic_attention": "interaction",
    "fusion_mlp": "interaction.fusion",
    **{f"similarity_{kind}": "interaction.similarity" for kind in ("dot", "linear", "bilinear", "mlp")},
}


def states(experiment, each=QUERIES[0]):
    model = small_model(experiment)
    inputs = batch([each], model.vocab)
    return model.body(inputs["question"], inputs["passage"])


def varies_over_the_passage(x):
    return not torch.allclose(x[0, 0], x[0, 3])


@pytest.mark.parametrize("experiment", [name for name in EXPERIMENTS if name.startswith("ablations/")])
def test_it_differs_from_bidaf_in_one_slot(experiment):
    full, ablated = config("bidaf"), config(experiment)
    *path, slot = CHANGED_SLOT[experiment.removeprefix("ablations/")].split(".")
    removed = []
    for whole in (full, ablated):
        part = whole["model"]["body"]
        for key in path:
            part = part[key]
        removed.append(part.pop(slot))
    assert removed[0] != removed[1]
    assert full == ablated


@pytest.mark.parametrize("experiment, sees_spelling", [("bidaf", True), ("ablations/no_characters", False)])
def test_only_characters_tell_unknown_words_apart(experiment, sees_spelling):
    first, second = (states(experiment, query("Who?", word)).M for word in ("Zorvath", "Quillby"))
    assert torch.equal(first, second) != sees_spelling


@pytest.mark.parametrize("experiment, sees_ids", [("bidaf", True), ("ablations/no_words", False)])
def test_only_word_vectors_read_word_ids(experiment, sees_ids):
    model = small_model(experiment)
    texts = batch(QUERIES, model.vocab)["passage"]
    unknown = texts._replace(word_ids=torch.ones_like(texts.word_ids))
    assert torch.equal(model.body.embedder(texts), model.body.embedder(unknown)) != sees_ids


@pytest.mark.parametrize(
    "experiment, attends",
    [("bidaf", True), ("ablations/no_context_to_query", False), ("ablations/similarity_linear", False)],
)
def test_whether_passage_words_get_their_own_question_vector(experiment, attends):
    u_tilde = dense(states(experiment).G)[:, :, 8:16]
    assert varies_over_the_passage(u_tilde) == attends


@pytest.mark.parametrize(
    "experiment, width", [("bidaf", 8), ("ablations/no_query_to_context", 6), ("ablations/fusion_mlp", 2)]
)
def test_width_of_g_in_units_of_d(experiment, width):
    assert dense(states(experiment).G).shape[2] == 4 * width


@pytest.mark.parametrize(
    "experiment, name, remembers",
    [("bidaf", "context_to_query", False), ("ablations/dynamic_attention", "left_to_right", True)],
)
def test_only_dynamic_attention_depends_on_earlier_steps(experiment, name, remembers):
    H, U = torch.randn(1, 1, 8).double().expand(1, 5, 8), torch.randn(1, 3, 8).double()
    masks = torch.ones(1, 5, dtype=torch.bool), torch.ones(1, 3, dtype=torch.bool)
    attention = small_model(experiment).body.interaction(H, U, *masks).attention[name]
    assert varies_over_the_passage(attention) == remembers

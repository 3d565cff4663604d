"""Looks inside a model while it answers one question."""

from typing import Any

import torch
from allennlp.data.batch import Batch
from allennlp.models import Model
from allennlp.nn.util import move_to_device

from bidaf_plugin.components.models.reader import Reader
from bidaf_plugin.runtime.explanation import Explanation, nearest_words
from bidaf_plugin.runtime.questions import Question
from bidaf_plugin.runtime.reading import LOGITS, window_of
from bidaf_plugin.text.errors import InputError


@torch.no_grad()
def explain(model: Model, reader: Any, question: Question) -> Explanation:
    """Of a long passage it shows the window with the answer."""
    if not isinstance(model, Reader):
        raise InputError("an ensemble has no attention of its own; explain one of its members")
    instances = Batch([reader.text_to_instance(question)])
    instances.index_instances(model.eval().vocab)
    texts: dict = move_to_device(instances.as_tensor_dict(), next(model.parameters()).device)
    (query,) = texts.pop("queries")

    states = model.body(**texts)
    outputs = model.head(states, [query])
    row = window_of(outputs["answers"][0], query.windows)
    window = query.windows[row]

    def own(rows: torch.Tensor) -> Any:
        return rows[row, : len(window)].cpu().numpy()

    pointers = {name: own(outputs[f"log_{name}"][0].exp()) for name in ("p1", "p2") if f"log_{name}" in outputs}
    if "log_beta" in outputs:
        steps = enumerate(outputs["log_beta"][0].exp().unbind(dim=1), start=1)
        pointers = {f"pointer step {step}": own(beta) for step, beta in steps}

    asked, read = (model.body.embedder(texts[side])[texts[side].rows] for side in ("question", "passage"))
    U, H = (states.texts[side].states for side in ("question", "passage"))
    return Explanation(
        answers=outputs["answers"][0],
        question_tokens=query.question_rows[row],
        window=window,
        attention={name: own(weights) for name, weights in states.attention.items()},
        logits={name: own(outputs[name][0]) for name in LOGITS if name in outputs},
        pointers=pointers,
        nearest_before=nearest_words(asked[row].cpu().numpy(), own(read), window.words()),
        nearest_after=nearest_words(U[row].cpu().numpy(), own(H), window.words()),
    )

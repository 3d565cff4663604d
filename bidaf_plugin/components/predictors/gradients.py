"""The gradient of a question's loss with respect to its tokens' vectors, for saliency."""

import torch
from allennlp.nn.util import move_to_device
from torch import Tensor

from bidaf_plugin.components.data.query import Query
from bidaf_plugin.components.data.texts_field import batch_texts
from bidaf_plugin.components.models.losses import LOSSES, gold_tokens
from bidaf_plugin.components.models.single_model import SingleModel, as_arrays, option_counts
from bidaf_plugin.components.predictors.labelling import explained_window
from bidaf_plugin.errors import InputError
from bidaf_plugin.tasks.answers import Answer


def token_gradients(
    model: SingleModel, query: Query, layer: torch.nn.Module
) -> tuple[dict[str, Tensor], Tensor, list[Answer]]:
    """The gradients (length, width) for the "question" and for the "passage" window that holds the label, the loss,
    and the model's answers.

    Those two texts' vectors pass through `layer` in that order, each as (1, 1, length, width). Interpreters hook it
    to read, scale or perturb them. SimpleGradient takes the batch axis off twice, so with only one it would multiply
    every token's gradient by the first token's vector. The loss is still normalised over all windows.
    """
    rows, row = query.texts(), explained_window(query)
    texts = {name: batch_texts(each, model.vocab) for name, each in rows.items()}
    texts = move_to_device(texts, next(model.parameters()).device)
    with torch.no_grad():
        vectors = model.body.token_vectors(texts)

    # cuDNN has no backward pass for an LSTM in evaluation mode.
    with torch.enable_grad(), torch.backends.cudnn.flags(enabled=False):
        inputs = {}
        for name in ("question", "passage"):
            place = int(texts[name].rows[row]), slice(len(rows[name][row]))
            inputs[name] = layer(vectors[name][place][None, None].clone()).requires_grad_()
            vectors[name] = vectors[name].clone()
            vectors[name][place] = inputs[name][0, 0]
        answer_tokens = max((last + 1 - first for _, first, last in query.targets), default=0)
        states = model.body.from_token_vectors(vectors, texts)
        states = states._replace(gold_tokens=gold_tokens(model.task, [query], states.mask.device))
        logits = model.head(states._replace(option_counts=option_counts([query]), answer_tokens=answer_tokens))
        if not len(losses := LOSSES[model.task.name](model.task, [query], logits)):
            raise InputError("the instance has no label that this model can give; use json_to_labeled_instances")
        found = torch.autograd.grad(losses[0], list(inputs.values()))
    gradients = {name: gradient[0, 0] for name, gradient in zip(inputs, found, strict=True)}
    return gradients, losses[0].detach(), model.task.decode(query, as_arrays(logits))

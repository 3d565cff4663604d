"""Looks inside a model while it answers one question."""

import torch
from allennlp.data import Instance
from allennlp.data.batch import Batch
from allennlp.models.archival import Archive

from bidaf_plugin.components.models.reader import Reader
from bidaf_plugin.runtime.explanation import Explanation, nearest_words
from bidaf_plugin.runtime.questions import Question
from bidaf_plugin.text.errors import InputError


@torch.no_grad()
def explain(archive: Archive, question: Question) -> Explanation:
    model = archive.model.eval()
    if not isinstance(model, Reader):
        raise InputError("an ensemble has no attention of its own; explain one of its members")
    instance: Instance = archive.validation_dataset_reader.text_to_instance(question)
    instance.index_fields(model.vocab)
    batch: dict = Batch([instance]).as_tensor_dict()
    (query,) = batch["queries"]

    states = model.body(batch["question"], batch["passage"])
    outputs = model.head(states, [query])
    attention = {name: weights[0].numpy() for name, weights in states.attention.items()}
    distributions = {name: weights for name, weights in attention.items() if weights.ndim == 1}
    if "log_beta" in outputs:
        for step, log_beta in enumerate(outputs["log_beta"][0][0], start=1):
            distributions[f"pointer step {step}"] = log_beta[:-1].exp().numpy()
    else:
        distributions |= {name: outputs[f"log_{name}"][0][0].exp().numpy() for name in ("p1", "p2")}

    passage_words = query.passages[0].words()
    before = [model.body.embedder(batch[side])[0].numpy() for side in ("question", "passage")]
    after = [model.body.encode(batch[side])[0][0].numpy() for side in ("question", "passage")]
    return Explanation(
        question=question.text,
        question_words=query.question_tokens.words(),
        passage_words=passage_words,
        answer=outputs["answers"][0][0],
        matrices={name: weights for name, weights in attention.items() if weights.ndim == 2},
        distributions=distributions,
        nearest_before=nearest_words(before[0], before[1], passage_words),
        nearest_after=nearest_words(after[0], after[1], passage_words),
    )

"""A question labelled with a prediction, as an instance in the form that AllenNLP Interpret reads and edits."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from allennlp.data import Instance, Token
from allennlp.data.fields import MetadataField, TextField

from bidaf_plugin.components.data.query import Query, Target
from bidaf_plugin.corpora.example import Example, Label
from bidaf_plugin.errors import InputError
from bidaf_plugin.readers.explanation import window_of
from bidaf_plugin.tasks.answers import Answer
from bidaf_plugin.tasks.cloze import ClozeTask
from bidaf_plugin.tasks.sequence import SequenceTask
from bidaf_plugin.tasks.task import Task
from bidaf_plugin.text.scoring import score_exact


def labelled_instance(task: Task, query: Query, outputs: Mapping[str, Any]) -> Instance:
    """`outputs` are the model's, the predictor's JSON, or only a `best_span`.

    The fields `question` and `passage` hold the tokens that get a saliency. `label` changes if the prediction does.
    """
    answer = _best_answer(query, outputs)
    label = Label(answer.text, answer.details.get("option_index"))
    example = Example("", query.question.text, "", (label,), score_exact, "")
    query = replace(query, example=example, learnable=True, targets=_targets(task, query, answer))
    row = explained_window(query)
    texts = {"question": query.question_rows[row], "passage": query.windows[row]}
    fields: dict[str, Any] = {name: TextField(list(map(Token, each.words()))) for name, each in texts.items()}
    return Instance(fields | {"label": MetadataField((label, query.targets)), "metadata": MetadataField(query)})


def explained_window(query: Query) -> int:
    """The number of the window that holds the answer, or 0 if the answer has no position."""
    return query.targets[0].window if query.targets else 0


def query_of(instance: Instance) -> Query:
    """From a reader's instance, or from a labelled one whose question may have lost words to input reduction."""
    fields: Mapping[str, Any] = instance.fields
    if "queries" in fields:
        return fields["queries"].metadata
    query: Query = fields["metadata"].metadata
    words, passage = ([token.text for token in fields[name].tokens] for name in ("question", "passage"))
    if passage != query.windows[explained_window(query)].words():
        raise InputError('only the question\'s tokens can be changed; attack the field "question" with "grad_input_2"')
    if words == query.question_rows[0].words():
        return query
    lengths = np.array(list(map(len, words)), np.int32)
    ends = np.cumsum(lengths + 1, dtype=np.int32) - 1
    tokens = replace(query.question_rows[0], text=" ".join(words), starts=ends - lengths, ends=ends)
    return replace(query, question_rows=(tokens,) * len(query.windows))


def _best_answer(query: Query, outputs: Mapping[str, Any]) -> Answer:
    if "answer" in outputs:
        characters = None if outputs["start"] is None else (outputs["start"], outputs["end"])
        return Answer(outputs["answer"], outputs["score"], outputs.get("passage_index", 0), characters, None, outputs)
    if "answers" in outputs:
        return outputs["answers"][0]
    first, last = outputs.get("best_span", (-1, -1))
    for window in query.windows:
        own_first, own_last = first - window.first_token, last - window.first_token
        if window.passage_index == 0 and own_first in window.own_starts and own_first <= own_last < len(window):
            start, end = int(window.starts[own_first]), int(window.ends[own_last])
            return Answer(window.text[start:end], 1.0, 0, (start, end))
    raise InputError('expected a prediction, or a "best_span" of a first and a last token that the model reads')


def _targets(task: Task, query: Query, answer: Answer) -> tuple[Target, ...]:
    """The answer's position. For a cloze question, the entity's other mentions follow."""
    if answer.characters is None:
        if isinstance(task, SequenceTask):
            raise InputError("the answer's tokens are not consecutive in the passage, so it has no loss to explain")
        return ()
    row = window_of(answer, query.windows)
    targets = [Target(row, *query.windows[row].covering(*answer.characters))]
    for number, window in enumerate(query.windows) if isinstance(task, ClozeTask) else ():
        if number != row and window.words()[centre := window.own_starts.start] == answer.text:
            targets.append(Target(number, centre, centre))
    return tuple(targets)

"""What the two calibration recipes share: the regression, stored network outputs, and swapped names."""

import pickle
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from bidaf_plugin.readers.protocols import Read
from bidaf_plugin.tasks.answers import Reading
from bidaf_plugin.tasks.question import Question
from bidaf_plugin.text.names import name_keys, names_in

_NAME = re.compile(r"(?<!^)\b(?:[A-Z][a-z]{3,}|[A-Z][A-Za-z]*-?\d+)\b")
_PENALTY = 0.2
_STRANGERS = "Kestrel Marlowe Halden Quenby Torvik Zephyr Oswin Larkin Brisco Nimbus".split()


class Case(NamedTuple):
    """`label` is from 0 for wrong to 1 for right. `preference` is its worth in a choice among candidates."""

    features: Mapping[str, float]
    label: float
    weight: float = 1.0
    preference: float = 0.0


class Remembering:
    """A reranker or a reader whose outputs are kept in `memory`, since every fit asks for them again."""

    def __init__(self, model: Any, memory: dict[Any, Any]) -> None:
        self._model, self._memory = model, memory

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    def score(self, question: str, texts: Sequence[str], threads: int = 1) -> list[float]:
        new = [each for each in texts if (question, each) not in self._memory]
        self._memory.update(zip(((question, each) for each in new), self._model.score(question, new), strict=True))
        return [self._memory[question, each] for each in texts]

    def read(self, questions: Sequence[Question]) -> list[Read]:
        keys = [(each.text, each.passages) for each in questions]
        for key, question in zip(keys, questions, strict=True):
            if key not in self._memory:
                answers, no_answer = self._model.read([question])[0].reading
                self._memory[key] = [each._replace(details={}) for each in islice(answers, 40)], no_answer
        return [Read(Reading(iter(self._memory[key][0]), self._memory[key][1]), self._model.read) for key in keys]


@contextmanager
def remembered(path: Path) -> Iterator[dict[Any, Any]]:
    """A `memory` that is kept in that file."""
    memory = pickle.loads(path.read_bytes()) if path.exists() else {}
    try:
        yield memory
    finally:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(memory))


def fit(cases: Sequence[Case], names: Sequence[str]) -> dict[str, float]:
    """The weights of those features, and the `bias`."""
    x = np.array([[case.features.get(name, 0.0) for name in names] for case in cases])
    labels, weights = np.array([(case.label, case.weight) for case in cases]).T
    model = LogisticRegression(C=10, max_iter=2_000)
    model.fit(np.vstack([x, x]), np.repeat([1, 0], len(x)), np.concatenate([labels * weights, (1 - labels) * weights]))
    values = (round(float(each), 3) for each in (*model.intercept_, *model.coef_[0]))
    return dict(zip(("bias", *names), values, strict=True))


def fit_order(groups: Sequence[Sequence[Case]], within: Sequence[str]) -> dict[str, float]:
    """The weights under which a softmax over each question's group of candidates picks a right one.

    A regression over all candidates would bend their order, to tell easy questions from hard ones.
    """
    contested = [group for group in groups if len(group) > 1 and any(case.label for case in group)]
    cases = [case for group in contested for case in group]
    x = np.array([[case.features.get(name, 0.0) for name in within] for case in cases])
    labels, sizes = np.array([case.label for case in cases]), np.array(list(map(len, contested)))
    starts, weights = np.cumsum(sizes) - sizes, np.array([group[0].weight for group in contested])

    def loss(w: NDArray) -> tuple[float, NDArray]:
        shares = np.exp(x @ w - np.repeat(np.maximum.reduceat(x @ w, starts), sizes))
        totals, right = np.add.reduceat(shares, starts), np.add.reduceat(shares * labels, starts)
        errors = shares / np.repeat(totals, sizes) - shares * labels / np.repeat(right, sizes)
        value = weights @ np.log(totals / right) + _PENALTY * w @ w
        return value, (errors * np.repeat(weights, sizes)) @ x + 2 * _PENALTY * w

    return dict(zip(within, minimize(loss, np.zeros(len(within)), jac=True).x.round(3).tolist(), strict=True))


def rescaled(order: Mapping[str, float], cases: Sequence[Case]) -> dict[str, float]:
    """Weights in the proportions of `order`, whose sum is calibrated on the cases."""

    def with_order(case: Case) -> Case:
        total = sum(weight * case.features.get(name, 0.0) for name, weight in order.items())
        return case._replace(features={"order": total})

    scaled = fit(list(map(with_order, cases)), ["order"])
    scale = scaled.pop("order")
    return scaled | {name: round(float(scale * weight), 3) for name, weight in order.items()}


def with_swapped_name(question: str, text: str, chance: random.Random) -> str | None:
    """The question about a product, person or code that the text does not have. None if it names none of the text's."""
    keys = name_keys(text)
    known = [each for each in _NAME.finditer(question) if any(n.key in keys for n in names_in(f"the {each[0]}"))]
    if not known:
        return None
    name = chance.choice(known)
    is_code = name[0][-1].isdigit() or chance.random() < 0.3
    other = f"{chance.choice('QXZ')}-{chance.randrange(100, 999)}" if is_code else chance.choice(_STRANGERS)
    return question[: name.start()] + other + question[name.end() :]

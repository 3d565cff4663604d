"""How likely each passage that a search found is to hold the answer.

A weighted sum of the search's score, the reranker's logit, and what the passage has of the question's rare words and
names orders them. A small network on that sum and its lead gives the chance. `recipes.fit_ranking` fits both.
"""

import json
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from bidaf_plugin.readers.bundled import FOLDER
from bidaf_plugin.readers.protocols import Reranker
from bidaf_plugin.retrieval.passages import Passage
from bidaf_plugin.text.languages import CHINESE, language_of
from bidaf_plugin.text.names import name_keys, names_in
from bidaf_plugin.text.terms import stems

WEIGHTS_PATH = FOLDER / "ranking.json"
# A source is asked for this many passages. If it has fewer, they are all that it has.
SEARCHED = 50
# The reranker takes this many at a time, and goes on only while none is good.
_STEP = 10
_DEEPEST_IN_A_LARGE_SOURCE = 20
# From this relevance on a passage is good, and is shown even if it has no good answer.
PROBABLY_RELEVANT = 0.25
# The reranker sees the innermost headings, up to this many characters.
_HEADING_CHARACTERS = 150
_LONG_QUESTION_STEMS = 8
_MOST_LEAD = 8.0

Features = dict[str, float]
# A linear part's weights, and then each hidden unit's, with its `output` weight.
Network = list[Features]


class Ranked(NamedTuple):
    """The search's passage of that `number`. `relevance` is the chance that it holds the answer."""

    passage: Passage
    number: int
    features: Features
    relevance: float


def logistic(weights: Mapping[str, float], features: Mapping[str, float]) -> float:
    """sigmoid(bias + w . x)."""
    total = weights["bias"] + sum(weights.get(name, 0.0) * value for name, value in features.items())
    return 1 / (1 + math.exp(-max(total, -30)))


def chance(network: Network, features: Mapping[str, float]) -> float:
    """sigmoid(bias + w . x + sum_j output_j sigmoid(bias_j + w_j . x))."""
    linear, *units = network
    hidden = sum(unit["output"] * logistic(unit, features) for unit in units)
    return logistic(linear | {"bias": linear["bias"] + hidden}, features)


def log_odds(probability: float) -> float:
    """Undoes the sigmoid, within bounds."""
    bounded = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(bounded / (1 - bounded))


def fitted(stage: str, features: Mapping[str, float]) -> float:
    """The `stage` is "passage" or "answer"."""
    return chance(_weights(stage, features), features)


def with_order(candidates: Sequence[Features]) -> list[Features]:
    """Adds the sum that orders them, and each one's lead in it over all the others and a passage that scores 0."""
    (weights,) = _weights("order", candidates[0])
    sums = [sum(weight * each.get(name, 0.0) for name, weight in weights.items()) for each in candidates]
    best = sorted(range(len(sums)), key=lambda n: -sums[n])[:_STEP]
    rivals = (np.logaddexp.reduce([0.0, *(sums[other] for other in best if other != n)]) for n in range(len(sums)))
    # Below 0, the reranker finds nothing relevant, however many of the words a passage has.
    doubt = {"reranker's doubt": min(0.0, max(each.get("logit", 0.0) for each in candidates))}
    return [
        each | doubt | {"order": own, "lead": min(max(own - float(others), -_MOST_LEAD), _MOST_LEAD)}
        for each, own, others in zip(candidates, sums, rivals, strict=True)
    ]


def relevances(candidates: Sequence[Features]) -> list[float]:
    """The chance that each holds the answer."""
    return [fitted("passage", each) for each in with_order(candidates)] if candidates else []


def _weights(stage: str, features: Mapping[str, float]) -> Network:
    """Each stage has one set with a reranker's logit, and one without."""
    return stored_weights()[f"{stage}, {'reranked' if 'logit' in features else 'not reranked'}"]


@cache
def stored_weights() -> dict[str, Network]:
    """By stage."""
    return json.loads(WEIGHTS_PATH.read_bytes())


def ranked(
    question: str, found: Sequence[Passage], reranker: Reranker | None, threads: int = 1, least: int = 1
) -> list[Ranked]:
    """Best first. At `least` so many are ranked, and otherwise as many as it takes to find a good one."""
    features = lexical_features(question, found)
    if reranker and reranker.reads(question):
        deepest = len(found) if len(found) < SEARCHED else min(len(found), max(least, _DEEPEST_IN_A_LARGE_SOURCE))
        lexical, features, texts = features, [], reranker_texts(found)
        while len(features) < deepest and (len(features) < least or max(relevances(features)) < PROBABLY_RELEVANT):
            logits = reranker.score(question, texts[len(features) : len(features) + _STEP], threads)
            features += [lexical[n] | {"logit": logit} for n, logit in enumerate(logits, len(features))]
    scored = (Ranked(found[n], n, each, fitted("passage", each)) for n, each in enumerate(with_order(features)))
    return sorted(scored, key=lambda each: -each.features["order"])


def reranker_texts(found: Sequence[Passage], texts: Sequence[str] = ()) -> list[str]:
    """Each passage, or another of the `texts` in its place, after its headings and what sets its file apart."""
    paths = [each.file.replace("/", " ").split() for each in found]
    shared = set.intersection(*map(set, paths))
    joined = []
    for passage, path, text in zip(found, paths, texts or [each.text for each in found], strict=True):
        titles = dict.fromkeys([" ".join(word for word in path if word not in shared), *passage.headings])
        outer = [each for each in titles if not text.startswith(each)]
        joined.append(f"{' > '.join(outer)[-_HEADING_CHARACTERS:]}: {text}" if outer else text)
    return joined


def lexical_features(question: str, found: Sequence[Passage]) -> list[Features]:
    """What can be told of each passage without a model. A word is rare if few of the passages have it."""
    asked = stems(question)
    titles = [" ".join((each.file, *each.headings)) for each in found]
    held = [asked & (stems(title) | stems(each.text)) for title, each in zip(titles, found, strict=True)]
    counts = Counter(stem for each in held for stem in each)
    rarity = {stem: math.log((SEARCHED + 1) / (counts[stem] + 0.5)) + 1 for stem in asked}
    total = sum(rarity.values()) or 1
    best = max(each.score for each in found)
    relative = [each.score / best if best > 0 else 1.0 for each in found]
    names = name_features(question, [f"{title} {each.text}" for title, each in zip(titles, found, strict=True)])
    shared = {
        "unknown words": sum(not counts[stem] for stem in asked) / max(1, len(asked)),
        "long": float(len(asked) >= _LONG_QUESTION_STEMS),
        # From 0 for a full search to 1 for one passage. Among few, the best is likely to be right on weaker signs.
        "few": max(0.0, 1 - math.log(len(found), SEARCHED)),
        # Chinese has a reranker and a reader of its own.
        "chinese": float(language_of(question) == CHINESE),
    }
    return [
        {
            "rank": math.log(number + 1),
            "search score": relative[number],
            "coverage": math.fsum(rarity[stem] for stem in held[number]) / total,
            **names[number],
            **shared,
        }
        for number in range(len(found))
    ]


def name_features(question: str, texts: Sequence[str]) -> list[Features]:
    """For each text, the share of the question's names that only other texts have, and of those that none has."""
    if not (names := names_in(question)):
        return [{} for _ in texts]
    held = [{name for name in names if name.key in keys} for keys in map(name_keys, texts)]
    known = set().union(*held)
    unknown = Counter(name.kind for name in names if name not in known)
    shared = {f"unknown {kind}s": count / len(names) for kind, count in unknown.items()}
    shared["replaced names"] = float(any(name not in known and any(map(name.has_rival_in, texts)) for name in names))
    return [shared | {"names elsewhere": len(known - own) / len(names)} for own in held]

"""Turns an answerable question into one that its passage does not answer, and that differs from it as little as can be.

A reader that sees both can tell them apart only by reading. The rules are crude, so a few stay answerable.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise

from bidaf_plugin.documents.citation import SENTENCE_BREAK
from bidaf_plugin.text.stop_words import STOP_WORDS
from recipes.squad_files import Asked, unanswerable

# A name inside a sentence, a number, and the noun that ends a phrase after "the". Each comes with the word before it.
_SWAPPABLE = re.compile(
    r"\b(?P<before>[a-z]+) (?=(?P<name>[A-Z][a-z]{2,}(?: [A-Z][a-z]+)*)\b|(?P<number>\d{2,4})(?![\w.,]?\w)"
    r"|(?<=\bthe )(?P<noun>[a-z]{4,})(?:[?,.]| (?:of|in|to|for|is|was|were|on|at)\b))"
)
_WITHOUT_THE_SENTENCE = 0.25
# The kind, and the word before. A swap within one slot mostly leaves a question that a person could ask.
_Slot = tuple[str, str]


def minimal_pairs(questions: Sequence[Asked], chance: random.Random) -> Iterator[tuple[Asked, Asked]]:
    """Each question that has such a twin, and the twin. An article's questions must follow each other."""
    for _, group in groupby(questions, lambda each: each.title):
        article = list(group)
        pools = defaultdict(set)
        for text in dict.fromkeys(each for asked in article for each in (asked.passage, asked.record["question"])):
            for slot, (start, end) in _swappable(text):
                pools[slot].add(text[start:end])
        for asked in article:
            removes = chance.random() < _WITHOUT_THE_SENTENCE
            if twin := without_the_sentence(asked) if removes else _swapped(asked, pools, chance):
                yield asked, unanswerable(twin, "twin")


def _swappable(text: str) -> Iterator[tuple[_Slot, tuple[int, int]]]:
    for found in _SWAPPABLE.finditer(text):
        if (kind := found.lastgroup) and found[kind].lower() not in STOP_WORDS:
            yield (kind, found["before"]), found.span(kind)


def _answers_sentence(asked: Asked) -> slice:
    answer = asked.record["answers"][0]
    start, end = answer["answer_start"], answer["answer_start"] + len(answer["text"])
    edges = [0, *(each.end() for each in SENTENCE_BREAK.finditer(asked.passage)), len(asked.passage)]
    touched = [(low, high) for low, high in pairwise(edges) if low < end and start < high]
    return slice(touched[0][0], touched[-1][1])


def without_the_sentence(asked: Asked) -> Asked | None:
    """The question on what is left of its passage, unless that still has the answer's words."""
    sentence = _answers_sentence(asked)
    rest = (asked.passage[: sentence.start] + asked.passage[sentence.stop :]).strip()
    is_gone = rest and asked.record["answers"][0]["text"].lower() not in rest.lower()
    return asked._replace(passage=rest) if is_gone else None


def _swapped(asked: Asked, pools: Mapping[_Slot, set[str]], chance: random.Random) -> Asked | None:
    """A word that ties the question to the answer's sentence makes way for another of its kind from the article."""
    question, sentence = asked.record["question"], asked.passage[_answers_sentence(asked)]
    if not (ties := [(slot, span) for slot, span in _swappable(question) if question[slice(*span)] in sentence]):
        return None
    slot, (start, end) = chance.choice(ties)
    known = f"{question} {sentence}".lower()
    others = sorted(each for each in pools[slot] if not any(part in known for part in each.lower().split()))
    # One that the passage has in another sentence is the harder case.
    nearby = [each for each in others if each in asked.passage]
    if not (others := nearby if nearby and chance.random() < 0.4 else others):
        return None
    swapped = question[:start] + chance.choice(others) + question[end:]
    return asked._replace(record=asked.record | {"question": swapped})

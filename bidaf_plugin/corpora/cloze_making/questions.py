"""Hides a word that also occurs elsewhere in the passage, as the Children's Book Test and People Daily were made."""

import random
from collections import Counter
from collections.abc import Iterator
from typing import Any

from bidaf_plugin.corpora.cloze_making.candidates import Sentence, Word, chinese_nouns, english_names
from bidaf_plugin.documents.citation import sentences
from bidaf_plugin.documents.document import Document, Warn
from bidaf_plugin.text.languages import CHINESE, language_of
from bidaf_plugin.text.tokens import CHINESE_GAP, ENTITY, PLACEHOLDER

# In words. A longer sentence is a table or a list.
_PASSAGE, _SHORTEST_SENTENCE, _LONGEST_SENTENCE = 500, 5, 100
_LEAST_CANDIDATES = 3
# A summary keeps up to this many words on each side of the gap. It drops and replaces these shares of them.
_SUMMARY_REACH, _DROPPED, _REPLACED = 16, 0.3, 0.25
# The share of summaries in which the gap and its two sides change places.
_REORDERED = 0.5
_GAP = Word(PLACEHOLDER, False)


def cloze_questions(document: Document, per_passage: int, summaries: float, warn: Warn) -> Iterator[dict[str, Any]]:
    """Records with a `question`, `passage` and `answer`, and for English the `entities`. They depend only on the words.

    An English question's sentence is taken out of the passage. For the share `summaries` it stays, and the question is
    a garbled copy, as CNN's questions are summaries. A Chinese sentence stays in the passage, with its gap.
    """
    is_chinese = language_of(document.text) == CHINESE
    texts = [document.text[start:end] for start, end in sentences(document, 0, len(document.text))]
    # The text's own markers would be taken for ours.
    unmarked = [each for each in texts if not (ENTITY.search(each) or PLACEHOLDER in each or CHINESE_GAP in each)]
    split = (chinese_nouns if is_chinese else english_names)(unmarked)
    usable = [each for each in split if len(each) <= _LONGEST_SENTENCE]
    if left_out := len(texts) - len(usable):
        cause = f"a cloze marker or over {_LONGEST_SENTENCE} words"
        warn(f"{left_out:,} of its {len(texts):,} sentences are left out, for holding {cause}")
    for passage in _passages(usable):
        places, chance = _places(passage), random.Random(" ".join(word.text for each in passage for word in each))
        for number, position in chance.sample(places, min(per_passage, len(places))):
            if is_chinese:
                yield _chinese(passage, number, position)
            else:
                yield _english(passage, number, position, chance.random() < summaries, chance)


def _passages(split: list[Sentence]) -> Iterator[list[Sentence]]:
    passage: list[Sentence] = []
    for sentence in split:
        if sum(map(len, [*passage, sentence])) > _PASSAGE:
            yield passage
            passage = []
        passage.append(sentence)
    yield passage


def _places(passage: list[Sentence]) -> list[tuple[int, int]]:
    """(sentence, word) of each candidate that occurs once in its sentence, and also in another."""
    counts = Counter(word for sentence in passage for word in sentence if word.is_candidate)
    return [
        (number, position)
        for number, sentence in enumerate(passage)
        for position, word in enumerate(sentence)
        if len(counts) >= _LEAST_CANDIDATES and len(sentence) >= _SHORTEST_SENTENCE
        if counts[word] > 1 and sentence.count(word) == 1
    ]


def _chinese(passage: list[Sentence], number: int, position: int) -> dict[str, Any]:
    words = [[word.text for word in sentence] for sentence in passage]
    answer, words[number][position] = words[number][position], CHINESE_GAP
    return {"question": " ".join(words[number]), "passage": " ".join(map(" ".join, words)), "answer": answer}


def _english(
    passage: list[Sentence], number: int, position: int, is_summary: bool, chance: random.Random
) -> dict[str, Any]:
    before, (answer, *after) = passage[number][:position], passage[number][position:]
    text = [word for n, sentence in enumerate(passage) if is_summary or n != number for word in sentence]
    question = _summary(before, after, text, chance) if is_summary else [*before, _GAP, *after]
    names = list(dict.fromkeys(word for word in (*text, *question) if word.is_candidate))
    markers = {word: f"@entity{n}" for n, word in enumerate(chance.sample(names, len(names)))}

    def written(words: list[Word]) -> str:
        return " ".join(markers.get(word, word.text) for word in words)

    return {
        "question": written(question),
        "passage": written(text),
        "answer": markers[answer],
        "entities": {marker: word.text for word, marker in markers.items()},
    }


def _summary(before: list[Word], after: list[Word], text: list[Word], chance: random.Random) -> list[Word]:
    """The words around the gap, reworded crudely. From an exact copy a model would learn only to align neighbours."""
    near = before[-chance.randint(1, _SUMMARY_REACH) :], after[: chance.randint(1, _SUMMARY_REACH)]
    plain = [word for word in text if not word.is_candidate]
    left, right = (
        [
            chance.choice(plain) if not word.is_candidate and chance.random() < _REPLACED else word
            for word in side
            if chance.random() > _DROPPED
        ]
        for side in near
    )
    phrases = [left, [_GAP], right]
    if chance.random() < _REORDERED:
        chance.shuffle(phrases)
    return [word for phrase in phrases for word in phrase]

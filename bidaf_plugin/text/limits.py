"""The largest input that a model reads in one piece."""

from collections.abc import Sequence

from bidaf_plugin.text.errors import InputError

MAX_QUESTION_CHARACTERS = 2_000
MAX_PASSAGE_CHARACTERS = 200_000
MAX_PASSAGES = 1_000


def check_size(question: str, passages: Sequence[str]) -> None:
    # A run of white space counts once: one question of SQuAD's training set has 25,000 spaces.
    length = len(" ".join(question.split()))
    if length > MAX_QUESTION_CHARACTERS:
        raise InputError(f"the question has {length:,} characters; the limit is {MAX_QUESTION_CHARACTERS:,}")
    if len(passages) > MAX_PASSAGES:
        raise InputError(f"there are {len(passages):,} passages; the limit is {MAX_PASSAGES:,}")
    # A question's passages are read together, each padded to the longest and each with a copy of the question.
    longest = max(length, *map(len, passages))
    if len(passages) * longest > MAX_PASSAGE_CHARACTERS:
        size = f"the passage has {longest:,}" if len(passages) == 1 else f"{len(passages):,} passages × {longest:,}"
        raise InputError(f"{size} characters; the limit is {MAX_PASSAGE_CHARACTERS:,}")

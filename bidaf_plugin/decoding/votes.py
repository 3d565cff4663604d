"""The paper's ensemble vote."""

from collections.abc import Sequence

from bidaf_plugin.decoding.answers import Answer, pooled


def vote(best_answers: Sequence[Answer]) -> list[Answer]:
    """Each member votes for its best answer with weight p1 * p2, and votes are pooled by answer text.

    An answer's score is its pooled weight over the number of members. Its position is its strongest voter's.
    """
    return pooled(best_answers, 1 / len(best_answers))

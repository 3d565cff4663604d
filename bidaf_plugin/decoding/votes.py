"""The paper's ensemble vote."""

from collections.abc import Sequence

from bidaf_plugin.decoding.answers import Answer


def vote(best_answers: Sequence[Answer]) -> list[Answer]:
    """Each member votes for its best answer with weight p1 * p2, and votes are pooled by answer text.

    An answer's score is its pooled weight over the number of members. Its position is its strongest voter's.
    """
    votes: dict[str, list[Answer]] = {}
    for answer in sorted(best_answers, key=lambda answer: -answer.score):
        votes.setdefault(answer.text, []).append(answer)
    pooled = [same[0]._replace(score=sum(each.score for each in same) / len(best_answers)) for same in votes.values()]
    return sorted(pooled, key=lambda answer: -answer.score)

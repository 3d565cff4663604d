"""The sequence model's answer: one token a step, until the pointer chooses to stop."""

import math
from collections.abc import Sequence

from numpy.typing import NDArray

from bidaf_plugin.decoding.answers import Answer, span_answer
from bidaf_plugin.text.tokens import Tokens


def pointed_answer(passages: Sequence[Tokens], passage_index: int, log_beta: NDArray, max_tokens: int) -> Answer:
    """log_beta (steps, T + 1) has the stop position last. The answer has at least one token.

    Tokens that do not follow each other in the passage are joined by spaces, and have no offsets.
    """
    stop = log_beta.shape[1] - 1
    positions = [int(log_beta[0, :stop].argmax())]
    log_probability = float(log_beta[0, positions[0]])
    for step in log_beta[1 : max_tokens + 1]:
        position = stop if len(positions) == max_tokens else int(step.argmax())
        log_probability += float(step[position])
        if position == stop:
            break
        positions.append(position)

    score = math.exp(log_probability)
    if positions == list(range(positions[0], positions[-1] + 1)):
        return span_answer(passages, passage_index, positions[0], positions[-1], score)
    words = passages[passage_index].words()
    return Answer(" ".join(words[position] for position in positions), score, passage_index, None, None)

"""The sequence model's answer: one token a step, until the pointer chooses to stop."""

import math

from numpy.typing import NDArray

from bidaf_plugin.decoding.answers import Answer, span_answer
from bidaf_plugin.text.windows import Window


def pointed_answer(window: Window, log_beta: NDArray, max_tokens: int) -> Answer:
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
        return span_answer(window, positions[0], positions[-1], score)
    words = window.words()
    return Answer(" ".join(words[position] for position in positions), score, window.passage_index)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidaf_plugin.tasks.answers import Answer
from bidaf_plugin.tasks.ensemble import vote
from bidaf_plugin.tasks.question import Question
from bidaf_plugin.tasks.ranked_spans import ranked_spans
from bidaf_plugin.tasks.sequence import pointed_answer
from bidaf_plugin.tasks.span import SpanTask
from bidaf_plugin.tasks.task import PreparedQuestion
from bidaf_plugin.text.tokens import tokenize
from bidaf_plugin.text.windows import Window
from tests.helpers import retrieved


def decode(task, windows, starts, ends, top_k):
    prepared = PreparedQuestion(Question("?", (), top_k=top_k), (), windows)
    return task.decode(prepared, {"start_logits": starts, "end_logits": ends})


@given(
    st.lists(st.tuples(st.integers(-6, 0), st.integers(-6, 0)), min_size=1, max_size=9), st.none() | st.integers(1, 11)
)
def test_ranking_equals_brute_force(pairs, cap):
    log_p1, log_p2 = np.array(pairs, float).T
    every = [(log_p1[i] + log_p2[j], i, j) for j in range(len(pairs)) for i in range(j + 1) if j - i < (cap or 99)]
    ranked = list(ranked_spans(log_p1, log_p2, cap))
    assert sorted(ranked) == sorted(every)
    assert [span.log_probability for span in ranked] == sorted((score for score, _, _ in every), reverse=True)


def test_a_million_tokens_need_no_table_of_pairs():
    log_p1, log_p2 = np.full((2, 1_000_000), -20.0)
    log_p1[[7, 999_999]] = -2, -1
    log_p2[900_000] = -1
    assert next(ranked_spans(log_p1, log_p2)) == (-3, 7, 900_000)


@given(st.lists(st.text("ab 小🎉\n", max_size=12), min_size=1, max_size=3), st.integers(1, 30), st.integers(0, 99))
def test_answers_are_distinct_slices_and_a_larger_top_k_only_extends_them(texts, top_k, seed):
    windows = retrieved("a", tuple(texts), tokens=4, overlap=2)
    log_p1, log_p2 = -np.random.default_rng(seed).integers(0, 4, (2, len(windows), 4)).astype(float)
    answers, more = (decode(SpanTask(), windows, log_p1, log_p2, count) for count in (top_k, top_k + 5))
    assert 1 <= len(answers) <= top_k and more[:top_k] == answers
    assert len({answer.text for answer in more}) == len(more)
    assert all(texts[answer.passage_index][slice(*answer.characters)] == answer.text for answer in more)
    assert [answer.score for answer in more] == sorted((answer.score for answer in more), reverse=True)


@pytest.mark.parametrize(
    "pointed, text, characters",
    [([1, 2, 4], "old mill", (4, 12)), ([2, 0, 4], "mill The", None), ([0, 1, 2, 3], "The old mill", (0, 12))],
)
def test_the_sequence_model_reads_until_it_stops_or_meets_the_cap(pointed, text, characters):
    answer = pointed_answer(Window.of(tokenize("The old mill.")), np.log(np.eye(5)[pointed] * 0.5 + 0.1), max_tokens=3)
    assert (answer.text, answer.characters) == (text, characters)
    assert answer.score == pytest.approx(0.6**3 * (0.1 if len(pointed) == 4 else 1))


def test_votes_pool_by_text_and_keep_the_strongest_voters_position():
    answers = [Answer("Ida", 0.3, 0, (0, 3), (0, 0)), Answer("Tom", 0.6, 0, (4, 7), (1, 1))]
    answers.append(Answer("Ida", 0.45, 0, (8, 11), (2, 2)))
    assert vote(answers) == [
        Answer("Ida", pytest.approx(0.25), 0, (8, 11), (2, 2)),
        Answer("Tom", pytest.approx(0.2), 0, (4, 7), (1, 1)),
    ]


def test_no_answer_takes_its_share_and_the_model_abstains_above_its_limit():
    windows, logits = [Window.of(tokenize("a b"))], np.log([[[3.0, 1]], [[1, 1]]])
    # The pairs weigh (3 + 1) * (1 + 1) = 8, and no answer weighs 12.
    abstaining, answering = (
        decode(SpanTask(None, np.log(12), limit), windows, *logits, top_k=2) for limit in (0.5, 0.7)
    )
    assert abstaining == [Answer("", pytest.approx(0.6)), answering[0]]
    assert answering[0] == Answer("a", pytest.approx(0.15), 0, (0, 1), (0, 0))


def test_an_answer_that_two_passages_give_gets_both_scores():
    windows = retrieved("?", ("Ida", "Tom", "Ida"))
    answers = decode(SpanTask(), windows, np.log([[0.25], [0.4], [0.35]]), np.zeros((3, 1)), top_k=3)
    assert [each[:3] for each in answers] == [("Ida", pytest.approx(0.6), 2), ("Tom", pytest.approx(0.4), 1)]

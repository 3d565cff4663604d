import pytest
from allennlp_models.rc.tools import squad as stock
from hypothesis import assume, given
from hypothesis import strategies as st

from bidaf_plugin.text.scoring import score_cmrc, score_squad1, score_squad2, span_scorer

PHRASES = st.lists(
    st.sampled_from(["the", "A", "an", "mill", "Mill,", "old", "-", "–", "a-b", "北京", "(1902)", " "])
).map(" ".join)


@pytest.mark.parametrize(
    "prediction, answers, version_1, version_2",
    [
        ("The Mill.", ["a mill"], (1, 1), (1, 1)),
        ("old old mill", ["bridge", "old mill race"], (0, 2 / 3), (0, 2 / 3)),
        ("", ["mill"], (0, 0), (0, 0)),
        ("", [], (0, 0), (1, 1)),
        ("mill", [], (0, 0), (0, 0)),
        ("the", [".", "mill"], (1, 0), (0, 0)),
    ],
)
def test_scores(prediction, answers, version_1, version_2):
    assert score_squad1(prediction, answers) == pytest.approx(version_1)
    assert score_squad2(prediction, answers) == pytest.approx(version_2)


@given(PHRASES, PHRASES)
def test_equals_the_official_script_that_allennlp_models_ships(prediction, answer):
    expected = stock.compute_exact(prediction, answer), stock.compute_f1(prediction, answer)
    assert score_squad2(prediction, [answer]) == pytest.approx(expected)
    assume(stock.normalize_answer(answer))
    assert score_squad1(prediction, [answer]) == pytest.approx(expected)


@pytest.mark.parametrize(
    "prediction, answers, expected",
    [
        ("《北京》。", ["北京"], (1, 1)),
        ("北京大学", ["上海", "北京的大学"], (0, 2 * 2 / 9)),  # A bag of tokens would share four.
        ("光荣和ω-Force", ["光荣和ωforce"], (1, 1)),
        ("New York市", ["York市长"], (0, 2 / 3)),
        ("1902年", ["1903年"], (0, 0.5)),
        ("", ["北京"], (0, 0)),
        ("", [], (1, 1)),
    ],
)
def test_cmrc_counts_the_longest_common_run(prediction, answers, expected):
    assert score_cmrc(prediction, answers) == pytest.approx(expected)


def test_the_passages_language_picks_the_scorer():
    assert span_scorer("他住在 New York 的老城区。", False) is score_cmrc
    assert span_scorer("The city of 北京 is in the north.", False) is score_squad1

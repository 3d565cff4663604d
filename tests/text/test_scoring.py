import pytest
from allennlp_models.rc.tools import squad as stock
from hypothesis import assume, given
from hypothesis import strategies as st

from bidaf_plugin.text.scoring import score_squad1, score_squad2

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

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from bidaf_plugin.text.alignment import Located, Unusable, locate
from bidaf_plugin.text.tokens import is_blank, tokenize


@pytest.mark.parametrize(
    "passage, answer, offset, start, repair",
    [
        ("Tom saw Tom.", "Tom", 8, 8, None),
        ("Japanese tea", "Japan", 0, 0, None),
        (" Mei sang.", " Mei", 0, 1, "white space around the answer"),
        ("Mei met Omar here.", " Omar", 7, 8, "white space around the answer"),
        ("Mei met Omar here.", "Omar ", 8, 8, "white space around the answer"),
        ("Mei met Omar here.", "Omar", 9, 8, "wrong offset"),
        ("Mei met Omar here.", "Omar", 500, 8, "wrong offset"),
        ("Mei met Omar here.", "here", -5, 13, "no offset"),
        ("Mei met Omar here.", "here", None, 13, "no offset"),
        ("Idaho is where Ida lives.", "Ida", None, 15, "no offset"),
        ("Tom left early, and then Tom came.", "Tom", 24, 25, "wrong offset"),
        ("🎉🎉🎉🎉 go go go", "go", 9, 5, "wrong offset"),  # UTF-16 units
        ("éééééééé go go", "go", 17, 9, "wrong offset"),  # UTF-8 bytes
        ("a\r\nb\r\nIda, Ida", "Ida", 9, 11, "wrong offset"),  # counted without the CRs
        ("a\nb\nIda, Ida", "Ida", 6, 4, "wrong offset"),  # counted with CRs that are gone
        ("他在北京工作。", "北京", 0, 2, "wrong offset"),
    ],
)
def test_an_answer_with_one_reading_is_found(passage, answer, offset, start, repair):
    assert locate(passage, answer, offset) == Located(start, start + len(answer.strip()), repair)


def test_letter_case_and_spacing_are_forgiven_last():
    assert locate("by Ida\n Marsh.", "ida marsh", 3) == Located(3, 13, "other letter case or spacing")
    assert locate("May we? In may.", "may", None) == Located(11, 14, "no offset")


@pytest.mark.parametrize(
    "passage, answer, offset, reason",
    [
        ("Mei met Omar.", "Oslo", 4, "not in the passage"),
        ("Mei met Omar.", " ", 3, "blank"),
        ("It started.", "art", 0, "part of a word"),
        ("Tom saw Tom.", "Tom", None, "several times"),
        ("Tom saw Tom.", "Tom", 4, "several times"),
        ("Tom saw Tom and went home for the night.", "Tom", 30, "several times"),
        ("哈哈哈", "哈哈", None, "several times"),
    ],
)
def test_nothing_is_guessed(passage, answer, offset, reason):
    result = locate(passage, answer, offset)
    assert isinstance(result, Unusable) and reason in result.reason


@given(st.text(), st.text(min_size=1), st.text())
def test_a_right_label_keeps_its_place_and_its_tokens_cover_it(before, answer, after):
    assume(not is_blank(answer) and "\ufeff" not in answer and "\u200b" not in answer)
    passage = before + answer + after
    start, end, _ = locate(passage, answer, len(before))
    assert passage[start:end] == answer.strip() and len(before) <= start < len(before + answer)
    tokens = tokenize(passage)
    first, last = tokens.covering(start, end)
    assert tokens.starts[first] <= start < tokens.ends[first] and tokens.starts[last] < end <= tokens.ends[last]

import pytest

from bidaf_plugin import Answerer
from bidaf_plugin.text.courtesy import without_courtesies


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Hi, who built the mill? Thanks!", "who built the mill?"),
        ("Could you please tell me when it opens", "when it opens"),
        ("opening hours, please", "opening hours"),
        ("你好，请问磨坊是谁建造的？谢谢！", "磨坊是谁建造的？"),
        ("請問一下，磨坊在哪裡", "磨坊在哪裡"),
    ],
)
def test_a_greeting_and_thanks_are_taken_off(typed, meant):
    assert without_courtesies(typed) == meant


@pytest.mark.parametrize(
    "question",
    [
        "What does hello print?",
        "Who is hard to please?",
        "Hello Kitty price",
        "Can you tell me apart?",
        "请问",
        "谁说了谢谢",
    ],
)
def test_the_same_words_stay_where_they_are_the_question(question):
    assert without_courtesies(question) == question


def test_a_polite_question_gets_the_plain_ones_answer_and_score():
    answerer, passage = Answerer.load(), "Ida Marsh built the mill in 1902."
    plain, polite = (answerer.answer(each, passage) for each in ("Who built it?", "Hello! Who built it? Thank you."))
    assert (polite["answer"], polite["score"]) == ("Ida Marsh", plain["score"])

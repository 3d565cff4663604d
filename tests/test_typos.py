"""A question's typos are mended, and nothing else in it changes."""

import pytest

from bidaf_plugin import Answerer, Passage
from bidaf_plugin.answering.typos import mended

TEXT = "The trail to the bridge closed in 1960. Marsh runs nginx and kubectl at the library."


@pytest.mark.parametrize("typed, meant", [("cloes", "close"), ("briddge", "bridge"), ("libary", "library")])
def test_a_swapped_doubled_or_dropped_letter_is_mended(typed, meant):
    assert mended(f"what of the {typed}?", ["It rains.", TEXT]) == f"what of the {meant}?"


@pytest.mark.parametrize("word", ["trial", "bride", "nginx", "Masrh", "--libary", "libary.py", "musuem"])
def test_a_real_word_a_name_an_identifier_and_a_word_of_another_topic_stay(word):
    assert mended(f"what of the {word}?", [TEXT]) == f"what of the {word}?"


def test_a_source_is_searched_again_for_the_mended_word():
    asked = []

    class Shelf:
        def search(self, question, k):
            asked.append(question)
            hours = [Passage("The library closes at 6 pm.", "library.txt")] if "library" in question else []
            return [*hours, Passage("The pool is behind the library.", "pool.txt"), Passage("It rains.", "news.txt")]

    assert Answerer.load().ask("When does the libary close?", Shelf())["answer"] == "6 pm"
    assert asked == ["When does the libary close?", "When does the library close?"]

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidaf_plugin.errors import InputError
from bidaf_plugin.text.scripts import main_script, vocabulary_script
from bidaf_plugin.text.tokens import TOKENIZERS, is_blank, tokenize
from bidaf_plugin.text.windows import Windowing
from tests.helpers import retrieved


@given(st.lists(st.sampled_from(["a", "b", "."]), min_size=1, max_size=120), st.integers(1, 30), st.data())
def test_each_start_belongs_to_one_window_that_holds_any_short_answer_from_it(words, size, data):
    overlap = data.draw(st.integers(0, size // 2))
    windows = retrieved("?", (" ".join(words),), tokenizer="simple", tokens=size, overlap=overlap, max_windows=999)
    owners = [(window.first_token + start, window) for window in windows for start in window.own_starts]
    assert [start for start, _ in owners] == list(range(len(words)))
    assert max(map(len, windows)) <= size
    for start, window in owners:
        assert window.first_token + len(window) >= min(start + overlap * 3 // 4, len(words))


def test_the_best_ranked_windows_are_read_in_the_order_of_the_text():
    passages = ("It rains.", "The miller's mill.", "", "The sky.", "Ida built the mill.", "The end.")
    windows = retrieved("Who built the mill?", passages, max_windows=2)
    assert [window.passage_index for window in windows] == [1, 4]


@pytest.mark.parametrize("settings", [{"tokens": 0}, {"overlap": 201}, {"max_windows": 0}, {"tokenizer": "mine"}])
def test_impossible_settings_are_refused(settings):
    with pytest.raises(InputError):
        Windowing(**settings)


@given(st.text(), st.sampled_from(sorted(TOKENIZERS)))
def test_every_tokenizer_keeps_every_visible_character_in_order(text, tokenizer):
    assert "".join(tokenize(text, tokenizer).words()) == "".join(each for each in text if not is_blank(each))


@pytest.mark.parametrize("words", ["他 | 1963 | 年 | 的 | 夏天 | 在 | 北京 | 学习 | SQL | 。", "學習 | 𠀀 | 𠀁 | 歷史"])
def test_chinese_words_in_either_script_and_unknown_characters_alone(words):
    assert tokenize(words.replace(" | ", ""), "chinese").words() == words.split(" | ")


@pytest.mark.parametrize("tokenizer", ["simple", "chinese"])
def test_a_ruled_line_is_one_token(tokenizer):
    words = ["=" * 70, "Wait", ".", ".", ".", "_" * 8, "a" * 9]
    assert tokenize(f"{words[0]}\nWait... {words[-2]} {words[-1]}", tokenizer).words() == words


def test_the_simple_tokens():
    words = "Ida | 's | café | cost | $ | 1,902.50 | in | 北 | 京 | .".split(" | ")
    assert tokenize("Ida's café cost $1,902.50 in 北京.", "simple").words() == words


@pytest.mark.parametrize(
    "text, script",
    [("Zoë in 北京 today", "Latin"), ("他住在 Oslo 的老城", "Chinese"), ("Москва", "Cyrillic"), ("12?", None)],
)
def test_the_main_script(text, script):
    assert main_script(text) == script


def test_windows_are_chosen_by_stemmed_words():
    passages = ("It rains.", "Ida is building it.", "It snows.")
    assert retrieved("Who builds?", passages, max_windows=1)[0].passage_index == 1


def test_a_chinese_vocabulary_with_long_latin_pieces_is_chinese():
    assert vocabulary_script([*"北京的老城", "##北", "[unused1]", "internationalisation", "facebook"]) == "Chinese"

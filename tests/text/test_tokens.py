import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidaf_plugin.text.tokens import is_blank, tokenize


@pytest.mark.parametrize(
    "text, words",
    [
        ("Ida's mill, in the U.S.", "Ida 's mill , in the U.S."),
        ("It isn’t Ida’s.", "It is n’t Ida ’s ."),
        ("Whom did\nAna\r\n\tmeet?", "Whom did Ana meet ?"),
        ("1931–1936 and/or well-known[1]", "1931 – 1936 and / or well - known [ 1 ]"),
        ("It cost $1,200.50", "It cost $ 1,200.50"),
        ("小明住在北京。", "小 明 住 在 北 京 。"),
        ("《战国3》由ω-force开发𠮷", "《 战 国 3 》 由 ω - force 开 发 𠮷"),
        ("\ufeffone\u00a0two\u3000three", "one two three"),
        ("half\ud83dof", "half \ud83d of"),
    ],
)
def test_tokens(text, words):
    assert tokenize(text).words() == words.split(" ")


@given(st.text(st.characters(exclude_categories=())) | st.text("ab .,'’-(小\n"))
def test_tokens_cover_every_visible_character_once_and_in_order(text):
    tokens = tokenize(text)
    assert "".join(tokens.words()) == "".join(character for character in text if not is_blank(character))
    assert all(tokens.starts[1:] >= tokens.ends[:-1])
    assert all(tokens.words()) or is_blank(text)


def test_a_blank_text_is_one_empty_token():
    assert tokenize(" \n").words() == [""]


def test_an_endless_word_is_cut():
    assert max(map(len, tokenize("a!" * 5000).words())) <= 64

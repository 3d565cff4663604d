"""Which language a text is in, as far as the choice of a model needs it: by its script and its function words."""

import re
from collections.abc import Collection
from functools import lru_cache

from bidaf_plugin.text.folding import HAN_CHARACTER
from bidaf_plugin.text.scripts import main_script

ENGLISH, CHINESE = "English", "Chinese"
OTHER_LATIN = "a language other than English"

# Frequent in English, and no word of another major language.
_ENGLISH_WORDS = frozenset(
    "the and that with which what who whom whose when where why how does did from this these were been have you your "
    "it its by they their are can not of is".split()
)
# Frequent in German, Dutch, the Romance and Nordic languages, Turkish or Indonesian, and rare in English.
_FOREIGN_WORDS = frozenset(
    "der die das und ist nicht ein eine einen dem den von mit auf für im zu wer wie wo wann welche wurde wird sind hat "
    "het een niet zijn wat le les des du est une dans pour qui que sur au et el los las una por para con del se y "
    "il di che della per um uma não em da och att är det og er på și în cu ve bir bu için yang dan".split()
)
_WORD = re.compile(r"(?<![\w./-])[A-Za-zÀ-ɏḀ-ỿ]+(?![\w/-])")
_CHINESE_WORD = re.compile("[的是了在么麼谁誰哪吗嗎呢几幾何怎]")
_NOT_LATIN = re.compile(r"[^\W\d\0-ɏḀ-ỿ]")
_KANA = re.compile("[ぁ-ヺ]")
_SAMPLE = 600
# For each word in the Latin script. Below that, the slower count of scripts is skipped.
_LEAST_OTHER_LETTERS = 0.2
_LEAST_FOREIGN_WORDS, _LEAST_FOREIGN_SHARE = 2, 0.12


def language_of(*texts: str) -> str | None:
    """ENGLISH, CHINESE, OTHER_LATIN, or a name such as 'Cyrillic script'. None for code, a table or a few keywords."""
    return _language(" ".join(map(_sample, texts)))


def language_of_script(script: str | None) -> str | None:
    """None for the Latin script, which does not tell."""
    if script in (None, "Latin"):
        return None
    return script if script in (CHINESE, "Japanese", "Korean") else f"{script} script"


def vocabulary_language(entries: Collection[str], script: str | None) -> str | None:
    """A guess for a model that has not recorded its language."""
    return language_of_script(script) or (ENGLISH if {"the", "which", "would"}.issubset(entries) else None)


def _sample(text: str) -> str:
    """From the start, the middle and the end, since a document may open with code or an abstract."""
    if len(text) <= _SAMPLE:
        return text
    size = _SAMPLE // 3
    return " ".join(text[start : start + size] for start in (0, (len(text) - size) // 2, len(text) - size))


@lru_cache(maxsize=256)
def _language(text: str) -> str | None:
    words = _WORD.findall(text)
    english = sum(map(_ENGLISH_WORDS.__contains__, map(str.lower, words)))
    if not text.isascii() and len(_NOT_LATIN.findall(text)) > _LEAST_OTHER_LETTERS * len(words):
        if (other := language_of_script(main_script(text))) not in (None, CHINESE):
            return other
        han, kana = len(HAN_CHARACTER.findall(text)), len(_KANA.findall(text))
        # Chinese text is full of English terms, and English text may give names in Chinese.
        if len(_CHINESE_WORD.findall(text)) >= max(2, english) or han + kana > max(4 * english, len(words) / 2):
            return "Japanese" if 3 * kana > han else CHINESE
    # Only words in lower case count, because English text has foreign names.
    foreign = sum(map(_FOREIGN_WORDS.__contains__, words))
    if not text.isascii():
        foreign += sum(word.islower() and not word.isascii() and word not in _FOREIGN_WORDS for word in words)
    if foreign >= max(_LEAST_FOREIGN_WORDS, _LEAST_FOREIGN_SHARE * len(words), 4 * english):
        return OTHER_LATIN
    return ENGLISH if english else None

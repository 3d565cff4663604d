"""Tells the user when a model cannot read a text's language, and what to do about it."""

import logging
from collections import Counter
from collections.abc import Sequence

from bidaf_plugin.readers.bundled import FOR_LANGUAGE
from bidaf_plugin.readers.protocols import Traits
from bidaf_plugin.text.languages import ENGLISH, OTHER_LATIN, language_of

logger = logging.getLogger(__name__)

_SAMPLED = 10


class LanguageCheck:
    """Gives a question's `language_fault`, and logs each the first time that it occurs."""

    def __init__(self) -> None:
        self._said: set[str] = set()

    def __call__(self, traits: Traits, question: str, text: str) -> str | None:
        if (fault := language_fault(traits.script, traits.language, question, text)) and fault not in self._said:
            self._said.add(fault)
            logger.warning(fault)
        return fault


def typical_text(texts: Sequence[str]) -> str:
    """One in the language that most of them have. A few passages in another say nothing about a collection."""
    if len(texts) < 2:
        return "".join(texts)
    sample = texts[:: 1 + len(texts) // _SAMPLED]
    languages = list(map(language_of, sample))
    counts = Counter(filter(None, languages))
    return sample[languages.index(counts.most_common(1)[0][0])] if counts else sample[0]


def language_fault(script: str | None, language: str | None, question: str, text: str) -> str | None:
    """Why the model's answer to this question on this text is unreliable, and the way out. None if all is well."""
    if script is None:
        return None
    # A model of an unknown language in the Latin script may read any of them.
    read = {language, None} if language else {ENGLISH, OTHER_LATIN, None}
    model = f"this model is for {language or 'Latin script'}"
    asked, written = language_of(question), language_of(text)
    if (found := written or asked) not in read:
        if found in FOR_LANGUAGE:
            advice = "" if asked in (found, None) else f", and ask in {found}"
            return f"the text is in {found}, but {model}; use `--model {FOR_LANGUAGE[found]}`{advice}"
        return f"the text is in {found}, but {model}, and no bundled model reads it; translate it, or train a model"
    if asked not in read:
        return f"the question is in {asked}, but the text is in {written}; ask in the text's language"
    return None

"""Tells the user when a model cannot read a text's language, and what to do about it."""

import logging

from bidaf_plugin.runtime.bundled import FOR_LANGUAGE
from bidaf_plugin.text.languages import ENGLISH, OTHER_LATIN, language_of

logger = logging.getLogger(__name__)


class LanguageCheck:
    """Logs each of a model's language faults the first time that it occurs."""

    def __init__(self, script: str | None, language: str | None) -> None:
        self._trained_on = script, language
        self._said: set[str] = set()

    def __call__(self, question: str, text: str) -> None:
        if (fault := language_fault(*self._trained_on, question, text)) and fault not in self._said:
            self._said.add(fault)
            logger.warning(fault)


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

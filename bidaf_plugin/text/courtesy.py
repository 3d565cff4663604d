"""Takes the greeting and the thanks off a question. A reader would look for their words in the text, and doubt it."""

import re

_OPENING = re.compile(
    r"^\s*(?:(?:hi|hello|hey)(?: there| all| team)?[,!.]\s+|please,\s+|[你您]好[，,！!。]\s*)?"
    r"(?:(?:(?:can|could|would) you )?(?:please )?tell me[:,]?\s+(?=(?:wh(?:at|ich|o|ose|ere|en|y)|how)\b)"
    r"|[请請][问問](?:一下)?[，,：:]?\s*)?",
    re.IGNORECASE,
)
_CLOSING = re.compile(
    r"(?:(?<=[?？])\s*|[,，]\s*)(?:please|thanks(?: in advance)?|thank you|[谢謝]{2})[.!?。！？]*\s*$", re.IGNORECASE
)


def without_courtesies(question: str) -> str:
    """Only at its ends, and apart from the rest, so "What does hello print?" and "Who is hard to please?" stay."""
    return _CLOSING.sub("", _OPENING.sub("", question)) or question

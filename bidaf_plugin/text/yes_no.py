"""Tells a yes/no question from one that wants a span, by its form in English or Chinese."""

import re

from bidaf_plugin.text.folding import fold

_AUXILIARY = r"(?:am|is|are|was|were|do|does|did|has|have|had|can|could|may|might|must|shall|should|will|would|wo|ca)"
# An auxiliary that opens the last clause, and is followed by its subject. In "could not connect" it has none.
_INVERTED = re.compile(
    rf"(?P<before>^\W*|[,.:;?!] |\s[-–—] )(?P<verb>{_AUXILIARY})(?P<negated>n['’]?t|not)? (?P<rest>[^,.:;].*)"
)
_NO_SUBJECT = re.compile(r"(?:not|be|been|have to)\b")
_SUBJECT = re.compile(r"(?:i|you|he|she|it|we|they|there|this|that|these|those|the|a|an|my|your|our|any\w*|some\w*)\b")
_QUESTION_WORD = r"(?:what|which|who|whom|whose|where|when|why|how)"
_WANTS_A_SPAN = re.compile(
    # A clause opens with a question word. "When it rains, can I swim?" only sets a condition.
    r"(?:^\W*|[,.:;?!] |\s[-–—] )(?:(?:at|by|for|from|in|of|on|to|with) )?"
    r"(?:(?:what|which|who|whom|whose|why|how)\b|(?:when|where)\b[^,]*$)"
    # Or it stays in its place at the end.
    rf"|\b{_QUESTION_WORD}\W*$"
    r"|\b(?:which|what|whose|how many|how much)(?! (?:i|you|he|she|it|we|they|the|is)\b)(?: [\w-]+){1,3}\?"
    rf"|\b(?:you|anyone|someone) (?:please )?(?:tell|know|show|explain|list|name|give)\b(?! (?:me )?(?:if|whether))"
    # Or it offers alternatives, one of which is the answer.
    r"|(?<!and/)\bor (?!not\b|more\b|less\b|later\b)"
)
_CHINESE = re.compile(r"吗\W*$|是否|能否|可否|(?P<verb>\w)[不没](?P=verb)")
_CHINESE_WANTS_A_SPAN = re.compile("还是|什么|谁|哪|多少|几|怎|如何")


def is_yes_no(question: str) -> bool:
    """It needs no question mark and no capital, since people leave them out."""
    text = " ".join(fold(question).lower().split())
    if _CHINESE.search(text):
        return not _CHINESE_WANTS_A_SPAN.search(text)
    inverted = _INVERTED.search(text)
    if not inverted or _WANTS_A_SPAN.search(text) or _NO_SUBJECT.match(inverted["rest"]):
        return False
    # Otherwise it may be a complaint, a month or a name: "can't log in", "May 2020 sales", "Will Smith films".
    is_doubtful = inverted["negated"] or inverted.start() or inverted["verb"] in ("may", "have", "had", "must")
    is_name = inverted["verb"] == "will" and re.match(r"\W*Will [A-Z]", question)
    return bool(_SUBJECT.match(inverted["rest"]) or text.endswith("?") or not (is_doubtful or is_name))

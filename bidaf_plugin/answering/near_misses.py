"""Finds the keys of a question that look like settings and are none, such as `topk`, `treshold` or `filter`."""

import re
import warnings
from collections.abc import Mapping
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from bidaf_plugin.tasks.question import QUESTION_KEYS, SETTINGS

_LONGEST_KEY = 30
_FILTERS = (
    "filter",
    "filters",
    "folder",
    "folders",
    "directory",
    "dir",
    "path",
    "paths",
    "scope",
    "file",
    "files",
    "source",
)
_SETTING_OF = {name.replace("_", ""): name for name in SETTINGS}
_SETTING_OF |= {"maxanswerlen": "max_answer_tokens", "maxanswerlength": "max_answer_tokens"}


@lru_cache(maxsize=1024)
def _message(key: str, has_passage: bool) -> str | None:
    letters = re.sub(r"[\W_]", "", key.lower())
    if not has_passage and letters in _FILTERS:
        return f'"{key}" is ignored, and all documents are searched; "within" limits the search to a folder or file'
    close = get_close_matches(letters, _SETTING_OF, n=1, cutoff=0.75 if len(letters) < 5 else 0.83)
    is_near = close and close[0][0] == letters[0]
    return f'"{key}" is ignored; did you mean "{_SETTING_OF[close[0]]}"?' if is_near else None


def near_misses(record: Any) -> dict[str, str]:
    """A warning for each such key of a question's JSON. Other unknown keys are the caller's own data."""
    if not isinstance(record, Mapping) or not (unknown := [key for key in record if key not in QUESTION_KEYS]):
        return {}
    has_passage = any(record.get(key) is not None for key in ("passage", "context", "passages"))
    short = (key for key in unknown if isinstance(key, str) and len(key) <= _LONGEST_KEY)
    return {key: message for key in short if (message := _message(key, has_passage))}


def warn_of_near_misses(record: Any) -> None:
    """Warns from this one line, so that Python shows each warning once however many questions have the key."""
    for message in near_misses(record).values():
        warnings.warn(message, stacklevel=1)

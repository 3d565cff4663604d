"""An answer as one line of strict JSON that people can read."""

import codecs
import json
import re
from typing import Any

# UTF-8 has no lone surrogates, some readers end a line at U+0085 or U+2028, and a terminal would obey the rest.
_ESCAPED = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def json_line(value: Any, *encodings: str | None) -> str:
    """The JSON of `value`, with 王 as a character and with null for NaN and infinity.

    `encodings` are those of the streams that it is for. If one is not UTF-8, which JSON requires, the line is ASCII.
    """
    as_ascii = any(codecs.lookup(each).name != "utf-8" for each in encodings if each)
    try:
        text = json.dumps(value, ensure_ascii=as_ascii, allow_nan=False)
    except ValueError:
        text = json.dumps(json.loads(json.dumps(value), parse_constant=lambda _: None), ensure_ascii=as_ascii)
    return _ESCAPED.sub(lambda found: f"\\u{ord(found[0]):04x}", text)

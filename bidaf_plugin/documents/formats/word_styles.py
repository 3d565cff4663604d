"""What a Word document's styles and numbering make of its paragraphs and runs."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from bidaf_plugin.documents.notation import in_font, local_name, numeral

_LEVELS = 9
_LONGEST_CHAIN = 20
_FIRST_ROW = 0x20


def value(element: Any, *path: str, attribute: str = "val") -> str | None:
    """The `val` of the element at that path; "1" if it has none, and None if there is no such element."""
    for step in path:
        element = None if element is None else next(element.iterchildren(f"{{*}}{step}"), None)
    if element is None:
        return None
    return next((each for name, each in element.items() if name.rpartition("}")[2] == attribute), "1")


def is_on(element: Any, *path: str) -> bool:
    return _is_true(value(element, *path))


def _is_true(setting: str | None) -> bool:
    return setting not in (None, "0", "false", "off")


def integer(text: str | None, default: int) -> int:
    return int(text) if text and re.fullmatch(r"-?\d{1,9}", text) else default


class ParagraphStyle(NamedTuple):
    """`chain` is the paragraph, its style, and the styles on which that is based."""

    chain: Sequence[Any]
    id: str
    name: str

    def setting(self, *path: str) -> str:
        return next(filter(None, (value(each, "pPr", *path) for each in self.chain)), "")


class Look(NamedTuple):
    """A run's. `tags` are those of HTML, outermost first."""

    is_unseen: bool
    tags: list[str]
    font: str


class Number(NamedTuple):
    """A list item's number or bullet as it is displayed, at a `depth` from 0, and the id of its `list`."""

    text: str
    depth: int
    list: str


class WordStyles:
    """Its arguments are the parts of those names, or None."""

    def __init__(self, styles: Any, numbering: Any) -> None:
        self._styles = _by_id(styles, "style", "styleId")
        self._lists = _by_id(numbering, "num", "numId")
        self._schemes = _by_id(numbering, "abstractNum", "abstractNumId")
        self._counters: dict[Any, dict[int, int]] = {}
        self._restarted: set[tuple[str, int]] = set()
        self._run_settings = lru_cache(maxsize=None)(lambda name: _run_settings(self._chain(name)))

    def of(self, paragraph: Any) -> ParagraphStyle:
        chain = self._chain(id_ := value(paragraph, "pPr", "pStyle") or "")
        return ParagraphStyle([paragraph, *chain], id_, (value(chain[0], "name") or "").lower() if chain else "")

    def look(self, run: Any, paragraph: ParagraphStyle) -> Look:
        own = _run_settings([run])
        settings = self._run_settings(paragraph.id) | self._run_settings(own.get("rStyle")) | own
        rise = {"superscript": 9, "subscript": -9}.get(
            settings.get("vertAlign", ""), integer(settings.get("position"), 0)
        )
        # `position` is in half points, and also aligns whole lines with a picture.
        is_script = abs(rise) > 3 and ("vertAlign" in settings or len("".join(run.itertext()).strip()) < 5)
        tags = ["b"] * _is_true(settings.get("b")) + ["sup" if rise > 0 else "sub"] * is_script
        is_unseen = any(_is_true(settings.get(each)) for each in ("vanish", "strike", "dstrike"))
        return Look(is_unseen, tags, settings.get("rFonts", ""))

    def marks_first_row(self, table: Any) -> bool:
        """Word turns the option on for every table, so it counts only if the table's style has a look for that row."""
        flag, bits = (value(table, "tblPr", "tblLook", attribute=each) for each in ("firstRow", "val"))
        is_wanted = _is_true(flag) and (bits in (None, "1") or bool(int(bits or "0", 16) & _FIRST_ROW))
        looks = (
            each for style in self._chain(value(table, "tblPr", "tblStyle")) for each in style.iter("{*}tblStylePr")
        )
        return is_wanted and any(value(each, attribute="type") == "firstRow" for each in looks)

    def next_number(self, style: ParagraphStyle) -> Number | None:
        """Counts the paragraph, if it is in a list. Lists of one scheme share their counters, unless they restart."""
        if (listed := self._lists.get(id_ := style.setting("numPr", "numId"))) is None:
            return None
        scheme = self._scheme(listed)
        overrides = _by_id(listed, "lvlOverride", "ilvl")
        levels = _by_id(scheme, "lvl", "ilvl") | _by_id(listed, "lvl", "ilvl")
        by_style = next((key for key, each in levels.items() if value(each, "pStyle") == style.id), None)
        depth = max(0, min(integer(style.setting("numPr", "ilvl") or by_style, 0), _LEVELS))
        level = levels.get(str(depth))

        def start(each: int) -> int:
            return integer(value(overrides.get(str(each)), "startOverride") or value(levels.get(str(each)), "start"), 1)

        old = self._counters.get(scheme, {})
        counters = {each: old.get(each, start(each)) for each in range(depth)}
        restarts = value(overrides.get(str(depth)), "startOverride") and (id_, depth) not in self._restarted
        counters[depth] = start(depth) if restarts or depth not in old else old[depth] + 1
        counters |= {n: each for n, each in old.items() if n > depth and value(levels.get(str(n)), "lvlRestart") == "0"}
        self._counters[scheme] = counters
        self._restarted.add((id_, depth))

        def shown(placeholder: re.Match[str]) -> str:
            each = int(placeholder[1]) - 1
            kind = "decimal" if is_on(level, "isLgl") else value(levels.get(str(each)), "numFmt") or "decimal"
            return "" if kind == "none" else numeral(counters.get(each, start(each)), kind)

        text = (value(level, "lvlText") or "")[:100]
        if (value(level, "numFmt") or "bullet") == "bullet":
            text = in_font(text, value(level, "rPr", "rFonts", attribute="ascii") or "")
            return Number(text if text in tuple("☑☒") else "•", depth, id_)
        return Number(re.sub(r"%([1-9])", shown, text).strip() or "•", depth, id_)

    def _scheme(self, listed: Any) -> Any:
        scheme = self._schemes.get(value(listed, "abstractNumId") or "")
        if link := value(scheme, "numStyleLink"):
            return next((each for each in self._schemes.values() if value(each, "styleLink") == link), scheme)
        return scheme

    def _chain(self, name: str | None) -> list[Any]:
        chain: list[Any] = []
        while name in self._styles and len(chain) < _LONGEST_CHAIN:
            chain.append(self._styles[name])
            name = value(chain[-1], "basedOn")
        return chain


def _run_settings(chain: Iterable[Any]) -> dict[str, str]:
    """The first that sets a property decides it."""
    settings: dict[str, str] = {}
    for each in (each for owner in chain for found in owner.iterchildren("{*}rPr") for each in found):
        name = local_name(each)
        settings.setdefault(name, value(each, attribute="ascii" if name == "rFonts" else "val") or "")
    return settings


def _by_id(part: Any, tag: str, key: str) -> dict[Any, Any]:
    return {} if part is None else {value(each, attribute=key): each for each in part.iter(f"{{*}}{tag}")}

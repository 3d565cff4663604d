"""Rewrites a page's tree into plain elements and text that say what a browser shows."""

import re
from typing import Any

from bidaf_plugin.documents.characters import SOFT_GAP
from bidaf_plugin.documents.markup.styles import Style
from bidaf_plugin.documents.notation import equation, in_font, lowered, numeral, raised

HEADINGS = {f"h{level}": level for level in range(1, 7)}
_INLINE = frozenset("a b big cite em font i label small span strong u var".split())
# What is not shown, is struck out, or only leads to other pages.
_UNREAD = frozenset(
    "audio canvas datalist defs del desc iframe nav noscript rp rt s script strike style template title video".split()
)
_UNREAD_ROLES = ("navigation", "search", "doc-noteref")
_UNREAD_CLASSES = frozenset(
    "headerlink sr-only visually-hidden screen-reader-text navheader navfooter mw-editsection katex-html "
    "footnote-backref".split()
)
_OPENED_BY = ("aria-controls", "data-bs-target", "data-target")
_TELLING = frozenset(("class", "role", "hidden", "popover", *_OPENED_BY))
_PANEL = re.compile(r"accordion|collaps|tab-?(?:pane|content)|tabbed|faq|answer|carousel|toggle", re.IGNORECASE)
_LENGTH = re.compile(r"(-?\d*\.?\d+)([a-z%]*)$")
_LIST_STYLE = re.compile(r"none|disc|circle|square|[\w-]*(?:decimal|roman|alpha|latin|cjk|chinese)[\w-]*")
_TYPED = ("text", "email", "tel", "url", "search", "number", "date", "time", "datetime-local", "month", "week")
_GONE = "bidaf-unseen"
_NO_STYLE: Style = {}


def render(root: Any, styles: dict[Any, Style]) -> None:
    """Afterwards each list item has its `data-marker`, and bold text is in `b` elements."""
    from lxml import etree  # Text files do without it.

    attributed = [each for each in root.iter() if not _TELLING.isdisjoint(each.keys())]
    controlled = {name.lstrip("#") for each in attributed for key in _OPENED_BY for name in each.get(key, "").split()}
    # Some pages stay hidden until a script has run.
    for element in {*attributed, *styles, *root.iter("dialog", "button", *_UNREAD)} - {root, root.find("body")}:
        if _is_unseen(element, styles.get(element, _NO_STYLE), controlled):
            element.tag = _GONE
    for element, style in styles.items():
        if element.tag != _GONE and element.getparent() is not None:
            _apply(element, style, styles)
    etree.strip_elements(root, _GONE, with_tail=False)
    for element in list(root.iter("math", "script", "select", "input", "textarea", "img", "font", "text", "tspan")):
        _write_out(element)
    for element in reversed(list(root.iter("sup", "sub"))):
        # The link to a footnote says nothing.
        is_note = element.tag == "sup" and (element.find(".//a") is not None or _is_whole_link(element))
        _set_text(element, SOFT_GAP if is_note else (raised if element.tag == "sup" else lowered)(_text(element)))
    for element in root.iter("ol", "ul"):
        _number(element, styles)


def whole_number(element: Any, attribute: str, default: int = 1) -> int:
    """An attribute's value, as a browser reads it."""
    return int(found[1]) if (found := re.match(r"\s*([-+]?\d{1,9})", element.get(attribute, ""))) else default


def _is_unseen(element: Any, style: Style, controlled: set[str]) -> bool:
    tag, get = element.tag, element.get
    if tag in _UNREAD:
        return not get("type", "").startswith("math/tex")
    if get("role") in _UNREAD_ROLES or not _UNREAD_CLASSES.isdisjoint(get("class", "").split()):
        return True
    if tag == "button":  # Such as "Copy", unless it is a heading.
        is_heading = next(element.iterancestors("summary", "dt", "th", *HEADINGS), None) is not None
        return not (is_heading or get("aria-expanded") or _PANEL.search(get("class", "")) or "?" in _text(element))
    is_dialog = tag == "dialog" or get("role") in ("dialog", "alertdialog") or "modal" in get("class", "").split()
    if (tag == "dialog" and get("open") is None) or (is_dialog and get("aria-hidden") == "true"):
        return True
    is_hidden = get("hidden") not in (None, "until-found") or get("popover") is not None
    if not (style.get("display", "none" * is_hidden) == "none" or _is_out_of_sight(style)):
        return False
    # A click on its heading or tab shows a panel. An equation is hidden only for a picture of itself.
    previous = element.getprevious()
    is_panel = get("id") in controlled or get("role") == "tabpanel" or _PANEL.search(get("class", ""))
    is_panel = is_panel or (
        previous is not None and _PANEL.search(previous.get("class", "")) and tag == "div" and _opens(previous)
    )
    return is_dialog or not (is_panel or [each.tag for each in element] == ["math"])


def _opens(element: Any) -> bool:
    return element.tag in ("button", "a", "label", "dt", *HEADINGS)


def _is_out_of_sight(style: Style) -> bool:
    is_placed = style.get("position") in ("absolute", "fixed")
    is_far = min(_size(style.get(name, "")) for name in ("text-indent", *("left", "top") * is_placed)) < -900
    return is_far or (is_placed and bool(re.fullmatch(r"rect\((?:[01](?:px)?[ ,]*){4}\)", style.get("clip", ""))))


def _size(value: str, default: float = 0.0) -> float:
    """In pixels, for text of 16."""
    found = _LENGTH.match(value)
    return float(found[1]) * {"em": 16, "rem": 16, "%": 0.16, "pt": 4 / 3}.get(found[2], 1) if found else default


def _apply(element: Any, style: Style, styles: dict[Any, Style]) -> None:
    """Text that is blanked keeps its place, since that may be a table's cell."""
    display, is_inline = style.get("display", ""), element.tag in _INLINE
    is_transparent = _size(style.get("opacity", ""), 1) == 0 and is_inline  # A block fades in.
    if "line-through" in style.get("text-decoration", "") or is_transparent:
        _blank(element, lambda _: False)
    if style.get("visibility") in ("hidden", "collapse") and element.tag != "body":
        _blank(element, lambda each: styles.get(each, _NO_STYLE).get("visibility") == "visible")
    if _size(style.get("font-size", ""), 1) == 0:
        _blank(element, lambda each: _size(styles.get(each, _NO_STYLE).get("font-size", "0"), 1) != 0)
    if len(element) == 0:
        element.text = in_font(element.text or "", style.get("font-family", "").partition(",")[0].strip("'\" "))
    if "flex" in display or "grid" in display:
        for child in element:
            _pad(child, SOFT_GAP)
    if not is_inline:
        return
    if script := _script(element, style):
        element.tag = script
    elif display in ("block", "flex", "grid", "list-item") or display.startswith("table"):
        _pad(element, " ")
    elif display.startswith("inline-") or "float" in style or style.get("position") == "absolute":
        _pad(element, SOFT_GAP)
    if style.get("font-weight") in ("bold", "600", "700", "800", "900") and not script and element.tag != "a":
        element.tag = "b"


def _script(element: Any, style: Style) -> str | None:
    """'sup' or 'sub', if the style raises or lowers the text."""
    align = style.get("font-variant-position") or style.get("vertical-align", "")
    rise = {"super": 5.0, "sub": -5.0}.get(align) or _size(align)
    if style.get("position") == "relative":
        rise += _size(style.get("bottom", "")) - _size(style.get("top", ""))
    size = style.get("font-size", "")
    if align in ("top", "text-top", "bottom", "text-bottom") and ("small" in size or _size(size, 16) < 13):
        rise = 5 if "top" in align else -5
    is_short = align in ("super", "sub") or len(_text(element).strip()) <= 4
    return ("sup" if rise > 0 else "sub") if abs(rise) > 2.5 and is_short else None


def _blank(element: Any, is_spared: Any) -> None:
    element.text = None
    element.attrib.pop("alt", None)
    for child in element:
        child.tail = None
        if not is_spared(child):
            _blank(child, is_spared)


def _pad(element: Any, gap: str) -> None:
    element.text, element.tail = gap + _allowed(element.text or ""), gap + _allowed(element.tail or "")


def _write_out(element: Any) -> None:
    """An equation, a form's field or an image, as the text that it shows."""
    tag, kind = element.tag, element.get("type", "text").lower()
    if tag == "math":
        _set_text(element, SOFT_GAP + " ".join(equation(element).split()) + SOFT_GAP)
    elif tag == "select":
        options = list(element.iter("option"))
        chosen = [each for each in options if each.get("selected") is not None]
        chosen = chosen if element.get("multiple") is not None else chosen[-1:] or options[:1]
        _set_text(element, f" {', '.join(each.get('label') or _text(each).strip() for each in chosen)} ")
    elif tag == "input" and kind in ("checkbox", "radio"):
        _set_text(element, " ☐ " if element.get("checked") is None else " ☑ ")
    elif tag == "input":
        _set_text(element, f" {element.get('value', '') if kind in _TYPED else ''} ")
    elif tag == "img":
        is_text = re.search("math|latex|emoji", element.get("class", "")) or element.getparent().get("class") == "math"
        if (row := next(element.iterancestors("tr"), None)) is not None:  # Unless it is an icon beside its own name.
            is_text = is_text or element.get("alt", "").strip("[] ") not in (
                _text(cell).strip() for cell in row[:3] if cell.find(".//*[@alt]") is None
            )
        is_shown = is_text and element.get("aria-hidden") != "true" and element.get("alt")
        _set_text(element, f" {element.get('alt')} " if is_shown else SOFT_GAP)
    elif tag != "font":
        _pad(element, SOFT_GAP if tag == "tspan" else " ")
    elif len(element) == 0:
        element.text = in_font(_allowed(element.text or ""), element.get("face", ""))


def _is_whole_link(element: Any) -> bool:
    parent = element.getparent()
    return bool(parent.tag == "a" and _text(parent).strip() == _text(element).strip())


def _number(items: Any, styles: dict[Any, Style]) -> None:
    children = [each for each in items.iter("li") if next(each.iterancestors("ol", "ul")) is items]
    step = -1 if items.get("reversed") is not None else 1
    number = whole_number(items, "start", 1 if step > 0 else len(children)) - step
    for item in children:
        number, own = whole_number(item, "value", number + step), styles.get(item, _NO_STYLE)
        declared = own.get("list-style-type") or styles.get(items, _NO_STYLE).get("list-style-type", "")
        style = found[0] if (found := _LIST_STYLE.search(declared)) else item.get("type") or items.get("type")
        outer = next(items.iterancestors("li"), None)
        if items.tag == "ol" and "counter" in (content := own.get("content", "")):  # As the clauses of a contract.
            above = "" if outer is None or "counters(" not in content else outer.get("data-marker", "").strip("•.")
            kind = _LIST_STYLE.search(content)
            marker = f"{above}.{number}" if above else f"{numeral(number, kind[0] if kind else '1')}."
        elif style in ("none", "disc", "circle", "square") or (items.tag == "ul" and not found):
            marker = "•"
        else:
            marker = f"{numeral(number, style or '1')}."
        item.set("data-marker", item.get("data-marker", marker))


def _text(element: Any) -> str:
    return "".join(element.itertext())


def _set_text(element: Any, text: str) -> None:
    del element[:]
    element.tag, element.text = "span", _allowed(text)


def _allowed(text: str) -> str:
    """lxml parses control characters, but does not take them."""
    return re.sub(r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", text)

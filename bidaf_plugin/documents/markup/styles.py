"""The CSS that decides what a page says: what is hidden, struck out, raised or numbered."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any
from urllib.parse import urljoin

Style = dict[str, str]

_SCREEN_PIXELS = 1280
_PROPERTIES = frozenset(
    "display visibility opacity text-decoration text-decoration-line vertical-align position top bottom left clip "
    "text-indent font-size font-weight font-family font-variant-position list-style list-style-type content "
    "float".split()
)
_ALIASES = {"text-decoration-line": "text-decoration", "list-style": "list-style-type"}
# What these classes mean in the usual frameworks, for a page whose style sheets are not at hand.
_USUAL_CLASSES = {
    **dict.fromkeys(("hidden", "hide", "d-none", "is-hidden", "invisible", "modal"), ("display", "none")),
    **dict.fromkeys(
        ("line-through", "text-decoration-line-through", "strikethrough"), ("text-decoration", "line-through")
    ),
}
_SHOWN_ON_A_WIDE_SCREEN = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|inline|flex|grid|table)")
_WIDTH = re.compile(r"\(\s*(?:(min|max)-(?:device-)?width\s*:|width\s*([<>])=?)\s*([\d.]+)(px|r?em)\s*\)")


def styles_of(root: Any, linked: Callable[[str], bytes | None]) -> dict[Any, Style]:
    """The declarations that apply to each element that has any. `linked` gives a style sheet's content by its link."""
    sheets, is_complete = [], True
    for element in root.iter("style", "link", "script"):
        if element.tag == "script":
            is_complete &= "tailwind" not in element.get("src", "")
        elif not _on_screen(element.get("media", "")) or next(element.iterancestors("noscript"), None) is not None:
            continue
        elif element.tag == "style":
            sheets += _with_imports(element.text or "", "", linked)
        elif element.get("rel", "").lower().strip() == "stylesheet":
            content = linked(link := element.get("href", ""))
            sheets += _with_imports((content or b"").decode("utf-8-sig", "replace"), link, linked)
            is_complete &= content is not None
    styles = {}
    for element, rules in _matches(root, (*filter(None, sheets),)):
        names = "" if is_complete else element.get("class", "")
        usual = () if _SHOWN_ON_A_WIDE_SCREEN.search(names) else filter(None, map(_USUAL_CLASSES.get, names.split()))
        declared = [*((False, *each) for each in usual), *rules, *_declarations(element.get("style", ""))]
        if declared:
            styles[element] = {name: value for _, name, value in sorted(declared, key=lambda each: each[0])}
    return styles


def _matches(root: Any, sheets: tuple[str, ...]) -> Iterator[tuple[Any, list[tuple[bool, str, str]]]]:
    if not sheets:
        yield from ((each, []) for each in root.iter() if each.get("style") or each.get("class"))
        return
    from cssselect2 import ElementWrapper  # Most files do without it.

    matcher = _matcher(sheets)
    for wrapper in ElementWrapper.from_html_root(root).iter_subtree():
        # Of a generated box, only the content is of interest.
        found = (
            each for _, _, box, rule in matcher.match(wrapper) for each in rule if bool(box) == (each[1] == "content")
        )
        yield wrapper.etree_element, list(found)


def _with_imports(css: str, link: str, linked: Callable[[str], bytes | None]) -> list[str]:
    imports = re.findall(r"""@import\s+(?:url\()?["']?([^"')\s;]+)["']?\)?\s*;""", css)[:20]
    return [*((linked(urljoin(link, each)) or b"").decode("utf-8-sig", "replace") for each in imports), css]


@lru_cache(maxsize=4)  # A site's pages share their style sheets.
def _matcher(sheets: tuple[str, ...]) -> Any:
    import cssselect2
    import tinycss2

    matcher = cssselect2.Matcher()

    def add(rules: list[Any]) -> None:
        for rule in rules:
            if rule.type == "qualified-rule" and (declared := _declarations(tinycss2.serialize(rule.content))):
                with suppress(cssselect2.SelectorError):  # A browser, too, skips what it does not know.
                    for selector in cssselect2.compile_selector_list(rule.prelude):
                        matcher.add_selector(selector, declared)
            elif rule.type == "at-rule" and rule.content:
                is_on = rule.lower_at_keyword == "media" and _on_screen(tinycss2.serialize(rule.prelude))
                if is_on or rule.lower_at_keyword == "layer":
                    add(tinycss2.parse_rule_list(rule.content))

    for css in sheets:
        add(tinycss2.parse_stylesheet(css))
    return matcher


@lru_cache(maxsize=1024)
def _declarations(css: str) -> tuple[tuple[bool, str, str], ...]:
    """Whether each is important, its property and its value."""
    if not css:
        return ()
    import tinycss2

    return tuple(
        (each.important, _ALIASES.get(each.lower_name, each.lower_name), tinycss2.serialize(each.value).strip().lower())
        for each in tinycss2.parse_declaration_list(css, skip_comments=True)
        if each.type == "declaration" and each.lower_name in _PROPERTIES
    )


def _on_screen(media: str) -> bool:
    """Whether a media query holds in a laptop's window."""

    def holds(query: str) -> bool:
        for bound, sign, number, unit in _WIDTH.findall(query):
            is_wider = float(number) * (1 if unit == "px" else 16) <= _SCREEN_PIXELS
            if is_wider != (bound == "min" or sign == ">"):
                return False
        return set(_WIDTH.sub("", query).split()) <= {"only", "screen", "all", "and"}

    return any(map(holds, media.lower().split(",")))

"""The text in Office's shapes and diagrams, as HTML. Slides, sheets and Word documents share its markup."""

import re
from collections.abc import Iterator
from html import escape
from typing import Any

from bidaf_plugin.documents.characters import SOFT_GAP
from bidaf_plugin.documents.markup.reader import in_lists
from bidaf_plugin.documents.notation import equation, in_font, local_name, numeral

_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}


def diagram_html(data: Any) -> str:
    """Of a SmartArt diagram's data."""
    return "".join(body_html(each) for each in data.iterfind(".//{*}pt/{*}t"))


def body_html(body: Any, has_bullets: bool = False) -> str:
    """`has_bullets` if its paragraphs are list items unless they say otherwise."""
    return in_lists(_paragraphs(body, has_bullets))


def paragraph_html(paragraph: Any) -> str:
    """Without a bullet, and without a slide's number."""
    pieces = []
    for part in paragraph.iter("{*}r", "{*}fld", "{*}br", "{*}oMath"):
        tag, look = local_name(part), part.find("{*}rPr")
        setting = {} if look is None else look.attrib
        if tag == "oMath":
            pieces.append(f"{SOFT_GAP}{escape(equation(part))}{SOFT_GAP}")
        elif tag == "br":
            pieces.append("\n")
        elif next(part.iterancestors("{*}oMath", "{*}Fallback"), None) is None and part.get("type") != "slidenum":
            text = part.findtext("{*}t") or ""
            for font in part.iterfind("{*}rPr/*[@typeface]"):
                if local_name(font) == "latin":
                    text = in_font(text, font.get("typeface"))
                elif local_name(font) == "sym":
                    text = re.sub(
                        "[\uf000-\uf0ff]", lambda code, font=font: in_font(code[0], font.get("typeface")), text
                    )
            baseline = setting.get("baseline", "0").strip("0%")
            for name in ["sub" if baseline[:1] == "-" else "sup"] * bool(baseline):
                text = f"<{name}>{escape(text)}</{name}>"
            text = text if baseline else escape(text)
            if setting.get("strike", "noStrike") == "noStrike":
                pieces.append(f"<b>{text}</b>" if setting.get("b") == "1" else text)
    return "".join(pieces)


def _paragraphs(body: Any, has_bullets: bool) -> Iterator[tuple[int, str]]:
    counters: dict[int, int] = {}
    for paragraph in body.iterfind("{*}p"):
        if not (text := paragraph_html(paragraph)).strip():
            continue
        settings = paragraph.find("{*}pPr")
        depth = 0 if settings is None else min(int(settings.get("lvl", 0)), 8)
        bullets = {local_name(each): each for each in (() if settings is None else settings)}
        counters = {each: count for each, count in counters.items() if each < depth + ("buAutoNum" in bullets)}
        if (numbering := bullets.get("buAutoNum")) is not None:
            counters[depth] = counters.get(depth, int(numbering.get("startAt", 1)) - 1) + 1
            kind = numbering.get("type", "")
            pattern = next((each for ending, each in _PUNCTUATION.items() if kind.endswith(ending)), "{}.")
            yield depth + 1, f'<li data-marker="{pattern.format(numeral(counters[depth], kind))}">{text}</li>'
        elif "buChar" in bullets or (has_bullets and "buNone" not in bullets):
            yield depth + 1, f"<li>{text}</li>"
        else:
            yield 0, f"<p>{text}</p>"

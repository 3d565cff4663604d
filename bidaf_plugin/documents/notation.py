"""Raised and lowered text, equations, symbol fonts and list numbers, written as plain text."""

import re
import string
from typing import Any

from bidaf_plugin.documents.characters import SOFT_GAP

_RAISED = str.maketrans("0123456789+-−–=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ")
_LOWERED = str.maketrans("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
# These read the same on the line: an ordinal's ending, a sign, or a note's mark in brackets.
_NEEDS_NO_RAISING = re.compile(r"(?i:st|nd|rd|th|e|er|re|ème|TM|SM)|[\W_]*|\[[^\[\]]*\]|[⁰¹²³⁴-⁹ᵃ-ᵿºª]+")
_ONE_TERM = re.compile(r"[-−]?[\w.]+|\([^()]*\)")

# Adobe's Symbol encoding, from 0x20 and from 0xA0.
_SYMBOL = dict(
    enumerate(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼", 0x20)
)
_SYMBOL |= enumerate("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑", 0xA0)
_SYMBOL |= {0xF1: "〉", 0xF2: "∫"}
_FONTS = {
    "symbol": _SYMBOL,
    "wingdings": dict(zip(b"opqr\xa8\xfe\xfdx\xfc\xfb\xe0\xe8\xdf", "☐☐☐☐☐☑☒☒✓✗→→←", strict=True)),
    "wingdings 2": dict(zip(b"\xa3RSTQPO", "☐☑☒☒☒✓✗", strict=True)),
}
_ROMAN = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_CHINESE_DIGITS = "〇一二三四五六七八九"


def raised(text: str) -> str:
    """10³ or 10^(2.5), and never 103."""
    return (
        text
        if _NEEDS_NO_RAISING.fullmatch(text.strip()) and text.strip() not in tuple("+-−")
        else _script(text, _RAISED, "^")
    )


def lowered(text: str) -> str:
    """H₂O or V_max."""
    return _script(text, _LOWERED, "_")


def _script(text: str, table: dict[int, int], sign: str) -> str:
    if not (inner := text.strip().strip(SOFT_GAP)):
        return text
    if not all(ord(each) in table or each == "," for each in inner):
        inner = sign + _term(inner)
    else:
        inner = inner.translate(table)
    return " " * text[0].isspace() + inner + (" " if text[-1].isspace() else SOFT_GAP)


def fraction(above: str, below: str) -> str:
    """Set apart from a whole number before it."""
    return f"{SOFT_GAP}{_term(above)}/{_term(below)}{SOFT_GAP}"


def _term(text: str) -> str:
    text = text.strip(f" {SOFT_GAP}")
    return text if _ONE_TERM.fullmatch(text) else f"({text})"


def local_name(element: Any) -> str:
    """An XML element's tag without its namespace or prefix."""
    return str(element.tag).rpartition("}")[2].rpartition(":")[2]


def equation(node: Any) -> str:
    """An element of MathML or of Office's equations, on one line. Both give a construct's parts in the same order."""
    tag = local_name(node)
    if tag.endswith("Pr") or tag.startswith("annotation") or tag in ("del", "mphantom"):
        return ""
    if len(node) == 0:
        return (node.text or "") + SOFT_GAP * (tag == "mn")
    parts = [equation(child) for child in node if not local_name(child).endswith("Pr")]
    first, second, third = [*parts, "", "", ""][:3]

    def setting(name: str, default: str) -> str:
        found = node.find(f"{{*}}{tag}Pr/{{*}}{name}")
        return str(node.get(name, default) if found is None else next(iter(found.values()), default))

    match tag:
        case "f" | "mfrac":
            return fraction(first, second)
        case "sSup" | "msup" | "limUpp" | "mover":
            return first.rstrip(SOFT_GAP) + raised(second)
        case "sSub" | "msub" | "limLow" | "munder":
            return first.rstrip(SOFT_GAP) + lowered(second)
        case "sSubSup" | "msubsup" | "munderover":
            return first.rstrip(SOFT_GAP) + lowered(second).rstrip(SOFT_GAP) + raised(third)
        case "sPre":
            return SOFT_GAP + lowered(first) + raised(second) + third
        case "rad" | "mroot" | "msqrt":
            degree, below = {"rad": (first, second), "mroot": (second, first)}.get(tag, ("", "".join(parts)))
            return f"{SOFT_GAP}{raised(degree)}√{_term(below)}{SOFT_GAP}"
        case "nary":
            return f"{setting('chr', '∫')}{lowered(first).rstrip(SOFT_GAP)}{raised(second)} {third}"
        case "d" | "mfenced":
            return setting("begChr", "(") + setting("sepChr", ", ").join(parts) + setting("endChr", ")")
        case "m" | "eqArr" | "mtable" | "oMathPara":
            return "; ".join(parts)
        case "mr" | "mtr" | "func" | "mmultiscripts":
            return " ".join(parts)
    return "".join(parts)


def in_font(text: str, font: str) -> str:
    """The characters that a symbol font shows for these codes, which may lie in the private area from U+F000."""
    if (table := _FONTS.get(font.lower().removesuffix("mt").strip())) is None:
        return text
    codes = (ord(each) - 0xF000 * (0xF000 <= ord(each) <= 0xF0FF) for each in text)
    return "".join(table.get(code, "•") if 0x20 < code <= 0xFF else chr(code) for code in codes)


def numeral(number: int, style: str) -> str:
    """`style` is the name that CSS, HTML, Word or PowerPoint has for a kind of numbering."""
    kind, text = style.lower(), str(number)
    if ("roman" in kind or kind == "i") and 0 < number < 4000:
        places = zip(f"{number:04}", ("m  ", "cdm", "xlc", "ivx"), strict=True)
        text = "".join(_ROMAN[int(digit)].translate(str.maketrans("ivx", letters)) for digit, letters in places)
    elif "letter" in kind and number > 0:  # Word goes on with aa and bb, and CSS with aa and ab.
        text = string.ascii_lowercase[(number - 1) % 26] * min(30, (number + 25) // 26)
    elif (kind == "a" or "alpha" in kind or "latin" in kind) and number > 0:
        text = (numeral((number - 1) // 26, "a") if number > 26 else "") + string.ascii_lowercase[(number - 1) % 26]
    elif "zero" in kind:
        text = f"{number:02}"
    elif re.search("chinese|japanese|taiwanese|cjk|ideograph", kind) and 0 < number < 100:
        tens, units = divmod(number, 10)
        text = _CHINESE_DIGITS[tens] * (tens > 1) + "十" * (tens > 0) + _CHINESE_DIGITS[units] * (units > 0)
    elif "circle" in kind and 0 < number <= 20:
        text = chr(ord("①") + number - 1)
    return text.upper() if style in ("A", "I") or "upper" in kind or "Uc" in style else text

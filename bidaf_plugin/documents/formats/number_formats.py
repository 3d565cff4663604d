"""A spreadsheet's value as its number format displays it, in English (ECMA-376, 18.8.31)."""

import calendar
import operator
import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from typing import Any

# Spreadsheets show these in the reader's own order of day and month, so they get the one that is never ambiguous.
_LOCAL_DATES = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}
_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[-+]|y+|m+|d+|h+|s+|.', re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|[<>=])(-?[\d.]+)\]")
_COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_DIGITS = ("0", "#", "?")
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


def displayed(value: Any, number_format: str) -> str:
    """`value` is None, text, a truth value, a number, or a date, time or duration."""
    if value is None or isinstance(value, bool):
        return "" if value is None else str(value).upper()
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(_LOCAL_DATES.get(number_format, number_format)):
        sections.append([]) if token == ";" else sections[-1].append(token)
    if isinstance(value, str):
        tokens = sections[3] if sections[3:] else sections[-1] if "@" in sections[-1] else ["@"]
        return "".join(value if token == "@" else _literal(token) for token in tokens)
    if isinstance(value, date | time | timedelta):
        return _moment(value, sections[0])
    for number, tokens in enumerate(sections := sections[:3]):
        condition = next(filter(None, map(_CONDITION.match, tokens)), None)
        usual = (value > 0 or (value == 0 and len(sections) < 3), value < 0, True)[number]
        if number == len(sections) - 1 or (_COMPARE[condition[1]](value, float(condition[2])) if condition else usual):
            break
    has_own_sign = number == 1 and not any(map(_CONDITION.match, sections[0]))
    text = _number(abs(value), tokens).strip()
    return "-" + text if value < 0 and not has_own_sign and re.search("[1-9]", text) else text


def _literal(token: str) -> str:
    if token[0] == "[":  # A colour or a condition, or a currency as in [$€-407].
        return token[2:-1].partition("-")[0] * (token[1] == "$")
    return {'"': token[1:-1], "\\": token[1:], "_": " ", "*": ""}.get(token[0], token) if token[1:] else token


def _number(value: float, tokens: list[str]) -> str:
    if not any(each in _DIGITS for each in tokens):
        general = str(int(value)) if value == int(value) and value < 1e15 else f"{value:.11g}".upper()
        return "".join(general if each.lower() in ("general", "@") else _literal(each) for each in tokens)
    exact = Decimal(f"{value:.15g}") * 100 ** tokens.count("%")
    shape = "".join(each if len(each) == 1 else "E" if each[0] in "eE" else " " for each in tokens)
    if found := re.search(r"(?:([0#?,]+) +)?[0#?]+ */ *([0#?]+|[1-9]\d*)", shape):
        whole = int(exact) if found[1] else 0
        rest, is_fixed = Fraction(exact) - whole, found[2][0] not in _DIGITS
        below = int(found[2]) if is_fixed else rest.limit_denominator(10 ** len(found[2]) - 1).denominator
        above = round(rest * below)
        text = f"{whole + above // below}" if found[1] and above % below == 0 else f"{whole or ''} {above}/{below}"
        return "".join([*map(_literal, tokens[: found.start()]), text.strip(), *map(_literal, tokens[found.end() :])])
    if (mark := shape.find("E")) >= 0:
        step = max(1, sum(each in _DIGITS for each in shape[:mark].partition(".")[0]))
        power = (
            Decimal(f"{exact:.{shape[:mark].partition('.')[2].count('0') + step - 1}e}").adjusted() // step * step
            if exact
            else 0
        )
        sign = "-" if power < 0 else tokens[mark][1].replace("-", "")
        return f"{_number(float(exact.scaleb(-power)), tokens[:mark])}E{sign}{_number(abs(power), tokens[mark + 1 :])}"
    exact /= 1000 ** sum(map(len, re.findall(r"(?<=[0#?]),+(?![0#?,])", shape)))
    point = shape.index(".") if "." in shape else len(shape)
    before, after = ([each for each in part if each != ","] for part in (tokens[:point], tokens[point + 1 :]))
    places = [each for each in after if each in _DIGITS]
    whole_digits, _, decimals = f"{_ROUNDING.quantize(exact, Decimal(1).scaleb(-len(places))):f}".partition(".")
    whole_digits = whole_digits.lstrip("0").zfill(before.count("0"))
    decimals = decimals.rstrip("0").ljust("".join(places).rfind("0") + 1, "0")
    if re.search(r"[0#?],[0#?]", shape):
        whole_digits = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", whole_digits)
    left = _filled(before[::-1], whole_digits[::-1])[::-1]
    return "".join([*left, "." * bool(decimals), *_filled(after, decimals, backwards=False)])


def _filled(tokens: list[str], digits: str, backwards: bool = True) -> list[str]:
    """Each placeholder takes one digit, and the last takes the rest."""
    parts, left = [], sum(each in _DIGITS for each in tokens)
    for token in tokens:
        if token in _DIGITS:
            left -= 1
            taken, digits = (digits[:1], digits[1:]) if left else (digits, "")
            parts.append(taken[::-1] if backwards else taken)
        else:
            parts.append(_literal(token))
    return [digits[::-1], *parts]


def _moment(value: date | time | timedelta, tokens: list[str]) -> str:
    origin = datetime(1899, 12, 31)
    if isinstance(value, timedelta):
        moment = origin + abs(value)
    else:
        moment = (
            value
            if isinstance(value, datetime)
            else datetime.combine(*((origin, value) if isinstance(value, time) else (value, time())))
        )
    codes = [each.lower() for each in tokens]
    units = [
        (n, each.strip("[]")[0]) for n, each in enumerate(codes) if re.fullmatch(r"\[?(?:y+|m+|d+|h+|s+)\]?", each)
    ]
    if not units or any(each.startswith(("[$-f800", "[$-x-sysdate")) for each in codes):
        return moment.date().isoformat() if moment.time() == time() else moment.isoformat(" ")
    # An m is the minutes after hours or before seconds.
    padded = [(0, ""), *units, (0, "")]
    minutes = {
        n
        for (_, last), (n, unit), (_, after) in zip(padded, units, padded[2:], strict=False)
        if unit == "m" and (last == "h" or after == "s")
    }
    is_12 = "am/pm" in codes or "a/p" in codes
    numbers = {"y": moment.year % 100, "m": moment.month, "d": moment.day, "s": moment.second}
    numbers["h"] = (moment.hour - 1) % 12 + 1 if is_12 else moment.hour
    month, day, seconds = (
        calendar.month_name[moment.month],
        calendar.day_name[moment.weekday()],
        (moment - origin).total_seconds(),
    )
    words = {"mmm": month[:3], "mmmm": month, "mmmmm": month[0], "ddd": day[:3], "dddd": day, "yyy": moment.year}
    words |= {"yyyy": moment.year, "am/pm": "AP"[moment.hour > 11] + "M", "a/p": "AP"[moment.hour > 11]}
    parts, decimals = ["-" * (isinstance(value, timedelta) and value < timedelta())], iter(f"{moment.microsecond:06}")
    for n, (token, code) in enumerate(zip(tokens, codes, strict=True)):
        if code in words:
            parts.append(str(words[code]))
        elif n not in dict(units):
            parts.append(next(decimals, "0") if code == "0" else _literal(token))
        elif code[0] == "[":
            parts.append(f"{int(seconds // {'h': 3600, 'm': 60}.get(code[1], 1)):0{len(code) - 2}}")
        else:
            parts.append(f"{moment.minute if n in minutes else numbers[code[0]]:0{min(2, len(code))}}")
    return "".join(parts)

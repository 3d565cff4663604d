"""Makes questions with short answers from Chinese text, by rule.

Chinese leaves the question word where the answer would stand, so a clause becomes a question when a name, a date or a
number is replaced. Words are then dropped and clauses moved, so that the question is not a copy of its sentence.
"""

import random
import re
from collections.abc import Iterator
from itertools import accumulate, groupby, takewhile
from typing import Any, NamedTuple

from jieba import posseg

_SENTENCE = re.compile(r"[^。；！？\n]{10,}")
_CLAUSE = re.compile(r"[^，：]+")
_BRACKETED = re.compile(r"（[^）]*）")
_PRONOUN = re.compile(r"^(?:他们?|她|它|其|该.|本.|此)")
_UNITS = "平方公里|公里|公尺|公顷|公斤|厘米|毫米|美元|小时|分钟|[米吨元岁个名位座种次条所家艘辆部间项人年天倍%]"
_PREPOSITIONS = "在于由"
_WORDS_DROPPED = 0.07
_LEAST_QUESTION_CHARACTERS = 7
# By jieba's part of speech. A place or a thing is also asked for by its last character or word: 哪一个省.
_QUESTION_WORDS = {
    "nr": ["谁", "谁", "谁", "谁", "何人", "哪一位人物", "什么人"],
    "ns": ["哪里", "何处", "什么地方", "哪个地区", "何地"],
    "nt": ["哪一个机构", "什么组织", "哪个单位"],
    "n": ["什么"],
}
_NOUN_WEIGHTS = {"nr": 10, "ns": 2, "nt": 3, "n": 0.7}
_SURNAMES = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹"
_SURNAMES += "彭曾萧田董袁潘蒋蔡余杜叶程苏魏吕丁沈姚卢姜崔钟谭陆汪范廖贾夏傅"
_FOREIGN_NAME = re.compile(
    r"(?<![^由是为和与，者演人家王])[^\W由是为和与的者演人家王]{2,4}(?:·\w{1,5}?)+(?=[（，于在是的所与和]|$)"
)
_NOUN_TAGS = {"n", "nr", "nrt", "nrfg", "ns", "nt", "nz", "j"}
_PLACE_KINDS = "国省市州县区镇村河江山湖岛洲海"


class Gap(NamedTuple):
    start: int
    end: int
    question_words: list[str]
    weight: float


def made_questions(title: str, passage: str, count: int, chance: random.Random) -> Iterator[dict[str, Any]]:
    """At most `count` records in SQuAD's layout, without ids."""
    found = [(sentence, gap) for sentence in _SENTENCE.finditer(passage) for gap in _gaps(sentence.group())]
    # A weighted draw without replacement.
    for sentence, gap in sorted(found, key=lambda each: chance.expovariate(each[1].weight))[:count]:
        text = sentence.group()
        answer, question = text[gap.start : gap.end], _question(title, text, gap, chance)
        if answer not in question and len(question) >= _LEAST_QUESTION_CHARACTERS:
            yield {"question": question, "answers": [{"text": answer, "answer_start": sentence.start() + gap.start}]}


def _gaps(text: str) -> Iterator[Gap]:
    """Those that occur once, in a clause that says enough without them and is not a list."""
    for gap in [*_patterned(text), *_nouns(text)]:
        before, answer, after = text[: gap.start], text[gap.start : gap.end], text[gap.end :]
        rest = _BRACKETED.sub("", re.split("[，：]", before)[-1] + re.split("[，：]", after)[0])
        if text.count(answer) == 1 and 3 <= len(rest) <= 35 and not set(rest) & set("、（）"):
            yield gap


def _patterned(text: str) -> Iterator[Gap]:
    """Foreign names, dates, amounts, titles and quoted terms."""
    for found in _FOREIGN_NAME.finditer(text):
        yield Gap(*found.span(), _QUESTION_WORDS["nr"], _NOUN_WEIGHTS["nr"])
    for found in re.finditer(r"(?:公元前?)?\d{3,4}年代?(\d{1,2}月(?:\d{1,2}日)?)?|\d{1,2}世纪", text):
        year = ["哪一年", "几年", "公元几年"] if found.group().endswith("年") else []
        yield Gap(*found.span(), ["何时", "什么时候", *year], 2)
    for found in re.finditer(
        rf"(?!\d{{3,4}}年)(?<![\d第纪])(?:\d[\d,.]*|[两二三四五六七八九十百]+)[百千万亿多余]*({_UNITS})(?!代)", text
    ):
        unit = found.group(1)
        yield Gap(*found.span(), ["多少", "百分之几"] if unit == "%" else [f"多少{unit}", f"几{unit}"], 3)
    for found in re.finditer("《[^》]{2,14}》", text):
        yield Gap(*found.span(), ["哪一部作品", "什么", "哪一本书"], 3)
    for found in re.finditer("(?<=[「“])[^「」“”，]{2,10}(?=[」”])", text):
        yield Gap(*found.span(), ["什么"], 2)


def _nouns(text: str) -> Iterator[Gap]:
    """Each whole run of nouns, other than an item of a list or part of a foreign name."""
    tagged = [(pair.word, pair.flag) for pair in posseg.cut(text)]
    placed = zip(accumulate((len(word) for word, _ in tagged), initial=0), tagged, strict=False)
    for is_noun, group in groupby(placed, lambda each: each[1][1] in _NOUN_TAGS):
        starts, pairs = zip(*group, strict=True)
        (last, tag), start = pairs[-1], starts[0]
        end = starts[-1] + len(last)
        if not is_noun or not 2 <= end - start <= 10 or set(text[max(start - 1, 0) : end + 1]) & set("、《》「」“”（"):
            continue
        if "·" in text[max(start - 1, 0) : end + 1]:
            continue
        # jieba takes many common words for names, so a name must also look like one. It is asked without its title.
        if tag.startswith("nr"):
            if len(last) != 3 or last[0] not in _SURNAMES:
                continue
            start = starts[-1]
        tag = tag[:2] if tag[:2] in _QUESTION_WORDS else "n"
        if tag == "n" and (end - start < 4 or (end < len(text) and text[end] != "，")):  # Elsewhere they ask little.
            continue
        words = list(_QUESTION_WORDS[tag])
        if tag == "ns" and last[-1] in _PLACE_KINDS:
            words += [f"哪一个{last[-1]}".replace("个国", "个国家")] * 3
        if tag == "n" and len(pairs) > 1 and len(last) == 2:
            words += [f"哪一个{last}", f"哪种{last}", f"什么{last}", f"何种{last}"]
        yield Gap(start, end, words, _NOUN_WEIGHTS[tag] * (0.3 if end - start < 3 else 1))


def _question(title: str, text: str, gap: Gap, chance: random.Random) -> str:
    clauses = [found.span() for found in _CLAUSE.finditer(text)]
    own = next(n for n, (_, end) in enumerate(clauses) if gap.end <= end)
    start, end = clauses[own]
    before, after = (_reworded(part, chance) for part in (text[start : gap.start], text[gap.end : end]))
    word = chance.choice(gap.question_words)
    is_amount, draw = word.startswith(("多少", "几", "百")), chance.random()
    if (
        before.endswith(tuple(_PREPOSITIONS))
        and (verb := _verb_near(text[start : gap.start - 1], after))
        and draw < 0.5
    ):
        # 由王芳主持修建 -> 是谁主持修建的, and 建于1902年 -> 是哪一年建的
        asked = f"{_subject(text[start : gap.start])}是{chance.choice(['', '', before[-1]])}{word}{verb}的"
    elif len(after) > 3 and not is_amount and draw > 0.65:
        asked = f"{before.rstrip(_PREPOSITIONS)}{after}{chance.choice(['的是', '是'])}{word}"
    else:
        asked = f"{before}{word}{after}"

    subject = _subject(text[: gap.start])
    subject = title.partition(" (")[0] if not subject or _PRONOUN.fullmatch(subject) else subject
    if not _subject(text[start:end]) or _PRONOUN.match(asked) or chance.random() < 0.15:
        asked = asked if subject in asked else subject + _PRONOUN.sub("", asked)
    neighbours = [text[a:b] for n, (a, b) in enumerate(clauses) if abs(n - own) == 1]
    if neighbours and chance.random() < 0.2:
        asked = f"{_reworded(chance.choice(neighbours), chance)}，{asked}"
    return asked + chance.choice(["？", "？", "?", ""])


def _subject(text: str) -> str:
    """The noun phrase that the text starts with, if it starts with one."""
    tagged = posseg.cut(_BRACKETED.sub("", text).partition("，")[0])
    phrase = list(takewhile(lambda pair: pair.flag[0] not in "vpdc", tagged))
    is_noun_phrase = bool(phrase) and (phrase[-1].flag[0] in "nrj" or phrase[-1].word == "》")
    return "".join(pair.word for pair in phrase) if is_noun_phrase else ""


def _verb_near(before: str, after: str) -> str:
    """The rest of the clause if a verb leads it, or else the verb that stands just before the preposition."""
    if after:
        return after if next(posseg.cut(after)).flag[0] in "vd" else ""
    last = list(posseg.cut(before))[-1:]
    return last[0].word if last and last[0].flag[0] == "v" else ""


def _reworded(text: str, chance: random.Random) -> str:
    words = posseg.dt.tokenizer.cut(_BRACKETED.sub("", text).strip("「」“”"))
    return "".join(word for word in words if not word.isalpha() or chance.random() > _WORDS_DROPPED)

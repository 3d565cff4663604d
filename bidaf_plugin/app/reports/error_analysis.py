"""Where a model's answers go wrong."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from bidaf_plugin.app.reports.marking import Run, marked
from bidaf_plugin.corpora.example import Example
from bidaf_plugin.text.alignment import Ambiguous, Located, locate
from bidaf_plugin.text.folding import fold
from bidaf_plugin.text.languages import CHINESE, language_of
from bidaf_plugin.text.scoring import Score, normalised_words
from bidaf_plugin.text.tokens import UNSPACED

# In simplified characters, to which a question is folded. 几内亚 is Guinea, and 几乎 and 几何 ask nothing.
_QUESTION_WORD = re.compile(
    r"\b(?:how many|how much|how|what|which|whom|whose|who|when|where|why)\b"
    "|为[什甚]么|为何|[什甚]么时候|[什甚]么|如何|怎[么样]|多[少大长久高远重宽深]|哪一?年|哪[里儿]|哪|谁|几(?!内亚|乎|何)"
    "|何[时处地人年种]|(?<![任几])何"
)
_SAME_WORD = {"哪一年": "哪年", "哪儿": "哪里"}
_WORD = re.compile(f"[{UNSPACED}]|[^{UNSPACED}]+")
_LENGTHS = {0: "no answer", 1: "1", 2: "2", 3: "3", 5: "4–5", 10: "6–10", math.inf: "over 10"}
_CHINESE_LENGTHS = {0: "no answer", 2: "1–2", 4: "3–4", 8: "5–8", 16: "9–16", 32: "17–32", math.inf: "over 32"}
_WORST_SHOWN = 25
# Of a gold answer that has no offset.
_PLACES_MARKED = 20


class Judged(NamedTuple):
    """A question with its prediction, which is None if it is missing, and the score."""

    example: Example
    prediction: str | None
    score: Score


class Group(NamedTuple):
    """Scores are in percent."""

    name: str
    questions: int
    exact_match: float
    f1: float


# One group, as the first model and any second one answered it.
Row = tuple[Group, Group | None]


def judge(example: Example, prediction: str | None) -> Judged:
    """Scores one prediction. A missing one scores 0."""
    return Judged(example, prediction, Score(0, 0) if prediction is None else example.score(prediction))


def summarise(name: str, judged: Sequence[Judged]) -> Group:
    """The mean scores of some questions."""
    exact_match, f1 = (100 * sum(scores) / len(judged) for scores in zip(*(each.score for each in judged), strict=True))
    return Group(name, len(judged), exact_match, f1)


def tables(judged: Sequence[Judged], other: Sequence[Judged] = ()) -> dict[str, list[Row]]:
    """The scores by kind of answer, by question word and by answer length, under their titles.

    `other` holds a second model's answers to the same questions, which are scored on the same groups.
    """

    def rows(key: Callable[[Judged], str], order: Callable[[list[int]], int]) -> list[Row]:
        members = defaultdict(list)
        for number, each in enumerate(judged):
            members[key(each)].append(number)
        return [
            (summarise(name, [judged[n] for n in group]), summarise(name, [other[n] for n in group]) if other else None)
            for name, group in sorted(members.items(), key=lambda item: order(item[1]))
        ]

    unit, lengths = ("Characters", _CHINESE_LENGTHS) if is_chinese(judged) else ("Words", _LENGTHS)
    return {
        "Kind of answer": rows(kind_of_answer, lambda group: -len(group)),
        "Question word": rows(question_word, lambda group: -len(group)),
        f"{unit} in the shortest gold answer": rows(
            lambda each: next(name for most, name in lengths.items() if _answer_length(each) <= most),
            lambda group: _answer_length(judged[group[0]]),
        ),
    }


def is_chinese(judged: Sequence[Judged]) -> bool:
    """Whether most of the questions are."""
    return 2 * sum(language_of(each.example.question) == CHINESE for each in judged) > len(judged)


def worst(judged: Sequence[Judged]) -> list[tuple[Judged, str, list[Run]]]:
    """The lowest F1 first, with its kind and its marked passage. Ties go to the most agreed gold answer."""

    def agreement(each: Judged) -> int:
        return max(Counter(label.text for label in each.example.labels).values(), default=0)

    wrong = sorted((each for each in judged if not each.score.exact_match), key=lambda e: (e.score.f1, -agreement(e)))
    # Among equal scores, articles and passages take turns, or a single hard one would fill the list.
    by_article: Counter[str] = Counter()
    by_passage: Counter[str] = Counter()
    ranked = []
    for each in wrong:
        example = each.example
        ranked.append(((each.score.f1, by_passage[example.passage], by_article[example.group]), each))
        by_article[example.group] += not by_passage[example.passage]
        by_passage[example.passage] += 1
    # One's own questions on a collection are few, and every miss is worth a look.
    most = _WORST_SHOWN if any(each.example.passage for each in judged) else None
    shown = (each for _, each in sorted(ranked, key=lambda pair: pair[0])[:most])
    return [(each, kind_of_answer(each), marked_passage(each)) for each in shown]


def marked_passage(judged: Judged) -> list[Run]:
    """Marks each "gold" answer, and the "predicted" text where it is nearest to one: predictions have no offsets."""
    example, spans = judged.example, []
    for label in example.labels:
        places = _places(example.passage, label.text, None if example.options else label.offset)
        spans += [("gold", *place) for place in places[:_PLACES_MARKED]]
    if places := _places(example.passage, judged.prediction or "", None):
        spans.append(("predicted", *min(places, key=lambda place: abs(place[0] - spans[0][1]) if spans else 0)))
    return marked(example.passage, spans)


def overlap(first: Sequence[Judged], second: Sequence[Judged]) -> Counter[tuple[bool, bool]]:
    """Questions by (exactly right in the first, exactly right in the second)."""
    return Counter((bool(a.score.exact_match), bool(b.score.exact_match)) for a, b in zip(first, second, strict=True))


def question_word(judged: Judged) -> str:
    """The first word such as "who" or "when" in the question, or "other"."""
    match = _QUESTION_WORD.search(fold(judged.example.question).lower())
    return _SAME_WORD.get(match.group(), match.group().replace("甚", "什")) if match else "other"


def kind_of_answer(judged: Judged) -> str:
    """Judged from the prediction's text, since the official prediction files have no offsets."""
    if judged.prediction is None:
        return "no prediction"
    if judged.score.exact_match:
        return "exact"
    if not judged.example.labels:
        return "answered an unanswerable question"
    if not judged.prediction.strip():
        return "abstained"
    predicted = _words(judged.prediction)
    golds = [gold for label in judged.example.labels if (gold := _words(label.text))] if predicted else []
    if any(_holds(predicted, gold) for gold in golds):
        return "boundary: too long"
    if any(_holds(gold, predicted) for gold in golds):
        return "boundary: too short"
    example = judged.example
    gold_places = [place for label in example.labels for place in _places(example.passage, *label)]
    places = _places(example.passage, judged.prediction, None)
    is_shifted = any(start < gold[1] and gold[0] < end for start, end in places for gold in gold_places)
    return "boundary: shifted" if is_shifted and judged.score.f1 else "wrong span"


def _places(passage: str, text: str, offset: int | None) -> Sequence[tuple[int, int]]:
    found = locate(passage, text, offset)
    if isinstance(found, Located):
        return [(found.start, found.end)]
    return found.spans if isinstance(found, Ambiguous) else []


def _answer_length(judged: Judged) -> int:
    return min((len(_words(label.text)) or 1 for label in judged.example.labels), default=0)


def _words(text: str) -> list[str]:
    return [piece for word in normalised_words(text) for piece in _WORD.findall(word)]


def _holds(outer: list[str], inner: list[str]) -> bool:
    return f" {' '.join(inner)} " in f" {' '.join(outer)} "

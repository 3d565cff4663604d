"""Writes new questions on CMRC's training passages, with a generator that it first trains on CMRC's own questions.

python -m benchmarks.chinese_generated cmrc2018-train.json runs/chinese-data/candidates.json --device cuda

Given a sentence and the text before it, the generator writes an answer and then its question. Most are asked to have
a short answer, such as a name or a date, since CMRC's are mostly clauses.
"""

import argparse
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import torch
from tqdm import tqdm

from benchmarks.question_generator import SOURCE_PIECES, TARGET_PIECES, Generator
from benchmarks.squad_files import Asked, read, write

_SENTENCE = re.compile(r"[^。！？]+[。！？]*[」”）]*")
# In pieces.
_TITLE, _SENTENCE_PIECES, _SHORT_ANSWER = 16, 90, 7
# In characters. A passage of this length fits one of the reader's windows.
_LONGEST_EXCERPT, _SHORTEST_SENTENCE = 240, 12
_SHORT_SHARE = 0.8
# Pieces that BERT was not trained on.
_SHORT, _LONG, _SENTENCE_START, _QUESTION_START = range(1, 5)


class Sentence(NamedTuple):
    """The characters `start` to `end` of an article's passage."""

    title: str
    passage: str
    start: int
    end: int


class Pieces:
    """A source is [CLS] kind title [SEP] earlier text, mark, sentence [SEP]. A target is answer, mark, question."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer

    def of(self, text: str) -> Any:
        """With corner brackets, which BERT knows, for the quotation marks that it does not."""
        known = text.translate(str.maketrans("“”‘’—", "「」『』-"))
        return self._tokenizer.backend_tokenizer.encode(known, add_special_tokens=False)

    def source(self, sentence: Sentence, is_short: bool) -> list[int]:
        title, passage, start, end = sentence
        first, last = self._tokenizer.cls_token_id, self._tokenizer.sep_token_id
        head = [first, _SHORT if is_short else _LONG, *self.of(title).ids[:_TITLE], last]
        tail = [_SENTENCE_START, *self.of(passage[start:end]).ids[:_SENTENCE_PIECES], last]
        return [*head, *self.of(passage[:start][-SOURCE_PIECES:]).ids[len(head) + len(tail) - SOURCE_PIECES :], *tail]

    def pairs(self, asked: Asked) -> Iterator[tuple[list[int], list[int]]]:
        """The source and the target of a real question, if they fit."""
        gold = asked.record["answers"][0]
        answer, question = self.of(gold["text"].rstrip("。")).ids, self.of(asked.record["question"]).ids
        target = [*answer, _QUESTION_START, *question, self._tokenizer.sep_token_id]
        for sentence in sentences(asked.title, asked.passage):
            if sentence.start <= gold["answer_start"] < sentence.end and len(target) <= TARGET_PIECES:
                source = self.source(sentence, len(answer) <= _SHORT_ANSWER)
                if _places(answer, source):
                    yield source, target

    def record(self, sentence: Sentence, target: list[int]) -> dict[str, Any] | None:
        """In SQuAD's layout. None unless the answer occurs once in the sentence, and not in the question."""
        if target.count(_QUESTION_START) != 1 or self._tokenizer.unk_token_id in target:
            return None
        mark, text = target.index(_QUESTION_START), self.of(sentence.passage[sentence.start : sentence.end])
        answer, question = target[:mark], target[mark + 1 :]
        if not (answer and question) or len(places := _places(answer, text.ids)) != 1 or _places(answer, question):
            return None
        start, end = (
            sentence.start + each for each in (text.offsets[places[0]][0], text.offsets[places[0] + mark - 1][1])
        )
        words = " ".join(self._tokenizer.convert_ids_to_tokens(question)).replace(" ##", "")
        return {
            "question": re.sub(r"(?<![a-z\d]) | (?![a-z\d])", "", words),
            "answers": [{"text": sentence.passage[start:end], "answer_start": start}],
        }


def sentences(title: str, passage: str) -> list[Sentence]:
    return [Sentence(title, passage, *found.span()) for found in _SENTENCE.finditer(passage)]


def excerpts(title: str, passage: str) -> Iterator[str]:
    """The passage, cut between sentences."""
    start = 0
    for sentence in sentences(title, passage):
        if sentence.end - start > _LONGEST_EXCERPT and sentence.start > start:
            yield passage[start : sentence.start]
            start = sentence.start
    yield passage[start:]


def _places(part: list[int], whole: list[int]) -> list[int]:
    return [at for at in range(len(whole)) if whole[at : at + len(part)] == part]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("train", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--bert", default="google-bert/bert-base-chinese")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--epochs", type=int, default=6)
    parser.add_argument("--samples", type=int, default=120_000)
    parser.add_argument("--batch-size", type=int, default=2_000, help="of the samples; each takes about 15 MB")
    arguments = parser.parse_args()
    chance, train = random.Random(0), read(arguments.train)
    torch.manual_seed(0)

    generator = Generator(arguments.bert, arguments.device)
    pieces = Pieces(generator.tokenizer)
    generator.train([pair for asked in train for pair in pieces.pairs(asked)], arguments.epochs, chance)

    passages = dict.fromkeys(each[:2] for each in train)
    found = [each for title, whole in passages for text in excerpts(title, whole) for each in sentences(title, text)]
    found = [each for each in found if each.end - each.start >= _SHORTEST_SENTENCE]
    weights = [min(each.end - each.start, _SENTENCE_PIECES) for each in found]
    drawn, made = chance.choices(found, weights, k=arguments.samples), {}
    for first in tqdm(range(0, len(drawn), arguments.batch_size), mininterval=5):
        batch = drawn[first : first + arguments.batch_size]
        targets = generator.sample([pieces.source(each, chance.random() < _SHORT_SHARE) for each in batch])
        for number, (sentence, target) in enumerate(zip(batch, targets, strict=True), first):
            if record := pieces.record(sentence, target):
                # As an article of their own, so that no excerpt becomes a negative window for a whole passage.
                asked = Asked(f"{sentence.title}**", sentence.passage, record | {"id": f"generated-{number}"})
                made[sentence.passage, record["question"]] = asked
    write(arguments.output, made.values())


if __name__ == "__main__":
    main()

"""Turns the questions on SQuAD's held-out articles whose answer is a name into cloze questions.

python -m recipes.reworded_cloze train-v1.1.json runs/cloze-data/reworded.jsonl

People worded them, as they did CNN's, so they can choose a recipe where those of `bidaf cloze` would be too easy.
"""

import argparse
import json
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from bidaf_plugin.corpora.cloze_making.candidates import Word, english_names
from bidaf_plugin.text.tokens import PLACEHOLDER
from recipes.held_out import is_held_out
from recipes.squad_files import Asked, read

_QUESTION_WORD = re.compile(r"\b(who|whom|what|which|where)\b")


def reworded(article: list[Asked]) -> Iterator[dict[str, Any]]:
    """The gap replaces the question word. The passage is the question's paragraph and the two on each side of it."""
    paragraphs = list(dict.fromkeys(each.passage for each in article))
    for asked in article:
        own = paragraphs.index(asked.passage)
        *passage, question = english_names([*paragraphs[max(0, own - 2) : own + 3], asked.record["question"]])
        words = [word for paragraph in passage for word in paragraph]
        names = dict.fromkeys(word for word in (*words, *question) if word.is_candidate)
        markers = {word: f"@entity{n}" for n, word in enumerate(names)}
        answer = Word(re.sub(r"(?i)^the ", "", asked.record["answers"][0]["text"]), True)
        text, query = (" ".join(markers.get(word, word.text) for word in each) for each in (words, question))
        query, gaps = _QUESTION_WORD.subn(PLACEHOLDER, query.rstrip(" ?"), count=1)
        if gaps and answer in words and answer not in question:
            yield {"id": asked.record["id"], "question": query, "passage": text, "answer": markers[answer]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("squad", "output"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    articles = enumerate(groupby(read(arguments.squad), lambda each: each.title))
    records = [each for number, (_, asked) in articles if is_held_out(number) for each in reworded(list(asked))]
    arguments.output.write_text("".join(json.dumps(each | {"task": "cloze"}) + "\n" for each in records), "ascii")
    print(f"{arguments.output}: {len(records):,} questions")


if __name__ == "__main__":
    main()

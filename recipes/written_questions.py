"""Reads the training questions in `recipes/written/`. Their texts are invented, and the answers are model-labelled.

python -m recipes.written_questions recipes/written/mail.txt
python -m recipes.written_questions recipes/written/on_cmrc/*.txt --on cmrc2018-train.json

That checks the files and counts their questions. A line `===` starts a text, in Markdown, and a line `???` its
questions. Each is a line `question | answer`, or the question alone if the text does not answer it.
The files in `on_cmrc/` have no texts of their own: in a text's place stands the title of a passage of CMRC's.
"""

import argparse
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from bidaf_plugin.documents.collection import parse_document
from bidaf_plugin.text.alignment import Unusable, locate
from recipes.squad_files import Asked, read

FOLDER = Path(__file__).with_name("written")


def read_written(path: Path, as_displayed: bool) -> Iterator[Asked]:
    """The texts are as typed, or as the Markdown reader gives them. Each is an article of its own."""
    for number, entry in enumerate(re.split(r"(?m)^===\n", path.read_text(encoding="utf-8"))[1:], 1):
        title, (text, _, questions) = f"{path.stem}-{number}", entry.partition("\n???\n")
        if not questions.strip():
            raise ValueError(f"{title} has no questions")
        text = parse_document(f"{title}.md", text.encode(), print).text.strip() if as_displayed else text.strip()
        for place, line in enumerate(filter(str.strip, questions.splitlines())):
            question, _, answer = map(str.strip, line.partition("|"))
            record = {"id": f"{title}-{place}", "question": question, "is_impossible": not answer}
            yield Asked(title, text, record | {"answers": [{"text": answer}] if answer else []})


def on_passages(path: Path, data: Iterable[Asked]) -> Iterator[Asked]:
    """For a file that names its texts by their titles in `data`."""
    passages = {each.title.strip(): each for each in data}
    for asked in read_written(path, False):
        if asked.passage not in passages:
            raise ValueError(f"{asked.title}: no passage has the title {asked.passage!r}")
        yield passages[asked.passage]._replace(record=asked.record)


def in_both_forms(path: Path) -> list[Asked]:
    return [*read_written(path, False), *read_written(path, True)]


def faults(questions: Iterable[Asked]) -> Iterator[str]:
    """A message for each answer that is not in its text."""
    for asked in questions:
        for answer in (each["text"] for each in asked.record["answers"]):
            if answer not in asked.passage or isinstance(locate(asked.passage, answer, None), Unusable):
                yield f"{asked.title}: the text does not have {answer!r}, for {asked.record['question']!r}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--on", type=Path, metavar="DATA", help="the file whose passages the questions are about")
    arguments = parser.parse_args()
    for path in arguments.files:
        asked = list(on_passages(path, read(arguments.on)) if arguments.on else read_written(path, False))
        if found := dict.fromkeys(faults(asked if arguments.on else in_both_forms(path))):
            raise SystemExit("\n".join(found))
        texts, unanswerable = len({each.title for each in asked}), sum(each.record["is_impossible"] for each in asked)
        print(f"{path.name}: {texts} texts, {len(asked):,} questions, {unanswerable:,} unanswerable")


if __name__ == "__main__":
    main()

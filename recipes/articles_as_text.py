"""Writes each article of a SQuAD file as a text file, for `bidaf cloze`. Some go into a held-out folder.

python -m recipes.articles_as_text train-v1.1.json runs/articles
"""

import argparse
from itertools import groupby
from pathlib import Path

from recipes.held_out import is_held_out
from recipes.squad_files import read


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("squad", "folder"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    for number, (_, questions) in enumerate(groupby(read(arguments.squad), lambda each: each.title)):
        path = arguments.folder / ("held_out" if is_held_out(number) else "train") / f"{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n\n".join(dict.fromkeys(each.passage for each in questions)), encoding="utf-8")


if __name__ == "__main__":
    main()

"""Holds out the last stories of each bAbI training file, and gathers the test files beside them.

python -m recipes.babi_data tasks_1-20_v1-2 runs/babi-data

A task is taken from `en-10k`, or from `en` if its training file is only there.
"""

import argparse
import re
import shutil
from pathlib import Path

_HELD_OUT = {"en-10k": 0.02, "en": 0.1}
_STORY_START = re.compile("^(?=1 )", re.MULTILINE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("folder", type=Path, help="gets the folders train, held_out and test")
    arguments = parser.parse_args()
    for name in ("train", "held_out", "test"):
        (arguments.folder / name).mkdir(parents=True, exist_ok=True)
    files = {file.name: file for size in ("en", "en-10k") for file in (arguments.tasks / size).glob("*_train.txt")}
    for file in files.values():
        stories = _STORY_START.split(file.read_text(encoding="ascii"))[1:]
        held_out = round(len(stories) * _HELD_OUT[file.parent.name])
        for name, part in (("train", stories[:-held_out]), ("held_out", stories[-held_out:])):
            (arguments.folder / name / file.name).write_text("".join(part), encoding="ascii")
    for file in (arguments.tasks / "en-10k").glob("*_test.txt"):
        shutil.copyfile(file, arguments.folder / "test" / file.name)


if __name__ == "__main__":
    main()

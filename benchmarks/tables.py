"""Writes the docs' result tables from the records in benchmarks/results/.

python -m benchmarks.tables

A table stands between the comments `<!-- table: NAME -->` and `<!-- end of table -->`.
"""

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from benchmarks.process import ROOT
from benchmarks.records import read_record

PAGES = ("README.md", "README.zh.md", "docs/results.md")
_TABLE = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end of table -->)", re.DOTALL)


class Paper(NamedTuple):
    title: str
    chinese_title: str
    em: float
    f1: float


PAPERS = {
    "bidaf": Paper("BiDAF", "BiDAF", 67.7, 77.3),
    "match_lstm": Paper("Match-LSTM, boundary", "Match-LSTM（边界模型）", 63.0, 72.7),
    "match_lstm_sequence": Paper("Match-LSTM, sequence", "Match-LSTM（序列模型）", 54.4, 68.2),
    "r_net": Paper("R-Net", "R-Net", 71.1, 79.5),
}


def records() -> dict[Paper, dict[str, Any]]:
    return {paper: read_record(name) for name, paper in PAPERS.items()}


def minutes_to(f1: float, record: dict[str, Any]) -> str:
    """At the end of the first epoch that reaches it."""
    reached = (epoch["cpu_minutes"] for epoch in record["epochs"] if 100 * epoch["validation_f1"] >= f1)
    return next((f"{minutes:.0f}" for minutes in reached), "not reached")


def headline(chinese: bool = False) -> list[list[str]]:
    header = ["论文的 F1", "CPU 分钟", "命令"] if chinese else ["Paper's F1", "CPU minutes", "Command"]
    return [["", "F1", *header]] + [
        [
            paper.chinese_title if chinese else paper.title,
            f"**{record['scores']['f1']:.1f}**",
            f"{paper.f1:.1f}",
            f"{record['cpu_minutes']:.0f}",
            f"`allennlp train {record['config']} -s runs/{record['config'].split('/')[-1].split('.')[0]}`",
        ]
        for paper, record in records().items()
    ]


def scores() -> list[list[str]]:
    header = ["", "EM", "F1", "Paper's EM", "Paper's F1", "Epochs", "CPU minutes to 70 F1", "to 75 F1", "in total"]
    return [header] + [
        [
            paper.title,
            f"{record['scores']['exact_match']:.1f}",
            f"**{record['scores']['f1']:.1f}**",
            f"{paper.em:.1f}",
            f"{paper.f1:.1f}",
            str(len(record["epochs"])),
            minutes_to(70, record),
            minutes_to(75, record),
            f"{record['cpu_minutes']:.0f}",
        ]
        for paper, record in records().items()
    ]


_TABLES: dict[str, Callable[[], list[list[str]]]] = {
    "headline": headline,
    "headline_zh": lambda: headline(chinese=True),
    "scores": scores,
}


def markdown(rows: list[list[str]]) -> str:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |\n"

    alignments = ("--:" if cell.strip("*")[0].isdigit() or cell == "not reached" else "---" for cell in rows[1])
    return "".join(map(line, [rows[0], alignments, *rows[1:]]))


def with_current_tables(page: str) -> str:
    return _TABLE.sub(lambda found: found[1] + markdown(_TABLES[found[2]]()) + found[3], page)


def main() -> None:
    for path in map(ROOT.joinpath, PAGES):
        path.write_text(with_current_tables(path.read_text(encoding="utf-8")), encoding="utf-8")


if __name__ == "__main__":
    main()

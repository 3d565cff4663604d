"""An explanation as PNG or SVG."""

import textwrap
import unicodedata
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bidaf_plugin.app.reports.panels import (
    Panel,
    answer_columns,
    arithmetic,
    model_line,
    nearest_table,
    panels,
    verdict,
    window_note,
)
from bidaf_plugin.app.reports.plotting import drawing, printable
from bidaf_plugin.readers.explanation import Explanation

# In inches.
_CELL = 0.19
_LETTER = 0.075


def draw_explanation(explanation: Explanation, model: str, path: Path) -> None:
    """Saves the heat maps and the table of nearest words, in the format of `path`'s suffix."""
    heat_maps, table = panels(explanation), [[printable(cell) for cell in row] for row in nearest_table(explanation)]
    words = [printable(word) for word in explanation.passage_words]
    answer = explanation.answer
    heading = f"{explanation.question}  {verdict(explanation)} {answer.text}"
    heading = f"{printable(heading)}  (probability {answer.score:.2f})"
    width = len(words) * _CELL
    whose = printable(model_line(model, explanation))
    notes = heading, whose, arithmetic(explanation), window_note(explanation)
    heading_lines = [line for each in notes for line in textwrap.wrap(each, max(70, int(width / 0.1)))]
    gap = 0.55 + max(map(_width, words))
    height = sum(len(panel.rows) * _CELL + gap for panel in heat_maps) + len(table) * _CELL

    text = heading + whose + "".join(words + [printable(word) for word in explanation.question_words])
    with drawing(path, (width, height), text) as figure:
        top = height
        _write(figure, 0, top + 0.4, "\n".join(heading_lines), fontsize=12, va="bottom")
        for panel in heat_maps:
            top -= len(panel.rows) * _CELL
            axes = figure.add_axes((0, top / height, 1, len(panel.rows) * _CELL / height))
            _draw_panel(axes, panel, words, answer_columns(explanation))
            top -= gap

        if table:
            _write(figure, 0, top + 0.05, "Nearest passage words, by cosine", fontsize=10, va="bottom")
        left = 0.0
        for column in zip(*table, strict=True):
            for row, cell in enumerate(column):
                _write(figure, left, top - row * _CELL, cell, va="top", color="black" if row else "dimgrey")
            left += max(map(_width, column)) + 0.3


def _draw_panel(axes: Axes, panel: Panel, words: list[str], answer: range) -> None:
    axes.imshow(panel.values, cmap="Blues", vmin=panel.low, vmax=panel.high, aspect="auto", interpolation="none")
    axes.set_title(f"{panel.title}, {panel.low:.3g} (white) to {panel.high:.3g} (blue)", loc="left", fontsize=10)
    axes.set_yticks(range(len(panel.rows)), [printable(row) for row in panel.rows])
    axes.set_xticks(range(len(words)))
    # A Chinese character is as narrow as its column, and so can stand upright.
    for column, label in enumerate(axes.set_xticklabels(words)):
        label.set(rotation=0 if len(words[column]) == 1 else 90, color="crimson" if column in answer else "black")
    axes.tick_params(length=0)


def _write(figure: Figure, x: float, y: float, text: str, **style: object) -> None:
    figure.text(x / figure.get_figwidth(), y / figure.get_figheight(), text, style)


def _width(text: str) -> float:
    return _LETTER * sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)

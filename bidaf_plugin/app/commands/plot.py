"""Plot the loss and the score of training runs by epoch."""

import argparse
from pathlib import Path
from typing import Any

from bidaf_plugin.app.commands.options import output_path
from bidaf_plugin.app.reports.run_history import history_files, read_history
from bidaf_plugin.errors import InputError
from bidaf_plugin.files.reading import with_wildcards
from bidaf_plugin.overwriting import refuse_to_overwrite

_FORMATS = (".png", ".svg")
_SCORES = {"f1": "F1", "accuracy": "accuracy"}
_LINE_STYLES: dict[str, Any] = {"validation": {"marker": "o"}, "training": {"marker": ".", "linestyle": "--"}}
# Matplotlib has this many colours.
_MAX_RUNS = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the flags of `bidaf plot`."""
    parser.add_argument(
        "runs", metavar="RUN", type=Path, nargs="+", help="a run folder, finished or not, or a folder with a run.json"
    )
    parser.add_argument(
        "--output",
        metavar="FILE",
        type=output_path,
        default=Path("curves.png"),
        help=".png or .svg (default: %(default)s)",
    )


def run(arguments: argparse.Namespace) -> None:
    """Writes the plot of the runs."""
    from matplotlib import colormaps
    from matplotlib.lines import Line2D
    from matplotlib.ticker import MaxNLocator

    from bidaf_plugin.app.reports.plotting import drawing, printable

    if arguments.output.suffix.lower() not in _FORMATS:
        raise InputError(f"{arguments.output}: the name must end in one of {', '.join(_FORMATS)}")
    folders = list(map(Path, with_wildcards(arguments.runs)))
    if len(folders) > _MAX_RUNS:
        raise InputError(f"{len(folders)} runs were given; a plot holds {_MAX_RUNS}")
    refuse_to_overwrite(arguments.output, *(file for folder in folders for file in history_files(folder)))
    histories = list(map(read_history, folders))
    names = [printable(str(folder)) for folder in folders]
    keys = {key.partition("_")[2] for history in histories for epoch in history for key in epoch}
    panels = {"loss": "loss"} | {key: name for key, name in _SCORES.items() if key in keys}
    colours = colormaps["tab10" if len(names) <= 10 else "tab20"]

    with drawing(arguments.output, (4.5 * len(panels), 3.4), "".join(names)) as figure:
        for axes, (metric, title) in zip(
            figure.subplots(1, len(panels), squeeze=False)[0], panels.items(), strict=True
        ):
            for number, history in enumerate(histories):
                for split, style in _LINE_STYLES.items():
                    axes.plot(*curve(history, split, metric), color=colours(number), **style)
            axes.set(xlabel="epoch", ylabel=title)
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
            axes.grid(alpha=0.3)
        lines = [Line2D([], [], color=colours(number)) for number in range(len(names))]
        lines += [Line2D([], [], color="grey", **style) for style in _LINE_STYLES.values()]
        figure.legend(lines, [*names, *_LINE_STYLES], loc="center left", bbox_to_anchor=(0.91, 0.5), frameon=False)
    print(arguments.output)


def curve(history: list[dict[str, Any]], split: str, metric: str) -> tuple[list[int], list[float]]:
    """The epochs that have that metric, and its values. Scores are in percent."""
    key, scale = f"{split}_{metric}", 1 if metric == "loss" else 100
    known = [epoch for epoch in history if key in epoch]
    return [epoch["epoch"] for epoch in known], [scale * epoch[key] for epoch in known]

"""A study's table and plot: ours beside the paper's."""

import re
from pathlib import Path
from statistics import mean
from typing import Any

from bidaf_plugin.app.output import write_text
from bidaf_plugin.app.reports.plotting import drawing, printable
from bidaf_plugin.app.study.bootstrap import interval, paired_differences
from bidaf_plugin.app.study.variants import FULL, VARIANTS, Variant

TABLE, PLOT = "results.md", "results.png"
_ONE_SEED = (
    "One seed decides nothing: another seed can move a score by more than a small difference here, and the interval "
    "covers only the choice of dev questions. For every variant with several seeds, pass `--seeds 1 2 3 --all-seeds`."
)
# For each variant, one result a seed.
Results = dict[str, list[dict[str, Any]]]


def publish(results: Results, config: dict[str, Any], folder: Path) -> str:
    """Writes `results.md` and `results.png`, and returns the former's text."""
    questions = config["dataset_reader"]["max_instances"]
    budget = f"{config['trainer']['num_epochs']} epoch(s) on {f'up to {questions:,}' if questions else 'all'} questions"
    text = (
        f"Ours: {budget} of `{config['train_data_path']}`, scored on `{config['test_data_path']}`.\n"
        f"The paper's: all of SQuAD 1.1, scored on its dev set; † marks a second-hand figure.\n\n{table(results)}\n"
    )
    if any(len(runs) == 1 for runs in results.values()):
        text += f"\n{_ONE_SEED}\n"
    write_text(folder / TABLE, text)
    plot(results, budget, folder / PLOT)
    return text


def table(results: Results) -> str:
    """As Markdown."""
    lines = [
        "| Model | EM | F1 | F1 against BiDAF | Paper's EM | Paper's F1 | Paper's against BiDAF | CPU minutes |"
        " 95% interval of our difference |",
        "|---|--:|--:|--:|--:|--:|--:|--:|--:|",
    ]
    full_f1 = VARIANTS[FULL].paper_f1
    for name, runs in results.items():
        variant, f1s = _variant(name), [run["f1"] for run in runs]
        seconds = [run["cpu_seconds"] for run in runs if run.get("cpu_seconds")]
        cells = [
            _table_text(variant.title) if name not in VARIANTS else variant.title,
            f"{_mean(runs, 'em'):.1f}",
            f"{mean(f1s):.1f}" + (f" ({', '.join(f'{f1:.1f}' for f1 in f1s)})" if len(f1s) > 1 else ""),
            _signed(mean(f1s) - _mean(results[FULL], "f1")) if FULL in results and name != FULL else "",
            f"{variant.paper_em:.1f}" if variant.paper_em else "",
            f"{variant.paper_f1:.1f}" + "†" * variant.second_hand if variant.paper_f1 else "",
            f"{variant.paper_f1 - full_f1:+.1f}" if variant.paper_f1 and full_f1 and name != FULL else "",
            f"{mean(seconds) / 60:.1f}" if seconds else "",
            _paired_interval(runs, results[FULL]) if FULL in results and name != FULL else "",
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def _paired_interval(runs: list[dict[str, Any]], full: list[dict[str, Any]]) -> str:
    ours, theirs = ([run["f1_by_question"] for run in each] for each in (runs, full))
    return " to ".join(map(_signed, interval(paired_differences(ours, theirs))))


def _signed(difference: float) -> str:
    return f"{round(difference, 1) + 0.0:+.1f}"  # Adding zero turns -0.0 into 0.0.


def plot(results: Results, budget: str, path: Path) -> None:
    """Bars of our F1 and the paper's. `budget` is for the legend."""
    titles = [printable(_variant(name).title) for name in results]
    with drawing(path, (7.5, 1 + 0.38 * len(results)), "".join(titles)) as figure:
        axes = figure.subplots()
        series = {
            f"Ours: {budget}": (-0.2, "#2171b5", [_mean(runs, "f1") for runs in results.values()]),
            "The paper": (0.2, "#bdbdbd", [_variant(name).paper_f1 or 0 for name in results]),
        }
        for label, (shift, colour, scores) in series.items():
            bars = axes.barh([row + shift for row in range(len(results))], scores, 0.4, color=colour, label=label)
            axes.bar_label(bars, [f"{score:.1f}" if score else "" for score in scores], padding=5, fontsize=8)
        if len(results.get(FULL, [])) > 1:
            f1s = [run["f1"] for run in results[FULL]]
            axes.axvspan(min(f1s), max(f1s), color="crimson", alpha=0.25, label="Range of our BiDAF's seeds")
        axes.set_yticks(range(len(results)), titles)
        axes.invert_yaxis()
        axes.set_xlabel("F1")
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), frameon=False)


def _variant(name: str) -> Variant:
    return VARIANTS.get(name) or Variant(None, name)


def _table_text(text: str) -> str:
    return re.sub(r"[\\|<>*_`\[\]&]", r"\\\g<0>", printable(text))


def _mean(runs: list[dict[str, Any]], key: str) -> float:
    return mean(run[key] for run in runs)

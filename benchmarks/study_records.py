"""Writes a record of each finished run of `bidaf study` into benchmarks/results/study/, and updates docs/study.md.

python -m benchmarks.study_records dev-v1.1.json --study runs/study

Without --study, the table and the plot come from the records alone. A study with other settings takes another
--name, and its table is only printed.
"""

import argparse
import json
import re
from pathlib import Path
from typing import Any

from benchmarks.process import ROOT, processor, run
from benchmarks.records import RESULTS, write_packed
from benchmarks.reproduce import describe_file
from bidaf_plugin.app.reports.run_history import read_history
from bidaf_plugin.app.study.results import Results, plot, table
from bidaf_plugin.app.study.runs import PREDICTIONS, RESULT, f1_by_question
from bidaf_plugin.app.study.variants import VARIANTS
from bidaf_plugin.corpora.formats import read_examples
from bidaf_plugin.corpora.predictions import read_predictions

PAGE = ROOT / "docs/study.md"


def write_record(folder: Path, commit: str, target: Path) -> None:
    record: dict[str, Any] = {"commit": commit, "processor": processor()}
    record |= {"settings": json.loads((folder.parent / "study.json").read_bytes())}
    record |= {"scores": json.loads((folder / RESULT).read_bytes())}
    if (folder / "config.json").exists():  # An ensemble has none.
        config, epochs = json.loads((folder / "config.json").read_bytes()), read_history(folder)
        data = {role: describe_file(config[f"{role}_data_path"]) for role in ("train", "test")}
        record |= {"data": data, "seed": config["random_seed"], "cpu_minutes": epochs[-1]["cpu_minutes"]}
        record |= {"epochs": epochs, "evaluated_config": config}
    target.mkdir(parents=True)
    write_packed(target / "predictions.json.gz", read_predictions(str(folder / PREDICTIONS)))
    (target / "run.json").write_text(json.dumps(record, indent=1) + "\n", encoding="ascii")


def recorded_results(records: Path, dev: str) -> Results:
    examples, results = list(read_examples(dev)), {name: [] for name in VARIANTS}  # type: ignore[var-annotated]
    for folder in sorted(records.iterdir()):
        record = json.loads((folder / "run.json").read_bytes())
        by_question = f1_by_question(folder / "predictions.json.gz", examples)
        timed = {"cpu_seconds": 60 * record.get("cpu_minutes", 0), "f1_by_question": by_question}
        results[folder.name.partition("-")[0]].append(record["scores"] | timed)
    return {name: runs for name, runs in results.items() if runs}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dev")
    parser.add_argument("--study", type=Path)
    parser.add_argument("--commit", default="HEAD", help="of the code that ran the study")
    parser.add_argument("--name", default=PAGE.stem, help="of the records' folder")
    arguments = parser.parse_args()
    records = RESULTS / arguments.name
    for result in arguments.study.glob(f"*/{RESULT}") if arguments.study else ():
        if not (target := records / result.parent.name).exists():
            write_record(result.parent, run("git", "rev-parse", "--short", arguments.commit).output.strip(), target)
    results = recorded_results(records, arguments.dev)
    print(table(results))
    if arguments.name == PAGE.stem:
        page = re.sub(r"(?m)^\| Model \|.*(\n\|.*)*", table(results), PAGE.read_text(encoding="utf-8"))
        PAGE.write_text(page, encoding="utf-8")
        plot(results, "three short epochs", PAGE.with_suffix(".png"))


if __name__ == "__main__":
    main()

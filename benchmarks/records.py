"""The files of a run's record, in benchmarks/results/NAME/."""

import gzip
import json
from pathlib import Path
from typing import Any

from benchmarks.process import ROOT

RESULTS = ROOT / "benchmarks/results"
PREDICTIONS, PROBABILITIES = "predictions.json.gz", "probabilities.json.gz"


def read_record(name: str) -> dict[str, Any]:
    return json.loads((RESULTS / name / "run.json").read_bytes())


def read_packed(path: Path) -> Any:
    return json.loads(gzip.decompress(path.read_bytes()))


def write_packed(path: Path, value: Any) -> None:
    """Without a date, so that the same value gives the same bytes."""
    path.write_bytes(gzip.compress(json.dumps(value, sort_keys=True).encode(), mtime=0))


def add_figures(path: Path, figures: dict[str, Any]) -> None:
    """To a JSON file. Its other keys stay."""
    path.parent.mkdir(exist_ok=True)
    earlier = json.loads(path.read_bytes()) if path.exists() else {}
    path.write_text(json.dumps(earlier | figures, indent=1) + "\n", encoding="ascii")

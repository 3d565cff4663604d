"""Each bundled archive beside its fp32 and int8 exports: how many answers are the same, and their F1.

python -m benchmarks.export_agreement dev-v1.1.json
"""

import argparse
import tempfile
from pathlib import Path
from statistics import mean

from benchmarks.process import BIDAF, run
from bidaf_plugin.corpora.formats import read_examples
from bidaf_plugin.corpora.predictions import read_predictions
from bidaf_plugin.readers.bundled import archive_path


def answers_of(model: str | Path, squad: Path, folder: Path) -> dict[str, str]:
    run(BIDAF, "predict", squad, "--model", model, "--output", folder / "answers.jsonl")
    return read_predictions(str(folder / "answers.jsonl"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("squad", type=Path)
    squad = parser.parse_args().squad.resolve()
    examples = list(read_examples(str(squad)))
    for name in ("fast", "balanced"):
        with tempfile.TemporaryDirectory() as scratch:
            archive, fp32 = archive_path(name), Path(scratch, "fp32.onnx.zip")
            run(BIDAF, "export", archive, "--output", fp32)
            models: dict[str, str | Path] = {"archive": archive, "fp32": fp32, "int8": name}
            answers = {form: answers_of(model, squad, Path(scratch)) for form, model in models.items()}
        for form, own in answers.items():
            same = sum(own[key] == expected for key, expected in answers["archive"].items())
            f1 = 100 * mean(example.score(own[str(example.id)]).f1 for example in examples)
            print(f"{name:8} {form:8} {same:6,} of {len(examples):,} the same, {f1:.2f} F1", flush=True)


if __name__ == "__main__":
    main()

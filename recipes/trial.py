"""A short run of the quick recipe for each seed, scored on held-out training articles.

python -m recipes.held_out train-v1.1.json runs/split
python -m recipes.trial runs/split glove.6B.100d.txt -o '{"trainer.bfloat16": false}'
"""

import argparse
import json
import statistics
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.process import ALLENNLP, run


def settings(split: Path, vectors: Path, questions: int) -> dict[str, Any]:
    """One epoch on excerpts. Only the words that occur get vectors, which gives the same scores and loads faster."""
    with vectors.open(encoding="utf-8") as file:
        width = len(file.readline().split()) - 1
    return {
        "train_data_path": str(split / "train.json"),
        "validation_data_path": str(split / "held_out.json"),
        "dataset_reader.max_instances": questions,
        "datasets_for_vocab_creation": ["train", "validation"],
        "vocabulary": {"pretrained_files": {"tokens": str(vectors)}, "only_include_pretrained_words": True},
        "model.body.embedder.words.pretrained_file": str(vectors),
        "model.body.embedder.words.embedding_dim": width,
        "data_loader.tokens": [40],
        "data_loader.batch_sampler.batch_size": 48,
        "trainer.num_epochs": 1,
    }


def held_out_f1(config: str, overrides: dict[str, Any], seed: int) -> float:
    """In percent, after one `allennlp train`."""
    seeds = dict.fromkeys(("random_seed", "numpy_seed", "pytorch_seed"), seed)
    with tempfile.TemporaryDirectory() as folder:
        run(ALLENNLP, "train", config, "-s", folder, "-o", json.dumps(overrides | seeds))
        return 100 * json.loads(Path(folder, "metrics.json").read_bytes())["validation_f1"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("split", type=Path, help="the folder that recipes.held_out wrote")
    parser.add_argument("vectors", type=Path, help="word vectors in GloVe's format")
    parser.add_argument("--config", default="experiments/bidaf_quick_squad.jsonnet")
    parser.add_argument("--questions", type=int, default=20_000)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("-o", "--overrides", type=json.loads, default={}, help="a JSON object, as for allennlp train")
    arguments = parser.parse_args()
    overrides = settings(arguments.split.resolve(), arguments.vectors.resolve(), arguments.questions)
    scores = []
    for seed in arguments.seeds:
        scores.append(held_out_f1(arguments.config, overrides | arguments.overrides, seed))
        print(f"seed {seed}: {scores[-1]:.1f} F1", flush=True)
    print(f"mean: {statistics.mean(scores):.1f} F1")


if __name__ == "__main__":
    main()

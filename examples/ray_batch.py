"""`answer_batch` on a local Ray cluster of two nodes. It fails unless the answers equal those of one process.

pip install ray
RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0 RAY_USAGE_STATS_ENABLED=0 python examples/ray_batch.py fixtures/squad/dev.json

The variables keep Ray on the loopback address, on any system, and turn off its reports.
For a real cluster, replace the `Cluster` by `ray.init()` with its address. Each node needs this package.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import ray
from ray.cluster_utils import Cluster

from bidaf_plugin import Answerer

_BATCH = 16


@ray.remote(scheduling_strategy="SPREAD")
def answer(answerer: Answerer, questions: list[dict[str, Any]]) -> tuple[str, list[dict[str, Any]]]:
    return ray.get_runtime_context().get_node_id(), answerer.answer_batch(questions)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("squad", type=Path, help="a file in SQuAD's layout")
    questions = [
        {"id": each["id"], "question": each["question"], "passage": paragraph["context"]}
        for article in json.loads(parser.parse_args().squad.read_bytes())["data"]
        for paragraph in article["paragraphs"]
        for each in paragraph["qas"]
    ]
    node = {"num_cpus": 1, "object_store_memory": 100_000_000}
    cluster = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
    try:
        cluster.add_node(**node)
        ray.init(cluster.address)
        answerer = Answerer.load(threads=1)
        batches = (questions[first : first + _BATCH] for first in range(0, len(questions), _BATCH))
        nodes, answers = zip(*ray.get([answer.remote(answerer, each) for each in batches]), strict=True)
    finally:
        ray.shutdown()
        cluster.shutdown()
    if [each for batch in answers for each in batch] != answerer.answer_batch(questions) or len(set(nodes)) < 2:
        raise SystemExit("the cluster's answers differ from one process's, or only one node gave them")
    print(f"{len(questions):,} answers from {len(set(nodes))} nodes equal those of one process")


if __name__ == "__main__":
    main()

"""A back end runs a model's network, and does nothing else."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from bidaf_plugin.tasks.task import PreparedQuestion, Rows

# The vectors for `bidaf explain`: before and after the contextual layer, or else a whole body's input and output.
STAGES = ("embeddings", "states", "inputs", "outputs")
VECTORS = tuple(f"{side}_{stage}" for stage in STAGES for side in ("question", "passage"))


class NetworkOutput(NamedTuple):
    """For one question. `attention` has rows of (T, J) or (T,), and `vectors` those of VECTORS that the model has."""

    logits: Rows
    attention: Rows
    vectors: Rows


class Backend(Protocol):
    """A network, in torch or in ONNX Runtime."""

    def run(self, batch: Sequence[PreparedQuestion], with_vectors: bool = False) -> list[NetworkOutput]:
        """An output for each question. Several threads may call it at once."""


class EnsembleBackend:
    """Runs every member, and puts its prefix before the names of its logits."""

    def __init__(self, members: Mapping[str, Backend]) -> None:
        self._members = members

    def run(self, batch: Sequence[PreparedQuestion], with_vectors: bool = False) -> list[NetworkOutput]:
        joined: list[dict] = [{} for _ in batch]
        for prefix, member in self._members.items():
            for logits, output in zip(joined, member.run(batch), strict=True):
                logits.update({prefix + name: rows for name, rows in output.logits.items()})
        return [NetworkOutput(logits, {}, {}) for logits in joined]


def joined_backend(by_prefix: Mapping[str, Backend]) -> Backend:
    """A single model's network has the empty prefix."""
    return by_prefix[""] if "" in by_prefix else EnsembleBackend(by_prefix)

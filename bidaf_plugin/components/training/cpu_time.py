"""Records the scores against the time that training has taken."""

import json
import time
from pathlib import Path
from typing import Any

from allennlp.training import TrainerCallback


@TrainerCallback.register("bidaf-plugin-cpu-time")
class CpuTime(TrainerCallback):
    """Adds a line an epoch to `cpu_time.jsonl`: all cores' minutes that this run has taken, and the scores.

    After `--recover` the count goes on from the checkpoint's. It starts with the process, to include loading the data,
    or at the end of the process's previous run.
    """

    _earlier_minutes = 0.0
    _previous_run_ended = 0.0

    def __init__(self, serialization_dir: str) -> None:
        super().__init__(serialization_dir)
        self._started = CpuTime._previous_run_ended

    def on_end(self, trainer: Any, *arguments: Any, **kwargs: Any) -> None:
        CpuTime._previous_run_ended = time.process_time()

    def on_epoch(
        self, trainer: Any, metrics: dict[str, Any], epoch: int, is_primary: bool = True, **kwargs: Any
    ) -> None:
        if is_primary:
            scores = {name: value for name, value in metrics.items() if name.startswith("validation_")}
            with Path(self.serialization_dir, "cpu_time.jsonl").open("a", encoding="ascii") as file:
                print(json.dumps({"epoch": epoch, **self.state_dict(), **scores}), file=file)

    def state_dict(self) -> dict[str, Any]:
        return {"cpu_minutes": self._earlier_minutes + (time.process_time() - self._started) / 60}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._earlier_minutes = state_dict.get("cpu_minutes", 0.0)

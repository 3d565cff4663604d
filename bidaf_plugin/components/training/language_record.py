"""Records which script and language a model is trained on, so that it can warn of text in another."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from allennlp.training import TrainerCallback

from bidaf_plugin.components.data.vocabulary_notes import LANGUAGE, SCRIPT, save_note
from bidaf_plugin.text.languages import ENGLISH, language_of
from bidaf_plugin.text.scripts import main_script

# The sample of each batch.
_PASSAGES, _CHARACTERS = 8, 600
_DETECTORS: dict[str, Callable[[str], str | None]] = {SCRIPT: main_script, LANGUAGE: language_of}
# English data is often added to help with another language. That one counts from a quarter of the passages on.
_WEIGHTS = {ENGLISH: 1 / 3, "Latin": 1 / 3}


class LanguageRecord(TrainerCallback):
    """Those of most of the first epoch's passages. A pretrained vocabulary says little about the training text."""

    def on_start(self, trainer: Any, *_: Any, **__: Any) -> None:
        trainer.model.warns_of_language = False  # It is about to learn the language, whichever that is.
        self._votes: dict[str, Counter[str]] = {SCRIPT: Counter(), LANGUAGE: Counter()}

    def on_batch(self, trainer: Any, *batch: Any, is_training: bool, **_: Any) -> None:  # type: ignore[override]
        inputs, *_outputs, epoch, _number = batch
        if not is_training or epoch:
            return
        texts = [query.windows[0].visible_text()[:_CHARACTERS] for query in inputs[0]["queries"][:_PASSAGES]]
        for name, detect in _DETECTORS.items():
            before = self._leader(name)
            self._votes[name].update(filter(None, map(detect, texts)))
            if (leader := self._leader(name)) and leader != before:
                save_note(self.serialization_dir, name, leader)

    def _leader(self, name: str) -> str | None:
        votes = self._votes[name]
        return max(votes, key=lambda each: votes[each] * _WEIGHTS.get(each, 1), default=None)

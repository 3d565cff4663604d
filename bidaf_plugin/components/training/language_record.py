"""Records which script and language a model is trained on, so that it can warn of text in another."""

from typing import Any

from allennlp.training import TrainerCallback

from bidaf_plugin.components.data.vocabulary_notes import LANGUAGE, SCRIPT, save_note
from bidaf_plugin.text.languages import language_of
from bidaf_plugin.text.scripts import main_script


class LanguageRecord(TrainerCallback):
    """Detects them in the first batch. A pretrained vocabulary says little about the training text."""

    def on_start(self, trainer: Any, *_: Any, **__: Any) -> None:
        trainer.model.warns_of_language = False  # It is about to learn the language, whichever that is.

    def on_batch(self, trainer: Any, *batch: Any, is_training: bool, **_: Any) -> None:  # type: ignore[override]
        inputs, *_outputs, epoch, number = batch
        if is_training and (epoch, number) == (0, 1):
            text = " ".join(window.visible_text() for query in inputs[0]["queries"] for window in query.windows)
            if script := main_script(text):
                save_note(self.serialization_dir, SCRIPT, script)
            if language := language_of(text):
                save_note(self.serialization_dir, LANGUAGE, language)

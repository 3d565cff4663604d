"""Examples -> AllenNLP instances, one reader a task."""

from bidaf_plugin.components.dataset_readers import babi, choice, cloze, spans  # noqa: F401

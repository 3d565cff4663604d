"""BiDAF and the readers around it. Importing this package loads neither torch nor AllenNLP."""

from bidaf_plugin.api import Answerer
from bidaf_plugin.errors import InputError
from bidaf_plugin.retrieval.index import Index
from bidaf_plugin.retrieval.passages import Passage, Source
from bidaf_plugin.telemetry import turn_off_telemetry

__all__ = ["Answerer", "Index", "InputError", "Passage", "Source"]
__version__ = "0.1.0"

# No module imports ONNX Runtime before it is needed, so this comes first.
turn_off_telemetry()

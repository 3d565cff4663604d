"""The models and their heads. Importing a part's module lets a config name it."""

from bidaf_plugin.components.models import ensemble, reader, sequence_head, span_head, word_vectors  # noqa: F401
from bidaf_plugin.nn import answer_pointer, attention_flow, dynamic_attention, match_lstm, residual_lstm  # noqa: F401

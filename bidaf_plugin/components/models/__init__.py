"""The model, its heads, and the layers that a config can name."""

from bidaf_plugin.components.models import reader, span_head, word_vectors
from bidaf_plugin.nn import attention_flow

__all__ = ["attention_flow", "reader", "span_head", "word_vectors"]

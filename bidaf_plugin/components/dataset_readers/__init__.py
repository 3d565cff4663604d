"""Examples -> AllenNLP instances."""

from bidaf_plugin.components.dataset_readers import spans

__all__ = ["spans"]

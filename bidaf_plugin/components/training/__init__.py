"""Parts for AllenNLP's trainer."""

from bidaf_plugin.components.training import memory, moving_average

__all__ = ["memory", "moving_average"]

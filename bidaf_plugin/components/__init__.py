"""All that plugs into AllenNLP. Importing this package registers it."""

from bidaf_plugin.components import dataset_readers, models, predictors, training

__all__ = ["dataset_readers", "models", "predictors", "training"]

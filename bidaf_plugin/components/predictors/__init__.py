"""Answers as JSON, from `allennlp predict` and `allennlp evaluate`."""

from bidaf_plugin.components.predictors import predictor, serializer

__all__ = ["predictor", "serializer"]

"""Answers as JSON, from `allennlp predict` and `allennlp evaluate`."""

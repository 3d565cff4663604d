"""The larger peer: DistilBERT tuned on SQuAD, through transformers' own pipeline. It downloads 260 MB."""

from collections.abc import Callable
from typing import Any

NAME = "distilbert/distilbert-base-cased-distilled-squad"


def load() -> Callable[[dict[str, Any]], str]:
    from transformers import pipeline

    reader = pipeline("question-answering", model=NAME, device=-1)
    return lambda record: reader(question=record["question"], context=record["passage"])["answer"]

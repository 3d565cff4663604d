"""The one way to load a published transformer, for answering or for training. No code from its repository is run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import transformers

from bidaf_plugin.errors import InputError


def load_pretrained(
    source: str | Path, head: Callable[[Any], str] = lambda _: "", layers: int | None = None, **settings: Any
) -> Any:
    """`head` gives the end of its auto class's name from its config. `layers` keeps only its first."""
    config = transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)
    if layers is not None:
        if not 0 < layers <= config.num_hidden_layers:
            raise ValueError(f"`layers` must be from 1 to its {config.num_hidden_layers}")
        config.num_hidden_layers = layers
    auto_class = getattr(transformers, f"AutoModel{head(config)}")
    return auto_class.from_pretrained(source, config=config, trust_remote_code=False, **settings).float()


def load_tokenizer(source: str | Path, **settings: Any) -> Any:
    """It has a `backend_tokenizer` of the `tokenizers` library."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(source, **{"trust_remote_code": False, **settings})
    if not tokenizer.is_fast:
        raise ValueError("it has no tokenizer of the `tokenizers` library")
    return tokenizer


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Whatever the block raises becomes a plain message about that model."""
    try:
        yield
    except Exception as error:  # transformers raises many kinds for a folder that it cannot use.
        cause = " ".join(str(error).split())[:300]
        if "trust_remote_code" in str(error):
            cause = "it needs code from its repository, which is never run"
        raise InputError(f"{name}: cannot be loaded: {cause}") from None

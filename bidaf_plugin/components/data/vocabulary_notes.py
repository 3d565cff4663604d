"""Short texts kept in a model's vocabulary, since that is what AllenNLP puts into an archive besides the weights."""

from pathlib import Path

from allennlp.common.util import namespace_match
from allennlp.data import Vocabulary
from allennlp.data.vocabulary import NAMESPACE_PADDING_FILE

from bidaf_plugin.files.writing import replacing
from bidaf_plugin.text.languages import vocabulary_language
from bidaf_plugin.text.lexicon import PIECE_NAMESPACE, WORD_NAMESPACE
from bidaf_plugin.text.scripts import vocabulary_script

# AllenNLP adds no padding to a namespace whose name ends in "labels".
SCRIPT = "script_labels"
LANGUAGE = "language_labels"
PIECE_TOKENIZER = "piece_tokenizer_labels"
TRANSFORMER_CONFIG = "transformer_config_labels"


def entries(vocab: Vocabulary, namespace: str) -> list[str]:
    """In the order of their ids. Unlike AllenNLP's look-ups, this does not create a missing namespace."""
    by_id = vocab.get_index_to_token_vocabulary(namespace) if namespace in vocab.get_namespaces() else {}
    return [by_id[index] for index in range(len(by_id))]


def read_note(vocab: Vocabulary, name: str) -> str | None:
    """The latest text stored under `name`, if there is one."""
    return next(reversed(entries(vocab, name)), None)


def trained_language(vocab: Vocabulary) -> tuple[str | None, str | None]:
    """The script and the language that training recorded. For an older model, those of its vocabulary."""
    known = entries(vocab, PIECE_NAMESPACE) or entries(vocab, WORD_NAMESPACE)
    script = read_note(vocab, SCRIPT) or vocabulary_script(known)
    return script, read_note(vocab, LANGUAGE) or vocabulary_language(known, script)


def save_note(run_folder: str, name: str, text: str) -> None:
    """Into a run's vocabulary, which AllenNLP saves before training starts."""
    folder = Path(run_folder, "vocabulary")
    listing = folder / NAMESPACE_PADDING_FILE
    if listing.exists() and any(namespace_match(each, name) for each in listing.read_text(encoding="utf-8").split()):
        with replacing(folder / f"{name}.txt") as partial:
            partial.write_text(f"{text}\n", encoding="utf-8")

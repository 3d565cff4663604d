"""Trainable Hugging Face transformers: as the joint body, and as the word embedder."""

import json
from typing import Any, Optional

from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.modules import TokenEmbedder
from allennlp.modules.token_embedders import PretrainedTransformerEmbedder
from tokenizers import Tokenizer
from torch import Tensor
from transformers import AutoConfig, AutoModel

from bidaf_plugin.components.allennlp_internals import loadable_tokenizers
from bidaf_plugin.components.data.vocabulary_notes import PIECE_TOKENIZER, TRANSFORMER_CONFIG, read_note
from bidaf_plugin.components.models.bert_weights import fill_layers, fill_matrix, fill_table
from bidaf_plugin.errors import InputError
from bidaf_plugin.nn.bodies.body import Body
from bidaf_plugin.nn.bodies.joint import JointBody, PieceStates
from bidaf_plugin.nn.bodies.joint_bert import BertSizes, JointBert
from bidaf_plugin.nn.bodies.token_dropping import TokenDropping
from bidaf_plugin.nn.embedding.bert_layer import EPSILON
from bidaf_plugin.nn.embedding.embedder import TRANSFORMER_WORDS, ContextualWords
from bidaf_plugin.nn.embedding.piece_sequences import PieceLayout, Template
from bidaf_plugin.nn.embedding.texts import Texts
from bidaf_plugin.nn.interaction.interaction import Interaction
from bidaf_plugin.readers.hugging_face.pretrained import load_pretrained, load_tokenizer, loading


@Body.register("joint")
class PretrainedJointBody(JointBody):
    """`pretrained_file` is a BERT-like model's name on the Hugging Face hub, or its folder. `layers` keeps its first.

    AllenNLP drops that key when it loads an archive, which holds the tokenizer, the sizes and the weights itself.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        pretrained_file: str | None = None,
        layers: int | None = None,
        interaction: Optional[Lazy[Interaction]] = None,
    ) -> None:
        config, transformer = _config_and_model(vocab, pretrained_file, layers)
        super().__init__(config.hidden_size, _template(vocab, config, with_question=True), interaction)
        self.transformer = AutoModel.from_config(config) if transformer is None else transformer
        if hasattr(self.transformer, "pooler"):
            self.transformer.pooler = None  # It reads only [CLS].

    def embed_pieces(self, ids: Tensor) -> Tensor:
        return self.transformer.get_input_embeddings()(ids)

    def transform(self, embedded: Tensor, layout: PieceLayout) -> PieceStates:
        typed = {"token_type_ids": layout.types} if getattr(self.transformer.config, "type_vocab_size", 0) > 1 else {}
        return PieceStates(self.transformer(inputs_embeds=embedded, attention_mask=layout.mask.long(), **typed)[0])


@Body.register("joint_bert")
class PretrainedJointBert(JointBert):
    """As the `joint` body, for a model with BERT's own architecture."""

    def __init__(
        self,
        vocab: Vocabulary,
        pretrained_file: str | None = None,
        layers: int | None = None,
        token_dropping: Optional[Lazy[TokenDropping]] = None,
        interaction: Optional[Lazy[Interaction]] = None,
    ) -> None:
        config, pretrained = _config_and_model(vocab, pretrained_file, layers)
        super().__init__(_bert_sizes(config), _template(vocab, config, with_question=True), token_dropping, interaction)
        if pretrained is not None:
            weights = pretrained.state_dict()
            fill_table(self.table, weights["embeddings.word_embeddings.weight"])
            fill_matrix(self.positions, weights["embeddings.position_embeddings.weight"])
            fill_matrix(self.types, weights["embeddings.token_type_embeddings.weight"])
            fill_layers(self.norm, self.layers, weights)


@TokenEmbedder.register(TRANSFORMER_WORDS)
class TransformerWords(ContextualWords):
    """AllenNLP's `pretrained_transformer_mismatched`, with the same settings and values, on this plugin's batches.

    A word's vector is the mean over its pieces, or with `sub_token_mode: "first"` its first piece's.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        model_name: str,
        max_length: int | None = None,
        sub_token_mode: str = "avg",
        tokenizer_kwargs: Optional[dict[str, Any]] = None,
        **settings: Any,
    ) -> None:
        super().__init__()
        if sub_token_mode not in ("avg", "first"):
            raise InputError(f'sub_token_mode must be "avg" or "first", not {sub_token_mode!r}')
        with loading(model_name), loadable_tokenizers():
            self.pieces = PretrainedTransformerEmbedder(model_name, tokenizer_kwargs=tokenizer_kwargs, **settings)
            _store_tokenizer(vocab, model_name, tokenizer_kwargs or {})
        template = _template(vocab, self.pieces.config, with_question=False)
        self._template = template._replace(max_pieces=min(template.max_pieces, max_length or template.max_pieces))
        self._first_only = sub_token_mode == "first"

    def get_output_dim(self) -> int:
        return self.pieces.get_output_dim()

    def forward(self, texts: Texts) -> Tensor:
        layout = PieceLayout(self._template, texts.token_pieces())
        return layout.text_words(self.pieces(layout.ids, layout.mask), self._first_only)


def _config_and_model(vocab: Vocabulary, name: str | None, layers: int | None) -> tuple[Any, Any]:
    """With a name, its config and tokenizer are stored in the vocabulary. Without one there is only that config."""
    if name is None:
        if (stored := read_note(vocab, TRANSFORMER_CONFIG)) is None:
            raise InputError("the joint body needs a `pretrained_file`, or the vocabulary of a model that has one")
        return AutoConfig.for_model(**json.loads(stored)), None
    with loading(name):
        model = load_pretrained(name, layers=layers)
        # Each word is split alone. RoBERTa's pieces include the space before it, without which it continues a word.
        _store_tokenizer(vocab, name, {"add_prefix_space": True})
    settings = {key: value for key, value in model.config.to_dict().items() if key != "_name_or_path"}
    vocab.add_token_to_namespace(json.dumps(settings, sort_keys=True), TRANSFORMER_CONFIG)
    return model.config, model


def _bert_sizes(config: Any) -> BertSizes:
    usual = {
        "model_type": "bert",
        "hidden_act": "gelu",
        "position_embedding_type": "absolute",
        "layer_norm_eps": EPSILON,
        "intermediate_size": 4 * config.hidden_size,
    }
    for key, value in usual.items():
        if (own := getattr(config, key, value)) != value:
            raise InputError(f"joint_bert needs a model whose {key} is {value}, not {own}; use the joint body")
    tables = config.vocab_size, config.max_position_embeddings, config.type_vocab_size
    return BertSizes(*tables, config.hidden_size, config.num_attention_heads, config.num_hidden_layers)


def _store_tokenizer(vocab: Vocabulary, name: str, settings: dict[str, Any]) -> None:
    tokenizer = Tokenizer.from_str(load_tokenizer(name, **settings).backend_tokenizer.to_str())
    tokenizer.no_truncation()
    tokenizer.no_padding()
    # As ASCII, since a vocabulary's file is split at every kind of line end.
    vocab.add_token_to_namespace(json.dumps(json.loads(tokenizer.to_str())), PIECE_TOKENIZER)


def _template(vocab: Vocabulary, config: Any, with_question: bool) -> Template:
    """Reads the special tokens off the tokenizer's own encoding of one text or of a pair."""
    encoding = Tokenizer.from_str(read_note(vocab, PIECE_TOKENIZER)).encode("a", "a" if with_question else None)
    ids = [each + 1 for each in encoding.ids]
    content = [index for index, is_special in enumerate(encoding.special_tokens_mask) if not is_special]
    middle = [ids[index] for index in range(content[0], content[-1]) if index not in content]
    positions = getattr(config, "max_position_embeddings", 512)
    # RoBERTa has 514 positions, of which it reserves two.
    usable = positions - positions % 8
    return Template(ids[: content[0]], middle, ids[content[-1] + 1 :], encoding.type_ids[content[-1]], usable)

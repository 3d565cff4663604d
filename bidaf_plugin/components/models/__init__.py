"""The models and their heads. Importing a part's module lets a config name it."""

from bidaf_plugin.components.models import (  # noqa: F401
    base_model,
    choice_head,
    cloze_head,
    ensemble,
    label_head,
    pretrained_bert,
    reader,
    sequence_head,
    span_head,
    word_vectors,
)
from bidaf_plugin.nn import (  # noqa: F401
    answer_pointer,
    attention_flow,
    dynamic_attention,
    match_lstm,
    residual_lstm,
    self_attention,
)

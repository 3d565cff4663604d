"""The models that the study compares, with their published SQuAD 1.1 dev scores."""

from typing import NamedTuple


class Variant(NamedTuple):
    """`config` is relative to the experiments folder. A second-hand score was read in notes on the paper."""

    config: str | None
    title: str
    paper_em: float
    paper_f1: float
    second_hand: bool = False


FULL, ENSEMBLE = "bidaf", "ensemble"
VARIANTS = {
    FULL: Variant("bidaf", "BiDAF", 67.7, 77.3),
    ENSEMBLE: Variant(None, "Ensemble (the paper's has 12)", 72.6, 80.7),
    "no_characters": Variant("ablations/no_characters", "No character embedding", 65.0, 75.4),
    "no_words": Variant("ablations/no_words", "No word embedding", 55.5, 66.8),
    "no_context_to_query": Variant("ablations/no_context_to_query", "No context-to-query", 57.2, 67.7),
    "no_query_to_context": Variant("ablations/no_query_to_context", "No query-to-context", 63.6, 73.7),
    "dynamic_attention": Variant("ablations/dynamic_attention", "Dynamic attention", 63.5, 73.6),
    "similarity_dot": Variant("ablations/similarity_dot", "Similarity: dot", 65.5, 75.5, True),
    "similarity_linear": Variant("ablations/similarity_linear", "Similarity: linear", 59.5, 69.7, True),
    "similarity_bilinear": Variant("ablations/similarity_bilinear", "Similarity: bilinear", 61.6, 71.8, True),
    "similarity_mlp": Variant("ablations/similarity_mlp", "Similarity: MLP", 66.2, 76.4, True),
    "fusion_mlp": Variant("ablations/fusion_mlp", "Fusion: MLP", 67.1, 77.0, True),
    "match_lstm": Variant("match_lstm", "Match-LSTM, boundary", 63.0, 72.7),
    "match_lstm_sequence": Variant("match_lstm_sequence", "Match-LSTM, sequence", 54.4, 68.2),
}

"""Chains of facts, followed through repeated words (after Dhingra et al. 2018). This is not in the BiDAF paper."""

import zlib

import torch
from allennlp.common import FromParams, Lazy
from torch import Tensor
from torch.nn.functional import pad

from bidaf_plugin.nn.encoders.encoder import Encoder
from bidaf_plugin.nn.interaction.interaction import Encoded
from bidaf_plugin.nn.sequences import pick

# A word's match key is its CRC-32.
_SENTENCE_END_KEYS = [zlib.crc32(each.encode()) for each in ".?!。？！"]


class MentionHops(torch.nn.Module, FromParams):
    """Each hop is h = ReLU(W [x ; x at the word's previous mention ; x at its next] + V q), then x = encoder(x + h).

    The encoder spreads what is known along a sentence, and the mentions carry it to other sentences.
    With `pooled`, W also reads the mean of x at all the word's other mentions, and h gains U sum(h) / sqrt(length)
    over its sentence. A chain of facts is then a short path from the first step of training.
    x (B, T, n), the pooled question q (B, 2n) -> (B, T, n).
    """

    def __init__(self, input_dim: int, encoder: Lazy[Encoder], hops: int = 2, pooled: bool = False) -> None:
        super().__init__()

        def linears(inputs: int, bias: bool = False) -> torch.nn.ModuleList:
            return torch.nn.ModuleList(torch.nn.Linear(inputs * input_dim, input_dim, bias) for _ in range(hops))

        self.W, self.V = linears(4 if pooled else 3, bias=True), linears(2)
        self.encoders = torch.nn.ModuleList(encoder.construct(input_dim=input_dim) for _ in range(hops))
        self.U = linears(1) if pooled else None

    def forward(self, x: Tensor, passage: Encoded, q: Tensor) -> Tensor:
        words, mask = passage.match_keys[:, :, 1], passage.mask
        neighbours = neighbouring_mentions(words, mask)
        rows = torch.arange(x.shape[0], device=x.device)[:, None, None]
        if self.U is not None:
            same_word, same_sentence = word_numbers(words, mask), sentence_numbers(words, mask)
            mentions, lengths = (group_sums(torch.ones_like(x[:, :, :1]), each) for each in (same_word, same_sentence))
        for hop, (W, V, encoder) in enumerate(zip(self.W, self.V, self.encoders, strict=True)):
            linked = pick(pad(x, (0, 0, 0, 1)), rows, neighbours).flatten(2)
            if self.U is not None:
                linked = torch.cat([linked, (group_sums(x, same_word) - x) / (mentions - 1).clamp(min=1)], dim=2)
            h = (W(linked) + V(q)[:, None]).relu()
            if self.U is not None:
                h = h + self.U[hop](group_sums(h, same_sentence) / lengths.sqrt())
            x = encoder(x + h, mask)
        return x


def group_sums(x: Tensor, groups: Tensor) -> Tensor:
    """x (B, T, n), and each token's group (B, T), from 0 to T - 1 -> (B, T, n): the sum over each token's group."""
    sums = torch.zeros_like(x).scatter_add(1, groups[:, :, None].expand_as(x), x)
    return pick(sums, torch.arange(x.shape[0], device=x.device)[:, None], groups)


def word_numbers(words: Tensor, mask: Tensor) -> Tensor:
    """words (B, T) -> (B, T): the same words, numbered from 0. Padding is a word of its own."""
    ordered, positions = words.masked_fill(~mask, -1).sort(dim=1)
    is_new = ordered != pad(ordered, (1, 0), value=-2)[:, :-1]
    return (is_new.long().cumsum(dim=1) - 1).gather(1, positions.sort(dim=1).indices)


def sentence_numbers(words: Tensor, mask: Tensor) -> Tensor:
    """words (B, T) -> (B, T): each token's sentence, numbered from 0. Padding is in none of them."""
    is_end = (words[:, :, None] == torch.tensor(_SENTENCE_END_KEYS, device=words.device)).long().sum(dim=2)
    return torch.where(mask, is_end.cumsum(dim=1) - is_end, torch.arange(words.shape[1], device=words.device))


def neighbouring_mentions(words: Tensor, mask: Tensor) -> Tensor:
    """words (B, T) -> (B, T, 3): each token's own position, its word's previous one and its next, or T for none."""
    length, own = words.shape[1], torch.arange(words.shape[1], device=words.device)
    words = words.masked_fill(~mask, -1)
    # The position breaks ties, since a stable sort cannot be exported.
    positions = (words * length + own).sort(dim=1).indices
    ordered = words.gather(1, positions)
    repeats = ordered == pad(ordered, (1, 0), value=-2)[:, :-1]
    repeated = ordered == pad(ordered, (0, 1), value=-2)[:, 1:]
    none = torch.zeros_like(positions) + length
    previous = torch.where(repeats, pad(positions, (1, 0))[:, :-1], none)
    following = torch.where(repeated, pad(positions, (0, 1))[:, 1:], none)
    in_text_order = positions.sort(dim=1).indices
    return torch.stack([each.gather(1, in_text_order) for each in (positions, previous, following)], dim=2)

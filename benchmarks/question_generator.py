"""A BERT that writes a continuation of a text, as in UniLM (Dong et al. 2019) and s2s-ft (Bao et al. 2021).

The source attends to itself in both directions. Each piece of the target is predicted at a [MASK], which sees the
source and the target so far.
"""

import random
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from tqdm import tqdm
from transformers import AutoTokenizer, BertLMHeadModel, get_linear_schedule_with_warmup

SOURCE_PIECES, TARGET_PIECES = 128, 56
_Pieces = Sequence[int]
_BATCH, _LEARNING_RATE, _WARM_UP = 48, 1e-4, 100
_TOP_K, _TEMPERATURE = 20, 0.8


class Generator:
    def __init__(self, bert: str, device: str) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(bert, do_lower_case=True)
        self._model: Any = BertLMHeadModel.from_pretrained(bert, is_decoder=True, attn_implementation="eager")
        self._model.to(device)
        self._device = torch.device(device)

    def train(self, pairs: Sequence[tuple[_Pieces, _Pieces]], epochs: int, chance: random.Random) -> None:
        """On pairs of a source and its target."""
        shuffled = [pair for _ in range(epochs) for pair in chance.sample(pairs, len(pairs))]
        starts = range(0, len(shuffled), _BATCH)
        optimizer = torch.optim.AdamW(self._model.parameters(), _LEARNING_RATE, fused=True)
        schedule = get_linear_schedule_with_warmup(optimizer, _WARM_UP, len(starts))
        self._model.train()
        for start in (progress := tqdm(starts, mininterval=5)):
            sources, targets = zip(*shuffled[start : start + _BATCH], strict=True)
            loss = self._loss(self._padded(sources, SOURCE_PIECES), self._padded(targets, max(map(len, targets))))
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self._model.parameters(), 1)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            if start % (50 * _BATCH) == 0:
                progress.set_postfix(loss=loss.item(), refresh=False)

    @torch.no_grad()
    def sample(self, sources: Sequence[_Pieces]) -> list[list[int]]:
        """A target for each source, without its closing [SEP]. It is empty if it did not end in time."""
        self._model.eval()
        source, stop = self._padded(sources, SOURCE_PIECES), self.tokenizer.sep_token_id
        seen, written = source > 0, source[:, :0]
        with self._autocast():
            cache = self._model.bert(source, seen[:, None].expand(-1, SOURCE_PIECES, -1), use_cache=True)[1]
            for step in range(TARGET_PIECES):
                # The last piece, if there is one, and the [MASK] after it, which is then dropped from the cache.
                ids = torch.cat([written[:, -1:], torch.full_like(source[:, :1], self.tokenizer.mask_token_id)], dim=1)
                new, end = ids.shape[1], SOURCE_PIECES + step + 1
                own = seen.new_ones(new, new).tril().expand(len(ids), -1, -1)
                sees = torch.cat([seen[:, None].expand(-1, new, -1), own], dim=2)
                positions = torch.arange(end - new, end, device=self._device)[None]
                output = self._model.bert(ids, sees, torch.ones_like(ids), positions, past_key_values=cache)
                cache = [[each[:, :, :-1] for each in layer] for layer in output.past_key_values]
                seen = sees[:, -1, :-1]
                logits, pieces = self._model.cls(output.last_hidden_state[:, -1]).float().topk(_TOP_K)
                chosen = pieces.gather(1, (logits / _TEMPERATURE).softmax(dim=1).multinomial(1))
                written = torch.cat([written, chosen], dim=1)
        return [row[: row.index(stop)] if stop in row else [] for row in written.tolist()]

    def _loss(self, source: Tensor, target: Tensor) -> Tensor:
        """The input is [source ; target ; as many masks], and a mask has the position of the piece that it predicts."""
        ids = torch.cat([source, target, torch.full_like(target, self.tokenizer.mask_token_id)], dim=1)
        columns, masks_start = torch.arange(ids.shape[1], device=self._device), SOURCE_PIECES + target.shape[1]
        positions = torch.where(columns < masks_start, columns, columns - target.shape[1])
        is_earlier = (positions < positions[:, None]) & (columns < masks_start)
        sees = ((columns < SOURCE_PIECES) | is_earlier | (columns == columns[:, None])) & (ids > 0)[:, None]
        with self._autocast():
            types = (columns >= SOURCE_PIECES).long().expand_as(ids)
            states = self._model.bert(ids, sees, types, positions[None], use_cache=False)[0]
            logits = self._model.cls(states[:, masks_start:])
            return cross_entropy(logits.flatten(0, 1), target.flatten(), ignore_index=0, label_smoothing=0.1)

    def _padded(self, rows: Sequence[_Pieces], length: int) -> Tensor:
        return torch.tensor([[*row, *[0] * (length - len(row))] for row in rows], device=self._device)

    def _autocast(self) -> torch.autocast:
        return torch.autocast(self._device.type, torch.bfloat16, enabled=self._device.type == "cuda")

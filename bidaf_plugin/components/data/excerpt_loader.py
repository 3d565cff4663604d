"""A curriculum from short excerpts to whole passages."""

import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from allennlp.data import BatchSampler, DataLoader, DatasetReader, Instance, TensorDict, Vocabulary
from allennlp.data.data_loaders import MultiProcessDataLoader
from allennlp.data.data_loaders.data_collator import allennlp_collate
from allennlp.nn.util import move_to_device

from bidaf_plugin.components.allennlp_internals import wrapped_readers
from bidaf_plugin.components.data.parallel_batches import collated_in_parallel
from bidaf_plugin.components.data.query import Query, Target
from bidaf_plugin.errors import InputError
from bidaf_plugin.text.excerpts import excerpt


@DataLoader.register("bidaf-plugin-excerpts")
class ExcerptLoader(MultiProcessDataLoader):
    """In epoch n, each passage is cut to about `tokens[n]` tokens around its answer. Later epochs read it whole.

    Every epoch holds every question, and draws its excerpts anew. With `batches_per_epoch`, the epochs instead take
    their questions in turn from one shuffled pass after another. With `workers`, that many forked processes turn the
    texts into arrays, which gives the same batches sooner if the model is on a GPU.
    """

    def __init__(
        self,
        reader: DatasetReader,
        data_path: Any,
        batch_sampler: BatchSampler,
        tokens: list[int],
        batches_per_epoch: int | None = None,
        workers: int = 0,
    ) -> None:
        if not all(getattr(each, "for_training", False) for each in wrapped_readers(reader)):
            raise InputError(
                "excerpts are cut around the gold answer, so they are for training only: "
                "set `for_training: true` in the dataset_reader, and give validation a `validation_data_loader`"
            )
        if min(tokens, default=1) < 1:
            raise InputError(f"the excerpts' `tokens` must be positive, not {min(tokens)}")
        super().__init__(reader, data_path, batch_sampler=batch_sampler)
        self.batches_per_epoch: Any = batches_per_epoch
        self._sampler, self._workers = batch_sampler, workers
        self._tokens_by_epoch = iter(tokens)
        self._shuffled = self._shuffled_passes()

    def index_with(self, vocab: Vocabulary) -> None:
        super().index_with(vocab)
        self._excerpt_vocab = vocab

    def __iter__(self) -> Iterator[TensorDict]:
        # `--recover` runs through the finished epochs again, which brings back this position and the random state.
        instances = self.iter_instances()
        if self.batches_per_epoch is not None:
            instances = islice(self._shuffled, self.batches_per_epoch * (self._sampler.get_batch_size() or 1))
        if (tokens := next(self._tokens_by_epoch, None)) is not None:
            chance = random.Random(random.random())
            instances = (self._shortened(instance, tokens, chance) for instance in instances)
        return self._batches(instances)

    def _shuffled_passes(self) -> Iterator[Instance]:
        instances, chance = list(self.iter_instances()), random.Random(random.random())
        while True:
            yield from chance.sample(instances, len(instances))

    def _batches(self, stream: Iterator[Instance]) -> Iterator[TensorDict]:
        instances = list(stream)
        groups: Any = ([instances[index] for index in each] for each in self._sampler.get_batch_indices(instances))
        for batch in (
            collated_in_parallel(list(groups), self._workers) if self._workers else map(allennlp_collate, groups)
        ):
            yield batch if self.cuda_device is None else move_to_device(batch, self.cuda_device)

    def _shortened(self, instance: Instance, tokens: int, chance: random.Random) -> Instance:
        query: Query = instance["queries"].metadata  # type: ignore[attr-defined]
        windows, targets = list(query.windows), []
        for row, window in enumerate(query.windows):
            own = [target for target in query.targets if target[0] == row]
            if len(own) > 1:  # No single answer to cut around.
                targets += own
                continue
            _, first, last = own[0] if own else (row, -1, -1)
            windows[row], start = excerpt(window, query.question_rows[row], first, last, tokens, chance)
            targets += [Target(row, start, start + last - first) for _ in own]
        cut = replace(query, windows=tuple(windows), targets=tuple(targets))
        shorter = Instance({**instance, **cut.as_instance()})
        shorter.index_fields(self._excerpt_vocab)
        return shorter

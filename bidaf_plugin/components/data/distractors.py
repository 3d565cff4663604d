"""Windows without the answer, from which a model learns scores that compare across passages."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from allennlp.common import FromParams

from bidaf_plugin.components.data.query import Query
from bidaf_plugin.readers.window_index import WindowIndex
from bidaf_plugin.text.excerpts import without_answer

# Distractors are drawn from this many more of the best-ranked windows than are needed.
_SPARE = 2


@dataclass(frozen=True)
class Distractors(FromParams):
    """The mean numbers of negative windows for each answerable question, drawn from its own article.

    Those `beside` the answer's window are normalised jointly with it (Clark and Gardner 2018). Those read `alone`
    are unanswerable questions. A passage of one window has no other on its topic, so it can instead have the answer's
    sentences `cut` out.
    """

    beside: float = 0.0
    alone: float = 0.0
    cut: float = 0.0

    def around(self, query: Query, article: WindowIndex, chance: random.Random) -> Iterator[Query]:
        """The unanswerable queries, then `query` with its negative windows."""
        beside, alone = (int(mean + chance.random()) for mean in (self.beside, self.alone))
        own = query.windows[0]
        is_cut = self.cut > 0 and len(own) == len(article.passages[own.passage_index]) and chance.random() < self.cut
        if not (query.targets and query.example and beside + alone + is_cut):
            yield query
            return
        question, answers = query.question_rows[0], [label.text.strip().lower() for label in query.example.labels]
        if is_cut and (rest := without_answer(own, answers)):
            yield Query(query.question, (question,), (rest,), learnable=True)
        read = {window.key for window in query.windows}
        others = (
            window
            for window in article.ranked(question.text)
            if window.key not in read and not any(answer in window.visible_text().lower() for answer in answers)
        )
        candidates = list(islice(others, beside + alone + _SPARE))
        chance.shuffle(candidates)
        for window in candidates[:alone]:
            yield Query(query.question, (question,), (window,), learnable=True)
        # Windows of like length waste little on padding.
        by_length = sorted(candidates[alone:], key=lambda window: abs(len(window) - len(own)))
        windows = (*query.windows, *by_length[:beside])
        yield replace(query, question_rows=(question,) * len(windows), windows=windows)

"""An index's vectors, which find a paraphrase that shares no word with the question."""

import os
import sqlite3
from collections import Counter
from collections.abc import Mapping

import numpy as np

from bidaf_plugin.errors import needs_transformers
from bidaf_plugin.readers.hugging_face.embedder import load_embedder
from bidaf_plugin.readers.hugging_face.locating import HUB
from bidaf_plugin.retrieval.database import decoding
from bidaf_plugin.text.terms import readable

NO_EMBEDDER = "none"
# The constant of reciprocal rank fusion (Cormack et al. 2009).
_FUSION = 60


def remembered_name(embedder: str) -> str | None:
    """A name that finds the model from any folder."""
    if embedder == NO_EMBEDDER:
        return None
    return embedder if embedder.startswith(HUB) else os.path.abspath(os.path.expanduser(embedder))


def add_vectors(connection: sqlite3.Connection, embedder: str, progress: bool) -> None:
    """For the chunks that have none. The model is loaded only if there are any."""
    from tqdm import tqdm

    with needs_transformers("an index with vectors"):
        import usearch  # noqa: F401  It should be missed before the work, and not after.
    new = connection.execute("SELECT rowid FROM chunks WHERE rowid NOT IN (SELECT chunk FROM vectors)").fetchall()
    for (row,) in tqdm(new, "embedding", unit=" chunks", delay=1, disable=not progress):
        headings, body = connection.execute("SELECT headings, body FROM chunks WHERE rowid = ?", (row,)).fetchone()
        vector = load_embedder(embedder).of_passage(readable(f"{headings}\n{body}".strip()))
        connection.execute("INSERT INTO vectors VALUES (?, ?)", (row, vector.tobytes()))


def fused_rows(
    connection: sqlite3.Connection, embedder: str, question: str, by_bm25: Mapping[int, float], condition: str
) -> dict[int, float]:
    """As many rows as BM25 gave, by the sum of 1 / (60 + rank) over both searches. Each place keeps its BM25 score."""
    with needs_transformers("an index with vectors"):
        from usearch.index import MetricKind, search
    rows, blobs = zip(*connection.execute(f"SELECT chunk, vector FROM vectors WHERE {condition}"), strict=True)
    asked = load_embedder(embedder).of_question(question)
    with decoding("its vectors"):
        vectors = np.frombuffer(b"".join(blobs), np.float16).reshape(len(rows), len(asked))
    nearest = search(vectors, asked, len(by_bm25), MetricKind.Cos, exact=True, threads=1).keys
    shares: Counter[int] = Counter()
    for ranking in ([row for row, score in by_bm25.items() if score], [rows[each] for each in nearest]):
        shares.update({row: 1 / (_FUSION + rank) for rank, row in enumerate(ranking, 1)})
    return dict(zip((row for row, _ in shares.most_common()), by_bm25.values(), strict=False))

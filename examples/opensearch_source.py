"""OpenSearch as a `Source`: it searches, and bidaf-plugin reranks, reads and cites.

pip install opensearch-py
python examples/opensearch_source.py http://127.0.0.1:9200 "Who built the mill?" fixtures/*.txt

The files' paragraphs go into a new index with a random name, which is deleted at the end.
"""

import argparse
import uuid
from collections.abc import Iterator
from pathlib import Path

from opensearchpy import OpenSearch, helpers

from bidaf_plugin import Answerer, Passage


class OpenSearchSource:
    """An index whose records have a `text` of a few paragraphs, and the `file` that it is from."""

    def __init__(self, client: OpenSearch, index: str) -> None:
        self._client, self._index = client, index

    def search(self, question: str, k: int) -> list[Passage]:
        found = self._client.search(index=self._index, body={"size": k, "query": {"match": {"text": question}}})
        return [Passage(**hit["_source"], score=hit["_score"]) for hit in found["hits"]["hits"]]


def paragraphs(files: list[Path]) -> Iterator[dict[str, str]]:
    for file in files:
        texts = file.read_text(encoding="utf-8").split("\n\n")
        yield from ({"file": str(file), "text": text} for text in texts if text.strip())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("address")
    parser.add_argument("question")
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()
    client, index = OpenSearch(arguments.address, timeout=60), f"bidaf-example-{uuid.uuid4().hex}"
    mapping = {"properties": {"text": {"type": "text", "analyzer": "english"}, "file": {"type": "keyword"}}}
    client.indices.create(index=index, body={"mappings": mapping})
    try:
        helpers.bulk(client, paragraphs(arguments.files), index=index, refresh=True)
        result = Answerer.load().ask(arguments.question, OpenSearchSource(client, index))
        print({key: result.get(key) for key in ("answer", "score", "file", "context")})
    finally:
        client.indices.delete(index=index)


if __name__ == "__main__":
    main()

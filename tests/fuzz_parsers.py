"""Coverage-guided fuzzing of the file formats, documents and questions. It is not part of `make test`.

pip install atheris && python -m tests.fuzz_parsers runs/fuzz -max_total_time=600
"""

import contextlib
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["bidaf_plugin"]):
    from bidaf_plugin.corpora.formats import read_examples
    from bidaf_plugin.corpora.predictions import read_predictions
    from bidaf_plugin.corpora.questions import read_questions
    from bidaf_plugin.documents.collection import read_documents
    from bidaf_plugin.errors import InputError
    from bidaf_plugin.readers.retrievers import Bm25Retriever
    from bidaf_plugin.tasks.question import parse_question
    from bidaf_plugin.text.alignment import locate
    from bidaf_plugin.text.windows import Windowing

from tests.corpora.test_formats import SAMPLES

SEEDS = [*SAMPLES, '{"id": 1, "answer": "a"}\n{"id": 2, "error": "b"}', '{"1": "a"}', "# A\n*b* [c](d) | `e`"]
SEEDS += ['[{"id": 1, "prediction_text": "a"}, {"id": 2, "answer": ["b"]}]', "<qid_0> ||| 小猫\n"]


def as_examples(name):
    for example in read_examples(name):
        example.score(example.question)
        for label in example.labels:
            locate(example.passage, *label)


def as_questions(name):
    for _, record in read_questions(name):
        with contextlib.suppress(InputError):
            question = parse_question(record)
            Bm25Retriever(Windowing("simple", tokens=4, overlap=1, max_windows=2)).retrieve(
                question.text, question.passages
            )


def as_document(name):
    for document in read_documents([name], lambda _: None):
        assert all(0 <= block.start <= block.end <= len(document.text) for block in document.blocks)


def main():
    corpus = Path(sys.argv[1])
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS):
        (corpus / f"seed{number}").write_text(seed, encoding="utf-8")
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "data.md")

        def read_in_every_way(content):
            path.write_bytes(content)
            for read in (as_examples, as_questions, read_predictions, as_document):
                with contextlib.suppress(InputError):
                    read(str(path))

        atheris.Setup(sys.argv, read_in_every_way)
        atheris.Fuzz()


if __name__ == "__main__":
    main()

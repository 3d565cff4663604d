"""One of this plugin's models as a reader: windows -> network -> decode."""

from collections.abc import Sequence
from functools import partial

from bidaf_plugin.readers.backend import Backend
from bidaf_plugin.readers.explanation import Explanation, explain
from bidaf_plugin.readers.manifest import Manifest
from bidaf_plugin.readers.protocols import Read
from bidaf_plugin.tasks.question import Question
from bidaf_plugin.tasks.task import PreparedQuestion
from bidaf_plugin.text.tokens import Tokens


class NetworkReader:
    """`backend` runs the network, in torch or in ONNX Runtime."""

    def __init__(self, manifest: Manifest, backend: Backend, name: str = "") -> None:
        self.manifest, self.backend, self.name = manifest, backend, name
        self.traits, self.answers_with_spans = manifest.traits, manifest.task.answers_with_spans

    def read(self, questions: Sequence[Question]) -> list[Read]:
        return self.read_prepared(list(map(self.prepare, questions)))

    def tokenize(self, text: str) -> Tokens:
        return self.manifest.retriever.windowing.tokenize(text)

    def prepare(self, question: Question) -> PreparedQuestion:
        """Chooses the windows to read, and makes them the network's input."""
        retriever = self.manifest.retriever
        windows = retriever.retrieve(question.text, question.passages)
        return self.manifest.task.prepare(question, windows, retriever.windowing)

    def read_prepared(self, batch: Sequence[PreparedQuestion]) -> list[Read]:
        task, outputs = self.manifest.task, zip(batch, self.backend.run(batch), strict=True)
        return [
            Read(task.reading(each, output.logits), partial(explain, task, each, output)) for each, output in outputs
        ]

    def explain(self, question: Question) -> Explanation:
        """The best answer with the attention and the vectors behind it."""
        prepared, task = self.prepare(question), self.manifest.task
        (output,) = self.backend.run([prepared], with_vectors=True)
        return explain(task, prepared, output, next(task.reading(prepared, output.logits).answers))

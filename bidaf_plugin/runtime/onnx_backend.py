"""Answers with an exported model, through ONNX Runtime.

Each call reads one text on one thread. Batches gain little on a CPU, and int8 would take its scales from the whole
batch, so that an answer depended on its neighbours. Speed comes from calls side by side.
"""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import onnxruntime
from numpy.typing import NDArray

from bidaf_plugin.decoding.answers import Answer
from bidaf_plugin.runtime.exported import ExportedModel
from bidaf_plugin.runtime.questions import Question
from bidaf_plugin.runtime.reading import LOGITS, Reading, window_of
from bidaf_plugin.text.errors import InputError
from bidaf_plugin.text.lexicon import Lexicon
from bidaf_plugin.text.scripts import main_script
from bidaf_plugin.text.tokens import Tokens

_Arrays = dict[str, NDArray]
_CACHED_TEXTS = 256
# On a CPU the fused kernel is slower than the sum and the normalisation apart.
_SLOWER_FUSED = ["SkipLayerNormFusion"]


class Graph:
    """Arrays by name in, arrays by name out. A graph has only the inputs that its model uses."""

    def __init__(self, content: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # It would keep a plan for every shape that it has seen.
        try:
            self._session = onnxruntime.InferenceSession(
                content, options, ["CPUExecutionProvider"], disabled_optimizers=_SLOWER_FUSED
            )
        except Exception as error:  # ONNX Runtime's errors share no other base.
            raise InputError(f"ONNX Runtime cannot load the model: {str(error).splitlines()[0]}") from None
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._outputs = [each.name for each in self._session.get_outputs()]

    def __call__(self, arrays: _Arrays) -> _Arrays:
        values = self._session.run(self._outputs, {name: arrays[name] for name in self._inputs})
        return dict(zip(self._outputs, values, strict=True))


class OnnxBackend:
    multiple_choice = False

    def __init__(self, model: ExportedModel) -> None:
        self._windowing, self._decoder = model.windowing, model.decoder
        self._vocabulary = model.pieces or model.words
        self._lexicon = Lexicon(*({entry: n for n, entry in enumerate(each)} for each in (model.words, model.pieces)))
        self._encode_graph, self._read_graph = Graph(model.encode), Graph(model.read)
        self._encode_passage = lru_cache(maxsize=_CACHED_TEXTS)(self._encode)

    @cached_property
    def script(self) -> str | None:
        return main_script("".join(self._vocabulary))

    def answer(self, question: Question) -> list[Answer]:
        return self.look_inside(question).answers

    def look_inside(self, question: Question) -> Reading:
        tokens, windows = self._windowing.read(question.text, question.passages)
        outputs = [{name: batch[0] for name, batch in each.items()} for each in self.read(tokens, windows)]
        starts, ends = ([each[name] for each in outputs] for name in LOGITS)
        answers = self._decoder(windows, starts, ends, question.top_k, question.max_answer_tokens)
        best = window_of(answers, windows)
        logits = {name: outputs[best].pop(name) for name in LOGITS}
        return Reading(answers, tokens, windows[best], outputs[best], logits)

    def read(self, question: Tokens, windows: Sequence[Tokens]) -> list[_Arrays]:
        asked = _side("question", self._encode(tuple(question.words())))
        passages = (self._encode_passage(tuple(window.words())) for window in windows)
        return [self._read_graph(asked | _side("passage", passage)) for passage in passages]

    def _encode(self, words: tuple[str, ...]) -> _Arrays:
        arrays = self._lexicon.arrays_of_words([words], [0])
        states = self._encode_graph(arrays._asdict())["states"]
        return {"states": states, "mask": arrays.mask, "match_keys": arrays.match_keys[arrays.tokens]}


def _side(side: str, encoded: _Arrays) -> _Arrays:
    return {f"{side}_{name}": array for name, array in encoded.items()}

"""Multiple-choice questions."""

from dataclasses import dataclass

from bidaf_plugin.errors import InputError
from bidaf_plugin.limits import check_limit
from bidaf_plugin.tasks.answers import Answer, pooled
from bidaf_plugin.tasks.question import Question
from bidaf_plugin.tasks.task import USE_A_SPAN_MODEL, PreparedQuestion, Rows, Task, softmax
from bidaf_plugin.text.windows import Window, Windowing

_MAX_OPTION_TOKENS = 20_000


@dataclass(frozen=True)
class ChoiceTask(Task):
    """p = softmax of `option_logits`. The best answer also carries every option's probability, in the order given."""

    name = "choice"

    def prepare(self, question: Question, windows: tuple[Window, ...], windowing: Windowing) -> PreparedQuestion:
        if not question.options:
            raise InputError(
                f'"options" must be a list of texts, since this is a multiple-choice model; {USE_A_SPAN_MODEL}'
            )
        options = tuple(map(windowing.tokenize, question.options))
        check_limit("padded, the options have", len(options) * max(map(len, options)), "tokens", _MAX_OPTION_TOKENS)
        return PreparedQuestion(question, (windowing.tokenize(question.text),), windows, options=options)

    def decode(self, prepared: PreparedQuestion, logits: Rows) -> list[Answer]:
        options = prepared.question.options
        p = softmax(logits["option_logits"][0][: len(options)]).tolist()
        answers = [Answer(option, p[index], details={"option_index": index}) for index, option in enumerate(options)]
        best, *others = pooled(answers)[: prepared.question.top_k]
        return [best._replace(details={**best.details, "probabilities": p}), *others]

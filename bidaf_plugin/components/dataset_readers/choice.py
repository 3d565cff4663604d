"""Multiple-choice questions, with any number of options."""

from allennlp.data import DatasetReader

from bidaf_plugin.components.dataset_readers.base import QuestionReader, whole_passage
from bidaf_plugin.components.dataset_readers.query import Query
from bidaf_plugin.corpora.example import Task
from bidaf_plugin.runtime.questions import Question
from bidaf_plugin.text.limits import check_limit
from bidaf_plugin.text.tokens import tokenize

_MAX_OPTION_TOKENS = 20_000


@DatasetReader.register("bidaf-plugin-choice")
class ChoiceReader(QuestionReader):
    task = Task.CHOICE

    def _query(self, question: Question) -> Query:
        options = tuple(tokenize(option, "simple") for option in question.options)
        check_limit("padded, the options have", len(options) * max(map(len, options)), "tokens", _MAX_OPTION_TOKENS)
        return Query(question, (tokenize(question.text, "simple"),), (whole_passage(question),), options=options)

"""The head for multiple choice."""

from collections.abc import Sequence

from allennlp.common import Lazy

from bidaf_plugin.components.dataset_readers.query import Query
from bidaf_plugin.components.models.head import Head, Outputs, total
from bidaf_plugin.decoding.candidates import option_answers
from bidaf_plugin.nn.interaction import PassageStates
from bidaf_plugin.nn.option_scorer import OptionScorer


@Head.register("choice")
class ChoiceHead(Head):
    """p = softmax of the scores of a question's options.  loss = sum of -log p[answer].

    The body reads the passage once for the question, and each option then attends to the result.
    """

    def __init__(self, state_dim: int, scorer: Lazy[OptionScorer]) -> None:
        super().__init__()
        self.scorer = scorer.construct(input_dim=state_dim)

    def forward(self, states: PassageStates, queries: Sequence[Query]) -> Outputs:
        counts = [len(query.options) for query in queries]
        scores = self.scorer(states, counts)
        losses, answers = [], []
        for query, its_scores in zip(queries, scores.split(counts), strict=True):
            log_p = its_scores.log_softmax(dim=0)
            if query.example is not None:
                losses.append(-log_p[query.example.labels[0].offset])
            answers.append(option_answers(query.question.options, log_p.exp().tolist(), query.question.top_k))
        return {"loss": total(losses, scores), "answers": answers}

"""Whatever the text, an archive's answers are slices of it, the best spans there are, and the same in any batch."""

import numpy as np
import pytest
from allennlp.predictors import Predictor
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers import ANY_TEXT

RECORDS = st.fixed_dictionaries({"question": ANY_TEXT, "passage": ANY_TEXT, "top_k": st.integers(1, 4)})


@pytest.fixture(scope="module", params=["tiny_archive", "tiny_match_lstm"])
def predictor(request):
    predictor = Predictor.from_path(request.getfixturevalue(request.param))
    predictor._model.double()  # So that rounding decides no near tie.
    return predictor


@settings(max_examples=40)
@given(st.lists(RECORDS, min_size=2, max_size=4))
def test_a_batch_equals_its_single_questions(predictor, records):
    for record, together in zip(records, predictor.predict_batch_json(records), strict=True):
        alone = predictor.predict_json(record)
        assert together["answers"] == [each | {"score": pytest.approx(each["score"])} for each in alone["answers"]]
        assert all(record["passage"][each["start"] : each["end"]] == each["answer"] for each in alone["answers"])


@pytest.fixture(scope="module")
def bidaf_predictor(tiny_archive):
    return Predictor.from_path(tiny_archive)


@settings(max_examples=60)
@given(ANY_TEXT, ANY_TEXT)
def test_the_answer_is_the_best_of_all_pairs(bidaf_predictor, question, passage):
    answer = bidaf_predictor.predict(question, passage, full_output=True)
    pairs = np.triu(np.outer(answer["span_start_probs"], answer["span_end_probs"]))
    first, last = answer["best_span"]
    assert pairs[first, last] == pytest.approx(pairs.max()) == pytest.approx(answer["score"], rel=1e-4)
    assert answer["answer"] == passage[answer["token_offsets"][first][0] : answer["token_offsets"][last][1]]

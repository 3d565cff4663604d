"""The routes of `bidaf serve`: what they accept, and what they reply."""

import json
import mimetypes
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidaf_plugin import Answerer, InputError
from bidaf_plugin.app.server import jobs
from bidaf_plugin.app.server.replies import Limits
from bidaf_plugin.app.server.routes import make_app
from bidaf_plugin.app.server.schemas import Answer, Error, validate_question
from bidaf_plugin.tasks.question import QUESTION_SCHEMA, parse_question
from tests.app.servers import ASKED, send_in_process, serving


@pytest.fixture(scope="module")
def answerer():
    return Answerer.load(threads=1)


@pytest.fixture(scope="module")
def address():
    with serving("--max-body-bytes", "200000") as (_, address):
        yield address


@pytest.fixture
def client(address):
    with httpx.Client(base_url=address, trust_env=False, timeout=120) as client:
        yield client


def test_one_question_a_batch_health_and_openapi(client):
    assert client.post("/answer", json=ASKED).json()["answer"] == "Ida Marsh"
    good, bad = client.post("/answer", json=[ASKED, {"id": 2}]).json()
    assert good["answer"] == "Ida Marsh" and bad == {"id": 2, "error": '"question" is missing'}
    assert client.get("/health").json()["limits"]["body_bytes"] == 200_000
    assert set(client.get("/openapi.json").json()["paths"]) == {
        "/answer",
        "/search",
        "/excerpt",
        "/folders",
        "/text",
        "/health",
    }
    assert client.post("/answer", content=rb'{"question": "?", "passage": "\ud83d"}').json()["answer"] == "\ud83d"


@pytest.mark.parametrize(
    "body, status, cause",
    [
        (b"", 400, "not valid JSON"),
        (b'{"question": "Zo\xeb"}', 400, "not UTF-8"),
        (b"[" * 100_000, 400, "nested too deeply"),
        (b'{"question": "Who?"}', 422, '"passage" is missing'),
        (b"7", 422, "expected a JSON object"),
        (b"[" + b"1," * 256 + b"1]", 413, "the limit is 256"),
        (b" " * 200_001, 413, "200,000 bytes"),
        ([b" " * 100_001] * 2, 413, "200,000 bytes"),
    ],
    ids=range(8),
)
def test_bad_input_gets_a_4xx_that_names_the_cause(client, body, status, cause):
    response = client.post("/answer", content=iter(body) if isinstance(body, list) else body)
    assert response.status_code == status and cause in response.json()["error"]


def test_32_clients_each_get_their_own_answers(client):
    def ask(year):
        question = {"id": year, "question": "When was it built?", "passage": f"The mill was built in {year}."}
        answer = client.post("/answer", json=question).json()
        return answer["id"], answer["answer"]

    with ThreadPoolExecutor(32) as pool:
        assert list(pool.map(ask, range(1800, 1960))) == [(year, str(year)) for year in range(1800, 1960)]


def test_a_worker_process_answers_as_python_does(client, answerer):
    long = ASKED | {"passage": "Sheep graze on the hill. " * 2000 + ASKED["passage"], "top_k": 3}
    asked = [long, ASKED | {"attention": True}, {"id": "bad"}, ASKED | {"top_k": 2.0}, ASKED | {"full_output": 1}]
    assert not jobs.is_small_question(json.dumps(asked).encode())
    replies = client.post("/answer", json=asked).json()
    assert replies == answerer.answer_batch(asked)
    for model, reply in zip([Answer, Answer, Error, Answer, Answer], replies, strict=True):
        assert model.model_validate(reply).model_dump(mode="json", exclude_unset=True) == reply


@pytest.mark.parametrize(
    "written, echoed",
    [("NaN", None), ("-Infinity", None), ("1e999", None), ('{"a": [NaN, "NaN"]}', {"a": [None, "NaN"]}), ("1.5", 1.5)],
)
def test_an_id_that_json_cannot_hold_comes_back_as_null(client, written, echoed):
    good, bad = f'{{"id": {written}, "note": NaN, {json.dumps(ASKED)[1:]}', f'{{"id": {written}}}'
    for body, status in ((good, 200), (bad, 422), (f"[{good}, {bad}]", 200)):
        response = client.post("/answer", content=body)
        reply = json.loads(response.content, parse_constant=pytest.fail)
        assert response.status_code == status
        assert all(each["id"] == echoed for each in (reply if isinstance(reply, list) else [reply]))


@pytest.mark.parametrize("path", ["/", "/health", "/openapi.json", "/page/page.js"])
def test_head_has_the_headers_of_get_and_no_body(client, path):
    head, get = client.head(path), client.get(path)
    assert (head.status_code, head.content) == (200, b"")
    assert head.headers["content-type"] == get.headers["content-type"]
    assert int(head.headers["content-length"]) == len(get.content)


def test_a_file_name_chooses_the_format_and_appears_in_errors(client):
    def text(body, **params):
        return client.post("/text", content=body, params=params)

    assert text(b"A **bold** word").json() == {"text": "A **bold** word", "warnings": []}
    assert text(b"A **bold** word", name="A.MD").json()["text"].split() == ["A", "bold", "word"]
    refused = text(b"Zo\xeb", name="笔记.txt")
    assert refused.status_code == 400 and "笔记.txt" in refused.json()["error"]
    refused = text(b"a", name="a" * 1001)
    assert refused.status_code == 422 and '"name"' in refused.json()["error"]


_LEAVES = st.sampled_from([None, True, 0, 1, 2.0, 0.5, -1, 1001, 10**400, float("nan"), "", "2", "text", "\ud83d"])
_VALUES = _LEAVES | st.lists(_LEAVES, max_size=2) | st.dictionaries(st.sampled_from(["a", "\ud83d"]), _LEAVES)


@given(st.dictionaries(st.sampled_from([*QUESTION_SCHEMA["properties"], "other", "\ud83d"]), _VALUES, max_size=2))
def test_pydantic_accepts_and_refuses_what_python_does(changes):
    def outcome(parse):
        try:
            question = parse(ASKED | changes)
        except InputError as error:
            return str(error)
        return repr(question).replace("threshold=0,", "threshold=0.0,").replace("threshold=1,", "threshold=1.0,")

    assert outcome(lambda record: parse_question(validate_question(record))) == outcome(parse_question)


def test_openapi_has_the_questions_keys_with_their_bounds_and_resolves_every_reference(client):
    response = client.get("/openapi.json")
    route = response.json()["paths"]["/answer"]["post"]
    question = route["requestBody"]["content"]["application/json"]["schema"]["oneOf"][0]
    assert list(question["properties"]) == [*QUESTION_SCHEMA["properties"], "documents"]
    assert question["required"] == ["question"]
    assert question["properties"]["top_k"]["anyOf"][0] == {"type": "integer", "minimum": 1, "maximum": 1000}
    assert set(route["responses"]) >= {"200", "400", "403", "408", "413", "422", "503"}
    references = {part.partition('"')[0] for part in response.text.split('"$ref":"#/components/schemas/')[1:]}
    assert references == set(response.json()["components"]["schemas"])


def test_the_page_keeps_its_media_types_whatever_the_system_says(answerer):
    expected = {"/page/page.js": "text/javascript", "/page/page.css": "text/css", "/": "text/html"}
    for suffix in (".js", ".css", ".html"):
        mimetypes.add_type("text/plain", suffix)
    app = make_app(answerer, Limits())
    for path, media_type in expected.items():
        assert send_in_process(app, "GET", path).headers["content-type"].startswith(media_type)

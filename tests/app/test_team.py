"""A collection for a team: search, filters, one's own questions, agents and the token."""

import asyncio
import json
import sys
from pathlib import Path

import httpx
import mcp
import pytest

from bidaf_plugin import Answerer, Index, InputError
from tests.app.servers import serving
from tests.helpers import bidaf

MILL = "Who built the mill?"


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    """Sixty files match better than the one in `old`, so a filter after the cut would lose it."""
    docs = tmp_path_factory.mktemp("team") / "docs"
    texts = {f"new/{n}.txt": "Ida Marsh built the mill." for n in range(60)} | {
        "older/dam.txt": "Tom Lee built the dam."
    }
    for name, text in (
        texts | {"old/a.md": "# Past\n\nLong ago, Omar Reed built the first mill.\n\n# End\n\nIt burnt."}
    ).items():
        (docs / name).parent.mkdir(parents=True, exist_ok=True)
        (docs / name).write_text(text)
    Index(docs.with_name("index")).update(docs)
    return docs.with_name("index")


def test_search_and_ask_keep_within_a_folder_however_it_is_spelt(index, capsys):
    for within in ("old", "docs/old/", index.with_name("docs") / "old", "old/a.md"):
        found = json.loads(bidaf(capsys, "search", MILL, "--index", index, "--within", within, "--json")[1])
        assert [each["heading"] for each in found] == ["Past", "End"] and found == Index(index).search(
            MILL, within=within
        )
    assert bidaf(capsys, "ask", MILL, "--index", index, "--within", "old")[1].startswith("Omar Reed\n")
    assert "  | Ida Marsh built the mill.\n" in bidaf(capsys, "search", MILL, "--index", index)[1]
    assert "no document within ol;" in bidaf(capsys, "search", MILL, "--index", index, "--within", "ol")[2]


def test_a_key_that_looks_like_a_filter_is_never_ignored_silently(index):
    answerer = Answerer.load()
    with pytest.warns(UserWarning, match='"folder" is ignored.*"within"'):
        answerer.answer_batch([{"question": MILL, "folder": "old"}], index=Index(index))
    with pytest.raises(InputError, match="cannot go with a passage"):
        answerer.answer(MILL, "Ida built it.", within="old")


def test_one_sheet_serves_predict_score_and_check(index, tmp_path, capsys):
    sheet, answers, report = (tmp_path / each for each in ("q.csv", "a.jsonl", "r.html"))
    rows = [
        "Our questions",
        "ID;Question;Answer;File",
        "1;Who built the dam?;Tom Lee;older\\DAM.txt",
        "2;Who built the dam?;<b>Ana;am.txt",
    ]
    sheet.write_text("\r\n".join(rows), encoding="utf-8-sig")
    assert bidaf(capsys, "predict", sheet, "--index", index, "--output", answers)[0] == 0
    scores = json.loads(bidaf(capsys, "score", sheet, answers, "--report", report)[1])
    assert scores == {"exact_match": 50, "f1": 50, "right_file": 50, "total": 2, "missing": 0}
    assert "<dd>am.txt</dd>" in report.read_text() and "&lt;b&gt;Ana" in report.read_text()
    checked = json.loads(bidaf(capsys, "check", sheet, "--json")[1])
    assert checked["counts"]["questions"] == 2 and not checked["findings"]


def test_an_agent_gets_cited_answers_through_the_sdks_client(index):
    command = mcp.StdioServerParameters(
        command=str(Path(sys.executable).with_name("bidaf")), args=["mcp", "--index", str(index)]
    )

    async def talk():
        async with mcp.stdio_client(command, errlog=sys.__stderr__) as streams, mcp.ClientSession(*streams) as session:
            await session.initialize()
            assert [each.name for each in (await session.list_tools()).tools] == ["ask", "search"]
            calls = [
                ("ask", {"question": MILL, "within": "old"}),
                ("search", {"question": "dam"}),
                ("ask", {"question": " "}),
            ]
            return [await session.call_tool(*each) for each in calls]

    answer, found, refusal = asyncio.run(talk())
    answer = json.loads(answer.content[0].text)
    assert (answer["answer"], answer["line"]) == ("Omar Reed", 3) and "Long ago" in answer["context"]
    assert json.loads(found.content[0].text)["file"].endswith("dam.txt")
    assert refusal.is_error and "is blank" in refusal.content[0].text


def test_the_server_searches_filters_and_reads_on_for_whoever_has_its_token(index, monkeypatch):
    monkeypatch.setenv("BIDAF_TOKEN", "s3cret")
    with (
        serving("--index", index, "--workers", "1") as (_, address),
        httpx.Client(base_url=address, timeout=120) as client,
    ):
        for headers in ({}, {"Authorization": "Bearer s3cre"}, {"Authorization": "Basic s3cret"}):
            replies = [
                client.post(each, json={"question": MILL}, headers=headers)
                for each in ("/answer", "/search", "/text", "/excerpt")
            ]
            assert {each.status_code for each in (*replies, client.get("/folders", headers=headers))} == {401}
        assert client.get("/health").json()["needs_token"] and client.get("/").status_code == 200
        client.headers["Authorization"] = "Bearer s3cret"
        folders = client.get("/folders").json()
        assert [Path(each).name for each in folders] == ["docs", "new", "old", "older"]
        asked = {"question": MILL, "within": folders[2]}
        assert client.post("/search", json=asked).json() == Index(index).search(**asked)
        answer = client.post("/answer", json=asked).json()
        more = client.post("/excerpt", json={"file": answer["file"], "around": answer["context"]}).json()
        assert answer["answer"] == "Omar Reed" and more["after"].split() == ["End", "It", "burnt."]
        assert "no such document" in client.post("/excerpt", json={"file": __file__, "around": "a"}).json()["error"]
        assert "within" in client.post("/answer", json={"question": MILL, "filter": "old"}).json()["warnings"][0]
        assert client.post("/search", json={"question": MILL, "folder": "old"}).status_code == 422


def test_documents_are_not_served_to_a_network_without_a_token_or_consent(index, capsys, monkeypatch):
    def stop(*_):
        raise InputError("it would listen")

    monkeypatch.setattr("bidaf_plugin.app.server.listening.listen", stop)
    monkeypatch.delenv("BIDAF_TOKEN", raising=False)
    command = "serve", "--index", index, "--host", "0.0.0.0"
    assert "BIDAF_TOKEN, or pass --public" in bidaf(capsys, *command)[2]
    assert "it would listen" in bidaf(capsys, *command, "--public")[2]
    monkeypatch.setenv("BIDAF_TOKEN", "s3cret")
    assert "it would listen" in bidaf(capsys, *command)[2]

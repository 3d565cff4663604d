"""Building, updating and searching an index."""

import os
import pickle
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from bidaf_plugin import Index
from bidaf_plugin.retrieval import reading
from tests.helpers import bidaf
from tests.retrieval.indexes import MILL, counts, texts


@pytest.mark.parametrize("file", [None, "a b?#%.index"])
def test_search_finds_english_and_chinese_chunks_with_their_places(docs, file):
    index = Index(file)
    assert index.update(docs) == counts(read=3)
    best, second = index.search("who builds mills", 2)
    assert best["text"] == "Mill\n\nThe mill was built by Ida Marsh." and best["score"] > 0.5 > second["score"]
    assert (best["file"], best["line"], best["heading"]) == ("docs/mill.md", 5, "Mill")
    assert index.search("When was the chapel finished?")[0]["page"] == 1
    assert index.search("谁修建了石桥？", 1)[0]["file"] == "docs/桥.txt"
    assert sorted(os.listdir()) == sorted(["docs", *filter(None, [file])])


def test_an_update_reads_only_what_changed_and_ends_as_a_new_build_does(docs, monkeypatch):
    index = Index("index")
    index.update(docs)
    read, read_document = [], reading.read_document
    monkeypatch.setattr(reading, "read_document", lambda name, *more: read.append(name) or read_document(name, *more))
    (docs / "桥.txt").touch()
    assert index.update(docs) == counts(unchanged=3) and not read

    mill, before = docs / "mill.md", (docs / "mill.md").stat()
    mill.write_text(mill.read_text().replace("Ida Marsh", "Omar Reed"))
    os.utime(mill, ns=(before.st_atime_ns, before.st_mtime_ns))  # The size and the time stay the same.
    (docs / "chapel.pdf").unlink()
    (docs / "dam.html").write_text("<p>Lena Holt designed the dam.")
    assert index.update(docs) == counts(read=2, unchanged=1, removed=1)
    assert read == ["docs/dam.html", "docs/mill.md"]
    (fresh := Index()).update(docs)
    assert texts(index) == texts(fresh) and "Omar Reed" in index.search(MILL)[0]["text"]


def test_moved_files_and_other_spellings_of_a_path_are_not_read_again(docs, tmp_path, monkeypatch, caplog):
    Index("index").update(docs)
    assert Index("index").update(tmp_path / "docs") == counts(unchanged=3)
    assert Index("index").update(docs) == counts(unchanged=3)
    Path("moved").mkdir()
    for name in ("docs", "index"):
        shutil.move(name, "moved")
    assert Index("moved/index").search(MILL)[0]["file"] == str(tmp_path / "moved/docs/mill.md")
    monkeypatch.chdir("moved")
    Path("docs").rename("papers")
    assert Index("index").update("papers") == counts(unchanged=3)
    assert Index("index").search(MILL)[0]["file"] == "papers/mill.md" and not caplog.text


def test_two_files_of_one_name_can_change_places(docs):
    for folder, text in (("a", "One."), ("b", "Two.")):
        (docs / folder).mkdir()
        (docs / folder / "x.txt").write_text(text)
    (index := Index()).update(docs)
    for old, new in ("ac", "ba", "cb"):
        (docs / old).rename(docs / new)
    assert index.update(docs) == counts(unchanged=5) and index.search("one", 1)[0]["file"] == "docs/b/x.txt"


def test_a_source_that_changed_is_said(docs, caplog):
    (index := Index("index")).update(docs)
    (docs / "chapel.pdf").touch()
    assert "stale" not in index.search(MILL)[0] and not caplog.text
    (docs / "mill.md").write_text("It burnt down.")
    assert index.search(MILL)[0]["stale"] == "changed"
    (docs / "mill.md").unlink()
    (docs / "new.txt").write_text("More.")
    assert Index("index").search(MILL)[0]["stale"] == "missing"
    assert "out of date: docs/mill.md is missing, and 1 more" in caplog.text


def test_skipped_files_are_named_in_every_update_but_the_index_itself_is_not(docs, caplog):
    (docs / "cut.pdf").write_bytes(b"%PDF-1.4")
    for expected in (counts(read=3, skipped=1), counts(unchanged=3, skipped=1)):
        caplog.clear()
        assert Index(docs / "index").update(docs) == expected
        assert len(caplog.messages) == 1 and "skipped docs/cut.pdf" in caplog.text


def test_every_skipped_file_is_counted(docs, caplog):
    for name in ("a.png", "b.exe", "c.zip"):
        (docs / name).write_bytes(b"\0")
    (docs / "cut.pdf").write_bytes(b"%PDF-1.4")
    assert Index().update(docs) == counts(read=3, skipped=4) and caplog.text.count("skipped docs/") == 4


def test_other_files_are_neither_overwritten_nor_searched(docs, capsys):
    with closing(sqlite3.connect("other.db")) as other:
        other.execute("CREATE TABLE mine (a)")
    Path("notes").write_text("Mine.")
    Index("newer").update(docs)
    with closing(sqlite3.connect("newer")) as newer:
        newer.execute("PRAGMA user_version = 99")
    Index("cut").update(docs)
    os.truncate("cut", 9_000)
    causes = {"other.db": "not an index", "notes": "not an index", "newer": "format 99", "cut": "build it again"}
    for name, cause in causes.items():
        content = Path(name).read_bytes()
        for command in (["index", docs, "--output", name], ["ask", MILL, "--index", name]):
            status, _, error = bidaf(capsys, *command)
            assert status == 1 and cause in error and Path(name).read_bytes() == content
    assert "one of the inputs" in bidaf(capsys, "index", docs, "--output", docs / "mill.md")[2]
    assert "no such index" in bidaf(capsys, "ask", MILL, "--index", "none")[2]
    Path("empty").mkdir()
    assert "no document" in bidaf(capsys, "index", "empty", "--output", "none")[2] and not Path("none").exists()


def test_several_processes_build_the_same_index_as_one(docs, monkeypatch):
    monkeypatch.setattr(reading, "_PARALLEL_BYTES", 0)
    one, two = Index(), Index()
    assert one.update(docs) == two.update(docs, workers=2) and one.search(MILL) == two.search(MILL)


def test_an_index_in_a_file_can_be_pickled(docs):
    (index := Index("index")).update(docs)
    assert pickle.loads(pickle.dumps(index)).search(MILL) == index.search(MILL)
    with pytest.raises(TypeError, match="give it a file"):
        pickle.dumps(Index())

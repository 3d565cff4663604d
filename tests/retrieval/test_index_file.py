"""An index's file: what it reveals, and what kills, races and damage do to it."""

import os
import random
import shutil
import sqlite3
import stat
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from bidaf_plugin import Answerer, Index, InputError
from bidaf_plugin.documents import collection
from bidaf_plugin.retrieval import database, reading
from bidaf_plugin.retrieval import index as index_module
from tests.helpers import ROOT
from tests.retrieval.indexes import MILL, counts, crash_on_the_mill, names, texts


def everything_in(index):
    """The file's bytes, and whatever can be inflated from any place in them."""
    content = found = Path(index).read_bytes()
    with closing(sqlite3.connect(index)) as connection:
        found += b"".join(zlib.decompress(row[0]) for row in connection.execute("SELECT content FROM documents"))
    for start in (n for n in range(len(content)) if content[n : n + 2] == b"x\x01"):
        try:
            found += zlib.decompressobj().decompress(content[start : start + 200])
        except zlib.error:
            continue
    return found.lower()


@pytest.mark.parametrize("how", ["deleted", "edited", "removed", "excluded"])
def test_no_word_of_a_dropped_text_stays_in_the_file(docs, how):
    (secret := docs / "pay.txt").write_text("The zyxwvut bonus.\n\n" * 500)
    (index := Index("i")).update([secret, docs] if how == "removed" else docs)
    assert b"zyxwvut" in everything_in("i")
    if how == "removed":
        index.remove(secret)
    else:
        secret.unlink() if how == "deleted" else secret.write_text("No bonus.") if how == "edited" else None
        index.update(exclude=["pay.*"] * (how == "excluded"))
    assert b"xwvut" not in everything_in("i") and sorted(os.listdir()) == ["docs", "i"]


@pytest.mark.parametrize(
    "name, source",
    [
        (
            "a.md",
            "---\nkey: zyxa\n---\n<!-- zyxb\nbuilt it -->\n[It](zyxc) `<!-- a -->`\n\nZo&euml; **Ma**rsh built it.",
        ),
        (
            "a.html",
            "<script>zyxa</script><p hidden>zyxb</p>\n<!-- built it --><a href=zyxc>It</a>\n"
            "Zo&euml; <b>Ma</b>rsh built it.",
        ),
    ],
)
def test_text_that_a_reader_does_not_see_is_not_kept_and_citations_stay(tmp_path, name, source):
    (tmp_path / name).write_text(source)
    (index := Index(tmp_path / "i")).update(tmp_path / name)
    assert b"zyx" not in (kept := everything_in(tmp_path / "i")) and b"it -->" not in kept
    indexed, direct = (Answerer.load().ask("Who built it?", each, threshold=0) for each in (index, tmp_path / name))
    assert indexed == direct and source[indexed["start"] : indexed["end"]].startswith("Zo&euml; ")


@pytest.mark.parametrize(
    "path, mode, expected",
    [
        ("docs/mill.md", 0o644, 0o644),
        ("docs/mill.md", 0o640, 0o640),
        ("docs/mill.md", 0o600, 0o600),
        ("docs", 0o700, 0o600),
    ],
)
@pytest.mark.parametrize("is_new", [True, False])
def test_the_index_is_no_more_readable_than_its_documents(docs, path, mode, expected, is_new):
    old = os.umask(0o022)
    try:
        if not is_new:
            Index("i").update(docs)
        os.chmod(path, mode)
        Index("i").update(docs)
    finally:
        os.umask(old)
    assert stat.S_IMODE(os.stat("i").st_mode) == expected


def test_a_link_out_of_the_folder_is_named_and_not_read(docs, caplog):
    Path("private.txt").write_text("Secret.")
    (docs / ".env").write_text("Secret.")
    for name, target in (("out.txt", "../private.txt"), ("hidden.txt", ".env"), ("same.md", "mill.md")):
        (docs / name).symlink_to(target)
    assert Index().update(docs) == counts(read=3, skipped=2)
    assert "skipped docs/out.txt: a link that leads out" in caplog.text and "docs/hidden.txt" in caplog.text
    assert len(list(collection.read_documents(["docs"], print))) == 3
    assert Index().update(docs / "out.txt") == counts(read=1)


HALFWAY = """
import sys
from bidaf_plugin import Index
from bidaf_plugin.retrieval import updating
insert = updating.insert
def halfway(connection, *entry):
    connection.execute("PRAGMA cache_size = 1")  # So the changes reach the disk.
    insert(connection, *entry)
    print("waiting", flush=True)
    sys.stdin.readline()
updating.insert = halfway
Index("index").update("docs")
"""


def halfway():
    update = subprocess.Popen([sys.executable, "-c", HALFWAY], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert update.stdout.readline() == b"waiting\n"
    return update


@pytest.mark.parametrize("is_killed", [True, False])
def test_others_read_the_old_index_during_an_update_and_after_it_is_killed(docs, is_killed):
    (index := Index("index")).update(docs)
    old = texts(index)
    (docs / "mill.md").write_text("The mill was built by Omar Reed.\n\n" * 5_000)
    with halfway() as update, index._database.reading() as reader:
        assert texts(index) == old and reader.execute("SELECT count(*) FROM chunks").fetchone()[0] == len(old)
        assert [stat.S_IMODE(each.stat().st_mode) for each in Path().glob(".partial-*")] == [0o600]
        update.kill() if is_killed else update.stdin.close()
        update.wait()
    assert ("Ida Marsh" if is_killed else "Omar Reed") in index.search(MILL, 1)[0]["text"]
    assert Path("index").read_bytes()[18:20] == b"\1\1", "a write-ahead log needs the right to write"
    assert index.update(docs)["read"] == is_killed and sorted(os.listdir()) == ["docs", "index"]


def test_a_killed_first_build_leaves_nothing_after_the_next(docs):
    with halfway() as update:
        update.kill()
    assert list(Path().glob(".partial-*")) and Index("index").update(docs) == counts(read=3)
    assert sorted(os.listdir()) == ["docs", "index"]


def test_of_two_first_builds_the_second_waits_or_fails(docs, monkeypatch):
    Path("dam.txt").write_text("Lena Holt designed the dam.")
    with halfway() as first, ThreadPoolExecutor() as pool:
        monkeypatch.setattr(database, "_WAIT_SECONDS", 0.1)
        with pytest.raises(InputError, match="another update is running"):
            Index("index").update("dam.txt")
        monkeypatch.setattr(database, "_WAIT_SECONDS", 120)
        second = pool.submit(Index("index").update, "dam.txt")
        first.stdin.close()
    assert first.returncode == 0 and second.result() == counts(read=1) and len(names(Index("index"))) == 4


def test_an_index_of_format_1_that_was_left_with_a_log_opens_and_loses_it(docs):
    shutil.copy(ROOT / "fixtures/stored/index_1/town.index", "i")
    before = texts(Index("i"))
    with closing(sqlite3.connect("i")) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
    assert texts(Index("i")) == before and sorted(os.listdir()) == ["docs", "i"]
    with closing(sqlite3.connect("i", isolation_level=None)) as connection:
        connection.execute("UPDATE files SET warnings = '[\"logged\"]'")
        assert Path("i-wal").stat().st_size and Index("i").update(docs)["read"] == 3
    assert sorted(os.listdir()) == ["docs", "i"] and Path("i").read_bytes()[18] == 1
    assert b"logged" in Path("i").read_bytes() and set(before) <= set(texts(Index("i")))


def test_a_flipped_bit_anywhere_gives_a_result_or_a_clear_error(docs, monkeypatch):
    monkeypatch.setattr(index_module, "BundledReranker", lambda: None)
    (docs / "cut.pdf").write_bytes(b"%PDF")
    Index("i").update(docs)
    chance, refused = random.Random(0), 0
    for original in (Path("i").read_bytes(), (ROOT / "fixtures/stored/index_1/town.index").read_bytes()):
        for place in chance.sample([n for n, byte in enumerate(original) if byte], 400):
            damaged = bytearray(original)
            damaged[place] ^= 1 << chance.randrange(8)
            Path("damaged").write_bytes(damaged)
            try:
                Index("damaged").search(MILL)
                Index("damaged").remove("docs")
            except InputError as error:
                refused += "delete it and build it again" in str(error)
    assert refused > 100


def test_no_fault_in_a_reader_stops_a_build(docs, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        patch.setattr("bidaf_plugin.documents.formats.markdown._render", lambda _: 1 / 0)
        assert Index().update(docs) == counts(read=2, skipped=1) and "be read (Zero" in caplog.text
    monkeypatch.setattr(reading, "_PARALLEL_BYTES", 0)
    monkeypatch.setattr(reading, "read_entry", crash_on_the_mill)
    monkeypatch.syspath_prepend(ROOT)
    assert Index().update(docs, workers=2) == counts(read=2, skipped=1) and "mill.md: the process" in caplog.text

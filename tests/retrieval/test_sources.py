"""An index follows its sources, and loses none by accident."""

import os
import shutil
from pathlib import Path

import pytest

from bidaf_plugin import Index, InputError
from bidaf_plugin.documents.selection import Selection
from tests.helpers import bidaf
from tests.retrieval.indexes import MILL, counts, names, texts

ALL = ["docs/chapel.pdf", "docs/mill.md", "docs/桥.txt"]


def write(name, text="Lena Holt designed the dam."):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def test_sources_are_added_listed_refreshed_and_removed(docs, capsys):
    def index(*arguments):
        status, output, errors = bidaf(capsys, "index", *arguments, "--output", "i")
        return output if status == 0 else errors

    write("more/dam.txt")
    assert "no such index" in index() and "no such index" in index("--remove", "docs") and not Path("i").exists()
    index("docs")
    write("docs/new.txt")
    assert index("more") == "i: 1 read, 0 unchanged, 0 skipped, 0 removed\n"
    assert names(Index("i")) == [*ALL, "more/dam.txt"] and index("--list") == "docs\nmore\n"
    assert index() == "i: 1 read, 4 unchanged, 0 skipped, 0 removed\n"
    assert "dosc: no such file" in index("more", "dosc") and "not one of" in index("--remove", "dosc")
    assert "use --exclude" in index("--remove", "docs/mill.md") and "on their own" in index("more", "--list")
    assert index("--remove", "./docs/") == "i: 0 read, 0 unchanged, 0 skipped, 4 removed\n"
    assert index("--list") == "more\n" and names(Index("i")) == ["more/dam.txt"]


def test_a_source_inside_another_is_held_once(docs):
    write("docs/sub/dam.txt")
    (index := Index()).update(docs / "sub")
    assert index.update([docs, docs / "mill.md"]) == counts(read=3, unchanged=1)
    assert index.remove(docs) == counts(removed=2) and names(index) == ["docs/mill.md", "docs/sub/dam.txt"]


def test_exclusions_are_remembered_and_can_be_taken_back(docs, capsys):
    write("docs/drafts/old/a.txt"), write("more/b.PDF"), write("more/c.txt")
    (index := Index("i")).update(docs)
    assert index.update(exclude=["drafts", "*.pdf"]) == counts(unchanged=2, removed=2)
    assert Index("i").update("more") == counts(read=1) and Index("i").update() == counts(unchanged=3)
    assert bidaf(capsys, "index", "--list", "--output", "i")[1] == "docs\nmore\n--exclude drafts\n--exclude *.pdf\n"
    assert index.update(include="drafts")["read"] == 1


@pytest.mark.parametrize(
    "glob, expected",
    [
        *((each, True) for each in ("*.TXT", "a", "a/", "a/*", "docs/a", "./docs/a/**", "**/b/*", "docs/**/c.txt")),
        *((each, False) for each in ("home", "*om*", "b/a", "c", "", "a/c.txt")),
    ],
)
def test_a_glob_matches_inside_its_source_only(glob, expected):
    assert Selection(exclude=(glob,)).excludes("/home/docs/a/b/c.txt", "/home/docs") == expected


@pytest.mark.parametrize("state", ["is missing", "holds no document", "cannot be read"])
@pytest.mark.parametrize("paths", [None, ["docs", "more"]])
def test_a_source_that_cannot_be_reached_keeps_its_documents(docs, state, paths, monkeypatch):
    write("more/dam.txt")
    (index := Index("i")).update([docs, "more"])
    write("more/new.txt")
    if state == "cannot be read":  # A mode would not stop root.
        scandir = os.scandir

        def refusing(folder):
            if folder == "docs":
                raise PermissionError(13, "Permission denied", folder)
            return scandir(folder)

        monkeypatch.setattr(os, "scandir", refusing)
    else:
        shutil.rmtree(docs)
        if state == "holds no document":
            docs.mkdir()
    with pytest.raises(InputError, match=f"docs {state}.*keeps those documents.*--remove"):
        index.update(paths)
    assert names(index) == [*ALL, "more/dam.txt", "more/new.txt"]
    assert index.update("more") == counts(unchanged=2) and index.remove("docs") == counts(removed=3)


@pytest.mark.parametrize("was_mounted", [True, False])
def test_an_emptied_folder_inside_a_source_is_kept_if_it_was_a_mount_point(docs, was_mounted, monkeypatch):
    write("docs/share/dam.txt")
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "ismount", lambda path: was_mounted and path.endswith("share"))
        (index := Index("i")).update(docs)
    Path("docs/share/dam.txt").unlink()
    for _ in range(2 * was_mounted):
        with pytest.raises(InputError, match="docs/share holds no document"):
            index.update()
    assert index.update(exclude=["share"] * was_mounted)["removed"] == 1


def test_a_file_that_can_no_longer_be_read_is_kept(docs, monkeypatch):
    (index := Index("i")).update(docs)
    monkeypatch.setattr(os, "access", lambda path, mode: not str(path).endswith("mill.md"))
    with pytest.raises(InputError, match=r"docs/mill\.md cannot be read"):
        index.update()
    assert names(index) == ALL


@pytest.mark.parametrize("move", [shutil.copytree, shutil.move])
@pytest.mark.parametrize("place", ["team.index", "indexes/team.index"])
@pytest.mark.parametrize("built", ["absolute", "from outside", "from inside"])
def test_an_index_follows_the_documents_that_moved_with_it(tmp_path, monkeypatch, caplog, move, place, built):
    write(tmp_path / "p/docs/mill.txt", "Ida Marsh built the mill.")
    monkeypatch.chdir(tmp_path / "p" if built == "from inside" else tmp_path)
    top = {"absolute": tmp_path / "p", "from outside": Path("p"), "from inside": Path()}[built]
    Index(top / place).update(top / "docs")
    monkeypatch.chdir(tmp_path)
    move("p", "deeper/q") if move is shutil.copytree else (os.mkdir("deeper"), move("p", "deeper/q"))
    index = Index(f"deeper/q/{place}")
    assert index.search(MILL)[0]["file"] == str(tmp_path / "deeper/q/docs/mill.txt") and not caplog.text
    write("deeper/q/docs/mill.txt", "Omar Reed built the mill.")
    assert index.search(MILL)[0]["stale"] == "changed"
    assert index.update() == counts(read=1) and texts(index) == ["Omar Reed built the mill."]


def test_an_index_that_moved_alone_keeps_its_documents(docs, caplog):
    Index("i").update(docs)
    write("elsewhere/docs/other.txt")
    for folder in ("bare", "elsewhere"):
        Path(folder).mkdir(exist_ok=True)
        index = Index(shutil.copy("i", folder))
        assert index.search(MILL)[0]["file"] == "docs/mill.md" and index.update() == counts(unchanged=3)
        assert ("still follows" in caplog.text) == (folder == "elsewhere")


@pytest.mark.parametrize("output", ["docs/mill.md", "link.md", "docs/later.txt"])
def test_predict_does_not_overwrite_a_document_of_its_index(docs, capsys, output):
    Index("i").update(docs)
    write("docs/later.txt"), write("q.jsonl", '{"question": "Who?"}')
    os.symlink("docs/mill.md", "link.md")
    before = Path(output).read_bytes()
    status, _, error = bidaf(capsys, "predict", "q.jsonl", "--index", "i", "--output", output)
    assert status == 1 and "one of the inputs" in error and Path(output).read_bytes() == before

"""Which format reads a file, and what is said of other kinds."""

import gzip
import io
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from bidaf_plugin.documents.collection import read_documents
from bidaf_plugin.documents.formats import format_by_content
from bidaf_plugin.documents.selection import Selection
from bidaf_plugin.errors import InputError


def zipped(member, content=""):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(member, content)
    return file.getvalue()


@pytest.mark.parametrize(
    "content, name, expected",
    [
        (b"# Mill\n\nBy **Ida**.", None, "Markdown"),
        (b"# Mill\n\nBy **Ida**.", "a.TXT", "text"),
        (b"# Mill\n\nBy **Ida**.", "a.cfg", "text"),
        (b"# 1 is the mill", None, "text"),
        (b"By *Ida*.", "a.md", "Markdown"),
        (b"\xef\xbb\xbf<!-- saved -->\n<!DOCTYPE HTML>\n# a", None, "HTML"),
        (b"%PDF-1.7", "a.txt", "PDF"),
        *(("Zoë ran.".encode(codec), None, "text") for codec in ("utf-16", "utf-16-be", "utf-32", "utf-32-le")),
    ],
)
def test_the_signature_comes_before_the_name_and_the_name_before_a_guess(content, name, expected):
    assert format_by_content(content, name).name == expected


@pytest.mark.parametrize(
    "content, name, kind",
    [
        (b"\x89PNG\r\n\x1a\n\0\0", None, "a PNG image"),
        (b"\xff\xd8\xff\xe0\0", "a.txt", "a JPEG image"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "a.docx", "password-protected Word"),
        (b"{\\rtf1 Ida}", None, "an RTF document"),
        (zipped("xl/workbook.bin"), None, "a binary Excel workbook"),
        (zipped("mimetype", "application/vnd.oasis.opendocument.text"), None, "an OpenDocument file"),
        (zipped("a.txt"), None, "a zip archive"),
        (b"\x7fELF\2\1\1\0\xff", None, "a binary file"),
        (b"", "a.odp", "an OpenDocument file"),
    ],
    ids=range(9),
)
def test_another_kind_of_file_is_refused_by_its_kind(read, content, name, kind):
    with pytest.raises(InputError, match=f"{kind}.*, which is not a format that can be read"):
        read(content, name)


def test_a_folder_may_hold_gzipped_documents(tmp_path):
    (tmp_path / "a.md.gz").write_bytes(gzip.compress(b"By *Ida*."))
    (tmp_path / "b.html").write_text("<script>a()</script>")
    (tmp_path / "c.rtf").touch()
    warnings = []
    assert [each.text for each in read_documents([str(tmp_path)], warnings.append)] == ["By Ida.\n"]
    assert "b.html: holds no text" in warnings[0] and "c.rtf: an RTF document" in warnings[1]


def test_a_readme_is_read_and_source_code_only_on_request(tmp_path):
    for name in ("README", "ChangeLog.old", "readme.png", "a.py", "a.log", "settings.ini"):
        (tmp_path / name).write_text("# Mill\n\nBy **Ida**.")

    def found(*paths, **selection):
        documents = read_documents(map(str, paths), lambda _: None, Selection(**selection))
        return {Path(each.name).name: each.text for each in documents}

    assert found(tmp_path) == dict.fromkeys(("ChangeLog.old", "README"), "Mill\n\nBy Ida.\n")
    assert found(tmp_path, include=("*.log",), exclude=("README",)).keys() == {"ChangeLog.old", "a.log"}
    assert found(tmp_path / "a.py") == {"a.py": "# Mill\n\nBy **Ida**."}


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.html", "a.csv", "a.adoc"])
def test_another_encoding_is_refused_until_it_is_named(read, name):
    with pytest.raises(InputError, match=rf"{name}, line 1: not UTF-8.*--encoding"):
        read("Zoë’s".encode("cp1252"), name)
    for codec in ("cp1252", "utf-8"):
        assert read("Zoë’s".encode(codec), name, encoding="cp1252").text.startswith("Zoë’s")
    with pytest.raises(InputError, match="neither UTF-8 nor gb18030"):
        read(b"\xff ", name, encoding="gb18030")


def test_only_what_a_file_needs_is_imported():
    libraries = {"openpyxl", "pptx", "pypdfium2", "comrak", "lxml", "cssselect2", "tinycss2"}
    script = "import sys; from bidaf_plugin import Index; Index().update('fixtures/notes.txt'); print(*sys.modules)"
    assert not libraries & set(subprocess.check_output([sys.executable, "-c", script], text=True).split())

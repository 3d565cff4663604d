"""Compares the text that we read from real files with that of pdftotext, Chromium and pandoc.

mkdir debs && cd debs && apt-get download PACKAGES && for each in *.deb; do dpkg-deb -x $each ../unpacked; done
python -m benchmarks.reading unpacked --output runs/reading

PACKAGES, from Debian 12: apache2-doc bzip2-doc debian-faq debian-reference-en debian-reference-zh-cn
developers-reference docker-doc fontconfig git-doc gnuplot-doc golang-github-prometheus-client-golang-dev libtasn1-doc
maint-guide nodejs-doc npm postgresql-doc-15 prometheus python3.11-doc r-cran-matrix r-cran-rcpp r-cran-sandwich
r-cran-survival r-cran-zoo r-doc-html r-doc-pdf rclone shared-mime-info sqlite3-doc texlive-latex-base-doc

The DOCX files are made from HTML and Markdown files, by LibreOffice. Each distinct number counts once in a file, list
numbers aside. A word is lacking if our text has it nowhere.
"""

import argparse
import gzip
import json
import re
import shutil
import subprocess
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from bidaf_plugin.documents.collection import read_document
from bidaf_plugin.documents.document import Document
from bidaf_plugin.errors import InputError
from bidaf_plugin.text.tokens import UNSPACED

_FILES = {".pdf": 60, ".html": 100, ".md": 100, ".docx": 60}
_BYTES = range(2_000, 600_000)
_NUMBER = re.compile(r"[0-9]+")
_WORD = re.compile(rf"[{UNSPACED}]|[^\W\d_{UNSPACED}]+")
# innerText leaves out closed details, and sections that are only laid out once a person scrolls to them.
_VISIBLE_TEXT = """() => {
    for (const each of document.querySelectorAll('details')) each.open = true;
    for (const each of document.querySelectorAll('section')) each.style.contentVisibility = 'visible';
    return document.body.innerText.replaceAll('\\u200b', '');
}"""


class Comparison(NamedTuple):
    """`only_ours` has each number that the other reader lacks, with the text around it."""

    numbers: int
    only_ours: dict[str, str]
    their_words: int
    lacking: Counter[str]


def compare(document: Document, theirs: str) -> Comparison:
    """The numbers of lists are left out, since Chromium's text has none."""
    ours = "\n".join(document.text[block.start : block.end] for block in document.blocks)
    known, numbers = set(_NUMBER.findall(theirs)), {each[0]: each for each in _NUMBER.finditer(ours)}
    only_ours = {
        text: ours[max(0, at.start() - 40) : at.end() + 30] for text, at in numbers.items() if text not in known
    }
    our_words, their_words = (
        Counter(_WORD.findall(unicodedata.normalize("NFKC", each).lower())) for each in (document.text, theirs)
    )
    lacking = Counter({word: count for word, count in their_words.items() if word not in our_words})
    return Comparison(len(numbers), only_ours, their_words.total(), lacking)


@contextmanager
def other_readers() -> Iterator[Callable[[Path], str]]:
    """Gives the independent reader's text of a file. The browser runs no script, and loads only local files."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(java_script_enabled=False, offline=True, viewport={"width": 1280, "height": 800})
        page.route(re.compile("^(?!file:)"), lambda route: route.abort())

        def read(path: Path) -> str:
            if path.suffix == ".pdf":
                return _output("pdftotext", "-cropbox", path, "-")
            if path.suffix == ".html":
                page.goto(path.resolve().as_uri())
            else:
                source = "docx" if path.suffix == ".docx" else "gfm+yaml_metadata_block"
                page.set_content(_output("pandoc", "--from", source, "--to", "html", "--mathml", "--wrap=none", path))
            return str(page.evaluate(_VISIBLE_TEXT))

        yield read
        browser.close()


def _output(*command: Any) -> str:
    return subprocess.run(command, capture_output=True, check=True).stdout.decode(errors="replace")


def _chosen(folder: Path, suffix: str, count: int) -> list[Path]:
    """As many from each package as it has, up to an equal share, and evenly spaced. Gzipped ones are unpacked."""
    for packed in folder.rglob(f"*{suffix}.gz"):
        if not packed.is_symlink():
            packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))
    by_package: dict[tuple[str, ...], list[Path]] = {}
    for path in sorted(folder.rglob(f"*{suffix}")):
        if path.is_file() and not path.is_symlink() and path.stat().st_size in _BYTES:
            by_package.setdefault(path.relative_to(folder).parts[:4], []).append(path)
    share = next(
        n for n in range(1, count + 1) if n == count or sum(min(n, len(each)) for each in by_package.values()) >= count
    )
    return [path for paths in by_package.values() for path in paths[:: max(1, len(paths) // share)][:share]]


def _as_docx(sources: Sequence[Path], folder: Path) -> list[Path]:
    """Without their images, which LibreOffice would fetch."""
    folder.mkdir(parents=True, exist_ok=True)
    pages = [folder / f"{number:03}-{path.stem}.html" for number, path in enumerate(sources)]
    for source, page in zip(sources, pages, strict=True):
        markup = (
            source.read_text(errors="replace") if source.suffix == ".html" else _output("pandoc", "-f", "gfm", source)
        )
        page.write_text(
            '<meta charset="utf-8">' + re.sub(r"(?i)<(?:img|link|iframe|object|embed|\?xml)\b[^>]*>", "", markup)
        )
    if missing := [page for page in pages if not page.with_suffix(".docx").exists()]:
        _output(
            "soffice",
            "--headless",
            "--infilter=HTML (StarWriter)",
            "--convert-to",
            "docx",
            "--outdir",
            folder,
            *missing,
        )
    return [page.with_suffix(".docx") for page in pages]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="the unpacked packages")
    parser.add_argument(
        "--output", type=Path, required=True, help="gets the DOCX files, the others' texts and details.json"
    )
    arguments = parser.parse_args()
    files = {suffix: _chosen(arguments.folder, suffix, count) for suffix, count in _FILES.items() if suffix != ".docx"}
    sources = [*files[".html"], *files[".md"]]
    files[".docx"] = _as_docx(sources[:: len(sources) // _FILES[".docx"]], arguments.output / "docx")
    details: dict[str, Any] = {}
    print("| Format | Files | Our numbers | Only ours | Their words | That we lack |\n|---|--:|--:|--:|--:|--:|")
    with other_readers() as read:
        for suffix, paths in files.items():
            found = []
            for path in paths:
                kept = arguments.output / f"{'-'.join(path.parts[-4:])}.txt"
                try:
                    if not kept.exists():
                        kept.write_text(read(path), encoding="utf-8", errors="replace")
                    found.append(compare(read_document(str(path), lambda _: None), kept.read_text(encoding="utf-8")))
                except (InputError, subprocess.CalledProcessError) as error:
                    details[str(path)] = {"error": str(error)}
                    continue
                details[str(path)] = {
                    "only ours": found[-1].only_ours,
                    "lacking": dict(found[-1].lacking.most_common()),
                }
            numbers, only_ours, words, lacking = map(
                sum, zip(*((a, len(b), c, d.total()) for a, b, c, d in found), strict=True)
            )
            cells = (
                suffix,
                f"{len(found)} of {len(paths)}",
                f"{numbers:,}",
                only_ours,
                f"{words:,}",
                f"{lacking / words:.2%}",
            )
            print("|", " | ".join(map(str, cells)), "|")
    (arguments.output / "details.json").write_text(json.dumps(details, indent=1))


if __name__ == "__main__":
    main()

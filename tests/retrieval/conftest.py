from pathlib import Path

import pytest

from tests.helpers import write_pdf


@pytest.fixture
def docs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("docs").mkdir()
    Path("docs/mill.md").write_text("# Town\n\nIt is small.\n\n## Mill\n\nThe mill was built by **Ida Marsh**.\n")
    Path("docs/桥.txt").write_text("石桥是王芳在1932年修建的。\n\n", encoding="utf-8")
    write_pdf(tmp_path / "docs/chapel.pdf", "A history of the town.", "The chapel was finished in 1410.")
    return Path("docs")

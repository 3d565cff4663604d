"""The manual's quick examples run as they are written, but for shorter training, and its links lead somewhere."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import _jsonnet
import pytest

from bidaf_plugin.app.cli import make_parser
from tests.helpers import ROOT, allennlp, bidaf, executable

PAGES = sorted(path.relative_to(ROOT).as_posix() for path in [*ROOT.glob("*.md"), *ROOT.glob("[dm]*s/*.md")])
# The commands that are only parsed, and why. Nor are those of `pip`, `make`, `curl` and `python -m` run.
NOT_RUN = {
    r"_squad|v1\.1\.json|babi-data|MCTest|RACE/|cmrc|cloze-data|cloze_cnn": "needs a real corpus",
    r"experiments/(accurate|chinese_joint)": "needs the files that a recipe writes",
    r"chinese-training|theirs|converted": "needs the user's own files",
    r"hf://": "downloads a model; test_hugging_face.py has local ones",
    r"bidaf (serve|mcp)": "runs until it is stopped; test_server.py and test_team.py start it",
    r"bidaf setup": "installs packages; `.ci/run` runs it",
    r"distributed": "test_distributed.py has it",
    r"my_parts": "test_own_package.py has it",
}
SHORTER = {"dataset_reader.max_instances": 12, "validation_dataset_reader.max_instances": 4, "trainer.num_epochs": 1}


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def examples(page):
    """(language, code) in the page's order. An indented block holds commands, which may go on in deeper lines."""
    pattern = r"^```(\w+)\n(.*?)^```|^    (\S[^\n]*(?:\n     [^\n]*)*)"
    for language, code, commands in re.findall(pattern, text_of(page), re.MULTILINE | re.DOTALL):
        yield from [(language, code)] if language else (("shell", each) for each in commands.split(" && "))


def words_and_scores(text):
    parts = re.split(r'(?:(?<=score )|(?<=": ))(\d+\.\d+)', text)
    return parts[::2], list(map(float, parts[1::2]))


def run_command(code, capsys):
    program, *arguments = shlex.split(code.replace("\\\n", ""), comments=True)
    program, is_quick = Path(program).name, not any(re.search(each, code) for each in NOT_RUN)
    if program == "bidaf":
        make_parser().parse_args(arguments)
        if is_quick:
            status, output, errors = bidaf(capsys, *arguments)
            assert status == 0, errors
            return output
    if program == "allennlp" and is_quick:
        if arguments[0] == "train":
            arguments += [] if "-o" in arguments else ["-o", "{}"]
            arguments[arguments.index("-o") + 1] += f" + {json.dumps(SHORTER)}"
        if "bundled/" in code:  # Its output is shown, and only the real command leaves out the log.
            return executable(*arguments).stdout.strip() + "\n"
        allennlp(*arguments)
    return ""


@pytest.mark.parametrize("page", PAGES)
def test_the_quick_examples_run(page, tiny_archive, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert bidaf(capsys, "init")[0] == 0
    for folder in ("models", "bidaf_plugin"):
        Path(folder).symlink_to(ROOT / folder)
    for name in ("demo", "a", "b", "c"):  # What `make train` leaves, and an ensemble's members.
        Path("runs", name).mkdir(parents=True)
        shutil.copy(tiny_archive, Path("runs", name))
    names, printed = {}, ""
    for language, code in examples(page):
        if language == "shell":
            printed = run_command(code, capsys)
        elif language == "text" and printed:
            # The last digit of an int8 model's score depends on the processor.
            (words, scores), (shown_words, shown_scores) = map(words_and_scores, (printed, code))
            if code.endswith("...\n"):
                shown_words[-1] = shown_words[-1].removesuffix("...\n")
                words, scores = words[: len(shown_words)], scores[: len(shown_scores)]
                words[-1] = words[-1][: len(shown_words[-1])]
            assert words == shown_words and scores == pytest.approx(shown_scores, abs=0.021)
        elif language == "python" and "register(" not in code and "Format(" not in code:
            exec(code, names)
        elif language == "jsonnet" and not code.startswith("// my_"):
            assert "model" in json.loads(_jsonnet.evaluate_snippet("example", code))
        elif language == "json":
            assert "question" in json.loads(code)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files_and_headings(page):
    for target, _, anchor in (link.partition("#") for link in re.findall(r"\]\((?!https?:)(.*?)\)", text_of(page))):
        path = (ROOT / page).parent / target if target else ROOT / page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(path), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_the_new_format_of_the_contributing_page_is_one_file(tmp_path):
    package = shutil.copytree(ROOT / "bidaf_plugin", tmp_path / "bidaf_plugin")
    for _, code in examples("docs/contributing.md"):
        if code.startswith("# bidaf_plugin/"):
            (package / code.partition("\n")[0].removeprefix("# bidaf_plugin/")).write_text(code)
    (tmp_path / "data.qa").write_text("P: Ida ran home.\nQ: Who ran?\nA: Ida\n\nP: Tom sat.\nQ: Who sat?\nA: Tom\n")
    script = "from bidaf_plugin.app.cli import main; main(['predict', 'data.qa', '--model', 'fast'])"
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert [json.loads(line)["answer"] for line in result.stdout.splitlines()] == ["Ida", "Tom"]

"""No command writes over what it reads, and one bad file does not hide the others."""

import json
import os
import shlex
import signal
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pytest

from bidaf_plugin.app import cli
from bidaf_plugin.readers import bundled

ROOT = Path(__file__).resolve().parents[2]
FAST = "--model fast --threads 1"
EXPLAIN = "explain --question Who? --passage-file p.html"
STUDY = f"study --recipe '{ROOT}/experiments/small.jsonnet' --only bidaf --seeds 1"


def question(name):
    return json.dumps({"id": name, "question": "Who ran?", "context": f"{name} ran home.", "answer": name}) + "\n"


def answers(text):
    return [each.get("answer", each.get("error")) for each in map(json.loads, text.splitlines())]


def contents():
    """All but what libraries keep in the home folder."""
    ours = (path for path in Path().rglob("*") if path.parts[0] not in (".cache", ".config"))
    return {path: path.read_bytes() for path in ours if path.is_file()}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    texts = {"g/a.jsonl": question("Ida"), "g/z.jsonl": question("Tom"), "preds.json": '{"Ida": "Ida"}'}
    texts |= {"mc.tsv": "m\tp\tIda ran.\tone: Who?\tIda\tTom\n", "mc.ans": "A\n", "other.json": '{"Tom": "Tom"}'}
    texts |= dict.fromkeys(("run/model.tar.gz", "models/bidaf.tar.gz"), "a model")
    texts |= dict.fromkeys(("models/accurate.tar.gz", "models/accurate.onnx.zip"), "a model")
    texts |= {"p.html": "Ida ran.", "notes/a.md": "Ida ran.", "s/bidaf-1/a.jsonl": question("Ida"), "t/results.md": "a"}
    for name, text in texts.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    os.symlink("g/a.jsonl", "soft")
    os.link("g/a.jsonl", "hard")
    os.symlink("models/bidaf.tar.gz", "model.png")
    # A fault here must not cost the real bundled models.
    for path in bundled.files_read("fast"):
        Path("models", path.name).write_bytes(path.read_bytes())
    monkeypatch.setattr(bundled, "FOLDER", tmp_path / "models")


@pytest.fixture
def bidaf(capsys):
    return lambda command: (cli.main(shlex.split(command)), *capsys.readouterr())


@pytest.mark.parametrize(
    "command",
    [
        *(
            f"predict {name} --output g/a.jsonl"
            for name in ("g", "g/*.jsonl", "**/a.*", "~/g", "~/hard", "soft", "hard")
        ),
        *(f"predict g --output {name}" for name in ("soft", "hard", "~/g/a.jsonl", "missing/../g/a.jsonl")),
        "predict file://g/a.jsonl --output g/a.jsonl",
        "predict mc.tsv --output mc.ans",
        "predict g --output models/accurate.onnx.zip",
        "predict g --model ~/run --output run/model.tar.gz",
        "score g preds.json --report g/z.jsonl",
        "score g preds.json --report preds.json",
        "score g preds.json --compare other.json --report other.json",
        f"{EXPLAIN} --output new.png p.html",
        f"{EXPLAIN} --output model.png",
        "export bidaf --output models/bidaf.tar.gz",
        "export ~/run --output run/model.tar.gz",
        "convert ~/run --output run/model.tar.gz",
        "ensemble models/bidaf.tar.gz ~/run --output run/model.tar.gz",
        f"{STUDY} --train s/bidaf-1/a.jsonl --output s",
        f"{STUDY} --dev s/*/*.jsonl --output s",
        f"{STUDY} --glove t/results.md --output t",
    ],
    ids=lambda command: command.replace(STUDY, "study"),
)
def test_an_input_is_refused_as_output_under_any_name(bidaf, command):
    before = contents()
    status, output, error = bidaf(command)
    assert (status, output, error.count("\n")) == (1, "", 1) and "is one of the inputs" in error
    assert contents() == before


@pytest.mark.parametrize(
    "command, name",
    [
        ("predict g", "g/a.jsonl"),
        ("predict g/a.jsonl", "g/a.jsonl"),
        ("check g/*", "g/z.jsonl"),
        ("score g preds.json", "preds.json"),
        ("ask Who? notes", "notes/a.md"),
        (f"{EXPLAIN} --output new.png", "p.html"),
        ("export run", "run/model.tar.gz"),
    ],
)
def test_standard_output_may_not_be_appended_to_an_input(bidaf, command, name):
    before = contents()
    with open(name, "a") as file, redirect_stdout(file):
        status, _, error = bidaf(command)
    assert status == 1 and f"standard output is one of the inputs ({name})" in error
    assert contents() == before


def test_a_descriptor_of_an_input_is_refused(bidaf):
    with open("g/a.jsonl", "a") as file:
        assert "is one of the inputs (g/a.jsonl)" in bidaf(f"predict g --output /dev/fd/{file.fileno()}")[2]
    assert Path("g/a.jsonl").read_text() == question("Ida")


def test_a_study_may_not_lie_in_its_data_folder(bidaf):
    status, _, error = bidaf(f"{STUDY} --train g --output g/study")
    assert status == 1 and "g/study lies in the input g" in error and not Path("g/study").exists()


@pytest.mark.parametrize("given", ["g", "g/*.jsonl"])
def test_a_second_run_replaces_its_answers_and_does_not_read_them(bidaf, caplog, given):
    command, output = f"predict {given} --output g/answers.jsonl {FAST}", Path("g/answers.jsonl")
    assert bidaf(command)[0] == 0 and answers(output.read_text()) == ["Ida", "Tom"]
    output.write_text(output.read_text() + '{"id": null, "error": "an earlier fault"}\n')
    Path("g/z.jsonl").write_text(question("Omar"))
    assert bidaf(command)[0] == 0 and answers(output.read_text()) == ["Ida", "Omar"]
    assert "g/answers.jsonl is the output, so it is not read" in caplog.text


def test_answers_are_kept_if_they_are_named_as_input_or_alone_or_mixed_with_questions(bidaf):
    output = Path("out/a.jsonl")
    assert bidaf(f"predict g --output {output} {FAST}")[0] == 0
    earlier = output.read_text()
    joined = json.dumps(json.loads(earlier.splitlines()[0]) | {"Question": "Who?", "passage": "Ida ran."})
    for given, text, message in [
        (output, earlier, "is one of the inputs"),
        ("out", earlier, "out: holds no questions"),
        ("out", earlier * 40 + question("Lena"), "is one of the inputs"),
        ("out", joined, "is one of the inputs"),
    ]:
        output.write_text(text)
        status, _, error = bidaf(f"predict {given} --output {output} {FAST}")
        assert (status, output.read_text()) == (1, text) and message in error


@pytest.mark.parametrize(
    "command, name, expected",
    [
        (f"predict g {FAST}", "g/out.jsonl", '"answer": "Tom"'),
        ("check g", "g/out.txt", "questions: 2"),
        ("ask 'Who ran?' notes --model fast", "notes/out.txt", "notes/a.md, line 1"),
    ],
)
def test_the_shell_may_make_a_new_file_in_the_input_folder(bidaf, command, name, expected):
    with open(name, "w") as file, redirect_stdout(file):
        assert bidaf(command)[0] == 0
    assert expected in Path(name).read_text()


@pytest.mark.parametrize("name", ["g/report.html", "g/a.ans", "~/report.html"])
def test_a_file_that_is_not_read_is_replaced(bidaf, name):
    path = Path(name).expanduser()
    path.write_text("old")
    assert bidaf(f"score g preds.json --report={name}")[0] == 0 and "<html" in path.read_text()


@pytest.mark.parametrize(
    "command",
    ["predict g --output", "score g none --report", f"{EXPLAIN} --output"]
    + [f"{name} run --output" for name in ("export", "convert", "ensemble")],
)
def test_a_read_only_file_and_a_loop_of_links_are_refused_before_any_work(bidaf, command):
    Path("kept.html").touch(0o444)
    os.symlink("loop.html", "loop.html")
    for name, message in [("kept.html", " is read-only"), ("loop.html", ": cannot be written: Too many levels")]:
        status, _, error = bidaf(f"{command} {name}")
        assert (status, error.count("\n")) == (1, 1) and name + message in error


def test_dev_stdout_appends_to_a_log():
    Path("log").write_text('{"answer": "earlier"}\n')
    with open("log", "a") as log:
        command = [Path(sys.executable).with_name("bidaf"), "predict", "g", "--output", "/dev/stdout", *FAST.split()]
        subprocess.run(command, stdout=log, check=True)
    assert answers(Path("log").read_text()) == ["earlier", "Ida", "Tom"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_during_predict_leaves_the_old_answers_and_nothing_else(number):
    script = f"""
import os, signal
from bidaf_plugin.api import Answerer
from bidaf_plugin.app.cli import main
signal.signal({number:d}, signal.SIG_DFL)
Answerer.answer_stream = lambda *_, **__: signal.raise_signal({number:d})
main("predict g --output other.json {FAST}".split())
"""
    before = contents()
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == -number
    assert contents() == before


def test_a_terminated_study_stops_its_workers():
    script = f"""
import shlex, signal
from bidaf_plugin.app.cli import main
from bidaf_plugin.app.commands import study
study._finish = lambda _: signal.raise_signal(signal.SIGTERM)
main(shlex.split({STUDY!r}))
"""
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE, start_new_session=True) as study:
        try:
            study.communicate(timeout=60)  # The pipe stays open while any worker lives.
        except subprocess.TimeoutExpired:
            os.killpg(study.pid, signal.SIGKILL)
            raise
    assert study.returncode == -signal.SIGTERM


@pytest.mark.parametrize("given", ["g", "g/*"])
def test_a_bad_file_is_reported_in_its_place_and_the_later_ones_are_read(bidaf, given):
    Path("g/0.jsonl").touch()
    Path("g/b.json").write_text('{"data": [')
    os.symlink("c.jsonl", "g/c.jsonl")
    os.mkfifo("g/d.jsonl")
    status, output, error = bidaf(f"predict {given} {FAST}")
    starts = [
        "g/0.jsonl: found an empty",
        "Ida",
        "g/b.json: not valid",
        "g/c.jsonl: cannot be",
        "g/d.jsonl: a pipe",
        "Tom",
    ]
    assert [line[: len(start)] for line, start in zip(answers(output), starts, strict=True)] == starts
    assert status == 1 and "4 of 6" in error

    status, output, _ = bidaf(f"check {given} --json")
    counts = json.loads(output)["counts"]
    assert (status, counts["questions"], counts["unreadable"]) == (1, 2, 4)
    status, output, error = bidaf(f"score {given} preds.json")
    assert (status, output) == (1, "") and "g/0.jsonl: found an empty file" in error


def test_a_folder_that_cannot_be_listed_is_reported_and_the_rest_is_read(bidaf, monkeypatch):
    def scandir(path, real=os.scandir):  # Root could list a folder of any mode.
        if path == "g/m":
            raise PermissionError(13, "Permission denied", path)
        return real(path)

    Path("g/m").mkdir()
    monkeypatch.setattr(os, "scandir", scandir)
    assert answers(bidaf(f"predict g {FAST}")[1]) == ["Ida", "g/m: cannot be read: Permission denied", "Tom"]
    assert "is one of the inputs" in bidaf("predict g --output g/z.jsonl")[2]
    assert bidaf("check g/m") == (1, "", "bidaf check: g/m: cannot be read: Permission denied\n")


def test_the_old_output_stays_if_no_file_can_be_read(bidaf):
    for name in ("g/a.jsonl", "g/z.jsonl"):
        Path(name).write_text("")
    before = contents()
    status, _, error = bidaf(f"predict g --output other.json {FAST}")
    assert status == 1 and "g/a.jsonl: found an empty file" in error and "1 more cannot be read" in error
    assert contents() == before

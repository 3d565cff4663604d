"""An Answerer in other processes and other folders."""

import json
import multiprocessing
import pickle
import shutil
import subprocess
import sys

import pytest

from bidaf_plugin import Answerer, InputError, loading
from bidaf_plugin.readers.bundled import archive_path, exported_path

QUESTIONS = [
    {"id": 1, "question": "Who built the mill?", "passage": "Ida Marsh built the mill in 1902."},
    {"id": 2, "question": "When was it built?", "passage": "It rains. " * 40 + "The mill was built in 1902."},
]


def in_a_worker(start_method, function, *arguments):
    with multiprocessing.get_context(start_method).Pool(1) as pool:
        return pool.apply_async(function, arguments).get(timeout=240)


@pytest.fixture(scope="module")
def answerer():
    return Answerer.load("fast", threads=2)


def test_a_bundled_model_is_pickled_by_name_and_answering_does_not_change_that(answerer):
    before = pickle.dumps(answerer)
    expected = answerer.answer_batch(QUESTIONS)
    assert pickle.dumps(answerer) == before and len(before) < 300  # `datasets` keys its cache by the pickle.
    copy = pickle.loads(before)
    assert copy.answer_batch(QUESTIONS) == expected and copy.threads == 2


@pytest.mark.parametrize("start_method", ["spawn", "fork"])
def test_a_process_pool_gives_the_same_answers(answerer, start_method):
    expected = answerer.answer_batch(QUESTIONS)
    assert in_a_worker(start_method, answerer.answer_batch, QUESTIONS) == expected


@pytest.mark.parametrize("name", ["model.onnx.zip", "model.tar.gz", "."])
def test_a_copy_needs_neither_the_file_nor_the_folder(name, tiny_archive, tmp_path, monkeypatch):
    folder = tmp_path / "run"
    folder.mkdir()
    shutil.copy(exported_path("fast"), folder / "model.onnx.zip")
    shutil.copy(archive_path("fast"), folder)  # It holds that export's matrices.
    shutil.copy(tiny_archive, folder)
    monkeypatch.chdir(folder)
    original = Answerer.load(name)
    expected = original.answer_batch(QUESTIONS)
    monkeypatch.chdir(tmp_path)
    shutil.rmtree(folder)
    assert pickle.loads(pickle.dumps(original)).answer_batch(QUESTIONS) == expected


def test_an_archive_answers_after_a_fork_of_a_process_whose_torch_used_threads(tiny_archive):
    # In a new process: a fork of this one would also inherit any lock that an earlier test's thread holds.
    script = f"""
import json, multiprocessing, torch
from bidaf_plugin import Answerer
torch.set_num_threads(2)
answerer = Answerer.load({str(tiny_archive)!r})
for _ in range(20):  # Only some forks catch a batch's threads as they end.
    expected = answerer.answer_batch({QUESTIONS!r})
    with multiprocessing.get_context("fork").Pool(1) as pool:
        answers = pool.apply_async(answerer.answer_batch, [{QUESTIONS!r}]).get(timeout=120)
print(json.dumps([[each["score"] for each in results] for results in (answers, expected)]))
"""
    scores, expected = json.loads(subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()[-1])
    assert scores == pytest.approx(expected, rel=1e-4)


def test_a_process_loads_a_model_once_and_reports_a_failure_on_use(answerer, monkeypatch):
    def fail(*names):
        raise InputError("cannot load")

    pickled = pickle.dumps(answerer)
    assert pickle.loads(pickled).script == "Latin"
    monkeypatch.setattr(loading, "load_pipeline", fail)
    assert pickle.loads(pickled).script == "Latin"
    loading.load_portable.cache_clear()
    copy = pickle.loads(pickled)
    with pytest.raises(InputError, match="cannot load"):
        copy.answer_batch(QUESTIONS)

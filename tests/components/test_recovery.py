"""Training that is killed, moved and recovered ends where an unbroken run does."""

import errno
import json
import multiprocessing
import os
import random
import shutil
import signal
from pathlib import Path

import pytest
import torch

from bidaf_plugin.components.training import trainer
from bidaf_plugin.components.training.trainer import AnsweringTrainer
from bidaf_plugin.readers.bundled import archive_path
from tests.helpers import allennlp, config, quick_on_fixtures, train

SHORT = {
    "dataset_reader.max_instances": 24,
    "data_loader.batch_sampler.batch_size": 6,
    "data_loader.batch_sampler.padding_noise": 0.1,
    "validation_dataset_reader.max_instances": 6,
    "trainer.num_epochs": 3,
    "trainer.checkpointer.save_every_num_batches": 2,
}
RUNS = {
    "warm-up": ("small", SHORT),
    # The loss falls, so the first epoch stays the best and patience runs out. The validation loader shuffles.
    "early stop": (
        "bidaf",
        SHORT
        | {"trainer.validation_metric": "+loss", "trainer.patience": 1, "trainer.moving_average": None}
        | {"trainer.learning_rate_scheduler": {"type": "cosine", "t_initial": 3}}
        | {"validation_data_loader.shuffle": True},
    ),
    "cloze": ("cloze", {key: value for key, value in SHORT.items() if "sampler" not in key}),
}


def die_at(moment, run, folder, flags):
    """SIGKILL at that one of the moments: before a batch, half way through a file, and just after its renaming."""
    moments = iter(range(moment, -1, -1))
    step, write, rename = AnsweringTrainer.batch_outputs, Path.write_bytes, Path.replace

    def moment_passes():
        if next(moments) == 0:
            os.kill(os.getpid(), signal.SIGKILL)

    def stepping(*arguments, **keywords):
        moment_passes()
        return step(*arguments, **keywords)

    def writing(path, content):
        write(path, content[: len(content) // 2])
        moment_passes()
        return write(path, content)

    def renaming(path, target):
        rename(path, target)
        moment_passes()

    AnsweringTrainer.batch_outputs, Path.write_bytes, Path.replace = stepping, writing, renaming
    train(RUNS[run][0], folder, RUNS[run][1], *flags)


def results(folder):
    metrics = [json.loads(path.read_text()) for path in sorted(folder.glob("metrics*.json"))]
    scores = [{key: each[key] for key in each if "memory" not in key and "duration" not in key} for each in metrics]
    last = max(folder.glob("model_state_*_b0.th"))
    average = torch.load(last.with_name(last.name.replace("model", "training"))).get("moving_average", {})
    return scores, [torch.load(folder / "best.th"), torch.load(last), average]


def assert_same_run(folder, unbroken):
    (scores, weights), (expected_scores, expected_weights) = results(folder), results(unbroken)
    torch.testing.assert_close(weights, expected_weights, rtol=0, atol=0)
    assert scores == expected_scores and not list(folder.glob(".partial*"))


@pytest.mark.parametrize("run", RUNS)
def test_a_run_killed_again_and_again_and_moved_ends_as_an_unbroken_one(run, tmp_path):
    processes = multiprocessing.get_context("forkserver")  # It imports AllenNLP once for all the attempts.
    processes.set_forkserver_preload(["allennlp.commands", "allennlp_models.rc", "torch._dynamo"])
    chance, folder = random.Random(run), tmp_path / "run0"
    for attempt in range(1, 40):
        flags = ["--recover"] if attempt > 1 else []
        process = processes.Process(target=die_at, args=(chance.randrange(5, 21), run, folder, flags))
        process.start()
        process.join()
        folder = folder.rename(tmp_path / f"run{attempt}")
        for path in folder.glob("[!.]*.th"):
            torch.load(path)
        if process.exitcode != -signal.SIGKILL:
            break
    assert process.exitcode == 0 and attempt > 2
    assert_same_run(folder, train(RUNS[run][0], tmp_path / "unbroken", RUNS[run][1]).parent)


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return train("small", tmp_path_factory.mktemp("unbroken"), SHORT).parent


@pytest.mark.parametrize(
    "name, error",
    [
        ("training_state_e1_b2.th", OSError(errno.ENOSPC, "No space left on device")),
        ("model_state_e2_b0.th", KeyboardInterrupt()),  # The checkpoint before it has no batch left in its epoch.
        ("best.th", OSError(errno.ENOSPC, "No space left on device")),
    ],
)
def test_a_full_disk_or_ctrl_c_leaves_no_half_file(unbroken, tmp_path, monkeypatch, name, error):
    def writing(path, content, write=Path.write_bytes):
        write(path, content[:99] if path.name.endswith(name) else content)
        if path.name.endswith(name):
            raise error

    with monkeypatch.context() as patch, pytest.raises(type(error)):
        patch.setattr(Path, "write_bytes", writing)
        train("small", tmp_path, SHORT)
    assert not list(tmp_path.glob(f"*{name}"))
    assert_same_run(train("small", tmp_path, SHORT, "--recover").parent, unbroken)


def assert_recovers_exactly(experiment, overrides, batches, folder, monkeypatch):
    def step(self, *arguments, step=AnsweringTrainer.batch_outputs, **keywords):
        if self._total_batches_completed == batches:
            raise KeyboardInterrupt
        return step(self, *arguments, **keywords)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(AnsweringTrainer, "batch_outputs", step)
        train(experiment, folder / "a", overrides)
    recovered = train(experiment, folder / "a", overrides, "--recover").parent
    assert_same_run(recovered, train(experiment, folder / "b", overrides).parent)


def test_a_run_in_bfloat16_recovers_exactly(tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "has_native_bfloat16", lambda _: True)  # Where it is not, torch emulates it.
    few = {"dataset_reader.max_instances": 4, "data_loader.batch_sampler.batch_size": 1, "trainer.num_epochs": 1}
    assert_recovers_exactly("small", SHORT | few, 3, tmp_path, monkeypatch)


def test_a_run_with_muon_and_excerpts_recovers_exactly(tmp_path, monkeypatch):
    short = {"dataset_reader.max_instances": 18, "trainer.checkpointer.save_every_num_batches": 2}
    assert_recovers_exactly("bidaf_quick_squad", quick_on_fixtures(**short), 5, tmp_path, monkeypatch)


def test_recovering_a_finished_run_writes_its_cut_archive_and_last_best_weights_again(unbroken, tmp_path):
    folder = shutil.copytree(unbroken, tmp_path / "run")
    (folder / "model.tar.gz").write_bytes(b"\x1f\x8b")
    assert train("small", folder, SHORT, "--recover").stat().st_size > 1000
    assert_same_run(folder, unbroken)


def test_a_fine_tuning_run_recovers_after_its_base_has_been_replaced(tmp_path):
    base = shutil.copy(archive_path("fast"), tmp_path / "base.tar.gz")
    settings = config("finetune", f"{{base:: '{base}', bert_layers:: 0}}") | {"validation_data_path": None}
    settings["dataset_reader"]["max_instances"] = 8
    settings["data_loader"]["batch_sampler"]["batch_size"] = 4
    settings["trainer"]["checkpointer"]["keep_most_recent_by_count"] = None
    (file := tmp_path / "config.json").write_text(json.dumps(settings))
    allennlp("train", file, "-s", unbroken := tmp_path / "unbroken")
    run = shutil.copytree(unbroken, tmp_path / "run", ignore=shutil.ignore_patterns("*_e[23]_*", "best.th", "*.gz"))
    shutil.copy(archive_path("accurate"), base)
    allennlp("train", file, "-s", run, "--recover")
    torch.testing.assert_close(torch.load(run / "best.th"), torch.load(unbroken / "best.th"), rtol=0, atol=0)

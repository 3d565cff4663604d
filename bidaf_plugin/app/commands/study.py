"""Train and score BiDAF, its ablations, Match-LSTM and an ensemble. Run it again to resume."""

import argparse
import json
import logging
import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor, as_completed
from functools import partial
from pathlib import Path

from bidaf_plugin.app.commands.options import add_package_argument, output_path, positive
from bidaf_plugin.app.study import runs
from bidaf_plugin.app.study.plan import SETTINGS, Settings
from bidaf_plugin.app.study.variants import ENSEMBLE, FULL, VARIANTS, own_variants
from bidaf_plugin.corpora.formats import read_examples
from bidaf_plugin.errors import InputError
from bidaf_plugin.files.termination import on_termination
from bidaf_plugin.overwriting import refuse_to_overwrite

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the flags of `bidaf study`."""
    trained = [name for name in VARIANTS if name != ENSEMBLE]
    parser.add_argument(
        "--output",
        metavar="FOLDER",
        type=output_path,
        default=Path("runs/study"),
        help="for the runs and the results (default: %(default)s)",
    )
    parser.add_argument(
        "--recipe", default="experiments/small.jsonnet", help="the training settings of all runs (default: %(default)s)"
    )
    parser.add_argument("--train", metavar="FILE", help="SQuAD training data (default: the recipe's)")
    parser.add_argument("--dev", metavar="FILE", help="SQuAD data to score on (default: the recipe's)")
    parser.add_argument("--glove", metavar="FILE", help="100-dimensional word vectors, which are frozen")
    parser.add_argument("--questions", metavar="N", type=positive, help="train on the first N questions only")
    parser.add_argument("--epochs", metavar="N", type=positive, help="epochs of each run (default: the recipe's)")
    parser.add_argument(
        "--seeds", type=positive, nargs="+", default=[1, 2, 3], help="random seeds of the full model (default: 1 2 3)"
    )
    parser.add_argument(
        "--all-seeds", action="store_true", help="train each variant with every seed, not just the first"
    )
    parser.add_argument(
        "--only",
        metavar="NAME",
        nargs="+",
        choices=trained,
        default=trained,
        help=f"train only these: {', '.join(trained)}",
    )
    parser.add_argument(
        "--variant",
        metavar="CONFIG",
        nargs="+",
        action="extend",
        default=[],
        help="also train these configs of your own",
    )
    parser.add_argument("--jobs", metavar="N", type=positive, default=2, help="parallel runs, 2-5 GB each (default: 2)")
    add_package_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    """Trains the runs that are not finished, and writes the results."""
    from bidaf_plugin.app.study.results import PLOT, TABLE, publish

    settings = Settings(
        arguments.recipe, arguments.train, arguments.dev, arguments.glove, arguments.questions, arguments.epochs
    )
    study, seeds = arguments.output, list(dict.fromkeys(arguments.seeds))
    folders: dict[str, list[Path]] = {}
    jobs: dict[Path, Callable[[], None]] = {}
    variants = {name: VARIANTS[name] for name in VARIANTS if name in arguments.only} | own_variants(arguments.variant)
    for name, variant in variants.items():
        for seed in seeds if name == FULL or arguments.all_seeds else seeds[:1]:
            folder, config = study / f"{name}-{seed}", settings.config(variant, seed)
            folders.setdefault(name, []).append(folder)
            if name not in VARIANTS:
                runs.check_unchanged(config, folder, variant.config)
            jobs[folder] = partial(runs.train_and_score, config, folder)
    ensemble = study / "-".join([ENSEMBLE, *map(str, seeds)])
    # A run that starts afresh empties its folder.
    unfinished = [folder for folder in (*jobs, ensemble) if not (folder / runs.RESULT).exists()]
    written = [study / name for name in (SETTINGS, TABLE, PLOT, runs.LOG)]
    written += (path for folder in unfinished for path in folder.rglob("*") if path.is_file())
    _protect_inputs(
        study,
        written,
        config["train_data_path"],
        config["test_data_path"],
        settings.glove,
        settings.recipe,
        *arguments.variant,
    )
    settings.claim(study)

    workers = min(arguments.jobs, len(jobs))
    threads = max(1, (os.cpu_count() or 1) // workers)
    pool = ProcessPoolExecutor(
        workers, multiprocessing.get_context("spawn"), runs.start_worker, (threads, study, arguments.include_package)
    )
    try:
        with on_termination(_stop_workers):
            pending = _start(pool, jobs)
            logger.info("%d runs to do, %d already done", len(pending), len(jobs) - len(pending))
            if len(folders.get(FULL, [])) > 1:
                _finish({member: pending.pop(member) for member in folders[FULL] if member in pending})
                folders[ENSEMBLE] = [ensemble]
                join = partial(runs.join_and_score, folders[FULL], config["test_data_path"], ensemble)
                pending |= _start(pool, {ensemble: join})
            _finish(pending)
    except BaseException:
        _stop_workers()
        raise
    finally:
        pool.shutdown(cancel_futures=True)  # A worker that is killed instead would leak its semaphores.

    examples = list(read_examples(config["test_data_path"]))
    results = {
        name: [runs.read_result(folder, examples) for folder in folders[name]]
        for name in VARIANTS | variants
        if name in folders
    }
    print(publish(results, config, study))


def _protect_inputs(study: Path, written: list[Path], *inputs: str | None) -> None:
    for name in filter(None, inputs):
        folder, inside = Path(os.path.realpath(os.path.expanduser(name))), Path(os.path.realpath(study))
        # Hidden folders are not read.
        if inside.is_relative_to(folder) and not any(part[0] == "." for part in inside.relative_to(folder).parts):
            raise InputError(f"{study} lies in the input {name}, and would be read as data; use another --output")
    for path in written:
        refuse_to_overwrite(path, *inputs)


def _stop_workers() -> None:
    for worker in multiprocessing.active_children():
        worker.terminate()


def _start(pool: ProcessPoolExecutor, jobs: dict[Path, Callable[[], None]]) -> dict[Path, Future]:
    return {folder: pool.submit(job) for folder, job in jobs.items() if not (folder / runs.RESULT).exists()}


def _finish(pending: dict[Path, Future]) -> None:
    folders = {future: folder for folder, future in pending.items()}
    for future in as_completed(folders):
        folder = folders[future]
        if error := future.exception():
            raise InputError(f"{folder.name} failed: {error}; see {folder.with_name(runs.LOG)}")
        logger.info("%s: %.1f F1", folder.name, json.loads((folder / runs.RESULT).read_bytes())["f1"])

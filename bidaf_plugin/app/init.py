"""Write experiments/, fixtures/ and .allennlp_plugins into the working directory. Nothing is overwritten."""

import argparse
import logging
import os
from pathlib import Path

from bidaf_plugin.app.output import replacing
from bidaf_plugin.app.setup import PLUGIN

logger = logging.getLogger(__name__)

_PACKAGE = Path(__file__).resolve().parent.parent


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none."""


def run(arguments: argparse.Namespace) -> None:
    # A wheel holds the folders inside the package, and a checkout beside it.
    root = _PACKAGE if (_PACKAGE / "experiments").is_dir() else _PACKAGE.parent
    found = (path for folder in ("experiments", "fixtures") for path in (root / folder).rglob("*") if path.is_file())
    files = {path.relative_to(root): path.read_bytes() for path in found if path.suffix not in (".py", ".pyc")}
    files[Path(".allennlp_plugins")] = f"{PLUGIN}\n".encode()
    new = [path for path in files if not os.path.lexists(path)]
    for path in new:
        with replacing(path) as partial:
            partial.write_bytes(files[path])
    logger.info("wrote %d files, and kept %d that were here already", len(new), len(files) - len(new))

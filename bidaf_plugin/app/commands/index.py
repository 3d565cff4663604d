"""Build or update an index of documents, for ask, predict and serve."""

import argparse

from bidaf_plugin.answering.streaming import cores
from bidaf_plugin.app.commands.options import add_selection_arguments, output_path, selection_settings
from bidaf_plugin.app.output import printable
from bidaf_plugin.errors import InputError
from bidaf_plugin.overwriting import refuse_to_overwrite, refuse_to_overwrite_documents
from bidaf_plugin.readers.hugging_face.locating import KINDS
from bidaf_plugin.retrieval.index import Index, contents, path_names


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the flags of `bidaf index`."""
    parser.add_argument(
        "paths",
        metavar="PATH",
        nargs="*",
        help="files or folders to add or refresh; without any, every source of the index is refreshed",
    )
    parser.add_argument(
        "--output", metavar="FILE", type=output_path, required=True, help="the index to build or update"
    )
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--list", action="store_true", help="print the index's sources, and change nothing")
    action.add_argument(
        "--remove", metavar="PATH", nargs="+", action="extend", help="drop these sources and their documents"
    )
    add_selection_arguments(parser, "; the index remembers it")
    parser.add_argument(
        "--embedder", help=f"also search by this model's vectors: {KINDS}; the index remembers it, and 'none' drops it"
    )
    parser.add_argument(
        "--workers",
        metavar="N",
        type=int,
        default=cores(),
        help="processes that read files (default: one for each core)",
    )


def run(arguments: argparse.Namespace) -> None:
    """Updates the index, and prints what has changed."""
    if arguments.workers < 1:
        raise InputError("--workers must be positive")
    index, paths, selection = Index(arguments.output), path_names(arguments.paths), selection_settings(arguments)
    selection["embedder"] = arguments.embedder
    if (arguments.list or arguments.remove) and (paths or any(selection.values())):
        raise InputError("--list and --remove take no other paths or settings; run them on their own")
    refuse_to_overwrite(None, arguments.output)
    if arguments.list:
        _print_sources(index)
        return
    if arguments.remove:
        counts = index.remove(arguments.remove)
    else:
        refuse_to_overwrite_documents(arguments.output, paths)
        counts = index.update(paths or None, **selection, workers=arguments.workers, progress=True)
    print(printable(f"{arguments.output}: {', '.join(f'{count:,} {what}' for what, count in counts.items())}"))


def _print_sources(index: Index) -> None:
    sources, _ = contents(index)
    lines = [source.name for source in sources.by_path.values()]
    for flag, values in (sources.selection._asdict() | {"embedder": sources.embedder}).items():
        lines += [f"--{flag} {each}" for each in ([values] if isinstance(values, str) else values or ())]
    for line in lines:
        print(printable(line))

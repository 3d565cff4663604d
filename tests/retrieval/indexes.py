"""What the tests of indexes share."""

import os

from bidaf_plugin.retrieval import reading
from bidaf_plugin.retrieval.index import contents

MILL = "Who built the mill?"


def counts(**given):
    return {"read": 0, "unchanged": 0, "skipped": 0, "removed": 0} | given


def texts(index):
    return sorted(each["text"] for each in index.search("x", 100))


def names(index):
    sources, files = contents(index)
    return sorted(sources.name_of(file.path) for file in files if file.has_document)


def crash_on_the_mill(name, encoding):
    """For a worker process, which imports it from here."""
    return os._exit(1) if "mill" in name else reading.read_entry(name, encoding)

import os

import pytest
from hypothesis import settings

from tests.helpers import ROOT, TINY, train

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """A logged file name may hold lone surrogates, which would crash a worker as it sends its report."""
    report = yield
    report.sections = [(title, text.encode(errors="backslashreplace").decode()) for title, text in report.sections]
    return report


@pytest.fixture(scope="session", autouse=True)
def in_project_root():
    os.chdir(ROOT)


@pytest.fixture(scope="session")
def tiny_archive(tmp_path_factory):
    """BiDAF after a few steps: right in form, not in its answers."""
    return train("bidaf", tmp_path_factory.mktemp("tiny"), TINY)


@pytest.fixture(scope="session")
def tiny_match_lstm(tmp_path_factory):
    overrides = {**TINY, "dataset_reader.max_instances": 35}  # Fewer questions give it another vocabulary.
    return train("match_lstm", tmp_path_factory.mktemp("match_lstm"), overrides)


@pytest.fixture(scope="session")
def tiny_sequence_model(tmp_path_factory):
    return train("match_lstm_sequence", tmp_path_factory.mktemp("sequence"), TINY)

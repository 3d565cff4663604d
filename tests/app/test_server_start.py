"""The server's flags and its socket."""

import socket
import sys

import pytest

from bidaf_plugin import InputError
from bidaf_plugin.app import cli
from bidaf_plugin.app.server.listening import listen


@pytest.mark.parametrize(
    "flag, value",
    [
        ("--allow-host", "https://qa.test"),
        ("--allow-host", "*.qa.test"),
        ("--allow-origin", "app.test"),
        ("--allow-origin", "http://app.test/page"),
        ("--workers", "0"),
        ("--max-cpu-seconds", "-1"),
    ],
)
def test_a_flag_that_could_never_work_is_refused(capsys, monkeypatch, flag, value):
    monkeypatch.setattr("uvicorn.Server.run", lambda *_: None)
    assert cli.main(["serve", "--model", "fast", "--port", "0", flag, value]) == 1
    assert f"bidaf serve: {flag} " in capsys.readouterr().err


@pytest.mark.parametrize("platform, reuses", [("linux", True), ("win32", False)])
def test_a_port_is_not_shared(monkeypatch, platform, reuses):
    monkeypatch.setattr(sys, "platform", platform)
    with listen("127.0.0.1", 0) as first:
        assert bool(first.getsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR)) == reuses
        with pytest.raises(InputError, match="cannot listen"):
            listen(*first.getsockname())

"""Runs a command, and measures its time and memory."""

import os
import platform
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import IO, Any, NamedTuple

ROOT = Path(__file__).resolve().parent.parent
BIDAF, ALLENNLP = (Path(sys.executable).with_name(name) for name in ("bidaf", "allennlp"))


class Finished(NamedTuple):
    """`output` and `errors` are those streams' ends. Linux starts a child's peak memory at its parent's."""

    output: str
    errors: str
    seconds: float
    megabytes: float


def run(*command: Any, status: int = 0, caps: dict[int, int] | None = None) -> Finished:
    """Any other `status` ends the benchmark. `caps` are limits of the `resource` module."""

    def set_caps() -> None:
        for kind, most in (caps or {}).items():
            resource.setrlimit(kind, (most, most))

    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=ROOT, stdout=output, stderr=errors, preexec_fn=set_caps)
        _, ending, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if os.waitstatus_to_exitcode(ending) != status:
            sys.exit(f"{command} failed:\n{_end_of(output)}{_end_of(errors)}")
        peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Finished(_end_of(output), _end_of(errors), seconds, peak_bytes / 1e6)


def _end_of(file: IO[bytes]) -> str:
    file.seek(max(0, file.tell() - 10_000))
    return file.read().decode(errors="replace")


def processor() -> str:
    """With the family and model, since a virtual machine often hides the product's name."""
    cpuinfo = Path("/proc/cpuinfo")
    fields = dict(re.findall(r"^(.+?)\s*: (.*)", cpuinfo.read_text(), re.MULTILINE)) if cpuinfo.exists() else {}
    if "cpu family" not in fields:
        return platform.processor() or platform.machine()
    return f"{fields['model name']} (family {fields['cpu family']}, model {fields['model']})"

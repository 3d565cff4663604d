"""A file is replaced whole, with its mode, and a stream is continued."""

import os
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from bidaf_plugin.errors import InputError
from bidaf_plugin.files.writing import replacing, streaming


@pytest.fixture
def path(tmp_path):
    (tmp_path / "a").write_text("old")
    return tmp_path / "a"


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def write(path, text):
    with replacing(path) as partial:
        partial.write_text(text)


@pytest.mark.parametrize("kept", [0o600, 0o640, 0o666, 0o755], ids=oct)
def test_the_mode_is_kept_from_before_the_first_byte(path, kept):
    path.chmod(kept)
    with replacing(path) as partial:
        assert mode(partial) == kept
        partial.write_text("new")
    assert (mode(path), path.read_text()) == (kept, "new")


def test_a_new_file_follows_the_umask(tmp_path):
    usual = os.umask(0o027)
    try:
        write(tmp_path / "new", "new")
    finally:
        os.umask(usual)
    assert mode(tmp_path / "new") == 0o640


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_the_owner_and_group_are_kept(path):
    os.chown(path, 1234, 5678)
    write(path, "new")
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 5678)


def test_a_link_stays_and_a_read_only_file_behind_it_is_refused(path):
    link = path.with_name("link")
    link.symlink_to(path)
    write(link, "new")
    path.chmod(0o444)
    with pytest.raises(InputError, match="link is read-only"):
        write(link, "newer")
    assert link.is_symlink() and path.read_text() == "new"


@pytest.mark.parametrize("opening, expected", [("a", "old1234"), ("w", "1234")])
@pytest.mark.parametrize("folder", ["/dev/fd", "/proc/self/fd", "/proc/thread-self/fd"])
def test_a_descriptor_goes_on_where_it_stands(path, folder, opening, expected):
    if not os.path.isdir(folder):
        pytest.skip(f"this system has no {folder}")
    with path.open(opening) as file:
        name, link = Path(folder, str(file.fileno())), path.with_name("link")
        link.symlink_to(name)
        print(1, end="", file=file, flush=True)
        write(link, "2")
        with streaming(name) as stream:
            stream.write("3")
        file.write("4")
    assert path.read_text() == expected


def test_a_descriptor_that_is_not_open_for_writing_is_refused(path):
    with path.open() as file, pytest.raises(InputError, match=r"/dev/fd/\d+: cannot be written"):
        write(Path(f"/dev/fd/{file.fileno()}"), "new")
    assert path.read_text() == "old"


@pytest.mark.parametrize(
    "number, action, status, text",
    [
        (signal.SIGTERM, "SIG_DFL", -signal.SIGTERM, "old"),
        (signal.SIGHUP, "SIG_DFL", -signal.SIGHUP, "old"),
        (signal.SIGHUP, "SIG_IGN", 0, "new"),  # As under nohup.
    ],
)
def test_a_signal_leaves_no_partial_file(path, number, action, status, text):
    script = f"""
import signal
from pathlib import Path
from bidaf_plugin.files.writing import replacing
signal.signal({number:d}, signal.{action})
with replacing(Path("a")) as outer, replacing(Path("a2")) as inner:
    outer.write_text("new")
    signal.raise_signal({number:d})
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=path.parent, check=False).returncode == status
    assert sorted(os.listdir(path.parent)) == (["a"] if status else ["a", "a2"]) and path.read_text() == text


def test_any_thread_may_write_and_the_signal_handlers_are_put_back(path):
    before = signal.getsignal(signal.SIGTERM), signal.getsignal(signal.SIGHUP)
    write(path, "new")
    with ThreadPoolExecutor(1) as pool:
        pool.submit(write, path, "newer").result()
    assert path.read_text() == "newer"
    assert (signal.getsignal(signal.SIGTERM), signal.getsignal(signal.SIGHUP)) == before


def test_what_a_killed_process_left_goes_at_the_next_writing(tmp_path):
    with subprocess.Popen([sys.executable, "-c", ""]) as dead:
        pass
    kept = [f".partial-{os.getppid()}-a[1]", f".partial-{dead.pid}-b-a[1]"]
    for name in (*kept, f".partial-{dead.pid}-a[1]"):
        (tmp_path / name).touch()
    with replacing(tmp_path / "a[1]") as partial:
        partial.write_text("new")
    assert sorted(os.listdir(tmp_path)) == sorted([*kept, "a[1]"])

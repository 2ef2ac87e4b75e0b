import errno
import os
import sys
from pathlib import Path

import pytest

from stepmotion.base import files
from stepmotion.base.issues import UserError
from stepmotion.base.progress import Cancelled, Progress


def test_a_write_that_fails_keeps_the_old_file_and_leaves_nothing_else(tmp_path):
    path = tmp_path / "out.png"
    path.write_bytes(b"old")

    with pytest.raises(KeyboardInterrupt), files.replacing(path) as partial:
        partial.write_bytes(b"half")
        raise KeyboardInterrupt

    assert (path.read_bytes(), list(tmp_path.iterdir())) == (b"old", [path])


def test_a_write_makes_its_folders_and_takes_the_longest_name(tmp_path):
    path = tmp_path / "new" / "folder" / ("连" * 80 + ".png")

    files.write_bytes(path, b"new")

    assert (path.read_bytes(), list(path.parent.iterdir())) == (b"new", [path])


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege there")
def test_a_write_goes_through_a_link(tmp_path):
    (tmp_path / "link").symlink_to("target")

    files.write_bytes(tmp_path / "link", b"new")

    assert ((tmp_path / "link").is_symlink(), (tmp_path / "target").read_bytes()) == (True, b"new")


def test_a_place_that_cannot_be_written_is_an_error_with_a_remedy(tmp_path):
    (tmp_path / "file").touch()

    with pytest.raises(UserError, match=r"Cannot write .*choose another place"):
        files.write_bytes(tmp_path / "file" / "under it", b"")


def test_only_the_killed_process_has_its_partial_files_discarded(tmp_path):
    with files.replacing(tmp_path / "out") as partial:
        partial.touch()
        files.discard_partials(tmp_path, os.getpid() + 1)
        assert partial.exists()
        files.discard_partials(tmp_path, os.getpid())
        assert not partial.exists()
        partial.touch()


def test_a_read_stops_at_its_limit(tmp_path):
    (tmp_path / "file").write_bytes(b"12345")

    assert files.read_bytes(tmp_path / "file", 5) == b"12345"
    with pytest.raises(UserError, match="the limit is"):
        files.read_bytes(tmp_path / "file", 4)


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such pipes")
def test_a_pipe_is_refused_since_reading_it_could_wait_for_ever(tmp_path):
    os.mkfifo(tmp_path / "pipe")

    with pytest.raises(UserError, match="is not a file"):
        files.read_bytes(tmp_path / "pipe", 100)
    assert files.sha256_if_readable(tmp_path / "pipe") is None


@pytest.fixture
def open_elsewhere(monkeypatch):
    """Makes Windows's refusal to replace an open file, as many times as the list that it returns is long."""
    refusals, replace = [True] * 1000, Path.replace

    def refusing(path, target):
        if refusals and refusals.pop():
            error = PermissionError(13, "Access is denied")
            error.winerror = 5
            raise error
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", refusing)
    monkeypatch.setattr(files, "_PAUSE_S", 0)
    return refusals


def test_an_output_that_is_open_elsewhere_is_kept_beside_it(tmp_path, open_elsewhere):
    for name in ("a.mp4", "a-new.mp4"):
        (tmp_path / name).write_bytes(b"old")

    with pytest.raises(UserError, match=r"open in another program\. Close it .* a-new-2\.mp4"):
        files.write_bytes(tmp_path / "a.mp4", b"new")

    found = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert found == {"a.mp4": b"old", "a-new.mp4": b"old", "a-new-2.mp4": b"new"}


def test_a_virus_scanner_is_waited_out(tmp_path, open_elsewhere):
    del open_elsewhere[3:]
    files.write_bytes(tmp_path / "a", b"new")
    assert [path.name for path in tmp_path.iterdir()] == ["a"]


def test_the_window_s_exports_wait_until_the_file_is_closed_or_they_are_cancelled(tmp_path, open_elsewhere):
    path, stages = tmp_path / "a.mp4", []
    progress = Progress(lambda _: progress.cancel())
    with pytest.raises(Cancelled), files.waiting_for_open_files(progress):
        files.write_bytes(path, b"new")
    assert list(tmp_path.iterdir()) == []

    with files.waiting_for_open_files(Progress(lambda stage: (stages.append(stage), open_elsewhere.clear()))):
        files.write_bytes(path, b"new")
    assert (path.read_bytes(), "Close it" in stages[0].title) == (b"new", True)


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such pipes")
def test_a_device_is_never_replaced_by_a_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(UserError, match="a folder or a device"):
        files.write_bytes(tmp_path / "pipe", b"")


@pytest.mark.parametrize(("platform", "is_closed"), [("win32", True), ("linux", False)])
def test_windows_calls_a_closed_pipe_an_invalid_argument(monkeypatch, platform, is_closed):
    monkeypatch.setattr(sys, "platform", platform)
    assert files.is_closed_pipe(OSError(errno.EINVAL, "Invalid argument")) == is_closed

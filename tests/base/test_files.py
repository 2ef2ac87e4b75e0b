import os
import sys

import pytest

from stepmotion.base import files
from stepmotion.base.issues import UserError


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

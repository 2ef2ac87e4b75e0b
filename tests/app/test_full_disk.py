"""A write that fails never replaces a good file, leaves a partial one, or reports success."""

import os
import shutil
import signal
import stat
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from stepmotion.export.pictures.encoder import find_ffmpeg
from support.commands import run, run_process
from support.models import copy_of, sidecar_of

resource = pytest.importorskip("resource", reason="a limit on file size stands in for a full disk")

SMALL = "--width 96 --height 64"
SWEEP = "--drive swing=0:90"
VIDEO = f"{SMALL} {SWEEP} --duration 1 --video fps=5"
WRITERS = {
    "a.png": f"snapshot hinge.step a.png {SMALL}",
    "cut.png": f"snapshot hinge.step cut.png {SMALL} --mode section --section XY:1",
    "a.svg": "snapshot hinge.step a.svg --mode section --section XY:1",
    "a.mp4": f"snapshot hinge.step a.mp4 {VIDEO}",
    "a.gif": f"snapshot hinge.step a.gif {VIDEO}",
    "a.glb": "glb build hinge.step a.glb --force",
    "a.stl": "stl build hinge.step a.stl --force",
    "a.3mf": "3mf build hinge.step a.3mf --force",
    "a.step": "step build hinge.step a.step --inherit --force",
    "a.csv": f"sweep hinge.step {SWEEP} --csv a.csv",
    "swept.stl": f"sweep hinge.step {SWEEP} --frames 2 --swept lever --out swept.stl",
    "hinge.step.mech.json": "pose hinge.step --kinematics swing=10 --save-state",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    copy_of("hinge", tmp_path / "work")
    monkeypatch.chdir(tmp_path / "work")
    use_ffmpeg(find_ffmpeg(), tmp_path, monkeypatch)


def use_ffmpeg(program, folder, monkeypatch):
    """Past the limit its writes then fail, as on a full disk, where the signal would kill it."""
    script = folder / "ffmpeg"
    script.write_text(f"#!/bin/sh\ntrap '' {signal.SIGXFSZ:d}\nexec '{program}' \"$@\"\n")
    script.chmod(0o755)
    monkeypatch.setenv("STEPMOTION_FFMPEG", str(script))


@contextmanager
def room_for(size_bytes):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size_bytes, before[1]))
    try:
        with pytest.MonkeyPatch.context() as patch:  # Python would store bytecode that is cut short
            patch.setattr(sys, "dont_write_bytecode", True)
            patch.setenv("PYTHONDONTWRITEBYTECODE", "1")
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir() if not path.is_symlink()}


def assert_refused(line, before):
    ran = run(*line.split())
    assert ran.code in (1, 2) and ("Cannot write" in ran.err or "ffmpeg failed" in ran.err), ran
    assert (ran.out, contents()) == ("", before)
    return ran


@pytest.mark.parametrize("name", WRITERS)
def test_on_a_disk_that_fills_early_or_at_the_last_byte(name):
    if name == "a.3mf":
        pytest.importorskip("lib3mf")
    assert run(*WRITERS[name].split()).code == 0
    before = contents()
    for room in (len(before[name]) // 3, len(before[name]) - 1):
        with room_for(room):
            assert_refused(WRITERS[name], before)


@pytest.mark.parametrize("name", ["a.mp4", "a.gif"])
def test_with_the_ffmpeg_of_the_video_extra(name, tmp_path, monkeypatch):
    use_ffmpeg(pytest.importorskip("imageio_ffmpeg").get_ffmpeg_exe(), tmp_path, monkeypatch)
    test_on_a_disk_that_fills_early_or_at_the_last_byte(name)


def test_when_the_kernel_cannot_finish_its_step_file():
    line = "step build hinge.step a.step --canonical --force"
    assert run(*line.split()).code == 0
    before = contents()
    with room_for(len(before["a.step"]) - 200):
        assert "temporary folder has room" in assert_refused(line, before).err


@pytest.mark.parametrize("name", ["a.stl", "a.step", "hinge.step.mech.json"])
def test_on_a_drive_that_tells_only_when_it_is_flushed(name, monkeypatch):
    def refuse(_):
        raise OSError(28, "No space left on device")

    Path(name).write_text('{"version": 1}')
    before = contents()
    monkeypatch.setattr(os, "fsync", refuse)
    assert "No space left" in assert_refused(WRITERS[name], before).err


def test_a_cache_without_room_costs_only_time(tmp_path, monkeypatch):
    monkeypatch.setenv("STEPMOTION_CACHE_DIR", str(tmp_path / "cache"))
    with room_for(500):
        assert run("info", "hinge.step").code == 0
    assert [path for path in (tmp_path / "cache").rglob("*") if path.is_file()] == []


@pytest.mark.skipif(sys.platform != "linux", reason="it needs /dev/full")
def test_a_result_that_cannot_be_printed_is_a_failure():
    ran = run_process("info", "hinge.step", "--json", preexec_fn=lambda: os.dup2(os.open("/dev/full", os.O_WRONLY), 1))
    assert (ran.code, ran.err) == (2, "stepmotion info: Cannot print the result: No space left on device.\n")


@pytest.mark.parametrize("name", WRITERS)
def test_a_read_only_file_and_a_link_to_itself_are_refused(name):
    if name == "a.3mf":
        pytest.importorskip("lib3mf")
    Path(name).write_text('{"version": 1}')
    Path(name).chmod(0o444)
    assert "read-only" in assert_refused(WRITERS[name], contents()).err

    Path(name).unlink()
    Path(name).symlink_to(name)
    before, ran = contents(), run(*WRITERS[name].split())
    assert (ran.code in (1, 2), name in ran.err, contents(), Path(name).is_symlink()) == (True, True, before, True)


def test_a_read_only_sidecar_keeps_its_step_file_too():
    shutil.copy(sidecar_of(Path("hinge.step")), "a.step.json")
    Path("a.step.json").chmod(0o444)
    Path("a.step").write_text("old")
    assert_refused(WRITERS["a.step"], contents())


def test_a_replaced_file_keeps_its_permissions():
    path = Path("hinge.step.mech.json")
    path.write_text('{"version": 1}')
    path.chmod(0o660)
    assert run(*WRITERS[path.name].split()).code == 0
    assert (stat.S_IMODE(path.stat().st_mode), "state" in path.read_text()) == (0o660, True)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have only Unicode names")
@pytest.mark.parametrize("name", ["a.3mf", "a.mp4", "a.png", "a.step"])
def test_a_folder_whose_name_is_not_utf_8(name):
    if name == "a.3mf":
        pytest.importorskip("lib3mf")
    out = Path(os.fsdecode(b"caf\xe9"), name)
    assert run(*(out if word == name else word for word in WRITERS[name].split())).code == 0
    assert out.stat().st_size

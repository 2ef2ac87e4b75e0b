import signal
import subprocess
import sys

import numpy as np
import psutil
import pytest
from PIL import Image, ImageSequence

from stepmotion.export import snapshot
from stepmotion.export.pictures.encoder import encode, find_ffmpeg
from stepmotion.export.pictures.job import Video
from stepmotion.export.span import plan_span
from support.commands import COMMAND, run
from support.models import clip_script, copy_of
from support.pictures import blues, extent, reds
from support.processes import eventually

FLAT = {"surfaces": {"style": "flat"}, "edges": {"enabled": False}}
LOOK = ("--camera", "front", "--display", FLAT, "--width", 161, "--height", 121)


def decoded(path):
    command = [find_ffmpeg(), "-i", f"file:{path}", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    done = subprocess.run(command, capture_output=True, check=True)
    return np.frombuffer(done.stdout, np.uint8).reshape(-1, 120, 160, 3).astype(int), done.stderr.decode()


def heights_mm(frames):
    """How far the red cube is above the blue one, which is 10 mm high."""
    _, top, _, bottom = extent(blues(frames[0]))
    return [(bottom - extent(reds(frame))[3]) * 10 / (bottom - top) for frame in frames]


def test_an_mp4_shows_the_span_from_a_still_camera(blocks, tmp_path):
    out = tmp_path / "-a: 100% & 'b'.mp4"
    ran = run("snapshot", blocks, out, *LOOK, "--animation", "slide", "--video", {"fps": 4, "start": 1.25})

    assert ran.out == f"saved video: {out} (8 frames, 4 fps, 2s)\n"
    frames, log = decoded(out)
    assert all(word in log for word in ("h264", "yuv420p", "160x120", " 4 fps"))
    assert heights_mm(frames) == pytest.approx([12.5, 15, 17.5, 0, 2.5, 5, 7.5, 10], abs=0.6)
    assert np.ptp([extent(blues(frame)) for frame in frames], axis=0).max() <= 1
    assert extent(reds(frames).any(axis=0))[1] >= 4
    assert list(tmp_path.iterdir()) == [out]


def test_a_shorter_span_gives_a_closer_view(blocks_document, tmp_path):
    sizes = []
    for seconds in (0.25, 2):
        options = {"camera": "right", "display": FLAT, "width": 160, "height": 120, "animation": "slide"}
        snapshot(blocks_document, tmp_path / "a.mp4", video={"fps": 4, "seconds": seconds}, **options)
        sizes.append(blues(decoded(tmp_path / "a.mp4")[0][0]).sum())
    assert sizes[0] > 5 * sizes[1]


@pytest.mark.parametrize(("loop", "repeats"), [(True, 0), (False, None)])
def test_a_gif_holds_the_last_pose_with_a_warning_and_shows_fades(blocks, tmp_path, loop, repeats):
    video = {"fps": 2, "seconds": 2, "loop": loop, "quality": "high"}
    result = run("snapshot", blocks, tmp_path / "a.gif", *LOOK, "--animation", "once", "--video", video, "--json").json

    assert [result["files"][0][key] for key in ("kind", "frames", "fps", "seconds")] == ["gif", 4, 2, 2]
    assert "last pose is held" in result["warnings"][0]
    with Image.open(tmp_path / "a.gif") as gif:
        assert (gif.info.get("loop"), gif.info["duration"]) == (repeats, 500)
        frames = np.array([frame.convert("RGB") for frame in ImageSequence.Iterator(gif)]).astype(int)
    assert heights_mm(frames) == pytest.approx([0, 10, 20, 20], abs=0.6)
    assert frames[3][reds(frames[3])][:, 1].mean() > 50


@pytest.mark.parametrize(("quality", "crf", "colors"), [("draft", 30, 64), ("review", 23, 128), ("high", 16, 256)])
def test_quality_levels(blocks_document, tmp_path, quality, crf, colors):
    options = {"display": {"mode": "grid"}, "width": 160, "height": 120, "animation": "slide"}
    for name in ("a.mp4", "a.gif"):
        snapshot(blocks_document, tmp_path / name, video={"seconds": 0.03, "quality": quality}, **options)
    assert f"crf={crf}.0".encode() in (tmp_path / "a.mp4").read_bytes()
    with Image.open(tmp_path / "a.gif") as gif:
        assert colors / 2 < len(gif.getcolors()) <= colors


def test_a_large_picture_trades_the_encoders_look_ahead_for_a_finer_quality(tmp_path):
    encode([bytes(4 * 1600 * 1200)], (1600, 1200), Video(), tmp_path / "a.mp4")

    assert {b"rc_lookahead=16", b"crf=22.0"} <= set((tmp_path / "a.mp4").read_bytes().split())


@pytest.mark.parametrize(
    ("clip", "keys", "count", "last_s"),
    [
        ("slide", {}, 60, 59 / 30),
        ("slide", {"start_s": 0.5}, 60, 0.5 + 59 / 30),
        ("once", {"start_s": 0.5}, 15, 0.5 + 14 / 30),
        ("slide", {"seconds": 0.001}, 1, 0),
        ("slide", {"seconds": 1.25, "fps": 2}, 3, 1),
        ("slide", {"seconds": 60, "fps": 120}, 7200, 7199 / 120),
    ],
)
def test_span_rules(blocks_document, clip, keys, count, last_s):
    span = plan_span(blocks_document.clip(clip), **keys)
    assert (len(span.times_s), span.times_s[-1], span.warnings) == (count, pytest.approx(last_s), ())


@pytest.mark.parametrize(
    ("out", "flags", "said"),
    [
        ("a.mp4", ["--video", {}], "needs a clip"),
        ("a.png", ["--animation", "slide", "--video", {}], ".mp4 or .gif"),
        ("a.mp4", ["--animation", "slide", "--video", {}, "--time", 1], "takes no --time"),
        ("a.mp4", ["--animation", {"clip": "slide", "time": 1}, "--video", {}], "takes no time"),
        ("a.mp4", ["--animation", "slide", "--video", {"loop": False}], "plays only once"),
        ("a.mp4", ["--animation", "slide", "--video", {"start": 2}], "not inside the clip"),
        ("a.mp4", ["--animation", "slide", "--video", {"seconds": 241}], "limit is 7,200"),
        ("a.mp4", ["--animation", "slide", "--video", {"seconds": 1e99}], "limit is 7,200"),
        ("a.mp4", ["--animation", "slide", "--video", {"fps": 2.5}], "video.fps"),
        ("a.mp4", ["--animation", "slide", "--video", {"fps": 121}], "video.fps"),
        ("a.mp4", ["--animation", "slide", "--video", {"quality": "best"}], "review"),
        ("a.mp4", ["--animation", "slide", "--video", {"width": 9}], "Unknown key 'width'"),
    ],
)
def test_refusals(blocks, tmp_path, out, flags, said):
    ran = run("snapshot", blocks, tmp_path / out, *flags)
    assert (ran.code, said in ran.err, list(tmp_path.iterdir())) == (1, True, [])


def test_where_ffmpeg_is_looked_for_and_its_absence_is_reported_before_loading(monkeypatch, tmp_path):
    for name in ("ffmpeg", "ours", "theirs"):
        (tmp_path / name).touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert find_ffmpeg() == str(tmp_path / "ffmpeg")
    for variable, name in (("CADGEN_FFMPEG", "theirs"), ("STEPMOTION_FFMPEG", "ours")):
        monkeypatch.setenv(variable, name)
        assert find_ffmpeg() == str(tmp_path / name)
    monkeypatch.undo()

    monkeypatch.setenv("PATH", "")
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    assert "needs ffmpeg" in run("snapshot", "missing.step", "a.mp4", "--animation", "x", "--video", {}).err


def test_a_failing_clip_or_encoder_leaves_the_old_file(monkeypatch, blocks, tmp_path):
    out = tmp_path / "out" / "a.mp4"
    out.parent.mkdir()
    out.write_bytes(b"old")
    path = copy_of("hinge", tmp_path, script=clip_script("if (t > 1) throw new Error('snap')"))
    assert "snap" in run("snapshot", path, out, *LOOK, "--animation", "run", "--video", {"fps": 2}).err
    monkeypatch.setenv("STEPMOTION_FFMPEG", "false")
    assert "ffmpeg failed" in run("snapshot", blocks, out, *LOOK, "--animation", "slide", "--video", {}).err
    assert [file.read_bytes() for file in out.parent.iterdir()] == [b"old"]


def test_ctrl_c_leaves_no_partial_file_and_no_process(blocks, tmp_path):
    words = ["snapshot", blocks, tmp_path / "a.mp4", "--animation", "slide", "--video", '{"seconds": 200}']
    with psutil.Popen([*COMMAND, *words, "--width", "320", "--height", "240"], stderr=subprocess.PIPE) as process:
        eventually(lambda: any(tmp_path.iterdir()))
        children = process.children(recursive=True)
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, b"")
    assert len(children) == 2
    assert (list(tmp_path.iterdir()), [child for child in children if child.is_running()]) == ([], [])


def test_a_gif_is_never_faster_than_browsers_play(blocks, tmp_path):
    video = ("--animation", "slide", "--video", "fps=60,seconds=0.1", "--json")
    gif, mp4 = (run("snapshot", blocks, tmp_path / name, *LOOK, *video).json for name in ("a.gif", "a.mp4"))

    assert [(one["files"][0]["fps"], one["files"][0]["frames"]) for one in (gif, mp4)] == [(50, 5), (60, 6)]
    assert ("above 50 fps" in gif["warnings"][0], mp4["warnings"]) == (True, [])
    with Image.open(tmp_path / "a.gif") as image:
        assert [frame.info["duration"] for frame in ImageSequence.Iterator(image)] == [20] * 5


@pytest.mark.parametrize("which", ["found", "of the video extra"])
def test_an_mp4_says_that_it_is_srgb_with_old_and_new_ffmpeg(tmp_path, monkeypatch, which):
    if which != "found":
        monkeypatch.setenv("STEPMOTION_FFMPEG", pytest.importorskip("imageio_ffmpeg").get_ffmpeg_exe())
    encode([bytes(4 * 160 * 120)], (160, 120), Video(), tmp_path / "a.mp4")
    assert "bt709/bt709/iec61966-2-1" in decoded(tmp_path / "a.mp4")[1]

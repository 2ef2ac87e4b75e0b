"""Raw frames are piped to ffmpeg. No frame touches the disk."""

import math
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from ...base import files
from ...base.issues import UserError
from .job import Video

_VARIABLES = ("STEPMOTION_FFMPEG", "CADGEN_FFMPEG")
_H264 = {"draft": (30, "veryfast", 10), "review": (23, "medium", 40), "high": (16, "slow", 50)}  # and its look-ahead
_MOST_PIXELS_AHEAD = 32_000_000  # each takes the encoder three bytes
_FEWEST_FRAMES_AHEAD = 12
_GIF = {"draft": (64, "full", "bayer"), "review": (128, "full", "sierra2_4a"), "high": (256, "diff", "sierra2_4a")}


def find_ffmpeg() -> str:
    for variable in _VARIABLES:
        if named := os.environ.get(variable):
            if found := shutil.which(named):
                return found
            message = f"{variable} names {named}, which is not a program."
            raise UserError("video.no_encoder", message, "Point it at ffmpeg, or unset it.")
    if found := shutil.which("ffmpeg"):
        return found
    with suppress(ImportError, RuntimeError):
        from imageio_ffmpeg import get_ffmpeg_exe

        return get_ffmpeg_exe()
    remedy = "Install ffmpeg, install stepmotion with its `video` extra, or set STEPMOTION_FFMPEG."
    raise UserError("video.no_encoder", "A video needs ffmpeg, and none was found.", remedy)


def encode(frames: Iterable[bytes], size_px: tuple[int, int], video: Video, path: Path) -> None:
    """Write RGBA frames as the MP4 or GIF that `path` names."""
    source = ["-f", "rawvideo", "-pix_fmt", "rgba", "-s", "{}x{}".format(*size_px), "-r", str(video.fps), "-i", "-"]
    target = _gif_options(video) if path.suffix.lower() == ".gif" else _mp4_options(video, size_px)
    with files.replacing(path) as partial, TemporaryFile() as log:
        # "file:" stops ffmpeg from reading a colon or a dash in the user's path as anything else.
        # Without -xerror, older ones exit with 0 when the end of the file cannot be written.
        command = [find_ffmpeg(), "-v", "error", "-xerror", "-y", *source, *target, f"file:{partial}"]
        process = _start(command, log)
        try:
            took_all = _feed(process, frames)
            if process.wait() or not took_all:
                log.seek(0)
                said = " ".join(log.read().decode(errors="replace").splitlines()[:3]) or f"exit {process.returncode}"
                remedy = "Check the free space, and that this ffmpeg has the libx264 encoder."
                raise UserError("video.encoder", f"ffmpeg failed: {said}.", remedy)
        finally:
            process.kill()
            process.wait()


def _start(command: list[str], log: IO[bytes]) -> subprocess.Popen[bytes]:
    flags = subprocess.CREATE_NO_WINDOW if sys.platform == "win32" else 0
    try:
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log, creationflags=flags)
    except OSError as error:
        message = f"{command[0]} cannot be started: {error.strerror}."
        raise UserError("video.no_encoder", message, "Install ffmpeg again, or set STEPMOTION_FFMPEG.") from None


def _feed(process: subprocess.Popen[bytes], frames: Iterable[bytes]) -> bool:
    """Return whether ffmpeg took every frame. If it left early, its log says why."""
    assert process.stdin
    try:
        with process.stdin:
            for frame in frames:
                process.stdin.write(frame)
    except OSError as error:
        if not files.is_closed_pipe(error):
            raise
        return False
    return True


def _mp4_options(video: Video, size_px: tuple[int, int]) -> list[str]:
    crf, preset, frames_ahead = _H264[video.quality]
    codec = ["-c:v", "libx264", "-preset", preset]
    if (room := max(_MOST_PIXELS_AHEAD // math.prod(size_px), _FEWEST_FRAMES_AHEAD)) < frames_ahead:
        codec += ["-x264-params", f"rc-lookahead={room}:sync-lookahead=0"]
        crf -= 1  # which gives back more of the picture than the shorter look-ahead loses
    # From 7.1 on, ffmpeg takes these tags from the frames alone, and ignores its flags for them.
    tags = "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1"
    colors = ["-vf", f"scale=out_color_matrix=bt709,format=yuv420p,{tags}"]
    return [*codec, "-crf", str(crf), *colors, "-movflags", "+faststart", "-f", "mp4"]


def _gif_options(video: Video) -> list[str]:
    colors, statistics, dither = _GIF[video.quality]
    palette = (
        f"split[a][b];[a]palettegen=max_colors={colors}:stats_mode={statistics}[p];[b][p]paletteuse=dither={dither}"
    )
    return ["-filter_complex", palette, "-loop", "0" if video.loop else "-1", "-f", "gif"]

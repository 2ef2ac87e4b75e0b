"""The command's arguments and its job file become jobs. A flag overrides its key in every job."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...base import files, typed_json
from ...base.issues import Place, UserError
from ...base.json_flags import JsonArgument, read_flag
from ...base.wording import quote
from ...core.motion.drives import DriveRequest, read_drives
from ..common import pose_argument, sweep_in_place_of
from .job import ClipTime, Job

JobSource = files.PathLike | Mapping[str, Any] | list[Mapping[str, Any]]


@dataclass(frozen=True, slots=True)
class Flags:
    mode: str | None = None
    section: JsonArgument = None
    camera: JsonArgument = None
    display: JsonArgument = None
    kinematics: JsonArgument = None
    animation: JsonArgument = None
    time: float | None = None
    video: JsonArgument = None
    focus: str | Iterable[str] = ()
    hide: str | Iterable[str] = ()
    width: int | None = None
    height: int | None = None
    size_profile: str | None = None
    view_labels: bool = False
    debug: bool = False
    drive: DriveRequest | None = None
    duration: float | None = None
    show: str | Iterable[str] = ()
    up: str | None = None


def read_jobs(model: str | None, out: str | None, source: JobSource | None, flags: Flags) -> list[Job]:
    if source is None:
        if model is None:
            raise UserError("job.invalid", "No model was given.", "Name a STEP file, or a job file with --job.")
        return [_job({"input": model, "outputs": [] if out is None else [out]}, flags, Place())]
    is_file = not isinstance(source, Mapping | list)
    content = typed_json.read(source) if not isinstance(source, Mapping | list) else source
    place = Place(Path(str(source)).name if is_file else "")
    if isinstance(content, Mapping) and "jobs" in content:
        for issue in typed_json.unknown_keys(content, ["jobs"], "job.invalid", place):
            raise UserError.of(issue)
        content, place = content["jobs"], typed_json.inside(place, "jobs")
    if isinstance(content, Mapping):
        return [_job(dict(content), flags, place)]
    entries = typed_json.convert(content, list[dict[str, Any]], "job.invalid", place)
    if not entries:
        raise UserError("job.invalid", "There are no jobs.", "Give at least one.", place)
    return [_job(entry, flags, typed_json.inside(place, index)) for index, entry in enumerate(entries)]


def _job(keys: dict[str, Any], flags: Flags, place: Place) -> Job:
    overrides = {
        "mode": flags.mode,
        "section": _section(read_flag(flags.section, "--section")),
        "camera": read_flag(flags.camera, "--camera"),
        "display": _settings(flags.display, "--display"),
        "kinematics": pose_argument(flags.kinematics),
        "video": _settings(flags.video, "--video"),
        "debug": flags.debug or None,
        "duration": flags.duration,
        "up": flags.up,
    }
    keys = keys | _given(overrides)
    if drive := flags.drive or (flags.animation is None and keys.get("drive")):
        keys["drive"] = list(map(str, read_drives(drive)))
    else:
        keys.pop("drive", None)
    keys["animation"] = _animation(keys.get("animation"), flags, drive, keys.get("duration"))
    named = {"focus": flags.focus, "hide": flags.hide, "show": flags.show}
    if selection := {key: _texts(value) for key, value in named.items() if value}:
        keys["selection"] = selection
    if isinstance(options := keys.get("output", {}), dict):
        keys["output"] = options | _given({"sizeProfile": flags.size_profile, "viewLabels": flags.view_labels or None})
    if isinstance(keys.get("mode"), str):
        keys["mode"] = keys["mode"].strip().lower()
    if isinstance(section := keys.get("section"), dict) and isinstance(section.get("plane"), str):
        keys["section"] = section | {"plane": section["plane"].strip().upper()}
    if isinstance(outputs := keys.get("outputs"), list):
        size = _given({"width": flags.width, "height": flags.height})
        outputs = [{"path": output} if isinstance(output, str) else output for output in outputs]
        keys["outputs"] = [output | size if isinstance(output, dict) else output for output in outputs]
    return typed_json.convert_closed(keys, Job, "job.invalid", place)


def _settings(value: JsonArgument, flag: str) -> Any:
    """A preset's name has no slash, so `--display` and `--video` take a file of any suffix."""
    is_path = isinstance(value, str) and "/" in value and not value.lstrip().startswith(("{", "["))
    return read_flag(Path(str(value)) if is_path else value, flag)


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _texts(value: str | Iterable[str]) -> list[str]:
    return [value] if isinstance(value, str) else list(value)


def _section(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    plane, _, offset = value.partition(":")
    try:
        return {"plane": plane, "offset": float(offset or 0)}
    except ValueError:
        message = f"The section {quote(value)} is not PLANE or PLANE:OFFSET."
        raise UserError("job.invalid", message, "Write it like XZ:12.5.") from None


def _animation(in_job: Any, flags: Flags, drive: object, duration_s: Any) -> Any:
    by_flag = read_flag(flags.animation, "--animation", typed_json.keys_of(ClipTime))
    if isinstance(by_flag, dict) and "time" in by_flag and flags.time is not None:
        raise UserError("clip.time", "The time is given twice, in --animation and by --time.", "Give it once.")
    animation = in_job if by_flag is None else {"clip": by_flag} if isinstance(by_flag, str) else by_flag
    animation = sweep_in_place_of(None if flags.drive and by_flag is None else animation, drive, duration_s)
    if flags.time is None:
        return animation
    if animation is None:
        raise UserError("clip.time", "A time was given without a clip.", "Name a clip with --animation.")
    if flags.video is not None:
        raise UserError("video.time", "A video takes no --time.", 'Give "start" in --video.')
    return animation | {"time": flags.time} if isinstance(animation, dict) else animation

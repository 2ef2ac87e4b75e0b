"""`stepmotion parts` lists what the parts weigh, and `stepmotion loads` what the motors and joints bear."""

from argparse import ArgumentParser, Namespace
from typing import Any

from ... import core
from ...base.lengths import MM
from ...base.progress import Progress
from ...base.wording import count, figure, figures, listing, mass
from .command import JSON_HELP, POSE_HELP, Answer, Command, add_drive_arguments, add_up_argument, keywords_of
from .lines import section_lines, table_lines, warning_lines

_OPEN = "undetermined"
_FINEST = 1e-3  # loads are written as finely as one of this size would be, in N or N m


def _add_parts_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a model, with its masses in the mechanism file beside it")
    add("--kinematics", metavar="POSE", help=f"where to find the centre and the inertia: {POSE_HELP}")
    add("--csv", metavar="FILE", help="save the list as a table")


def _run_parts(arguments: Namespace, progress: Progress) -> Answer:
    report = core.parts(**keywords_of(arguments, "parts", progress))
    return Answer(report, lambda: [*_parts_lines(report), *_last_lines(report, arguments.csv)])


def _parts_lines(report: dict[str, Any]) -> list[str]:
    total, parts = report["total"], report["parts"]
    rows = [
        (
            one["name"],
            f"{one['quantity']:,}",
            "-" if one["volume"] is None else MM.volume(one["volume"]),
            "-" if one["kg"] is None else mass(one["kg"]),
            one["massSource"],
        )
        for one in parts
    ]
    moments = figures(number for row in total["inertia"] for number in row)
    number = sum(one["quantity"] for one in parts)
    weight = mass(total["kg"]) if any(one["kg"] is not None for one in parts) else "No known mass"
    return [
        f"{weight} in {count(number, 'part')}, {len(parts):,} of them distinct",
        f"Centre of gravity: ({', '.join(figure(round(one, 3)) for one in total['center'])}) mm",
        *section_lines(
            {
                "Inertia about that, kg m²": table_lines([moments[:3], moments[3:6], moments[6:]], range(3)),
                "Parts": table_lines([("name", "quantity", "volume", "mass", "source"), *rows], (1, 2, 3)),
            }
        ),
    ]


def _add_loads_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a model with joints")
    add("--kinematics", metavar="POSE", help=f"the instant, or where a motion sets out from: {POSE_HELP}")
    add("--rates", metavar="RATES", help=f"at that instant, speeds in degrees or mm a second, as {JSON_HELP}")
    add("--accels", metavar="ACCELS", help="at that instant, accelerations, in the same way")
    add("--animation", metavar="CLIP", help="a timeline")
    add_drive_arguments(parser)
    add("--frames", type=int, metavar="N", help="how many instants of a timeline or a sweep, both ends included")
    add_up_argument(parser)
    add("--csv", metavar="FILE", help="save the frames as a table")


def _run_loads(arguments: Namespace, progress: Progress) -> Answer:
    report = core.loads(**keywords_of(arguments, "loads", progress))
    lines = _instant_lines if arguments.animation is None and not arguments.drive else _motion_lines
    stop = [f"{report['status']}: {report['stop']['message']}"] if report["stop"] else []
    return Answer(
        report,
        lambda: [*stop, *(lines(report) if report["frames"] else ()), *_last_lines(report, arguments.csv)],
        int(bool(stop)),
    )


def _instant_lines(report: dict[str, Any]) -> list[str]:
    [frame] = report["frames"]
    joints = [
        (name, _vector(one, "force", "F"), _vector(one, "moment", "M"), _marks(one))
        for name, one in frame["reactions"].items()
    ]
    motors = [(name, _load(effort, report["motors"][name]["unit"])) for name, effort in frame["effort"].items()]
    couplings = [
        (name, _load(effort, report["couplings"][name]["unit"])) for name, effort in frame["couplingEffort"].items()
    ]
    sections = {
        "Motors": table_lines(motors, [1]),
        "Couplings, on what each drives": table_lines(couplings, [1]),
        "Joints, on the child": table_lines([("", "force, N", "moment, N m", ""), *joints], ()) if joints else [],
    }
    return [*_premises("One instant", report), *section_lines(sections)]


def _motion_lines(report: dict[str, Any]) -> list[str]:
    frames = report["frames"]
    motors = [
        (
            name,
            _load(one["peak"], one["unit"]),
            "" if one["peak"] is None else f"{figure(round(one['peakTime'], 3))} s",
            _load(one["rms"], one["unit"]),
            _load(one["peakRate"], "mm/s" if one["unit"] == "N" else "deg/s"),
            _load(one["peakPower"], "W"),
        )
        for name, one in report["motors"].items()
    ]
    joints = [
        (name, "at least " * (one["undetermined"] not in ([], ["moment"])) + _load(one["peakForce"], "N"), _marks(one))
        for name, one in report["joints"].items()
    ]
    titles = ("", "peak", "at", "RMS", "top speed", "peak power")
    sections = {
        "Motors": table_lines([titles, *motors], range(1, 6)) if motors else [],
        "Peak force in each joint": table_lines(joints, [1]),
    }
    span = f"{count(len(frames), 'frame')} over {figure(frames[-1]['time'])} s"
    return [*_premises(span, report), *section_lines(sections)]


def _premises(what: str, report: dict[str, Any]) -> list[str]:
    gravity = ", ".join(map(figure, report["gravity"]))
    return [f"{what}, with gravity ({gravity}) m/s²", f"Masses: {'; '.join(report['massSources']) or 'none'}"]


def _load(value: float | None, unit: str) -> str:
    return _OPEN if value is None else f"{figures([value], _FINEST)[0]} {unit}"


def _vector(reaction: dict[str, Any], key: str, letter: str) -> str:
    is_open = [letter + axis in reaction["undeterminedComponents"] for axis in "xyz"]
    texts = figures((0.0 if unknown else one for one, unknown in zip(reaction[key], is_open, strict=True)), _FINEST)
    return f"({', '.join('?' if unknown else text for text, unknown in zip(texts, is_open, strict=True))})"


def _marks(reaction: dict[str, Any]) -> str:
    open_parts = [f"{_OPEN}: {listing(reaction['undetermined'])}"] if reaction["undetermined"] else []
    return "; ".join([*open_parts, *["incomplete"] * reaction["incomplete"]])


def _last_lines(report: dict[str, Any], csv: str | None) -> list[str]:
    lines = [*([f"saved table: {csv}"] if csv else []), *warning_lines(report)]
    return ["", *lines] if lines else []


PARTS = Command(
    ("parts",),
    "List the parts with their masses, and weigh the whole.",
    "stepmotion parts arm.step --csv parts.csv",
    _add_parts_arguments,
    _run_parts,
)
LOADS = Command(
    ("loads",),
    "Find each motor's effort and each joint's force.",
    "stepmotion loads walker.step --drive crank=0:360 --duration 2",
    _add_loads_arguments,
    _run_loads,
)

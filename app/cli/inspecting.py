"""`stepmotion info` describes a model, and `stepmotion pose` poses it."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from math import acos, degrees, isfinite
from typing import Any

from ... import core
from ...base.lengths import MM
from ...base.progress import Progress
from ...base.wording import count, listing
from .command import Answer, Command, add_motion_arguments
from .lines import section_lines, warning_lines


def _add_info_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a STEP, GLB, STL or 3MF file")


def _run_info(arguments: Namespace, progress: Progress) -> Answer:
    with core.open_document(arguments.model, progress=progress) as document:
        report = core.info(document)
    has_errors = any(issue["severity"] == "error" for issue in report["issues"])
    return Answer(report, lambda: _info_lines(arguments.model, document, report), int(has_errors))


def _info_lines(model: str, document: "core.Document", report: dict[str, Any]) -> list[str]:
    size = " x ".join(f"{high - low:.5g}" for low, high in zip(*report["bounds"].values(), strict=True))
    shown = [one for one in document.assembly.whole.occurrences if one.part is one]
    parts, triangles = count(sum(one.is_part for one in shown), "part"), count(report["triangles"], "triangle")
    sections = {
        "Tree": [_tree_line(one) for one in shown],
        "Bodies": [_body_line(body) for body in report["bodies"]],
        "Hidden in the file": [f"{document.assembly.by_id[one].name}  #{one}" for one in report["hidden"]],
        "Joints": [_dof_line(dof) for dof in report["dofs"]],
        "Poses": report["poses"],
        "Clips": [_clip_line(clip) for clip in report["clips"]],
        "Issues": [line for issue in report["issues"] for line in _issue_lines(issue)] or ["none"],
    }
    return [f"{model}: {parts}, {triangles}, {size} mm (written in {report['unit']})", *section_lines(sections)]


def _tree_line(occurrence: "core.Occurrence") -> str:
    """The pieces of a part are listed beside it, since a sidecar assigns materials to them."""
    line = f"{'  ' * occurrence.id.count('.')}{occurrence.name}  #{occurrence.id}"
    if occurrence.is_part and not occurrence.is_leaf:
        return f"{line}  (made of {listing((f'#{leaf.id}' for leaf in occurrence.leaves), 4)})"
    return line


def _body_line(body: dict[str, Any]) -> str:
    return f"{body['name']}  #{body['id']}  {MM.volume(body['volume'])}"


def _dof_line(dof: dict[str, Any]) -> str:
    limits = "{:g} to {:g}".format(*dof["limits"]) if dof["limits"] else "any"
    driver = f", driven by {dof['drivenBy']}" if dof["drivenBy"] else ""
    return f"{dof['name']}: {limits} {dof['unit'] or '(coupling)'}{driver}"


def _clip_line(clip: dict[str, Any]) -> str:
    label = f" ({clip['label']})" if clip["label"] != clip["id"] else ""
    return f"{clip['id']}{label}: {clip['duration']:g} s{', loops' if clip['loop'] else ''}"


def _issue_lines(issue: dict[str, str]) -> list[str]:
    details = [f"  {text}" for text in (issue["where"] and f"at {issue['where']}", issue["remedy"]) if text]
    return [f"{issue['severity']}: {issue['message']} [{issue['code']}]", *details]


def _add_pose_arguments(parser: ArgumentParser) -> None:
    _add_info_arguments(parser)
    add_motion_arguments(parser)
    parser.add_argument(
        "--probe",
        type=_probe,
        action="append",
        default=[],
        metavar="PART=X,Y,Z",
        help="say where this point of the part, as written, now is; repeatable",
    )
    parser.add_argument("--save-state", action="store_true", help="store the pose reached in the mechanism file")


def _probe(text: str) -> tuple[str, list[float]]:
    part, _, point = text.rpartition("=")
    try:
        x, y, z = map(float, point.split(","))
        if not part or not all(map(isfinite, (x, y, z))):
            raise ValueError(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not PART=X,Y,Z") from None
    return part, [x, y, z]


def _run_pose(arguments: Namespace, progress: Progress) -> Answer:
    with core.open_document(arguments.model, progress=progress) as document:
        report = core.pose(
            document,
            kinematics=arguments.kinematics,
            animation=arguments.animation,
            time=arguments.time,
            probes=arguments.probe,
            save_state=arguments.save_state,
            progress=progress,
        )
    is_refused = report["solver"]["status"] != "ok"
    return Answer(report, lambda: _pose_lines(document, report, [part for part, _ in arguments.probe]), int(is_refused))


def _pose_lines(document: "core.Document", report: dict[str, Any], probed: list[str]) -> list[str]:
    changes = {leaf: _changes(report, leaf.id) for leaf in document.leaves}
    sections = {
        "Joints": [
            f"{name} = {value:.6g} {document.dofs[name].unit}".rstrip() for name, value in report["values"].items()
        ],
        "Parts": [f"{leaf.name}  #{leaf.id}: {text}" for leaf, text in changes.items() if text] or ["all as written"],
        "Probes": [f"{part}: {_vector(point)} mm" for part, point in zip(probed, report["probes"], strict=True)],
        "Points": [f"{name}: {_vector(point['position'])} mm" for name, point in report["points"].items()],
        "Pressure angles": [f"{name}: {angle:.4g} deg" for name, angle in report["pressureAngles"].items()],
    }
    status, stop = report["solver"]["status"], report["solver"]["stop"]
    refusal = ["", f"{status}: {stop['message']} Nothing has moved."] if stop else []
    notes = [f"note: {note}" for note in report["solver"]["notes"]]
    return section_lines(sections)[1:] + refusal + notes + warning_lines(report)


def _changes(report: dict[str, Any], leaf: str) -> str:
    matrix, opacity = report["delta"][leaf], report["opacity"][leaf]
    turn_deg = degrees(acos(min(1, max(-1, (matrix[0] + matrix[5] + matrix[10] - 1) / 2))))
    shift = matrix[3:12:4]
    changes = (
        turn_deg > 1e-4 and f"turned {turn_deg:.5g} deg",
        max(map(abs, shift)) > 1e-6 and f"origin moved {_vector(shift)} mm",
        opacity != 1 and f"opacity {opacity:.3g}",
        not report["visible"][leaf] and "hidden",
    )
    return ", ".join(change for change in changes if change)


def _vector(numbers: list[float]) -> str:
    return "(" + ", ".join(f"{round(number, 4) + 0.0:g}" for number in numbers) + ")"


INFO = Command(
    ("info",),
    "List a model's tree, joints, clips and issues.",
    "stepmotion info arm.step",
    _add_info_arguments,
    _run_info,
)
POSE = Command(
    ("pose",),
    "Say where every part is at a pose and a clip time.",
    'stepmotion pose arm.step --kinematics "yaw=30,wrist=-20" --probe "#palm=100,0,130"',
    _add_pose_arguments,
    _run_pose,
)

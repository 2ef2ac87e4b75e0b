"""`stepmotion clash`, and the flags that it shares with `stepmotion sweep`."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from ... import core
from ...base.issues import UserError
from ...base.progress import Progress
from ...base.wording import count, volume
from .command import POSE_HELP, Answer, Command
from .lines import warning_lines

if TYPE_CHECKING:
    from ...core.api.clashes import Checked
    from ...core.checks.clash.frames import CheckedFrames
    from ...core.checks.clash.results import Interference

_MOST_ROWS = 100


def add_check_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--include-jointed", action="store_true", help="also test parts that a mate joins")
    parser.add_argument("--volumes", action="store_true", help="measure each overlap")
    parser.add_argument("--clearance", type=float, metavar="MM", help="also report parts that come closer than this")
    parser.add_argument("--swept", metavar="PART", help="unite the placements of this part or group")
    parser.add_argument(
        "--max-travel", type=float, metavar="MM", help="with --swept, add placements until they are this close"
    )
    parser.add_argument("--out", metavar="FILE", help="with --swept, save the volume as .stl or .glb")


def checked_lines(checked: "Checked") -> list[str]:
    lines = [] if checked.interference is None else _interference_lines(checked.interference)
    if swept := checked.swept:
        saved = f", saved as {checked.file}" if checked.file else ""
        lines += [f"{swept.part} sweeps {volume(swept.volume_mm3)} (mesh){saved}.", swept.evidence]
    return lines


class AskedChecks:
    """The options are read before the motion is made, so that a bad flag is refused at once."""

    def __init__(self, document: "core.Document", arguments: Namespace, interference: bool) -> None:
        from ...core.attaching import with_named_bodies
        from ...core.checks.clash.frames import check_length
        from ...core.checks.clash.running import ClashOptions
        from ...export.meshes.swept import swept_path

        self._part, self._max_travel_mm = arguments.swept, arguments.max_travel
        self.document = with_named_bodies(document, filter(None, [self._part]))
        options = ClashOptions(arguments.include_jointed, arguments.volumes, arguments.clearance)
        self._options = options.if_wanted(interference)
        check_length(arguments.max_travel, "--max-travel")
        if self._part is not None:
            document.find(self._part)
        elif arguments.max_travel is not None or arguments.out is not None:
            flag = "--max-travel" if arguments.out is None else "--out"
            raise UserError("bad_argument", f"{flag} is for a swept volume.", "Name its part with --swept.")
        self._out = None if arguments.out is None else swept_path(arguments.out, document.path)

    def run(self, motion: "CheckedFrames", progress: Progress) -> "Checked":
        from ...core.api.clashes import Checked
        from ...core.checks.clash.running import find_interference
        from ...core.checks.clash.swept import sweep_volume
        from ...export.meshes.swept import save_swept

        document = self.document
        found = self._options and find_interference(document, motion, self._options, progress)
        if self._part is None:
            return Checked(found)
        swept = sweep_volume(document, motion, self._part, self._max_travel_mm, progress)
        if self._out:
            save_swept(swept, self._out, progress)
        return Checked(found, swept, self._out and str(self._out))


def _interference_lines(found: "Interference") -> list[str]:
    def rows(code: str) -> list[str]:
        messages = [f"  {issue.message}" for issue in found.issues() if issue.code == code]
        more = len(messages) - _MOST_ROWS
        return messages[:_MOST_ROWS] + ([f"  and {more:,} more; --json lists all"] if more > 0 else [])

    lines = [f"Interference: {count(len(found.clashes), 'pair') if found.clashes else 'none'}", *rows("clash.overlap")]
    if found.clearance_mm is not None:
        tight = count(len(found.gaps), "other pair" if found.clashes else "pair") if found.gaps else "none"
        lines += [f"Closer than {found.clearance_mm:g} mm: {tight}", *rows("clash.clearance")]
    return [*lines, found.evidence]


def _add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a STEP, GLB, STL or 3MF file")
    parser.add_argument("--kinematics", metavar="POSE", help=POSE_HELP)
    parser.add_argument("--animation", metavar="CLIP", help="test all through this clip, on top of the pose")
    parser.add_argument("--frames", type=int, metavar="N", help="frames of the clip, ends included (default 61)")
    parser.add_argument("--time", type=float, metavar="S", help="test only this instant of the clip")
    add_check_arguments(parser)


def _run(arguments: Namespace, progress: Progress) -> Answer:
    from ...core.api.clashes import bare_report
    from ...core.checks.clash.frames import requested
    from ...core.codes import mechanism_codes

    with mechanism_codes(), core.open_document(arguments.model, progress=progress) as document:
        checks = AskedChecks(document, arguments, interference=True)
        document = checks.document
        motion = requested(document, arguments.kinematics, arguments.animation, arguments.time, arguments.frames)
        checked = checks.run(motion, progress)
        report = checked.added_to(bare_report(document, arguments.kinematics, motion))
    return Answer(report, lambda: checked_lines(checked) + warning_lines(report), int(checked.has_fault))


CLASH = Command(
    ("clash",),
    "Find parts that overlap or come too close, in a pose or through a clip.",
    "stepmotion clash gearbox.step --animation mesh --volumes",
    _add_arguments,
    _run,
)

"""`stepmotion clash` checks for interference, and shares its flags with `stepmotion sweep`."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from ... import core
from ...base.issues import UserError
from ...base.lengths import MM
from ...base.progress import Progress
from ...base.wording import count
from .command import POSE_HELP, Answer, Command
from .lines import warning_lines

if TYPE_CHECKING:
    from ...core.api.clashes import Checked
    from ...core.checks.clash.findings import ClashFinding
    from ...core.checks.clash.frames import CheckedFrames
    from ...core.checks.clash.results import Interference

_MOST_ROWS = 100
_MOST_UNFOLDED = 4  # rows of a note, which says no more than they do


def add_check_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--include-jointed", action="store_true", help="skip no jointed pair, even if it overlaps as written"
    )
    parser.add_argument("--volumes", action="store_true", help="measure each overlap")
    parser.add_argument("--clearance", type=float, metavar="MM", help="also report parts that come closer than this")
    for flag, text in (("--only", "keep only the pairs that have"), ("--ignore", "drop the pairs that have")):
        parser.add_argument(flag, action="append", default=[], metavar="PART", help=f"{text} this part; repeatable")
    parser.add_argument("--moving-only", action="store_true", help="drop the pairs that never move against each other")
    parser.add_argument("--prove", action="store_true", help="claim every instant, and not only the frames")
    add_report_argument(parser)
    parser.add_argument("--swept", metavar="PART", help="unite the placements of this part or group")
    parser.add_argument(
        "--max-travel", type=float, metavar="MM", help="with --swept, add placements until they are this close"
    )
    parser.add_argument("--out", metavar="FILE", help="with --swept, save the volume as .stl or .glb")


def add_report_argument(parser: ArgumentParser) -> None:
    parser.add_argument("--report", metavar="FILE", help="write the evidence as one .html file, with pictures")


def checked_lines(checked: "Checked") -> list[str]:
    lines = [] if checked.interference is None else _interference_lines(checked.interference)
    if swept := checked.swept:
        saved = f", saved as {checked.file}" if checked.file else ""
        lines += [f"{swept.part} sweeps {MM.volume(swept.volume_mm3)} (mesh){saved}.", swept.evidence]
    return lines + [f"saved report: {checked.report}"] * bool(checked.report)


class AskedChecks:
    """The options are read before the motion is made, so that a bad flag is refused at once."""

    def __init__(self, document: "core.Document", arguments: Namespace, interference: bool) -> None:
        from ...core.attaching import with_named_bodies
        from ...core.checks.clash.frames import check_length
        from ...core.checks.clash.options import ClashOptions
        from ...export.meshes.swept import swept_path

        self._part, self._max_travel_mm = arguments.swept, arguments.max_travel
        options = ClashOptions(
            *(arguments.include_jointed, arguments.volumes, arguments.clearance),
            *(tuple(arguments.only), tuple(arguments.ignore), arguments.moving_only, arguments.prove),
        )
        self.document = options.prepared(with_named_bodies(document, filter(None, [self._part])))
        self._options = options.if_wanted(interference or arguments.report is not None)
        check_length(arguments.max_travel, "--max-travel")
        if self._part is not None:
            document.find(self._part)
        elif arguments.max_travel is not None or arguments.out is not None:
            flag = "--max-travel" if arguments.out is None else "--out"
            raise UserError("bad_argument", f"{flag} is for a swept volume.", "Name its part with --swept.")
        self._out = None if arguments.out is None else swept_path(arguments.out, document.path)
        self._report = None
        if arguments.report is not None:
            from ...export.report.building import report_path

            self._report = report_path(arguments.report)

    def run(self, motion: "CheckedFrames", progress: Progress) -> "Checked":
        from ...core.api.clashes import Checked
        from ...core.checks.clash.running import find_interference
        from ...core.checks.clash.swept import sweep_volume
        from ...export.meshes.swept import save_swept

        document = self.document
        found = self._options and find_interference(document, motion, self._options, progress)
        if found and self._report:
            from ...export.report.building import mates_through, save_report

            save_report(self._report, found, mates_through(found, progress), document, progress)
        if self._part is None:
            return Checked(found, report=self._report)
        swept = sweep_volume(document, motion, self._part, self._max_travel_mm, progress)
        if self._out:
            save_swept(swept, self._out, progress)
        return Checked(found, swept, self._out and str(self._out), self._report)


def _interference_lines(found: "Interference") -> list[str]:
    findings, limit_mm = found.findings, found.options.clearance_mm
    none = "none in the frames" if found.witness else "not known" if found.unsettled else "none"
    lines = [f"Interference: {count(len(found.clashes), 'pair') if found.clashes else none}", *_rows(findings.overlaps)]
    if limit_mm is not None:
        tight = count(len(found.gaps), "other pair" if found.clashes else "pair") if found.gaps else none
        lines += [f"Closer than {limit_mm:g} mm: {tight}", *_rows(findings.gaps)]
    if found.continuous:
        only_still = ", but only by pairs that never move" * bool(found.witness and not found.continuous.witness)
        lines += [f"Every instant: {found.result}{only_still}", *(f"  {row.issue.message}" for row in findings.proof)]
    return [*lines, findings.evidence]


def _rows(rows: "list[ClashFinding]") -> list[str]:
    if rows and rows[-1].issue.code == "clash.unchanging" and len(rows[-1].details) <= _MOST_UNFOLDED:
        rows = [*rows[:-1], *rows[-1].details]
    lines = [f"  {row.issue.message}" for row in rows[:_MOST_ROWS]]
    if rows and rows[-1].issue.code == "clash.unchanging":
        lines[-1] += " --json lists them, and --moving-only leaves them out."
    return lines + [f"  and {len(rows) - _MOST_ROWS:,} more; --json lists all"] * (len(rows) > _MOST_ROWS)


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
    return Answer(report, lambda: checked_lines(checked) + warning_lines(report), checked.exit_code)


CLASH = Command(
    ("clash",),
    "Find parts that overlap or come too close, in a pose or through a clip.",
    "stepmotion clash gearbox.step --animation mesh --volumes",
    _add_arguments,
    _run,
)

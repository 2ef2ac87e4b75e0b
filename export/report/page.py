"""The page lays out the verdicts, what was checked, each fault, and what the verdicts rest on."""

from base64 import b64encode
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version

from ...base.issues import Severity
from ...base.lengths import MM
from ...base.wording import count, figure, listing, quote
from ...core.checks.clash.findings import ClashFinding, how_sampled
from ...core.checks.clash.placing import Pair
from ...core.checks.clash.results import Interference
from ...core.checks.connections.results import CheckResult, Report, Status, Verdict
from ...core.motion.playing import SweepClip
from ...resources import FOLDER
from .markup import Content, Markup, facts, table, tag
from .subjects import Illustrations, groups_in

_MOST_OPEN_ROWS = 8  # a longer table starts folded
_CONNECTIONS = {
    Verdict.ACCEPT_FOR_USE: ("pass", "The connections hold"),
    Verdict.NEEDS_REVIEW: ("open", "The samples pass, but there is no proof"),
    Verdict.INSUFFICIENT_EVIDENCE: ("open", "Not enough evidence"),
    Verdict.REJECT: ("fail", "A check failed"),
}


@dataclass(frozen=True, eq=False)
class ReportContent:
    model: str
    digests: Mapping[str, str]  # by file name
    interference: Interference | None
    connections: Report | None
    pictures: Illustrations


def page_of(evidence: ReportContent) -> str:
    found, connections, title = evidence.interference, evidence.connections, f"Checks of {evidence.model}"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        Markup('<meta name="viewport" content="width=device-width, initial-scale=1">'),
        tag("title", title),
        tag("style", Markup((FOLDER / "report.css").read_text(encoding="utf-8"))),
    )
    made = f"Made by stepmotion {version('stepmotion')} on {datetime.now(UTC):%Y-%m-%d at %H:%M} UTC."
    body = [tag("h1", title), tag("p", made, kind="quiet"), tag("div", _verdicts(evidence), kind="verdicts")]
    body += [tag("section", facts(_subject(evidence)), _images(evidence.pictures.model, "The model"), kind="subject")]
    body += [tag("p", evidence.pictures.failure, kind="quiet")] * bool(evidence.pictures.failure)
    sections = [
        *(_interference(found, evidence.pictures) if found else ()),
        *(_connections(connections) if connections else ()),
    ]
    return "<!DOCTYPE html>\n" + tag("html", head, tag("body", body, sections), lang="en")


def _verdicts(evidence: ReportContent) -> Iterator[Markup]:
    def verdict(name: str, kind: str, headline: str) -> Markup:
        return tag("div", tag("span", name), tag("strong", headline), kind=f"verdict {kind}")

    if found := evidence.interference:
        yield verdict("Interference", found.findings.outcome, found.findings.headline)
    if connections := evidence.connections:
        yield verdict("Connections", *_CONNECTIONS[connections.verdict])


def _subject(evidence: ReportContent) -> Iterator[tuple[str, Content]]:
    yield "Files", [tag("div", name, tag("code", f"SHA-256 {digest}")) for name, digest in evidence.digests.items()]
    if (found := evidence.interference) is None:
        return
    motion, values = found.motion, found.motion.frame_at(0).values
    clip = motion.played.clip if motion.played else None
    if isinstance(clip, SweepClip):
        yield "Motion", f"A sweep of {clip.label}"
    else:
        clip_name = "" if motion.clip is None else f"The clip {quote(motion.clip)}, "
        yield "Motion", f"{clip_name}{motion.describe(0, len(motion) - 1)}" if clip_name else "None: one pose"
    pose = listing((f"{name} = {figure(round(value, 6))}" for name, value in values.items() if round(value, 6)), 24)
    yield "Pose at the start" if len(motion) > 1 else "Pose", pose or "As written"
    yield "Clearance", "None asked for" if found.options.clearance_mm is None else f"{found.options.clearance_mm:g} mm"
    yield "Tested", found.findings.summary


def _interference(found: Interference, pictures: Illustrations) -> Iterator[Content]:
    findings = found.findings
    rows = [*findings.overlaps, *findings.gaps, *(row for row in findings.proof if row.covers)]
    faults = [row for row in rows if row.issue.severity != Severity.NOTE]
    unchanging = groups_in([row for row in rows if row.issue.severity == Severity.NOTE])
    for heading, groups in (("Faults", faults), ("What never changes", unchanging)):
        if groups:
            yield tag("h2", heading), [_group(found, row, pictures) for row in groups]
    if found.accepted:
        accepted = ([*map(found.names.shown, pair), entry.why] for pair, entry in found.accepted.items())
        yield tag("h2", "Accepted overlaps"), _folded(("Part", "Part", "Why"), list(accepted), "pair")
    yield tag("h2", "What this rests on"), facts(_basis(found))


def _group(found: Interference, row: ClashFinding, pictures: Illustrations) -> Markup:
    overlap, where = pictures.overlaps.get(row), found.motion.describe(row.number, row.number)
    shared = f" The parts share {MM.volume(overlap.volume_mm3)} (mesh), shown red on the right." if overlap else ""
    shown = [_images(images, row.issue.message)] if (images := pictures.of_rows.get(row)) else []
    shown += [tag("p", f"Shown {where}.{shared}", kind="quiet")] * bool(shown)
    volumes_mm3 = overlap.volumes_mm3 if overlap else {}

    def figures(pair: Pair) -> list[str]:
        names, share = list(map(found.names.shown, pair)), volumes_mm3.get(pair)
        if gap := found.gaps.get(pair):
            return [*names, found.motion.describe(gap.frame, gap.frame), f"{figure(gap.distance_mm)} mm ({gap.grade})"]
        ranges = found.clashes.get(pair, [])
        measured = [f"{MM.volume(one.volume_mm3)} ({one.grade})" for one in ranges if one.volume_mm3 is not None]
        whens = listing(found.motion.describe(one.first, one.last) for one in ranges) or where
        return [*names, whens, listing(measured) or (f"{MM.volume(share)} (mesh), as shown" if share else "")]

    heads = "Part", "Part", "When", "Overlap" if row.issue.code == "clash.overlap" else "Gap"
    listed = _folded(heads, list(map(figures, row.pairs)), "pair")
    return tag("article", tag("h3", row.issue.message), _track(found, row), shown, listed, kind=row.issue.severity)


def _track(found: Interference, row: ClashFinding) -> Content:
    """Draw the motion as a bar, with a band where the row is at fault."""
    if (last := len(found.motion) - 1) < 1 or row.issue.severity == Severity.NOTE:
        return ""
    spans = {(one.first, one.last) for pair in row.pairs for one in found.clashes.get(pair, ())} or {(row.number,) * 2}
    styles = (f"left:{100 * first / last:.2f}%;width:{100 * (end - first) / last:.2f}%" for first, end in sorted(spans))
    ends = (tag("span", found.motion.describe(number, number).removeprefix("at ")) for number in (0, last))
    return tag("div", next(ends), tag("div", (tag("i", style=style) for style in styles)), next(ends), kind="track")


def _basis(found: Interference) -> Iterator[tuple[str, Content]]:
    findings, proof, both = found.findings, found.continuous, found.names.both
    exact = "An overlap that faceting could explain was settled on the exact solids."
    yield "Geometry", f"Parts were compared by their meshes. {exact}" if found.document.shapes else "Meshes only."
    yield "Sampled", count(len(found.motion), "frame") + "."
    gaps = [tag("p", row.issue.message) for row in findings.proof if row.issue.code == "clash.not_proved"]
    yield "Proved", [findings.claim, gaps] if proof else "Nothing. No claim is made beyond those frames."
    if proof and proof.sampled_only:
        rows = [[both(pair), how_sampled(step_mm).capitalize()] for pair, step_mm in proof.sampled_only.items()]
        yield (
            "Sliding pairs",
            [
                "These slide on each other, and leave no gap to prove there.",
                _folded(("Parts", "What was done"), rows, "pair"),
            ],
        )
    if found.skipped:
        rows = [[both(pair)] for pair in found.skipped]
        yield "Skipped", ["A mate joins these, and they overlap as written.", _folded(("Parts",), rows, "pair")]
    for row in findings.caveats:
        details = _folded(("Parts",), [[both(one.pairs[0])] for one in row.details], "pair") if row.details[2:] else ""
        yield "Counted as contact" if row.details else "Not tested", [row.issue.message, details]


def _connections(report: Report) -> Iterator[Content]:
    def row(check: CheckResult) -> list[Content]:
        status = check.finding.status
        kind = {Status.PASS: "pass", Status.FAIL: "fail"}.get(status, "open")
        name = check.id + " (advisory)" * (not check.required)
        return [name, tag("b", status.replace("_", " ").capitalize(), kind=kind), check.finding.message]

    yield tag("h2", "Connections"), table(("Check", "Status", "Evidence"), map(row, report.checks))
    if report.not_covered:
        yield tag("p", f"Mates that are not checked: {listing(report.not_covered, 50)}.")


def _folded(heads: tuple[str, ...], rows: list[list[str]], noun: str) -> Markup:
    whole = table(heads, rows)
    return whole if len(rows) <= _MOST_OPEN_ROWS else tag("details", tag("summary", count(len(rows), noun)), whole)


def _images(images: list[bytes], description: str) -> Markup:
    sources = (f"data:image/jpeg;base64,{b64encode(image).decode()}" for image in images)
    return tag("div", (tag("img", src=source, alt=description) for source in sources), kind="pictures")

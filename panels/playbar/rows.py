"""This module says which rows a timeline has, and which keys lie in each."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

from ...core.rigging.entries import part_of
from ...core.session import Session
from ...core.timelines.sheet import CAMERA, EXPLODE, MARK, Cell, Track, tracks_of

ROW_PX = 26


@dataclass(frozen=True, eq=False)
class TimelineRow:
    kind: Literal["pose", "joint", "camera", "explode", "part"]
    title: str
    track: Track | None  # the pose's row stands for every joint's
    keys: dict[float, dict[Track, Cell]]  # in order of time

    @property
    def has_numbers(self) -> bool:
        return self.kind in ("joint", "explode", "part")


def rows_of(session: Session, shows_joints: bool) -> list[TimelineRow]:
    document, tracks = session.document, tracks_of(session.animating.sheet)
    assert document

    def row(kind: Literal["joint", "camera", "explode", "part"], title: str, track: Track) -> TimelineRow:
        return TimelineRow(
            kind, title, track, {time_s: {track: cell} for time_s, cell in tracks.get(track, {}).items()}
        )

    keyed = [track.name for track in tracks if track.kind == "joint"]
    sliders = [name for name in document.dofs if session.has_slider(name) or name in keyed]
    poses: dict[float, dict[Track, Cell]] = defaultdict(dict)
    for track, cells in tracks.items():
        for time_s, cell in cells.items() if track.kind == "joint" or track == MARK else ():
            poses[time_s][track] = cell
    rows = [TimelineRow("pose", "Pose", None, dict(sorted(poses.items())))] if poses or sliders else []
    if shows_joints:
        rows += [row("joint", name, Track("joint", name)) for name in dict.fromkeys((*sliders, *keyed))]
    rows.append(row("camera", "Camera", CAMERA))
    if EXPLODE in tracks:
        rows.append(row("explode", "Explode", EXPLODE))
    for track in sorted(track for track in tracks if track.kind == "part"):
        part = part_of(track.name, document.references)
        rows.append(row("part", part.name if part else track.name, track))
    return rows

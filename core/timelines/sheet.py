"""A sheet is a timeline as an editor sees it: a cell for each thing that is keyed at each time, with its own ease."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

from ...sidecar.mech.timelines import Ease, Eases, Key
from ..clips.curves import Curve
from ..clips.easing import Knot, eased_track

Kind = Literal["joint", "camera", "explode", "part", "mark"]
PresetValues = Callable[[str], Mapping[str, float]]  # every value that a preset's key sets; none if it is unknown


class Track(NamedTuple):
    kind: Kind
    name: str = ""  # of the joint, or the part's reference


class KeyPlace(NamedTuple):
    time_s: float
    track: Track


class Cell(NamedTuple):
    value: Any  # a number, a `CameraKey`, or None for a mark
    ease: Ease = "smooth"
    preset: str | None = None  # that the value came from


Sheet = dict[KeyPlace, Cell]

CAMERA, EXPLODE = Track("camera"), Track("explode")
MARK = Track("mark")  # for a key that sets nothing, and so only adds time


def sheet_of(keys: Iterable[Key], preset_values: PresetValues) -> Sheet:
    return {KeyPlace(key.time, track): cell for key in keys for track, cell in _cells_of(key, preset_values)}


def keys_of(sheet: Sheet, preset_values: PresetValues) -> tuple[Key, ...]:
    """A key names its preset for as long as it sets every joint that the preset does."""
    by_time: dict[float, dict[Track, Cell]] = defaultdict(dict)
    for spot, cell in sheet.items():
        by_time[spot.time_s][spot.track] = cell
    return tuple(_key_of(time_s, by_time[time_s], preset_values) for time_s in sorted(by_time))


def tracks_of(sheet: Sheet) -> dict[Track, dict[float, Cell]]:
    """Return the cells of each track in order of time."""
    tracks: dict[Track, dict[float, Cell]] = defaultdict(dict)
    for spot in sorted(sheet, key=lambda spot: spot.time_s):
        tracks[spot.track][spot.time_s] = sheet[spot]
    return dict(tracks)


def track_curve(cells: Mapping[float, Cell], is_cycle: bool = False) -> Curve:
    """Return the curve of a track of numbers."""
    return eased_track([Knot(time_s, cell.value, cell.ease) for time_s, cell in cells.items()], is_cycle)


def ease_of(cells: Iterable[Cell]) -> Ease:
    """Return the ease that most of them have."""
    return Counter[Ease](cell.ease for cell in cells).most_common(1)[0][0]


def length_of(sheet: Sheet) -> float:
    return max((spot.time_s for spot in sheet), default=0.0)


def _cells_of(key: Key, preset_values: PresetValues) -> Iterator[tuple[Track, Cell]]:
    preset = {} if key.pose is None else preset_values(key.pose)
    for name, value in {**preset, **key.values}.items():
        yield Track("joint", name), Cell(value, key.joint_ease(name), None if name in key.values else key.pose)
    if key.camera is not None:
        yield CAMERA, Cell(key.camera, key.eases.camera or key.ease)
    if key.explode is not None:
        yield EXPLODE, Cell(key.explode, key.eases.explode or key.ease)
    for part, opacity in key.opacity.items():
        yield Track("part", part), Cell(opacity, key.eases.opacity.get(part, key.ease))
    is_blank = key.camera is None and key.explode is None and not (preset or key.values or key.opacity)
    if is_blank or (key.pose is not None and not preset):  # an unknown preset stays, to be seen and mended
        yield MARK, Cell(None, key.ease, key.pose)


def _key_of(time_s: float, cells: dict[Track, Cell], preset_values: PresetValues) -> Key:
    joints = {track.name: cell for track, cell in cells.items() if track.kind == "joint"}
    parts = {track.name: cell for track, cell in cells.items() if track.kind == "part"}
    presets = (cell.preset for cell in cells.values() if cell.preset is not None)
    pose = next((one for one in presets if joints.keys() >= preset_values(one).keys()), None)
    ease: Ease = ease_of(cells.values())
    camera, explode = cells.get(CAMERA), cells.get(EXPLODE)
    return Key(
        time=time_s,
        pose=pose,
        values={name: cell.value for name, cell in joints.items() if pose is None or cell.preset != pose},
        camera=camera.value if camera else None,
        explode=explode.value if explode else None,
        opacity={name: cell.value for name, cell in parts.items()},
        ease=ease,
        eases=Eases(
            values={name: cell.ease for name, cell in joints.items() if cell.ease != ease},
            camera=camera.ease if camera and camera.ease != ease else None,
            explode=explode.ease if explode and explode.ease != ease else None,
            opacity={name: cell.ease for name, cell in parts.items() if cell.ease != ease},
        ),
    )

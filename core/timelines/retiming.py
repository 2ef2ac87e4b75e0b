"""These edits move a sheet's cells in time. Each returns another sheet."""

from collections.abc import Collection
from itertools import pairwise

from msgspec.structs import replace

from ...base.issues import UserError
from ...sidecar.mech.timelines import CameraKey
from .sheet import CAMERA, MARK, Cell, KeyPlace, Sheet, length_of, tracks_of

_DECIMALS = 3
_JUMP_S = 0.01


def tidy(time_s: float) -> float:
    return round(time_s, _DECIMALS) + 0.0


def shifted(cells: Sheet, by_s: float) -> Sheet:
    """The cells go no further back than to 0 s."""
    by_s = max(by_s, -min((spot.time_s for spot in cells), default=0.0))
    return {spot._replace(time_s=tidy(spot.time_s + by_s)): cell for spot, cell in cells.items()}


def without(sheet: Sheet, spots: Collection[KeyPlace]) -> Sheet:
    return {spot: cell for spot, cell in sheet.items() if spot not in spots}


def stretched(sheet: Sheet, length_s: float) -> Sheet:
    factor = length_s / (length_of(sheet) or 1)
    moved = {spot._replace(time_s=tidy(spot.time_s * factor)): cell for spot, cell in sheet.items()}
    if length_s <= 0 or len({spot.time_s for spot in moved}) < len({spot.time_s for spot in sheet}):
        raise UserError("timeline.length", f"The keys do not fit into {length_s:g} s.", "Give a longer time.")
    return moved


def backwards(sheet: Sheet) -> Sheet:
    """`linear` and `hold` belong to the stretch before a key, and `through` to the key itself."""
    length_s, turned = length_of(sheet), {}
    for track, cells in tracks_of(sheet).items():
        knots = [(tidy(length_s - time_s), cell) for time_s, cell in reversed(cells.items())]
        turned[KeyPlace(knots[0][0], track)] = knots[0][1]._replace(ease=_at_key(knots[0][1]).ease)
        for (start_s, start), (end_s, end) in pairwise(knots):
            arrival = end._replace(ease=start.ease) if start.ease in ("linear", "hold") else _at_key(end)
            turned[KeyPlace(end_s, track)] = arrival
            if start.ease == "hold" and start.value != end.value and tidy(start_s + _JUMP_S) < end_s:
                turned[KeyPlace(tidy(start_s + _JUMP_S), track)] = arrival  # what jumped last now jumps first
    if length_of(turned) < length_s:  # it began with a wait
        turned[KeyPlace(length_s, MARK)] = Cell(None)
    return turned


def returning(sheet: Sheet, seconds: float) -> Sheet:
    """Add a last stretch in which everything goes back to its first value. If all is there already, add nothing."""
    end_s, tracks = length_of(sheet), tracks_of(sheet)
    tracks.pop(MARK, None)
    ends = {track: (next(iter(cells.values())), next(reversed(cells.values()))) for track, cells in tracks.items()}
    if CAMERA in ends:
        first, last = ends[CAMERA]
        ends[CAMERA] = first._replace(value=nearest_turn(first.value, last.value.azimuth)), last
    away = {track for track, (first, last) in ends.items() if first.value != last.value}
    if any(track.kind == "joint" for track in away):  # the whole pose, so that it is still its preset
        away |= {track for track in ends if track.kind == "joint"}
    added: Sheet = {}
    for track, (first, last) in ends.items():
        if track in away:
            added[KeyPlace(end_s, track)] = last._replace(
                ease="smooth"
            )  # unless it has a key there, it waits until then
            added[KeyPlace(tidy(end_s + seconds), track)] = first._replace(
                ease="hold" if last.ease == "hold" else "smooth"
            )
    return added | sheet


def nearest_turn(camera: CameraKey, azimuth_deg: float | None) -> CameraKey:
    """Return the same view, with the azimuth that is the short way round from another."""
    if camera.azimuth is None or azimuth_deg is None:
        return camera
    return replace(camera, azimuth=round(camera.azimuth + 360 * round((azimuth_deg - camera.azimuth) / 360), 6))


def _at_key(cell: Cell) -> Cell:
    return cell._replace(ease="through" if cell.ease == "through" else "smooth")

"""A script's effects on its targets in one frame are decoded without a Python loop over parts."""

import binascii
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..model.geometry import Bools, Floats, Ints, identities, screws, unit
from .targets import Targets
from .tubes.spec import SEGMENT_NUMBERS, PathSpec, TubeSpec

_COLUMNS = 9  # the moves' targets, axes (or zeros), degrees and origins (or translations), and then the tubes
_DITTO = '"'
_FARTHEST_MM = 1e15  # beyond this a float32 picture is meaningless


class TooFar(Exception):
    """The frame throws a part out of all range."""


@dataclass(frozen=True, eq=False)
class Effects:
    """The effects are those of a `Sample`, but the tubes are not yet bent."""

    motion: Floats | None
    opacity: Floats | None
    visible: Bools | None
    tubes: dict[int, TubeSpec]  # by leaf
    numbers: Floats  # every move and tube, as the script sent them

    def same_as(self, other: "Effects") -> bool:
        arrays = ("motion", "opacity", "visible", "numbers")
        return self.tubes.keys() == other.tubes.keys() and all(
            np.array_equal(getattr(self, name), getattr(other, name)) for name in arrays
        )


class EffectsReader:
    """A reader decodes the frames of one harness, each of which builds on those before it."""

    def __init__(self, leaf_count: int) -> None:
        self._targets = Targets(leaf_count)
        self._columns = [np.zeros(0)] * _COLUMNS

    def read(self, head: dict[str, Any], packed: str) -> Effects:
        """`head` lists the calls, and `packed` has a line for each column, as resources/js/harness.js wrote them."""
        targets = self._targets
        targets.extend(head["targets"])
        lines = zip(packed.split("\n"), self._columns, strict=True)
        self._columns = [last if line == _DITTO else _unpack(line, head["hasBase64"]) for line, last in lines]
        numbers = np.concatenate(self._columns)
        if not np.isfinite(numbers).all():
            raise TooFar
        moved, *moves, tube_numbers = self._columns
        visible = _last_wins(targets, head["visibilities"])
        return Effects(
            motion=_motion(targets, moved, np.array(moves).T),
            opacity=_last_wins(targets, head["opacities"]),
            visible=None if visible is None else visible > 0,
            tubes=_tubes(targets, head["bent"], tube_numbers),
            numbers=numbers,
        )


def _unpack(packed: str, is_base64: bool) -> Floats:
    if is_base64:
        return np.frombuffer(binascii.a2b_base64(packed))
    # JavaScript's escape() of 16-bit units is Python's own escaping but for its signs, and that has a decoder in C.
    units = packed.replace("%u", "\\u").replace("%", "\\x").encode().decode("unicode_escape")
    return np.frombuffer(np.array([units]).view(np.uint32)[: len(units)].astype(np.uint16).tobytes())


def _last_wins(targets: Targets, log: list[Any]) -> Floats | None:
    if not log:
        return None
    leaves, calls = targets.last_calls(log[::2])
    values = np.ones(targets.leaf_count)
    values[leaves] = np.fmax(0, np.fmin(1, np.array(log[1::2], float)[calls]))
    return values


@np.errstate(over="ignore", invalid="ignore")
def _motion(targets: Targets, moved: Floats, moves: Floats) -> Floats | None:
    if not len(moved):
        return None
    axes, degrees, points = moves[:, :3], moves[:, 3], moves[:, 4:]
    matrices = screws(unit(axes), points, degrees, np.zeros(len(moves)))
    matrices[:, :3, 3] += np.where(axes.any(axis=1, keepdims=True), 0, points)
    called, matrices = _composed(moved.astype(np.uint32), matrices)  # before a group multiplies the work
    leaves, calls = targets.spread(called)
    leaves, matrices = _composed(leaves, matrices[calls])
    if not np.abs(matrices).max() < _FARTHEST_MM:
        raise TooFar
    motion = identities(targets.leaf_count)
    motion[leaves] = matrices
    return motion


def _composed(keys: Ints, matrices: Floats) -> tuple[Ints, Floats]:
    """Reduce each run of equal keys to one, with the product of its matrices, the first acting first."""
    while (repeats := keys[1:] == keys[:-1]).any():  # multiply neighbours, halving each run
        places = np.arange(len(keys))
        is_even = (places - np.maximum.accumulate(np.where(np.append(False, repeats), 0, places))) % 2 == 0
        earlier = np.flatnonzero(is_even[:-1] & repeats)
        matrices[earlier] = matrices[earlier + 1] @ matrices[earlier]
        keys, matrices = keys[is_even], matrices[is_even]
    return keys, matrices


def _tubes(targets: Targets, bent: list[int], numbers: Floats) -> dict[int, TubeSpec]:
    if not bent:
        return {}
    specs = []
    for _ in bent:
        twist_deg, max_segment_mm, pitch_mm, depth_mm, strands = numbers[:5].tolist()
        if max_segment_mm <= 0:
            raise ValueError("no segment length")
        rest, numbers = _path(numbers[5:])
        path, numbers = _path(numbers)
        braid = (pitch_mm, depth_mm, int(strands)) if strands else None
        specs.append(TubeSpec(rest, path, twist_deg, max_segment_mm, braid))
    leaves, calls = targets.last_calls(bent)
    return {leaf: specs[call] for leaf, call in zip(leaves.tolist(), calls.tolist(), strict=True)}


def _path(numbers: Floats) -> tuple[PathSpec, Floats]:
    """Return the path at the start of `numbers`, and the numbers after it."""
    count = max(1, int(numbers[0]))
    end = 4 + count * SEGMENT_NUMBERS
    return PathSpec(numbers[1:4], numbers[4:end].reshape(count, SEGMENT_NUMBERS)), numbers[end:]

"""Decodes what a script did to its targets in one frame, without a Python loop over parts."""

import binascii
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..geometry import Bools, Floats, identities
from ..tubes.spec import SEGMENT_NUMBERS, PathSpec, TubeSpec
from .targets import Targets

_FARTHEST_MM = 1e15  # beyond this a float32 picture is meaningless


class TooFar(Exception):
    """The frame throws a part out of all range."""


@dataclass(frozen=True, eq=False)
class Effects:
    """As in `Sample`, but the tubes are not yet bent."""

    motion: Floats | None
    opacity: Floats | None
    visible: Bools | None
    tubes: dict[int, TubeSpec]  # by leaf
    numbers: Floats  # every matrix and tube, as the script sent them

    def same_as(self, other: "Effects") -> bool:
        arrays = ("motion", "opacity", "visible", "numbers")
        return self.tubes.keys() == other.tubes.keys() and all(
            np.array_equal(getattr(self, name), getattr(other, name)) for name in arrays
        )


def read_effects(targets: Targets, head: dict[str, Any], packed: str) -> Effects:
    """`head` lists the calls, and `packed` holds the bytes of their numbers, as resources/js/harness.js wrote them."""
    targets.extend(head["targets"])
    numbers = _unpack(packed, head["encoding"])
    if not np.isfinite(numbers).all():
        raise TooFar
    rows, tube_numbers = np.split(numbers, [12 * len(head["moved"])])
    visible = _last_wins(targets, head["visibilities"])
    return Effects(
        motion=_motion(targets, head["moved"], rows.reshape(-1, 3, 4)),
        opacity=_last_wins(targets, head["opacities"]),
        visible=None if visible is None else visible > 0,
        tubes=_tubes(targets, head["bent"], tube_numbers),
        numbers=numbers,
    )


def _unpack(packed: str, encoding: str) -> Floats:
    if encoding == "base64":
        return np.frombuffer(binascii.a2b_base64(packed))
    # Percent-encoding is quoted-printable but for its sign, and only the latter has a decoder in C.
    return np.frombuffer(binascii.a2b_qp(packed.replace("%", "=")))


def _last_wins(targets: Targets, log: list[Any]) -> Floats | None:
    if not log:
        return None
    leaves, calls = targets.last_calls(log[::2])
    values = np.ones(targets.leaf_count)
    values[leaves] = np.fmax(0, np.fmin(1, np.array(log[1::2], float)[calls]))
    return values


@np.errstate(over="ignore", invalid="ignore")
def _motion(targets: Targets, moved: list[int], rows: Floats) -> Floats | None:
    if not moved:
        return None
    leaves, calls = targets.spread(moved)
    matrices = identities(len(leaves))
    matrices[:, :3] = rows[calls]
    while (repeats := leaves[1:] == leaves[:-1]).any():  # multiply neighbours, halving each leaf's run
        is_even = (np.arange(len(leaves)) - np.searchsorted(leaves, leaves)) % 2 == 0
        earlier = np.flatnonzero(is_even[:-1] & repeats)
        matrices[earlier] = matrices[earlier + 1] @ matrices[earlier]
        leaves, matrices = leaves[is_even], matrices[is_even]
    if not np.abs(matrices).max() < _FARTHEST_MM:
        raise TooFar
    motion = identities(targets.leaf_count)
    motion[leaves] = matrices
    return motion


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

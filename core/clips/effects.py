"""Spreads what a script did to its targets over the leaves, without a Python loop over parts."""

import base64
from typing import Any

import numpy as np

from ..geometry import Floats, Ints, identities, ranges
from .protocol import Sample

_FARTHEST_MM = 1e15  # beyond this a float32 picture is meaningless, and products overflow


class Effects:
    """Mirrors the table of targets that the harness builds, one for each distinct `m.get`."""

    def __init__(self, leaf_count: int) -> None:
        self._leaf_count = leaf_count
        # A target is a run of (first leaf, count) pairs.
        self._pairs = np.zeros((0, 2), int)
        self._first_pair = np.zeros(1, int)

    def read(self, head: dict[str, Any], packed: str) -> Sample:
        """Decode one frame. Raises `OverflowError` if it throws a part out of all range."""
        if new := head["targets"]:
            sizes = np.cumsum([len(target) // 2 for target in new])
            self._first_pair = np.concatenate([self._first_pair, self._first_pair[-1] + sizes])
            self._pairs = np.vstack([self._pairs, np.concatenate(new).reshape(-1, 2)])
        visible = self._last_wins(head["visibilities"])
        return Sample(
            motion=self._motion(head["moved"], _unpack(packed, head["encoding"])) if head["moved"] else None,
            opacity=self._last_wins(head["opacities"]),
            visible=None if visible is None else visible > 0,
        )

    def _spread(self, targets: Ints) -> tuple[Ints, Ints]:
        """Return a leaf and a call's index for each leaf of each call, ordered by leaf and then by call."""
        pair_counts = self._first_pair[targets + 1] - self._first_pair[targets]
        pairs = self._pairs[ranges(self._first_pair[targets], pair_counts)]
        leaves = ranges(pairs[:, 0], pairs[:, 1])
        calls = np.repeat(np.repeat(np.arange(len(targets)), pair_counts), pairs[:, 1])
        order = np.argsort(leaves, kind="stable")
        return leaves[order], calls[order]

    def _last_wins(self, log: list[float]) -> Floats | None:
        if not log:
            return None
        leaves, calls = self._spread(np.array(log[::2], int))
        last = np.append(leaves[1:] != leaves[:-1], True)
        values = np.ones(self._leaf_count)
        values[leaves[last]] = np.array(log[1::2])[calls[last]]
        return values

    def _motion(self, targets: list[int], rows: Floats) -> Floats:
        if not (np.abs(rows) < _FARTHEST_MM).all():
            raise OverflowError
        leaves, calls = self._spread(np.array(targets))
        matrices = identities(len(leaves))
        matrices[:, :3] = rows[calls]
        while (repeats := leaves[1:] == leaves[:-1]).any():  # multiply neighbours, halving each leaf's run
            is_even = (np.arange(len(leaves)) - np.searchsorted(leaves, leaves)) % 2 == 0
            earlier = np.flatnonzero(is_even[:-1] & repeats)
            matrices[earlier] = matrices[earlier + 1] @ matrices[earlier]
            leaves, matrices = leaves[is_even], matrices[is_even]
        motion = identities(self._leaf_count)
        motion[leaves] = matrices
        return motion


def _unpack(packed: str, encoding: str) -> Floats:
    bits = base64.b64decode(packed) if encoding == "base64" else np.fromstring(packed, np.int32, sep=",").tobytes()
    return np.frombuffer(bits).reshape(-1, 3, 4)

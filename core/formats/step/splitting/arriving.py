"""Previews show a model while its parts arrive."""

import time
from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from ....model.assembly import Assembly, build_tree
from ....model.bodies import NO_MESH
from ..assembling import geometry_of, nodes_of
from ..outline import Placed, Product, distinct_parts, leaves_of
from ..parts import Part
from ..record import Show
from ..unseen import hidden_leaves
from .pool import ShardJob

_AWAITED = Part(NO_MESH)
_QUICK_SHARE = 0.08  # of the work
# Each picture costs the window a new scene, so the pauses between them grow with the wait.
_LEAST_PAUSE_S, _PAUSE_SHARE = 0.3, 0.6


def quickest_to_show(jobs: list[ShardJob], copies: Counter[Hashable]) -> list[ShardJob]:
    """Return those that fill most of the picture for a small share of the work."""
    room = _QUICK_SHARE * sum(job.size for job in jobs)
    best_first = sorted(jobs, key=lambda job: job.size / copies[job.key])
    return [
        job for job, spent in zip(best_first, accumulate(job.size for job in best_first), strict=True) if spent <= room
    ]


class Previews:
    """Each preview has the whole tree. A part that has not arrived has an empty mesh."""

    def __init__(self, placed: list[Placed], name: str, unit: str, show: Show, begun_s: float) -> None:
        self._leaves, self._products, self._show = leaves_of(placed), distinct_parts(placed), show
        self._tree, self._unit = build_tree(nodes_of(placed), Path(name).stem), unit
        self._placed, self._key, self._shown_count = placed, object(), -1
        self._begun_s, self._due_s = begun_s, 0.0

    def offer(self, parts: Mapping[Product, Part], is_filling: bool) -> None:
        """While the parts that fill most of the picture are still arriving, the pauses are short."""
        if time.monotonic() >= self._due_s and len(parts) > self._shown_count:
            every = {product: parts.get(product, _AWAITED) for product in self._products}
            meshes, mesh_of, placements, colors = geometry_of(self._leaves, every)
            assembly = Assembly(self._tree, tuple(meshes), mesh_of, placements, colors, self._unit, key=self._key)
            self._show(replace(assembly, hidden_leaves=hidden_leaves(self._placed, every)))
            self._shown_count, now_s = len(parts), time.monotonic()
            self._due_s = now_s + max(_LEAST_PAUSE_S, 0 if is_filling else _PAUSE_SHARE * (now_s - self._begun_s))

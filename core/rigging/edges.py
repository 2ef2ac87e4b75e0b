"""A click on an edge stands for a run of edges, which a mechanism file gives as numbers or selectors."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from ...base.progress import Progress
from ...sidecar.mech.fields import DrawnEdge, Edge
from ..document import Document
from ..measuring.picks import lines_of
from ..model.geometry import unit
from ..model.mesh import Mesh
from .axes import plain

_RUNS_ON = np.cos(np.radians(25))  # the last segments of two tangent edges each turn by up to half of this


def smooth_run(mesh: Mesh, number: int) -> list[int]:
    """Return the number of an edge, and then those of all that run on from it without a corner."""
    lines = lines_of(mesh)
    points = mesh.positions[lines.segments].astype(float)
    inward = unit(points[:, ::-1] - points).reshape(-1, 3)
    # An edge ends at a place that only one of its own segments reaches.
    pairs = np.column_stack([np.repeat(lines.numbers, 2), lines.places.ravel()])
    pairs, firsts, uses = np.unique(pairs, axis=0, return_index=True, return_counts=True)
    ends_at, ends_of = defaultdict(list), defaultdict(list)
    for (edge, place), way in zip(pairs[uses == 1].tolist(), inward[firsts[uses == 1]], strict=True):
        ends_at[place].append((edge, way))
        ends_of[edge].append((place, way))
    run, passed = [number], set()
    for edge in run:
        for place, way in ends_of[edge]:
            straightness, following = max((-float(way @ other), one) for one, other in ends_at[place])
            if place not in passed and straightness > _RUNS_ON and following and following not in run:
                run.append(following)
            passed.add(place)
    return run


def edges_of(document: Document, picked: Sequence[tuple[int, int]], progress: Progress) -> tuple[Edge, ...]:
    """Each is picked as a leaf and an edge's number. This waits for the kernel, so that no later use need."""
    return tuple(edge for leaf, number in picked for edge in _spelt(document, leaf, number, progress))


def _spelt(document: Document, leaf: int, number: int, progress: Progress) -> Iterator[Edge]:
    """Lines and arcs are numbers, which outlast a new export of the model. Any other shape needs its edge."""
    selector = f"{document.references.stored_spelling(document.leaves[leaf])}.e{number}"
    kind = document.selectors.feature(selector, progress).kind
    points = [plain(point) for point in document.selectors.edge(selector, progress)[0][:5]]
    if kind == "line":
        yield DrawnEdge(line=tuple(points))
    elif kind != "circle":
        yield selector
    elif np.linalg.norm(np.subtract(points[4], points[0])) > np.linalg.norm(np.subtract(points[1], points[0])):
        yield DrawnEdge(arc=(points[0], points[2], points[4]))
    else:  # three points say little of a circle if two of them are close
        yield from (DrawnEdge(arc=(points[at], points[at + 1], points[at + 2])) for at in (0, 2))

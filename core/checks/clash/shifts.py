"""Each vertex is moved by a set depth along the normal of every face that meets there."""

import numpy as np

from ...model.geometry import Bools, Floats, Ints, ranges

_ROUNDS = 24
_SLACK = 0.02  # of a depth
_OPPOSED = -0.98  # the cosine between the normals of faces that lie back to back
_MOST_COMPARED = 200  # normals at one vertex


def least_shifts(count: int, vertices: Ints, normals: Floats, depths: Floats) -> Floats:
    """Return a short shift for each of `count` vertices. Each row of the others asks one of them for a depth."""
    rows = np.argsort(vertices, kind="stable")
    rows = rows[normals[rows].any(axis=1)]
    shifts, is_torn = _solve(count, vertices[rows], normals[rows], depths[rows])
    if is_torn.any():
        # Where two bodies of a part join, their faces lie back to back inside it, and need not move at all.
        rows = rows[is_torn[vertices[rows]]]
        rows = rows[np.bincount(vertices[rows])[vertices[rows]] <= _MOST_COMPARED]
        rows = rows[~_is_opposed(vertices[rows], normals[rows])]
        second, is_still_torn = _solve(count, vertices[rows], normals[rows], depths[rows])
        shifts[is_torn] = np.where(is_still_torn[:, None], 0, second)[is_torn]
    return shifts


def _solve(count: int, vertices: Ints, normals: Floats, depths: Floats) -> tuple[Floats, Bools]:
    """Each round meets a vertex's greatest lack. Flag those that end up going the wrong way along some normal."""
    shifts, is_torn = np.zeros((count, 3)), np.zeros(count, bool)
    for _ in range(_ROUNDS):
        lacks = depths - np.einsum("ki,ki->k", normals, shifts[vertices])
        wanting = np.flatnonzero(lacks > _SLACK * depths)
        if not len(wanting):
            return shifts, is_torn
        wanting = wanting[np.lexsort([lacks[wanting], vertices[wanting]])]
        worst = wanting[np.diff(vertices[wanting], append=-1) != 0]
        shifts[vertices[worst]] += lacks[worst, None] * normals[worst]
        is_live = np.isin(vertices, vertices[worst], kind="table")
        vertices, normals, depths = vertices[is_live], normals[is_live], depths[is_live]
    is_torn[vertices[np.einsum("ki,ki->k", normals, shifts[vertices]) < -_SLACK * depths]] = True
    return shifts, is_torn


def _is_opposed(vertices: Ints, normals: Floats) -> Bools:
    """`vertices` is sorted."""
    starts = np.searchsorted(vertices, vertices)
    counts = np.searchsorted(vertices, vertices, side="right") - starts
    one, other = np.repeat(np.arange(len(vertices)), counts), ranges(starts, counts)
    flags = np.zeros(len(vertices), bool)
    flags[one[np.einsum("ki,ki->k", normals[one], normals[other]) < _OPPOSED]] = True
    return flags

"""Keyed values are polynomials in time, with bounds on them and their derivatives over any piece between keys."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Protocol, Self

import numpy as np

from ..model.geometry import Floats, Ints


class Pieces(NamedTuple):
    """A piece is a stretch of time that has no key inside it."""

    starts_s: Floats  # (n,)
    ends_s: Floats  # (n,)

    def spans(self, keys_s: Floats) -> Ints:
        """Return where each lies: 0 before the first key, 1 after that, and so on."""
        return np.searchsorted(keys_s, (self.starts_s + self.ends_s) / 2, side="right")


class Hulls(NamedTuple):
    """Each hull is (n, points, width) Bézier control points. On its piece, a curve stays inside their convex hull."""

    value: Floats
    velocity: Floats
    acceleration: Floats


class Keyed(Protocol):
    @property
    def keys_s(self) -> Floats:
        """The curve is smooth between these times."""
        ...

    @property
    def jumps_s(self) -> Floats:
        """The curve's value jumps at these keys."""
        ...


class BoundedCurve(Keyed, Protocol):
    def hulls(self, pieces: Pieces) -> Hulls: ...


@dataclass(frozen=True, eq=False)
class Curve:
    """A curve is a polynomial between its k keys, and constant before the first and after the last."""

    keys_s: Floats  # (k,) never falling
    coefficients: Floats  # (k + 1, degree + 1, width) for each span, in powers of the time since its start
    jumps_s: Floats

    @classmethod
    def held(cls, keys_s: Floats, values: Floats) -> Self:
        return cls(keys_s, _constants(values), keys_s[1:][(values[1:] != values[:-1]).any(axis=1)])

    @classmethod
    def linear(cls, keys_s: Floats, values: Floats) -> Self:
        coefficients = _constants(values)
        coefficients[1:-1, 1] = np.diff(values, axis=0) * per_second(keys_s)[:, None]
        return cls(keys_s, coefficients, repeated(keys_s))

    @classmethod
    def hermite(cls, keys_s: Floats, values: Floats, arriving: Floats, leaving: Floats) -> Self:
        """The tangents are per second."""
        coefficients, rates = _constants(values), per_second(keys_s)[:, None]
        slopes, first, last = np.diff(values, axis=0) * rates, leaving[:-1], arriving[1:]
        coefficients[1:-1, 1] = first
        coefficients[1:-1, 2] = (3 * slopes - 2 * first - last) * rates
        coefficients[1:-1, 3] = (first + last - 2 * slopes) * rates**2
        return cls(keys_s, coefficients, repeated(keys_s))

    @classmethod
    def eased(cls, keys_s: Floats, values: Floats, eases: Floats) -> Self:
        """Each span has a row of `eases`: the share of its way, as a polynomial in the share of its time.

        A span whose ease is zero throughout ends in a jump. Every other must reach 1.
        """
        powers, changes = np.arange(eases.shape[1]), np.diff(values, axis=0)
        coefficients = _constants(values, len(powers))
        coefficients[1:-1] += (eases * per_second(keys_s)[:, None] ** powers)[..., None] * changes[:, None]
        return cls(keys_s, coefficients, keys_s[1:][~eases.any(axis=1) & changes.any(axis=1)])

    @classmethod
    def stacked(cls, curves: Sequence["Curve"], keys_s: Sequence[float] = ()) -> Self:
        """Put curves of one degree side by side. The result has the keys of them all, and these too."""
        keys = np.unique(np.concatenate([keys_s, *(one.keys_s for one in curves)]))
        columns = [one._from(np.append(-np.inf, keys)) for one in curves] or [np.zeros((len(keys) + 1, 4, 0))]
        return cls(keys, np.concatenate(columns, axis=2), np.unique(np.concatenate([[], *(c.jumps_s for c in curves)])))

    def at(self, time_s: float) -> Floats:
        """Return (width,). At a jump, the later value counts."""
        span = int(self.keys_s.searchsorted(time_s, side="right"))
        own = self.coefficients[span]
        return (time_s - self.keys_s[max(span - 1, 0)]) ** np.arange(len(own)) @ own

    def derivatives(self, time_s: float, *, before: bool = False) -> Floats:
        """Return (3, width): the value, velocity and acceleration just after a time, or else just before it."""
        times_s = np.array([time_s])
        spans = self.keys_s.searchsorted(times_s, side="left" if before else "right")
        return self._shifted(spans, times_s)[0, :3] * [[1], [1], [2]]

    def hulls(self, pieces: Pieces) -> Hulls:
        terms = self._shifted(pieces.spans(self.keys_s), pieces.starts_s)
        lengths_s, hulls = (pieces.ends_s - pieces.starts_s)[:, None, None], []
        for _ in Hulls._fields:
            powers = np.arange(terms.shape[1])[:, None]
            hulls.append(_to_bezier(len(powers)) @ (terms * lengths_s**powers))
            terms = (terms * powers)[:, 1:]
        return Hulls(*hulls)

    def _from(self, times_s: Floats) -> Floats:
        """Return the polynomials that hold from each time on, in powers of the time since then."""
        return self._shifted(self.keys_s.searchsorted(times_s, side="right"), np.maximum(times_s, self.keys_s[0]))

    def _shifted(self, spans: Ints, times_s: Floats) -> Floats:
        """Return the polynomials of these spans in powers of the time since `times_s`, by Horner's rule."""
        terms, since_s = self.coefficients[spans], (times_s - self.keys_s[np.maximum(spans - 1, 0)])[:, None]
        degree = terms.shape[1] - 1
        for lowest in range(degree):
            for power in reversed(range(lowest, degree)):
                terms[:, power] += since_s * terms[:, power + 1]
        return terms


class CurveSet:
    """The curves of a set are evaluated all at once. They have one width, but each has keys of its own."""

    def __init__(self, curves: Iterable[Curve]) -> None:
        keys_s, terms = [], []
        for curve in curves:  # a long animation is mostly linear, so the powers that it does not use are dropped
            keys_s.append(curve.keys_s)
            terms.append(
                curve.coefficients[1:, : 1 + np.flatnonzero(curve.coefficients.any(axis=(0, 2))).max(initial=0)].copy()
            )
        counts = np.array([len(own) for own in keys_s])
        self._numbers, self._firsts = np.arange(len(counts)), counts.cumsum() - counts
        # Complex numbers sort by their real part first, so one search finds the key of every curve.
        self._index = np.repeat(self._numbers, counts) + 1j * np.concatenate(keys_s)
        self._terms = np.zeros((counts.sum(), max(own.shape[1] for own in terms), terms[0].shape[2]))
        for first, own in zip(self._firsts, terms, strict=True):
            self._terms[first : first + len(own), : own.shape[1]] = own

    def at(self, times_s: Floats) -> Floats:
        """Return (n, width): every curve at one time, or the only curve at every time."""
        keys = np.maximum(self._index.searchsorted(self._numbers + 1j * times_s, side="right") - 1, self._firsts)
        since_s = np.maximum(times_s - self._index.imag[keys], 0)
        return np.einsum("np,npw->nw", since_s[:, None] ** np.arange(self._terms.shape[1]), self._terms[keys])


def per_second(keys_s: Floats) -> Floats:
    """Return one over the length of each span between keys, and zero where it has none."""
    lengths_s = np.diff(keys_s)
    return np.divide(1, lengths_s, out=np.zeros(len(lengths_s)), where=lengths_s > 0)


def repeated(keys_s: Floats) -> Floats:
    """Two keys at one time make a jump."""
    return keys_s[1:][np.diff(keys_s) == 0]


def _constants(values: Floats, terms: int = 4) -> Floats:
    coefficients = np.zeros((len(values) + 1, terms, values.shape[1]))
    coefficients[0, 0], coefficients[1:, 0] = values[0], values
    return coefficients


@cache
def _to_bezier(terms: int) -> Floats:
    """Return the matrix that takes a polynomial on [0, 1] from its powers to its control points."""
    return np.array([[math.comb(i, j) / math.comb(terms - 1, j) for j in range(terms)] for i in range(terms)])

"""Keyed values as polynomials in time, with bounds on them and their derivatives over any piece between keys."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import numpy as np

from ..model.geometry import Floats, Ints


class Pieces(NamedTuple):
    """Stretches of time, none of which has a key inside it."""

    starts_s: Floats  # (n,)
    ends_s: Floats  # (n,)

    def spans(self, keys_s: Floats) -> Ints:
        """Return where each lies: 0 before the first key, 1 after that, and so on."""
        return np.searchsorted(keys_s, (self.starts_s + self.ends_s) / 2, side="right")


class Hulls(NamedTuple):
    """Bézier control points, each (n, points, width). On its piece, a curve stays inside their convex hull."""

    value: Floats
    velocity: Floats
    acceleration: Floats


class Keyed(Protocol):
    @property
    def keys_s(self) -> Floats:
        """The times between which it is smooth."""
        ...

    @property
    def jumps_s(self) -> Floats:
        """The keys at which its value jumps."""
        ...


class BoundedCurve(Keyed, Protocol):
    def hulls(self, pieces: Pieces) -> Hulls: ...


@dataclass(frozen=True, eq=False)
class Curve:
    """A curve is cubic between its k keys, and constant before the first and after the last."""

    keys_s: Floats  # (k,) never falling
    coefficients: Floats  # (k + 1, 4, width) for each span, in powers of the time since its start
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
        """Each span has a row of `eases`: the share of its way, as a cubic in the share of its time.

        A span whose ease does not reach 1 ends in a jump.
        """
        coefficients, changes = _constants(values), np.diff(values, axis=0)
        coefficients[1:-1] += (eases * per_second(keys_s)[:, None] ** np.arange(4))[..., None] * changes[:, None]
        return cls(keys_s, coefficients, keys_s[1:][(eases.sum(axis=1) != 1) & changes.any(axis=1)])

    def at(self, time_s: float) -> Floats:
        """Return (width,). At a jump, the later value counts."""
        span = int(np.searchsorted(self.keys_s, time_s, side="right"))
        return (time_s - self.keys_s[max(span - 1, 0)]) ** np.arange(4) @ self.coefficients[span]

    def hulls(self, pieces: Pieces) -> Hulls:
        """A cubic on a piece of length h has the control points p₀, p₀ + v₀h/3, p₁ − v₁h/3 and p₁."""
        spans = pieces.spans(self.keys_s)
        c0, c1, c2, c3 = np.moveaxis(self.coefficients[spans], 1, 0)
        since = np.array(pieces)[:, :, None] - self.keys_s[np.maximum(spans - 1, 0), None]
        length = since[1] - since[0]
        p0, p1 = c0 + since * (c1 + since * (c2 + since * c3))
        v0, v1 = c1 + since * (2 * c2 + 3 * since * c3)
        a0, a1 = 2 * c2 + 6 * since * c3
        return Hulls(
            np.stack([p0, p0 + v0 * length / 3, p1 - v1 * length / 3, p1], axis=1),
            np.stack([v0, v0 + a0 * length / 2, v1], axis=1),
            np.stack([a0, a1], axis=1),
        )


def per_second(keys_s: Floats) -> Floats:
    """Return one over the length of each span between keys, and zero where it has none."""
    lengths_s = np.diff(keys_s)
    return np.divide(1, lengths_s, out=np.zeros(len(lengths_s)), where=lengths_s > 0)


def repeated(keys_s: Floats) -> Floats:
    """Two keys at one time make a jump."""
    return keys_s[1:][np.diff(keys_s) == 0]


def _constants(values: Floats) -> Floats:
    coefficients = np.zeros((len(values) + 1, 4, values.shape[1]))
    coefficients[0, 0], coefficients[1:, 0] = values[0], values
    return coefficients

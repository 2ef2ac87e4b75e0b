"""These tests say whether a caller's value will do as a number. NumPy's scalars will; true and false will not."""

import sys
from numbers import Integral, Real

SENSIBLE = 1e100  # sums and products of a few numbers of this size stay finite too


def is_number(value: object, largest: float = sys.float_info.max) -> bool:
    if isinstance(value, bool) or not isinstance(value, Real):
        return False
    try:
        return abs(float(value)) <= largest
    except OverflowError:  # a very long integer
        return False


def is_positive(value: object) -> bool:
    return isinstance(value, Real) and is_number(value) and float(value) > 0


def is_count(value: object, least: int, most: int) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and least <= int(value) <= most

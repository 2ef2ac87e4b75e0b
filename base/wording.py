"""Messages are built from these pieces."""

import math
import sys
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice

CTRL = "Cmd" if sys.platform == "darwin" else "Ctrl"  # the key that Qt calls Control

_MOST_COMPARED = 5000  # difflib is slow, and a suggestion is only a courtesy
_LONGEST_QUOTE = 80
_DIGITS = 4
_FINEST_PLACE = 12


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def figure(value: float, unlike: float | None = None) -> str:
    """Write a value to four significant digits, or to as many as tell it from `unlike`, such as its limit."""
    if not (value and math.isfinite(value)):
        return f"{value + 0.0:g}"
    roundings = (float(f"{value:.{digits}g}") for digits in range(_DIGITS, 16))
    rounded = next((one for one in roundings if _side(one, unlike) == _side(value, unlike)), value)
    return f"{rounded:,.15g}" if abs(rounded) >= 10_000 else f"{rounded:.15g}"


def mass(kg: float) -> str:
    return f"{figure(kg * 1000)} g" if abs(kg) < 0.99995 else f"{figure(kg)} kg"


def figures(values: Iterable[float], scale: float | None = None) -> list[str]:
    """Write values to the same decimal place, that of the fourth digit of the largest, so that noise reads as 0."""
    values = list(values)
    largest = max(map(abs, [*values, scale or 0.0]))
    places = _DIGITS - 1 - math.floor(math.log10(largest)) if 0 < largest < math.inf else 0
    return [figure(round(value, min(max(places, 0), _FINEST_PLACE))) for value in values]


def _side(value: float, limit: float | None) -> int:
    return 0 if limit is None else int(value > limit) - int(value < limit)


def quote(value: object) -> str:
    """Show a user's value in a message, cut short when it is long."""
    text = repr(value)
    return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + "…"


def listing(names: Iterable[str], most: int = 12) -> str:
    names = list(names)
    shown = ", ".join(names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def nearest(name: str, choices: Iterable[str]) -> str | None:
    """Return the choice that `name` is probably a misspelling of."""
    by_folded = {choice.casefold(): choice for choice in islice(choices, _MOST_COMPARED)}
    matches = get_close_matches(name[:_LONGEST_QUOTE].casefold(), by_folded, n=1)
    return by_folded[matches[0]] if matches else None


def suggest(name: str, choices: Iterable[str]) -> str:
    """Return the remedy for a name that is none of `choices`."""
    choices = list(choices)
    guess = nearest(name, choices)
    hint = f"Did you mean {guess!r}? " if guess is not None else ""
    return f"{hint}Choose from: {listing(choices, 24)}." if choices else ""

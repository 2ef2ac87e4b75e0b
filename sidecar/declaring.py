"""These functions build the entries of a declaration in Python. Each is a plain dict, as it would be typed in JSON.

A part is `"#label"`, `"#alias"` or `"#o1.2"`. An axis is a face or an edge, such as `"#pin.f2"`, or else `origin` with
`direction`, in the model's world coordinates. Zero is the model as it is written.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from ..base.issues import Place
from .authored import as_numbers, read_declaration
from .writing import Json

Numbers = Iterable[float]


def revolute(
    name: str,
    *,
    parent: str,
    child: str,
    axis: str | None = None,
    origin: Numbers | None = None,
    direction: Numbers | None = None,
    limits: Numbers,
) -> Json:
    """Declare a hinge. `limits` is (low, high) in degrees."""
    return _mate(name, "revolute", parent, child, axis, origin=origin, direction=direction, limits=limits)


def slider(
    name: str,
    *,
    parent: str,
    child: str,
    axis: str | None = None,
    origin: Numbers | None = None,
    direction: Numbers | None = None,
    limits: Numbers,
) -> Json:
    """Declare a straight guide. `limits` is (low, high) in millimetres."""
    return _mate(name, "slider", parent, child, axis, origin=origin, direction=direction, limits=limits)


def cylindrical(
    name: str,
    *,
    parent: str,
    child: str,
    axis: str | None = None,
    origin: Numbers | None = None,
    direction: Numbers | None = None,
    limits: Mapping[str, Numbers],
) -> Json:
    """Declare a shaft that turns and slides, with the DOFs `name.turn` and `name.travel`.

    `limits` has a pair for either or both.
    """
    return _mate(name, "cylindrical", parent, child, axis, origin=origin, direction=direction, limits=limits)


def fastened(name: str, *, parent: str, child: str) -> Json:
    """Make the child ride on the parent."""
    return _mate(name, "fastened", parent, child, None)


def couple(name: str, gears: Mapping[str, float], *, limits: Numbers | None = None) -> Json:
    """Declare one control that adds `ratio × its value` to each DOF in `gears`.

    Without `limits` it runs from 0 to 1.
    """
    return {"name": name, **_given(gears=gears, limits=limits)}


def _mate(name: str, kind: str, parent: str, child: str, axis: str | None, **numbers: Any) -> Json:
    """The mate is checked here too, so that a mistake is reported at the line that made it."""
    mate = {"name": name, "kind": kind, "parent": parent, "child": child}
    mate |= ({} if axis is None else {"axis": axis}) | _given(**numbers)
    read_declaration({"mates": [mate]}, Place(f"{kind}()"))
    return mate


def _given(**numbers: Any) -> Json:
    return {key: as_numbers(value) for key, value in numbers.items() if value is not None}

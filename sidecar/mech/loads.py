"""These entries say what parts weigh and what else acts on them, in kilograms, newtons and newton metres."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...base.issues import Place, UserError
from ...base.typed_json import inside
from ...base.wording import figure, quote, suggest
from .fields import Entry, Number, Point, Vector
from .materials import MATERIALS, material_key

_ROUNDING = 1e-3  # of the largest moment: data sheets give a flat plate's to three or four digits


class MassEntry(Entry, frozen=True):
    """What a part or a group weighs: by its material, by its density in kg/m³, or outright."""

    part: str
    material: str | None = None
    density: Number | None = None
    kg: Number | None = None
    center: Point | None = None
    inertia: tuple[Vector, Vector, Vector] | None = None


class NamedLoad(Entry, frozen=True, tag_field="kind"):
    name: str


class Payload(NamedLoad, frozen=True, tag="payload"):
    """A mass at a point that rides on a part."""

    part: str
    point: Point
    kg: Number


class Force(NamedLoad, frozen=True, tag="force"):
    """A force that keeps its direction in the world, at a point that rides on a part."""

    part: str
    point: Point
    force: Vector


class Effort(NamedLoad, frozen=True, tag="effort"):
    """A constant torque or force, which acts the way that the DOF grows."""

    dof: str
    effort: Number


class Spring(NamedLoad, frozen=True, tag="spring"):
    """It pulls the DOF towards `rest`, with `rate` for each degree or mm."""

    dof: str
    rate: Number
    rest: Number = 0.0


class Damper(NamedLoad, frozen=True, tag="damper"):
    """It resists the DOF's motion, with `rate` for each degree/s or mm/s."""

    dof: str
    rate: Number


class Friction(NamedLoad, frozen=True, tag="friction"):
    """It resists the DOF's motion with a constant effort."""

    dof: str
    effort: Number


DofLoad = Effort | Spring | Damper | Friction
LoadEntry = Payload | Force | DofLoad


def check_loads(density: float | None, masses: Sequence[MassEntry], loads: Sequence[LoadEntry], place: Place) -> None:
    """Raise the first fault, naming its entry."""
    _check_not_negative("The density", density, inside(place, "density"))
    for index, mass in enumerate(masses):
        _check_mass(mass, replace(place, key=f"masses[{index}]", subject=mass.part))
    names = set()
    for index, load in enumerate(loads):
        at, own = replace(place, key=f"loads[{index}]", subject=load.name), f"of the load {quote(load.name)}"
        if not load.name.strip() or load.name in names:
            raise _fault(f"The name {own} is blank or used twice.", "Give each load its own.", inside(at, "name"))
        names.add(load.name)
        if isinstance(load, Payload):
            _check_not_negative(f"The mass {own}", load.kg, inside(at, "kg"))
        elif isinstance(load, Damper):
            _check_not_negative(f"The rate {own}", load.rate, inside(at, "rate"))
        elif isinstance(load, Friction):
            _check_not_negative(f"The effort {own}", load.effort, inside(at, "effort"))


def _check_mass(mass: MassEntry, place: Place) -> None:
    own = f"of {quote(mass.part)}"
    if [mass.material, mass.density, mass.kg].count(None) != 2:
        remedy = 'Give exactly one of "material", "density" and "kg".'
        raise _fault(f"The mass {own} must be stated in one way.", remedy, place)
    if mass.material is not None and material_key(mass.material) is None:
        message = f"The material {own}, {quote(mass.material)}, is not in the list."
        remedy = f'{suggest(mass.material, MATERIALS)} Or give a "density".'
        raise _fault(message, remedy, inside(place, "material"))
    _check_not_negative(f"The density {own}", mass.density, inside(place, "density"))
    _check_not_negative(f"The mass {own}", mass.kg, inside(place, "kg"))
    for key, value in (("center", mass.center), ("inertia", mass.inertia)):
        if value is not None and mass.kg is None:
            raise _fault(f'The {key} {own} needs its "kg".', "Give the mass too, or remove this.", inside(place, key))
    if mass.inertia is not None and (reason := _why_impossible(mass.inertia, mass.kg)):
        remedy = "Give the tensor about the centre of mass in kg m², or leave it out to have it worked out."
        raise _fault(f"The inertia {own} is impossible: {reason}.", remedy, inside(place, "inertia"))


def _why_impossible(rows: Sequence[Vector], kg: float | None) -> str:
    tensor = np.array(rows)
    slack = _ROUNDING * np.abs(tensor).max()
    if np.abs(tensor - tensor.T).max() > slack:
        return "it is not symmetric"
    if tensor.any() and not kg:
        return "what has no mass has no inertia"
    least, middle, most = np.linalg.eigvalsh(tensor).tolist()
    if least < -slack:
        return f"one of its principal moments is negative, at {figure(least)}"
    if most > least + middle + slack:
        return f"its principal moment {figure(most)} is more than the other two together, {figure(least + middle)}"
    return ""


def _check_not_negative(subject: str, number: float | None, place: Place) -> None:
    if number is not None and number < 0:
        raise _fault(f"{subject} is negative: {figure(number)}.", "Give zero or more.", place)


def _fault(message: str, remedy: str, place: Place) -> UserError:
    return UserError("bad_file", message, remedy, place)

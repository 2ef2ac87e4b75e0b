"""Both sides of the worker's pipe say these things of a file that cannot be read."""

from ....base.issues import Issue, Place, UserError
from ....base.wording import listing
from .names import name_of

GET_AGAIN = "Export or copy the file again."


class Doubt(Exception):
    """Reading this file part by part might not give what reading it whole does. The text says why."""


def crash(name: str, damage: str, symptom: str) -> UserError:
    """Blame the damage that parsing found, if it found any."""
    if damage:
        return UserError("step.damaged", f"{name} is too damaged to read: {damage}.", GET_AGAIN, Place(name))
    remedy = f"The file may be damaged, or too large for this machine's memory. {GET_AGAIN}"
    return UserError("step.crashed", f"The CAD kernel crashed while reading {name} ({symptom}).", remedy, Place(name))


def affecting(products: list[str]) -> str:
    """Return a sentence to add to a message, unless none of the products has a name for people."""
    shown = list(filter(None, (name_of("", product) for product in products)))
    return f" This affects {listing(shown, 4)}." if shown else ""


def faces_turned(subject: str, products: list[str], place: Place) -> Issue:
    message = f"{subject} has faces that had to be turned over to close a solid, and may be drawn wrongly."
    return Issue.note(
        "step.faces_turned", message + affecting(products), "Compare the picture with the CAD system's.", place
    )

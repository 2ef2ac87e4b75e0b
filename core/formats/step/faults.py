"""What is said of a file that cannot be read, on either side of the worker's pipe."""

from ....base.issues import Place, UserError

GET_AGAIN = "Export or copy the file again."


def crash(name: str, damage: str, symptom: str) -> UserError:
    """Blame the damage that parsing found, if it found any."""
    if damage:
        return UserError("step.damaged", f"{name} is too damaged to read: {damage}.", GET_AGAIN, Place(name))
    remedy = f"The file may be damaged, or too large for this machine's memory. {GET_AGAIN}"
    return UserError("step.crashed", f"The CAD kernel crashed while reading {name} ({symptom}).", remedy, Place(name))

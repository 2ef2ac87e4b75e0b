"""These sentences say why two parts seem to share an axis."""

from functools import partial

from ...base.lengths import LengthUnit, joined, phrase
from .evidence import Evidence
from .meetings import How, Meeting


def length(length_mm: float) -> str:
    return phrase(lambda unit: unit.text(round(length_mm, 1)))


def of_meeting(evidence: Evidence, meeting: Meeting, *more: str) -> str:
    """`more` are sentences to follow it."""
    return joined([phrase(partial(_sentence, evidence, meeting)), *more])


def _sentence(evidence: Evidence, meeting: Meeting, unit: LengthUnit) -> str:
    one, other = (evidence.survey.name_of(leaf) if leaf >= 0 else "the ground" for leaf in meeting.leaves)
    if one == other:  # they are bodies of one part, or two of a kind
        one, other = (evidence.survey.assembly.leaves[leaf].name for leaf in meeting.leaves)
    size = unit.say(length(2 * meeting.radius_mm))
    match meeting.how:
        case How.FIT:
            return f"{one} fits a hole of {size} in {other}."
        case How.HOLES:
            return f"Holes of {size} in {one} and {other} line up."
        case How.FAR_HOLES:
            apart = unit.say(length(-meeting.length_mm))
            return f"Holes of {size} in {one} and {other} line up, though they are {apart} apart."
        case How.ENDS:
            return f"Round faces of {one} and {other} meet end to end, with no pin."
        case How.HORN:
            return f"{one} and {other} are bolted together on a disc that looks like a servo's horn."
        case How.ROLLING:
            return f"A ring of balls or rollers runs between {one} and {other}."
        case How.TEETH:
            return f"{one} is a gear, so it turns on its own axis, though no bearing is drawn."
        case How.KEY:
            return f"{one} is keyed into {other}."
        case How.GIVEN:
            return f"{one} already has a hinge on this axis."

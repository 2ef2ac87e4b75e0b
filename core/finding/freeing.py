"""If the solver finds a proposal's loops locked, this module frees them, or else says why they are."""

from collections.abc import Collection, Iterator, Mapping

from msgspec.structs import replace

from ...base.progress import Progress
from ...base.wording import listing
from ...sidecar.mech.model import MechFile
from ..attaching import resolve
from ..document import Document
from ..kinematics.chain import GROUND
from ..rigging.draft import Draft
from ..rigging.joining import locked_dofs
from ..solver.linkage import Linkage
from .verdicts import Guess

_MOST_HINGES = 60
_FEW = 0.34  # of the hinges; if more must slide, the loop was not meant to move


def freed(document: Document, guesses: Mapping[str, Guess], progress: Progress) -> tuple[Document, list[str]]:
    """Give a few hinges end float if that frees what is stuck, and return their names.

    All are loosened, and then each is tightened again that can be, the surest first.
    """
    graph, stuck = document.graph, _stuck(document.linkage)
    hinges = [one for one in graph.joints if one.name in stuck and one.name in guesses and one.kind == "revolute"]
    hinges.sort(
        key=lambda one: (
            graph.link_of(one.parent) != GROUND,
            guesses[one.name].may_slide,
            -guesses[one.name].confidence,
        )
    )

    def stuck_with(names: Collection[str]) -> set[str]:
        mech = _loosened(document, names)
        return _stuck(Linkage(resolve(document, mech, document.laws, progress, is_edit=False)[0]))

    loose = [one.name for one in hinges]
    if not 0 < len(loose) <= _MOST_HINGES or (left := stuck_with(loose)) >= stuck:
        return document, []
    waiting = [loose]
    while waiting:  # most can be, so try many at once
        progress.report("Freeing locked loops")
        batch = waiting.pop()
        if stuck_with(fewer := [name for name in loose if name not in batch]) <= left:
            loose = fewer
        elif len(batch) > 1:
            waiting += [batch[len(batch) // 2 :], batch[: len(batch) // 2]]
    if len(loose) > max(1, _FEW * len(stuck)):
        return document, []
    draft = Draft(document)
    draft.mech = _loosened(document, loose)
    return draft.finish(), loose


def locks_in(document: Document, guesses: Mapping[str, Guess]) -> Iterator[str]:
    """Say which joints cannot move, and what the likely cause is."""
    if not (locked := _locked(document.linkage)):
        return
    said = f"These joints lock each other, and cannot move: {listing(locked)}."
    if doubtful := [name for name in locked if name in guesses]:
        least = min(doubtful, key=lambda name: guesses[name].confidence)
        said += f" Most likely one of them is another kind of joint, and {least} is the least sure."
        said += " Or else a joint was missed, and two links were taken for one."
    yield said


def _loosened(document: Document, names: Collection[str]) -> MechFile:
    assert document.mech
    mates = (replace(one, kind="cylindrical") if one.name in names else one for one in document.mech.mates)
    return replace(document.mech, mates=tuple(mates))


def _locked(linkage: Linkage) -> list[str]:
    """A hinge that can slide but not turn counts as locked."""
    still = locked_dofs(linkage)
    turns = {one.name: [dof for dof in one.dofs if dof.unit == "deg"] or one.dofs for one in linkage.graph.joints}
    return [name for name, dofs in turns.items() if dofs and all(dof.name in still for dof in dofs)]


def _stuck(linkage: Linkage) -> set[str]:
    """A loop that jams after a little way is as good as locked."""
    return set(_locked(linkage)) or {
        name for miss in linkage.usual_misses if not miss.is_tolerated for name in miss.joints
    }

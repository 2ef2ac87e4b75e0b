"""Frees the loops of a proposal that the solver finds locked, or else says why they are."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from ...base.progress import Progress
from ...base.wording import listing
from ..document import Document
from ..rigging.draft import Draft
from ..rigging.joining import locked_dofs
from .lines import are_parallel
from .loops import shortest_loops
from .verdicts import Guess

_MOST_TRIALS = 8


def freed(document: Document, guesses: Mapping[str, Guess], progress: Progress) -> tuple[Document, list[str]]:
    """Let hinges slide as well where that frees a loop, and return their names."""
    loosened, trials, locked = [], 0, _stuck(document, guesses)
    waiting = list(_trials(document, locked, guesses))
    while locked and waiting and trials < _MOST_TRIALS:
        if names := [name for name in waiting.pop(0) if name in locked]:
            progress.report("Freeing locked loops", trials := trials + 1, _MOST_TRIALS)
            draft = Draft(document)
            for mate in draft.entries.mates:
                if mate.name in names:
                    draft.put_mate(replace(mate, kind="cylindrical"), mate.name)
            trial = draft.finish()
            if len(left := _stuck(trial, guesses)) < len(locked) - len(names):
                document, locked = trial, left
                loosened += names
    return document, loosened


def locks_in(document: Document, guesses: Mapping[str, Guess]) -> Iterator[str]:
    """Say which joints cannot move, and what the likely cause is."""
    if not (locked := _locked(document)):
        return
    said = f"These joints lock each other, and cannot move: {listing(locked)}."
    if doubtful := [name for name in locked if name in guesses]:
        least = min(doubtful, key=lambda name: guesses[name].confidence)
        said += f" The likely cause is that {least}, which is the least sure, is another kind of joint or none,"
        said += " or that a joint between them was missed."
    yield said


def _locked(document: Document) -> list[str]:
    still = locked_dofs(document)
    return [one.name for one in document.graph.joints if one.dofs and all(dof.name in still for dof in one.dofs)]


def _stuck(document: Document, guesses: Mapping[str, Guess]) -> list[str]:
    """A loop that jams after a little way is as good as locked."""
    jammed = [miss.joints for miss in document.linkage.usual_misses if not miss.is_tolerated]
    names = {*_locked(document), *(name for joints in jammed for name in joints)}
    return [name for name in guesses if name in names]


def _trials(document: Document, locked: Sequence[str], guesses: Mapping[str, Guess]) -> Iterator[list[str]]:
    """First come all the rams at once, as a platform's legs need. Then each hinge is given end float by itself."""
    if not locked:
        return
    graph = document.graph
    joints = [one for one in graph.joints if one.dofs]
    loops = shortest_loops([(graph.link_of(one.parent), graph.link_of(one.child)) for one in joints])
    hinges = [
        index for index, one in enumerate(joints) if one.name in locked and one.kind == "revolute" and index in loops
    ]

    def is_alone(hinge: int) -> bool:
        return (
            sum(bool(are_parallel(joints[hinge].axis.direction, joints[one].axis.direction)) for one in loops[hinge])
            == 1
        )

    yield [joints[one].name for one in hinges if guesses[joints[one].name].may_slide and is_alone(one)]
    names = (joints[one].name for one in hinges)
    yield from (
        [name] for name in sorted(names, key=lambda name: (not guesses[name].may_slide, guesses[name].confidence))
    )

"""`rig` returns what `stepmotion rig` prints, as plain JSON values."""

from typing import Any

from ...base.issues import UserError
from ...base.progress import Progress
from ...sidecar.mech.reading import mech_path
from ..attaching import save_mech
from ..finding.freeing import locks_in
from ..finding.gears import GearPair
from ..finding.naming import link_names
from ..finding.proposal import Proposal, propose
from ..finding.verdicts import Guess
from ..kinematics.chain import GROUND
from ..kinematics.joints import Joint
from ..model.geometry import groups
from ..opening import Model, opened
from ..rigging.axes import plain
from ..solver.counting import count_mobility
from .poses import warnings_of


def rig(model: Model, *, save: bool = False, force: bool = False, progress: Progress | None = None) -> dict[str, Any]:
    """Propose links, joints and gears from a model's geometry. Joints that it already has are kept.

    With `save`, the proposal is written as the model's mechanism file. One that exists is replaced only with `force`.
    """
    with opened(model, progress) as document:
        path = mech_path(document.path)
        if save and not force and path.exists():
            remedy = "Add --force to replace it. The joints that it has are kept."
            raise UserError("rig.exists", f"{path.name} exists already.", remedy)
        proposal = propose(document, progress or Progress())
        is_saved = save and proposal.document.mech != document.mech
        return _report(proposal) | {"saved": str(save_mech(proposal.document)) if is_saved else None}


def _report(proposal: Proposal) -> dict[str, Any]:
    document = proposal.document
    graph, links = document.graph, document.graph.link_of_leaf
    names = {GROUND: "ground"} | link_names(document.assembly, links)
    leaves_of = {GROUND: []} | {link: [document.leaves[leaf].id for leaf in own] for link, own in groups(links)}
    mobility = count_mobility(document.linkage, document.start)

    def described(joint: Joint) -> dict[str, Any]:
        guess = proposal.guesses.get(joint.name)
        return {
            "name": joint.name,
            "kind": joint.kind,
            "parent": names[graph.link_of(joint.parent)],
            "child": names[graph.link_of(joint.child)],
            "point": list(plain(joint.axis.origin)),
            "direction": list(plain(joint.axis.direction)),
            "confidence": guess.confidence if guess else 1.0,
            "evidence": guess.evidence if guess else "The model has this joint already.",
            "new": guess is not None,
        }

    def close_call(guess: Guess) -> dict[str, Any]:
        return {
            "kind": guess.kind,
            "parts": [document.leaves[leaf].id for leaf in guess.leaves],
            "point": list(plain(guess.axis.origin, 4)),
            "direction": list(plain(guess.axis.direction, 6)),
            "evidence": guess.evidence,
        }

    def gear_pair(pair: GearPair) -> dict[str, Any]:
        a, b = ([document.leaves[leaf].id] for leaf in pair.leaves)
        return {"a": a, "b": b, "teeth": [pair.a.teeth, pair.b.teeth], "internal": pair.b.is_ring}

    return {
        "links": [{"name": names[link], "parts": parts} for link, parts in leaves_of.items()],
        "ground": names[GROUND],
        "joints": [described(joint) for joint in graph.joints if joint.dofs],
        "gears": [gear_pair(pair) for pair in proposal.gear_pairs],
        "mobility": mobility.measured,
        "drivers": list(mobility.drivers),
        "closeCalls": [close_call(one.guess) for one in proposal.close_calls],
        "notes": [*proposal.notes, *locks_in(document, proposal.guesses)],
        "warnings": warnings_of(document),
    }

"""A proof decides whether a motion is clear at every instant, and not only in its frames."""

from ....base.lengths import phrase
from ....base.progress import Progress
from ....base.wording import listing
from ..bounds.deviation import DeviationBounds
from ..bounds.transforms import NEAR_A_DEAD_CENTRE, Unprovable, joined
from .advancing import Advancement
from .booleans import Booleans
from .frames import as_tested
from .gauging import Gauge
from .joints import JointedPairs
from .placing import Pair, PartPlacer, PlacedParts
from .records import Continuous, Witness
from .results import Interference
from .scope import Scope


def prove(
    found: Interference,
    placer: PartPlacer,
    scope: Scope,
    jointed: JointedPairs | None,
    booleans: Booleans,
    progress: Progress,
) -> Continuous:
    """`found` is what the frames showed. Its verdicts on the pairs that never move hold for every instant."""
    document, motion, end_s = found.document, found.motion.played, found.motion.times_s[-1]
    assert motion
    if witness := _in_a_frame(found):
        return Continuous(witness)
    try:
        if found.not_tested.get("deformed"):
            names = listing(map(found.names.shown, found.not_tested["deformed"]), 3)
            raise Unprovable(f"The clip deforms {names}, and only rigid parts are tested.")
        deviation = DeviationBounds.of(motion, end_s, progress) if end_s else None
    except Unprovable as obstacle:
        return Continuous(open_s=((0.0, end_s),), reason="unsupported", why=obstacle.message)
    if deviation is None:  # a sweep that stopped after its first frame
        return Continuous()

    def place_at(time_s: float) -> PlacedParts:
        return placer.place(as_tested(motion.frame_at(time_s), motion.clip))

    gauge = Gauge(
        document,
        placer,
        found.motion.frame_at(0),
        scope=scope,
        jointed=jointed,
        clearance_mm=found.options.clearance_mm,
        booleans=booleans,
        obeys_joints=bool(motion.clip and motion.clip.sample(0.0).motion is None),
    )
    advancement = Advancement(place_at, gauge, progress)
    if fault := advancement.search(deviation, "Proving") or advancement.hunt():
        both = fault.after.placed.pair_of(fault.pairs[0])
        return Continuous(Witness(fault.after.at, both.pair, not gauge.keep_mm(both.pair) or gauge.overlaps(both)))
    return _outcome(found, advancement, deviation, gauge.in_contact)


def _in_a_frame(found: Interference) -> Witness | None:
    for groups, is_overlap in ((found.groups, True), (found.gap_groups, False)):
        if groups and groups[0].is_moving:
            pair = groups[0].pairs[0]
            frame = found.clashes[pair][0].first if is_overlap else found.gaps[pair].frame
            return Witness(found.motion.times_s[frame], pair, is_overlap, is_in_a_frame=True)
    return None


def _outcome(
    found: Interference, advancement: Advancement, deviation: DeviationBounds, in_contact: list[Pair]
) -> Continuous:
    doubts, sampled = advancement.doubts, dict(sorted((dict.fromkeys(in_contact, 0.0) | advancement.sampled).items()))
    open_s = tuple(joined(advancement.unbounded_s + [(start_s, end_s) for start_s, end_s, *_ in doubts]))
    if advancement.unbounded_s and deviation.dead_centres_s:
        return Continuous(None, open_s, "closed_loop", NEAR_A_DEAD_CENTRE, sampled_only=sampled)
    if advancement.unbounded_s:
        return Continuous(None, open_s, "unsupported", "Its keys are too wild to bound there.", sampled_only=sampled)
    if found.unsettled and not doubts:
        why, open_s = "An exact test was lost.", ((0.0, found.motion.times_s[-1]),)
        return Continuous(None, open_s, "budget", why, found.unsettled, sampled)
    if not doubts:
        return Continuous(sampled_only=sampled)
    reason = "budget" if any(doubt == "budget" for *_, doubt in doubts) else "margin"
    pairs = tuple(dict.fromkeys(pair for _, _, pair, doubt in doubts if doubt == reason))
    shown, limit_mm = listing(map(found.names.both, pairs), 3), found.options.clearance_mm
    near = phrase(lambda unit: f"come so near to {unit.text(limit_mm)}" if limit_mm else "come so close")
    why = {
        "margin": phrase(lambda unit: f"{shown} {unit.say(near)} that the error of their meshes could decide it."),
        "budget": f"{shown} run too close for too long to follow. Prove a shorter motion.",
    }[reason]
    return Continuous(None, open_s, reason, why, pairs, sampled)

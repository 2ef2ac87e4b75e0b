"""Finds the sets of DOFs that fixed ratios tie together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...core.kinematics.ties import Ratio


class Train(NamedTuple):
    name: str  # of its first ratio
    lead: str
    factors: dict[str, float]  # each DOF's value when the lead's is 1


def find_trains(ratios: Iterable[Ratio], preferred: Sequence[str]) -> Iterator[Train]:
    """A train's lead is the first of `preferred` that is in it, or else the source of its first ratio."""
    ratios, neighbours = list(ratios), defaultdict(list)
    for tie in ratios:
        neighbours[tie.source].append((tie.target, tie.ratio))
        neighbours[tie.target].append((tie.source, 1 / tie.ratio))
    taken: set[str] = set()
    for tie in ratios:
        if tie.source in taken:
            continue
        factors, waiting = {tie.source: 1.0}, [tie.source]
        while waiting:
            for other, ratio in neighbours[dof := waiting.pop()]:
                if other not in factors:
                    factors[other] = factors[dof] * ratio
                    waiting.append(other)
        taken |= factors.keys()
        lead = next((dof for dof in preferred if dof in factors), tie.source)
        yield Train(tie.name, lead, {dof: factor / factors[lead] for dof, factor in factors.items()})

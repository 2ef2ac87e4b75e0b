"""Linear relations tie DOFs together into gear trains, each of which can still move in a few ways."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from .relations import Linear

_CANCELLED = 1e-9  # of the terms that were added up

_Sum = dict[str, float]  # a factor for each of some DOFs


class GearTrain(NamedTuple):
    """A gear train is one freedom. A differential has two, each of which leaves the other's lead still."""

    name: str  # that of its first relation
    lead: str
    factors: dict[str, float]  # each DOF's value when the lead's is 1


class GearTrains:
    """A ratio of zero ties nothing, since it has no inverse."""

    def __init__(self, relations: Iterable[Linear], drivers: Sequence[str]) -> None:
        self._relations, self._drivers = [one for one in relations if all(one.weights.values())], drivers

    def __iter__(self) -> Iterator[GearTrain]:
        """Yield each freedom. The leads are drivers where they can be, and else the DOFs that come first."""
        trains: dict[str, GearTrain] = {}
        followers = self._followers(())
        for one in self._relations:
            for dof in one.weights:
                for lead, factor in followers.get(dof, {dof: 1.0}).items():
                    trains.setdefault(lead, GearTrain(one.name, lead, {})).factors[dof] = factor
        return iter(trains.values())

    @property
    def locked(self) -> list[str]:
        """These DOFs cannot move at all, since their ratios contradict each other."""
        return [dof for dof, leads in self._followers(()).items() if not leads]

    def among(self, dofs: Collection[str], leads: Sequence[str] = ()) -> "GearTrains":
        """Return the trains that are left if there are only these DOFs. `leads` go before the drivers."""
        return GearTrains(
            (one for one in self._relations if all(dof in dofs for dof in one.weights)), [*leads, *self._drivers]
        )

    def spread(self, known: Mapping[str, float], *, holds_the_rest: bool = False) -> dict[str, float]:
        """Return these values, and those that they decide: alone, or with every other freedom held at zero."""
        values = dict(known)
        for dof, leads in self._followers(known).items():
            given = leads.keys() & known.keys()
            if given and dof not in known and (holds_the_rest or len(given) == len(leads)):
                values[dof] = sum(leads[lead] * known[lead] for lead in leads if lead in given)
        return values

    def _followers(self, first: Iterable[str]) -> dict[str, _Sum]:
        """Return each DOF that follows as a sum of leads, by Gauss-Jordan elimination of the least wanted."""
        wanted = (*first, *self._drivers, *(dof for one in self._relations for dof in one.weights))
        rank = {dof: place for place, dof in enumerate(dict.fromkeys(wanted))}
        followers: dict[str, _Sum] = {}
        users: dict[str, set[str]] = defaultdict(set)  # by lead, the followers that may rest on it
        for one in self._relations:
            if not (terms := _substituted(one.weights, followers)):  # it repeats others, as a second planet does
                continue
            pivot = max(terms, key=rank.__getitem__)
            own = followers[pivot] = {dof: -weight / terms[pivot] for dof, weight in terms.items() if dof != pivot}
            changed = users.pop(pivot, set())
            for user in changed:
                followers[user] = _substituted(followers[user], {pivot: own})
            for lead in own:
                users[lead] |= {pivot, *changed}
        return followers


def _substituted(terms: Mapping[str, float], followers: Mapping[str, _Sum]) -> _Sum:
    sums: _Sum = defaultdict(float)
    sizes: _Sum = defaultdict(float)
    for dof, weight in terms.items():
        for lead, factor in followers.get(dof, {dof: 1.0}).items():
            sums[lead] += weight * factor
            sizes[lead] += abs(weight * factor)
    return {lead: total for lead, total in sums.items() if abs(total) > _CANCELLED * sizes[lead]}

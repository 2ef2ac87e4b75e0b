"""This module reads the kinematic labels of an .xbf. An entry that cannot be used is left out, with an issue."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import count

import numpy as np

from ....base.issues import NOWHERE, Issue, UserError
from ....base.typed_json import Finite, convert, finite
from ....base.wording import quote
from ....sidecar import Coupling
from ....sidecar.findings import Findings
from ....sidecar.model import Lost
from ...clips.protocol import KeyedClip
from ...kinematics.chain import GROUND
from ...kinematics.dofs import Pose, range_within
from ...kinematics.graph import JointGraph
from ...kinematics.joints import NO_AXIS, Joint
from ...model.assembly import Assembly, Occurrence
from .pairs import BUILD_AGAIN, INVALID, read_pair
from .sequences import SequenceKey, sequence_clip
from .stored import Extras, Label

_LINKS, _PAIRS, _AS_BUILT, _STATES, _SEQUENCES, _COUPLINGS = range(1, 7)


class MechanismReader:
    def __init__(self, label: Label, extras: Extras, assembly: Assembly, findings: Findings) -> None:
        self._label, self._assembly, self._findings = label, assembly, findings
        by_path = dict(zip(extras.paths, assembly.occurrences, strict=True))
        self._frames = dict(zip(assembly.occurrences, np.reshape(extras.placements, (-1, 4, 4)), strict=True))
        self._names: set[str] = set()
        self._members = {link.entry: _members_of(link, by_path) for link in label.under(_LINKS)}
        if len(label.refs) != 1 or label.refs[0] not in self._members:
            raise UserError(INVALID, "It has no ground link.", BUILD_AGAIN)
        self._ground = label.refs[0]
        built = dict(_values_in(label.children.get(_AS_BUILT, Label(""))))
        self._pairs, self._reached = self._followed(self._read_pairs(built))
        self._dof_at = {
            (entry, index): dof.name for entry, pair in self._pairs.items() for index, dof in enumerate(pair.dofs)
        }
        self._built = {dof: built.get(key, 0.0) for key, dof in self._dof_at.items()}
        self._dofs = {dof.name: dof for pair in self._pairs.values() for dof in pair.dofs}
        self._geared: dict[str, tuple[str, float]] = {}  # each coupled DOF's coupling and ratio
        self._couplings = list(self._read_couplings())

    def graph(self) -> JointGraph:
        """The first part of each link carries the others. A link that the ground does not reach stays still."""
        carried = [self._members[link] for link in self._reached]
        riders = [Joint(part.id, "fastened", first, part, NO_AXIS) for first, *others in carried for part in others]
        moving = set(self._reached)
        return replace(
            self._graph_of([*self._pairs.values(), *riders], (link for link in self._members if link not in moving)),
            couplings=tuple(self._couplings),
            strict=frozenset((*self._dofs, *(coupling.name for coupling in self._couplings))),
            poses=dict(self._states()),
            rest=Pose({name: value for name, value in self._built.items() if value}),
        )

    def sequences(self) -> Iterator[KeyedClip]:
        states = {state.entry: state for state in self._label.under(_STATES)}
        for label in self._label.under(_SEQUENCES):
            with self._entry("sequence", label.name, ("clip", label.name)):
                keys = [
                    SequenceKey(
                        finite(key.values.get("t_parameter"), INVALID, NOWHERE),
                        str(key.values.get("interpolation")),
                        self._with_geared(self._controls_in(states.get(key.refs[0], key) if key.refs else key)),
                    )
                    for key in label.children.values()
                ]
                yield sequence_clip(label.name, keys, self._built)

    def _read_pairs(self, built: Mapping[tuple[str, int], float]) -> list[tuple[Label, Joint]]:
        pairs = []
        for label in self._label.under(_PAIRS):
            name = self._free_name(label.name)
            with self._entry("joint", name, ("dof", name)):
                if len(label.refs) != 2 or not self._members.keys() >= set(label.refs):
                    raise UserError(INVALID, "It does not join two links.", BUILD_AGAIN)
                parent, child = (self._members[link][0] for link in label.refs)
                values = {index: built.get((label.entry, index), 0.0) for index in range(3)}
                frame = self._frames.get(parent, np.eye(4))
                pairs.append((label, read_pair(label, name, (parent, child), frame, values)))
        return pairs

    def _graph_of(self, joints: Iterable[Joint], still_links: Iterable[str]) -> JointGraph:
        # A link that is met from its far end is no pair's child, and is a body all the same.
        parts = tuple(part for members in self._members.values() for part in members)
        ground = tuple(part for link in still_links for part in self._members[link])
        return JointGraph(self._assembly, tuple(joints), ground, own_bodies=parts)

    def _followed(self, pairs: list[tuple[Label, Joint]]) -> tuple[dict[str, Joint], list[str]]:
        """Return the pairs of the tree from the ground, by entry, and the links that they move."""
        links_of = {pair: label.refs for label, pair in pairs}
        followed: dict[Joint, str] = {}  # each with its far link
        grounded = {GROUND}
        for edge in self._graph_of(links_of, [self._ground]).tree.edges:
            if edge.near in grounded:
                grounded.add(edge.far)
                followed[edge.joint] = links_of[edge.joint][0 if edge.is_reversed else 1]
        reached = {self._ground, *followed.values()}
        for label, pair in pairs:
            if pair not in followed:
                why = "closes a loop" if label.refs[0] in reached else "has no path to the ground"
                message = f"The joint {quote(pair.name)} {why}, so it is not followed."
                issue = Issue.warning("xbf.unfollowed", message, "cadgen does not follow it either.")
                lost: list[Lost] = [("dof", dof.name) for dof in pair.dofs]
                self._findings.add(issue, *lost)
        return {label.entry: pair for label, pair in pairs if pair in followed}, list(followed.values())

    def _read_couplings(self) -> Iterator[Coupling]:
        for label in self._label.under(_COUPLINGS):
            name = self._free_name(label.name)
            with self._entry("coupling", name, ("dof", name)):
                gears = dict(gear for relation in label.children.values() for gear in self._gears_in(relation))
                if not gears or not all(gears.values()) or gears.keys() & self._geared.keys():
                    raise UserError(INVALID, "It must gear joints that no other coupling gears.", BUILD_AGAIN)
                room = [(np.subtract(self._dofs[dof].limits, self._built[dof]), ratio) for dof, ratio in gears.items()]
                for dof, ratio in gears.items():
                    self._geared[dof] = (name, ratio)
                    message = f"{quote(dof)} moves only with the coupling {quote(name)}."
                    self._findings.lost["dof", dof] = Issue.error("dof.coupled", message, f"Set {quote(name)} instead.")
                yield Coupling(name, gears, range_within(room))

    def _gears_in(self, relation: Label) -> Iterator[tuple[str, float]]:
        if relation.values.get("entity") == "SCREW_PAIR":
            keys = [(entry, index) for entry in relation.refs for index in (0, 1)]
            ratios = [1.0, finite(relation.values.get("pitch"), INVALID, NOWHERE) / 360]
        else:
            keys = [(entry, 0) for entry in relation.refs]
            first, second = convert(relation.values.get("CouplingRatios"), tuple[Finite, Finite], INVALID, NOWHERE)
            ratios = [-second, first]
        if len(keys) != 2 or not self._dof_at.keys() >= set(keys):
            raise UserError(INVALID, "It needs a joint that is not there.", BUILD_AGAIN)
        return zip((self._dof_at[key] for key in keys), ratios, strict=True)

    def _states(self) -> Iterator[tuple[str, dict[str, float]]]:
        for label in self._label.under(_STATES):
            with self._entry("state", label.name, ("pose", label.name)):
                yield label.name, self._controls_in(label)

    def _controls_in(self, state: Label) -> dict[str, float]:
        """A state lists joint values. Those of coupled joints are put as their couplings'."""
        values: dict[str, float] = {}
        for key, value in _values_in(state):
            if (dof := self._dof_at.get(key)) in self._geared:
                coupling, ratio = self._geared[dof]
                values.setdefault(coupling, (value - self._built[dof]) / ratio + 0.0)
            elif dof is not None:
                values[dof] = value
        return values

    def _with_geared(self, values: dict[str, float]) -> dict[str, float]:
        """A clip names the coupled joints too, so that it gives way when one of their sliders is moved."""
        return values | {dof: self._built[dof] for dof, (coupling, _) in self._geared.items() if coupling in values}

    def _free_name(self, wanted: str) -> str:
        """A sub-assembly that is placed twice brings its joints' names twice."""
        wanted = wanted.strip().replace(".", "_") or "joint"
        name = next(one for number in count(1) if (one := wanted + f"_{number}" * (number > 1)) not in self._names)
        self._names.add(name)
        return name

    def _entry(self, noun: str, name: str, lost: Lost) -> AbstractContextManager[None]:
        return self._findings.entry(lost, subject=f"The {noun} {quote(name)}")


def _members_of(link: Label, by_path: Mapping[str, Occurrence]) -> list[Occurrence]:
    """A link without parts gets a stand-in that has no leaves."""
    paths = [member.item for member in link.children.values()]
    if not by_path.keys() >= set(paths):
        raise UserError(INVALID, f"The link {quote(link.name)} has a part that is not in the model.", BUILD_AGAIN)
    return [by_path[path] for path in paths] or [Occurrence(link.entry, link.name, link.name, False, None)]


def _values_in(state: Label) -> Iterator[tuple[tuple[str, int], float]]:
    """Yield each value after its pair's entry and its index among that pair's values."""
    if not len(state.refs) == len(state.integers) == len(state.reals):
        raise UserError(INVALID, "Its joints and values do not match up.", BUILD_AGAIN)
    values = convert(state.reals, list[Finite], INVALID, NOWHERE)
    return zip(zip(state.refs, state.integers, strict=True), values, strict=True)

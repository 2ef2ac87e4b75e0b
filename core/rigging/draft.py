"""In a draft of a mechanism file, whatever names an entry follows it when it is renamed, and goes when it goes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from ...base.issues import Place, Severity, UserError, placed_at
from ...base.progress import Progress
from ...base.wording import quote
from ...sidecar.mech.model import EMPTY, CouplingEntry, Gearing, MateEntry, MechFile, MeshEntry, PointEntry
from ...sidecar.mech.reading import mech_from
from ...sidecar.mech.writing import mech_content
from ..attaching import resolve, with_mech
from ..document import Document
from ..solver.counting import count_mobility
from ..timelines.following import Renames, renamed, timelines_after
from .entries import Section, dofs_of, in_effect, inherited, limits_of, names_in, part_of
from .load_case import loads_after


class Draft:
    """A draft collects changes to a document's mechanism file.

    `old` names the entry that a new one replaces. An entry of the sidecar is suppressed, and copied if need be.
    """

    def __init__(self, document: Document) -> None:
        document.require_sound_mech()
        self.document, self.mech = document, document.mech or EMPTY
        self._dof_renames: list[Renames] = []
        self._preset_renames: dict[str, str] = {}

    @property
    def entries(self) -> MechFile:
        return in_effect(self.document, self.mech)

    def put_mate(self, mate: MateEntry, old: str | None = None) -> None:
        self._check_name(mate.name, names_in(self.entries) - {old})
        former = next((one for one in self.entries.mates if one.name == old), None)
        if former and self._is_inherited(former.name) and replace(former, limits=mate.limits) == mate:
            self._overrule_limits(mate)
            return
        self._put("mates", mate, old)
        if former:
            before, after = _by_motion(former), _by_motion(mate)
            self._set(limits={dof: pair for dof, pair in self.mech.limits.items() if dof not in before.values()})
            self._follow({dof: after.get(motion) for motion, dof in before.items()})

    def add(self, mates: Sequence[MateEntry] = (), couplings: Sequence[CouplingEntry] = ()) -> None:
        """Add many entries at once. Their names are known to be free."""
        self._set(mates=(*self.mech.mates, *mates), couplings=(*self.mech.couplings, *couplings))

    def set_drivers(self, dofs: Sequence[str]) -> None:
        self._set(drivers=tuple(dofs))

    def set_ground(self, references: Iterable[str]) -> None:
        self._set(ground=tuple(dict.fromkeys(references)))

    def put_coupling(self, coupling: CouplingEntry, old: str | None = None) -> None:
        self._check_name(coupling.name, names_in(self.entries) - {old})
        self._put("couplings", coupling, old)
        if old is not None:
            self._set(limits={dof: pair for dof, pair in self.mech.limits.items() if dof != old})
            self._follow({old: coupling.name})

    def put_point(self, name: str, point: PointEntry, old: str | None = None) -> None:
        self._check_name(name, self.mech.points.keys() - {old})
        self._set(points=_with_item(self.mech.points, name, point, old))

    def put_pose(self, name: str, values: Mapping[str, float], old: str | None = None) -> None:
        """A pose of the same name is replaced."""
        if not name.strip():
            raise UserError("rig.name", "It needs a name.")
        self._adopt(one for one in (name, old) if one in self.entries.poses)
        self._set(poses=_with_item(self.mech.poses, name, dict(values), old))
        self._preset_renames |= {} if old is None else {old: name}

    def remove(self, section: Section, name: str) -> None:
        if section != "points":
            self._adopt([name])
        entries = getattr(self.mech, section)
        if isinstance(entries, dict):
            self._set(**{section: {key: value for key, value in entries.items() if key != name}})
            return
        self._set(**{section: tuple(entry for entry in entries if entry.name != name)})
        for entry in entries:
            if entry.name == name:
                self._follow(dict.fromkeys(dofs_of(entry).values() if isinstance(entry, MateEntry) else [name]))

    def drop_parted_meshes(self) -> None:
        """Remove each mesh that worked before these changes, and has now lost an axis or its carrier."""
        graph = resolve(self.document, self.mech, self.document.laws, Progress(), is_edit=False)[0]
        before, after = ({one.name for one in each.relations} for each in (self.document.graph, graph))
        for coupling in self.mech.couplings:
            if isinstance(coupling, MeshEntry) and coupling.name in before - after:
                self.remove("couplings", coupling.name)

    def unground(self, references: Iterable[str]) -> None:
        if self.mech.ground:
            freed = {part_of(one, self.document.references) for one in references} - {None}
            self._set(ground=tuple(p for p in self.mech.ground if part_of(p, self.document.references) not in freed))

    @placed_at(Place())  # the file that a place would point into is not written yet
    def finish(self) -> Document:
        """Return the model with these changes. If they would spoil something, raise that instead."""
        before, renames = self.document, (self._dof_renames, self._preset_renames)
        self._set(clips=timelines_after(before, self.mech.clips, *renames, self.entries.poses))
        after = with_mech(before, mech_from(mech_content(self.mech), Place()), is_edit=True)
        if len(floating := after.graph.tree.floating) > len(before.linkage.graph.tree.floating):
            if self.mech.ground is None:
                message = "The parts would only hold on to each other, with none of them fixed."
                raise UserError("rig.adrift", message, "Swap the two parts.")
            adrift = (after.graph.bodies.moving[body] for body in floating)
            was_free = {before.graph.bodies.moving[body] for body in before.linkage.graph.tree.floating}
            anchors = [before.references.stored_spelling(part) for part in adrift if part not in was_free]
            self._set(ground=(*self.mech.ground, *anchors))
            after = with_mech(before, self.mech, is_edit=True)
        known = {issue.code for issue in before.joint_issues}
        if news := {issue.code: issue for issue in after.joint_issues if issue.code not in known}:
            if error := next((issue for issue in news.values() if issue.severity == Severity.ERROR), None):
                raise UserError.of(error)
            if "stale_state" in news:
                self._set(state=None)
            if "mobility_differs" in news:
                self._set(dof=count_mobility(after.linkage, after.start).measured)
            after = with_mech(before, self.mech, is_edit=True)
        return after

    def _set(self, **sections: Any) -> None:
        self.mech = replace(self.mech, **sections)

    def _check_name(self, name: str, taken: set[Any]) -> None:
        if not name.strip():
            raise UserError("rig.name", "It needs a name.")
        if "." in name:
            raise UserError("rig.name", "A name cannot hold a dot.")
        if name in taken:
            raise UserError("rig.name", f"The name {quote(name)} is taken.")

    def _put(self, section: Section, entry: MateEntry | CouplingEntry, old: str | None) -> None:
        self._adopt([] if old is None else [old])
        entries = tuple(entry if one.name == old else one for one in getattr(self.mech, section))
        self._set(**{section: entries if entry in entries else (*entries, entry)})

    def _is_inherited(self, name: str) -> bool:
        return name in names_in(inherited(self.document, self.mech))

    def _overrule_limits(self, mate: MateEntry) -> None:
        """The mate stays the sidecar's, so it still follows the model when that is built again."""
        (own,) = (limits_of(one) for one in inherited(self.document, self.mech).mates if one.name == mate.name)
        dofs, wanted = dofs_of(mate), limits_of(mate)
        others = {dof: pair for dof, pair in self.mech.limits.items() if dof not in dofs.values()}
        self._set(
            limits=others | {dof: wanted.get(sub) for sub, dof in dofs.items() if wanted.get(sub) != own.get(sub)}
        )

    def _adopt(self, names: Iterable[str]) -> None:
        """Take entries over from the sidecar. One name in `suppress` covers a mate and a pose alike."""
        base, mech = inherited(self.document, self.mech), self.mech
        taken = [name for name in dict.fromkeys(names) if name in names_in(base) or name in base.poses]
        self._set(
            suppress=(*mech.suppress, *taken),
            mates=(*mech.mates, *(mate for mate in base.mates if mate.name in taken)),
            couplings=(*mech.couplings, *(coupling for coupling in base.couplings if coupling.name in taken)),
            poses={name: values for name, values in base.poses.items() if name in taken} | mech.poses,
        )

    def _follow(self, renames: Renames) -> None:
        if not (renames := {old: new for old, new in renames.items() if new != old}):
            return
        self._dof_renames.append(renames)
        base = inherited(self.document, self.mech)
        users = {one.name: one.gears for one in base.couplings if isinstance(one, Gearing)} | base.poses
        self._adopt(name for name, numbers in users.items() if numbers.keys() & renames.keys())
        mech = self.mech
        couplings = {one.name: _coupling_after(one, renames) for one in mech.couplings}
        poses = {name: renamed(values, renames) for name, values in mech.poses.items()}
        self._set(
            loads=loads_after(mech.loads, renames),
            couplings=tuple(filter(None, couplings.values())),
            limits=renamed(mech.limits, renames),
            drivers=tuple(renamed(dict.fromkeys(mech.drivers), renames)),
            poses={name: values for name, values in poses.items() if values or not mech.poses[name]},
            state=mech.state and replace(mech.state, values=renamed(mech.state.values, renames)),
        )
        self._follow({name: None for name, coupling in couplings.items() if coupling is None})


def _by_motion(mate: MateEntry) -> dict[str, str]:
    """Key the DOFs so that a hinge's angle carries over to a screw's, but not to a slider's length."""
    own = "turn" if mate.kind == "revolute" else "travel"
    return {own if sub == "value" else sub: dof for sub, dof in dofs_of(mate).items()}


def _coupling_after(coupling: CouplingEntry, renames: Renames) -> CouplingEntry | None:
    if isinstance(coupling, Gearing):
        return replace(coupling, gears=gears) if (gears := renamed(coupling.gears, renames)) else None
    if isinstance(coupling, MeshEntry):  # it names parts
        return coupling
    source, target = (renames.get(dof, dof) for dof in (coupling.source, coupling.target))
    return replace(coupling, source=source, target=target) if source and target else None


def _with_item(items: Mapping[str, Any], name: str, value: Any, old: str | None) -> dict[str, Any]:
    """A renamed item keeps its place."""
    return {name if key == old else key: item for key, item in items.items()} | {name: value}

"""A stale sidecar is tied to the model as it now is. First comes a plan that says what matched, and then the file."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from ...base import files, limits, typed_json, wording
from ...base.issues import Place, Severity, UserError
from ...base.wording import quote
from ...core.document import Document
from ...core.model.assembly import Assembly, Occurrence
from ...core.model.geometry import apply
from ...core.resolving.sidecar import resolve_sidecar
from ...sidecar import Axis, Mate, Sidecar, read_sidecar
from ...sidecar.findings import INVALID, Findings
from ...sidecar.reading import sidecar_path
from ...sidecar.writing import Json, animation_section, kinematics_section, material_entry, sidecar_bytes
from .part_matching import displacement, match_parts, remembered
from .resolving import spelling

Subject = Literal["mate", "coupling", "pose", "material", "clip", "other"]
# An unsure entry is kept, but nothing proves that it means the part that it meant before. A lost one is left out.
Status = Literal["matched", "unsure", "lost"]

_ID = r"o1(?:\.[0-9]+)*"
_IDS_IN_QUOTES = re.compile(rf"""(["'`])\s*#?{_ID}(?:\s*,\s*#?{_ID})*\s*\1""")
_COMPUTED_ID = re.compile(rf"""["'`]#?{_ID}\.(?:\$\{{|["'`])""")


@dataclass(frozen=True, slots=True)
class Match:
    subject: Subject
    name: str
    status: Status
    detail: str  # a sentence for people
    parts: tuple[str, ...] = ()  # ids in the present model


@dataclass(frozen=True, slots=True)
class Reattachment:
    model: Path
    matches: tuple[Match, ...]
    model_hash: str
    old_content: bytes
    new_content: bytes | None  # None if nothing is left


class _Found(NamedTuple):
    occurrence: Occurrence | None
    is_sure: bool


def plan_reattachment(document: Document, previous: Assembly | None = None) -> Reattachment:
    """Say how the document's stale sidecar would be attached again. Nothing is written.

    A sidecar knows most parts by id alone. Their names come from `previous`, the model that it was written for, or
    else from the mesh cache. With neither, only the labels in its mates are left to go by.
    """
    path = sidecar_path(document.path)
    content, place = files.read_bytes(path, limits.JSON_BYTES), Place(path.name)
    stated = typed_json.convert(typed_json.parse(content, place, lambda _: None), dict[str, Any], INVALID, place)
    old_hash = str(stated.get("documentHash")).strip().lower()
    sidecar = read_sidecar(document.path, model_hash=old_hash)
    planner = _Planner(document, sidecar, previous or remembered(old_hash, document.path))
    sections = {"kinematics": planner.kinematics(), "appearance": planner.appearance(), "animation": planner.clips()}
    faults = [issue for issue in sidecar.issues if issue.severity == Severity.ERROR and issue.code != "sidecar.no_hash"]
    matches = [*planner.matches, *(Match("other", issue.place.key, "lost", issue.message) for issue in faults)]
    new_content = sidecar_bytes(document.content_hash, sections)
    return Reattachment(document.path, tuple(matches), document.content_hash, content, new_content)


def reattach(plan: Reattachment) -> Path:
    """Write the new sidecar, and return the backup of the old one. An earlier backup is never overwritten."""
    path = sidecar_path(plan.model)
    if plan.new_content is None:
        raise UserError("reattach.nothing", f"Nothing in {path.name} fits the model.", "Declare its joints again.")
    is_same_model = files.sha256_if_readable(plan.model) == plan.model_hash
    if not is_same_model or files.read_bytes(path, limits.JSON_BYTES) != plan.old_content:
        message = f"{path.name if is_same_model else plan.model.name} changed after the parts were matched."
        raise UserError("file.changed", message, "Reload the model, and attach the sidecar again.")
    backups = (path.with_name(f"{path.name}.bak{number if number > 1 else ''}") for number in count(1))
    backup = next(one for one in backups if not one.exists())
    files.write_bytes(backup, plan.old_content)
    files.write_bytes(path, plan.new_content)
    return backup


class _Planner:
    def __init__(self, document: Document, sidecar: Sidecar, old: Assembly | None) -> None:
        self.matches: list[Match] = []
        self._new, self._references, self._sidecar, self._old = document.assembly, document.references, sidecar, old
        self._counterparts = match_parts(old, self._new) if old else {}
        ends = [end for mate in sidecar.mates for end in ((mate.parent_id, mate.parent), (mate.child_id, mate.child))]
        self._text_of = {identifier: text for identifier, text in ends if text.removeprefix("#") != identifier}

    def kinematics(self) -> Json | None:
        mates = [moved for mate in self._sidecar.mates if (moved := self._mate(mate))]
        findings = Findings()
        graph = resolve_sidecar(self._new, self._references, replace(self._sidecar, mates=tuple(mates)), findings)
        self.matches += [Match("other", one.place.key, "lost", one.message) for one in findings.issues]
        sound = {joint.name for joint in graph.joints}
        mates = [mate for mate in mates if mate.name in sound]
        dofs = {dof for mate in mates for dof in mate.limits}
        couplings = [
            replace(coupling, gears=gears)
            for coupling in self._sidecar.couplings
            if (gears := self._without_lost("coupling", coupling.name, dict(coupling.gears), dofs))
        ]
        dofs |= {coupling.name for coupling in couplings}
        poses = {
            name: kept
            for name, values in self._sidecar.poses.items()
            if (kept := self._without_lost("pose", name, dict(values), dofs)) or not values
        }
        return kinematics_section(mates, couplings, poses)

    def appearance(self) -> Json | None:
        assignments, by_outcome = {}, defaultdict(list)
        for identifier, material in self._sidecar.assignments.items():
            found = self._find(identifier)
            assignments |= {leaf.id: material for leaf in (found.occurrence.leaves if found.occurrence else ())}
            by_outcome[material, _status(found)].append((identifier, found.occurrence))
        for (material, status), pairs in by_outcome.items():
            names = wording.listing((after.name if after else self._old_name(old) for old, after in pairs), 4)
            verb = {"matched": "Stays on", "unsure": "Kept by position on", "lost": "The model no longer has"}[status]
            parts = tuple(after.id for _, after in pairs if after)
            self.matches.append(Match("material", material, status, f"{verb} {names}.", parts))
        materials = {key: material_entry(material) for key, material in self._sidecar.materials.items()}
        return {"materials": materials, "assignments": assignments} if materials else None

    def clips(self) -> Json | None:
        """Ids that a script spells out follow their parts. Labels need no help, and are checked when it loads."""
        if self._sidecar.animation is None:
            return None
        source = self._sidecar.animation.source
        spelt = (one for text in _IDS_IN_QUOTES.finditer(source) for one in re.findall(_ID, text[0]))
        renamed = {identifier: self._in_script(identifier) for identifier in dict.fromkeys(spelt)}
        if computed := _COMPUTED_ID.search(source):
            line = source.count("\n", 0, computed.start()) + 1
            detail = f"Line {line} of the script works out ids for itself; check that they are still right."
            self.matches.append(Match("clip", "computed ids", "unsure", detail))
        return animation_section(
            _IDS_IN_QUOTES.sub(lambda text: re.sub(_ID, lambda one: renamed[one[0]], text[0]), source)
        )

    def _in_script(self, identifier: str) -> str:
        found = self._find(identifier)
        if found.occurrence is None:
            detail = f"The model no longer has {self._old_name(identifier)}; clips that use it will not play."
            self.matches.append(Match("clip", identifier, "lost", detail))
            # Left as it is, the id would move whichever part has it now.
            return f"gone:{identifier}" if identifier in self._new.by_id else identifier
        detail = f"It is now {found.occurrence.id}, {found.occurrence.name}."
        self.matches.append(Match("clip", identifier, _status(found), detail, (found.occurrence.id,)))
        return found.occurrence.id

    def _mate(self, mate: Mate) -> Mate | None:
        ends = self._find(mate.parent_id, mate.parent), self._find(mate.child_id, mate.child)
        parent, child = (end.occurrence for end in ends)
        if parent is None or child is None:
            detail = f"No one part of the model fits {quote(mate.child if parent else mate.parent)}."
            self.matches.append(Match("mate", mate.name, "lost", detail))
            return None
        axis, remarks = self._axis(mate)
        if not all(end.is_sure for end in ends):
            remarks.append("It names a part by position, so check that this is the right one.")
        is_sure = all(end.is_sure for end in ends) and (axis is not None or mate.axis is None)
        detail = " ".join([f"{child.name} on {parent.name}.", *remarks])
        self.matches.append(Match("mate", mate.name, "matched" if is_sure else "unsure", detail, (child.id, parent.id)))
        texts = {"parent": spelling(self._references, parent), "child": spelling(self._references, child)}
        return replace(mate, **texts, parent_id=parent.id, child_id=child.id, axis=axis or mate.axis)

    def _axis(self, mate: Mate) -> tuple[Axis | None, list[str]]:
        """An axis is in world coordinates, so it has to go where its part went. None if that is in doubt."""
        before = self._old.by_id.get(mate.child_id or "") if self._old else None
        if mate.axis is None:
            return None, []
        if not (self._old and before):
            return mate.axis, ["Its axis stays where it was."]
        motion = displacement(self._old, self._new, self._counterparts, before)
        if motion is None:
            return None, ["The part has changed, so check the axis, which stays where it was."]
        if np.allclose(motion, np.eye(4), rtol=0, atol=1e-9):
            return mate.axis, []
        origin, direction = apply(motion, mate.axis.origin), motion[:3, :3] @ mate.axis.dir
        return Axis(tuple(origin.tolist()), tuple(direction.tolist())), ["Its axis has moved with the part."]

    def _find(self, identifier: str | None, text: str = "") -> _Found:
        if self._old and identifier in self._old.by_id:
            return _Found(self._counterparts.get(self._old.by_id[identifier]), True)
        if identifier is None:
            return self._by_label(text)
        for group in _lineage(identifier):  # a mate's label also places whatever lies inside that group
            if group in self._text_of and (group == identifier or group != "o1"):
                found, rest = self._by_label(self._text_of[group]), identifier.removeprefix(group)
                inside = self._new.by_id.get(found.occurrence.id + rest) if found.occurrence else None
                return _Found(inside, found.is_sure and not rest)
        return _Found(self._new.by_id.get(identifier), identifier == "o1")

    def _by_label(self, text: str) -> _Found:
        matches = self._references.matches(text)
        if len(matches) != 1:
            return _Found(None, True)
        return _Found(matches[0], text.removeprefix("#") == matches[0].name)  # an alias or NAUO7 is a position too

    def _old_name(self, identifier: str) -> str:
        before = self._old.by_id.get(identifier) if self._old else None
        return before.name if before else self._text_of.get(identifier, identifier).removeprefix("#")

    def _without_lost(self, subject: Subject, name: str, numbers: dict[str, float], dofs: set[str]) -> dict[str, float]:
        kept = {dof: number for dof, number in numbers.items() if dof in dofs}
        if gone := [quote(dof) for dof in numbers if dof not in kept]:
            self.matches.append(
                Match(subject, name, "unsure" if kept else "lost", f"It loses {wording.listing(gone)}.")
            )
        return kept


def _status(found: _Found) -> Status:
    return "lost" if found.occurrence is None else "matched" if found.is_sure else "unsure"


def _lineage(identifier: str) -> Iterator[str]:
    while identifier:
        yield identifier
        identifier = identifier.rpartition(".")[0]

"""Timelines are kept in step with a rig whose joints and presets are renamed or deleted."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from ...sidecar.mech.timelines import Key, TimelineEntry
from ..document import Document
from .tracks import preset_values

Renames = Mapping[str, str | None]  # of DOFs; None for one that is gone


def renamed(by_dof: Mapping[str, Any], renames: Renames) -> dict[str, Any]:
    return {new: value for dof, value in by_dof.items() if (new := renames.get(dof, dof))}


def timelines_after(
    before: Document,
    entries: Sequence[TimelineEntry],
    dof_renames: Sequence[Renames],
    preset_renames: Mapping[str, str],
    presets_left: Collection[str],
) -> tuple[TimelineEntry, ...]:
    """The DOFs are renamed by each mapping in turn. A key whose preset is gone keeps the preset's values."""

    def key_after(key: Key) -> Key:
        pose, values, eases = key.pose and preset_renames.get(key.pose, key.pose), key.values, key.eases.values
        if key.pose is not None and key.pose in before.poses and pose not in presets_left:
            pose, values = None, preset_values(before, key.pose) | values
        for renames in dof_renames:
            values, eases = renamed(values, renames), renamed(eases, renames)
        return replace(key, pose=pose, values=values, eases=replace(key.eases, values=eases))

    return tuple(replace(entry, keys=tuple(map(key_after, entry.keys))) for entry in entries)

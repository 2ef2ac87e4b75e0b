"""An action can need these things of the session. Each has words that tell the user while it is missing."""

from collections.abc import Callable

from ..core.document import Document
from ..core.formats.step import STEP_SUFFIXES
from ..core.opening import MESH_SUFFIXES
from ..core.session import Session

Need = Callable[[Session], str]  # returns why it is not met, or nothing


def nothing(_: Session) -> str:
    return ""


def _need(is_met: Callable[[Session], object], reason: str, *first: Need) -> Need:
    """The reason given is that of the most basic lack, so `is_met` may count on the needs that come `first`."""
    return lambda s: next(filter(None, (need(s) for need in first)), "") or ("" if is_met(s) else reason)


def _document(session: Session) -> Document:
    assert session.document
    return session.document


def _suffix(session: Session) -> str:
    return _document(session).path.suffix.lower()


# fmt: off
view = _need(lambda s: s.document, "Open a model first.")
model = _need(lambda s: not _document(s).is_partial, "This needs the whole model, and some of it has not been read yet.", view)  # noqa: E501
solids = _need(lambda s: _suffix(s) not in MESH_SUFFIXES, "This needs the solids of a STEP file, and this file is a mesh.", model)  # noqa: E501
step_text = _need(lambda s: _suffix(s) in STEP_SUFFIXES, "Only a STEP file leaves its encoding open.", model)
selection = _need(lambda s: s.marking.selection, "Select a part first.", view)
issues = _need(lambda s: s.issues, "There are no issues.")
undo = _need(lambda s: s.history.can_undo, "There is nothing to undo.")
redo = _need(lambda s: s.history.can_redo, "There is nothing to redo.")

_step = _need(lambda s: _suffix(s) in STEP_SUFFIXES, "Only a STEP file can be rigged.", model)
# Saving would write over the broken file.
rigging = _need(lambda s: not _document(s).mech_fault, "Mend the mechanism file first. The Issues panel says how.", _step)  # noqa: E501
mech = _need(lambda s: _document(s).mech is not None, "No joints have been added or changed.", rigging)
unsaved = _need(lambda s: s.is_unsaved, "There are no unsaved changes.", model)

_joints_or_step = _need(lambda s: _document(s).dofs or not _step(s), "This file has no joints, and only a STEP file can be given any.", model)  # noqa: E501
joints = _need(lambda s: _document(s).dofs, "The model has no joints yet. Try Rig > Find Joints.", _joints_or_step)
joints_to_rig = _need(lambda _: True, "", rigging, joints)
two_joints = _need(lambda s: sum(not dof.is_coupling for dof in _document(s).dofs.values()) > 1, "A coupling needs two joints.", rigging)  # noqa: E501

_motion_or_step = _need(lambda s: s.clips or not _joints_or_step(s), "Nothing in this file moves.", model)
motion = _need(lambda s: s.clips or _document(s).dofs, "Nothing moves yet. Try Rig > Find Joints.", _motion_or_step)
clips = _need(lambda s: s.clips, "There is no clip yet. Press New Animation, or ▷ beside a joint's slider.", motion)
clip = _need(lambda s: s.playback.clip, "Choose a clip on the playbar first.", clips)
playhead = _need(lambda s: s.playback.clip or s.playback.edited, "Choose a clip on the playbar first.", lambda s: "" if s.playback.edited else clips(s))  # noqa: E501

_takes_timelines = _need(lambda s: not _step(s), "Only a STEP file can be given animations.", model)
animating = _need(lambda _: True, "", _takes_timelines, rigging)
joints_to_animate = _need(lambda _: True, "", animating, joints)
presets = _need(lambda s: len(_document(s).poses) > 1, "This needs two presets. Add one with Rig > Save Pose as Preset.", animating)  # noqa: E501
parts_to_fade = _need(lambda _: True, "", animating, selection)
timeline = _need(lambda s: s.animating.can_edit, "Choose an animation of your own on the playbar, or press New Animation.", animating)  # noqa: E501
open_timeline = _need(lambda s: s.animating.entry, "Open the animation first, with Edit on the playbar.", timeline)
keys = _need(lambda s: s.animating.sheet, "The animation has no keys yet.", open_timeline)
# fmt: on

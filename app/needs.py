"""What an action can need of the window, and what the user is told while that is missing."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from ..core.document import Document
from ..core.opening import MESH_SUFFIXES, STEP_SUFFIXES

if TYPE_CHECKING:
    from .window import MainWindow

Test = Callable[["MainWindow"], object]
Need = Callable[["MainWindow"], str]  # returns why it is not met, or nothing


def nothing(_: "MainWindow") -> str:
    return ""


def _need(is_met: Test, reason: str, *first: Need) -> Need:
    """The reason given is that of the most basic lack, so `is_met` may count on the needs that come `first`."""
    return lambda w: next(filter(None, (need(w) for need in first)), "") or ("" if is_met(w) else reason)


def _document(w: "MainWindow") -> Document:
    assert w.session.document
    return w.session.document


def _suffix(w: "MainWindow") -> str:
    return _document(w).path.suffix.lower()


# fmt: off
model = _need(lambda w: w.session.document, "Open a model first.")
solids = _need(lambda w: _suffix(w) not in MESH_SUFFIXES, "This needs the solids of a STEP file, and this file is a mesh.", model)  # noqa: E501
selection = _need(lambda w: w.session.marking.selection, "Select a part first.", model)
measurements = _need(lambda w: w.measure_tool.measurements.all, "Nothing has been measured yet.", model)
issues = _need(lambda w: w.session.issues, "There are no issues.")
undo = _need(lambda w: w.session.history.can_undo, "There is nothing to undo.")
redo = _need(lambda w: w.session.history.can_redo, "There is nothing to redo.")

_step = _need(lambda w: _suffix(w) in STEP_SUFFIXES, "Only a STEP file can be rigged.", model)
# Saving would write over the broken file.
rigging = _need(lambda w: not _document(w).mech_fault, "Mend the mechanism file first. The Issues panel says how.", _step)  # noqa: E501
mech = _need(lambda w: _document(w).mech is not None, "No joints have been added or changed.", rigging)
unsaved = _need(lambda w: w.saving.is_unsaved, "There are no unsaved changes.", model)

_joints_or_step = _need(lambda w: _document(w).dofs or not _step(w), "This file has no joints, and only a STEP file can be given any.", model)  # noqa: E501
joints = _need(lambda w: _document(w).dofs, "The model has no joints yet. Add one with Rig > Add Joint.", _joints_or_step)  # noqa: E501
joints_to_rig = _need(lambda _: True, "", rigging, joints)
two_joints = _need(lambda w: sum(not dof.is_coupling for dof in _document(w).dofs.values()) > 1, "A coupling needs two joints.", rigging)  # noqa: E501

_motion_or_step = _need(lambda w: w.session.clips or not _joints_or_step(w), "Nothing in this file moves.", model)
motion = _need(lambda w: w.session.clips or _document(w).dofs, "Nothing moves yet. Add a joint with Rig > Add Joint.", _motion_or_step)  # noqa: E501
clips = _need(lambda w: w.session.clips, "There is no clip yet. Press ▷ beside a joint's slider to make one.", motion)
clip = _need(lambda w: w.session.playback.clip, "Choose a clip on the playbar first.", clips)
# fmt: on

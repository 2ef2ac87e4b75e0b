"""The Rig menu has these commands, and the rest of the window has ways into them."""

from collections.abc import Callable, Mapping
from typing import cast

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMainWindow

from ..base.issues import UserError
from ..base.wording import listing
from ..core.document import Document
from ..core.model.assembly import Occurrence
from ..core.rigging.entries import in_effect
from ..core.rigging.listing import Item, items_of, without
from ..core.session import Session
from . import needs
from .layout.docks import Docks
from .layout.view_pane import ViewPane
from .questions import open_dialog
from .tools.rigging import FastenTool, GearTool, JointTool, PointTool
from .tools.rigging.card import CardTool
from .tools.rigging.holder import CardHolder
from .tools.strip import StripTool


class Rigging:
    def __init__(
        self, window: QMainWindow, session: Session, pane: ViewPane, docks: Docks, tools: Mapping[str, StripTool]
    ) -> None:
        self._window, self._session, self._docks, self._tools = window, session, docks, tools
        self._is_animating = False
        cast(JointTool, tools["joint"]).gears_picked.connect(self._mesh_gears)
        cards = [tool for tool in tools.values() if isinstance(tool, CardTool)]
        self.cards = CardHolder(window, docks["rig"], cards)
        pane.tool_toggled.connect(self.cards.refresh)
        pane.model_shown.connect(self.cards.refresh)
        session.animating.changed.connect(self._follow_timeline)
        pane.view_made.connect(self.cards.apply_on_enter)
        for name in ("checks", "mechanism"):  # later, since both are on top for a moment when the first joint is added
            docks[name].visibilityChanged.connect(
                lambda is_seen: is_seen and QTimer.singleShot(0, window, self._follow_panels)
            )

    def edit_dof(self, dof: str) -> None:
        self._on_row(dof, self.edit)

    def delete_dof(self, dof: str) -> None:
        self._on_row(dof, lambda item: self.delete([item]))

    def add_coupling(self, old: str | None = None) -> None:
        from .dialogs.coupling import coupling_dialog

        entry = next((one for one in in_effect(self._document).couplings if one.name == old), None)
        open_dialog(coupling_dialog(self._window, self._session, entry))

    def add_preset(self, old: str | None = None) -> None:
        from .dialogs.preset import PresetDialog

        self._session.playback.pause()
        open_dialog(PresetDialog(self._window, self._session, old))

    def show_list(self) -> None:
        from .dialogs.rigging import RiggingList

        dialog = RiggingList(self._window, self._session)
        dialog.edit_requested.connect(self.edit)
        dialog.delete_requested.connect(lambda items: dialog.notice.setText(self.delete(items)))
        open_dialog(dialog)

    def reattach(self) -> None:
        from .dialogs.reattach import ReattachDialog

        dialog = ReattachDialog(self._window, self._session)
        dialog.saved.connect(self._tell)
        open_dialog(dialog)

    def edit(self, item: Item) -> None:
        if tool := _tool_for(item):
            cast(JointTool | FastenTool | GearTool | PointTool, self._tools[tool]).edit(item.name)
        elif item.section == "couplings" and (item.dofs or not needs.two_joints(self._session)):
            self.add_coupling(item.name)
        elif item.section == "poses":
            self.add_preset(item.name)
        elif item.section in ("masses", "looks"):
            self._session.marking.select(item.parts)
            self._docks.bring_up("properties")
        elif item.section == "loads":
            from .dialogs.joint_load import JointLoadDialog

            open_dialog(JointLoadDialog(self._window, self._session, old=item.name))

    def delete(self, items: list[Item]) -> str:
        """Return what the user is told."""
        try:
            after = without(self._document, items)
        except UserError as error:
            return self._tell(str(error))
        left = {item[:2] for item in items_of(after)}
        gone = [item.name for item in items_of(self._document) if item[:2] not in left]
        assert after.mech
        self._session.set_mech(after.mech)
        return self._tell(f"Deleted {listing(gone)}. Undo brings {'them' if len(gone) > 1 else 'it'} back.")

    @property
    def _document(self) -> Document:
        assert self._session.document
        return self._session.document

    def _follow_panels(self) -> None:
        """Checks and plots need the height that a card takes."""
        if any(not self._docks[name].visibleRegion().isEmpty() for name in ("checks", "mechanism")):
            self.cards.make_room()

    def _follow_timeline(self) -> None:
        """An open timeline needs the sliders in view, and leaves no height for the list of found joints too."""
        was_open, self._is_animating = self._is_animating, self._session.animating.entry is not None
        if self._is_animating and not was_open and not self._session.finding.task.is_running:
            self._tools["find"].close()

    def _on_row(self, dof: str, act: Callable[[Item], object]) -> None:
        if reason := needs.rigging(self._session):
            self._tell(str(self._document.mech_fault or reason))
        else:
            act(next(item for item in items_of(self._document) if dof in item.dofs))

    def _tell(self, message: str) -> str:
        self._window.statusBar().showMessage(message, 10_000)
        return message

    def _mesh_gears(self, wheels: list[Occurrence]) -> None:
        self._tools["joint"].close()
        self._session.marking.select(wheels)
        self._tools["gears"].open()


def _tool_for(item: Item) -> str | None:
    """Return the tool that edits it, unless a dialog does."""
    if item.section == "mates":
        return "slot" if item.has_curve else "joint" if item.dofs else "fasten"
    return {"point": "point", "mesh": "gears", "payload": "load", "force": "load"}.get(item.kind)

"""The Rig menu's commands, and the ways into them from the rest of the window."""

from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QTimer

from ..base.issues import UserError
from ..base.wording import listing
from ..core.document import Document
from ..core.rigging.entries import in_effect
from ..core.rigging.listing import Item, items_of, without
from ..sidecar.binding import STALE
from . import needs
from .tools.rigging import FastenTool, JointTool, PointTool
from .tools.rigging.card import CardTool
from .tools.rigging.holder import CardHolder
from .tools.rigging.invitation import Invitation

if TYPE_CHECKING:
    from .window import MainWindow


class Rigging:
    def __init__(self, window: "MainWindow") -> None:
        self._window, self._session = window, window.session
        self._is_declined = False
        self.invitation = Invitation(window.tools["joint"].open, self._decline)
        window.stage.add_strip(self.invitation)
        window.stage.model_shown.connect(self._follow_document)
        window.stage.tool_toggled.connect(self._invite)
        tools = [tool for tool in window.tools.values() if isinstance(tool, CardTool)]
        self._holder = CardHolder(window, window.docks["rig"], tools)
        window.stage.tool_toggled.connect(self._holder.refresh)
        for name in ("checks", "mechanism"):  # later, since both are on top for a moment when the first joint is added
            window.docks[name].visibilityChanged.connect(
                lambda is_seen: is_seen and QTimer.singleShot(0, window, self._follow_panels)
            )
        window.pose.row_actions.append(("Edit…", lambda dof: self._on_row(dof, self.edit)))
        window.pose.row_actions.append(("Delete", lambda dof: self._on_row(dof, lambda item: self.delete([item]))))
        window.issues.fixes[STALE] = ("Re-attach…", self.reattach)

    def add_coupling(self, old: str | None = None) -> None:
        from .dialogs.coupling import coupling_dialog

        entry = next((one for one in in_effect(self._document).couplings if one.name == old), None)
        self._window.run(coupling_dialog(self._window, self._session, entry))

    def add_preset(self, old: str | None = None) -> None:
        from .dialogs.preset import PresetDialog

        self._session.playback.pause()
        self._window.run(PresetDialog(self._window, self._session, old))

    def show_list(self) -> None:
        from .dialogs.rigging import RiggingList

        dialog = RiggingList(self._window, self._session)
        dialog.edit_requested.connect(self.edit)
        dialog.delete_requested.connect(lambda items: dialog.notice.setText(self.delete(items)))
        self._window.run(dialog)

    def reattach(self) -> None:
        from .dialogs.reattach import ReattachDialog

        dialog = ReattachDialog(self._window, self._session)
        dialog.saved.connect(self._tell)
        self._window.run(dialog)

    def edit(self, item: Item) -> None:
        if item.section == "couplings" and (item.dofs or not needs.two_joints(self._window)):
            self.add_coupling(item.name)
        elif item.section == "poses":
            self.add_preset(item.name)
        elif item.section in ("mates", "points"):
            name = "point" if item.section == "points" else "joint" if item.dofs else "fasten"
            cast(JointTool | FastenTool | PointTool, self._window.tools[name]).edit(item.name)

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
        if any(not panel.visibleRegion().isEmpty() for panel in (self._window.checks, self._window.mechanism)):
            self._holder.make_room()

    def _on_row(self, dof: str, act: Callable[[Item], object]) -> None:
        if reason := needs.rigging(self._window):
            self._tell(str(self._document.mech_fault or reason))
        else:
            act(next(item for item in items_of(self._document) if dof in item.dofs))

    def _tell(self, message: str) -> str:
        self._window.status.showMessage(message, 10_000)
        return message

    def _decline(self) -> None:
        self._is_declined = True
        self._invite()

    def _follow_document(self, reloaded: bool) -> None:
        self._is_declined &= reloaded
        self._holder.refresh()
        self._invite()

    def _invite(self) -> None:
        document = self._document
        is_lifeless = not (document.dofs or document.clips or document.lost) and len(document.leaves) > 1
        is_busy = any(tool.is_open for tool in self._window.tools.values())
        self.invitation.setVisible(is_lifeless and not (is_busy or self._is_declined or needs.rigging(self._window)))

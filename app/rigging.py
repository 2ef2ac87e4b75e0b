"""The Rig menu's commands, and the ways into them from the rest of the window."""

from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget

from ..base.issues import UserError
from ..base.wording import listing
from ..core.document import Document
from ..core.opening import STEP_SUFFIXES
from ..core.rigging.entries import in_effect
from ..core.rigging.listing import Item, items_of, without
from ..sidecar.binding import STALE
from .tools.rigging import FastenTool, JointTool, PointTool
from .tools.rigging.card import CardTool
from .tools.rigging.invitation import Invitation

if TYPE_CHECKING:
    from .window import MainWindow

_CARD_WIDTH = 340


class Rigging:
    def __init__(self, window: "MainWindow") -> None:
        self._window, self._session = window, window.session
        self._is_declined = False
        self.invitation = Invitation(window.tools["joint"].open, self._decline)
        window.stage.add_strip(self.invitation)
        window.stage.model_shown.connect(self._follow_document)
        window.stage.tool_toggled.connect(self._invite)
        self._cards = [tool for tool in window.tools.values() if isinstance(tool, CardTool)]
        self._lay_out_cards()
        window.stage.tool_toggled.connect(self._show_card)
        window.pose.row_actions.append(("Edit…", lambda dof: self._on_row(dof, self.edit)))
        window.pose.row_actions.append(("Delete", lambda dof: self._on_row(dof, lambda item: self.delete([item]))))
        window.issues.fixes[STALE] = ("Re-attach…", self.reattach)

    @property
    def is_possible(self) -> bool:
        """A broken mechanism file has to be mended first, or saving would write over it."""
        document = self._session.document
        return bool(document and document.path.suffix.lower() in STEP_SUFFIXES and not document.mech_fault)

    @property
    def can_save(self) -> bool:
        return self.is_possible and self._document.mech is not None

    @property
    def can_couple(self) -> bool:
        return self.is_possible and sum(not dof.is_coupling for dof in self._document.dofs.values()) > 1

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
        if item.section == "couplings" and (item.dofs or self.can_couple):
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

    def _lay_out_cards(self) -> None:
        dock = self._window.docks["rig"]
        dock.setTitleBarWidget(QWidget())
        dock.setMinimumWidth(_CARD_WIDTH)
        column = QVBoxLayout(dock.widget())
        column.setContentsMargins(0, 0, 0, 0)
        for tool in self._cards:
            column.addWidget(tool.card)
            tool.card.hide()
        column.addStretch()

    def _show_card(self) -> None:
        for tool in self._cards:
            tool.card.setVisible(tool.is_open)
        self._window.docks["rig"].setVisible(any(tool.is_open for tool in self._cards))
        self._window.resizeDocks([self._window.docks["rig"]], [1], Qt.Orientation.Vertical)  # the sliders get the rest

    def _on_row(self, dof: str, act: Callable[[Item], object]) -> None:
        if self.is_possible:
            act(next(item for item in items_of(self._document) if dof in item.dofs))
        else:
            self._tell(str(self._document.mech_fault or "Only the joints of a STEP file can be changed."))

    def _tell(self, message: str) -> str:
        self._window.status.showMessage(message, 10_000)
        return message

    def _decline(self) -> None:
        self._is_declined = True
        self._invite()

    def _follow_document(self, reloaded: bool) -> None:
        self._is_declined &= reloaded
        self._show_card()
        self._invite()

    def _invite(self) -> None:
        document = self._document
        is_lifeless = not (document.dofs or document.clips or document.lost) and len(document.leaves) > 1
        is_busy = any(tool.is_open for tool in self._window.tools.values())
        self.invitation.setVisible(self.is_possible and is_lifeless and not (is_busy or self._is_declined))

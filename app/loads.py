"""The Loads menu has these commands, and remembers its units."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMainWindow

from ..core.clips.protocol import KeyedClip
from ..core.dynamics.units import SPEED_UNITS, TORQUE_UNITS, SheetUnits
from ..core.motion.playing import SweepClip
from ..core.session import Session
from ..panels.mechanism import MechanismPanel
from ..panels.mechanism.topics import Topic
from .layout.docks import Docks
from .layout.sizing import resize_docks
from .layout.view_pane import ViewPane
from .questions import open_dialog
from .settings import Setting
from .tools.loads import LoadMarks
from .tools.rigging.holder import CardHolder

_PARTS_PX = 460
_TORQUE_UNIT, _SPEED_UNIT = Setting("torqueUnit", SheetUnits().torque), Setting("speedUnit", SheetUnits().speed)


class Loads:
    def __init__(
        self,
        window: QMainWindow,
        session: Session,
        pane: ViewPane,
        docks: Docks,
        mechanism: MechanismPanel,
        cards: CardHolder,
    ) -> None:
        self._window, self._session, self._docks, self._mechanism = window, session, docks, mechanism
        self._cards = cards
        self.marks = LoadMarks(session, pane)
        if (torque := _TORQUE_UNIT.get()) in TORQUE_UNITS and (speed := _SPEED_UNIT.get()) in SPEED_UNITS:
            session.weighing.set_units(SheetUnits(torque, speed, session.length_unit))
        session.weighing.units_changed.connect(self._remember_units)

    def plot(self, topic: Topic) -> None:
        """With no joint values on the playbar, the first timeline goes there."""
        playback = self._session.playback
        timeline = next((clip for clip in self._session.clips.values() if isinstance(clip, KeyedClip)), None)
        if timeline and not (isinstance(playback.clip, KeyedClip | SweepClip) or playback.edited):
            playback.choose(timeline)
        self._cards.make_room()
        self._mechanism.show_topic(topic)
        self._docks.bring_up("mechanism")

    def show_parts(self) -> None:
        """The Parts dock's five columns need more width than the sliders do."""
        self._docks.bring_up("parts")
        dock = self._docks["parts"]
        resize_docks(self._window, {dock: max(dock.width(), _PARTS_PX)}, Qt.Orientation.Horizontal)

    def toggle_holding(self) -> None:
        holding = self._session.weighing.holding
        holding.toggle()
        if holding.is_on:
            self._docks.bring_up("pose")

    def add_on_joint(self) -> None:
        from .dialogs.joint_load import JointLoadDialog

        open_dialog(JointLoadDialog(self._window, self._session))

    def _remember_units(self) -> None:
        _TORQUE_UNIT.set(self._session.weighing.units.torque)
        _SPEED_UNIT.set(self._session.weighing.units.speed)

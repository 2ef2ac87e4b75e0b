"""Inspect > Explode has a slider that draws the assembly apart along its tree."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox

from ...base.wording import count
from ...core.session import Session
from ...panels.widgets.number_field import NumberField
from ...panels.widgets.value_slider import ValueSlider
from ..layout.view_pane import ViewPane
from .strip import StripTool

_FIRST_PERCENT = 50


class ExplodeTool(StripTool):
    title = "Explode"

    def __init__(self, session: Session, pane: ViewPane) -> None:
        super().__init__(session, pane)
        self.slider, self.field = ValueSlider(0, 100, 1), NumberField(" %", 0, 1)
        for control, name in ((self.slider, "Explode"), (self.field, "Explode amount")):
            control.setAccessibleName(name)
        self.slider.moved.connect(self._explode)
        self.field.entered.connect(self._explode)
        self.bodies = QCheckBox("Bodies too")
        self.bodies.setToolTip("The solids of one part come apart as well.")
        self.bodies.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.bodies.clicked.connect(lambda: self._explode(self.slider.shown))
        self.depth = QComboBox()
        self.depth.setAccessibleName("Explode depth")
        self.depth.setToolTip("How many levels of the tree come apart. Groups below them stay whole.")
        self.depth.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.depth.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.depth.activated.connect(self._deepen)
        self.lay_out(self.slider, self.field, self.depth, self.bodies)

    def begin(self) -> None:
        assembly = self.view.scene.assembly
        self.bodies.setVisible(bool(assembly.split_parts) and not assembly.is_one_part)
        self.bodies.setChecked(False)
        levels = self.view.scene.explosion(bodies_too=False).level_count
        self.depth.clear()
        for depth in range(1, levels):
            self.depth.addItem(count(depth, "level"), depth)
        self.depth.addItem("All levels", None)
        self.depth.setVisible(levels > 1)
        self._explode(self.slider.shown or _FIRST_PERCENT)
        self.view.fit()

    def end(self) -> None:
        self.pane.set_group("exploded", None)
        self.view.fit()

    def _deepen(self) -> None:
        self._explode(self.slider.shown)
        self.view.fit()

    def _explode(self, percent: float) -> None:
        percent = min(max(percent, 0), 100)
        self.slider.show_value(percent)
        self.field.show_value(percent)
        depth = {"depth": self.depth.currentData()} if self.depth.currentData() else {}
        bodies = {"bodies": True} if self.bodies.isChecked() else {}
        self.pane.set_group("exploded", {"amount": round(percent / 100, 4), **depth, **bodies})

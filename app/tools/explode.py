"""Inspect > Explode: a slider that draws the assembly apart along its tree."""

from ...core.session import Session
from ...panels.widgets.number_field import NumberField
from ...panels.widgets.value_slider import ValueSlider
from ..stage import Stage
from .strip import StripTool

_FIRST_PERCENT = 50


class ExplodeTool(StripTool):
    title = "Explode"

    def __init__(self, session: Session, stage: Stage) -> None:
        super().__init__(session, stage)
        self.slider, self.field = ValueSlider(0, 100, 1), NumberField(" %", 0, 1)
        for control, name in ((self.slider, "Explode"), (self.field, "Explode amount")):
            control.setAccessibleName(name)
        self.slider.moved.connect(self._explode)
        self.field.entered.connect(self._explode)
        self.lay_out(self.slider, self.field)

    def begin(self) -> None:
        self._explode(self.slider.shown or _FIRST_PERCENT)
        self.view.fit()

    def end(self) -> None:
        self.stage.set_group("exploded", None)
        self.view.fit()

    def _explode(self, percent: float) -> None:
        percent = min(max(percent, 0), 100)
        self.slider.show_value(percent)
        self.field.show_value(percent)
        self.stage.set_group("exploded", {"amount": round(percent / 100, 4)})

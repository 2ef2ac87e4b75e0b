"""This small plot has the theme's colours and a cursor that can be dragged. Import it when first shown: it is slow."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph
from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from ...base.wording import figures
from ...viewer.qt.guarding import guarded
from .basics import ElidedLabel, plain_label
from .legend import CURVE_COLORS, Legend, LegendEntry

_PREFIXES = ((1e9, "G"), (1e6, "M"), (1e3, "k"))
_AXIS_WIDTH_PX = 50  # the same in every plot, so that stacked ones line up


@guarded
class Plot(QWidget):
    """Titles are labels of our own, since pyqtgraph reads its titles as HTML. Add anything else to `item`."""

    sought = Signal(float)  # the x that was clicked or dragged to

    def __init__(self, title: str = "") -> None:
        super().__init__()
        self.line_px = 2  # of the device
        self.title, self.reading = ElidedLabel(title, "muted"), plain_label(role="name")
        self.extremes = plain_label(role="muted")
        self.extremes.setToolTip("The least and the greatest value")
        self.reading.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.legend, self.canvas = Legend(), _Canvas(self)
        self.item: Any = self.canvas.getPlotItem()
        self.item.setMouseEnabled(False, False)
        self.item.hideButtons()
        self.item.showGrid(True, True, 0.12)
        self.item.getAxis("left").setWidth(_AXIS_WIDTH_PX)
        self._cursor = pyqtgraph.InfiniteLine()
        self.setAccessibleName(title)
        head, layout = QHBoxLayout(), QVBoxLayout(self)
        head.setSpacing(8)
        head.addWidget(self.title, 1)
        head.addWidget(self.extremes)
        head.addWidget(self.reading)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(head)
        layout.addWidget(self.legend)
        layout.addWidget(self.canvas, 1)
        self.canvas.setMinimumHeight(76)
        self._follow_theme()

    def show_curves(self, x: ArrayLike, *curves: ArrayLike, keys: Sequence[LegendEntry] = ()) -> None:
        """Replace everything in the plot. With a key for each curve, it has a legend."""
        self.item.clear()
        self.reading.setMinimumWidth(0)
        self.legend.show_keys(keys)
        rounded = [np.asarray(y).round(7) for y in curves]  # or the noise on a level line would fill the plot
        for index, y in enumerate(rounded):
            pen = pyqtgraph.mkPen(
                keys[index].color if keys else CURVE_COLORS[index % len(CURVE_COLORS)], width=self.line_px
            )
            self.item.plot(np.asarray(x), y, pen=pen, antialias=True, connect="finite")
        self.item.addItem(self._cursor, ignoreBounds=True)
        self.item.enableAutoRange()
        known = np.concatenate([[], *(y[np.isfinite(y)] for y in rounded)])
        level = float(known[0]) if len(known) else 0.0
        is_level = np.allclose(known, level, rtol=1e-7, atol=2e-7)
        ends = [] if is_level else figures([known.min(), known.max()])
        self.extremes.setText(" to ".join(ends).replace("-", "−"))
        if is_level:  # pyqtgraph would keep the scale of the last curve
            self.item.setYRange(*sorted((0, 2 * level) if round(level, 6) else (-1, 1)))

    def show_cursor(self, x: float | None, reading: str = "") -> None:
        self._cursor.setVisible(x is not None)
        self._cursor.setValue(x or 0)
        self.reading.setText(reading)
        if reading:  # it only widens, so that what is beside it keeps still while a clip plays
            self.reading.setMinimumWidth(max(self.reading.minimumWidth(), self.reading.sizeHint().width()))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._follow_theme()

    def _follow_theme(self) -> None:
        palette = self.palette()
        self.canvas.setBackground(palette.window().color())
        self._cursor.setPen(pyqtgraph.mkPen(palette.text().color(), width=1))
        font = self.font()
        font.setPixelSize(10)
        for side in ("left", "bottom"):
            axis = self.item.getAxis(side)
            axis.setPen(palette.placeholderText().color())
            axis.setTextPen(palette.placeholderText().color())
            axis.setStyle(tickFont=font, maxTickLevel=1)


def tick_texts(values: Sequence[float], spacing: float) -> list[str]:
    """Write all the ticks of an axis in one way, with the digits that tell them apart."""
    largest = max(map(abs, values), default=0.0)
    if largest >= 1e12 or 0 < largest < 1e-3:
        power = math.floor(math.log10(largest))
        unit, ending = 10.0**power, f"e{power}"
    else:
        unit, ending = next((pair for pair in _PREFIXES if largest >= max(pair[0], 1e5)), (1, ""))
    decimals = len(np.format_float_positional(spacing / unit, 3, fractional=False, trim="-").partition(".")[2])
    return [
        f"{value / unit:.{decimals}f}{ending}".replace("-", "−") if abs(value) > spacing / 1e6 else "0"
        for value in values
    ]


@guarded
class _Axis(pyqtgraph.AxisItem):
    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return tick_texts([value * scale for value in values], spacing * scale)


@guarded
class _Canvas(pyqtgraph.PlotWidget):
    def __init__(self, plot: Plot) -> None:
        super().__init__(enableMenu=False, axisItems={side: _Axis(side) for side in ("left", "bottom")})
        self._plot = plot
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def sizeHint(self) -> QSize:
        return QSize(240, self.minimumHeight())

    def mousePressEvent(self, ev: QMouseEvent) -> None:
        self.mouseMoveEvent(ev)

    def mouseMoveEvent(self, ev: QMouseEvent) -> None:
        if ev.buttons() & Qt.MouseButton.LeftButton:
            self._plot.sought.emit(self._plot.item.vb.mapSceneToView(self.mapToScene(ev.position().toPoint())).x())

    def wheelEvent(self, ev: QEvent) -> None:
        ev.ignore()  # it scrolls the panel

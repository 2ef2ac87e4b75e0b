"""A small plot in the theme's colours, with a cursor that the user can drag. Import it when first shown: it is slow."""

from typing import Any

import numpy as np
import pyqtgraph
from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from ...viewer.qt.guarding import guarded
from .basics import ElidedLabel, plain_label

CURVE_COLORS = ("#2F7BEA", "#F08C00", "#2FA35C", "#D6459B")
_AXIS_WIDTH_PX = 50  # the same in every plot, so that stacked ones line up


@guarded
class Plot(QWidget):
    """Titles are labels of our own, since pyqtgraph reads its titles as HTML. Add anything else to `item`."""

    sought = Signal(float)  # the x that was clicked or dragged to

    def __init__(self, title: str = "") -> None:
        super().__init__()
        self.title, self.reading = ElidedLabel(title, "muted"), plain_label(role="name")
        self.canvas = _Canvas(self)
        self.item: Any = self.canvas.getPlotItem()
        self.item.setMouseEnabled(False, False)
        self.item.hideButtons()
        self.item.showGrid(True, True, 0.12)
        self.item.getAxis("left").setWidth(_AXIS_WIDTH_PX)
        self._cursor = pyqtgraph.InfiniteLine()
        self.setAccessibleName(title)
        head, layout = QHBoxLayout(), QVBoxLayout(self)
        head.addWidget(self.title, 1)
        head.addWidget(self.reading)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(head)
        layout.addWidget(self.canvas, 1)
        self.canvas.setMinimumHeight(76)
        self._follow_theme()

    def show_curves(self, x: ArrayLike, *curves: ArrayLike) -> None:
        """Replace everything in the plot."""
        self.item.clear()
        for index, y in enumerate(curves):
            pen = pyqtgraph.mkPen(CURVE_COLORS[index % len(CURVE_COLORS)], width=2)
            # Rounded, or the noise on a level line would fill the plot.
            self.item.plot(np.asarray(x), np.asarray(y).round(7), pen=pen, antialias=True, connect="finite")
        self.item.addItem(self._cursor, ignoreBounds=True)
        self.item.enableAutoRange()

    def show_cursor(self, x: float | None, reading: str = "") -> None:
        self._cursor.setVisible(x is not None)
        self._cursor.setValue(x or 0)
        self.reading.setText(reading)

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


@guarded
class _Canvas(pyqtgraph.PlotWidget):
    def __init__(self, plot: Plot) -> None:
        super().__init__(enableMenu=False)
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

"""A stack has plots one above the other, on one x axis, and can make a picture of them to send."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QBuffer, QSize, Qt, Signal
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QSizePolicy, QVBoxLayout, QWidget

from ...core.model.geometry import Floats
from ..widgets.basics import plain_label
from ..widgets.plot import Plot
from .series import MOST_SERIES, Series

_LEAST_PLOT_PX = 40  # so that all of them fit in a window 720 px high
_SCALE_PX = 16
_PICTURE, _SHARPNESS = QSize(900, 680), 2


class PlotStack(QWidget):
    sought = Signal(float)  # the x that was clicked or dragged to

    def __init__(self) -> None:
        super().__init__()
        self._x: Floats = np.zeros(0)
        self._series: Sequence[Series] = ()
        self.plots = [Plot() for _ in range(MOST_SERIES)]
        self.x_title = plain_label(role="muted")
        self.x_title.setAlignment(Qt.AlignmentFlag.AlignCenter)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        for plot in self.plots:
            layout.addWidget(plot, 1)
            plot.canvas.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
            plot.sought.connect(self.sought)
        layout.addWidget(self.x_title)

    def show_series(self, x_title: str, x: Floats, series: Sequence[Series]) -> None:
        self._x, self._series = x, series
        self.x_title.setText(x_title if series else "")
        for index, plot in enumerate(self.plots):
            plot.setVisible(index < len(series))
        for plot, one in zip(self.plots, series, strict=False):
            is_lowest = one is series[-1]
            plot.title.setText(one.title)
            plot.setAccessibleName(one.title)
            plot.item.getAxis("bottom").setStyle(showValues=is_lowest)
            plot.canvas.setMinimumHeight(_LEAST_PLOT_PX + _SCALE_PX * is_lowest)
            plot.show_curves(x, *(curve * one.unit.factor for curve in one.curves), keys=one.keys)
            plot.item.setXRange(x.min(), x.max(), padding=0.02)  # also where nothing is determined
        self.show_cursor(None)

    def show_cursor(self, x: float | None) -> None:
        way = 1 if len(self._x) and self._x[-1] >= self._x[0] else -1
        for plot, (_, unit, curves, keys) in zip(self.plots, self._series, strict=False):
            values = [float(np.interp(x or 0, self._x[::way], curve[::way])) for curve in curves]
            if x is None:
                plot.legend.show_readings(["undetermined" * bool(np.isnan(curve).all()) for curve in curves])
            else:
                plot.legend.show_readings(["undetermined" if np.isnan(one) else unit.number(one) for one in values])
            plot.show_cursor(x, "" if x is None or keys else unit.text(values[0]))

    def picture(self, title: str, notes: str) -> bytes:
        """Return a PNG that is larger than the dock, and says what it shows."""
        sheet, copy = QWidget(), PlotStack()
        sheet.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        layout = QVBoxLayout(sheet)
        layout.setContentsMargins(20, 16, 24, 12)
        for widget in (plain_label(title, "name"), plain_label(notes, "muted", wrap=True), copy):
            layout.addWidget(widget, int(widget is copy))
        sheet.resize(_PICTURE)
        for plot in copy.plots:
            plot.line_px *= _SHARPNESS
        copy.show_series(self.x_title.text(), self._x, self._series)
        sheet.show()
        pixmap, buffer = QPixmap(sheet.size() * _SHARPNESS), QBuffer()
        pixmap.setDevicePixelRatio(_SHARPNESS)
        sheet.render(pixmap)
        sheet.deleteLater()
        pixmap.save(buffer, "PNG")
        return bytes(buffer.data().data())

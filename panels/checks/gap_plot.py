"""This plot has a connection's gap over time, its allowance and a tick at each sample. Import it when first shown."""

from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainterPath
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from ...core.session import Session
from ...core.session.checking.connections import Connection
from ..widgets.plot import Plot

if TYPE_CHECKING:
    from ...core.checks.connections.results import GapReading

_OVER, _ALLOWANCE, _WITHIN, _TICKS = "#E0483E", "#DD9400", "#3FA34D", "#8A94A1"
_REACH_PX = 9
_MOST_TICKS = 2000  # more would be a solid bar all the same
_LEAST_HEIGHT_MM = 1e-3
_TICK = QPainterPath(QPointF(0, -0.5))
_TICK.lineTo(0, 0.5)


class GapPlot(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._connection: Connection | None = None
        self._unit = session.length_unit  # of what is plotted
        self._readings: dict[str, GapReading] = {}
        self.plot = Plot("Gap against time")
        self.plot.canvas.setMinimumHeight(88)
        self.setMaximumHeight(340)
        self.links = {name: QPushButton() for name in ("Worst sample", "Witness")}
        links, layout = QHBoxLayout(), QVBoxLayout(self)
        for name, link in self.links.items():
            link.setProperty("role", "link")
            link.setAccessibleName(f"Go to the {name.lower()}")
            link.clicked.connect(lambda _=False, name=name: self._go_to(self._readings[name].time_s, frame_it=True))
            links.addWidget(link)
        links.addStretch()
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.plot, 1)
        layout.addLayout(links)
        self.plot.sought.connect(self._seek)
        session.playback.changed.connect(self._show_cursor)

    def show_connection(self, connection: Connection | None) -> None:
        finding = connection.check.finding if connection else None
        self.setVisible(bool(finding and finding.samples))
        unit = self._session.length_unit
        if connection is self._connection and unit == self._unit:
            return
        self._connection, self._unit = connection, unit
        if finding is None or (samples := finding.samples) is None:
            return
        witness = finding.continuous and finding.continuous.witness
        self._readings = {"Worst sample": samples.worst} | ({"Witness": witness} if witness else {})
        times_s, item, allowed_mm = samples.times_s, self.plot.item, finding.allowed_mm or 0.0
        top = 1.12 * max(allowed_mm, _LEAST_HEIGHT_MM, *(one.gap_mm for one in self._readings.values())) / unit.size_mm
        self.plot.show_curves(times_s, samples.gaps_mm / unit.size_mm)
        dashed = pyqtgraph.mkPen(_ALLOWANCE, width=1.5, style=Qt.PenStyle.DashLine)
        item.addLine(y=allowed_mm / unit.size_mm, pen=dashed)
        self.plot.title.setText(f"Gap in {unit.name}; the dashes allow {allowed_mm / unit.size_mm:g}")
        ticks_s = times_s[:: -(-len(times_s) // _MOST_TICKS)]
        item.addItem(pyqtgraph.ScatterPlotItem(ticks_s, 0 * ticks_s - 0.09 * top, symbol=_TICK, size=5, pen=_TICKS))
        for name, link in self.links.items():
            link.setVisible(name in self._readings)
            if one := self._readings.get(name):
                link.setText(f"{name}: {one.time_s:.4g} s")
                color, symbol = _OVER if one.gap_mm > allowed_mm else _WITHIN, "d" if one is witness else "o"
                look = {"symbol": symbol, "size": 13 if one is witness else 10, "brush": color, "pen": "w"}
                item.addItem(pyqtgraph.ScatterPlotItem([one.time_s], [one.gap_mm / unit.size_mm], **look))
        item.setYRange(-0.15 * top, top, padding=0)
        self._show_cursor()

    def _seek(self, time_s: float) -> None:
        """A click near the worst sample or the witness means that."""
        reach_s = _REACH_PX * self.plot.item.vb.viewPixelSize()[0]
        nearest_s = min((one.time_s for one in self._readings.values()), key=lambda one: abs(one - time_s))
        is_near = abs(nearest_s - time_s) <= reach_s
        self._go_to(nearest_s if is_near else time_s, frame_it=is_near and self._session.checks.drawn is None)

    def _go_to(self, time_s: float, frame_it: bool) -> None:
        assert self._connection
        self._session.checks.show_connection(self._connection, time_s, frame_it)

    def _show_cursor(self) -> None:
        """A number is given only at a time that was measured, since nothing is known between them."""
        connection, time_s = self._connection, self._session.playback.time_s
        samples = connection and connection.check.finding.samples
        if not (connection and samples and connection.checked and connection.checked.has_clip_of(self._session)):
            self.plot.show_cursor(None)
            return
        known_s = np.append(samples.times_s, [one.time_s for one in self._readings.values()])
        gaps_mm = np.append(samples.gaps_mm, [one.gap_mm for one in self._readings.values()])
        index = np.abs(known_s - time_s).argmin()
        is_known = abs(known_s[index] - time_s) < 1e-9
        self.plot.show_cursor(time_s, self._unit.text(round(gaps_mm[index], 6), ".4g") if is_known else "")

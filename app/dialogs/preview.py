"""A preview is a small picture of what an export will hold, drawn by the same function in the export worker."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QLabel

from ...base.background import Background, Post
from ...base.issues import UserError
from ...base.progress import Progress
from ...export.request import Exporter, Request

SIZE = QSize(520, 390)
_SETTLE_MS = 150


class Preview(QLabel):
    drawn = Signal(object)  # what the export returned

    def __init__(self, post: Post) -> None:
        super().__init__("Drawing the preview…", textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setProperty("role", "preview")
        self.setAccessibleName("Preview")
        self.setFixedSize(SIZE + QSize(2, 2))
        self._request: Request | None = None
        self._folder = TemporaryDirectory(prefix="stepmotion-")
        self._exporter, self._background, self._progress = Exporter(), Background(post), Progress()
        self._settle = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settle.timeout.connect(self._draw)

    def show_request(self, request: Request) -> None:
        """`request` is for a still, of any size."""
        size = QSize(request.options.get("width", 4), request.options.get("height", 3))
        size = (size.scaled(SIZE, Qt.AspectRatioMode.KeepAspectRatio) * self.devicePixelRatioF()).expandedTo(
            QSize(1, 1)
        )
        options = {**request.options, "width": size.width(), "height": size.height()}
        request = replace(request, out=Path(self._folder.name, "preview.png"), options=options)
        if request != self._request:
            self._request = request
            self._settle.start()

    def shut_down(self) -> None:
        self._settle.stop()
        self._progress.cancel()
        self._background.forget()
        self._background.join()
        self._exporter.close()
        self._folder.cleanup()

    def _draw(self) -> None:
        request = self._request
        assert request

        def draw() -> tuple[dict[str, Any], QImage]:
            return self._exporter.perform(request, self._progress), QImage(request.out)

        self._background.run(draw, lambda made: self._show(*made), self._explain)

    def _show(self, result: dict[str, Any], image: QImage) -> None:
        image.setDevicePixelRatio(self.devicePixelRatioF())
        self.setPixmap(QPixmap.fromImage(image))
        self.drawn.emit(result)

    def _explain(self, error: UserError) -> None:
        self.setText(str(error))

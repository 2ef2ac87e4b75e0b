"""File > Encoding of Names shows a file's names in each code page, so that the user can pick the one that reads."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QDialog, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from ...base.background import Background
from ...base.issues import UserError
from ...base.progress import Progress
from ...core.formats.step.code_pages import CODE_PAGES, STANDARD, choose_encoding, raw_names, text_encoding
from ...core.session import Session
from ...panels.widgets.basics import plain_label, plain_tip
from ...viewer.qt.guarding import guarded
from .buttons import apply_row

_ENCODING = Qt.ItemDataRole.UserRole


@guarded
class EncodingDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        assert session.document
        self.setWindowTitle("Encoding of Names")
        self.resize(680, 430)
        self._session, self._path, self._hash = session, session.document.path, session.document.content_hash
        self.summary = plain_label("Reading the names…", wrap=True)
        self.refusal = plain_label(role="error", wrap=True)
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setUniformRowHeights(True)
        self.table.setHeaderLabels(["Encoding", "The names would read"])
        self.table.setAccessibleName("Encodings")
        self.table.currentItemChanged.connect(lambda item: self.apply_button.setEnabled(item is not None))
        self.table.itemDoubleClicked.connect(self._apply)
        note = "It is remembered for this file, which is not changed."
        buttons, self.apply_button = apply_row(self, note, "Use", self._apply)
        layout = QVBoxLayout(self)
        for widget in (self.summary, self.table, self.refusal):
            layout.addWidget(widget)
        layout.addLayout(buttons)
        self.refusal.hide()
        self._progress, self._background = Progress(), Background(session.post)
        self._background.run(self._read, lambda found: self._show(*found), self._refuse)

    def done(self, result: int, /) -> None:
        self._progress.cancel()
        self._background.forget()
        super().done(result)

    def _read(self) -> tuple[list[bytes], str]:
        return raw_names(self._path, self._progress), text_encoding(self._path, self._hash)

    def _show(self, names: list[bytes], in_use: str) -> None:
        if not names:
            self.summary.setText(f"The names in {self._path.name} read the same in every encoding.")
            return
        self.summary.setText(f"{self._path.name} does not say how its names are encoded. Pick the row that reads well.")
        titles = {STANDARD: "Unicode (UTF-8)"} | {code: f"{title} ({code})" for code, title in CODE_PAGES.items()}
        previews = {code: ",  ".join(name.decode(code, "replace") for name in names) for code in titles}
        misfits = {code for code, preview in previews.items() if "\N{REPLACEMENT CHARACTER}" in preview}
        for code in sorted(titles, key=misfits.__contains__):
            item = QTreeWidgetItem(self.table, [titles[code], previews[code]])
            item.setData(0, _ENCODING, code)
            item.setToolTip(1, plain_tip(previews[code]))
            for column in range(2) if code in misfits else ():
                item.setForeground(column, self.palette().brush(QPalette.ColorRole.PlaceholderText))
            if code == in_use:
                self.table.setCurrentItem(item)
        self.table.setColumnWidth(0, self.table.sizeHintForColumn(0) + 24)

    def _refuse(self, error: UserError) -> None:
        self.refusal.setText(str(error))
        self.refusal.show()

    def _apply(self) -> None:
        try:
            choose_encoding(self._path, self._hash, self.table.currentIndex().siblingAtColumn(0).data(_ENCODING))
        except UserError as error:
            self._refuse(error)
            return
        self.accept()
        self._session.reload()

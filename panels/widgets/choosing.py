"""These dialogs ask for a file to read, or for where to save one."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget


def ask_for_file(
    parent: QWidget, title: str, folder: Path, kinds: Sequence[str], then: Callable[[Path], object], save_as: str = ""
) -> None:
    """Each of `kinds` is like "STL (*.stl)". With a name in `save_as`, the file is one to write."""
    dialog = QFileDialog(parent, title, str(folder))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setNameFilters(kinds)
    if save_as:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(kind.rpartition(".")[2][:-1]))
        dialog.setDefaultSuffix(Path(save_as).suffix)
        dialog.selectFile(save_as)
    else:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.fileSelected.connect(lambda name: then(Path(name)))
    dialog.open()


def ask_where_to_save(parent: QWidget, title: str, model: Path, ending: str, save: Callable[[Path], object]) -> None:
    """Suggest a file beside the model, with the model's name and an ending such as "-parts.csv"."""
    suffix = ending.rpartition(".")[2]
    ask_for_file(parent, title, model.parent, [f"{suffix.upper()} (*.{suffix})"], save, model.stem + ending)

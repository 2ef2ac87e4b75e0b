"""`Editing` knows whether the mechanism on screen is the one on disk, and puts it there."""

import os
from itertools import count
from pathlib import Path

from psygnal import Signal

from ...base import files, limits
from ...base.issues import UserError
from ...sidecar.mech.model import EMPTY, unbound
from ...sidecar.mech.reading import read_mech
from ...sidecar.mech.writing import write_mech
from ...sidecar.reading import model_files
from ..attaching import save_mech, to_save, with_mech
from ..document import Document


class Editing:
    saved = Signal(Path)

    def __init__(self) -> None:
        self._loaded = EMPTY  # the file as it was last read or written
        self.base = EMPTY  # the file that the edits set out from

    def is_unsaved(self, document: Document | None) -> bool:
        return document is not None and unbound(document.mech) != self._loaded

    def opened(self, document: Document) -> None:
        self._loaded = self.base = unbound(document.mech)

    def reloaded(self, former: Document, document: Document) -> Document:
        """Return the reloaded document, with any unsaved edits on it. Raises if they no longer fit."""
        on_disk = unbound(document.mech)
        if not self.is_unsaved(former) or on_disk == unbound(former.mech):
            self.opened(document)
            return document
        edited = with_mech(document, former.mech or EMPTY)
        self._loaded = on_disk
        return edited

    def would_overwrite(self, document: Document) -> bool:
        """Return whether someone else has changed the file since the edits began."""
        try:
            on_disk = read_mech(document.path)
        except UserError:
            return True
        return on_disk is not None and unbound(on_disk) not in (self.base, unbound(document.mech))

    def save(self, document: Document) -> Path:
        path = save_mech(document)
        self.opened(document)
        self.saved.emit(path)
        return path

    def save_copy(self, document: Document, folder: Path) -> Path:
        """Copy the model and its files to a folder, with the mechanism, and return the copy. Nothing is replaced."""
        source = document.path
        if files.sha256_if_readable(source) != document.content_hash:
            raise UserError("file.changed", f"{source.name} changed after it was read.", "Reload it, and save again.")
        names = (f"{source.stem}{f'-{number}' * (number > 1)}{source.suffix}" for number in count(1))
        copy = next(folder / name for name in names if not any(map(os.path.lexists, model_files(folder / name))))
        targets = dict(zip(model_files(source)[:-1], model_files(copy)[:-1], strict=True))
        targets |= {file: folder / os.path.relpath(file, source.parent) for file in document.assembly.external_files}
        targets = {file: target for file, target in targets.items() if file.is_file()}
        for file, target in targets.items():
            is_inside = target.resolve().is_relative_to(folder.resolve())
            if files.sha256_if_readable(target) != files.sha256_of(file) and (target.exists() or not is_inside):
                message = f"{source.name} needs {file.name}, which cannot be copied to {target}."
                raise UserError("file.unwritable", message, "Choose an empty folder, or copy the model yourself.")
        for file, target in targets.items():
            if not target.exists():
                files.write_bytes(target, files.read_bytes(file, limits.MODEL_BYTES))
        write_mech(copy, to_save(document))
        return copy

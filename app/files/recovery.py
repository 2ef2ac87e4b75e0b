"""Unsaved joints are copied beside the settings, and offered back after a crash, a kill or a closed terminal."""

import os
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import msgspec
from PySide6.QtCore import QLockFile
from PySide6.QtWidgets import QWidget

from ...base import files, typed_json
from ...base.issues import Issue, Place, UserError
from ...core.document import Document
from ...core.session import Session
from ...sidecar.mech.model import EMPTY
from ...sidecar.mech.reading import mech_from
from ...sidecar.mech.writing import mech_content
from .. import settings
from ..questions import ask

_UNUSABLE = "recovery.unusable"


class _RecoveryFile(msgspec.Struct, rename="camel", frozen=True):
    version: Literal[1]
    model: bytes  # its path, which need not be valid Unicode
    document_hash: str
    base: dict[str, Any]  # the mechanism file that the edits set out from
    edited: dict[str, Any]

    def is_of(self, document: Document) -> bool:
        """A model that has been moved or renamed is known by its content."""
        if files.exists(model := Path(os.fsdecode(self.model))):
            return model.resolve() == document.path.resolve()
        return self.document_hash == document.content_hash


@dataclass(frozen=True)
class _Copy:
    """A copy is locked while a window is working on it, and the lock lapses when that process dies."""

    path: Path
    lock: QLockFile

    @classmethod
    def at(cls, path: Path) -> "_Copy":
        lock = QLockFile(f"{path}.lock")
        lock.setStaleLockTime(0)
        return cls(path, lock)

    def discard(self) -> None:
        with suppress(OSError):
            self.path.unlink()
        self.lock.unlock()


def recovery_folder() -> Path:
    return Path(settings.store().fileName()).parent / "recovery"


class Recovery:
    def __init__(self, window: QWidget, session: Session) -> None:
        self._window, self._session = window, session
        self._own = _Copy.at(recovery_folder() / f"{uuid.uuid4()}.json")
        session.document_changed.connect(self._follow_document)
        session.editing.saved.connect(self._keep)

    def close(self, keeps_copy: bool) -> None:
        self._own.lock.unlock() if keeps_copy else self._own.discard()

    def _follow_document(self, reloaded: bool) -> None:
        self._keep()
        if not (reloaded or (self._session.document and self._session.document.is_partial)):
            self._session.post(self._offer)

    def _keep(self) -> None:
        session, document = self._session, self._session.document
        if not (document and session.is_unsaved):
            self._own.discard()
            return
        base, edited = mech_content(session.editing.base), mech_content(document.mech or EMPTY)
        stored = _RecoveryFile(1, os.fsencode(document.path), document.content_hash, base, edited)
        with suppress(OSError):  # writing says why
            self._own.path.parent.mkdir(parents=True, exist_ok=True)
        if not self._own.lock.isLocked():
            self._own.lock.tryLock(0)
        try:
            files.write_bytes(self._own.path, msgspec.json.encode(stored))
        except UserError as error:
            message = f"Your changes would not survive a crash. {error.issue.message}"
            session.report("recovery", Issue.warning("recovery.unwritable", message, "Save your joints often."))

    def _offer(self) -> None:
        """Ask about the newest copy of this model's joints that no window is working on."""
        document = self._session.document
        assert document
        for path in sorted(recovery_folder().glob("*.json"), key=_written_s, reverse=True):
            copy, stored = _Copy.at(path), _read(path)
            if stored and stored.is_of(document) and copy.lock.tryLock(0):
                copy.lock.unlock()
                self._ask_about(copy, stored, document)
                return

    def _ask_about(self, copy: _Copy, stored: _RecoveryFile, document: Document) -> None:
        when = time.strftime("%Y-%m-%d at %H:%M", time.localtime(_written_s(copy.path)))
        answers = {"Restore": lambda: self._restore(copy, stored), "Discard": lambda: (copy.discard(), self._offer())}
        question = f"Restore your unsaved changes to the joints of {document.path.name}?"
        detail = f"The window closed before they were saved. The last was made on {when}."
        ask(self._window, question, detail, answers, "Restore", "Not Now")

    def _restore(self, copy: _Copy, stored: _RecoveryFile) -> None:
        session, place = self._session, Place(str(copy.path))
        try:
            base, edited = mech_from(stored.base, place), mech_from(stored.edited, place)
            session.set_mech(edited)
        except UserError as error:
            message = f"The unsaved changes no longer fit the model, and are kept in {copy.path}. {error.issue.message}"
            session.report("recovery", replace(error.issue, code=_UNUSABLE, message=message))
            return
        if session.is_unsaved:
            session.editing.base = base  # so that saving asks, if the file has changed since
            self._keep()
        if self._own.path.exists() or not session.is_unsaved:
            copy.discard()


def _read(path: Path) -> _RecoveryFile | None:
    with suppress(UserError):  # such as one that another window has just removed
        return typed_json.convert(typed_json.read(path), _RecoveryFile, _UNUSABLE, Place(path.name))
    return None


def _written_s(path: Path) -> float:
    with suppress(OSError):
        return path.stat().st_mtime
    return 0.0

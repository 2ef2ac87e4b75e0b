"""The tables of faces and edges of the open model's parts are fetched in the background as they are first needed."""

from functools import partial
from typing import Any

from psygnal import Signal

from ....base.background import Background, Post
from ....base.progress import Progress
from ...document import Document
from ...frames.frame import Frame
from ...measuring.figures import Figure, figure_of
from ...measuring.picks import Pick


class Tables:
    arrived = Signal()  # figures made before may be exact now

    def __init__(self, post: Post) -> None:
        self.document: Document | None = None
        self._background, self._progress = Background(post), Progress()
        self._tables: dict[int, dict[str, Any] | None] = {}  # by mesh; None where the kernel failed
        self._wanted: list[int] = []  # the first is being fetched

    def adopt(self, document: Document | None) -> None:
        old, self.document = self.document, document
        if not (old and document and old.assembly.is_same_model(document.assembly) and old.shapes is document.shapes):
            self._progress.cancel()
            self._background.forget()
            self._progress, self._tables, self._wanted = Progress(), {}, []

    def figure(self, pick: Pick, frame: Frame) -> Figure:
        """Return the pick's figure, which is fitted to the mesh until its table has arrived."""
        assert self.document
        tables = self._tables.get(self._part(pick)) if pick.number and not self.is_waiting(pick) else None
        rows = tables["edges" if pick.is_on_edge else "faces"] if tables else ()
        row = rows[pick.number - 1] if 0 < pick.number <= len(rows) else None
        return figure_of(pick, self.document.assembly, frame, row)

    def is_waiting(self, pick: Pick) -> bool:
        """Return whether the pick has a table that is not here yet, and if so send for it."""
        if not (pick.number and self.document and self.document.shapes) or (part := self._part(pick)) in self._tables:
            return False
        if part not in self._wanted:
            self._wanted.insert(1, part)  # what was pointed at last comes next
            if len(self._wanted) == 1:
                self._fetch()
        return True

    def _part(self, pick: Pick) -> int:
        assert self.document
        return int(self.document.assembly.mesh_of[pick.leaf])

    def _fetch(self) -> None:
        assert self.document
        assert self.document.shapes
        work = partial(self.document.shapes.tables, self._wanted[0], self._progress)
        self._background.run(work, self._take, lambda _: self._take(None))

    def _take(self, tables: dict[str, Any] | None) -> None:
        self._tables[self._wanted.pop(0)] = tables
        if self._wanted:
            self._fetch()
        self.arrived.emit()

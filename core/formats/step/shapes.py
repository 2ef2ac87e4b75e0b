"""Each exact fact about a STEP model's parts is asked of the geometry worker once, and then kept in the cache."""

from pathlib import Path
from threading import RLock
from typing import Any

from ....base.issues import Place, UserError
from ....base.progress import Progress
from ....base.standby import Standby
from ....base.worker import WorkerDied
from ...model.assembly import Assembly
from . import cache
from .loading import read_brep, shapes_key

Arrays = dict[str, Any]


class Shapes:
    """A part is an index among the assembly's meshes, and is in its mesh's coordinates. Any thread may ask."""

    def __init__(self, path: Path, content_hash: str, assembly: Assembly) -> None:
        self._path, self._content_hash = path, content_hash
        self._key = shapes_key(content_hash, assembly.external_hashes)
        self._known: dict[str, Arrays] = {}
        self._worker = Standby(f"{__package__}.kernel.features")
        self._lock = RLock()

    def tables(self, part: int, progress: Progress) -> Arrays:
        """Return "faces" and "edges", each an array of `FEATURE` rows."""
        return self._ask("describe", (part,), progress)

    def outline(self, part: int, face_number: int, progress: Progress) -> Arrays:
        """Return "points" and "tangents" around the face's outer wire."""
        return self._ask("outline", (part, face_number), progress)

    def edge(self, part: int, edge_number: int, progress: Progress) -> Arrays:
        """Return "points" and "tangents" along the edge."""
        return self._ask("along", (part, edge_number), progress)

    def brep(self, progress: Progress) -> bytes:
        """Return every part, for `kernel.breps.read_shapes` in a worker."""
        if kept := cache.fetch_arrays(cache.shapes_path(self._key, "brep")):
            return kept["brep"].tobytes()
        return read_brep(self._path, self._content_hash, self._key, progress)

    def close(self) -> None:
        """End the worker. It starts again if it is needed."""
        self._worker.close()

    def _ask(self, function: str, arguments: tuple[int, ...], progress: Progress) -> Arrays:
        name = "-".join(map(str, (function, *arguments)))
        if name not in self._known:
            entry = cache.shapes_path(self._key, name)
            with self._lock:
                if (arrays := cache.fetch_arrays(entry)) is None:
                    arrays = self._call(function, arguments, progress)
                    cache.store_arrays(entry, arrays)
            self._known[name] = arrays
        return self._known[name]

    def _call(self, function: str, arguments: tuple[int, ...], progress: Progress) -> Arrays:
        progress.report("Measuring faces")
        try:
            return self._worker.ready(progress, self.brep).call(function, *arguments, watch=progress)
        except WorkerDied as death:
            message = f"The CAD kernel crashed while measuring a part ({death})."
            raise UserError("bad_selector", message, "Give the geometry in numbers.", Place(self._path.name)) from None

"""Compares the two ways of reading a STEP file.

For all the files of some folders, packed with xz or not: PYTHONPATH=tests python -m support.readers FOLDER…
"""

import lzma
import os
import sys
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from stepmotion.base.issues import UserError
from stepmotion.base.progress import Progress
from stepmotion.base.worker import Worker
from stepmotion.core.formats.step.code_pages import STANDARD
from stepmotion.core.formats.step.faults import Doubt
from stepmotion.core.formats.step.source import plain_text
from stepmotion.core.formats.step.splitting.reading import read_by_parts
from stepmotion.core.model.mesh import DEFAULT_TOLERANCE, Mesh


def step_files(folder):
    return sorted(
        path for path in folder.rglob("*") if path.name.lower().removesuffix(".xz").endswith((".step", ".stp"))
    )


class Readers:
    """Both use one worker for as long as it lives."""

    def __init__(self):
        self._worker = None

    @property
    def worker(self):
        if not (self._worker and self._worker.alive):
            self._worker = Worker("stepmotion.core.formats.step.kernel.shards")
        return self._worker

    def by_parts(self, path, show=None, progress=None):
        with plain_text(path, STANDARD, Progress()) as source:
            return read_by_parts(self.worker, source, DEFAULT_TOLERANCE, progress or Progress(), show)

    def whole(self, path):
        with plain_text(path, STANDARD, Progress()) as source:
            self.worker.call("parse", source)
            return self.worker.call("build", DEFAULT_TOLERANCE)

    def differences(self, path):
        """Name all that differs, by as much as a bit. Raises `Doubt` if the file is left to the whole-file reader."""
        (ours, our_brep), (theirs, their_brep) = self.by_parts(path), self.whole(path)
        found = [one for one in ours.facts.__struct_fields__ if getattr(ours.facts, one) != getattr(theirs.facts, one)]
        arrays = [(name, ours, theirs, name) for name in ("mesh_of", "placements", "colors")]
        for index, pair in enumerate(zip(ours.meshes, theirs.meshes, strict=True)):
            arrays += [(f"{field.name} of mesh {index}", *pair, field.name) for field in fields(Mesh)]
        found += [
            title for title, one, other, name in arrays if _bits(getattr(one, name)) != _bits(getattr(other, name))
        ]
        return found + ["exact shapes"] * (our_brep != their_brep)

    def close(self):
        if self._worker:
            self._worker.close()


def _bits(array):
    return array.dtype, array.shape, np.ascontiguousarray(array).tobytes()


def main(folders):
    readers, failures = Readers(), 0
    for path in (path for folder in folders for path in step_files(Path(folder).absolute())):
        with TemporaryDirectory() as scratch:
            os.environ["STEPMOTION_CACHE_DIR"], plain = scratch, Path(scratch, path.stem)
            if path.suffix == ".xz":
                plain.write_bytes(lzma.decompress(path.read_bytes()))
            try:
                found = readers.differences(plain if plain.exists() else path)
                verdict, failures = f"DIFFERS in {', '.join(found)}" if found else "same", failures + bool(found)
            except (Doubt, UserError) as doubt:
                verdict = f"read whole, since {str(doubt).strip().splitlines()[-1]}"
        print(f"{path}: {verdict}", flush=True)
    return failures


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

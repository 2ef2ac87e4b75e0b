"""Models for the mesh tests: the reference ones, and hand-made ones for what those lack."""

import json
from contextlib import ExitStack

import numpy as np
import pytest

from stepmotion import export
from stepmotion.base.files import sha256_of
from stepmotion.core import open_document
from stepmotion.core.model.assembly import Assembly, Node, build_tree
from stepmotion.core.model.mesh import Mesh
from stepmotion.export.meshes.request import EXPORT_TOLERANCE
from support.glb import Glb
from support.models import clip_script, copy_of, sidecar_of


@pytest.fixture(scope="module")
def as_exported():
    """Open a model with the meshes that an export uses. Each is opened once."""
    documents = {}
    with ExitStack() as stack:

        def lend(path):
            if path not in documents:
                documents[path] = stack.enter_context(open_document(path, tolerance=EXPORT_TOLERANCE))
            return documents[path]

        yield lend


@pytest.fixture
def hinge(tmp_path):
    """A copy of the hinge: body, lever, pin, latch and knob, with joints and poses but no clips."""
    return copy_of("hinge", tmp_path)


@pytest.fixture
def scripted(tmp_path):
    """Make a copy of the hinge with one clip, `run`."""
    return lambda body, fields="duration: 1": copy_of("hinge", tmp_path, script=clip_script(body, fields))


@pytest.fixture
def glb_of(tmp_path):
    """Export a GLB and read it. It carries the export's `summary` and `warnings`."""

    def build(model, name="out.glb", **options):
        result = export.build_glb(model, tmp_path / name, **options)
        glb = Glb(tmp_path / name)
        glb.summary, glb.warnings = result["files"][0]["animation"], result["warnings"]
        return glb

    return build


@pytest.fixture
def cube():
    """Make a 10 mm cube as the kernel would: faces that share no vertices. `painted` ones take the `palette`."""

    def make(faces=6, painted=0, palette=((1, 0, 0, 1),), curve=False):
        square = np.array([(0, 0), (10, 0), (10, 10), (0, 10)])
        positions, normals = [], []
        for face in range(faces):
            axis, is_far = divmod(face, 2)
            corners = np.column_stack([np.full(4, 10 * is_far), square if is_far else square[::-1]])
            positions += np.roll(corners, axis, axis=1).tolist()
            normals += [np.roll([1 if is_far else -1, 0, 0], axis)] * 4
        triangles = (4 * np.arange(faces)[:, None] + [0, 1, 2, 0, 2, 3]).reshape(-1, 3)
        if curve:
            positions, normals = [*positions, (0, 0, 20), (5, 0, 20)], [*normals, (0, 0, 0), (0, 0, 0)]
        return Mesh(
            np.array(positions, np.float32),
            np.array(normals, np.float32),
            triangles,
            2 * np.arange(faces + 1),
            (np.arange(faces) < painted).astype(int),
            np.array(palette, float),
            curves=np.array([[4 * faces, 4 * faces + 1]] * curve, int).reshape(-1, 2),
        )

    return make


@pytest.fixture
def handmade(tmp_path, monkeypatch):
    """Make a model file that reads as these meshes, by label. `placements` and `colors` go by label too."""

    def make(meshes, placements=(), colors=(), external_files=(), **sidecar):
        assembly = Assembly(
            build_tree([Node(-1, "root", "root"), *(Node(0, label, label) for label in meshes)], "root"),
            tuple(meshes.values()),
            np.arange(len(meshes)),
            np.array([dict(placements).get(label, np.eye(4)) for label in meshes], float),
            np.array([dict(colors).get(label, [np.nan] * 4) for label in meshes], float),
            external_files=external_files,
        )
        monkeypatch.setattr("stepmotion.core.opening.load_step", lambda *_, **__: assembly)
        path = tmp_path / "handmade.step"
        path.write_text("ISO-10303-21;")
        sidecar_of(path).write_text(json.dumps({"schemaVersion": 9, "documentHash": sha256_of(path), **sidecar}))
        return path

    return make

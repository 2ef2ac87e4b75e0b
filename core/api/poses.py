"""`info` and `pose` return what `stepmotion info` and `stepmotion pose` print, as plain JSON values."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np

from ...base.issues import Issue, UserError, faults_among
from ...base.progress import Progress
from ...base.quantities import is_number
from ...base.wording import quote
from ..attaching import save_mech
from ..codes import mechanism_codes
from ..document import Document, PoseRequest
from ..frames.frame import Frame, as_written
from ..frames.posed import exact_box
from ..kinematics.dofs import Dof, Pose
from ..model.appearance import color_text, resolve_appearance
from ..model.assembly import Assembly
from ..model.bodies import all_bodies
from ..model.geometry import apply
from ..motion.readings import points_in, pressure_angles_at
from ..opening import Model, opened
from ..solver.linkage import UndrivenDofs

Probe = tuple[str, Sequence[float]]  # a part, and a world point of it as written


def info(model: Model, *, progress: Progress | None = None) -> dict[str, Any]:
    """Describe a model: its tree, parts, joints, clips and load-time issues."""
    with opened(model, progress) as document:
        assembly = document.assembly.whole
        low, high = exact_box(assembly, as_written(len(assembly.leaves)), assembly.has_geometry).tolist()
        return {
            "unit": assembly.unit,
            "bounds": {"min": low, "max": high},
            "triangles": assembly.triangle_count,
            "colors": _drawn_colors(assembly),
            "occurrences": [
                {"id": one.id, "label": one.label, "name": one.name, "leaf": one.is_leaf}
                for one in assembly.occurrences
            ],
            "bodies": _bodies(assembly),
            "hidden": [one.id for one in document.assembly.cover(document.assembly.hidden)],
            "parts": _parts(document),
            "dofs": [_dof(dof) for dof in document.dofs.values()],
            "poses": list(document.poses),
            "clips": [
                {"id": clip.id, "label": clip.label, "duration": clip.duration, "loop": clip.loop}
                for clip in document.clips.values()
            ],
            "issues": [issue.to_json() for issue in document.issues],
        }


def pose(
    model: Model,
    *,
    kinematics: PoseRequest = None,
    animation: str | None = None,
    time: float | None = None,
    probes: Iterable[Probe] = (),
    save_state: bool = False,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Say where every leaf is in a pose, with a clip on top of it at `time` seconds.

    A pose that the mechanism cannot reach leaves it where it started, and `solver` says why. With `save_state`, one
    that it can reach is stored in the mechanism file.
    """
    with opened(model, progress) as document:
        report, reached = posed(document, kinematics, animation, time, probes, progress)
        if save_state and report["solver"]["status"] == "ok":
            save_mech(document, reached)
        return report


def posed(
    document: Document,
    kinematics: PoseRequest = None,
    animation: str | None = None,
    time: float | None = None,
    probes: Iterable[Probe] = (),
    progress: Progress | None = None,
) -> tuple[dict[str, Any], Pose]:
    """Return the report of `pose`, and the pose that the model is then in."""
    with mechanism_codes() if document.mech else nullcontext():
        document.require_sound_mech()
        linkage, (targets, clamped) = document.linkage, document.targets_of(kinematics)
        move = linkage.move(document.origin_of(kinematics), targets, progress=progress)
        reached = document.start if move.stop else move.pose
        frame = document.frame(reached, animation, time)
        values, rows = document.kinematics.effective(reached), _rows(document)
        values[: len(frame.values)] = list(frame.values.values())  # a clip may have set some
        ids, leaves = list(rows), list(rows.values())
        misses_mm = [group.miss_mm(values) for group in linkage.groups]
        report = {
            "values": dict(frame.values),
            "delta": dict(zip(ids, frame.delta[leaves].reshape(-1, 16).tolist(), strict=True)),
            "opacity": dict(zip(ids, frame.opacity[leaves].tolist(), strict=True)),
            "visible": dict(zip(ids, frame.visible[leaves].tolist(), strict=True)),
            "probes": [_probe(document, frame, *probe) for probe in probes],
            "points": {name: {"position": at.tolist()} for name, at in points_in(linkage.graph, frame).items()},
            "pressureAngles": pressure_angles_at(linkage.kinematics, values),
            "solver": {
                "status": move.status,
                **undriven_keys(linkage.undriven(targets)),
                "residual": max(misses_mm, default=0.0),
                "stop": move.stop and move.stop.to_json(),
                "notes": linkage.notes,
            },
            "warnings": warnings_of(document, clamped),
        }
    return report, reached


def _rows(document: Document) -> dict[str, int]:
    """Return a leaf for each id that is reported: the file's own, and the bodies that the model's files name.

    A part whose bodies have gone different ways is reported as one that no joint of its own moves, if it has any.
    """
    carriers, rows = document.graph.bodies, {}
    for index, leaf in enumerate(document.leaves):
        if leaf.body_number <= 1 or carriers.of(leaf) == carriers.of(leaf.whole):
            rows[leaf.whole.id] = index
        if leaf.body_number and document.unit_of(index) is leaf:
            rows[leaf.id] = index
    return rows


def undriven_keys(undriven: UndrivenDofs) -> dict[str, Any]:
    return {"remainingDof": undriven.remaining, "held": list(undriven.held), "idleDof": undriven.idle}


def warnings_of(document: Document, first: Iterable[Issue] = ()) -> list[dict[str, str]]:
    return [issue.to_warning_json() for issue in faults_among((*first, *document.issues))]


def _probe(document: Document, frame: Frame, part: str, point: Sequence[float]) -> list[float]:
    if not (isinstance(point, Collection) and len(point) == 3 and all(map(is_number, point))):
        raise UserError("bad_argument", f"The probe's point is {quote(point)}.", "Give three finite numbers.")
    leaves = document.find(part).leaf_range
    deltas = frame.delta[leaves.start : leaves.stop]
    points = np.tile(np.asarray(point, float), (len(leaves), 1))  # the point as each leaf bends it
    for leaf, shape in frame.shapes.items():
        if leaf in leaves and shape.carry:
            points[leaf - leaves.start] = shape.carry(np.array([point], float))[0]
    if not all(np.allclose(each, each[0], rtol=0, atol=1e-9) for each in (deltas, points)):
        raise UserError("probe.group", f"The parts of {quote(part)} do not move as one.", "Probe one of its leaves.")
    return apply(deltas[0], points[0]).tolist()


def _dof(dof: Dof) -> dict[str, Any]:
    limits = list(dof.limits) if dof.is_limited else None
    return {"name": dof.name, "unit": dof.unit, "limits": limits, "drivenBy": dof.driven_by}


def _bodies(assembly: Assembly) -> list[dict[str, Any]]:
    listed = []
    for body in all_bodies(assembly):
        scale = abs(np.linalg.det(assembly.placements[body.leaf_range.start]))
        volume = assembly.bodies_of(body)[body.body_number - 1].volume_mm3 * scale
        listed.append({"id": body.id, "name": body.name, "part": body.whole.id, "volume": float(f"{volume:.9g}")})
    return listed


def _parts(document: Document) -> dict[str, Any]:
    assembly, appearance = document.assembly.whole, document.appearance.unpainted
    if assembly is not document.assembly:
        appearance = resolve_appearance(assembly, document.sidecar)[0]
    own_colors = appearance.colors[appearance.first_row[:-1]]
    in_file = ~np.isnan(assembly.colors[:, 0])
    return {
        leaf.id: {
            "placement": assembly.own_frames[index].ravel().tolist(),
            "color": color_text(own_colors[index])
            if in_file[index] or appearance.materials[index].base_color
            else None,
            "baseOpacity": round(float(own_colors[index, 3]), 6),
            "material": appearance.material_ids[index],
        }
        for index, leaf in enumerate(assembly.leaves)
    }


def _drawn_colors(assembly: Assembly) -> list[str]:
    slots = [np.unique(mesh.triangle_slots) for mesh in assembly.meshes]
    shows_own = np.array([0 in used for used in slots])[assembly.mesh_of] & ~np.isnan(assembly.colors[:, 0])
    of_faces = [mesh.palette[used[used > 0] - 1] for mesh, used in zip(assembly.meshes, slots, strict=True)]
    colors = np.unique(np.vstack([assembly.colors[shows_own], *of_faces]), axis=0)
    return sorted({color_text(color).lower() for color in colors})

"""On random chains, no proved bound is below a dense scan's maximum, and every witness reproduces."""

import numpy as np
import pytest
from pxr import Gf, Usd, UsdGeom

from stepmotion.core.checks.connections import run_checks
from stepmotion.core.model.geometry import unit
from support.contracts import HEAD, continuous, distance, spot
from support.glb_builder import GlbBuilder

DENSE = {"schedule": "keys-and-midpoints", "segments": 1000}
OP = UsdGeom.XformOp


def key_times(rng):
    return np.sort(rng.choice(np.linspace(-0.2, 1.2, 29), rng.integers(1, 5), replace=False))


def random_glb(rng, folder):
    glb = GlbBuilder(folder / "chain.glb")
    for name in "ab":
        children = []
        for depth in range(rng.integers(1, 4)):
            shift = rng.normal(0, 0.02, 3).tolist()
            node = glb.add("nodes", name=name + "'" * depth, children=children, translation=shift)
            children = [node]
            for path in rng.choice(["translation", "rotation", "scale"], rng.integers(1, 3), replace=False):
                times, kind = key_times(rng), rng.choice(["LINEAR", "STEP", "CUBICSPLINE"], p=[0.45, 0.15, 0.4])
                values = rng.normal(size=(len(times), 3, 4 if path == "rotation" else 3))
                values *= {"translation": 0.02, "scale": 0.7, "rotation": 3}[path]
                if path == "rotation":
                    values[:, 1] = unit(values[:, 1])
                glb.animate(node, path, times, np.vstack(values) if kind == "CUBICSPLINE" else values[:, 1], kind)
    glb.animate(glb.add("nodes"), "scale", [0, 1], np.ones((2, 3)))
    return glb.save(), [spot(name, *rng.normal(0, 0.02, 3).tolist()) for name in "ab"]


def random_usd(rng, folder):
    def matrix():
        rows = np.eye(4)
        rows[:, :3] = rng.normal(size=(4, 3)) * [[1], [1], [1], [20]]
        return Gf.Matrix4d(rows)

    makers = {
        OP.TypeTranslate: lambda: Gf.Vec3d(*rng.normal(0, 20, 3)),
        OP.TypeTranslateY: lambda: rng.normal(0, 20),
        OP.TypeRotateZ: lambda: rng.normal(0, 300),
        OP.TypeRotateYXZ: lambda: Gf.Vec3d(*rng.normal(0, 100, 3)),
        OP.TypeOrient: lambda: Gf.Quatd(*unit(rng.normal(size=4))),
        OP.TypeScale: lambda: Gf.Vec3d(*rng.normal(1, 0.7, 3)),
        OP.TypeScaleX: lambda: rng.normal(0, 0.5),
        OP.TypeTransform: matrix,
    }
    path, spots = folder / "chain.usda", []
    path.write_text(f"#usda 1.0\n(\n{HEAD}\n)\n")
    stage = Usd.Stage.Open(str(path))
    for name in "ab":
        for depth in range(rng.integers(1, 3)):
            prim = UsdGeom.Xform.Define(stage, f"/{name}" * (depth + 1))
            for index in rng.choice(len(makers), rng.integers(1, 4), replace=False):
                kind, make = list(makers.items())[index]
                op = prim.AddXformOp(kind, OP.PrecisionDouble)
                for time in key_times(rng):
                    op.Set(make(), time)
                if index < 5 and rng.random() < 0.3:
                    order = prim.GetXformOpOrderAttr()
                    order.Set([*list(order.Get())[:-1], f"!invert!{op.GetOpName()}"])
        spots.append(spot(str(prim.GetPath()), *rng.normal(0, 20, 3).tolist()))
    stage.Save()
    return path, spots


@pytest.mark.parametrize("make", [random_glb, random_usd])
@pytest.mark.parametrize("seed", range(20))
def test_proofs_are_sound_and_witnesses_reproduce(make, seed, tmp_path):
    rng = np.random.default_rng(seed)
    path, spots = make(rng, tmp_path)
    length = {"length_mm": float(rng.choice([0, 0, 60, 300]))}

    def finding(contract):
        return run_checks(path, contract | length).checks[0].finding

    scan = finding(distance(*spots, **DENSE)).samples
    peak_mm, quietest = float(scan.gaps_mm.max()), {"schedule": "explicit"}
    quietest["times_s"] = [float(scan.times_s[scan.gaps_mm.argmin()])]
    results = []
    for allowed_mm in (0.995 * peak_mm, 1.02 * peak_mm, 1.5 * peak_mm, 100 * peak_mm):
        proof = finding(continuous(*spots, max_gap_mm=allowed_mm, **quietest)).continuous
        results.append(proof.result)
        if proof.result == "proved":
            assert peak_mm <= proof.bound_mm <= allowed_mm
        elif proof.result == "violated":
            again = finding(distance(*spots, schedule="explicit", times_s=[proof.witness.time_s])).samples.worst
            assert again.gap_mm == pytest.approx(proof.witness.gap_mm, rel=1e-12)
            assert again.gap_mm > allowed_mm
    assert (results[0], results[-1]) == ("violated", "proved")

"""Models for frames.py, each with a clip `run`. They are written into a folder, and their paths returned."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

TUBES = 48
_PITCH_MM = 6.0
_RADIUS_MM = 1.0
_STEP_MM = 2.4

# Each tendon runs along +X, turns about a pulley and leaves it as a Bézier. `_tendon` is route(0, 90, -10).
_TUBE_SCRIPT = f"""
function route(z, wrapDeg, sway) {{
  const a = (wrapDeg * Math.PI) / 180, c = Math.cos(a), s = Math.sin(a);
  const at = (along, side) => [40 + (12 - side) * s + along * c, 12 - (12 - side) * c + along * s, z];
  return {{ normal: [0, 0, 1], segments: [
    {{ kind: "line", start: [0, 0, z], end: [40, 0, z] }},
    {{ kind: "arc", center: [40, 12, z], axis: [0, 0, 1], start: [40, 0, z], sweepDeg: wrapDeg }},
    {{ kind: "bezier", points: [at(0, 0), at(15, 0), at(30, sway), at(45, sway)] }},
  ] }};
}}
const RESTS = Array.from({{ length: {TUBES} }}, (_, i) => route(i * {_PITCH_MM}, 90, -10));
export const clips = {{ run: {{ duration: 4, update(t, m) {{
  RESTS.forEach((rest, i) => {{
    const wave = Math.sin((Math.PI * t) / 2 + i / 4);
    m.get(`tendon_${{i}}`).deformTube({{
      rest, path: route(i * {_PITCH_MM}, 90 + 60 * wave, -10 + 14 * wave), twistDeg: 45 * wave,
      maxSegmentLength: {_STEP_MM}, braid: {{ pitch: 6, depth: 0.08, strands: 8 }},
    }});
  }});
}} }} }};
"""
_GRID_SCRIPT = """
export const clips = { run: { duration: 4, update(t, m) {
  for (let i = 0; i < COUNT; i++) {
    m.get(`peg_${i}`).rotate([0, 0, 1], (90 + i) * t, [(i % 100) * 10, Math.floor(i / 100) * 10, 0]);
  }
} } };
"""


def write_tube_model(folder: Path) -> Path:
    """48 braided tendons with at least 5,000 vertices each, all bent anew in every frame."""
    places = [(0, 0, index * _PITCH_MM) for index in range(TUBES)]
    return _write_copies(folder / "tubes.step", "tendon", _tendon(), places, _TUBE_SCRIPT)


def write_grid_model(folder: Path, count: int) -> Path:
    """Pegs that each turn at a speed of their own."""
    from OCP.BRepPrimAPI import BRepPrimAPI_MakeCylinder

    places = [(index % 100 * 10, index // 100 * 10, 0) for index in range(count)]
    peg, script = BRepPrimAPI_MakeCylinder(3, 8).Shape(), _GRID_SCRIPT.replace("COUNT", str(count))
    return _write_copies(folder / "pegs.step", "peg", peg, places, script)


def _write_copies(path: Path, name: str, shape: object, places: Sequence[tuple[float, ...]], script: str) -> Path:
    from OCP.gp import gp_Trsf, gp_Vec
    from OCP.Message import Message
    from OCP.STEPCAFControl import STEPCAFControl_Writer
    from OCP.TCollection import TCollection_ExtendedString
    from OCP.TDataStd import TDataStd_Name
    from OCP.TDocStd import TDocStd_Document
    from OCP.TopLoc import TopLoc_Location
    from OCP.XCAFDoc import XCAFDoc_DocumentTool

    document = TDocStd_Document(TCollection_ExtendedString("XCAF"))
    shapes = XCAFDoc_DocumentTool.ShapeTool_s(document.Main())
    top, part = shapes.NewShape(), shapes.AddShape(shape, False)
    for index, place in enumerate(places):
        shift = gp_Trsf()
        shift.SetTranslation(gp_Vec(*place))
        instance = shapes.AddComponent(top, part, TopLoc_Location(shift))
        TDataStd_Name.Set_s(instance, TCollection_ExtendedString(f"{name}_{index}"))
    shapes.UpdateAssemblies()

    Message.DefaultMessenger_s().ChangePrinters().Clear()
    STEPCAFControl_Writer().Perform(document, str(path))
    sidecar = {
        "schemaVersion": 9,
        "documentHash": hashlib.sha256(path.read_bytes()).hexdigest(),
        "animation": {"language": "javascript", "source": script},
    }
    path.with_suffix(".step.json").write_text(json.dumps(sidecar), encoding="utf-8")
    return path


def _tendon() -> object:
    from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeEdge, BRepBuilderAPI_MakeFace, BRepBuilderAPI_MakeWire
    from OCP.BRepOffsetAPI import BRepOffsetAPI_MakePipe
    from OCP.collections import Array1_gp_Pnt
    from OCP.Geom import Geom_BezierCurve
    from OCP.gp import gp_Ax2, gp_Circ, gp_Dir, gp_Pnt

    poles = Array1_gp_Pnt(1, 4)
    for index, (x, y) in enumerate([(52, 12), (52, 27), (62, 42), (62, 57)], 1):
        poles.SetValue(index, gp_Pnt(x, y, 0))
    pulley = gp_Circ(gp_Ax2(gp_Pnt(40, 12, 0), gp_Dir(0, 0, 1)), 12)
    spine = BRepBuilderAPI_MakeWire(
        BRepBuilderAPI_MakeEdge(gp_Pnt(0, 0, 0), gp_Pnt(40, 0, 0)).Edge(),
        BRepBuilderAPI_MakeEdge(pulley, gp_Pnt(40, 0, 0), gp_Pnt(52, 12, 0)).Edge(),
        BRepBuilderAPI_MakeEdge(Geom_BezierCurve(poles)).Edge(),
    )
    rim = BRepBuilderAPI_MakeEdge(gp_Circ(gp_Ax2(gp_Pnt(0, 0, 0), gp_Dir(1, 0, 0)), _RADIUS_MM))
    section = BRepBuilderAPI_MakeFace(BRepBuilderAPI_MakeWire(rim.Edge()).Wire())
    return BRepOffsetAPI_MakePipe(spine.Wire(), section.Face()).Shape()

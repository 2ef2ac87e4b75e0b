"""A model of 48 braided tendons with at least 5,000 vertices each, all bent anew in every frame of the clip `run`."""

import hashlib
import json
from pathlib import Path

TUBES = 48
_PITCH_MM = 6.0
_RADIUS_MM = 1.0
_STEP_MM = 2.4

# Each tendon runs along +X, turns about a pulley and leaves it as a Bézier. `_tendon` is route(0, 90, -10).
_SCRIPT = f"""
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


def write_tube_model(folder: Path) -> Path:
    """Write the STEP file and its sidecar into `folder`, and return the STEP file's path."""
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
    hand, tendon = shapes.NewShape(), shapes.AddShape(_tendon(), False)
    for index in range(TUBES):
        lift = gp_Trsf()
        lift.SetTranslation(gp_Vec(0, 0, index * _PITCH_MM))
        instance = shapes.AddComponent(hand, tendon, TopLoc_Location(lift))
        TDataStd_Name.Set_s(instance, TCollection_ExtendedString(f"tendon_{index}"))
    shapes.UpdateAssemblies()

    path = Path(folder) / "tubes.step"
    Message.DefaultMessenger_s().ChangePrinters().Clear()
    STEPCAFControl_Writer().Perform(document, str(path))
    sidecar = {
        "schemaVersion": 9,
        "documentHash": hashlib.sha256(path.read_bytes()).hexdigest(),
        "animation": {"language": "javascript", "source": _SCRIPT},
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

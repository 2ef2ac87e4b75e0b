"""Writes small STEP files as text, so that a test can say exactly what is in one and needs no CAD kernel to do it."""

import hashlib
import json
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

MILLIMETRE = "(LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT(.MILLI.,.METRE.))"

_SIDES = [(axis, side) for axis in range(3) for side in (0, 1)]
_HEADER = """ISO-10303-21;
HEADER;
FILE_DESCRIPTION(('made for a test'),'2;1');
FILE_NAME('made','2026-01-01T00:00:00',(''),(''),'','','');
FILE_SCHEMA(('AUTOMOTIVE_DESIGN { 1 0 10303 214 1 1 1 1 }'));
ENDSEC;
DATA;
"""


@dataclass(frozen=True)
class Body:
    item: str
    faces: tuple[str, ...] = ()  # of a box: -x, +x, -y, +y, -z, +z


@dataclass(frozen=True)
class Product:
    definition: str
    shape: str
    origin: str


def _refs(items):
    return f"({','.join(items)})"


def _logical(flag):
    return ".T." if flag else ".F."


def _reals(numbers):
    return _refs(f"{number:#.12G}" for number in map(float, numbers))


class Step:
    """Each method adds entities and returns what the next one needs. Names are written as they are given."""

    def __init__(self, length_unit=MILLIMETRE):
        self.entities = []
        self._styled = []
        application = self.add("APPLICATION_CONTEXT('automotive design')")
        self._product_context = self.add(f"PRODUCT_CONTEXT('',{application},'mechanical')")
        self._definition_context = self.add(f"PRODUCT_DEFINITION_CONTEXT('part definition',{application},'design')")
        self._units = [
            self.add(length_unit(self) if callable(length_unit) else length_unit),
            self.add("(NAMED_UNIT(*) PLANE_ANGLE_UNIT() SI_UNIT($,.RADIAN.))"),
            self.add("(NAMED_UNIT(*) SI_UNIT($,.STERADIAN.) SOLID_ANGLE_UNIT())"),
        ]
        self._context = self.add(
            f"(GEOMETRIC_REPRESENTATION_CONTEXT(3) GLOBAL_UNIT_ASSIGNED_CONTEXT({_refs(self._units)})"
            " REPRESENTATION_CONTEXT('',''))"
        )

    def add(self, entity):
        self.entities.append(entity)
        return f"#{len(self.entities)}"

    def point(self, at):
        return self.add(f"CARTESIAN_POINT('',{_reals(at)})")

    def direction(self, towards):
        return self.add(f"DIRECTION('',{_reals(towards)})")

    def axes(self, at=(0, 0, 0), z=(0, 0, 1), x=(1, 0, 0)):
        return self.add(f"AXIS2_PLACEMENT_3D('',{self.point(at)},{self.direction(z)},{self.direction(x)})")

    def box(self, size=(10, 10, 10), at=(0, 0, 0), name=""):
        faces = self._box_faces(size, at)
        shell = self.add(f"CLOSED_SHELL('',{_refs(faces)})")
        return Body(self.add(f"MANIFOLD_SOLID_BREP('{name}',{shell})"), faces)

    def sheet(self, size=(10, 10), at=(0, 0, 0)):
        """An open surface that faces +z."""
        faces = self._box_faces((*size, 1), np.subtract(at, (0, 0, 1)), sides=[(2, 1)])
        shell = self.add(f"OPEN_SHELL('',{_refs(faces)})")
        return Body(self.add(f"SHELL_BASED_SURFACE_MODEL('',({shell}))"), faces)

    def circle(self, radius):
        """A bare curve about the origin."""
        circle = self.add(f"CIRCLE('',{self.axes()},{float(radius)})")
        return Body(self.add(f"GEOMETRIC_CURVE_SET('',({circle}))"))

    def spindle(self, is_apple, side=0, is_torus=False, has_seam=False):
        """An arc of radius 10, centred 5 from the z axis, revolved: all of it, or the half on one `side` of z = 0."""
        centre, tip = 5 if is_apple else -5, self._vertex((0, 0, (side or 1) * 75**0.5))
        arc = self.add(f"CIRCLE('',{self.axes((centre, 0, 0), z=(0, -1, 0))},10.)")
        line = self.add(f"AXIS1_PLACEMENT('',{self.point((0, 0, 0))},{self.direction((0, 0, 1))})")
        torus = f"DEGENERATE_TOROIDAL_SURFACE('',{self.axes()},5.,10.,{_logical(is_apple)})"
        surface = self.add(torus if is_torus else f"SURFACE_OF_REVOLUTION('',{arc},{line})")
        loops, faces = [] if has_seam else [self.add(f"VERTEX_LOOP('',{tip})")], []
        if side:
            corner, rim = self._vertex((centre + 10, 0, 0)), self.add(f"CIRCLE('',{self.axes()},{centre + 10.0})")
            rim = self.add(f"EDGE_CURVE('',{corner},{corner},{rim},.T.)")
            seam = self.add(f"EDGE_CURVE('',{corner},{tip},{arc},{_logical(side > 0)})")
            loops.append(self._loop((rim, side > 0), *[(seam, True), (seam, False)] * has_seam))
            plane = self.add(f"PLANE('',{self.axes(z=(0, 0, -side))})")
            faces.append(self._face(plane, self._loop((rim, side < 0))))
        faces = (self._face(surface, *loops), *faces)
        shell = self.add(f"CLOSED_SHELL('',{_refs(faces)})")
        return Body(self.add(f"MANIFOLD_SOLID_BREP('',{shell})"), faces)

    def product(self, name, *bodies):
        """A part, or with no bodies an assembly."""
        entity = self.add(f"PRODUCT('{name}','{name}','',({self._product_context}))")
        formation = self.add(f"PRODUCT_DEFINITION_FORMATION('','',{entity})")
        definition = self.add(f"PRODUCT_DEFINITION('design','',{formation},{self._definition_context})")
        origin = self.axes()
        shape = self.add(f"SHAPE_REPRESENTATION('',{_refs([origin, *(body.item for body in bodies)])},{self._context})")
        of_definition = self.add(f"PRODUCT_DEFINITION_SHAPE('','',{definition})")
        self.add(f"SHAPE_DEFINITION_REPRESENTATION({of_definition},{shape})")
        return Product(definition, shape, origin)

    def attach(self, part, curves):
        """Give a part curves in a representation of their own, as Creo and NX do."""
        kind = "GEOMETRICALLY_BOUNDED_WIREFRAME_SHAPE_REPRESENTATION"
        wireframe = self.add(f"{kind}('',({curves.item}),{self._context})")
        self.add(f"SHAPE_REPRESENTATION_RELATIONSHIP('','',{part.shape},{wireframe})")

    def external(self, name, file_name, *bodies):
        """A part whose geometry is in another file, unless it has bodies."""
        part = self.product(name, *bodies)
        kind = self.add("DOCUMENT_TYPE('')")
        document = self.add(f"DOCUMENT_FILE('{file_name}','',$,{kind},'',$)")
        self.add(f"DOCUMENT_REPRESENTATION_TYPE('digital',{document})")
        reference = self.add(f"APPLIED_DOCUMENT_REFERENCE({document},'',({part.definition}))")
        role = self.add("OBJECT_ROLE('mandatory',$)")
        self.add(f"ROLE_ASSOCIATION({role},{reference})")
        return part

    def place(self, child, parent, name="", at=(0, 0, 0), z=(0, 0, 1), x=(1, 0, 0), *, transform=None):
        """Make `child` a component of `parent`, and return that instance."""
        usage = self.add(
            f"NEXT_ASSEMBLY_USAGE_OCCURRENCE('','{name}','',{parent.definition},{child.definition},$)",
        )
        transform = transform or self.add(f"ITEM_DEFINED_TRANSFORMATION('','',{child.origin},{self.axes(at, z, x)})")
        relation = self.add(
            f"(REPRESENTATION_RELATIONSHIP('','',{child.shape},{parent.shape})"
            f" REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION({transform}) SHAPE_REPRESENTATION_RELATIONSHIP())"
        )
        instance = self.add(f"PRODUCT_DEFINITION_SHAPE('','',{usage})")
        self.add(f"CONTEXT_DEPENDENT_SHAPE_REPRESENTATION({relation},{instance})")
        return instance

    def operator(self, at=(0, 0, 0), x=(1, 0, 0), y=(0, 1, 0), z=(0, 0, 1), scale=1):
        """A `transform` for `place`. Unlike a placement, it can mirror and scale."""
        x, y, z = map(self.direction, (x, y, z))
        return self.add(f"CARTESIAN_TRANSFORMATION_OPERATOR_3D('','','',{x},{y},{self.point(at)},{float(scale)},{z})")

    def paint(self, item, color, transparency=None):
        """Colour a body's `item`, or one of its faces."""
        style = self.add(f"PRESENTATION_STYLE_ASSIGNMENT(({self._surface_style(color, transparency)}))")
        self._styled.append(self.add(f"STYLED_ITEM('',({style}),{item})"))

    def hide(self, item, on_layer=False):
        """Mark a body's `item` invisible, by its style or by a layer that it lies on."""
        self.paint(item, "#808080")
        marked = self.add(f"PRESENTATION_LAYER_ASSIGNMENT('off','',({item}))") if on_layer else self._styled[-1]
        self.add(f"INVISIBILITY(({marked}))")

    def paint_instance(self, instance, body, color):
        context = self.add(f"SHAPE_REPRESENTATION('',({self.axes()}),{self._context})")
        self.add(f"SHAPE_DEFINITION_REPRESENTATION({instance},{context})")
        style = self.add(f"PRESENTATION_STYLE_BY_CONTEXT(({self._surface_style(color, None)}),{context})")
        self._styled.append(self.add(f"STYLED_ITEM('',({style}),{body.item})"))

    def text(self):
        entities = list(self.entities)
        if self._styled:
            styled = _refs(self._styled)
            entities.append(f"MECHANICAL_DESIGN_GEOMETRIC_PRESENTATION_REPRESENTATION('',{styled},{self._context})")
        lines = "".join(f"#{number}={entity};\n" for number, entity in enumerate(entities, 1))
        return f"{_HEADER}{lines}ENDSEC;\nEND-ISO-10303-21;\n"

    def write(self, path, encoding="utf-8"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.text().encode(encoding))
        return path

    def _surface_style(self, color, transparency):
        colour = self.add(f"COLOUR_RGB('',{_reals(np.array(list(bytes.fromhex(color[1:]))) / 255)[1:-1]})")
        fill_colour = self.add(f"FILL_AREA_STYLE_COLOUR('',{colour})")
        fill = self.add(f"FILL_AREA_STYLE('',({fill_colour}))")
        styles = [self.add(f"SURFACE_STYLE_FILL_AREA({fill})")]
        if transparency is not None:
            clear = self.add(f"SURFACE_STYLE_TRANSPARENT({transparency})")
            styles.append(self.add(f"SURFACE_STYLE_RENDERING_WITH_PROPERTIES(.NORMAL_SHADING.,{colour},({clear}))"))
        side = self.add(f"SURFACE_SIDE_STYLE('',{_refs(styles)})")
        return self.add(f"SURFACE_STYLE_USAGE(.BOTH.,{side})")

    def _vertex(self, at):
        return self.add(f"VERTEX_POINT('',{self.point(at)})")

    def _loop(self, *edges_and_senses):
        edges = [self.add(f"ORIENTED_EDGE('',*,*,{edge},{_logical(sense)})") for edge, sense in edges_and_senses]
        return self.add(f"EDGE_LOOP('',{_refs(edges)})")

    def _face(self, surface, *loops):
        bounds = [self.add(f"FACE_BOUND('',{loop},.T.)") for loop in loops]
        return self.add(f"ADVANCED_FACE('',{_refs(bounds)},{surface},.T.)")

    def _box_faces(self, size, at, sides=_SIDES):
        vertices, edges, faces = {}, {}, []

        def position(corner):
            return np.multiply(corner, size) + at

        def vertex(corner):
            if corner not in vertices:
                vertices[corner] = self.add(f"VERTEX_POINT('',{self.point(position(corner))})")
            return vertices[corner]

        def edge(start, end):
            low, high = sorted((start, end))
            if (low, high) not in edges:
                vector = self.add(f"VECTOR('',{self.direction(np.subtract(high, low))},1.)")
                line = self.add(f"LINE('',{self.point(position(low))},{vector})")
                edges[low, high] = self.add(f"EDGE_CURVE('',{vertex(low)},{vertex(high)},{line},.T.)")
            return self.add(f"ORIENTED_EDGE('',*,*,{edges[low, high]},{'.T.' if start == low else '.F.'})")

        for axis, side in sides:
            square = [(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)][:: 1 if side else -1]
            corners = [tuple(np.roll((side, u, v), axis).tolist()) for u, v in square]
            loop = self.add(f"EDGE_LOOP('',{_refs([edge(*pair) for pair in pairwise(corners)])})")
            bound = self.add(f"FACE_OUTER_BOUND('',{loop},.T.)")
            axes = self.axes(position(corners[0]), np.roll((2 * side - 1, 0, 0), axis), np.roll((0, 1, 0), axis))
            plane = self.add(f"PLANE('',{axes})")
            faces.append(self.add(f"ADVANCED_FACE('',({bound}),{plane},.T.)"))
        return tuple(faces)


def inch(step):
    """A `length_unit` for `Step`."""
    length = step.add(f"LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE(25.4),{step.add(MILLIMETRE)})")
    dimensions = step.add("DIMENSIONAL_EXPONENTS(1.,0.,0.,0.,0.,0.,0.)")
    return f"(CONVERSION_BASED_UNIT('INCH',{length}) LENGTH_UNIT() NAMED_UNIT({dimensions}))"


def one_box(size=(10, 20, 30), name="block", length_unit=MILLIMETRE):
    step = Step(length_unit)
    step.product(name, step.box(size))
    return step


def row_of_boxes(count):
    """An assembly `row` of the instances `box0`, `box1`, …, 20 mm apart along x."""
    step = Step()
    row, box = step.product("row"), step.product("box", step.box())
    for index in range(count):
        step.place(box, row, f"box{index}", at=(20 * index, 0, 0))
    return step


def clamp(hidden=()):
    """A post (o1.1), and a clamp (o1.2) that is one part of three solids along X: `frame`, `jaw` and a nameless one.

    The jaw shares 200 mm³ with the frame, and the post stands clear above it.
    """
    step = Step()
    solids = {
        "frame": step.box((20, 10, 10), name="frame"),
        "jaw": step.box((12, 10, 10), (18, 0, 0), "jaw"),
        "": step.box((4, 10, 10), (40, 0, 0)),
    }
    step.paint(solids["jaw"].item, "#FF0000")
    for name in hidden:
        step.hide(solids[name].item)
    root = step.product("bench")
    step.place(step.product("post", step.box((4, 10, 10))), root, "post", at=(24, 0, 15))
    step.place(step.product("clamp", *solids.values()), root, "clamp")
    return step


def write_sidecar(path, **sections):
    """Give the model at `path` a schema 9 sidecar with these sections."""
    content = {"schemaVersion": 9, "documentHash": hashlib.sha256(path.read_bytes()).hexdigest(), **sections}
    path.with_name(path.name + ".json").write_text(json.dumps(content, indent=2))
    return path


def rig():
    """o1.1 base, o1.2 arm (o1.2.1 upper, o1.2.2 lower), o1.3 hand, o1.4 tool, and o1.5 to o1.10, each called pin."""
    step = Step()
    root, arm, box = step.product("rig"), step.product("arm"), step.product("box", step.box())
    step.place(box, arm, "upper", at=(0, 0, 20))
    step.place(box, arm, "lower", at=(0, 0, 40))
    for index, name in enumerate(["base", "arm", "hand", "tool", *["pin"] * 6]):
        step.place(arm if name == "arm" else box, root, name, at=(20 * index, 0, 0))
    return step


def mate(name, parent, child, kind="revolute", *, origin=(0, 0, 0), towards=(0, 0, 1), limits=(-360, 360), **others):
    """A sidecar's mate between two occurrence ids."""
    ends = {"parent": f"#{parent}", "parentId": parent, "child": f"#{child}", "childId": child}
    axis = {} if kind == "fastened" else {"origin": list(origin), "dir": list(towards)}
    keys = {"fastened": [], "cylindrical": ["turn", "travel"]}.get(kind, ["value"])
    ranges = {key: list(limits) for key in keys}
    return {"name": name, "kind": kind, **ends, "axis": axis, "limits": ranges, **others}

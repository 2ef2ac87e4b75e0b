import zipfile

import numpy as np
import pytest
from numpy.testing import assert_allclose

from stepmotion.core import UserError, info, open_document
from stepmotion.core.frames.posed import exact_box
from stepmotion.export import build_3mf
from support.models import model
from support.solids import box

OPC, CORE = "http://schemas.openxmlformats.org/package/2006", "http://schemas.microsoft.com/3dmanufacturing"
PACKAGE = {
    "[Content_Types].xml": f"""<Types xmlns="{OPC}/content-types">
        <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
        <Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/></Types>""",
    "_rels/.rels": f"""<Relationships xmlns="{OPC}/relationships">
        <Relationship Target="/3D/3dmodel.model" Id="r" Type="{CORE}/2013/01/3dmodel"/></Relationships>""",
}


def cube(identifier, attributes="", first_triangle=""):
    positions, triangles = box([0, 0, 0], [1, 1, 1])
    vertices = "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in positions)
    faces = "".join(f'<triangle v1="{a}" v2="{b}" v3="{c}"/>' for a, b, c in triangles)
    faces = faces.replace("/>", f" {first_triangle}/>", 1)
    mesh = f"<mesh><vertices>{vertices}</vertices><triangles>{faces}</triangles></mesh>"
    return f'<object id="{identifier}" {attributes}>{mesh}</object>'


def group(identifier, *components, name=""):
    inside = "".join(f"<component {component}/>" for component in components)
    return f'<object id="{identifier}" name="{name}"><components>{inside}</components></object>'


def model_file(resources, *items, attributes=""):
    build = "".join(f"<item {item}/>" for item in items)
    return f"""<model {attributes} xmlns="{CORE}/core/2015/02" xmlns:m="{CORE}/material/2015/02"
        xmlns:p="{CORE}/production/2015/06" xmlns:b="{CORE}/beamlattice/2017/02">
        <resources>{resources}</resources><build>{build}</build></model>"""


def write(folder, resources, *items, attributes="", members=()):
    path, root = folder / "plate.3mf", model_file(resources, *items, attributes=attributes)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (PACKAGE | {"3D/3dmodel.model": root} | dict(members)).items():
            archive.writestr(name, '<?xml version="1.0" encoding="UTF-8"?>' + content)
    return path


def refusal(path):
    with pytest.raises(UserError) as caught:
        open_document(path)
    return caught.value.issue


def test_components_are_placed_inside_their_build_item_in_the_files_unit(tmp_path):
    pair = group(2, 'objectid="1"', 'objectid="1" transform="2 0 0 0 1 0 0 0 1 3 0 0"', name="pair")
    quarter_turn_and_lift = 'objectid="2" transform="0 1 0 -1 0 0 0 0 1 0 0 10"'
    path = write(
        tmp_path, cube(1, 'name="die"') + pair, quarter_turn_and_lift, 'objectid="1"', attributes='unit="inch"'
    )
    document = open_document(path)
    assembly = document.assembly
    tree = [(one.id, one.name) for one in document.occurrences]
    assert tree == [("o1", "plate"), ("o1.1", "pair"), ("o1.1.1", "die"), ("o1.1.2", "die"), ("o1.2", "die")]
    assert (assembly.unit, len(assembly.meshes), len(assembly.meshes[0].edges)) == ("inch", 1, 12)
    boxes = [exact_box(assembly, document.frame(), flags) / 25.4 for flags in np.eye(3, dtype=bool)]
    assert_allclose(boxes, [[[-1, 0, 10], [0, 1, 11]], [[-1, 3, 10], [0, 5, 11]], [[0, 0, 0], [1, 1, 1]]], atol=1e-6)


def test_colours_of_objects_triangles_and_layers(tmp_path):
    resources = [
        '<basematerials id="1"><base name="PLA" displaycolor="#FF000080"/></basematerials>',
        '<m:colorgroup id="2"><m:color color="#0000FF"/><m:color color="#00FF00"/></m:colorgroup>',
        '<m:multiproperties id="3" pids="1 2"><m:multi pindices="0 1"/></m:multiproperties>',
        cube(4, 'pid="1" pindex="0"', first_triangle='pid="2" p1="0"'),
        cube(5, 'pid="3" pindex="0"'),
        cube(6),
    ]
    report = info(write(tmp_path, "".join(resources), 'objectid="4"', 'objectid="5"', 'objectid="6"'))
    parts = [(part["color"], round(part["baseOpacity"], 2)) for part in report["parts"].values()]
    assert parts == [("#FF0000", 0.5), ("#00FF00", 1), (None, 1)]
    assert report["colors"] == ["#0000ff", "#00ff00", "#ff0000"]


def test_objects_in_other_files_of_the_archive_as_slicers_write_them(tmp_path):
    outer = group(1, 'objectid="1" p:path="/3D/Objects/d%C3%A9.model"', name="die")
    members = {"3D/objects/dé.model": model_file(cube(1))}
    report = info(write(tmp_path, outer, 'objectid="1"', attributes='requiredextensions="p"', members=members))
    assert (report["triangles"], report["issues"]) == (12, [])


def named(tag, identifier, name, inside=""):
    metadata = f'<metadata key="extruder" value="1"/><metadata key="name" value="{name}"/>'
    return f'<{tag} id="{identifier}">{metadata}{inside}</{tag}>'


def test_names_come_from_a_slicers_settings_where_the_model_has_none(tmp_path):
    resources = cube(1) + cube(2) + cube(3, 'name="own"') + group(4, 'objectid="1"')
    resources += group(5, 'objectid="1"', 'objectid="2"')
    settings = named("object", 4, "wedge", named("part", 1, "wedge")) + named("object", 3, "other")
    settings += named("object", 5, "hinge", named("part", 2, "pin") + named("part", 1, "leaf"))
    members = {"Metadata/model_settings.config": f"<config>{settings}</config>"}

    document = open_document(write(tmp_path, resources, *(f'objectid="{n}"' for n in (4, 5, 3)), members=members))

    assert [leaf.part.name for leaf in document.leaves] == ["wedge", "leaf", "pin", "own"]
    assert (document.find("wedge").id, document.find("pin").id) == ("o1.1", "o1.2.2")


@pytest.mark.parametrize(("ending", "name"), [("</config>", "wedge"), ("</cut short", "plate")])
def test_prusas_settings_are_read_too_and_damaged_ones_cost_only_their_names(tmp_path, ending, name):
    members = {"Metadata/Slic3r_PE_model.config": f"<config>{named('object', 1, 'wedge')}{ending}"}

    document = open_document(write(tmp_path, cube(1), 'objectid="1"', members=members))

    assert (document.leaves[0].name, document.issues) == (name, ())


def test_a_required_extension_and_a_texture_are_named_in_issues(tmp_path):
    resources = '<m:texture2dgroup id="1" texid="9"/>' + cube(2, 'pid="1" pindex="0"')
    extension, colors = open_document(
        write(tmp_path, resources, 'objectid="2"', attributes='requiredextensions="b"')
    ).issues
    assert "beamlattice" in extension.message
    assert colors.code == "3mf.colors"


def test_entities_are_never_expanded(tmp_path):
    text = '<!DOCTYPE model [<!ENTITY name "die">]>' + model_file(cube(1, 'name="&name;"'), 'objectid="1"')
    assert "DOCTYPE" in refusal(write(tmp_path, "", members={"3D/3dmodel.model": text})).message


def test_our_own_export_comes_back(tmp_path):
    pytest.importorskip("lib3mf")
    build_3mf(model("gearbox"), tmp_path / "gearbox.3mf")
    source, read = info(model("gearbox")), info(tmp_path / "gearbox.3mf")
    assert_allclose(list(read["bounds"].values()), list(source["bounds"].values()), atol=0.2)
    assert set(read["colors"]) == {part["color"].lower() for part in source["parts"].values()}
    assert not read["issues"]


def test_a_file_that_is_no_archive_or_unpacks_past_the_limit(tmp_path, monkeypatch):
    path = write(tmp_path, cube(1) + " " * 100_000, 'objectid="1"')
    monkeypatch.setattr("stepmotion.base.limits.MODEL_BYTES", 50_000)
    assert refusal(path).code == "limit.file_size"
    path.write_bytes(path.read_bytes()[:-30])
    assert refusal(path).code == "3mf.damaged"


@pytest.mark.parametrize(
    ("resources", "code"),
    [
        (cube(1).replace('v3="', 'v3="9', 1), "3mf.damaged"),
        (group(1, 'objectid="1"'), "limit.depth"),
        (group(1, 'objectid="2"'), "3mf.damaged"),
        (cube(1).replace(' x="', ' w="', 1), "3mf.damaged"),
        (cube(1).replace('x="0.0"', 'x="nan"', 1), "mesh.out_of_range"),
        (cube(1)[:-1], "3mf.damaged"),
        (group(1), "mesh.empty"),
        (cube(99) + "".join(group(k, *[f'objectid="{k + 1}"'] * 2) for k in range(98, 0, -1)), "limit.occurrences"),
    ],
    ids=["missing vertex", "holds itself", "missing object", "no x", "nan", "not XML", "empty", "doubling"],
)
def test_a_damaged_model_is_refused(tmp_path, monkeypatch, resources, code):
    monkeypatch.setattr("stepmotion.base.limits.OCCURRENCES", 1000)
    assert refusal(write(tmp_path, resources, 'objectid="1"')).code == code

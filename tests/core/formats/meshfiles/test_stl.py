import struct

import numpy as np
import pytest

from stepmotion.core import UserError, info, open_document
from support.solids import binary_stl, box

POSITIONS, TRIANGLES = box([-1, 0, 2], [3, 0.5, 10])
CORNERS = POSITIONS[TRIANGLES]


def text_stl(corners, name="bracket"):
    loops = ("".join(f"   vertex {x:e} {y:g}\t{z}\r\n" for x, y, z in triangle) for triangle in corners.tolist())
    facets = "".join(f" facet normal 0 0 0\r\n  outer loop\r\n{loop}  endloop\r\n endfacet\r\n" for loop in loops)
    return f"solid {name}\r\n{facets}endsolid {name}\r\n".encode()


@pytest.fixture
def opened(tmp_path):
    def open_content(content):
        (path := tmp_path / "Part.STL").write_bytes(content)
        return open_document(path)

    return open_content


@pytest.mark.parametrize(
    "content",
    [
        binary_stl(CORNERS),
        binary_stl(CORNERS, b"solid, though it is binary".ljust(80)),
        binary_stl(CORNERS) + b"\n",
        text_stl(CORNERS),
        text_stl(CORNERS, "solid vertex").upper(),
    ],
    ids=["binary", "solid header", "trailing bytes", "text", "capitals"],
)
def test_an_stl_is_one_static_part_in_millimetres(opened, content):
    document = opened(content)
    report = info(document)
    assert report["bounds"] == {"min": [-1, 0, 2], "max": [3, 0.5, 10]}
    assert (report["triangles"], report["colors"], report["clips"], report["issues"]) == (12, [], [], [])
    assert [one.name for one in document.occurrences] == ["Part"]
    assert len(document.assembly.meshes[0].edges) == 12


def test_each_solid_of_a_text_file_is_a_part(opened):
    document = opened(text_stl(CORNERS, "lid") + text_stl(CORNERS[:0], "nothing") + text_stl(CORNERS + 5, "jär"))
    assert [one.label for one in document.occurrences] == ["Part", "lid", "jär"]


def test_colours_count_only_when_the_header_announces_them(opened):
    attributes = [31] * 2 + [1 << 15] * 10
    assert info(opened(binary_stl(CORNERS, b"COLOR=\0\0\xff\xff", attributes)))["colors"] == ["#0000ff", "#ff0000"]
    assert info(opened(binary_stl(CORNERS, b"", attributes)))["colors"] == []


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"", "stl.damaged"),
        (binary_stl(CORNERS)[:-1], "stl.damaged"),
        (bytes(80) + struct.pack("<I", 2**32 - 1), "stl.damaged"),
        (binary_stl(CORNERS[:0]), "mesh.empty"),
        (binary_stl(CORNERS * np.nan), "mesh.out_of_range"),
        (text_stl(CORNERS)[:-40], "stl.damaged"),
        (text_stl(CORNERS).replace(b"0.5", b"0,5"), "stl.damaged"),
        (text_stl(CORNERS).replace(b"vertex", b"corner", 1), "stl.damaged"),
        (text_stl(CORNERS * 1e300), "mesh.out_of_range"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_file_is_refused_with_a_remedy(opened, content, code):
    with pytest.raises(UserError) as caught:
        opened(content)
    issue = caught.value.issue
    assert (issue.code, issue.place.file, bool(issue.remedy)) == (code, "Part.STL", True)

"""The call itself. What it does to a mesh is tested in tests/core/clips/tubes."""

import pytest
from numpy.testing import assert_allclose

from stepmotion.base.issues import UserError
from support.models import clip_script

LINE = "{ kind: 'line', start: [0, 0, 0], end: [40, 0, 0] }"
ARC = "{ kind: 'arc', center: [0, 10, 0], axis: [0, 0, 1], start: [0, 0, 0], sweepDeg: 90 }"
REST = f"{{ normal: [0, 0, 1], segments: [{LINE}] }}"
HELPERS = f"""const rest = {REST};
    const to = (length) => ({{ normal: [0, 0, 1], segments: [{{ ...{LINE}, end: [length, 0, 0] }}] }});"""


def length_of(shape):
    return shape.mesh.box[1, 0]


def test_every_key_reaches_the_shape(play):
    bezier = "{ kind: 'bezier', points: [[10, 10, 0], [10, 15, 0], [10, 20, 5], [10, 25, 5]] }"

    shapes = play(f"""m.get('lid').deformTube({{
        rest: {REST}, path: {{ normal: [0, 0, 1], segments: [{ARC}, {bezier}] }},
        twistDeg: 90, maxSegmentLength: 4, braid: {{ pitch: 6, depth: 0.08, strands: 8 }} }})""").shapes

    [(leaf, shape)] = shapes.items()
    assert (leaf, len(shape.rest.edges)) == (1, 10)
    assert (shape.braid.pitch_mm, shape.braid.depth_mm, shape.braid.strands) == (6, 0.08, 8)
    assert_allclose(shape.carry([[0, 0, 1], [40, 0, 1]]), [[0, -1, 0], [11, 25, 5]], atol=1e-9)


def test_by_default_there_is_no_twist_no_braid_and_a_slice_each_millimetre(play):
    shape = play(f"m.get('lid').deformTube({{ rest: {REST}, path: {REST} }})").shapes[1]

    assert (len(shape.rest.edges), shape.braid) == (40, None)
    assert_allclose(shape.positions, shape.rest.positions, atol=1e-5)


def test_each_leaf_takes_the_last_call_on_it_and_only_that_is_applied(play):
    sample = play(f"""{HELPERS}
        m.get('lid').deformTube({{ rest, path: to(0) }});
        m.get('o1.2').deformTube({{ rest, path: to(50) }});
        m.get('bolt').deformTube({{ rest, path: to(60) }});""")

    assert {leaf: length_of(shape) for leaf, shape in sample.shapes.items()} == {1: 50, 2: 60, 3: 60, 4: 50}


def test_the_values_are_copied_at_the_call(play):
    sample = play(f"""{HELPERS} const path = to(50);
        m.get('base').deformTube({{ rest, path }});
        path.segments[0].end[0] = 70;
        m.get('lid').deformTube({{ rest, path }});""")

    assert [length_of(shape) for shape in sample.shapes.values()] == [50, 70]


def test_a_frame_without_the_call_shows_the_rest_shape(load):
    clip = load(HELPERS + clip_script("if (t !== 2) m.get('lid').deformTube({ rest, path: to(40 + t) })")).clips["run"]

    before, without, after = (clip.sample(time).shapes for time in (1, 2, 3))

    assert without == {}
    assert (length_of(before[1]), length_of(after[1])) == (41, 43)
    assert before[1].rest is after[1].rest


def test_dozens_of_tubes_mix_with_the_other_calls(play):
    body = """for (let i = 0; i < 48; i++) m.get(`t${i}`).translate([0, i, 0]).opacity(i / 50).deformTube({
        rest, path: to(10 + i), maxSegmentLength: 1e9, braid: { pitch: 3, depth: 0, strands: 64 },
    }).visible(i % 2);"""

    sample = play(HELPERS + body, [f"t{index}" for index in range(48)])

    assert [length_of(sample.shapes[leaf]) for leaf in range(48)] == pytest.approx(range(10, 58))
    assert (sample.motion[47, 1, 3], sample.opacity[25], sample.visible.sum()) == (47, 0.5, 24)


def test_a_geometric_fault_passes_the_load_and_surfaces_in_its_frame(load):
    loaded = load(HELPERS + clip_script("m.get('lid').deformTube({ rest, path: to(t) })"))
    assert loaded.issues == []

    with pytest.raises(UserError, match=r"The clip 'run' failed: .*path\.segments\[0\] is a line with no length"):
        loaded.clips["run"].sample(0)

    assert length_of(loaded.clips["run"].sample(5).shapes[1]) == 5


def test_a_caught_refusal_leaves_the_earlier_call_standing(play):
    sample = play(f"""{HELPERS} const lid = m.get('lid').deformTube({{ rest, path: to(50) }});
        try {{ lid.deformTube({{ rest, path: to(NaN) }}); }} catch {{}}""")

    assert length_of(sample.shapes[1]) == 50


def with_keys(keys):
    return f"{{ rest: {REST}, path: {REST}, {keys} }}"


def with_segment(segment):
    return with_keys(f"path: {{ normal: [0, 0, 1], segments: [{LINE}, {segment}] }}")


def with_braid(keys):
    return with_keys(f"braid: {{ pitch: 6, depth: 0.1, strands: 8, {keys} }}")


WRONG = {
    "": "its argument to be an object, but it is missing",
    f"{{ path: {REST} }}": "rest to be an object, but it is missing",
    f"{{ rest: {REST} }}": "path to be an object, but it is missing",
    with_keys("twist: 5"): 'no key "twist" in its argument, only rest, path, twistDeg',
    with_keys("twistDeg: '5'"): 'twistDeg to be a finite number, but it is "5"',
    with_keys("twistDeg: NaN"): "twistDeg to be a finite number, but it is NaN",
    with_keys("maxSegmentLength: 0.04"): "maxSegmentLength to be a finite number, 0.05 or more",
    with_keys("maxSegmentLength: Infinity"): "maxSegmentLength to be a finite number",
    with_keys(f"rest: {{ segments: [{LINE}] }}"): "rest.normal to be an array of three finite numbers",
    with_keys("rest: { normal: [0, 0, 1], segments: [] }"): "rest.segments to be an array of one or more",
    with_keys(f"rest: {{ ...{REST}, closed: true }}"): 'no key "closed" in rest',
    with_segment("null"): "path.segments[1] to be an object, but it is null",
    with_segment("{ kind: 'helix' }"): 'path.segments[1].kind to be "line", "arc" or "bezier"',
    with_segment(f"{{ ...{LINE}, radius: 1 }}"): 'no key "radius" in path.segments[1], only kind, start, end',
    with_segment(f"{{ ...{LINE}, end: [1, 2] }}"): "path.segments[1].end to be an array of three finite numbers",
    with_segment(f"{{ ...{LINE}, end: [1, 2, '3'] }}"): 'but it is [1, 2, "3"]',
    with_segment(f"{{ ...{LINE}, end: new Float64Array(3) }}"): "but it is a typed array",
    with_segment(f"{{ ...{ARC}, sweepDeg: undefined }}"): "path.segments[1].sweepDeg to be a finite number",
    with_segment("{ kind: 'bezier', points: [[0, 0, 0]] }"): "points to be an array of four points",
    with_keys("braid: true"): "braid to be an object",
    with_braid("pitch: 0"): "braid.pitch to be a number above 0",
    with_braid("depth: -1"): "braid.depth to be a number, 0 or more",
    with_braid("depth: undefined"): "braid.depth to be a number, 0 or more, but it is missing",
    with_braid("strands: 7"): "braid.strands to be an even number from 2 to 64",
    with_braid("strands: 66"): "braid.strands to be an even number from 2 to 64",
    with_braid("color: 1"): 'no key "color" in braid',
}


def test_wrong_keys_and_types_throw_from_the_call(evaluate):
    thrown = evaluate(*(f"m.get('lid').deformTube({spec})" for spec in WRONG))

    for text, cause in zip(thrown.values(), WRONG.values(), strict=True):
        assert text.startswith("TypeError: deformTube()")
        assert cause in text

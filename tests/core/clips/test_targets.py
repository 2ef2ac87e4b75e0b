import json

import numpy as np

from support.models import clip_script

FOUND = [
    ("bolt", [2, 3]),
    ("#bolt", [2, 3]),
    ("pin:1-a", [4]),
    ("#tag", [5]),
    ("##tag", [5]),
    ("o1", [0, 1, 2, 3, 4, 5]),
    ("o1.2.3", [3, 4]),
    ("#o1.2.3", [3, 4]),
    ("#o1.3, o1.2.1 ,,", [1, 5]),
    (["o1.1", "o1.3"], [0, 5]),
    ("o1.2.3.1,o1.2,o1.2,o1.2.1", [1, 2, 3, 4]),
    ("o1.9,o1.1", [0]),
    ("the lid", [1]),
]
UNKNOWN = ["top", "bolt_2", "the bolt", "lid,base", "#o1.1,#o1.3", "o1.1,lid", "o1.9", "tag", "", "__proto__"]


def test_each_kind_of_target_moves_its_leaves_once(load):
    targets = json.dumps([target for target, _ in FOUND])
    clip = load(clip_script(f"m.get({targets}[t]).translate([1, 0, 0])")).clips["run"]

    for index, (target, leaves) in enumerate(FOUND):
        assert clip.sample(index).motion[:, 0, 3].tolist() == [leaf in leaves for leaf in range(6)], target


def test_anything_else_throws_an_error_that_names_it_and_lists_the_labels(evaluate):
    thrown = evaluate(*(f"m.get({json.dumps(target)})" for target in UNKNOWN))

    labels = "#tag, base, bolt, lid, pin:1-a"
    assert list(thrown.values()) == [f'Error: no part matches "{one}". The labels are: {labels}' for one in UNKNOWN]


def test_a_label_wins_over_an_id_and_a_bare_label_over_one_with_a_hash(play):
    sample = play("m.get('o1.1').translate([1]); m.get('#x').translate([2])", ["a", "o1.1", "#x", "x"])

    assert sample.motion[:, 0, 3].tolist() == [0, 1, 0, 2]


def test_an_optional_part_can_be_caught_in_every_frame(load):
    body = "try { m.get('spare').translate([9]); } catch (e) { m.get('base').translate([t * (e instanceof Error)]); }"
    loaded = load(clip_script(body))

    assert loaded.issues == []
    assert [loaded.clips["run"].sample(time).motion[0, 0, 3] for time in (1, 2)] == [1, 2]


def test_labels_are_distinct_leaf_labels_in_utf16_order_and_the_caller_s_own(evaluate):
    parts = ["b", ("group", ["\uff21", "b"]), "\U0001f529", "B", "10", "9"]

    values = evaluate("m.labels().reverse()", "m.labels()", parts=parts)

    assert values["m.labels()"] == ["10", "9", "B", "b", "\U0001f529", "\uff21"]


def test_a_clip_of_data_tables_moves_thousands_of_parts(load):
    table = np.random.default_rng(1).uniform(-500, 500, (4000, 3))
    body = "TABLE.forEach((row, i) => m.get(i % 2 ? `p-${i}` : `o1.${i + 1}`).translate(row.map((x) => x * t)))"
    source = f"const TABLE = {json.dumps(table.tolist())};" + clip_script(body)
    assert len(source) > 240_000

    clip = load(source, [f"p-{index}" for index in range(len(table))]).clips["run"]

    np.testing.assert_array_equal(clip.sample(0.5).motion[:, :3, 3], table / 2)

"""Reading part by part gives what reading the whole file does, or else leaves the file to that reader."""

import random
import re
import shutil

import numpy as np
import psutil
import pytest

from stepmotion.base.issues import UserError
from stepmotion.base.limits import MEGABYTE
from stepmotion.base.progress import Cancelled, Progress
from stepmotion.core import open_document
from stepmotion.core.formats.step import loading
from stepmotion.core.formats.step.faults import Doubt
from stepmotion.core.formats.step.splitting import pool, usages
from support.made_steps import Step, clamp, inch, rig, row_of_boxes
from support.models import REAL, model, needs_real_files
from support.readers import Readers, step_files

pytestmark = pytest.mark.usefixtures("empty_cache")

# They refer to other files, or have large annotations or parts that are triangles.
READ_WHOLE = {
    "s1-c5-214",
    "HEAD",
    "FOOT",
    "MAINBODY",
    "TAIL",
    "nist_ctc_02_asme1_ap242-e2",
    "nist_ftc_08_asme1_ap242-e1-tg",
}


@pytest.fixture(scope="module")
def readers():
    made = Readers()
    yield made
    made.close()


@pytest.fixture(autouse=True)
def one_core(monkeypatch):
    monkeypatch.setattr(pool, "core_count", lambda: 1)


@pytest.fixture
def jobs(readers, monkeypatch):
    """The names of the calls that the worker gets."""
    names, call = [], readers.worker.call
    monkeypatch.setattr(
        readers.worker, "call", lambda name, *args, **more: names.append(name) or call(name, *args, **more)
    )
    return names


def medley():
    """Something of everything that ties a part to its place in the file."""
    step = Step(inch)
    root, group = step.product("root", step.box((1, 2, 3))), step.product("group")
    bodies = [step.box((2 + index, 1, 1), name=f"it''s #{index}; 100%") for index in range(6)]
    plain, painted, hidden, twin = (step.product(f"part {index}", bodies[index]) for index in range(4))
    mixed = step.product("mixed", *bodies[4:], step.sheet(), step.circle(3))
    step.attach(plain, step.circle(5))
    step.paint(bodies[1].faces[2], "#00ff00", transparency=0.5)
    step.paint(bodies[1].item, "#ff0000")
    step.paint(painted.shape, "#0000ff")
    step.paint(bodies[4].item, "#ffff00")
    step.paint(bodies[3].item, "#ff00ff", transparency=1.0)
    step.hide(bodies[2].item)
    step.hide(bodies[5].item, on_layer=True)
    others = step.product("far", step.box(at=(1e6, 0, 0))), step.product("nose", step.spindle(True, is_torus=True))
    for index, part in enumerate([plain, painted, hidden, twin, mixed, *others, step.product("empty")]):
        step.place(part, group, f"in group {index}", at=(10 * index, 0, 0))
    step.place(group, root, "first")
    step.place(group, root, "mirrored", transform=step.operator(x=(-1, 0, 0)))
    step.paint_instance(step.place(painted, root, "own colour", at=(0, 9, 0)), bodies[1], "#00ffff")
    step.product("second root", step.box((7, 7, 7)))
    return step


def crowd():
    """Two parts, placed again and again by turns in two groups, one of which has a body of its own."""
    step = Step()
    root, inner = step.product("root", step.box((1, 1, 1))), step.product("inner")
    parts = step.product("bolt", body := step.box()), step.product("nut", step.box((5, 5, 2))), inner
    for index in range(60):
        part = parts[index % 3]
        parent = root if part is inner or index % 2 else inner
        instance = step.place(part, parent, f"copy {index}" * (index % 7 > 0), (index, 0.1 * index, 0), (0, 0.6, 0.8))
        if index == 30:
            step.paint_instance(instance, body, "#ff0000")
    return step


def boxes(*lengths, first_number=0):
    step = Step()
    for _ in range(first_number):
        step.point((0, 0, 0))
    root = step.product("root")
    for index, length in enumerate(lengths):
        step.place(step.product(f"box {length}", step.box((length, 1, 1))), root, at=(0, 2 * index + first_number, 0))
    return step


@pytest.mark.parametrize("make", [medley, crowd, rig, lambda: clamp(hidden=["jaw"])])
def test_a_made_file_is_read_alike(readers, tmp_path, make):
    assert readers.differences(make().write(tmp_path / "a.step")) == []


def test_a_model_that_open_cascade_wrote_is_read_alike(readers):
    assert readers.differences(model("hinge")) == []


@needs_real_files
@pytest.mark.parametrize("path", step_files(REAL), ids=lambda path: path.name)
def test_a_real_file_is_read_alike(readers, path):
    if path.stem in READ_WHOLE:
        with pytest.raises(Doubt):
            readers.by_parts(path)
    else:
        assert readers.differences(path) == []


@pytest.mark.parametrize("make", [crowd, lambda: row_of_boxes(40)])
def test_repeated_placements_are_read_in_batches_and_alike(readers, tmp_path, monkeypatch, jobs, make):
    monkeypatch.setattr(usages, "_BATCH", 16)

    assert readers.differences(make().write(tmp_path / "a.step")) == []
    assert jobs.count("read_placements") >= 3


def test_of_two_colours_on_a_face_the_same_one_wins_and_the_cache_knows_which(readers, tmp_path):
    for colors in (("#ff0000", "#0000ff"), ("#0000ff", "#ff0000")):
        step = Step()
        step.product("part", body := step.box())
        for color in colors:
            step.paint(body.faces[0], color)

        assert readers.differences(step.write(tmp_path / "a.step")) == []


def test_a_new_export_meshes_only_what_changed(readers, tmp_path, jobs):
    readers.by_parts(boxes(1, 2, 3, 3).write(tmp_path / "old.step"))
    assert jobs.count("read_part") == 3
    jobs.clear()
    anew = boxes(3, 9, 1, 2, first_number=17).write(tmp_path / "new.step")
    anew.write_text(anew.read_text().replace(",#", " ,\r\n /* next */ #"), newline="")

    assert readers.differences(anew) == []
    assert jobs.count("read_part") == 1


def test_a_part_in_other_units_is_another_part(readers, tmp_path):
    for index, step in enumerate((Step(), Step(inch))):
        step.product("box", step.box((1, 1, 1)))
        record, _ = readers.by_parts(step.write(tmp_path / "a.step"))

        assert record.meshes[0].box[1] == pytest.approx([(1, 25.4)[index]] * 3)


def test_a_damaged_part_in_the_cache_is_read_again(readers, tmp_path, empty_cache):
    readers.by_parts(path := boxes(1, 2).write(tmp_path / "a.step"))
    for entry in empty_cache.with_name("parts").iterdir():
        content = entry.read_bytes()
        entry.write_bytes(content[:900] + bytes([content[900] ^ 1]) + content[901:])

    assert readers.differences(path) == []


def test_previews_have_the_whole_tree_and_the_very_meshes_of_the_end(readers, tmp_path, monkeypatch):
    monkeypatch.setattr("stepmotion.core.formats.step.splitting.arriving._LEAST_PAUSE_S", 0)
    path, shown = boxes(*range(1, 9)).write(tmp_path / "a.step"), []

    assembly = readers.by_parts(path, shown.append)[0].assembly(path)

    assert not shown[0].has_geometry.all()
    for preview in shown:
        assert [(one.id, one.name) for one in preview.occurrences] == [
            (one.id, one.name) for one in assembly.occurrences
        ]
        assert all(
            one is end or not len(one.positions) for one, end in zip(preview.meshes, assembly.meshes, strict=True)
        )
        np.testing.assert_array_equal(preview.placements, assembly.placements)


def test_whatever_is_done_to_the_entities_the_result_is_the_same_or_doubted(readers, tmp_path):
    """References are bent to others of the same kind, so that parts come to share things and the text stays sound."""
    chance, lines, compared = random.Random(1), medley().text().splitlines(), 0
    kinds = dict(re.findall(r"(#\d+)=\(?(\w+)", "\n".join(lines)))
    tying = [at for at, line in enumerate(lines) if re.search("STYLED|REPRESENTATION\\(|BREP|SHELL|USAGE_OCC", line)]
    for _ in range(12):
        bent, at = list(lines), chance.choice(tying)
        old = chance.choice(re.findall(r"(?<=[(,])#\d+", bent[at]))
        new = chance.choice([number for number, kind in kinds.items() if kind == kinds[old]])
        bent[at] = re.sub(rf"(?<=[(,]){old}\b", new, bent[at])
        (path := tmp_path / "a.step").write_text("\n".join(bent))
        try:
            assert readers.differences(path) == [], bent[at]
            compared += 1
        except Doubt:
            pass
    assert compared >= 4


@pytest.fixture
def splitting_all(monkeypatch):
    monkeypatch.setattr(loading, "SPLIT_FROM_BYTES", 0)


@pytest.mark.usefixtures("splitting_all")
def test_damage_that_only_a_worker_finds_is_named_by_the_whole_file_reader(tmp_path):
    path = boxes(1, 2).write(tmp_path / "a.step")
    path.write_text(re.sub(r"(VECTOR\('',#\d+),1\.\)", r"\1)", path.read_text(), count=1))

    with pytest.raises(UserError, match="1 of the entities that shape or place its parts cannot be read"):
        open_document(path)


@pytest.mark.usefixtures("splitting_all")
def test_an_assembly_that_contains_itself_is_still_refused(tmp_path):
    step = Step()
    step.place(part := step.product("part", step.box()), part)

    with pytest.raises(UserError) as refusal:
        open_document(step.write(tmp_path / "a.step"))

    assert refusal.value.issue.code == "step.cycle"


@pytest.mark.usefixtures("splitting_all")
def test_cancelling_ends_every_worker_and_the_next_open_goes_on_from_there(tmp_path, monkeypatch, empty_cache):
    monkeypatch.setattr(pool, "worker_count", lambda *_: 2)
    before, path = set(psutil.Process().children()), boxes(*range(1, 31)).write(tmp_path / "a.step")
    progress = Progress(lambda stage: stage.done >= 3 and progress.cancel())

    with pytest.raises(Cancelled):
        open_document(path, progress=progress)

    assert set(psutil.Process().children()) <= before
    assert not empty_cache.exists()
    assert len(list(empty_cache.with_name("parts").iterdir())) >= 3
    with open_document(path) as document:
        shutil.rmtree(empty_cache.with_name("shapes"))  # so the whole-file reader gives the exact shapes
        areas = [document.shapes.tables(part, Progress())["faces"]["size"].sum() for part in (0, 29)]
        assert areas == pytest.approx([6, 122])
        assert [mesh.box[1, 0] for mesh in document.assembly.meshes] == list(range(1, 31))


@pytest.mark.parametrize(
    ("megabytes", "cores", "free_megabytes", "count"),
    [
        ([1] * 30, 8, 16_000, 8),
        ([1] * 30, 8, 2100, 3),
        ([1] * 30, 8, 100, 1),
        ([30], 8, 16_000, 1),
        ([0.01] * 30, 8, 16_000, 1),
    ],
)
def test_there_are_as_many_workers_as_cores_memory_and_work_allow(megabytes, cores, free_megabytes, count):
    sizes = [int(size * MEGABYTE) for size in megabytes]

    assert pool.worker_count(sizes, cores, free_megabytes * MEGABYTE) == count

"""The files around a robot model: the ROS package, and what becomes of those that were there."""

import ast
import errno
from pathlib import Path

import pytest
from catkin_pkg.package import parse_package

from stepmotion.base import files
from stepmotion.base.issues import UserError
from stepmotion.base.progress import Cancelled, Progress
from stepmotion.export import build_html, build_mjcf, build_urdf
from support.commands import run
from support.made_steps import one_box
from support.models import copy_of, model
from support.simulators import Simulation, load_urdf

OUTPUTS = [(build_urdf, "robot"), (build_mjcf, "robot.xml"), (build_html, "robot.html")]


def everything_in(folder):
    return {path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_the_folder_is_a_ros_2_package(tmp_path):
    folder = tmp_path / "My Arm 2"
    result = run("urdf", "build", model("arm"), folder, "--json").json
    assert (result["ok"], result["files"][0]["path"], result["files"][0]["fmt"]) == (True, str(folder), "urdf")
    package = parse_package(str(folder), warnings=(complaints := []))
    assert (package.name, package.get_build_type(), complaints) == ("my_arm_2", "ament_cmake", [])
    assert "project(my_arm_2)" in (folder / "CMakeLists.txt").read_text()
    launch = ast.parse((folder / "launch/display.launch.py").read_text())
    texts = {node.value for node in ast.walk(launch) if isinstance(node, ast.Constant)}
    assert {"my_arm_2", "my_arm_2.urdf", "display.rviz"} <= texts
    started = {one.value.value for one in ast.walk(launch) if isinstance(one, ast.keyword) and one.arg == "package"}
    assert len(started) == 3 and started <= {depend.name for depend in package.exec_depends}
    urdf, view = load_urdf(folder), (folder / "rviz/display.rviz").read_text()
    assert urdf.validate() and f"Fixed Frame: {urdf.base_link}\n" in view
    named = {shape.geometry.mesh.filename for link in urdf.robot.links for shape in (*link.visuals, *link.collisions)}
    assert named == {f"package://my_arm_2/meshes/{path.name}" for path in (folder / "meshes").iterdir()}


def test_other_peoples_files_stay_and_our_stale_meshes_go(tmp_path):
    folder = tmp_path / "robot"
    build_urdf(model("arm"), folder)
    old = {path.name for path in folder.glob("meshes/*")}
    manifest = (folder / "package.xml").read_text().replace("Unspecified", "MIT").replace(">robot<", ">renamed<")
    theirs = {"package.xml": manifest, "CMakeLists.txt": "mine", "notes.txt": "mine", "meshes/tool_0123456789.stl": "m"}
    for name, text in theirs.items():
        (folder / name).write_text(text)
    warnings = build_urdf(model("hinge"), folder)["warnings"]
    assert {name: (folder / name).read_text() for name in theirs} == theirs
    assert "own CMakeLists.txt stayed" in warnings[-1]
    assert "package://renamed/meshes" in (folder / "urdf/renamed.urdf").read_text()
    assert not old & {path.name for path in folder.glob("meshes/*")}


@pytest.mark.parametrize(("name", "text"), [("urdf/robot.urdf", "<robot name='mine'/>"), ("package.xml", "<broken")])
def test_a_folder_whose_files_are_in_the_way_is_refused(tmp_path, name, text):
    files.write_bytes(tmp_path / "robot" / name, text.encode())
    before = everything_in(tmp_path)
    with pytest.raises(UserError, match="another folder"):
        build_urdf(model("hinge"), tmp_path / "robot")
    assert everything_in(tmp_path) == before


@pytest.mark.parametrize(("build", "name"), OUTPUTS)
@pytest.mark.parametrize("is_first", [True, False])
def test_a_cancelled_or_failed_export_leaves_what_was_there(tmp_path, monkeypatch, build, name, is_first):
    if not is_first:
        build(model("hinge"), tmp_path / name)
    before, write = everything_in(tmp_path), Path.write_bytes
    progress = Progress(lambda stage: (stage.done > 2 or "page" in stage.title) and "Writing" in stage.title and stop())
    stop = progress.cancel
    with pytest.raises(Cancelled):
        build(model("arm"), tmp_path / name, progress=progress)
    assert everything_in(tmp_path) == before

    def fill_the_disk(path, content):
        if path.is_relative_to(tmp_path) and content.startswith(b"<") and b"<package" not in content:
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(UserError, match="No space left"):
        build(model("arm"), tmp_path / name)
    assert everything_in(tmp_path) == before


def test_an_export_is_current_until_its_joints_its_flags_or_one_of_its_files_change(tmp_path):
    path = copy_of("hinge", tmp_path)

    def is_skipped(**options):
        return build_mjcf(path, **options)["files"][0]["skipped"]

    assert [is_skipped(), is_skipped(), is_skipped(up="y"), is_skipped()] == [False, True, False, False]
    next(tmp_path.glob("hinge_meshes/*")).unlink()
    assert [is_skipped(), is_skipped()] == [False, True]
    Path(f"{path}.mech.json").write_text('{"version": 1, "density": 2000}')
    light = Simulation(tmp_path / "hinge.xml").model.body_mass.sum()
    assert not is_skipped()
    assert Simulation(tmp_path / "hinge.xml").model.body_mass.sum() == pytest.approx(2 * light)


@pytest.mark.parametrize(("build", "name"), OUTPUTS)
def test_a_broken_mechanism_file_is_refused_rather_than_left_out(tmp_path, build, name):
    path = copy_of("hinge", tmp_path)
    Path(f"{path}.mech.json").write_text('{"version": 1, "mates": [')
    with pytest.raises(UserError, match="JSON"):
        build(path, tmp_path / name)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (("urdf", "build", "box.step", "box.urdf"), "such as box_description"),
        (("mjcf", "build", "box.step", "box.mjcf"), "Name it box.xml"),
        (("mjcf", "build", "box.step", "--rigid", "gears"), "Only a sidecar has such couplings"),
        (("html", "build", "box.step", "--animation", "spin"), "The model has no clips"),
        (("html", "build", "box.step", "--animation", "clip=spin,fps=3"), "the whole of every clip"),
    ],
)
def test_a_wrong_request_gets_its_remedy(tmp_path, monkeypatch, words, said):
    one_box().write(tmp_path / "box.step")
    monkeypatch.chdir(tmp_path)
    ran = run(*words)
    assert (ran.code, said in ran.err, list(everything_in(tmp_path))) == (1, True, ["box.step"])

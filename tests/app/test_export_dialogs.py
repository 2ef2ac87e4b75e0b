import shlex
from dataclasses import replace

import numpy as np
import psutil
import pytest
from PySide6.QtGui import QGuiApplication

from stepmotion.core import Mechanism
from stepmotion.core.kinematics.dofs import Pose
from stepmotion.core.session import Start
from stepmotion.export import build_stl
from support.commands import run
from support.made_steps import Step, mate, write_sidecar
from support.models import copy_of, sidecar_of
from support.pictures import differs, extent, painted, pixels
from support.processes import is_gone
from support.window import (
    PATIENCE_MS,
    Key,
    choose,
    click,
    dialog_of,
    drag,
    pixels_of,
    press,
    seen,
    trigger,
    wait_for_load,
)


@pytest.fixture
def arranged(open_in_window, tmp_path):
    window = open_in_window(copy_of("arm", tmp_path), Start("pick", "nod", 0.4))
    window.session.marking.set_visible([window.session.document.find("pedestal")], False)
    drag(window.pane.view, (20, 200), (90, 180))
    return window


def open_dialog(window, kind, **sizes):
    trigger(window, f"export.{kind}")
    dialog = dialog_of(window)
    for name, value in sizes.items():
        getattr(dialog, name).setValue(value)
    return dialog


def export(qtbot, dialog):
    """Return the file that the dialog writes, and what its copied command then writes."""
    out = dialog.out
    click(dialog.copy_button)
    program, *words = shlex.split(QGuiApplication.clipboard().text())
    with qtbot.waitSignal(dialog.saved, timeout=PATIENCE_MS):
        click(dialog.export_button)
    by_dialog = out.rename(out.with_stem("by dialog"))
    assert (program, run(*words).code) == ("stepmotion", 0)
    return by_dialog, out


def test_a_snapshot_shows_what_is_on_screen_and_its_command_gives_the_same_file(qtbot, arranged):
    on_screen = seen(arranged)
    press(arranged, Key.Key_F12)
    dialog = dialog_of(arranged)
    dialog.width_px.setValue(on_screen.shape[1])
    dialog.height_px.setValue(on_screen.shape[0])
    qtbot.waitUntil(lambda: not dialog.preview.pixmap().isNull(), timeout=PATIENCE_MS)

    by_dialog, by_command = export(qtbot, dialog)

    assert by_dialog.read_bytes() == by_command.read_bytes()
    picture, in_window = pixels(by_dialog), differs(on_screen, on_screen[:, :1], by=40)
    assert extent(differs(picture, picture[0, 0], by=40)) == pytest.approx(extent(in_window), abs=2)
    assert np.abs(picture[..., :3] - on_screen)[in_window].mean() < 3
    assert "Saved" in arranged.status.currentMessage()


def test_a_section_and_a_transparent_picture(qtbot, arranged):
    dialog = open_dialog(arranged, "snapshot", width_px=200, height_px=150)
    choose(dialog.kind, "Section on XZ")
    choose(dialog.format, "SVG")
    by_dialog, by_command = export(qtbot, dialog)
    assert by_dialog.suffix == ".svg"
    assert by_dialog.read_bytes() == by_command.read_bytes()

    dialog = open_dialog(arranged, "snapshot", width_px=200, height_px=150)
    click(dialog.transparent, (8, 8))
    picture = pixels(export(qtbot, dialog)[0])
    assert (picture[0, 0, 3], picture[..., 3].max(), painted(picture).any()) == (0, 255, True)


@pytest.mark.parametrize(("kind", "suffix"), [("video", ".mp4"), ("glb", ".glb"), ("mesh", ".stl")])
def test_each_dialog_starts_from_the_screen_and_matches_its_command(qtbot, arranged, kind, suffix):
    dialog = open_dialog(arranged, kind, **({"width_px": 160, "height_px": 120} if kind == "video" else {}))
    if kind != "mesh":
        assert dialog.span.clip.id == "nod"
        dialog.span.seconds.setValue(0.2)
    else:
        assert (dialog.angle.text(), dialog.request().options["mesh_angular_tolerance"]) == ("20.1°", 0.35)
        dialog.angle.setValue(45)
        assert dialog.request().options["mesh_angular_tolerance"] == pytest.approx(np.pi / 4, abs=1e-5)
    options = dialog.request().options
    assert (options["kinematics"], options["hide"]) == (arranged.session.own_values, ["#o1.1"])

    by_dialog, by_command = export(qtbot, dialog)

    assert by_dialog.suffix == suffix
    assert by_dialog.read_bytes() == by_command.read_bytes()


def test_a_video_is_previewed_as_it_will_be_framed_and_a_bad_request_is_refused_before_any_work(qtbot, arranged):
    arranged.session.sweeping.add(arranged.session.sweeping.work("yaw=-90:90", 2)(None))
    dialog = open_dialog(arranged, "video", width_px=520, height_px=390)
    choose(dialog.format, "GIF that loops")
    dialog.span.fps.setValue(1)
    assert run(*dialog.request().words).code == 0
    qtbot.waitUntil(lambda: not dialog.preview.pixmap().isNull(), timeout=PATIENCE_MS)
    preview, first_frame = pixels_of(dialog.preview.pixmap().toImage()), pixels(dialog.out)
    assert extent(painted(preview)) == pytest.approx(extent(painted(first_frame)), abs=2)

    dialog.span.fps.setValue(30)
    dialog.span.seconds.setValue(1000)
    assert "limit is 7,200" in dialog.refusal.text()
    assert not dialog.export_button.isEnabled()
    dialog.span.seconds.setValue(1)
    dialog.file.setText("film.avi")
    assert ".mp4 or .gif" in dialog.refusal.text()


@pytest.mark.parametrize(("drive", "size_px"), [("slide=0:10", (720, 1280)), ("slide=0:170", (1280, 720))])
def test_a_fitted_video_takes_the_shape_of_the_whole_motion_until_a_size_is_typed(
    qtbot, open_in_window, tmp_path, drive, size_px
):
    step = Step()
    root = step.product("lift")
    step.place(step.product("foot", step.box((10, 10, 5))), root, "foot", at=(0, 0, -5))
    step.place(step.product("mast", step.box((10, 10, 100))), root, "mast")
    mates = [mate("slide", "o1.1", "o1.2", "slider", towards=(1, 0, 0), limits=(0, 200))]
    path = write_sidecar(step.write(tmp_path / "lift.step"), kinematics={"mates": mates})
    dialog = open_dialog(open_in_window(path, Start(drive=drive)), "video")

    def size():
        return tuple(dialog.request().options[side] for side in ("width", "height"))

    with qtbot.waitSignal(dialog.preview.drawn, timeout=PATIENCE_MS):
        choose(dialog.camera, "Front")
    assert size() == size_px
    with qtbot.waitSignal(dialog.preview.drawn, timeout=PATIENCE_MS):
        dialog.width_px.setValue(500)
    assert (size(), dialog.suits_motion.isChecked()) == ((500, size_px[1]), False)


def test_the_glb_dialog_names_the_way_out_of_a_refusal_and_offers_it(qtbot, open_in_window, tmp_path):
    dialog = open_dialog(open_in_window(copy_of("tendon", tmp_path)), "glb")
    dialog.span.seconds.setValue(0.5)
    click(dialog.export_button)
    qtbot.waitUntil(dialog.refusal.isVisible, timeout=PATIENCE_MS)
    assert "morph" in dialog.refusal.text()

    choose(dialog.deform, "Bend, as morph targets")
    dialog.deform_tolerance.setValue(0.5)
    with qtbot.waitSignal(dialog.saved, timeout=PATIENCE_MS):
        click(dialog.export_button)
    assert b'"weights"' in dialog.out.read_bytes()
    assert "raid" in dialog.notice.text()


@pytest.mark.parametrize("stop", [lambda _, dialog: click(dialog.progress.cancel), lambda window, _: window.close()])
def test_cancelling_or_quitting_leaves_the_old_file_and_no_process(qtbot, arranged, stop):
    dialog = open_dialog(arranged, "video")
    dialog.span.seconds.setValue(200)
    out = dialog.out
    out.write_bytes(b"precious")
    click(dialog.export_button)
    qtbot.waitUntil(lambda: any(out.parent.glob(".*.part")), timeout=PATIENCE_MS)
    (encoder,) = (one for one in psutil.Process().children(recursive=True) if "ffmpeg" in one.name())

    stop(arranged, dialog)

    qtbot.waitUntil(lambda: is_gone(encoder))
    assert out.read_bytes() == b"precious"
    assert sorted(path.name for path in out.parent.iterdir()) == ["arm.mp4", "arm.step", "arm.step.json"]


def exported(qtbot, dialog):
    with qtbot.waitSignal(dialog.saved, timeout=PATIENCE_MS):
        click(dialog.export_button)
    return dialog.out.read_bytes()


def test_unsaved_joints_are_exported_and_no_command_is_offered_until_they_are_saved(qtbot, open_in_window, tmp_path):
    path = copy_of("hinge", tmp_path)
    sidecar_of(path).unlink()
    window = open_in_window(path)
    mechanism = Mechanism(window.session.document).add_mate("lift", "slider", "body", "lever", ((0, 0, 0), (0, 0, 1)))
    window.session.set_mech(mechanism.document.mech)
    wait_for_load(qtbot, window)
    window.session.drive("lift", 40)

    dialog = open_dialog(window, "mesh")
    assert (dialog.copy_button.isEnabled(), "unsaved joints" in dialog.notice.text()) == (False, True)
    qtbot.waitUntil(lambda: not dialog.preview.pixmap().isNull(), timeout=PATIENCE_MS)
    unsaved = exported(qtbot, dialog)
    assert (window.session.is_unsaved, list(tmp_path.glob("*.json"))) == (True, [])

    trigger(window, "file.save")
    assert [file.read_bytes() for file in export(qtbot, open_dialog(window, "mesh"))] == [unsaved] * 2


def test_a_pose_that_no_joint_values_lead_to_is_exported_as_it_is_on_screen(qtbot, open_in_window, tmp_path):
    window = open_in_window("slider-crank")
    document = window.session.document
    turned = document.resolve_pose({"crank": 90})[0]
    torn = Pose({**turned, "stroke": turned["stroke"] + 5})
    window.session.go_to(torn)

    dialog = open_dialog(window, "mesh")
    dialog.file.setText(str(tmp_path / "a.stl"))
    assert (dialog.copy_button.isEnabled(), "joint values alone" in dialog.notice.text()) == (False, True)
    build_stl(replace(document, start=torn), tmp_path / "torn.stl")
    build_stl(document, tmp_path / "turned.stl", kinematics={"crank": 90})
    assert exported(qtbot, dialog) == (tmp_path / "torn.stl").read_bytes() != (tmp_path / "turned.stl").read_bytes()

"""Rigs a model in the real window, by clicks."""

import numpy as np
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from stepmotion.core.frames.posed import world_matrices
from stepmotion.core.model.geometry import apply, unit

from .window import PATIENCE_MS, Modifier, click, dialog_of, leaf_index, settle, trigger


def spot_on(window, reference, kinds=None):
    """Where in the view the part is seen; with `kinds`, where a face or an edge of it of such a shape is picked."""
    view, leaf, picker = window.pane.view, leaf_index(window, reference), window.tools["joint"].axis.picker
    assembly = view.scene.assembly
    mesh = assembly.meshes[assembly.mesh_of[leaf]]
    points = apply(world_matrices(assembly, view.scene.frame)[leaf], mesh.positions)
    corners = points[mesh.edges if kinds == "line" else mesh.triangles]
    sides = corners[:, 1:] - corners[:, :1]
    sizes = np.linalg.norm(sides[:, 0] if kinds == "line" else np.cross(sides[:, 0], sides[:, 1]), axis=1)
    for middle in corners[np.argsort(-sizes)].mean(axis=1):
        position = view.position_of(middle).toPoint().toPointF()
        if kinds is None and (hit := view.pick(position)) and hit.leaf == leaf:
            return position
        pick = kinds and picker.at(position, ("edge", "face"))
        if pick and pick.leaf == leaf and picker.figure(pick).feature.kind in kinds:
            return position
    raise AssertionError(f"{reference} shows no {kinds}")


def click_part(window, reference, kinds=None, **options):
    click(window.pane.view, spot_on(window, reference, kinds), **options)


def wait_for_slider(qtbot, window, name):
    qtbot.waitUntil(lambda: name in window.pose.rows, timeout=PATIENCE_MS)
    settle(window)


def assert_same_line(axis, other):
    direction = unit(other.dir)
    np.testing.assert_allclose(np.cross(unit(axis.dir), direction), 0, atol=1e-8)
    np.testing.assert_allclose(np.cross(np.subtract(axis.origin, other.origin), direction), 0, atol=1e-7)


def answer(window, text):
    """Press a button of the question that is being asked, and return the question."""
    box = dialog_of(window)
    assert isinstance(box, QMessageBox)
    question = box.text()
    click(next(button for button in box.buttons() if button.text() == text))
    return question


def choose_row(dialog, name):
    table = dialog.table
    row = next(index for index, item in enumerate(dialog.items) if item.name == name)
    table.scrollToItem(table.topLevelItem(row))
    click(table.viewport(), table.visualItemRect(table.topLevelItem(row)).center().toTuple())


def click_in_tree(window, reference, modifier=Modifier.NoModifier):
    view = window.tree.view
    view.setFocus()
    row = view.visualRect(window.tree.model.index_of(window.session.document.find(reference)))
    click(view.viewport(), row.center().toTuple(), modifier=modifier)
    QTest.qWait(1)


def edit(window, name):
    trigger(window, "rig.list")
    dialog = dialog_of(window)
    choose_row(dialog, name)
    click(dialog.edit_button)

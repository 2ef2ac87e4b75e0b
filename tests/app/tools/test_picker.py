import numpy as np
import pytest
from PySide6.QtCore import QPointF

from stepmotion.app.tools.picker import Picker
from stepmotion.core.measuring.snapping import POINTS
from support.made_steps import one_box
from support.pictures import differs
from support.window import PATIENCE_MS, seen


def test_the_cursor_snaps_to_what_can_be_seen_and_a_face_lights_up(qtbot, window, open_in_window, tmp_path):
    picker = Picker(window.session, window.stage)
    view = open_in_window(one_box((10, 20, 30)).write(tmp_path / "box.step")).stage.view

    def at(point, *kinds):
        return picker.at(view.position_of(point) + QPointF(2, 2), *kinds)

    vertex, edge, face = at((10, 0, 30)), at((10, 0, 12)), at((10, 6, 12))
    assert [pick.kind for pick in (vertex, edge, face)] == ["vertex", "edge", "face"]
    assert at((0, 20, 5)).kind == "face"  # that edge is at the back
    assert at((10, 20, 12)).kind == "edge"  # from just outside the outline
    assert [at(point, POINTS).kind for point in ((10, 0, 15), (10, 6, 12))] == ["midpoint", "point"]

    qtbot.waitUntil(lambda: not picker.tables.is_waiting(face), timeout=PATIENCE_MS)
    assert picker.figure(vertex).spot == pytest.approx((10, 0, 30))
    assert (picker.figure(edge).title, picker.figure(edge).feature.size) == ("Line", pytest.approx(30))
    assert picker.figure(face).is_exact
    named = window.session.document.selectors.feature(face.selector(view.scene.assembly))
    np.testing.assert_allclose([*named.direction, named.size], [1, 0, 0, 600], atol=1e-9)

    before = seen(window)
    picker.light([(face, "#F08C00")])
    assert differs(seen(window), before).mean() > 0.02

import numpy as np
import pytest
from PySide6.QtCore import QPointF

from stepmotion.app.tools.picker import Picker
from stepmotion.core.measuring.snapping import POINTS
from support.crane import crane
from support.pictures import differs
from support.window import PATIENCE_MS, seen


def test_the_cursor_snaps_to_what_can_be_seen_and_a_face_lights_up(qtbot, window, open_in_window, tmp_path):
    picker = Picker(window.session, window.pane)
    view = open_in_window(crane(tmp_path)).pane.view

    def at(point, *kinds):
        return picker.at(view.position_of(point) + QPointF(2, 2), *kinds)

    vertex, edge, face = at((0, 0, 10)), at((20, 0, 10)), at((20, 0, 5))
    assert [pick.kind for pick in (vertex, edge, face)] == ["vertex", "edge", "face"]
    assert at((0, 20, 0)).kind == "face"  # that edge is underneath
    assert at((60, 30, 0)).kind == "edge"  # from just outside the outline
    assert [at(point, POINTS).kind for point in ((30, 0, 10), (20, 0, 5))] == ["midpoint", "point"]

    qtbot.waitUntil(lambda: not picker.tables.is_waiting(face), timeout=PATIENCE_MS)
    assert picker.figure(vertex).spot == pytest.approx((0, 0, 10))
    assert (picker.figure(edge).title, picker.figure(edge).feature.size) == ("Line", pytest.approx(60))
    assert picker.figure(face).is_exact
    named = window.session.document.selectors.feature(f"#base.f{face.number}")
    np.testing.assert_allclose([*named.direction, named.size], [0, -1, 0, 600], atol=1e-9)

    before = seen(window)
    picker.light([(face, "#F08C00")])
    assert differs(seen(window), before).mean() > 0.02

"""Stop at contact."""

from math import asin, atan2, degrees, hypot

import pytest

from stepmotion.core.checks.clash.live import LiveChecker
from support.clashes import check, move, moved, scene, together
from support.solids import box

FLOOR = box((-10, -10, -20), (1100, 30, 0))


def slide(document, start, end):
    return lambda share: moved(document, a=move((start + share * (end - start), 0, 0)))


def test_a_long_drag_stops_at_a_foil_and_can_only_leave_it(tmp_path):
    foil, wall = box((700, 0, 0), (700.05, 9, 9)), box((900, 0, 0), (950, 9, 9))
    document = scene(tmp_path, a=box((-0.05, 2, 0), (0, 4, 4)), floor=FLOOR, wall=wall, foil=foil)
    live = LiveChecker(document)
    contact = live.first_contact(slide(document, 0, 1000))
    at = 1000 * contact.share
    assert (at, contact.pairs) == (pytest.approx(700, abs=0.002), ((0, 3),))
    found = check(document, slide(document, 0, 1000)(contact.share))
    assert (found.clashes, found.undecided) == ({}, ())
    assert live.first_contact(slide(document, at, at + 5)).share == pytest.approx(0, abs=1e-3)
    assert live.first_contact(slide(document, at, 0)) is None


def test_fins_on_thick_parts_meet(tmp_path):
    ours = together(box((0, 0, 0), (40, 40, 40)), box((0, 10, 40), (0.1, 12, 46)))
    theirs = together(box((100, 0, 50), (140, 40, 90)), box((123, 10, 44), (123.1, 12, 50)))
    document = scene(tmp_path, a=ours, b=theirs)
    assert 333 * LiveChecker(document).first_contact(slide(document, 0, 333)).share == pytest.approx(122.9, abs=0.002)


def test_a_part_that_slides_in_a_track_stops_at_its_end(tmp_path):
    document = scene(tmp_path, a=box((-5, 0, 0), (0, 5, 5)), track=together(FLOOR, box((300, 0, 0), (301, 9, 9))))
    assert 900 * LiveChecker(document).first_contact(slide(document, 0, 900)).share == pytest.approx(300, abs=0.01)


@pytest.mark.parametrize("turn", [90, 360, 720, 3600])
def test_whole_turns_do_not_hide_a_post(tmp_path, turn):
    document = scene(tmp_path, a=box((0, -1, 0), (30, 1, 2)), post=box((18, 14, 0), (20, 16, 2)))
    contact = LiveChecker(document).first_contact(lambda share: moved(document, a=move(degrees=turn * share)))
    assert turn * contact.share == pytest.approx(degrees(atan2(14, 20) - asin(1 / hypot(20, 14))), abs=0.005)


def test_a_pair_that_clashes_at_the_start_does_not_stop_the_drag(tmp_path):
    document = scene(tmp_path, a=box((0, 0, 0), (5, 5, 5)), b=box((3, 0, 0), (20, 5, 5)))
    assert LiveChecker(document).first_contact(slide(document, 0, 50)) is None

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepmotion.core.clips.curves import Curve, Pieces
from stepmotion.core.clips.easing import Knot, eased_track

EASES = st.sampled_from(["smooth", "through", "through", "linear", "hold"])
STEPS = st.lists(st.tuples(st.floats(0.05, 3), st.integers(-200, 200), EASES), min_size=1, max_size=6)


def knots_of(steps):
    times = np.cumsum([step[0] for step in steps])
    return [Knot(time, value, ease) for time, (_, value, ease) in zip(times, steps, strict=True)]


def test_the_smooth_ease_and_its_rates_are_the_quintic():
    curve = eased_track([Knot(1, 10, "smooth"), Knot(3, 90, "smooth")])
    u = 0.3
    shares = 10 * u**3 - 15 * u**4 + 6 * u**5, 30 * u**2 - 60 * u**3 + 30 * u**4, 60 * u - 180 * u**2 + 120 * u**3
    assert curve.derivatives(1 + 2 * u)[:, 0] == pytest.approx([10 + 80 * shares[0], 40 * shares[1], 20 * shares[2]])


def test_a_key_that_is_passed_through_halfway_leaves_one_smooth_move():
    whole = eased_track([Knot(0, 0, "smooth"), Knot(2, 100, "smooth")])
    passed = eased_track([Knot(0, 0, "smooth"), Knot(1, 50, "through"), Knot(2, 100, "smooth")])
    for time in (0.3, 1, 1.6):
        assert passed.derivatives(time) == pytest.approx(whole.derivatives(time), abs=1e-9)


def test_a_key_that_is_passed_through_takes_the_speed_of_a_steady_move_after_it():
    curve = eased_track([Knot(0, 0, "smooth"), Knot(1, 30, "through"), Knot(3, 110, "linear")])
    assert [curve.derivatives(1, before=side)[1, 0] for side in (True, False)] == pytest.approx([40, 40])


def test_a_cycle_runs_on_from_its_last_key_into_its_first():
    curve = eased_track([Knot(0, 0, "through"), Knot(1, 100, "through"), Knot(2, 360, "through")], is_cycle=True)
    assert curve.derivatives(0)[1] == pytest.approx(curve.derivatives(2, before=True)[1])
    assert curve.derivatives(0)[1] > 100


@given(STEPS, st.booleans())
def test_a_track_meets_its_keys_and_never_turns_back_between_two(steps, is_cycle):
    knots = knots_of(steps)
    curve = eased_track(knots, is_cycle)
    assert [curve.at(one.time_s)[0] for one in knots] == [one.value for one in knots]
    for start, end in pairwise(knots):
        values = [curve.at(time)[0] for time in np.linspace(start.time_s, end.time_s, 30)]
        assert (np.diff(values) * np.sign(end.value - start.value) >= -1e-9).all()


@given(STEPS, STEPS, st.floats(0, 1), st.floats(0, 1))
def test_stacked_tracks_keep_their_values_and_stay_inside_their_hulls(one, other, first, second):
    tracks = [eased_track(knots_of(steps)) for steps in (one, other)]
    curve = Curve.stacked(tracks)
    edges = np.append(0, curve.keys_s)
    starts, ends = (edges[:-1] + share * np.diff(edges) for share in sorted((0.99 * first, 0.99 * second)))
    hulls = curve.hulls(Pieces(starts, ends))
    for piece, time in enumerate(starts + 0.37 * (ends - starts)):
        exact = np.hstack([track.derivatives(time) for track in tracks])
        assert curve.derivatives(time) == pytest.approx(exact, rel=1e-7, abs=1e-6)
        for hull, value in zip(hulls, exact, strict=True):
            assert (hull[piece].min(axis=0) - 1e-6 <= value).all() and (value <= hull[piece].max(axis=0) + 1e-6).all()

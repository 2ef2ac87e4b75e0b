import math

import pytest

from stepmotion.base.wording import figure


@pytest.mark.parametrize(
    ("value", "unlike", "text"),
    [
        (29.814239, None, "29.81"),
        (360.0, None, "360"),
        (-0.0, None, "0"),
        (0.00123456, None, "0.001235"),
        (125452.8, None, "125,500"),
        (9999.7, None, "10,000"),
        (math.inf, None, "inf"),
        (0.61234, 0.5, "0.6123"),
        (0.5000123, 0.5, "0.50001"),
        (0.4999991, 0.5, "0.499999"),
        (0.5, 0.5, "0.5"),
    ],
)
def test_a_figure_has_four_digits_unless_more_are_needed_to_tell_it_from_its_limit(value, unlike, text):
    assert figure(value, unlike) == text

import math

import numpy as np
import pytest

from stepmotion.base.quantities import SENSIBLE, is_count, is_number, is_positive


@pytest.mark.parametrize("value", [3, 3.0, np.float32(3), np.int8(3)])
def test_any_kind_of_number_will_do(value):
    assert is_number(value, SENSIBLE) and is_positive(value) and not is_positive(-value)


@pytest.mark.parametrize(
    "value", [True, "3", None, 3j, math.nan, -math.inf, np.float32("inf"), 10**400], ids=lambda v: str(v)[:8]
)
def test_nothing_else_will(value):
    assert not (is_number(value) or is_number(value, SENSIBLE) or is_positive(value) or is_count(value, 0, 9))


def test_a_count_is_whole_and_includes_its_ends():
    assert [is_count(value, 2, 4) for value in (1, 2, 3.0, np.int64(4), 5)] == [False, True, False, True, False]

"""Turned, moved, scaled from 0.1 mm to 10 m and rounded to 3 to 6 decimals, a linkage keeps to its closed form."""

import pytest

from support.random_linkages import CHECKS


@pytest.mark.parametrize("seed", [*range(12), 297])
@pytest.mark.parametrize("check", CHECKS)
def test_against_the_closed_form(check, seed):
    check(seed)

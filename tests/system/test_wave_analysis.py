"""The references and the signal analysis of tools/validate, on inputs whose answer is known."""

import numpy as np
import pytest
from lib.validation.potential_flow import box_response
from lib.validation.waves import low_pass, separate_sea, wave_number

TIME = np.arange(0, 60, 0.02)


def test_three_gauges_separate_a_sea_from_its_reflection():
    rng = np.random.default_rng(1)
    periods, phases = 60 / np.arange(30, 90), rng.uniform(0, 2 * np.pi, (2, 60))
    numbers = np.array([wave_number(period, 0.4) for period in periods])

    def level(x):
        angle = 2 * np.pi * TIME[:, None] / periods
        waves = np.cos(numbers * x - angle + phases[0]) + 0.7 * np.cos(numbers * x + angle + phases[1])
        return 0.4 + 0.005 * waves.sum(axis=1)

    hm0 = 4 * 0.005 * np.sqrt(60 / 2)
    found = separate_sea(TIME, {x: level(x) for x in (3.55, 3.79, 4.2)}, 0.4, 1.4)
    assert found == pytest.approx((hm0, 0.7 * hm0), rel=1e-3)


def test_a_low_pass_leaves_the_slow_part():
    slow = np.sin(4.4 * TIME) + TIME / 60
    assert low_pass(TIME, slow + 0.3 * np.sin(50 * TIME), 3)[150:-150] == pytest.approx(slow[150:-150], abs=0.01)


def test_a_box_rides_a_long_wave_and_if_it_cannot_surge_reflects_a_short_one():
    assert box_response(0.5, 0.1, 0.4, period=10, spring=0) == pytest.approx((1, 1), abs=0.005)
    assert box_response(0.5, 0.1, 0.4, period=0.45, spring=1e9) == pytest.approx(
        (0, 0), abs=0.1
    )  # its pitch passes a little

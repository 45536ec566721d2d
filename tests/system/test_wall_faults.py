"""Faults that SPH walls are known for. test_physics.py has the corner and the slot."""

import numpy as np
import pytest
from harness import WALLS, run, write_case

DP = 0.02

pytestmark = pytest.mark.slow


def fluid_points(result, number):
    frame = result.frame(number)
    return frame["Points"][frame["Part type"] == 0][:, [0, 2]]


@pytest.mark.parametrize("walls", WALLS)
def test_a_jet_slides_down_a_sloping_plate_into_a_corner_and_none_gets_through(tmp_path, walls):
    """The plate rises at 30 degrees from the tank's corner, and is no thicker than the tank."""
    along, normal = np.array([np.sqrt(3) / 2, 0.5]), np.array([-0.5, np.sqrt(3) / 2])
    base = -normal * 1.5 * DP
    case = write_case(
        tmp_path,
        f"""dimensions = 2; deltap = {DP}; time = {{ end = 0.3; }};
        output = {{ frames_every = 0.01; fields = ["type", "id"]; }};
        geometry = (
          {{ role = "wall"; shape = "tank"; min = [0, 0]; max = [0.8, 1]; }},
          {{ role = "wall"; shape = "cylinder"; base = {base.tolist()}; top = {(base + along).tolist()};
             radius = {1.5 * DP}; }},
          {{ role = "fluid"; shape = "box"; min = [0.3, 0.4]; max = [0.42, 0.9]; velocity = [0, -5]; }} );""",
    )
    result = run(case, tmp_path / "run", *WALLS[walls])
    assert result.summary["particles"]["lost"] == 0
    points = np.concatenate([fluid_points(result, number) for number in range(len(result.frame_paths()))])
    assert -DP < (points @ normal).min() < DP
    assert -DP / 2 < points[:, 0].min() < DP


@pytest.mark.parametrize("walls", WALLS)
def test_water_is_calm_in_a_tank_of_any_length(tmp_path, walls):
    """Ten tanks side by side, whose lengths and places step by a tenth of a spacing."""
    shapes = [
        f'{{ role = "{role}"; shape = "{shape}"; min = [{left}, 0]; max = [{left + 0.2 + k * DP / 10}, {top}]; }}'
        for k in range(10)
        for left in [k * (0.4 + 0.3 * DP)]
        for role, shape, top in (("wall", "tank", 0.2), ("fluid", "box", 0.12))
    ]
    text = f"dimensions = 2; deltap = {DP}; time = {{ end = 1; }};"
    result = run(
        write_case(tmp_path, f"{text} geometry = ({', '.join(shapes)});"), tmp_path / "run", "--nosave", *WALLS[walls]
    )
    assert result.summary["particles"]["lost"] == 0
    assert np.linalg.norm(result.frame()["Velocity"], axis=1).max() < 0.2 * np.sqrt(9.81 * 0.12)
    assert 0 < fluid_points(result, -1)[:, 1].min() < fluid_points(result, -1)[:, 1].max() < 0.12 + DP


def test_a_shape_that_overlaps_the_water_is_carved_out_of_it(tmp_path):
    case = write_case(
        tmp_path,
        f"""dimensions = 2; deltap = {DP}; time = {{ end = 0.2; }};
        geometry = ( {{ role = "wall"; shape = "tank"; min = [0, 0]; max = [0.6, 0.5]; }},
                     {{ role = "fluid"; shape = "box"; min = [0, 0]; max = [0.6, 0.3]; }},
                     {{ role = "wall"; shape = "sphere"; center = [0.307, 0.153]; radius = 0.08; }} );""",
    )
    result = run(case, tmp_path / "run", "--set=output.frames_every=0")
    assert np.linalg.norm(fluid_points(result, 0) - [0.307, 0.153], axis=1).min() > 0.08
    assert len(result.frame()["Points"]) == len(result.frame(0)["Points"])
    assert np.linalg.norm(result.frame()["Velocity"], axis=1).max() < 0.1 * np.sqrt(9.81 * 0.3)

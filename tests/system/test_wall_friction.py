"""The drag of a smooth bed on a current whose boundary layer the particles do not resolve."""

import harness
import numpy as np
import pytest

CURRENT = """
dimensions = 2;
deltap = {spacing};
gravity = [0.0, -9.81];
domain = {{ periodic = ["x"]; }};
time = {{ end = 100; }};
fluids = ( {{ name = "water"; density = 1000; kinematic_viscosity = 1e-6; }} );
geometry = (
  {{ name = "bed"; role = "wall"; shape = "tank"; min = [0, 0]; max = [{size}, {size}]; open = ["x-", "x+", "z+"]; }},
  {{ name = "water"; role = "fluid"; shape = "box"; min = [0, 0]; max = [{size}, {size}]; velocity = [{speed}, 0.0]; }}
);
output = {{ series_every = 0; }};
"""


# The layer's thickness in wall units, from a laboratory flume to a river.
@pytest.mark.parametrize("thickness", [3e2, 3e3, 1e5])
def test_the_stress_on_a_smooth_bed_follows_the_logarithmic_law(tmp_path, thickness):
    friction_velocity = 0.05
    spacing = thickness * 1e-6 / friction_velocity
    heights = (np.arange(10_000) + 0.5) / 10_000 * thickness
    speed = friction_velocity * np.mean(np.log(heights) / 0.41 + 5.2)
    size = 12 * spacing
    case = harness.write_case(tmp_path, CURRENT.format(spacing=spacing, size=size, speed=speed))
    # At the start, the particles lie evenly over the bed's, so the pressure has no part along it.
    force = harness.run(case, tmp_path / "run", "--maxiter=1").series("forces")["bed.fx"][0]
    assert force / size == pytest.approx(1000 * friction_velocity**2, rel=0.04)

"""A floating body's face that is seated on another solid has the uplift of the water film between them."""

import harness
import numpy as np
import pytest
from parallel_cases import Runner, assert_same_result

pytestmark = pytest.mark.slow

WEIGHT = 1000 * 9.81


def pond(solids, end, water="max = [0.8, 0.4];"):
    return f"""
dimensions = 2; deltap = 0.02; time = {{ end = {end}; }}; output = {{ frames_every = 0; series_every = 0.005; }};
geometry = (
  {{ name = "tank"; role = "wall"; shape = "tank"; min = [0, 0]; max = [0.8, 0.7]; open = ["z+"]; }},
  {{ role = "fluid"; shape = "box"; min = [0, 0]; {water} }},
  {solids}
);
"""


def block(more, top=0.1):
    return f'{{ name = "block"; role = "floating"; shape = "box"; min = [0.3, 0]; max = [0.5, {top}]; {more} }}'


def late(run, file, column):
    values = run.series(file)[column]
    return np.mean(values[len(values) // 2 :])


def test_a_block_on_the_bed_has_its_buoyancy_and_the_bed_bears_the_film(tmp_path):
    run = Runner(tmp_path, pond(block("density = 2400;"), end=0.3))()
    assert late(run, "forces", "block.fz") == pytest.approx(WEIGHT * 0.02, rel=0.03)
    assert late(run, "bodies", "block.contact_fz") == pytest.approx(1.4 * WEIGHT * 0.02, rel=0.03)
    assert late(run, "forces", "tank.fz") == pytest.approx(-WEIGHT * 0.8 * 0.4, rel=0.01)


def test_a_block_in_three_dimensions_has_its_buoyancy(tmp_path):
    text = """deltap = 0.02; time = { end = 0.1; }; output = { frames_every = 0; series_every = 0.005; };
geometry = (
  { role = "wall"; shape = "tank"; min = [0, 0, 0]; max = [0.32, 0.32, 0.3]; open = ["z+"]; },
  { role = "fluid"; shape = "box"; min = [0, 0, 0]; max = [0.32, 0.32, 0.2]; },
  { name = "block"; role = "floating"; shape = "box"; min = [0.1, 0.1, 0]; max = [0.22, 0.22, 0.1]; density = 2400; }
);"""
    assert late(Runner(tmp_path, text)(), "forces", "block.fz") == pytest.approx(WEIGHT * 0.12**2 * 0.1, rel=0.05)


def test_a_caisson_with_a_dry_side_has_half_of_the_uplift(tmp_path):
    run = Runner(tmp_path, pond(block("density = 2400;", top=0.5), end=0.3, water="max = [0.3, 0.4];"))()
    assert late(run, "forces", "block.fz") == pytest.approx(WEIGHT * 0.4 * 0.2 / 2, rel=0.1)


def test_a_seat_that_no_water_reaches_has_none(tmp_path):
    wall = '{ role = "wall"; shape = "box"; min = [0.1, 0]; max = [0.18, 0.6]; }, '
    run = Runner(tmp_path, pond(wall + block("density = 100;"), end=0.1, water="max = [0.1, 0.4];"))()
    assert not any(run.series("forces")["block.fz"])


@pytest.mark.parametrize(("density", "top", "depth"), [(200, 0.1, 0.4), (150, 0.2, 0.14)])
def test_a_light_body_leaves_the_bed_and_floats(tmp_path, density, top, depth):
    text = pond(block(f'density = {density}; free = ["z"];', top), end=2, water=f"max = [0.8, {depth}];")
    draught = density / 1000 * top
    level = depth + 0.2 * (draught - min(top, depth)) / 0.8
    assert late(Runner(tmp_path, text)(), "bodies", "block.z") == pytest.approx(level - draught + top / 2, abs=0.02)


@pytest.mark.parametrize("backend", ["cpu", "mock"])
def test_a_body_lifts_with_the_same_bits_on_any_ranks_and_over_a_resume(tmp_path, backend):
    runner = Runner(
        tmp_path, pond(block("density = 100;"), end=0.12, water="max = [0.8, 0.16];"), "--linearization=zyx"
    )
    whole = runner(backend=backend)
    assert whole.series("bodies")["block.z"][-1] > 0.08
    assert_same_result(runner("--split=x", ranks=3, backend=backend), whole)
    half = runner("--tend=0.08", backend=backend)
    resumed = harness.resume(half.folder, "--tend=0.12", backend=backend)
    assert (resumed.hash, resumed.series_texts()) == (whole.hash, whole.series_texts())

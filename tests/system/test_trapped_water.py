"""Water between solids that close escapes, or is removed and counted. Water that has room stays."""

import harness
import numpy as np
import pytest
from parallel_cases import Runner, assert_same_result

pytestmark = pytest.mark.slow

DP = 0.02
WEIGHT = 1000 * 9.81


def pond(*solids, end, length=1.2, depth=0.4):
    return f"""
dimensions = 2; deltap = {DP}; time = {{ end = {end}; }}; output = {{ frames_every = 0; series_every = 0.002; }};
geometry = (
  {{ role = "wall"; shape = "tank"; min = [0, 0]; max = [{length}, 0.6]; open = ["z+"]; }},
  {{ role = "fluid"; shape = "box"; min = [0, 0]; max = [{length}, {depth}]; }},
  {",".join(solids)}
);
"""


def driven(name, low, high, velocity, end):
    return f"""{{ name = "{name}"; role = "wall"; shape = "box"; min = {low}; max = {high};
                  motion = {{ type = "constant"; velocity = {velocity}; end = {end}; ramp = 0.2; }}; }}"""


GATE = pond(driven("gate", [0.5, 0.2], [0.7, 0.8], [0, -0.2], 1.2), end=2)
LOW_GATE = pond(driven("gate", [0.2, 0.04], [0.4, 0.8], [0, -0.2], 0.4), end=0.4, length=0.6, depth=0.12)

GATE_3D = f"""
deltap = {DP}; time = {{ end = 0.5; }}; output = {{ frames_every = 0; series_every = 0.002; }};
domain = {{ periodic = ["y"]; }};
geometry = (
  {{ role = "wall"; shape = "tank"; min = [0, 0, 0]; max = [0.4, 0.2, 0.3]; open = ["y-", "y+", "z+"]; }},
  {{ role = "fluid"; shape = "box"; min = [0, 0, 0]; max = [0.4, 0.2, 0.16]; }},
  {driven("gate", [0.12, 0, 0.04], [0.28, 0.2, 0.3], [0, 0, -0.2], 0.4)}
);
"""


def trapped(run):
    """The count, once it is known to agree with the frames and the log."""
    counts = run.summary["particles"]
    assert counts["lost"] == 0 and not run.warning_kinds
    assert np.count_nonzero(run.frame()["Part type"] == 0) == counts["fluid"] - counts["trapped"]
    lines = [line for line in (run.folder / "log.txt").read_text().splitlines() if "had trapped" in line]
    assert [f"Removed {counts['trapped']} particle" in line for line in lines] == [True] * (counts["trapped"] > 0)
    return counts["trapped"]


def water_within(run, low, high):
    frame = run.frame()
    points = frame["Points"][frame["Part type"] == 0][:, [0, 2]]
    return np.count_nonzero(((points > low) & (points < high)).all(axis=1))


def test_a_gate_seats_on_the_bed_with_no_more_than_the_hydrostatic_uplift(tmp_path):
    run = Runner(tmp_path, GATE)()
    time, uplift = (np.array(run.series("forces")[name]) for name in ("time", "gate.fz"))
    assert 0 < trapped(run) <= 10 and water_within(run, [0.5, -1], [0.7, 1]) == 0
    assert uplift.min() > -400 and uplift.max() < 1200  # the water that is squeezed out adds to the 860 N/m
    assert np.abs(uplift[time > 1.4]).max() < 20  # no water is left to lift it
    assert run.frame()["Pressure"].max() < 1.2 * WEIGHT * 0.48


def test_the_loads_of_a_gate_in_three_dimensions_stay_hydrostatic(tmp_path):
    run = Runner(tmp_path, GATE_3D)()
    uplift = np.array(run.series("forces")["gate.fz"]) / (WEIGHT * 0.18 * 0.16 * 0.2)
    assert 0 < trapped(run) <= 80 and water_within(run, [0.12, -1], [0.28, 1]) == 0
    assert np.abs(uplift).max() < 2 and abs(uplift[-1]) < 0.05


def test_a_block_that_is_barely_heavier_than_water_does_not_ride_on_the_last_layer(tmp_path):
    block = (
        '{ name = "block"; role = "floating"; shape = "box"; min = [0.2, 0.04]; max = [0.4, 0.14]; density = 1100; }'
    )
    run = Runner(tmp_path, pond(block, end=1.5, length=0.6))()
    assert run.series("bodies")["block.z"][-1] == pytest.approx(0.05, abs=DP / 20)
    assert trapped(run) <= 10 and water_within(run, [0.22, -1], [0.38, 0.05]) == 0
    assert max(run.series("forces")["block.fz"]) < 2 * WEIGHT * 0.2 * 0.1


def test_two_bodies_close_sideways(tmp_path):
    left = driven("left", [0.16, 0.1], [0.26, 0.3], [0.1, 0], 0.6)
    right = driven("right", [0.34, 0.1], [0.44, 0.3], [-0.1, 0], 0.6)
    run = Runner(tmp_path, pond(left, right, end=0.9, length=0.6))()
    push = np.array(run.series("forces")["left.fx"]) / (WEIGHT * 0.2 * 0.2)
    assert 0 < trapped(run) <= 10 and water_within(run, [0.2, 0.11], [0.4, 0.29]) == 0
    assert np.abs(push).max() < 3 and push[-100:].mean() == pytest.approx(1, abs=0.15)


def test_a_gate_that_closes_slowly_on_a_jet_does_not_drain_the_reservoir(tmp_path):
    reservoir = '{ role = "fluid"; shape = "box"; min = [0, 0]; max = [0.3, 0.5]; }'
    text = pond(reservoir, driven("gate", [0.3, 0.02], [0.5, 0.8], [0, -0.01], 2.2), end=2.3, depth=0.1)
    assert trapped(Runner(tmp_path, text)()) <= 10


ROOMY = {
    "still slot": driven("solid", [0.2, 0.04], [0.4, 0.8], [0, -0.1], 0.4),
    "sliding over a slot": driven("solid", [0.1, 0.02], [0.3, 0.2], [0.25, 0], 1),
    "sliding on the bed": driven("solid", [0.1, 0], [0.3, 0.2], [0.25, 0], 1),
    "gate left ajar": driven("solid", [0.2, 0.04], [0.4, 0.8], [0, -0.1], 0.46),
    "foot of a flap": """{ role = "wall"; shape = "box"; min = [0.26, 0.02]; max = [0.34, 0.6];
        motion = { type = "sinusoidal"; angle = 10; pivot = [0.3, 0.02]; period = 2; ramp = 0.5; }; }""",
}


@pytest.mark.parametrize("solid", ROOMY)
def test_water_that_has_room_stays(tmp_path, solid):
    assert trapped(Runner(tmp_path, pond(ROOMY[solid], end=1, length=0.6))()) == 0


def chamber(height, width, velocity, end):
    return f"""
dimensions = 2; deltap = {DP}; time = {{ end = {end + 0.1}; }}; gravity = [0, 0]; fluids = ( {{ sound_speed = 20; }} );
geometry = (
  {{ role = "wall"; shape = "tank"; min = [0, 0]; max = [0.6, {height}]; }},
  {{ role = "fluid"; shape = "box"; min = [0, 0]; max = [{width}, {height}]; }},
  {driven("piston", [width, 0], [width + 0.1, height], [-velocity, 0], end)}
);
"""


@pytest.mark.parametrize("height", [2 * DP, 10 * DP])
def test_a_sealed_piston_feels_the_water_that_it_compresses(tmp_path, height):
    run = Runner(tmp_path, chamber(height, 0.4, 0.02, 0.6))()
    assert trapped(run) == 0
    assert run.series("forces")["piston.fx"][-1] == pytest.approx(1000 * 20**2 * 0.02 * height, rel=0.6)


def test_a_run_that_loses_much_of_its_water_this_way_is_spoiled(tmp_path):
    run = Runner(tmp_path, chamber(0.4, DP, 0.1, 0.4))(status=4)
    assert "was trapped between closing solids" in run.stderr and "allow.water_loss" in run.stderr
    assert harness.resume(run.folder, "--set=allow.water_loss=true").summary["particles"]["trapped"] > 2


@pytest.mark.parametrize("backend", ["cpu", "mock"])
def test_the_same_water_goes_on_any_ranks_and_over_a_resume(tmp_path, backend):
    runner = Runner(tmp_path, LOW_GATE, "--linearization=zyx", "--set=output.dissipation=true")
    whole = runner(backend=backend)
    assert_same_result(runner("--split=x", ranks=3, backend=backend), whole)
    mass = whole.series("energy")["mass"]
    first_loss = whole.series("energy")["time"][np.flatnonzero(np.diff(mass))[0] + 1]
    half = runner(f"--tend={first_loss}", backend=backend)
    assert 0 < half.summary["particles"]["trapped"] <= whole.summary["particles"]["trapped"]
    resumed = harness.resume(half.folder, "--tend=0.4", backend=backend)
    assert (resumed.hash, resumed.series_texts()) == (whole.hash, whole.series_texts())
    assert resumed.summary["particles"] == whole.summary["particles"]

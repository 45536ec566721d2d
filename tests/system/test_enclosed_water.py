"""Water that no air reaches: under suction in a closed tube, in a vessel that it fills, and in a pocket."""

import harness
import numpy as np
import pytest
from parallel_cases import assert_same_result
from shape_files import case_of

TOP = "dimensions = 2; deltap = 0.02; output = { frames_every = 0; series_every = 0.005; };"
BOX = 'name = "box"; role = "wall"; shape = "tank"; min = [0, 0]; max = [0.6, 0.4];'
WATER = 'role = "fluid"; shape = "box"; min = [0, 0]; max = [0.6, 0.4];'
DISC = 'role = "wall"; shape = "sphere"; center = [0.21, 0.193]; radius = 0.1;'
ROLL = 'motion = { type = "sinusoidal"; angle = 20; period = 1; pivot = [0.3, 0.2]; ramp = 0.3; };'
OIL = 'fluids = ( { name = "water"; }, { name = "oil"; density = 800; sound_speed = 20; } );'
BAROMETER = [
    'role = "wall"; shape = "tank"; min = [0, 0]; max = [0.6, 0.8]; open = ["z+"];',
    'role = "fluid"; shape = "box"; min = [0, 0]; max = [0.6, 0.2];',
    'role = "wall"; shape = "box"; min = [0.14, 0.1]; max = [0.46, 0.76];',
    'role = "fluid"; shape = "box"; min = [0.2, 0.1]; max = [0.4, 0.7]; pressure = "9810 * (0.2 - z)";',
]


def probed(tmp_path, shapes, position, top=""):
    return case_of(tmp_path, *shapes, top=f'{TOP} {top} probes = ( {{ name = "p"; position = {position}; }} );')


def late_pressure(job):
    pressure = np.array(job.series("probes")["p.p"])
    return pressure[len(pressure) // 2 :]


@pytest.mark.slow
@pytest.mark.parametrize("viscosity", [1e-6, 0.01])
def test_a_liquid_hangs_quietly_in_a_closed_tube(tmp_path, viscosity):
    case = probed(tmp_path, BAROMETER, [0.3, 0.6], f"fluids = ( {{ kinematic_viscosity = {viscosity}; }} );")
    pressure = late_pressure(harness.run(case, tmp_path / "run", "--tend=3"))
    assert pressure.mean() == pytest.approx(-9810 * 0.4, rel=0.02)
    assert pressure.std() < 0.1 * 9810 * 0.4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("shapes", "top", "density"),
    [
        ([BOX, WATER, DISC], "", 1000),
        ([BOX + ROLL, WATER], "", 1000),
        ([BOX, WATER, WATER.replace("[0, 0]", "[0, 0.2]") + 'fluid = "oil";', DISC.replace("0.21", "0.15")], OIL, 800),
    ],
    ids=["around a disc", "rolled", "two fluids"],
)
def test_a_full_vessel_keeps_its_pressure(tmp_path, shapes, top, density):
    job = harness.run(probed(tmp_path, shapes, [0.3 if len(shapes) == 2 else 0.5, 0.2], top), tmp_path / "run")
    assert late_pressure(job).mean() == pytest.approx(density * 9.81 * 0.2, rel=0.03)


def test_a_piston_still_compresses_a_full_vessel(tmp_path):
    piston = 'role = "wall"; shape = "box"; min = [0, 0]; max = [0.1, 0.4];'
    stroke = 'motion = { type = "constant"; velocity = [0.01, 0]; end = 0.2; };'
    top = "gravity = [0, 0]; fluids = ( { sound_speed = 20; } );"
    job = harness.run(probed(tmp_path, [BOX, WATER, piston + stroke], [0.3, 0.2], top), tmp_path / "run", "--tend=0.6")
    assert late_pressure(job).mean() == pytest.approx(1000 * 20**2 * 0.002 / 0.5, rel=0.2)


def test_a_particle_in_a_pocket_comes_to_rest(tmp_path):
    rock = 'role = "wall"; shape = "box"; min = [0, 0]; max = [0.6, 0.2];'
    pocket = 'role = "fluid"; shape = "box"; min = [0.3, 0.1]; max = [0.32, 0.12]; velocity = [0.2, 0.1];'
    job = harness.run(probed(tmp_path, [BOX, WATER.replace("0.4", "0.3"), rock, pocket], [0.3, 0.25]), tmp_path / "run")
    assert np.abs(job.frame()["Velocity"]).max() < 0.01


@pytest.mark.parametrize("backend", harness.BACKENDS)
def test_a_full_vessel_has_the_same_bits_on_two_ranks_and_over_a_resume(tmp_path, backend):
    case = probed(tmp_path, [BOX, WATER, DISC], [0.5, 0.2])
    options = "--deltap=0.04", "--set=time.repack_steps=0"
    whole = harness.run(case, tmp_path / "whole", *options, "--maxiter=12", backend=backend)
    harness.run(case, tmp_path / "split", *options, "--maxiter=5", backend=backend)
    resumed = harness.resume(tmp_path / "split", "--maxiter=12", ranks=2, backend=backend)
    assert resumed.hash == whole.hash
    assert_same_result(harness.run(case, tmp_path / "pair", *options, "--maxiter=12", ranks=2, backend=backend), whole)

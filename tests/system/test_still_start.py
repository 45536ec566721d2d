"""Water that starts at rest: its pressure under walls, and the repacking that the standard scheme gives it unasked."""

import harness
import numpy as np
import pytest
from shape_files import case_of

TOP = "dimensions = 2; deltap = 0.025;"
TANK = 'role = "wall"; shape = "tank"; min = [0, 0]; max = [0.6, 0.4]; open = ["z+"];'
BANK = 'name = "bank"; role = "wall"; shape = "plane"; point = [0.31, 0]; normal = [-1.3, 1];'
DISC = 'role = "wall"; shape = "sphere"; center = [0.31, 0.11]; radius = 0.06;'
BED = 'role = "wall"; shape = "box"; min = [0, -0.075]; max = [0.6, 0];'
PERIODIC = TOP + 'domain = { min = [0, -0.1]; max = [0.6, 0.5]; periodic = ["x"]; };'
TWO_FLUIDS = TOP + 'fluids = ( { name = "water"; }, { name = "oil"; density = 800; } );'
OIL = 'fluid = "oil";'


def box(role, low, high, more=""):
    return f'role = "{role}"; shape = "box"; min = {list(low)}; max = {list(high)}; {more}'


def water(right=0.6, level=0.2, more=""):
    return box("fluid", (0, 0), (right, level), more)


def culvert(left_level, right_level):
    """Two pools, and between them a passage of two shapes under a wall."""
    return [
        TANK,
        water(0.2, left_level),
        box("fluid", (0.2, 0), (0.3, 0.1)),
        box("fluid", (0.3, 0), (0.4, 0.05)),
        box("fluid", (0.4, 0), (0.6, right_level)),
        box("wall", (0.2, 0.1), (0.4, 0.4)),
        box("wall", (0.3, 0.05), (0.4, 0.1)),
    ]


ROUND_TANK = [
    'role = "fluid"; shape = "sphere"; center = [0, 0.1]; radius = 0.2; where = "z < 0.2";',
    'role = "wall"; shape = "sphere"; center = [0, 0.1]; radius = 0.2; fill = "outside";',
]
FULL_PIPE = [ROUND_TANK[0].replace('where = "z < 0.2";', ""), ROUND_TANK[1]]
STILL = {
    "full pipe": (TOP, FULL_PIPE),
    "bank": (TOP, [TANK, water(), BANK]),
    "round tank": (TOP, ROUND_TANK),
    "periodic": (PERIODIC, [BED, water(), DISC]),
    "two layers": (TWO_FLUIDS, [TANK, water(), box("fluid", (0, 0.2), (0.6, 0.3), OIL), BANK]),
    "culvert": (TOP, [*culvert(0.3, 0.3), 'role = "wall"; shape = "sphere"; center = [0, 0]; radius = 0.11;']),
}
LEFT_ALONE = {
    "flat walls": (TOP, [TANK, water()]),
    "dry bank": (TOP, [TANK, water(0.1), box("wall", (0.1, 0), (0.175, 0.4)), BANK.replace("0.31", "0.5")]),
    "stepped": (TOP, [TANK, water(), BANK + "stepped = true;"]),
    "dam break": (TOP, [TANK, water(0.4), BANK]),
    "drop": (TOP, [TANK, box("fluid", (0, 0.05), (0.6, 0.2)), BANK]),
    "wave": (TOP, [TANK, water(level=0.3, more='where = "z < 0.2 + 0.03 * cos(10 * x)";'), BANK]),
    "pressure": (TOP, [TANK, water(more='pressure = "9810 * (0.2 - z) + 10 * x";'), BANK]),
    "current": (PERIODIC, [BED, water(more="velocity = [0.1, 0];"), DISC]),
    "open side": (TOP, [BED, water(), DISC]),
    "tilted gravity": (PERIODIC + "gravity = [0.01, -9.81];", [BED, water(), DISC]),
    "lock exchange": (TWO_FLUIDS, [TANK, water(), water(0.2, more=OIL), BANK]),
    "two levels": (TOP, [*culvert(0.3, 0.2), 'role = "wall"; shape = "sphere"; center = [0, 0]; radius = 0.11;']),
    "classic": (TOP + 'sph = { scheme = "classic"; };', [TANK, water(), BANK]),
}


def start(tmp_path, top, shapes, *options, **settings):
    case = case_of(tmp_path, *shapes, top=top)
    return harness.run(case, tmp_path / "run", "--overwrite", "--maxiter=0", *options, **settings)


@pytest.mark.parametrize("name", [*STILL, *LEFT_ALONE])
def test_only_still_water_on_a_fitted_wall_is_repacked_unasked(tmp_path, name):
    job = start(tmp_path, *{**STILL, **LEFT_ALONE}[name])
    assert ("Repacked in" in job.stdout) == (name in STILL)
    assert "repacking" not in job.warning_kinds


@pytest.mark.slow
def test_water_around_a_half_immersed_disc_stays_still(tmp_path):
    """Twenty particles deep."""
    disc = 'role = "wall"; shape = "sphere"; center = [0.307, 0.293]; radius = 0.13;'
    job = harness.run(case_of(tmp_path, TANK, water(level=0.3), disc, top=TOP), tmp_path / "run", "--deltap=0.015")
    energy, wave_speed = job.series("energy"), np.sqrt(9.81 * 0.3)
    assert np.sqrt(2 * max(energy["kinetic"]) / energy["mass"][0]) < 0.003 * wave_speed
    assert np.linalg.norm(job.frame()["Velocity"], axis=1).max() < 0.03 * wave_speed


def test_no_steps_of_repacking_leave_the_particles_of_the_preview(tmp_path):
    job = start(tmp_path, *STILL["bank"], "--set=time.repack_steps=0")
    assert "Repacked" not in job.stdout
    assert job.hash == harness.preview(tmp_path / "case.cfg").hash


@pytest.mark.parametrize("name", ["periodic", "open side"])
def test_all_ranks_decide_alike(tmp_path, name):
    case = {**STILL, **LEFT_ALONE}[name]
    alone = start(tmp_path, *case).hash
    assert start(tmp_path, *case, ranks=2).hash == alone


def test_a_resumed_run_is_not_repacked_again(tmp_path):
    case = case_of(tmp_path, *STILL["bank"][1], top=TOP)
    whole = harness.run(case, tmp_path / "whole", "--maxiter=20")
    harness.run(case, tmp_path / "split", "--maxiter=0")
    assert harness.resume(tmp_path / "split", "--maxiter=20").hash == whole.hash


def heads(tmp_path, shapes):
    """The x of each fluid particle, and the level that its pressure stands for."""
    frame = harness.preview(case_of(tmp_path, *shapes, top=TOP)).frame()
    is_fluid = frame["Part type"] == 0
    x, _, z = frame["Points"][is_fluid].T
    return x, z + frame["Pressure"][is_fluid] / 9810


@pytest.mark.parametrize(
    ("shapes", "level"), [(ROUND_TANK, 0.2), (FULL_PIPE, 0.3), (culvert(0.3, 0.3), 0.3), ([TANK, water(), DISC], 0.2)]
)
def test_water_under_a_wall_has_the_pressure_of_the_free_surface(tmp_path, shapes, level):
    assert np.abs(heads(tmp_path, shapes)[1] - level).max() < 0.002


def test_sealed_water_keeps_its_own_level(tmp_path):
    walls = [box("wall", (0.225, 0), (0.3, 0.4)), box("wall", (0.3, 0.1), (0.6, 0.175))]
    x, head = heads(tmp_path, [TANK, water(0.3, 0.35), box("fluid", (0.3, 0), (0.6, 0.1)), *walls])
    assert np.abs(head - np.where(x < 0.3, 0.35, 0.1)).max() < 0.002

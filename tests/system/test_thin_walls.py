"""Walls and bodies that are too thin for the lattice. tests/geometry/thin_test.c has their sites and masses."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import SCHEMES, Run, plan, preview, resume, run, write_case
from shape_files import case_of
from test_probes import take_in

pytestmark = pytest.mark.slow

DP, G, SEED = 0.02, 9.81, 1
TANK = '{ role = "wall"; shape = "tank"; min = [0, 0]; max = [0.8, 0.6]; open = ["z+"]; }'
POOL = '{ role = "fluid"; shape = "box"; min = [0, 0]; max = [0.8, 0.4]; }'
COLUMN = '{ role = "fluid"; shape = "box"; min = [0, 0]; max = [0.3, 0.4]; }'
BEHIND = 'volumes = ({ name = "dry"; min = [0.45, -1]; max = [2, 2]; });'


def case_2d(folder: Path, end: float, *shapes: str, more: str = "") -> Path:
    listed = ", ".join([TANK, *shapes])
    return write_case(
        folder, f"dimensions = 2; deltap = {DP}; time = {{ end = {end}; }}; geometry = ({listed}); {more}"
    )


def plate(role: str, angle: float) -> str:
    """A quarter of a spacing thick, under the pool's surface."""
    return f"""{{ name = "plate"; {role} shape = "box"; min = [0.25, 0.203]; max = [0.55, 0.208];
                 rotate = {angle}; pivot = [0.4, 0.2]; }}"""


def late(result: Run, series: str, column: str) -> np.ndarray:
    values = result.series(series)
    return np.array(values[column])[np.array(values["time"]) > values["time"][-1] / 2]


@pytest.mark.parametrize(
    ("shape", "scheme"),
    [
        ('shape = "box"; min = [0.3, -0.05]; max = [0.306, 0.6]; rotate = -10; pivot = [0.3, 0];', "standard"),
        ('shape = "box"; min = [0.3, -0.05]; max = [0.306, 0.6]; rotate = -10; pivot = [0.3, 0];', "classic"),
        ('shape = "mesh"; file = "sheet.obj"; thickness = 0.01;', "standard"),
    ],
)
def test_a_thin_plate_or_sheet_holds_the_water_and_the_log_says_how(tmp_path: Path, shape: str, scheme: str) -> None:
    (tmp_path / "sheet.obj").write_text("v 0.3 -1 -0.05\nv 0.3 1 -0.05\nv 0.41 1 0.6\nv 0.41 -1 0.6\nf 1 2 3 4\n")
    case = case_2d(tmp_path, 0.6, COLUMN, f'{{ name = "plate"; role = "wall"; {shape} }}', more=BEHIND)
    result = run(case, tmp_path / "run", "--nosave", *SCHEMES[scheme])
    assert max(result.series("flows")["dry.volume"]) == 0
    assert result.stdout.count('Thin wall: shape "plate" is as thin as 0.0') == 1
    assert "on its dry side" in result.stdout
    assert not result.warning_kinds


def test_a_thin_pipe_stays_empty_and_has_its_buoyancy(tmp_path: Path) -> None:
    pipe = '{ name = "pipe"; role = "wall"; shape = "sphere"; center = [0.4, 0.2]; radius = 0.15; }'
    bore = '{ role = "void"; shape = "sphere"; center = [0.4, 0.2]; radius = 0.143; }'
    inside = 'volumes = ({ name = "dry"; min = [0.3, 0.1]; max = [0.5, 0.3]; });'
    result = run(case_2d(tmp_path, 0.4, POOL, pipe, bore, more=inside), tmp_path / "run", "--nosave")
    assert max(result.series("flows")["dry.volume"]) == 0
    assert late(result, "forces", "pipe.fz").mean() == pytest.approx(1000 * G * np.pi * 0.15**2, rel=0.01)


@pytest.mark.parametrize(("scheme", "tolerance"), [("standard", 0.015), ("classic", 0.04)])
def test_an_empty_caisson_has_its_uplift_from_the_start(tmp_path: Path, scheme: str, tolerance: float) -> None:
    caisson = '{ name = "caisson"; role = "wall"; shape = "box"; min = [0.2, 0.16]; max = [0.6, 0.5]; }'
    hold = '{ role = "void"; shape = "box"; min = [0.26, 0.22]; max = [0.54, 0.6]; }'
    result = run(case_2d(tmp_path, 0.2, POOL, caisson, hold), tmp_path / "run", "--nosave", *SCHEMES[scheme])
    assert result.series("forces")["caisson.fz"] == pytest.approx(
        [1000 * G * 0.4 * 0.24] * len(result.series("forces")["time"]), rel=tolerance
    )


def test_a_solid_cylinder_with_cracks_between_its_facets_is_not_thin(tmp_path: Path) -> None:
    """As a CAD program writes it when each facet has its own rounding errors."""
    angles = np.linspace(0, 2 * np.pi, 49)
    near, far = (np.c_[0.5 * np.cos(angles), np.full(49, y), 0.5 * np.sin(angles)] for y in (0.0, 1.0))
    facets = [[near[0], near[k], near[k + 1]] for k in range(1, 47)]
    facets += [[far[0], far[k + 1], far[k]] for k in range(1, 47)]
    facets += [
        corners for k in range(48) for corners in ([near[k], far[k], far[k + 1]], [near[k], far[k + 1], near[k + 1]])
    ]
    vertices = np.reshape(facets, (-1, 3)) + np.random.default_rng(SEED).normal(0, 3e-17, (3 * len(facets), 3))
    lines = [f"v {x:.9g} {y:.9g} {z:.9g}" for x, y, z in vertices]
    lines += [f"f {k} {k + 1} {k + 2}" for k in range(1, len(vertices), 3)]
    (tmp_path / "cylinder.obj").write_text("\n".join(lines) + "\n")
    drop = 'role = "fluid"; shape = "sphere"; center = [0, 0.5, 0.8]; radius = 0.1;'
    result = preview(case_of(tmp_path, 'role = "wall"; shape = "mesh"; file = "cylinder.obj";', drop))
    assert "6,320 wall particles" in result.stdout
    assert "Thin wall" not in result.stdout
    assert "thick" not in result.stderr


def test_water_behind_a_thin_plate_does_not_feel_a_dam_break(tmp_path: Path) -> None:
    wall = '{ role = "wall"; shape = "box"; min = [0.6, 0]; max = [0.601, 0.6]; }'
    pond = '{ role = "fluid"; shape = "box"; min = [0.6, 0]; max = [0.8, 0.1]; }'
    probe = 'probes = ({ name = "back"; position = [0.63, 0.03]; }, { name = "front"; position = [0.57, 0.03]; });'
    wet_bed = '{ role = "fluid"; shape = "box"; min = [0, 0]; max = [0.6, 0.04]; }'
    result = run(case_2d(tmp_path, 0.5, wet_bed, COLUMN, pond, wall, more=probe), tmp_path / "run", "--nosave")
    assert "on both sides" in result.stdout
    assert np.ptp(late(result, "probes", "back.p")) < 0.02 * np.ptp(late(result, "probes", "front.p"))


@pytest.mark.parametrize("angle", [0, 30])
def test_a_fixed_plate_under_water_has_its_true_buoyancy(tmp_path: Path, angle: float) -> None:
    """Its particles displace eight times as much."""
    result = run(case_2d(tmp_path, 0.4, POOL, plate('role = "wall";', angle)), tmp_path / "run", "--nosave")
    assert late(result, "forces", "plate.fz").mean() == pytest.approx(
        1000 * G * 0.3 * 0.005, abs=0.025 * 1000 * G * 0.3 * 2 * DP
    )
    assert np.linalg.norm(result.frame()["Velocity"], axis=1).max() < 0.02 * np.sqrt(G * 0.4)


@pytest.mark.parametrize(
    ("density", "scheme", "low", "high"),
    [(500, "standard", 0.002, 0.02), (1000, "standard", -0.002, 0.002), (7800, "classic", -0.1, -0.02)],
)
def test_a_thin_plate_rises_or_sinks_by_its_density(
    tmp_path: Path, density: float, scheme: str, low: float, high: float
) -> None:
    case = case_2d(tmp_path, 0.4, POOL, plate(f'role = "floating"; density = {density};', 20))
    result = run(case, tmp_path / "run", "--nosave", *SCHEMES[scheme])
    assert low < result.series("bodies")["plate.z"][-1] - result.series("bodies")["plate.z"][0] < high


BOAT = """{ name = "boat"; role = "floating"; density = 7800; linear_damping = 400; shape = "box"; min = [0.2, 0.327];
            max = [0.605, 0.55]; }, { role = "void"; shape = "box"; min = [0.205, 0.332]; max = [0.6, 0.6]; }"""


def test_an_open_steel_boat_floats_at_its_true_draught(tmp_path: Path) -> None:
    result = run(case_2d(tmp_path, 2, POOL, BOAT), tmp_path / "run", "--nosave")
    displaced = 7.8 * (0.405 * 0.223 - 0.395 * 0.218)
    level = ((result.frame()["Part type"] == 0).sum() * DP**2 + displaced) / 0.8
    keel = 0.327 + late(result, "bodies", "boat.z").mean() - result.series("bodies")["boat.z"][0]
    assert level - keel == pytest.approx(displaced / 0.405, abs=0.15 * DP)


def test_a_thin_wall_holds_a_lake_and_the_plan_counts_it(tmp_path: Path) -> None:
    dam = '{ role = "wall"; shape = "box"; min = [0.4, -0.1]; max = [0.401, 0.7]; rotate = 20; pivot = [0.4, 0]; }'
    case = case_2d(tmp_path, 1, dam, '{ role = "fluid"; shape = "lake"; level = 0.3; point = 0.1; }')
    frame = preview(case).frame()
    assert 0.3 < frame["Points"][frame["Part type"] == 0][:, 0].max() < 0.4
    assert sum(plan(case)["particles"].values()) == len(frame["Points"])


def test_walls_at_the_edge_of_a_stated_domain_or_period_are_thickened_into_it(tmp_path: Path) -> None:
    floor = 'role = "wall"; shape = "box"; min = [0, -0.002]; max = [1, 0];'
    seam = 'role = "wall"; shape = "box"; min = [0, 0]; max = [0.002, 0.4];'
    water = 'role = "fluid"; shape = "box"; min = [0, 0]; max = [1, 0.2];'
    top = f'dimensions = 2; deltap = {DP}; domain = {{ min = [0, -0.002]; max = [1, 1]; periodic = ["x"]; }};'
    frame = preview(case_of(tmp_path, water, floor, seam, top=top)).frame()
    assert np.bincount(frame["Part type"] == 0).tolist() == [50 * 2 + 2 * 18, 48 * 8]


@pytest.mark.parametrize("scheme", SCHEMES)
def test_thin_bodies_give_the_same_bits_on_any_ranks_and_backend_and_over_a_resume(tmp_path: Path, scheme: str) -> None:
    case = case_2d(tmp_path, 1, POOL, BOAT, plate('role = "floating"; density = 2000;', 20))
    options = ["--nosave", "--set=time.repack_steps=0", *SCHEMES[scheme]]
    whole = run(case, tmp_path / "whole", "--maxiter=40", *options)
    run(case, tmp_path / "split", "--maxiter=20", *options, ranks=3, backend="mock")
    assert resume(tmp_path / "split", "--maxiter=40").hash == whole.hash


@pytest.mark.parametrize("foot", [0, 2 * DP])
def test_a_sheet_pile_has_only_its_true_uplift(tmp_path: Path, foot: float) -> None:
    """On the bed, or clear of it. The water that it carries weighs 145 N/m."""
    pile = f'{{ name = "pile"; role = "wall"; shape = "box"; min = [0.4, {foot}]; max = [0.403, 0.6]; }}'
    result = run(case_2d(tmp_path, 0.2, POOL, pile), tmp_path / "run", "--nosave")
    assert late(result, "forces", "pile.fz").mean() == pytest.approx(1000 * G * 0.003 * 0.36 * (foot > 0), abs=8)


def test_the_energy_budget_closes_while_a_thin_plate_sinks(tmp_path: Path) -> None:
    case = case_2d(tmp_path, 0.12, POOL, plate('role = "floating"; density = 7800;', 70))
    energy = {
        name: np.array(values) for name, values in run(case, tmp_path / "run", "--nosave").series("energy").items()
    }
    of_body = sum(values for name, values in energy.items() if name.startswith("body_"))
    power = energy["dissipation"]
    lost = np.sum(np.diff(energy["time"]) * (power[1:] + power[:-1]) / 2)
    released = energy["body_potential"][0] - energy["body_potential"][-1]
    assert released > 1
    assert (energy["total"] + of_body)[-1] + lost == pytest.approx((energy["total"] + of_body)[0], abs=0.05 * released)


def test_a_plate_on_the_water_gains_no_freeboard(tmp_path: Path) -> None:
    raft = '{ name = "raft"; role = "floating"; density = 500; shape = "box"; min = [0.2, 0.394]; max = [0.6, 0.406]; }'
    result = run(case_2d(tmp_path, 0.3, POOL, raft), tmp_path / "run")
    assert "on its underside" in result.stdout
    frame = result.frame(0)
    assert frame["Points"][abs(frame["Points"][:, 0] - 0.4) < 0.1, 2].max() < 0.406 - 0.4 * DP
    assert late(result, "bodies", "raft.z").mean() == pytest.approx(0.4, abs=0.25 * DP)


def test_a_lining_is_not_thickened_and_the_warning_says_so(tmp_path: Path) -> None:
    lining = '{ role = "wall"; shape = "box"; min = [0, 0.1]; max = [0.004, 0.3]; }'
    assert "A lining on another wall is not thickened" in preview(case_2d(tmp_path, 1, POOL, lining)).stderr


def test_a_run_that_began_without_thickening_goes_on_without_it(tmp_path: Path) -> None:
    """The run of a thick body is given the text of a thin one with the same sites, as the first release wrote it."""
    body = '{ name = "b"; role = "floating"; density = 1050; shape = "box"; min = [0.3, 0.2]; max = [0.5, 0.241]; }'
    case = case_2d(tmp_path, 1, POOL, body)
    whole = run(case, tmp_path / "whole", "--nosave", "--maxiter=30")
    old = run(case, tmp_path / "old", "--nosave", "--maxiter=10").folder
    key, text = 'thin_walls = "thickened";', (old / "case.cfg").read_text()
    assert key in text
    text = text.replace(key, " " * len(key)).replace("[0.5, 0.241]", "[0.5, 0.232]")
    (old / "case.cfg").write_text(text)
    for checkpoint in (old / "checkpoints").iterdir():
        with h5py.File(checkpoint, "r+") as file:
            file["case"][:] = np.frombuffer(text.encode(), "u1")
            checksum = sum(take_in(take_in(0, row), byte) for row, byte in enumerate(text.encode())) % 2**64
            file["case"].attrs.modify("checksum", np.uint64(checksum))
    for steps in 20, 30:
        resumed = resume(old, f"--maxiter={steps}")
        assert "thin_shape" in resumed.warning_kinds
        assert "Thin wall" not in resumed.stdout
    assert resumed.hash == whole.hash
    assert "Thin wall" in run(old / "case.cfg", tmp_path / "new", "--nosave", "--maxiter=1").stdout

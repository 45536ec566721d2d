"""Small flows whose answers are known without Spume."""

import numpy as np
import pytest
from harness import BACKENDS, CLASSIC, METHODS, PROBLEMS, SCHEMES, run, write_case

DP = 0.02
EVERY_METHOD = ["standard", "classic", pytest.param("classic-verlet", marks=pytest.mark.slow)]


def case_2d(folder, geometry, end, extra=""):
    return write_case(
        folder,
        f"dimensions = 2; deltap = {DP}; time = {{ end = {end}; }};\n"
        'fluids = ( { name = "water"; density = 1000; } );\n'
        f"geometry = ( {geometry} );\n{extra}\n",
    )


def tank(width, height):
    return f'{{ name = "tank"; role = "wall"; shape = "tank"; min = [0, 0]; max = [{width}, {height}]; }}'


def box(role, low, high, more=""):
    return f'{{ role = "{role}"; shape = "box"; min = {list(low)}; max = {list(high)}; {more} }}'


def fluid_of(frame):
    fluid = frame["Part type"] == 0
    return {name: values[fluid] for name, values in frame.items()}


def settled(series, column, since):
    return np.mean(np.array(series[column])[np.array(series["time"]) >= since])


@pytest.mark.slow
@pytest.mark.parametrize("method", EVERY_METHOD)
def test_sensors_read_the_hydrostatics_of_a_pool_with_a_step(tmp_path, method):
    step = box("wall", (0.4, 0.0), (0.6, 0.2), 'name = "step";')
    sensors = """
        gauges = ( { name = "deep"; position = [0.2]; }, { name = "at_wall"; position = [0.0]; },
                   { name = "on_step"; position = [0.5]; } );
        probes = ( { name = "inside"; position = [0.2, 0.2]; }, { name = "on_wall"; position = [0.0, 0.1]; },
                   { name = "air"; position = [0.2, 0.63]; } );"""
    case = case_2d(tmp_path, f"{tank(0.6, 0.8)}, {box('fluid', (0, 0), (0.6, 0.6))}, {step}", 1, sensors)
    result = run(case, tmp_path / "run", "--nosave", *METHODS[method])
    gauges, probes, forces = (result.series(name) for name in ("gauges", "probes", "forces"))
    for gauge in ("deep", "at_wall", "on_step"):
        assert settled(gauges, gauge, 0.5) == pytest.approx(0.6, abs=DP / 4)
    assert settled(probes, "inside.p", 0.5) == pytest.approx(9810 * 0.4, rel=0.02)
    assert settled(probes, "on_wall.p", 0.5) == pytest.approx(9810 * 0.5, rel=0.02)
    assert max(probes["air.p"]) == 0 == min(probes["air.p"])
    weight = 9.81 * result.series("energy")["mass"][0]
    assert weight == pytest.approx(9810 * (0.36 - 0.04))
    assert settled(forces, "tank.fz", 0.5) + settled(forces, "step.fz", 0.5) == pytest.approx(-weight, rel=0.01)
    assert settled(forces, "tank.fx", 0.5) + settled(forces, "step.fx", 0.5) == pytest.approx(0, abs=0.01 * weight)
    # The step's corners share their load with the tank, within a support of them.
    assert settled(forces, "step.fx", 0.5) == pytest.approx(9810 * 0.5 * 0.2, rel=0.06)
    assert settled(forces, "step.fz", 0.5) == pytest.approx(-9810 * 0.4 * 0.2, rel=0.06)


def test_the_moment_on_a_tank_is_that_of_the_water_about_its_centroid(tmp_path):
    case = case_2d(
        tmp_path, f"{tank(1, 0.4)}, {box('fluid', (0, 0), (0.3, 0.3))}, {box('wall', (0.3, 0), (0.36, 0.4))}", 1
    )
    forces = run(case, tmp_path / "run", "--nosave").series("forces")
    floor, side = -9810 * 0.3 * 0.3, -9810 * 0.3**2 / 2
    assert settled(forces, "tank.my", 0.5) == pytest.approx((0.1 - 0.2) * side - (0.15 - 0.5) * floor, rel=0.06)


def heights_under_a_ceiling(tmp_path, thickness, scheme):
    """Of a slab of water, 0.3 s after it touched the ceiling at 1 m."""
    ceiling = box("wall", (-0.2, 1.0), (0.6, 1.06))
    floor = box("wall", (-0.2, 0.0), (0.6, 0.06))
    case = case_2d(tmp_path, f"{box('fluid', (0.0, 1 - thickness), (0.4, 1.0))}, {ceiling}, {floor}", 0.3)
    return fluid_of(run(case, tmp_path / "run", "--nosave", *SCHEMES[scheme]).frame())["Points"][:, 2]


@pytest.mark.parametrize(("scheme", "thickness"), [("standard", 2 * DP), ("classic", 5 * DP)])
def test_water_does_not_hang_from_a_ceiling(tmp_path, scheme, thickness):
    height = heights_under_a_ceiling(tmp_path, thickness, scheme)
    assert height.mean() == pytest.approx(1 - thickness / 2 - 9.81 * 0.3**2 / 2, abs=DP / 2)
    assert height.max() < 0.8


def test_suction_holds_a_thick_slab_on_a_ceiling_only_until_air_gets_in(tmp_path):
    height = heights_under_a_ceiling(tmp_path, 5 * DP, "standard")
    assert height.mean() > 0.95 - 9.81 * 0.3**2 / 2 + DP
    assert height.max() < 0.8


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], [CLASSIC, "--artvisc=0.1"]], ids=SCHEMES)
@pytest.mark.parametrize("end", [4, 20])
def test_water_poured_into_a_dry_tank_leaves_no_gap(tmp_path, request, end, options):
    case = case_2d(tmp_path, f"{tank(0.6, 1)}, {box('fluid', (0.1, 0.1), (0.5, 0.4))}", end)
    result = run(case, tmp_path / "run", "--nosave", *options)
    height = np.sort(fluid_of(result.frame())["Points"][:, 2])
    assert np.mean(height[:25]) == pytest.approx(DP / 2, abs=DP / 4)
    if end == 4 and not options:
        request.applymarker(pytest.mark.xfail(reason="A known miss: it still sloshes, and its centre is 0.29 dp high."))
    assert np.mean(height) == pytest.approx(0.1, abs=DP / 4)


@pytest.mark.slow
def test_water_passes_a_slot_four_spacings_wide(tmp_path):
    shelves = f"{box('wall', (0.0, 0.4), (0.16, 0.46))}, {box('wall', (0.24, 0.4), (0.4, 0.46))}"
    case = case_2d(tmp_path, f"{tank(0.4, 1)}, {shelves}, {box('fluid', (0.0, 0.46), (0.4, 0.76))}", 2.5)
    height = fluid_of(run(case, tmp_path / "run", "--nosave").frame())["Points"][:, 2]
    assert np.mean(height < 0.4) > 0.85


@pytest.mark.slow
@pytest.mark.parametrize("method", EVERY_METHOD)
@pytest.mark.parametrize("jet", [(0.2, 0.2), (0.02, 0.02)], ids=["block", "drop"])
def test_a_jet_into_a_corner_stays_in_the_tank(tmp_path, jet, method):
    water = box("fluid", (0.2, 0.2), (0.2 + jet[0], 0.2 + jet[1]), "velocity = [-3.6, -3.6];")
    case = case_2d(tmp_path, f"{tank(0.6, 0.6)}, {water}", 0.6, "output = { frames_every = 0.02; };")
    result = run(case, tmp_path / "run", *METHODS[method])
    assert result.summary["particles"]["lost"] == 0
    for number in range(len(result.frame_paths())):
        points = fluid_of(result.frame(number))["Points"][:, [0, 2]]
        assert np.abs(points - 0.3).max() < 0.3 + DP / 2


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("method", EVERY_METHOD)
def test_a_falling_drop_follows_its_parabola_and_keeps_its_energy(tmp_path, method, backend):
    drop = '{ role = "fluid"; shape = "sphere"; center = [0, 1]; radius = 0.1; velocity = [1, 2]; pressure = 0; }'
    case = case_2d(tmp_path, drop, 0.1, "domain = { min = [-1, 0]; max = [1, 2]; };")
    result = run(case, tmp_path / "run", *METHODS[method], "--set=output.frames_every=0", backend=backend)
    time = result.summary["time"]
    moved = (result.frame(-1)["Points"] - result.frame(0)["Points"]).mean(axis=0)
    assert moved == pytest.approx([time, 0, 2 * time - 9.81 * time**2 / 2], abs=2e-6)
    energy = result.series("energy")
    assert energy["kinetic"][0] == pytest.approx(2.5 * energy["mass"][0])
    assert energy["total"][-1] == pytest.approx(energy["total"][0], rel=2e-4)


@pytest.mark.parametrize("method", EVERY_METHOD)
def test_laminar_viscosity_wears_a_shear_layer_down_at_its_rate(tmp_path, method):
    """Two opposed streams in a periodic box are a square wave, whose k-th harmonic decays as exp(-nu k^2 t)."""
    streams = [
        box("fluid", (0.0, z), (0.2, z + 0.4), f"velocity = [{speed}, 0.0];") for z, speed in ((0, 0.1), (0.4, -0.1))
    ]
    case = case_2d(tmp_path, ", ".join(streams), 0.5, 'gravity = [0, 0]; domain = { periodic = ["x", "z"]; };')
    options = [*METHODS[method], "--set=fluids.water.kinematic_viscosity=0.02"] + ["--artvisc=0"] * (
        method != "standard"
    )
    result = run(case, tmp_path / "run", "--nosave", *options)
    energy = result.series("energy")
    decay = 0.02 * (2 * np.pi / 0.8) ** 2 * energy["time"][-1]
    expected = sum(8 / (np.pi * k) ** 2 * np.exp(-2 * k * k * decay) for k in (1, 3, 5))
    assert energy["kinetic"][-1] / energy["kinetic"][0] == pytest.approx(expected, rel=0.03)


def test_a_case_far_from_the_origin_gives_the_same_flow(tmp_path):
    def energies(x, z):
        shift = f"translate = [{x}, {z}];"
        shapes = f"{tank(0.6, 0.4)[:-1]} {shift} }}, {box('fluid', (0, 0), (0.2, 0.3), shift)}"
        result = run(
            case_2d(tmp_path, shapes, 0.2), tmp_path / f"at{x}", "--nosave", "--set=fluids.water.sound_speed=25"
        )
        return result.series("energy")["kinetic"]

    assert energies(500000.0, 1200.0) == pytest.approx(energies(0.0, 0.0), rel=1e-6)


@pytest.mark.slow
def test_the_benchmark_agrees_with_dualsphysics(tmp_path):
    result = run(
        PROBLEMS / "benchmark.cfg", tmp_path, "--tend=0.025", "--set=output.series_every=0.025", "--debug=no-output"
    )
    assert result.series("energy")["kinetic"][-1] == pytest.approx(1.40003, rel=0.02)
    assert result.summary["fluid_bounds"]["max"][0] == pytest.approx(0.40461, abs=0.005)

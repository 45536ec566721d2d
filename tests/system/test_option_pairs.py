"""Any two values of any two options meet in some row, and every row gives the same bits however it is run."""

import itertools
import random

import harness
import numpy as np
import pytest
from parallel_cases import Runner, assert_same_result, per_rank

MUD = "consistency = 5; flow_index = 0.7; yield_stress = 20; regularization = 0.5;"
OPTIONS = {
    "density_diffusion": ["fourtakas", "none", "colagrossi", "ferrari", "brezzi", "delta-sph"],
    "kernel": ["wendland", "cubic-spline", "quadratic", "gaussian"],
    "walls": ["dummy", "dynamic", "lennard-jones"],
    "filter": ["none", "shepard", "mls"],
    "slip": ["partial", "no-slip", "free-slip"],
    "viscosity": ["kinematic_viscosity = 0.01;", "", MUD],
    "xsph": [0, 0.5],
    "shifting": [0, 1],
    "gradient_correction": ["false", "true"],
    "turbulence": ["none", "sps"],
    "integrator": ["predictor-corrector", "verlet"],
    "air": [False, True],
    "shaken": [False, True],
    "periodic": [False, True],
    "dimensions": [2, 3],
    "body": ["none", "moving", "floating"],
    "zones": [False, True],
    "lists": ["stored", "streamed"],
}
STEPS = 14


def pairs_of(row):
    return set(itertools.combinations(sorted(row.items()), 2))


def all_pairs():
    values = sorted(((name, value) for name in OPTIONS for value in OPTIONS[name]), key=lambda item: item[0])
    return {pair for pair in itertools.combinations(values, 2) if pair[0][0] != pair[1][0]}


def covering_rows():
    """The two longest options take every pair of values. The others are drawn, then mended a missing pair at a time."""
    chance, (first, second, *others) = random.Random(1), OPTIONS
    rows = [
        {first: one, second: other, **{name: chance.choice(OPTIONS[name]) for name in others}}
        for one, other in itertools.product(OPTIONS[first], OPTIONS[second])
    ]
    wanted = all_pairs()
    for _ in range(1000):
        covered = [pairs_of(row) for row in rows]
        if not (missing := wanted.difference(*covered)):
            break
        pair = chance.choice(sorted(missing, key=str))
        choices = []
        for number, row in enumerate(rows):
            mended = {**row, **dict(pair)}
            if (mended[first], mended[second]) == (row[first], row[second]):
                lost = (covered[number] - pairs_of(mended)).difference(*covered[:number], *covered[number + 1 :])
                choices.append((len(lost), chance.random(), number, mended))
        *_, number, rows[number] = min(choices)
    return rows


ROWS = covering_rows()


def runner_for(folder, row):
    """A sheared layer that skids and presses on a bed, so that a few steps hold several rebuilds."""

    def vector(x, y, z):
        return f"[{x}, {y}, {z}]" if row["dimensions"] == 3 else f"[{x}, {z}]"

    def box(bottom, top):
        return f'shape = "box"; min = {vector(0, 0, bottom)}; max = {vector(0.28, 0.1, top)};'

    folder.mkdir(exist_ok=True)
    (folder / "gravity.csv").write_text(f"0,{vector(0, 0, -9.81)[1:-1]}\n0.004,{vector(5, 2, -14)[1:-1]}\n")
    velocity = "velocity = " + vector('"2 + 8 * z"', '"x"', '"-0.5 + 0.3 * sin(22.44 * x)"') + ";"
    air = f'{{ role = "fluid"; fluid = "air"; {box(0.08, 0.14)} {velocity} }},'
    motion = f'motion = {{ type = "constant"; velocity = {vector(1, 0, -0.5)}; }};'
    roles = {"moving": f'role = "wall"; {motion}', "floating": 'role = "floating"; density = 600;'}
    ball = f'name = "ball"; shape = "sphere"; center = {vector(0.15, 0.05, 0.1)}; radius = 0.045;'
    body = f", {{ {ball} {roles[row['body']]} }}" if row["body"] in roles else ""
    spout = f'shape = "box"; min = {vector(0.02, 0.02, 0.16)}; max = {vector(0.06, 0.08, 0.26)}; direction = "z-";'
    inlet = f', {{ name = "spout"; role = "inlet"; fluid = "water"; {spout} velocity = 7; }}'
    beach = f'min = {vector(0.2, 0, 0)}; max = {vector(0.28, 0.1, 0.2)}; direction = "x+"; strength = 50;'
    sph = ("density_diffusion", "kernel", "walls", "filter", "turbulence")
    is_inviscid = not row["viscosity"] and row["turbulence"] == "none"
    slip = "partial" if is_inviscid and row["slip"] == "no-slip" else row["slip"]  # which would be refused
    text = f"""
        dimensions = {row["dimensions"]}; deltap = 0.02; time = {{ end = 1; integrator = "{row["integrator"]}"; }};
        {'gravity_table = "gravity.csv";' * row["shaken"]} {'domain = { periodic = ["x"]; };' * row["periodic"]}
        fluids = ( {'{ name = "air"; density = 1.2; gamma = 1.4; sound_speed = 35; },' * row["air"]}
                   {{ name = "water"; sound_speed = 25; {row["viscosity"]} }} );
        sph = {{ {" ".join(f'{key} = "{row[key]}";' for key in sph)} {"filter_every = 4;" * (row["filter"] != "none")}
                 {" ".join(f"{key} = {row[key]};" for key in ("xsph", "shifting", "gradient_correction"))} }};
        geometry = ( {{ role = "fluid"; fluid = "water"; {box(0, 0.08)} {velocity} }}, {air * row["air"]}
                     {{ name = "bed"; role = "wall"; slip = "{slip}"; {box(-0.06, 0)} }}
                     {body} {inlet * row["zones"]} );
        {f"damping_zones = ( {{ {beach} }} );" * row["zones"]}
        gauges = ( {{ name = "level"; position = {[0.1, 0.05][: row["dimensions"] - 1]}; }} );
        probes = ( {{ name = "bed"; position = {vector(0.15, 0.05, 0)}; }} );
        output = {{ frames_every = 0; series_every = 0.001; extra_fields = ["vorticity", "surface"]; }};"""
    return Runner(folder, text, f"--maxiter={STEPS}", f"--neighbor-lists={row['lists']}")


def assert_same_frames(run, reference):
    assert_same_result(run, reference)
    np.testing.assert_equal(run.frame(), reference.frame())


def check_threads(run, alone):
    assert_same_frames(run("--threads=2", ranks=2), alone)


def check_seven_ranks(run, alone):
    assert_same_frames(run(ranks=7), alone)


def check_resume(run, alone):
    folder = run("--maxiter=7", ranks=2).folder
    resumed = harness.run(run.case, folder, *run.options, "--resume=auto")
    assert "Resuming from" in resumed.stdout
    assert (resumed.hash, resumed.series_texts()) == (alone.hash, alone.series_texts())
    np.testing.assert_equal(resumed.frame(), alone.frame())


def check_mock_gpu(run, alone):
    gpu = run(backend="mock")
    assert_same_frames(run("--debug=nans", backend="mock", ranks=3), gpu)
    for name, tolerance in (("Points", 1e-6), ("Velocity", 1e-4), ("Density", 2e-3)):
        np.testing.assert_allclose(gpu.frame()[name], alone.frame()[name], rtol=0, atol=tolerance, err_msg=name)


def assign_checks():
    """One more check for each row, such that every value of every option is resumed, and runs on the GPU."""
    chance, free, checks = random.Random(2), list(range(len(ROWS))), {}
    for check in (check_resume, check_mock_gpu):
        for _ in range(100_000):
            chance.shuffle(free)
            if all({ROWS[number][name] for number in free[:6]} == set(OPTIONS[name]) for name in OPTIONS):
                break
        else:
            raise AssertionError("no six rows hold every value: change the seed")
        checks.update(dict.fromkeys(free[:6], check))
        del free[:6]
    return {**checks, **dict(zip(free, itertools.cycle((check_threads, check_seven_ranks))))}


FURTHER_CHECKS = assign_checks()
SANITIZED_ROWS = [number for number, check in FURTHER_CHECKS.items() if check is check_resume]


def test_the_rows_cover_every_pair():
    for first, second in itertools.combinations(OPTIONS, 2):
        assert {(row[first], row[second]) for row in ROWS} == set(itertools.product(OPTIONS[first], OPTIONS[second]))


@pytest.mark.parametrize(
    "number", [pytest.param(k, marks=[pytest.mark.slow] * (k not in SANITIZED_ROWS)) for k in range(len(ROWS))]
)
def test_a_row_gives_the_same_bits_on_any_ranks_and_takes_the_memory_planned(tmp_path, number):
    run = runner_for(tmp_path, ROWS[number])
    alone, shared = run(), run("--debug=nans", "--device-memory=1GB", ranks=3)
    assert alone.summary["steps"] == STEPS and alone.summary["rebuilds"] >= 2
    assert all(np.isfinite(values).all() for values in alone.frame().values())
    assert min(per_rank(shared.summary, "halo")) > 0
    assert_same_frames(shared, alone)
    planned = harness.plan(run.case, *run.options, "--backend=cpu", ranks=3, memory="1GB")
    assert per_rank(planned, "bytes_planned") == per_rank(shared.summary, "bytes_allocated")
    FURTHER_CHECKS[number](run, alone)


@pytest.mark.slow
def test_every_value_changes_the_result(tmp_path):
    usual = {name: values[0] for name, values in OPTIONS.items()}
    rows = [usual, *({**usual, name: value} for name in OPTIONS if name != "lists" for value in OPTIONS[name][1:])]
    hashes = {runner_for(tmp_path / str(number), row)().hash for number, row in enumerate(rows)}
    assert len(hashes) == len(rows)

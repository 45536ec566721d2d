"""Any two values of any two options meet in some row, and every row gives the same bits however it is run."""

import itertools
import random

import harness
import numpy as np
import pytest
from parallel_cases import Runner, assert_same_result, per_rank

MUD = "consistency = 5; flow_index = 0.7; yield_stress = 20; regularization = 0.5;"
VISCOUS, INVISCID = "kinematic_viscosity = 0.01;", "kinematic_viscosity = 0;"
FEATURES = {
    "turbulence": ["none", "sps"],
    "air": [False, True],
    "shaken": [False, True],
    "periodic": [False, True],
    "dimensions": [2, 3],
    "zones": [False, True],
    "lists": ["stored", "streamed"],
}
BODIES = ["none", "moving", "floating"]
# The two longest options of each scheme come first.
OPTIONS = {
    "standard": {
        "viscosity": [VISCOUS, INVISCID, "", MUD],
        "body": BODIES,
        "slip": ["no-slip", "free-slip"],
        **FEATURES,
    },
    "classic": {
        "density_diffusion": ["fourtakas", "none", "colagrossi", "ferrari", "brezzi", "delta-sph"],
        "kernel": ["wendland", "cubic-spline", "quadratic", "gaussian"],
        "walls": ["dummy", "dynamic", "lennard-jones"],
        "filter": ["none", "shepard", "mls"],
        "slip": ["partial", "no-slip", "free-slip"],
        "viscosity": [VISCOUS, INVISCID, MUD],
        "xsph": [0, 0.5],
        "shifting": [0, 1],
        "gradient_correction": ["false", "true"],
        "integrator": ["predictor-corrector", "verlet"],
        "body": BODIES,
        **FEATURES,
    },
}
SPH_KEYS = ("density_diffusion", "kernel", "walls", "filter", "xsph", "shifting", "gradient_correction", "turbulence")
STEPS = 14


def pairs_of(row):
    return set(itertools.combinations(sorted(row.items()), 2))


def all_pairs(options):
    values = sorted(((name, value) for name in options for value in options[name]), key=lambda item: item[0])
    return {pair for pair in itertools.combinations(values, 2) if pair[0][0] != pair[1][0]}


def covering_rows(options):
    """The two longest options take every pair of values. The others are drawn, then mended a missing pair at a time."""
    chance, (first, second, *others) = random.Random(1), options
    rows = [
        {first: one, second: other, **{name: chance.choice(options[name]) for name in others}}
        for one, other in itertools.product(options[first], options[second])
    ]
    wanted = all_pairs(options)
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


ROWS = {scheme: covering_rows(options) for scheme, options in OPTIONS.items()}


def runner_for(folder, scheme, row):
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
    sph = " ".join(f"{key} = {row[key]};" for key in SPH_KEYS if key in row)
    integrator = f"integrator = {row['integrator']};" if "integrator" in row else ""
    is_inviscid = row["viscosity"] == INVISCID and row["turbulence"] == "none"
    slip = "" if is_inviscid and row["slip"] == "no-slip" else f"slip = {row['slip']};"  # which would be refused
    text = f"""
        dimensions = {row["dimensions"]}; deltap = 0.02; time = {{ end = 1; {integrator} }};
        {'gravity_table = "gravity.csv";' * row["shaken"]} {'domain = { periodic = ["x"]; };' * row["periodic"]}
        fluids = ( {'{ name = "air"; density = 1.2; gamma = 1.4; sound_speed = 35; },' * row["air"]}
                   {{ name = "water"; sound_speed = 25; {row["viscosity"]} }} );
        sph = {{ scheme = {scheme}; {sph} {"filter_every = 4;" * (row.get("filter", "none") != "none")} }};
        geometry = ( {{ role = "fluid"; fluid = "water"; {box(0, 0.08)} {velocity} }}, {air * row["air"]}
                     {{ name = "bed"; role = "wall"; {slip} {box(-0.06, 0)} }}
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


def assign_checks(options, rows):
    """One more check for each row, such that every value of every option is resumed, and runs on the GPU."""
    chance, free, checks = random.Random(2), list(range(len(rows))), {}
    count = max(map(len, options.values()))
    for check in (check_resume, check_mock_gpu):
        for _ in range(100_000):
            chance.shuffle(free)
            if all({rows[number][name] for number in free[:count]} == set(options[name]) for name in options):
                break
        else:
            raise AssertionError(f"no {count} rows hold every value: change the seed")
        checks.update(dict.fromkeys(free[:count], check))
        del free[:count]
    return {**checks, **dict(zip(free, itertools.cycle((check_threads, check_seven_ranks))))}


# Only the rows that are resumed run under the sanitizers.
CHECKED_ROWS = [
    pytest.param(scheme, rows[k], check, id=f"{scheme}-{k}", marks=[pytest.mark.slow] * (check is not check_resume))
    for scheme, rows in ROWS.items()
    for k, check in sorted(assign_checks(OPTIONS[scheme], rows).items())
]


@pytest.mark.parametrize("scheme", OPTIONS)
def test_the_rows_cover_every_pair(scheme):
    options = OPTIONS[scheme]
    for first, second in itertools.combinations(options, 2):
        found = {(row[first], row[second]) for row in ROWS[scheme]}
        assert found == set(itertools.product(options[first], options[second]))


@pytest.mark.parametrize(("scheme", "row", "further_check"), CHECKED_ROWS)
def test_a_row_gives_the_same_bits_on_any_ranks_and_takes_the_memory_planned(tmp_path, scheme, row, further_check):
    run = runner_for(tmp_path, scheme, row)
    alone, shared = run(), run("--debug=nans", "--device-memory=1GB", ranks=3)
    assert alone.summary["steps"] == STEPS and alone.summary["rebuilds"] >= 2
    assert all(np.isfinite(values).all() for values in alone.frame().values())
    assert min(per_rank(shared.summary, "halo")) > 0
    assert_same_frames(shared, alone)
    planned = harness.plan(run.case, *run.options, "--backend=cpu", ranks=3, memory="1GB")
    assert per_rank(planned, "bytes_planned") == per_rank(shared.summary, "bytes_allocated")
    further_check(run, alone)


@pytest.mark.slow
@pytest.mark.parametrize("scheme", OPTIONS)
def test_every_value_changes_the_result(tmp_path, scheme):
    options = OPTIONS[scheme]
    usual = {name: values[0] for name, values in options.items()}
    rows = [usual, *({**usual, name: value} for name in options if name != "lists" for value in options[name][1:])]
    hashes = {runner_for(tmp_path / str(number), scheme, row)().hash for number, row in enumerate(rows)}
    assert len(hashes) == len(rows)

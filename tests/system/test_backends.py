"""The CUDA sources on the test runtime: the same bits on any ranks, and the CPU's result to rounding."""

import re

import numpy as np
import pytest
from harness import CLASSIC
from parallel_cases import SPILL_2D, SPILL_3D, Runner, assert_same_result, per_rank, settings

slow = pytest.mark.slow
STREAMED = "--neighbor-lists=streamed"
OTHER_PHYSICS = [
    CLASSIC,
    *settings(
        sph__walls="dynamic",
        sph__density_diffusion="colagrossi",
        fluids__water__kinematic_viscosity=0.01,
        time__integrator="verlet",
    ),
    STREAMED,
]
# The test runtime is slow, so the water starts at the brink.
BRINK_2D = [*settings(geometry__water__translate="0.3,0", domain__max="1.02,0.6"), "--maxiter=70"]
BRINK_3D = [*settings(geometry__water__translate="0.24,0,0"), "--maxiter=70"]


@pytest.mark.parametrize(
    ("case", "options", "launches"),
    [
        pytest.param(SPILL_2D, BRINK_2D, {2: "--debug=nans", 3: "--nobalance"}, id="2d-default"),
        pytest.param(SPILL_2D, [*BRINK_2D, CLASSIC], {3: "--debug=nans"}, id="2d-classic"),
        pytest.param(SPILL_3D, [*BRINK_3D, STREAMED], {4: "--split=xy"}, id="3d-streamed", marks=slow),
        pytest.param(
            SPILL_3D, BRINK_3D + OTHER_PHYSICS, {2: "--debug=nans", 7: "--split=xy"}, id="3d-other", marks=slow
        ),
    ],
)
def test_ranks_give_the_same_bits(tmp_path, case, options, launches):
    run = Runner(tmp_path, case, *options)
    alone = run(backend="mock")
    assert alone.summary["backend"] == "cuda"
    assert alone.summary["rebuilds"] > 20
    assert alone.summary["particles"]["lost"] > 0
    for ranks, option in launches.items():
        assert_same_result(run(option, backend="mock", ranks=ranks), alone)


@slow
def test_rebalancing_and_empty_ranks_change_nothing(tmp_path):
    run = Runner(
        tmp_path,
        """dimensions = 2; deltap = 0.02; time = { end = 0.08; };
        domain = { min = [-0.1, -0.1]; max = [0.7, 0.3]; };
        fluids = ( { sound_speed = 25; } ); output = { frames_every = 0; series_every = 0.01; };
        geometry = ( { role = "fluid"; shape = "box"; min = [0, 0]; max = [0.16, 0.2]; velocity = [5, 0]; } );""",
    )
    shared = run(backend="mock", ranks=4)
    assert 0 in per_rank(shared.summary, "owned")
    assert shared.summary["rebalances"] > 0
    assert_same_result(shared, run(backend="mock"))


# Each column may be off by this share of its own greatest magnitude, so a column of zeros must be exact. A share is
# at least four times what a change in the last bit of the sound speed and the first velocity makes.
TOLERANCES = {
    r".*/time|energy/mass|Part id/0|Part type/0|[Ss]hape/0|Mass/0": 0,
    r"gauges/.*": 2e-7,
    r"Points/.|Density/0": 5e-7,
    r"energy/(kinetic|potential|total)": 2e-6,
    r"Velocity/.": 6e-6,
    r"energy/internal|Pressure/0|probes/.*|forces/(trough|floor)\..*|forces/post\.f[xy]": 1e-5,
    # The water only grazes the step, and its loads on the post's sides nearly cancel.
    r"forces/(step|post)\..*": 8e-5,
}
# The standard scheme finds the density from the change in a sum of kernels, whose last bit shows in the pressure.
STANDARD_TOLERANCES = {
    r"Points/.|Density/0": 2e-6,
    r"Velocity/.": 4e-5,
    r"energy/internal|probes/stream\.(p|v.)": 2e-5,
    r"forces/(trough|floor|post)\..*": 1.5e-4,
    r"Pressure/0|probes/.*": 5e-4,
    r"forces/step\..*": 4e-3,
}


def columns_of(run):
    """Of every series, and each component of the last frame's arrays."""
    series = ("energy", "gauges", "probes", "forces")
    columns = {f"{file}/{name}": values for file in series for name, values in run.series(file).items()}
    for name, values in run.frame().items():
        columns |= {f"{name}/{k}": part for k, part in enumerate(values.reshape(len(values), -1).T)}
    return columns


@pytest.mark.parametrize(
    ("case", "options"),
    [
        pytest.param(SPILL_2D, OTHER_PHYSICS, id="2d-other"),
        pytest.param(SPILL_2D, [], id="2d-default"),
        pytest.param(SPILL_3D, [], id="3d-default", marks=slow),
        pytest.param(SPILL_3D, [CLASSIC], id="3d-classic", marks=slow),
    ],
)
def test_it_agrees_with_the_cpu_to_rounding(tmp_path, case, options):
    """Without fused multiply-adds, the baseline instruction set rounds differently on any machine."""
    run = Runner(tmp_path, case, *options, "--maxiter=100", "--dt=2.5e-4", "--set=output.series_every=0.005")
    cuda = run(backend="mock")
    assert cuda.summary["steps"] == 100 and cuda.summary["rebuilds"] > 5
    found = columns_of(cuda)
    shares = [*STANDARD_TOLERANCES.items()] * (cuda.summary["scheme"] == "standard") + [*TOLERANCES.items()]
    for cpu in (run(), run("--simd=baseline")):
        expected = columns_of(cpu)
        assert list(found) == list(expected)
        for name, values in expected.items():
            share = next(share for pattern, share in shares if re.fullmatch(pattern, name))
            np.testing.assert_allclose(found[name], values, rtol=0, atol=share * np.abs(values).max(), err_msg=name)

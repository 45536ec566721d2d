"""The CUDA sources on the test runtime: the same bits on any ranks, and the CPU's result to rounding."""

import harness
import numpy as np
import pytest
from parallel_cases import DROP_2D, SPILL_2D, SPILL_3D, Runner, assert_same_result, per_rank, settings

slow = pytest.mark.slow
OTHER_PHYSICS = [
    *settings(
        sph__walls="dynamic",
        sph__density_diffusion="colagrossi",
        fluids__water__kinematic_viscosity=0.01,
        time__integrator="verlet",
    ),
    "--neighbor-lists=streamed",
]
# The test runtime is slow, so the water starts at the brink.
BRINK_2D = [*settings(geometry__water__translate="0.3,0", domain__max="1.02,0.6"), "--maxiter=70"]
BRINK_3D = [*settings(geometry__water__translate="0.24,0,0"), "--maxiter=70"]


@pytest.mark.parametrize(
    ("case", "options", "launches"),
    [
        pytest.param(SPILL_2D, BRINK_2D, {2: "--debug=nans", 3: "--nobalance"}, id="2d-default"),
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
def test_moving_cuts_and_empty_ranks_change_nothing(tmp_path):
    run = Runner(
        tmp_path,
        """dimensions = 2; deltap = 0.02; time = { end = 0.08; integrator = "verlet"; };
        domain = { min = [-0.1, -0.1]; max = [0.7, 0.3]; };
        fluids = ( { sound_speed = 25; } ); output = { frames_every = 0; series_every = 0.01; };
        geometry = ( { role = "fluid"; shape = "box"; min = [0, 0]; max = [0.16, 0.2]; velocity = [5, 0]; } );""",
    )
    crowd = run(backend="mock", ranks=4)
    assert 0 in per_rank(crowd.summary, "owned")
    assert crowd.summary["rebalances"] > 0
    assert_same_result(crowd, run(backend="mock"))


@pytest.mark.parametrize(
    ("case", "options"),
    [
        pytest.param(SPILL_2D, OTHER_PHYSICS, id="2d-other"),
        pytest.param(SPILL_3D, [], id="3d-default", marks=slow),
    ],
)
def test_it_agrees_with_the_cpu_to_rounding(tmp_path, case, options):
    run = Runner(tmp_path, case, *options, "--maxiter=100", "--dt=2.5e-4", "--set=output.series_every=0.005")
    cpu = run()
    expected = cpu.frame()
    assert cpu.summary["rebuilds"] > 5
    for ranks in (1, 2):
        cuda = run(backend="mock", ranks=ranks)
        found = cuda.frame()
        assert cuda.summary["steps"] == 100
        assert (found["Part id"] == expected["Part id"]).all()
        for name, tolerance in (("Points", 1e-6), ("Velocity", 1e-4), ("Density", 2e-3)):
            np.testing.assert_allclose(found[name], expected[name], rtol=0, atol=tolerance, err_msg=name)
        for series in ("energy", "gauges", "probes", "forces"):
            columns, reference = cuda.series(series), cpu.series(series)
            scale = max(np.abs(values).max() for values in reference.values())
            for name, values in reference.items():
                np.testing.assert_allclose(columns[name], values, rtol=0, atol=1e-4 * scale, err_msg=name)


@pytest.mark.parametrize("backend", harness.BACKENDS)
def test_gpudirect_is_refused_without_a_cuda_aware_mpi(tmp_path, backend):
    if "is CUDA-aware" in harness.spume("devices", backend="mock").stdout:
        pytest.skip("this MPI is CUDA-aware")
    refused = Runner(tmp_path, DROP_2D)("--gpudirect", backend=backend, ranks=2, status=2)
    assert refused.stderr.count("--gpudirect needs the CUDA backend and a CUDA-aware MPI") == 1

"""A rank that the flow gathers on: it grows, streams its lists, hands particles on, or stops with a checkpoint."""

import functools
import random
import re

import harness
import mock_gpu
import pytest
from mock_gpu import run_on

# A tall slab slides along a bed, out of the left rank's part and into the right one's.
SLAB = """
dimensions = 2; deltap = 0.001; time = { end = 1; };
fluids = ( { name = "water"; sound_speed = 40; } );
domain = { min = [-0.02, -0.02]; max = [0.06, 0.45]; };
geometry = (
  { role = "fluid"; shape = "box"; min = [0, 0]; max = [0.02, 0.4]; velocity = [10, 0]; },
  { name = "bed"; role = "wall"; shape = "box"; min = [0, -0.003]; max = [0.04, 0]; }
);
probes = ( { name = "inside"; position = [0.015, 0.1]; } );
"""
STEPS = 80
SLIDE = (f"--maxiter={STEPS}", "--split=x", "--nosave", "--safety-margin=0")


@pytest.fixture(scope="module")
def slab(tmp_path_factory):
    return harness.write_case(tmp_path_factory.mktemp("slab"), SLAB)


@pytest.fixture(params=["cpu", pytest.param("mock", marks=pytest.mark.slow)])
def backend(request):
    return request.param


@functools.cache
def alone_on(backend, slab):
    return run_on(backend, slab, slab.parent / backend, *SLIDE)


@pytest.fixture
def unbroken(slab, backend):
    return alone_on(backend, slab)


@pytest.fixture(scope="module")
def just_enough(slab):
    """The memory with which the slab starts on two ranks, with stored lists and nothing to spare."""
    planned = harness.plan(slab, *SLIDE, ranks=2, memory="4GB")
    each = planned["bytes_per_particle"]
    return max(r["cell_bytes"] + r["fixed_bytes"] + r["particles_planned"] * each for r in planned["per_rank"])


def test_a_rank_grows_when_the_flow_gathers(slab, backend, unbroken, tmp_path):
    job = run_on(backend, slab, tmp_path / "run", *SLIDE, "--nobalance", "--debug=nans", ranks=2)
    left, right = job.summary["per_rank"]
    assert left["resizes"] == 0 < right["resizes"] and right["owned_at_end"] > right["owned"] + 1024
    assert "streamed" not in job.stdout
    assert (job.hash, job.series_texts()) == (unbroken.hash, unbroken.series_texts())


def test_lists_are_streamed_once_stored_ones_no_longer_fit(slab, backend, just_enough, tmp_path):
    tight = ("--nobalance", f"--device-memory={just_enough}")
    full = run_on(backend, slab, tmp_path / "full", *SLIDE, *tight, "--neighbor-lists=stored", ranks=2, status=3)
    options = (*SLIDE, f"--maxiter={full.summary['steps'] + 5}")
    job = run_on(backend, slab, tmp_path / "run", *options, *tight, ranks=2)
    unbroken = run_on(backend, slab, tmp_path / "alone", *options)
    assert job.summary["neighbor_lists"] == "stored"
    assert len(re.findall(r"step \d\d: stored lists no longer fit on 1 rank", job.stdout)) == 1
    assert all(rank["bytes_peak"] <= just_enough for rank in job.summary["per_rank"])
    assert (job.hash, job.series_texts()) == (unbroken.hash, unbroken.series_texts())


def test_a_full_rank_stops_with_a_checkpoint_that_more_ranks_finish(slab, backend, unbroken, just_enough, tmp_path):
    options = (*SLIDE, "--neighbor-lists=stored", f"--device-memory={just_enough}")
    full = run_on(backend, slab, tmp_path / "run", *options, "--nobalance", ranks=2, status=3)
    (message,) = re.findall("spume: error: (.*)", full.stderr)
    assert re.match(r"rank 1, step \d+: the flow has gathered [\d,]+ particles", message)
    assert "Use more ranks, --neighbor-lists auto" in message and f"--resume {full.folder}" in message
    assert 0 < full.summary["steps"] < STEPS
    resumed = run_on(backend, slab, full.folder, *options, f"--resume={full.folder}", ranks=4)
    assert (resumed.hash, resumed.series_texts()) == (unbroken.hash, unbroken.series_texts())


@pytest.mark.slow
def test_a_full_gpu_hands_particles_on_and_a_refused_arena_loses_nothing(tmp_path):
    """So many lines make a rebalance dear, and a rank is full before one is due."""
    slab = harness.write_case(tmp_path, SLAB.replace("max = [0.06, 0.45]", "max = [120, 0.45]"))
    room = max(rank["particles_planned"] for rank in harness.plan(slab, *SLIDE, ranks=2)["per_rank"])
    options = (*SLIDE, "--neighbor-lists=stored", f"--max-device-particles={room + 128}")
    sound = run_on("mock", slab, tmp_path / "sound", *options, ranks=2)
    assert sound.summary["rebalances"] > sound.summary["per_rank"][0]["traffic"]["rebalance"]["count"]
    assert sound.hash == alone_on("mock", slab).hash

    env = {"MOCK_CUDA_DEVICES": 2}
    refusal = f"[ $R = 1 ] || export MOCK_CUDA_FAIL={sound.numbers_of('cudaMalloc')[-1]}"
    full = mock_gpu.run(slab, tmp_path / "run", *options, ranks=2, env=env, rank_setup=refusal, status=3)
    assert full.summary["rebalances"] == sound.summary["rebalances"]
    assert "the device refused" in full.error and "A checkpoint is written" in full.error
    resumed = mock_gpu.run(slab, full.folder, *SLIDE, "--resume=auto")
    assert (resumed.hash, resumed.series_texts()) == (sound.hash, sound.series_texts())


@pytest.mark.slow
@pytest.mark.parametrize("method", ["classic", "classic-verlet"])
def test_growing_keeps_the_fields_of_the_classic_scheme(slab, tmp_path, method):
    options = (*SLIDE, "--nobalance", *harness.METHODS[method])
    alone, pair = (harness.run(slab, tmp_path / str(ranks), *options, ranks=ranks) for ranks in (1, 2))
    assert pair.summary["per_rank"][1]["resizes"] > 0 and pair.hash == alone.hash


@pytest.mark.slow
def test_a_call_that_fails_while_a_rank_grows(slab, tmp_path):
    """A refused arena leaves a checkpoint. SPUME_FAILURE_CALLS sets how many of the calls around it fail."""

    def run_failing(number, status):
        options, setup = (*SLIDE, "--maxiter=40", "--nobalance"), f"[ $R = 0 ] || export MOCK_CUDA_FAIL={number}"
        settings = {"ranks": 2, "env": {"MOCK_CUDA_DEVICES": 2}, "rank_setup": setup, "status": status}
        return mock_gpu.run(slab, tmp_path / str(number), *options, **settings)

    sound = run_failing(0, 0)
    _, _, growth = sound.numbers_of("cudaMalloc", rank=1)
    full = run_failing(growth, 3)
    assert "the device refused" in full.error and "A checkpoint is written" in full.error
    assert mock_gpu.run(slab, full.folder, *SLIDE, "--maxiter=40", "--resume=auto").hash == sound.hash
    around = sorted(set(range(growth - 30, growth + 30)) - {growth, *sound.numbers_of("cudaMallocHost", rank=1)})
    for number in random.Random(1).sample(around, min(mock_gpu.sweep_size("SPUME_FAILURE_CALLS", 1), len(around))):
        job = run_failing(number, 6)
        assert re.match(rf"rank 1, step \d+: {job.reports[1]['failed_call']}", job.error)

"""Whichever CUDA call or kernel fails, all ranks stop with one message that names it, and nothing leaks.

SPUME_FAILURE_CALLS sets how many of a run's calls are made to fail in turn; 1000 covers them all.
"""

import os
import random
import re
from pathlib import Path

import harness
import mock_gpu
import pytest
from parallel_cases import SPILL_2D

# The period is eight cells of three spacings, and a column of particles is about to leave each cell. So the first
# rebuild moves particles both into and out of each rank.
CHANNEL = """
dimensions = 2; deltap = 0.1; time = { end = 1; };
fluids = ( { name = "water"; sound_speed = 40; } );
domain = { min = [-0.049, -0.5]; max = [2.351, 1.0]; periodic = ["x"]; };
geometry = (
  { name = "bed"; role = "wall"; shape = "box"; min = [0, -0.3]; max = [2.4, 0]; },
  { role = "fluid"; shape = "box"; min = [0, 0]; max = [2.4, 0.5]; velocity = [4, 0]; }
);
gauges = ( { name = "left"; position = [0.5]; }, { name = "right"; position = [1.8]; } );
probes = ( { name = "middle"; position = [1.5, 0.2]; } );
"""
# The first spoils the context. The second fails one call, and leaves the queued work to run.
ERRORS = {0: "cudaErrorLaunchFailure", 1: "cudaErrorInvalidValue"}
OPTIONS = ("--maxiter=2", "--split=x", "--set=output.series_every=0")


@pytest.fixture(scope="module")
def channel(tmp_path_factory):
    return harness.write_case(tmp_path_factory.mktemp("channel"), CHANNEL)


def run_pair(channel, folder, status=0, victim=1, fault="FAIL="):
    setup = f"[ $R != {victim} ] || export MOCK_CUDA_{fault}"
    env = {"MOCK_CUDA_DEVICES": 2}
    return mock_gpu.run(channel, folder, *OPTIONS, ranks=2, env=env, status=status, rank_setup=setup)


@pytest.fixture(scope="module")
def sound(channel):
    return run_pair(channel, channel.parent / "sound")


def test_the_short_run_does_everything_and_agrees_with_one_rank(channel, sound, tmp_path):
    first, last = sound.frame(0), sound.frame()
    assert (last["Points"][:, 0] < first["Points"][:, 0] - 2).sum() == 5, "a column crosses the seam"
    assert sound.summary["rebuilds"] >= 1
    assert all(rank["owned"] > 0 for rank in sound.summary["per_rank"])
    assert len(sound.series("gauges")["time"]) == 3
    assert list((sound.folder / "checkpoints").iterdir())
    alone = mock_gpu.run(channel, tmp_path / "alone", "--maxiter=2", "--set=output.series_every=0")
    assert (alone.hash, alone.series_texts()) == (sound.hash, sound.series_texts())


def check_failed_call(channel, sound, folder, victim, number, code=0):
    job = run_pair(channel, folder, status=None, victim=victim, fault=f"FAIL={number}:{code}")
    call = job.reports[victim]["failed_call"]
    assert call, "the failure was injected"
    if call == "cudaMalloc" and job.status == 0:
        assert job.hash == sound.hash
        return
    is_refusal = call in ("cudaMalloc", "cudaMallocHost") and not code
    assert job.status == (3 if is_refusal else 6), job.stderr
    assert job.error.startswith(f"rank {victim}"), job.stderr
    if is_refusal:
        assert "memory" in job.error
    else:
        assert call in job.error and ERRORS[code] in job.error, job.stderr
    assert job.warnings == []
    assert (job.summary["status"], job.summary["message"]) == ("failed", job.error.strip())


def test_a_call_that_fails_in_a_step_stops_both_ranks(channel, sound, tmp_path):
    check_failed_call(channel, sound, tmp_path / "run", 0, sound.reports[0]["calls"] // 2)


@pytest.mark.parametrize("code", ERRORS)
def test_a_refusal_to_pin_the_halo_is_told_from_a_broken_device(channel, sound, tmp_path, code):
    check_failed_call(channel, sound, tmp_path / "run", 1, sound.numbers_of("cudaMallocHost", rank=1)[-1], code)


@pytest.mark.slow
@pytest.mark.parametrize(("victim", "code"), [(1, 0), (0, 1)])
def test_each_call_fails_in_turn(channel, sound, tmp_path, victim, code):
    numbers = range(1, sound.reports[victim]["calls"] + 1)
    count = min(mock_gpu.sweep_size("SPUME_FAILURE_CALLS", 8), len(numbers))
    for number in random.Random(victim).sample(numbers, count):
        check_failed_call(channel, sound, tmp_path / str(number), victim, number, code)


@pytest.mark.slow
@pytest.mark.parametrize("transport", [{}, {"MOCK_CUDA_AWARE_MPI": 1}], ids=["staged", "direct"])
def test_each_call_of_a_rebuild_and_a_rebalance_fails_in_turn(tmp_path, transport):
    """On the middle rank of three, and in the step that has both. Unless all are asked for, one of each function."""
    case = harness.write_case(tmp_path, SPILL_2D)

    def run(steps, fault=""):
        setup, env = f"[ $R != 1 ] || export MOCK_CUDA_{fault or 'FAIL='}", {"MOCK_CUDA_DEVICES": 3, **transport}
        options = (f"--maxiter={steps}", "--debug=no-output", "--set=output.series_every=1")
        folder = tmp_path / re.sub(r"\W", "_", f"{steps}_{fault}")
        return mock_gpu.run(case, folder, *options, ranks=3, env=env, rank_setup=setup, status=6 if fault else 0)

    step = int(re.search(r"step (\d+): moving the cuts", (run(40).folder / "log.txt").read_text())[1])
    before, sound = run(step - 1), run(step + 2)
    assert sound.summary["rebuilds"] > before.summary["rebuilds"] and sound.summary["rebalances"] == 1
    names = Path(f"{sound.folder}.trace.1").read_text().split()
    first, end = (job.numbers_of("cudaEventRecord", rank=1)[-1] for job in (before, sound))
    faults = [(names[number - 1], f"FAIL={number}:{number % 2}") for number in range(first - 20, end)]
    # The number of polls varies from run to run, so the run goes on well past those that fail.
    polls = range(before.reports[1]["polls"], sound.reports[1]["polls"])
    faults += [("cudaEventQuery", f"FAIL_POLL={number}:{number % 2}") for number in polls]
    random.Random(1).shuffle(faults)
    if "SPUME_FAILURE_CALLS" not in os.environ:
        faults = list(dict(faults).items())
    for _, fault in faults[: mock_gpu.sweep_size("SPUME_FAILURE_CALLS", 10)]:
        job = run(2 * step + 10 if "POLL" in fault else step + 2, fault)
        assert job.error.startswith("rank 1") and job.reports[1]["failed_call"] in job.error, job.stderr
        assert job.warnings == []


def test_a_kernel_that_faults_is_named_with_its_rank_and_step(channel, sound, tmp_path):
    job = run_pair(channel, tmp_path / "run", status=6, fault=f"FAIL_KERNEL={sound.reports[1]['launches'] // 2}:700")
    assert re.match(
        r"rank 1, step [12]: cuda\w+ \(kernels in flight: \w.*\) failed with cudaErrorIllegalAddress", job.error
    )


@pytest.mark.slow
def test_every_kernel_that_faults_is_among_those_named(channel, tmp_path):
    launches = mock_gpu.run(channel, tmp_path / "sound", "--maxiter=2").reports[0]["launches"]
    named = set()
    for number in range(1, launches + 1):
        env = {"MOCK_CUDA_FAIL_KERNEL": f"{number}:700"}
        job = mock_gpu.run(channel, tmp_path / str(number), "--maxiter=2", env=env, status=6)
        kernels = re.search(r"kernels in flight: ([^)]+)\) failed with cudaErrorIllegalAddress", job.error)
        assert kernels, job.error
        assert ("scan" in kernels[1]) >= job.reports[0]["failed_call"].startswith("cub::"), job.error
        named.update(kernels[1].split(", "))
    assert len(named) >= 12, named


@pytest.mark.parametrize(
    ("code", "name", "remedy"),
    [(702, "cudaErrorLaunchTimeout", "watchdog ended a long kernel"), (214, "cudaErrorECCUncorrectable", "faulty")],
)
def test_a_fault_with_a_known_cause_is_explained(channel, tmp_path, code, name, remedy):
    env = {"MOCK_CUDA_FAIL_KERNEL": f"15:{code}"}
    job = mock_gpu.run(channel, tmp_path / "run", "--maxiter=2", env=env, status=6)
    assert name in job.error and remedy in job.error


def test_a_failed_run_resumes_from_its_last_checkpoint(channel, tmp_path):
    options = ("--maxiter=12", "--checkpoint-every=0.003")
    whole = mock_gpu.run(channel, tmp_path / "whole", *options)
    env = {"MOCK_CUDA_FAIL_KERNEL": whole.reports[0]["launches"] * 3 // 4}
    failed = mock_gpu.run(channel, tmp_path / "run", *options, env=env, status=6)
    resumed = mock_gpu.run(channel, failed.folder, *options, "--resume=auto")
    assert "Resuming from" in resumed.stdout
    assert (resumed.hash, resumed.series_texts()) == (whole.hash, whole.series_texts())

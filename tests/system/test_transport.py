"""When halos go to MPI straight from GPU memory, and what the self-test that decides it finds."""

import re

import harness
import mock_gpu
import pytest

CASE = harness.PROBLEMS / "dam_break_2d.cfg"
TEST_MESSAGES = 3  # to each peer


@pytest.fixture
def devices(tmp_path):
    def list_devices(mpi, *options, ranks=2, env=None, **settings):
        env = {"MOCK_CUDA_DEVICES": 2, "MOCK_CUDA_AWARE_MPI": mpi, **(env or {})}
        return mock_gpu.launch(tmp_path / "devices", "devices", *options, ranks=ranks, env=env, **settings)

    return list_devices


def sends(job):
    return [report["device_sends"] for report in job.reports]


def test_direct_halos_are_the_default_and_give_the_bits_of_staged_ones(tmp_path):
    def run(name, *options):
        env = {"MOCK_CUDA_DEVICES": 3, "MOCK_CUDA_AWARE_MPI": 1}
        return mock_gpu.run(CASE, tmp_path / name, "--maxiter=8", "--deltap=0.05", *options, ranks=3, env=env)

    direct, staged = run("direct"), run("staged", "--gpudirect", "--no-gpudirect")
    assert "Halos: direct from GPU memory (MPI is CUDA-aware and passed the self-test)" in direct.stdout
    assert "Halos: staged in host memory (as --no-gpudirect asks)" in staged.stdout
    assert direct.hash == staged.hash
    assert min(sends(direct)) >= TEST_MESSAGES + 8 and sends(staged) == [0] * 3


@pytest.mark.parametrize(
    ("rank_setup", "reason"),
    [
        ("unset MOCK_CUDA_AWARE_MPI", "MPI does not say"),
        ("[ $R = 0 ] || export MOCK_CUDA_AWARE_MPI=silent", "MPI does not say on every rank"),
        ("export CUDA_VISIBLE_DEVICES=$R", "a node's ranks see different GPUs"),
        ("export MOCK_CUDA_MIG=2 CUDA_VISIBLE_DEVICES=MIG-9e,MIG-9f", "MIG instances have no CUDA IPC"),
    ],
)
def test_no_test_is_tried_where_it_might_crash(devices, rank_setup, reason):
    job = devices(1, rank_setup=rank_setup)
    assert f"Halos: staged in host memory ({reason}" in job.stdout
    assert sends(job) == [0, 0] and job.stderr == ""


def test_gpudirect_overrules_the_query_and_hidden_gpus(devices):
    job = devices("silent", "--gpudirect", rank_setup="export CUDA_VISIBLE_DEVICES=$R")
    assert "Halos: direct from GPU memory (as --gpudirect asks" in job.stdout and sends(job) == [TEST_MESSAGES] * 2


def test_a_single_rank_runs_no_test(devices):
    job = devices("crashing", "--gpudirect", ranks=1)
    assert "Halos" not in job.stdout and job.reports[0]["peak_device_bytes"] == 2 << 20


def test_every_rank_also_sends_to_another_node_whose_gpus_may_differ(devices):
    setup = "export MOCK_MPI_NODE=$((R % 2)) CUDA_VISIBLE_DEVICES=$((R % 2))"
    job = devices(1, ranks=4, rank_setup=setup)
    assert "Halos: direct" in job.stdout and sends(job) == [2 * TEST_MESSAGES] * 4


def test_wrong_bytes_from_one_rank_keep_halos_staged_or_refuse_gpudirect(devices):
    setup = "[ $R != 0 ] || export MOCK_CUDA_AWARE_MPI=corrupting"
    job = devices(1, rank_setup=setup)
    assert "Halos: staged in host memory (MPI failed the self-test)" in job.stdout
    assert ["delivered wrong bytes" in line for line in job.warnings] == [True]
    assert re.match("MPI delivered wrong .* Leave it out", devices(1, "--gpudirect", rank_setup=setup, status=2).error)


@pytest.mark.parametrize(
    ("mpi", "options", "status", "message"),
    [
        ("", ["--gpudirect"], 2, "MPI crashed .* --gpudirect needs the CUDA backend and a CUDA-aware MPI"),
        ("crashing", [], 6, "MPI crashed .* Give --no-gpudirect"),
        ("stuck", [], 6, "MPI got stuck .* Give --no-gpudirect"),
    ],
)
def test_an_mpi_that_crashes_or_hangs_ends_the_job_with_one_message(mpi, options, status, message):
    env = {"MOCK_CUDA_DEVICES": 2, "MOCK_CUDA_AWARE_MPI": mpi}
    done = harness.spume("devices", *options, backend="mock", ranks=2, env=env, status=status)
    (error,) = done.stderr.split("spume: error: ")[1:]
    assert re.match(f"rank 0: {message}", error)


def test_the_test_comes_before_memory_is_measured_and_a_cuda_failure_in_it_stops_all_ranks(devices):
    sound = devices(1)
    copies, allocation = sound.numbers_of("cudaMemcpyAsync", rank=1), sound.numbers_of("cudaMalloc", rank=1)[-1]
    assert allocation < copies[-1] < sound.numbers_of("cudaMemGetInfo", rank=1)[0]
    failures = {
        allocation: (3, "no memory left"),
        copies[-2]: (6, "cudaMemcpyAsync"),
        copies[-1]: (6, "cudaMemcpyAsync"),
    }
    for number, (status, cause) in failures.items():
        error = devices(1, rank_setup=f"[ $R = 0 ] || export MOCK_CUDA_FAIL={number}", status=status).error
        assert error.startswith("rank 1, testing MPI with GPU buffers: ") and cause in error


def test_gpudirect_is_refused_on_the_cpu(devices):
    assert "--backend is cpu" in devices(1, "--gpudirect", "--backend=cpu", ranks=1, status=2).error
    assert devices(1, "--no-gpudirect", "--backend=cpu", ranks=1).stdout.startswith("Backend: cpu")

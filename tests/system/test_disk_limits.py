"""Each limit that a disk or a cluster sets ends every rank with status 5, and the run can be resumed later.

SPUME_DISK_SWEEP=N tries every Nth value of each limit, on 1 and on 3 ranks. Otherwise it is one value, on 3.
"""

import contextlib
import itertools
import os
import re
import shutil
import subprocess
from pathlib import Path

import harness
import long_runs
import numpy as np
import pytest
from long_runs import assert_as_unbroken, checkpoints, command_through

case = long_runs.spill_case

STRIDE = int(os.environ.get("SPUME_DISK_SWEEP", "0"))
LENGTH = ("--maxiter=60", "--set=output.frames_every=0.004")
OUTPUTS = {
    "frames": (),
    "compressed": ("--set=output.compression=1",),
    "checkpoints": ("--checkpoint-every=0.002", "--checkpoints=0"),
}
MOCK = 'export LD_PRELOAD="$MOCK:$LD_PRELOAD"'
RANK = "${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-0}}"
FALLOCATE = {"fallocate": ":", "no_fallocate": f"{MOCK} DISK_MOCK_NO_FALLOCATE=1"}

each_output = pytest.mark.parametrize("output", OUTPUTS)
each_rank_count = pytest.mark.parametrize("ranks", [1, 3] if STRIDE else [3])
each_file_system = pytest.mark.parametrize("system", FALLOCATE)


@pytest.fixture(scope="module")
def unbroken(case):
    return harness.run(case, case.parent / "unbroken", *LENGTH)


@contextlib.contextmanager
def small_disk(place, limit):
    """Gives the command prefix under which `place` is a small disk, and the path at which we see that disk."""
    place.mkdir(exist_ok=True)
    script = f'mount -t tmpfs -o {limit} tmpfs "$0" && echo mounted && exec cat'
    line = ["unshare", "--mount", "sh", "-c", script, place]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("mounting a small disk needs root")
        yield ["nsenter", f"--target={holder.pid}", "--mount"], Path(f"/proc/{holder.pid}/root{place}")


def launch(script, *words, ranks, prefix=()):
    line = command_through(script, *words, ranks=ranks)
    return harness.call(*prefix, *line, env={"MOCK": harness.BUILD / "tests/libdisk_mock.so"}, timeout=120)


def attempt(setup, case, folder, *options, ranks, prefix=()):
    """Runs the shell code `setup` before each rank. Returns the one message of a run that failed, or None."""
    script = f'({setup}; exec "$@") >/dev/null; echo $?'
    done = launch(script, "run", case, "--dir", folder, *options, ranks=ranks, prefix=prefix)
    if done.stdout.split() == ["0"] * ranks:
        return None
    assert done.stdout.split() == ["5"] * ranks, f"{setup}\n{done.stderr}"
    (message,) = [line for line in done.stderr.splitlines() if not line.startswith(("warning: ", "  "))]
    assert message.startswith("spume: error: ")
    return message


def assert_whole_and_resumable(case, folder, output, unbroken):
    """Removes the folder afterwards."""
    run = harness.Run(folder)
    assert not list(folder.rglob("*.part"))
    for name, text in run.series_texts().items():
        assert unbroken.series_texts()[name].startswith(text)
        assert text[-1:] in "\n"
    for number in range(len(run.frame_list()) if (folder / "particles.hdf.series").exists() else 0):
        np.testing.assert_equal(run.frame(number), unbroken.frame(number))
    had_checkpoint = bool(checkpoints(folder))
    run = harness.run(case, folder, "--resume=auto", *LENGTH, *OUTPUTS[output])
    assert "damaged" not in run.stderr
    assert ("Resuming from" in run.stdout) == had_checkpoint
    assert_as_unbroken(run, unbroken)
    shutil.rmtree(folder)


def sweep(fails_at, every, usual):
    """Goes through `every` until a run passes, so to the last limit that matters."""
    if not STRIDE:
        assert fails_at(usual)
        return
    count = sum(1 for _ in itertools.takewhile(fails_at, itertools.islice(every, 0, None, STRIDE)))
    print(f"{count} limits")
    assert count > 0


def fills(limit, setup, case, tmp_path, output, unbroken, ranks):
    with small_disk(tmp_path / "disk", limit) as (prefix, disk):
        message = attempt(setup, case, tmp_path / "disk/run", *LENGTH, *OUTPUTS[output], ranks=ranks, prefix=prefix)
        shutil.copytree(disk, tmp_path / "moved", dirs_exist_ok=True)
    assert message is None or "No space left on device. The disk or your quota is full" in message
    assert_whole_and_resumable(case, tmp_path / "moved/run", output, unbroken)
    return message


@each_output
@each_rank_count
def test_a_limit_on_the_number_of_files(case, unbroken, tmp_path, output, ranks):
    sweep(lambda n: fills(f"nr_inodes={n}", ":", case, tmp_path, output, unbroken, ranks), itertools.count(1), 15)


@pytest.mark.slow
@each_output
@each_rank_count
@each_file_system
def test_a_full_disk(case, unbroken, tmp_path, output, ranks, system):
    def fails_at(kibibytes):
        return fills(f"size={kibibytes}k", FALLOCATE[system], case, tmp_path, output, unbroken, ranks)

    sweep(fails_at, itertools.count(4, 20), 124)


@each_output
@each_rank_count
@pytest.mark.parametrize("system", [pytest.param("fallocate", marks=pytest.mark.slow), "no_fallocate"])
def test_a_quota_that_one_rank_meets_in_the_middle_of_a_file(case, unbroken, tmp_path, output, ranks, system):
    victim = "checkpoint_" if output == "checkpoints" else "frame_00001"

    def fails_at(calls, rank):
        quota = f"[ {RANK} != {rank} ] || {MOCK} DISK_MOCK_FILE={victim} DISK_MOCK_CALLS={calls}"
        setup = f"{FALLOCATE[system]}; {quota}"
        message = attempt(setup, case, tmp_path / "run", *LENGTH, *OUTPUTS[output], ranks=ranks)
        assert message is None or re.search(f"{victim}.*: Disk quota exceeded. The disk or your quota", message)
        assert message is None or harness.Run(tmp_path / "run").summary["status"] == "failed"
        assert_whole_and_resumable(case, tmp_path / "run", output, unbroken)
        return message

    for rank in {0, ranks - 1}:
        sweep(lambda calls, rank=rank: fails_at(calls, rank), range(24), 1)


@pytest.mark.slow
@each_rank_count
def test_a_quota_that_ends_all_writing(case, unbroken, tmp_path, ranks):
    def fails_at(calls):
        setup = f"{FALLOCATE['no_fallocate']} DISK_MOCK_FILE=/run/ DISK_MOCK_CALLS={calls}"
        message = attempt(setup, case, tmp_path / "run", *LENGTH, *OUTPUTS["checkpoints"], ranks=ranks)
        assert "Disk quota exceeded" in message
        assert_whole_and_resumable(case, tmp_path / "run", "checkpoints", unbroken)
        return message

    sweep(fails_at, range(120), 100)


@pytest.mark.slow
@pytest.mark.parametrize("output", OUTPUTS if STRIDE else ["checkpoints"])
@each_rank_count
def test_a_limit_on_open_files(case, unbroken, tmp_path, output, ranks):
    def fails_at(spare, rank):
        setup = f"[ {RANK} != {rank} ] || {MOCK} DISK_MOCK_SPARE_FILES={spare}"
        message = attempt(setup, case, tmp_path / "run", *LENGTH, *OUTPUTS[output], ranks=ranks)
        assert message is None or "Too many open files. Raise the limit on open files" in message
        assert_whole_and_resumable(case, tmp_path / "run", output, unbroken)
        return message

    for rank in {0, ranks - 1}:
        sweep(lambda spare, rank=rank: fails_at(spare, rank), itertools.count(), 3 if rank else 9)


def test_series_that_fill_the_disk_end_on_one_whole_row(case, tmp_path):
    with small_disk(tmp_path / "disk", "size=80k") as (prefix, disk):
        options = ("--nosave", "--set=output.series_every=0")
        assert ".csv" in attempt(":", case, tmp_path / "disk/run", *options, ranks=2, prefix=prefix)
        run = harness.Run(disk / "run")
        times = [run.series(name)["time"] for name in ("gauges", "probes", "forces", "energy")]
        assert len(times[0]) == run.summary["steps"] > 10
        assert times == [times[0]] * 4


@pytest.mark.slow
@pytest.mark.parametrize("level", [0, 1])
def test_without_fallocate_each_byte_is_written_once(case, tmp_path, level):
    """The kernel counts what a shell's children wrote. An imitation of fallocate takes a call for every 4 KiB."""
    script = f'({FALLOCATE["no_fallocate"]}; exec "$@") >/dev/null; cat /proc/$$/io'

    def bytes_and_calls(*words):
        printed = launch(script, *words, ranks=2).stdout
        return np.array([sum(map(int, re.findall(rf"{key}: (\d+)", printed))) for key in ("wchar", "syscw")])

    options = ("--deltap=0.001", "--maxiter=1", f"--set=output.compression={level}")
    by_mpi = bytes_and_calls("devices", "--backend=cpu")
    written, calls = bytes_and_calls("run", case, "--dir", tmp_path / "run", *options) - by_mpi
    stored = sum(len(data) for data in harness.contents(tmp_path / "run").values())
    assert stored > 5e6
    assert written == pytest.approx(stored, rel=0.02)
    assert calls < stored / 4096 / 2


@pytest.mark.slow
def test_on_nfs_ranks_lock_what_they_write(case, unbroken, tmp_path):
    setup = f"{MOCK} DISK_MOCK_FILE=.hdf.part DISK_MOCK_NFS=1"
    assert attempt(setup, case, tmp_path / "run", *LENGTH, *OUTPUTS["compressed"], ranks=3) is None
    assert_as_unbroken(harness.Run(tmp_path / "run"), unbroken)

"""Signals, the wall clock, and ranks that are killed."""

import fcntl
import os
import random
import signal
import subprocess
import time

import harness
import pytest
from long_runs import (
    PATIENCE,
    POOL,
    SPILL,
    Background,
    assert_as_unbroken,
    checkpoints,
    command_through,
    progress_of,
    row_count,
    text_of,
)


@pytest.fixture
def case(tmp_path):
    return harness.write_case(tmp_path, POOL)


def assert_stopped(run, reason):
    assert run.status == 75, run.stderr
    assert run.stderr.count(f"spume: stopped {reason}") == 1
    assert run.summary["status"] == "stopped"
    assert progress_of(checkpoints(run.folder)[-1])["step"] == run.summary["steps"] > 0


def assert_goes_on(case, stopped):
    end = f"--maxiter={stopped.summary['steps'] + 20}"
    run = harness.run(case, stopped.folder, "--resume=auto", end)
    assert_as_unbroken(run, harness.run(case, case.parent / "unbroken", end))


def test_each_stopping_signal_leaves_a_checkpoint(case, tmp_path):
    """SIGINT is what Ctrl-C sends."""
    folder = tmp_path / "run"
    for number in (signal.SIGUSR1, signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGXCPU):
        with Background(case, folder, "--resume=auto") as job:
            job.wait_for_rows(row_count(folder) + 2)
            job.process.send_signal(number)
            run = job.result()
        assert_stopped(run, "by a signal")
    assert_goes_on(case, run)


@pytest.mark.slow
@pytest.mark.parametrize("target", ["mpirun", "one rank"])
def test_all_ranks_stop_at_the_same_step(case, tmp_path, target):
    with Background(case, tmp_path / "run", ranks=3) as job:
        job.wait_for_rows(2)
        if target == "mpirun":
            job.process.send_signal(signal.SIGUSR1)
        else:
            job.signal_rank(2, signal.SIGUSR1)
        run = job.result()
    assert_stopped(run, "by a signal")
    assert_goes_on(case, run)


def test_a_run_under_nohup_outlives_its_terminal(case, tmp_path):
    former = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        job = Background(case, tmp_path / "run")
    finally:
        signal.signal(signal.SIGHUP, former)
    with job:
        job.wait_for_rows(2)
        job.process.send_signal(signal.SIGHUP)
        job.wait_for_rows(row_count(job.folder) + 5)


def test_a_pipe_that_closes_stops_the_run_with_a_checkpoint(case, tmp_path):
    """As after `spume run ... 2>&1 | head`."""
    reader, writer = os.pipe()
    os.close(reader)
    line = harness.command("run", case, "--dir", tmp_path / "run")
    status = subprocess.call(line, env=harness.environment(), stdout=writer, stderr=writer, timeout=PATIENCE)
    os.close(writer)
    assert status == 75
    assert_goes_on(case, harness.Run(tmp_path / "run"))


def test_a_run_with_no_standard_streams_keeps_its_files_clean(case, tmp_path):
    harness.call(*command_through('exec "$@" <&- >&- 2>&-', "run", case, "--dir", tmp_path / "run", "--maxiter=50"))
    assert_as_unbroken(harness.Run(tmp_path / "run"), harness.run(case, tmp_path / "plain", "--maxiter=50"))
    assert text_of(tmp_path / "run/log.txt").count("Finished") == 1


def run_with_a_slow_setup(case, folder, *options, number=None):
    """Holds the run for over a second at the warning about its key, by a full pipe."""
    reader, writer = os.pipe()
    os.write(writer, b" " * fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ))
    line = harness.command("run", case, "--dir", folder, "--maxiter=20", *options)
    with subprocess.Popen(line, env=harness.environment(), stdout=subprocess.PIPE, stderr=writer) as process:
        os.close(writer)
        with os.fdopen(reader) as errors:
            process.stdout.readline()
            time.sleep(1.1)
            if number:
                process.send_signal(number)
            stderr = errors.read()
        return harness.Run(folder, process.wait(PATIENCE), stderr=stderr)


@pytest.fixture
def warned_case(tmp_path):
    return harness.write_case(tmp_path, POOL.replace("end = 1e6;", "end = 1e6; dt = 1e-4; cfl = 0.2;"))


@pytest.mark.parametrize(("options", "number"), [([], signal.SIGTERM), (["--max-walltime=1s"], None)])
def test_a_run_that_is_stopped_in_its_setup_starts_again(warned_case, tmp_path, options, number):
    stopped = run_with_a_slow_setup(warned_case, tmp_path / "run", *options, number=number)
    assert stopped.status == 75 and "during the set-up" in stopped.stderr, stopped.stderr
    assert (stopped.summary["status"], stopped.summary["steps"]) == ("stopped", 0)
    assert_as_unbroken(harness.resume(stopped.folder), harness.run(warned_case, tmp_path / "whole", "--maxiter=20"))


@pytest.mark.slow
def test_the_walltime_cuts_the_filling_of_a_large_lake_short(tmp_path):
    options = ("--deltap=0.1", "--device-memory=1TB", "--max-walltime=1s")
    run = harness.run("flood", tmp_path / "run", *options, ranks=2, status=75)
    assert run.stderr.count("during the set-up") == 1 and not checkpoints(run.folder)


@pytest.mark.parametrize("option", ["--overwrite", "--resume=auto"])
def test_a_stop_in_the_setup_spares_an_earlier_run(warned_case, tmp_path, option):
    earlier = harness.run(warned_case, tmp_path / "run", "--maxiter=10")
    before = harness.contents(earlier.folder)
    stopped = run_with_a_slow_setup(warned_case, earlier.folder, option, number=signal.SIGUSR1)
    assert stopped.status == 75 and "nothing has changed" in stopped.stderr, stopped.stderr
    assert harness.contents(earlier.folder) == before


@pytest.mark.slow
@pytest.mark.parametrize("backend", harness.BACKENDS)
def test_the_walltime_stops_a_repacking(case, tmp_path, backend):
    run = harness.run(case, tmp_path / "run", "--repack-maxiter=1e7", "--max-walltime=3s", backend=backend, status=75)
    assert "of the repacking, with a checkpoint" in run.stderr
    assert 0 < progress_of(checkpoints(run.folder)[-1])["repack_step"] < 1e7


def test_a_stop_in_a_repacking_spares_the_run_that_it_was_to_replace(case, tmp_path):
    earlier = harness.run(case, tmp_path / "run", "--maxiter=10")
    before = harness.contents(earlier.folder)
    harness.run(case, earlier.folder, "--overwrite", "--repack-maxiter=1e7", "--max-walltime=1s", status=75)
    assert harness.contents(earlier.folder) == before


@pytest.mark.slow
@pytest.mark.parametrize(
    "options", [["--repack-only"], ["--maxiter=30"], ["--maxiter=30", *harness.METHODS["classic-verlet"]]]
)
def test_a_repacking_that_is_stopped_goes_on_with_the_same_bits(warned_case, tmp_path, options):
    options = ["--repack-maxiter=6000", *options]
    with Background(warned_case, tmp_path / "run", *options) as job:
        job.wait_for(lambda: "Writing to" in text_of(job.folder / "log.txt"), "the folder", pause=0)
        time.sleep(0.1)
        job.process.send_signal(signal.SIGSTOP)  # so that the set-up is not a brief one, on any machine
        time.sleep(1.1)
        job.process.send_signal(signal.SIGTERM)
        job.process.send_signal(signal.SIGCONT)
        assert job.result().status == 75
    whole = harness.run(warned_case, tmp_path / "whole", *options)
    assert_as_unbroken(harness.resume(job.folder, ranks=2), whole)


def test_further_warnings_do_not_change_the_exit_status(case, tmp_path):
    with Background(case, tmp_path / "run") as job:
        job.wait_for_rows(2)
        while job.is_running():
            job.process.send_signal(signal.SIGUSR1)
            time.sleep(0.001)
        assert_stopped(job.result(), "by a signal")


def test_sigusr2_checkpoints_once_and_goes_on(case, tmp_path):
    with Background(case, tmp_path / "run") as job:
        job.wait_for_rows(2)
        job.process.send_signal(signal.SIGUSR2)
        job.wait_for(lambda: checkpoints(job.folder), "a checkpoint")
        job.wait_for_rows(row_count(job.folder) + 5)
        assert len(checkpoints(job.folder)) == 1


def test_checkpoints_by_wall_clock(case, tmp_path):
    with Background(case, tmp_path / "run", "--checkpoint-every=0.05s", "--checkpoints=2") as job:
        job.wait_for(lambda: text_of(job.folder / "log.txt").count("Checkpoint at") >= 4, "four checkpoints")
        job.process.send_signal(signal.SIGUSR1)
        run = job.result()
    assert_stopped(run, "by a signal")
    assert len(checkpoints(run.folder)) == 2


def test_max_walltime(case, tmp_path):
    run = harness.run(case, tmp_path / "run", "--max-walltime=1.2s", ranks=2, status=75)
    assert_stopped(run, "before the wall-time limit")
    assert_goes_on(case, run)


def in_a_job(tmp_path, squeue_answer):
    squeue = tmp_path / "squeue"
    squeue.write_text(f"#!/bin/sh\nprintf '{squeue_answer}'\n")
    squeue.chmod(0o755)
    return {"SLURM_JOB_ID": 7, "PATH": f"{tmp_path}:{os.environ['PATH']}"}


@pytest.mark.parametrize(
    ("answer", "status", "said"),
    [
        (r"8 0:01\n7 1-02:03:04\n9 0:01\n", 0, "Wall-time limit: 26"),
        (r"8 9:00:00\n7 0:01\n", 75, "before the wall-time limit"),
        (r"7 INVALID\n", 75, "before the wall-time limit"),
        ("", 0, "squeue did not tell"),
    ],
)
def test_the_default_walltime_is_that_of_this_task_of_an_array(case, tmp_path, answer, status, said):
    end = ["--maxiter=5"] if status == 0 else []
    run = harness.run(case, tmp_path / "run", *end, env=in_a_job(tmp_path, answer), status=status)
    assert said in run.stdout + run.stderr


def test_two_runs_cannot_write_one_folder(case, tmp_path):
    with Background(case, tmp_path / "run") as job:
        job.wait_for_rows(2)
        job.process.send_signal(signal.SIGUSR2)
        job.wait_for(lambda: checkpoints(job.folder), "a checkpoint")
        job.process.send_signal(signal.SIGSTOP)  # so that the run stays short
        for option in ("--resume=auto", "--overwrite"):
            assert "another run is writing" in harness.run(case, job.folder, option, status=2).stderr
        job.process.send_signal(signal.SIGUSR1)
        job.process.send_signal(signal.SIGCONT)
        assert_goes_on(case, job.result())


def kill_at_random(job, generator, moment, rows):
    victim = generator.randrange(job.ranks)
    if moment == "start":
        job.pids()
        job.wait_for(job.folder.exists, "the folder", pause=0)
    else:
        row = generator.randrange(1, rows * 3 // 4)
        job.wait_for(lambda: row_count(job.folder) >= row, f"row {row}", pause=0.001)
    if moment in ("checkpoints", "particles"):
        job.wait_for(lambda: any(job.folder.glob(f"{moment}/*.part")), "a write", pause=0)
    else:
        time.sleep(generator.uniform(0, 0.01))
    job.signal_rank(victim)


@pytest.mark.slow
def test_a_killed_run_ends_as_the_unbroken_one(tmp_path):
    """SPUME_KILLS sets how many runs are killed."""
    case, generator = harness.write_case(tmp_path, SPILL), random.Random(5)
    options = ("--resume=auto", "--maxiter=400", "--checkpoint-every=0.006", "--checkpoints=2")
    unbroken = harness.run(case, tmp_path / "unbroken", "--maxiter=400")
    killed = while_writing = 0
    for trial in range(int(os.environ.get("SPUME_KILLS", 5))):
        folder, moment = tmp_path / f"run_{trial}", ("checkpoints", "any", "particles", "any", "start")[trial % 5]
        with Background(case, folder, *options, ranks=generator.choice((2, 3))) as job:
            kill_at_random(job, generator, moment, row_count(unbroken.folder))
            killed += job.result().status == 128 + signal.SIGKILL
        while_writing += any(folder.rglob("*.part"))
        assert_as_unbroken(harness.run(case, folder, *options, ranks=generator.choice((1, 2, 3))), unbroken)
    print(f"{killed} runs were killed, and {while_writing} left a half-written file")
    assert killed > 0

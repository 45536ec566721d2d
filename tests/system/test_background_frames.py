"""Frames are written while the steps go on. The disk here holds a file's writes back until the test opens a gate."""

import signal

import harness
import long_runs
import pytest
from long_runs import Background, checkpoints, progress_of, row_count

LIST = "particles.hdf.series"
RARE_FRAMES = "--set=output.frames_every=1e5"  # so no later frame pushes the first one out


@pytest.fixture(name="case")
def pool(tmp_path):
    return harness.write_case(tmp_path, long_runs.POOL)


def held_back(case, name, *options, ranks, **more):
    settings = {
        "LD_PRELOAD": harness.BUILD / "tests/libdisk_mock.so",
        "DISK_MOCK_FILE": name,
        "DISK_MOCK_GATE": case.parent / "gate",
    }
    return Background(case, case.parent / "run", *options, ranks=ranks, env={**settings, **more})


def open_gate(case):
    (case.parent / "gate").touch()


@pytest.mark.parametrize(("name", "ranks"), [("frame_00000", 1), ("frame_00000", 2), (LIST, 2)])
def test_steps_go_on_and_the_frame_is_listed_once_it_is_whole(case, name, ranks):
    with held_back(case, name, RARE_FRAMES, ranks=ranks) as running:
        running.wait_for_rows(4)
        assert not (running.folder / LIST).exists()
        if name != LIST:
            assert [path.name for path in running.folder.glob("particles/*")] == ["frame_00000.hdf.part"]
        open_gate(case)
        running.wait_for((running.folder / LIST).exists, "the list")
        assert len(harness.Run(running.folder).frame(0)["Points"]) > 250
        running.signal_rank(0, signal.SIGUSR1)
        assert running.result().status == 75


def test_a_stop_waits_for_the_frame_and_the_run_resumes(case, tmp_path):
    with held_back(case, "frame_00000", RARE_FRAMES, ranks=2) as running:
        running.wait_for_rows(2)
        running.signal_rank(1, signal.SIGUSR1)
        open_gate(case)
        assert running.result().status == 75
    options = (RARE_FRAMES, f"--maxiter={progress_of(checkpoints(running.folder)[0])['step'] + 5}")
    resumed = harness.run(case, running.folder, "--resume=auto", *options)
    long_runs.assert_as_unbroken(resumed, harness.run(case, tmp_path / "unbroken", *options))


def test_a_quota_that_is_met_many_steps_later_ends_the_run(case):
    with held_back(case, "frame_00000", RARE_FRAMES, ranks=2, DISK_MOCK_CALLS=1) as running:
        running.wait_for_rows(4)
        open_gate(case)
        run = running.result()
    assert (run.status, run.summary["status"], run.stderr.count("spume: error:")) == (5, "failed", 1)
    assert "frame_00000.hdf: Disk quota exceeded" in run.stderr
    assert list(run.folder.glob("particles/*")) == checkpoints(run.folder) == []


def test_a_checkpoint_never_counts_on_a_frame_that_then_fails(case):
    with held_back(case, "frame_00000", RARE_FRAMES, "--checkpoint-every=0.01", ranks=1, DISK_MOCK_CALLS=1) as running:
        running.wait_for_rows(2)  # the second comes in the step of the checkpoint
        open_gate(case)
        assert running.result().status == 5
    assert (row_count(running.folder), checkpoints(running.folder)) == (2, [])


def test_a_run_that_fails_otherwise_keeps_its_pending_frame(case):
    open_gate(case)
    with held_back(case, "energy.csv", "--set=output.series_every=0", ranks=1, DISK_MOCK_CALLS=2) as running:
        run = running.result()
    assert (run.status, run.summary["steps"], run.frame_times()) == (5, 1, [0])
    assert "energy.csv: Disk quota exceeded" in run.stderr


def test_the_plan_counts_the_copy_of_a_frame(case):
    saving, not_saving = (harness.plan(case, "--deltap=0.002", *options) for options in ([], ["--nosave"]))
    assert saving["host_bytes_per_rank"] - not_saving["host_bytes_per_rank"] == saving["bytes_per_frame"] > 1e6

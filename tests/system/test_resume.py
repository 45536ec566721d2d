"""A run that is stopped and resumed is the unbroken run, whatever stopped it."""

import os
import shutil

import h5py
import harness
import long_runs
import numpy as np
import pytest
from harness import contents
from long_runs import SPILL, STREAM, assert_as_unbroken, checkpoints, progress_of

EVERY_STEP = ("--checkpoint-every=1e-9", "--checkpoints=0")
VERLET, DYNAMIC, STREAMED = harness.METHODS["classic-verlet"], harness.WALLS["dynamic"], "--neighbor-lists=streamed"


case, unbroken = long_runs.spill_case, long_runs.unbroken_spill


@pytest.fixture(scope="module")
def first_half(case):
    return harness.run(case, case.parent / "half", "--maxiter=100", "--checkpoint-every=0.008")


@pytest.fixture
def folder(first_half, tmp_path):
    """The first 100 steps, with three checkpoints."""
    return shutil.copytree(first_half.folder, tmp_path / "run")


def test_two_halves_make_the_whole(case, folder, first_half, unbroken):
    assert_as_unbroken(harness.run(case, folder, "--resume=auto", "--maxiter=200", ranks=3), unbroken)
    assert 0 < first_half.summary["particles"]["lost"] < unbroken.summary["particles"]["lost"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("backend", "text", "options"),
    [
        pytest.param("cpu", SPILL, [], id="cpu"),
        pytest.param("cpu", STREAM, [STREAMED, "--dt=4e-4"], id="cpu-periodic-streamed"),
        pytest.param("cpu", SPILL, [harness.CLASSIC], id="cpu-classic"),
        pytest.param("cpu", SPILL, [*VERLET, *DYNAMIC, STREAMED], id="cpu-verlet-dynamic-streamed"),
        pytest.param("cpu", STREAM, VERLET, id="cpu-periodic-verlet"),
        pytest.param("cpu", STREAM, DYNAMIC, id="cpu-periodic-dynamic"),
        pytest.param("mock", SPILL, [STREAMED], id="mock-streamed"),
        pytest.param("mock", SPILL, [*VERLET, *DYNAMIC], id="mock-verlet-dynamic"),
    ],
)
def test_any_stopping_step_and_rank_count(tmp_path, backend, text, options):
    """SPUME_STOP_EVERYWHERE=1 stops at every step."""
    case, folder = harness.write_case(tmp_path, text), tmp_path / "run"

    def go_to(step, ranks, *more):
        return harness.run(
            case, folder, "--resume=auto", f"--maxiter={step}", *options, *more, ranks=ranks, backend=backend
        )

    whole = harness.run(case, tmp_path / "unbroken", "--maxiter=200", *options, backend=backend)
    assert whole.summary["rebuilds"] > 10
    go_to(12, 1, *EVERY_STEP)
    rebuild = next(path for path in checkpoints(folder) if progress_of(path)["greatest_drift"] == 0)
    step = int(progress_of(rebuild)["step"])
    stops = range(step + 1, 201) if os.environ.get("SPUME_STOP_EVERYWHERE") else (step + 1, 100, 200)
    run = go_to(stops[0], 3, "--resume", rebuild, "--overwrite")
    assert progress_of(checkpoints(folder)[-1])["greatest_drift"] > 0
    for turn, stop in enumerate(stops[1:]):
        run = go_to(stop, (2, 1, 3)[turn % 3])
        assert f"at step {stops[turn]} " in run.stdout
    assert_as_unbroken(run, whole)


def test_another_backend_agrees_to_rounding(case, folder, unbroken):
    run = harness.run(case, folder, "--resume=auto", "--maxiter=200", backend="mock")
    assert "to rounding only" in run.stdout
    assert run.summary["backend"] == "cuda"
    np.testing.assert_allclose(run.frame()["Points"], unbroken.frame()["Points"], atol=2e-5)
    np.testing.assert_allclose(run.series("energy")["kinetic"], unbroken.series("energy")["kinetic"], rtol=1e-4)


def test_a_later_end_time(case, tmp_path):
    harness.run(case, tmp_path / "run", "--tend=0.02")
    run = harness.run(case, tmp_path / "run", "--resume", tmp_path / "run", "--tend=0.04")
    assert_as_unbroken(run, harness.run(case, tmp_path / "unbroken", "--tend=0.04"))


@pytest.mark.parametrize("options", [[], ["--set=output.frames_every=1e-6"]])
def test_resuming_a_finished_run_keeps_its_last_frame(case, folder, first_half, options):
    run = harness.run(case, folder, "--resume=auto", "--maxiter=100", *options)
    assert "already at the end" in run.stdout
    assert_as_unbroken(run, first_half)


def test_resuming_into_another_folder_leaves_the_first(case, folder, tmp_path, unbroken):
    before = contents(folder)
    run = harness.run(case, tmp_path / "branch", "--resume", folder, "--maxiter=200")
    assert contents(folder) == before
    assert run.hash == unbroken.hash
    assert (
        harness.Run(folder).series("energy")["total"] + run.series("energy")["total"]
        == (unbroken.series("energy")["total"])
    )


@pytest.mark.parametrize(
    ("option", "key"),
    [
        ("--set=fluids.water.density=998", "density"),
        ("--linearization=xyz", "linearization"),
    ],
)
def test_a_changed_case_is_refused_by_its_key(case, folder, option, key):
    before = contents(folder)
    run = harness.run(case, folder, "--resume=auto", "--maxiter=200", option, status=2)
    assert key in run.stderr
    assert contents(folder) == before


def truncate(path):
    os.truncate(path, path.stat().st_size - 1)


def flip_a_bit(path):
    with h5py.File(path) as file:
        offset = file["particles/velocity"].id.get_offset() + 1000
    data = bytearray(path.read_bytes())
    data[offset] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize(("damage", "ranks"), [(truncate, 1), (flip_a_bit, 2)])
def test_a_damaged_checkpoint_gives_way_to_the_one_before(case, folder, unbroken, damage, ranks):
    *_, before, newest = checkpoints(folder)
    damage(newest)
    run = harness.run(case, folder, "--resume=auto", "--maxiter=200", ranks=ranks)
    assert run.stderr.count(newest.name) == 1
    assert f"Resuming from {before}" in run.stdout
    assert_as_unbroken(run, unbroken)


def test_checkpoints_by_simulated_time_and_how_many_are_kept(case, first_half, tmp_path):
    run = harness.run(case, tmp_path / "run", "--maxiter=100", "--checkpoint-every=0.004", "--checkpoints=0")
    *periodic, last = map(progress_of, checkpoints(run.folder))
    assert len(periodic) == int(last["last_time"] / 0.004) > 3
    for number, progress in enumerate(periodic, 1):
        assert progress["last_time"] < 0.004 * number <= progress["time"]
    assert_as_unbroken(run, first_half)
    assert len(checkpoints(first_half.folder)) == 3
    harness.run(case, run.folder, "--resume=auto", "--maxiter=150", "--checkpoint-every=0", "--checkpoints=2")
    assert [progress_of(path)["step"] for path in checkpoints(run.folder)] == [100, 150]


# All the water flies to the last rank.
GATHERING = """
dimensions = 2; deltap = 0.02; time = { end = 0.2; };
fluids = ( { name = "water"; sound_speed = 20; } );
geometry = (
  { name = "tank"; role = "wall"; shape = "tank"; min = [0, 0]; max = [2.4, 2.0]; open = ["z+"]; },
  { name = "water"; role = "fluid"; shape = "box"; min = [0.1, 0.1]; max = [1.1, 1.9]; velocity = [4, 0]; }
);
output = { frames_every = 0.1; series_every = 0; };
"""


@pytest.mark.slow
def test_a_full_rank_leaves_a_checkpoint_for_more_ranks(tmp_path):
    case, limit = harness.write_case(tmp_path, GATHERING), "--max-device-particles=4400"
    run = harness.run(case, tmp_path / "run", limit, "--nobalance", "--split=x", ranks=2, status=3)
    assert "A checkpoint is written" in run.stderr
    assert progress_of(checkpoints(run.folder)[-1])["step"] == run.summary["steps"] > 0
    run = harness.run(case, run.folder, limit, "--resume=auto", ranks=3)
    assert_as_unbroken(run, harness.run(case, tmp_path / "unbroken"))


def test_a_rebuild_that_was_due_at_the_checkpoint_comes_first(case, folder):
    """As after a rank became full during a rebalance."""
    with h5py.File(checkpoints(folder)[-1], "r+") as file:
        file["progress"].attrs.modify("greatest_drift", 0.01)
    branch = harness.run(case, folder.parent / "branch", "--resume", folder, "--maxiter=100")
    assert branch.summary["rebuilds"] == 1
    with h5py.File(checkpoints(branch.folder)[-1]) as file:
        displacement = (file["particles/position"][:] - file["particles/anchor"][:].astype("u4")).astype("i4")
        velocity = file["particles/velocity"][:]
    # A fresh reference position lies ahead of its particle, by the same time of travel for all.
    lead = -(displacement * velocity).sum() / (velocity**2).sum()
    assert lead > 0
    assert abs(displacement + lead * velocity).max() < 1e-5 * abs(displacement).max()


def test_nosave_writes_one_frame_however_often_it_is_resumed(case, tmp_path, unbroken):
    for step in (100, 200):
        run = harness.run(case, tmp_path / "run", "--resume=auto", "--nosave", f"--maxiter={step}")
    assert run.frame_times() == [unbroken.summary["time"]]
    assert run.series_texts() == unbroken.series_texts()

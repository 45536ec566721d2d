"""Folders that cannot be written, and the options that make frames smaller."""

import os

import harness
import long_runs
import numpy as np
import pytest
from long_runs import assert_as_unbroken, checkpoints, command_through
from vtk_files import read_with_vtk

case, unbroken = long_runs.spill_case, long_runs.unbroken_spill


def fail_to_write(prefix, *words, ranks):
    """Insists on status 5 from every rank and on one message, which it returns."""
    done = harness.call(*prefix, *command_through('"$@" >/dev/null; echo $?', "run", *words, ranks=ranks))
    assert done.stdout.split() == ["5"] * ranks, done.stderr
    assert done.stderr.count("spume: error:") == 1
    return done.stderr


# Root obeys permissions only without this capability.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []


def test_an_unwritable_folder_stops_all_ranks(case, tmp_path):
    (tmp_path / "locked").mkdir(0o555)
    assert "Permission denied" in fail_to_write(AS_A_USER, case, "--dir", tmp_path / "locked/run", ranks=2)


@pytest.mark.slow
@pytest.mark.parametrize("inner", ["particles", "checkpoints"])
def test_an_unwritable_inner_folder_spoils_nothing(case, unbroken, tmp_path, inner):
    folder = harness.run(case, tmp_path / "run", "--maxiter=100").folder
    (folder / inner).chmod(0o555)
    message = fail_to_write(AS_A_USER, case, "--resume", folder, "--maxiter=200", ranks=3)
    assert "Permission denied" in message
    (folder / inner).chmod(0o755)
    assert len(checkpoints(folder)) == 1
    assert_as_unbroken(harness.run(case, folder, "--resume=auto", "--maxiter=200"), unbroken)


def part_of(frame, kind, names=None):
    return {name: frame[name][frame["Part type"] == kind] for name in names or frame}


def test_chosen_fields_of_the_fluid_alone(case, unbroken, tmp_path):
    options = ("--maxiter=200", "--set=output.fields=pressure,id", "--set=output.walls=never")
    run = harness.run(case, tmp_path / "run", *options, ranks=2)
    expected = part_of(unbroken.frame(), 0, ("Points", "Pressure", "Part id"))
    np.testing.assert_equal(read_with_vtk(run.frame_paths()[-1]), expected)
    assert not (run.folder / "walls.hdf").exists()


def test_walls_once_and_compression_through_a_resume(case, unbroken, tmp_path):
    options = ("--resume=auto", "--set=output.walls=once", "--set=output.compression=4")
    harness.run(case, tmp_path / "run", *options, "--maxiter=100")
    run = harness.run(case, tmp_path / "run", *options, "--maxiter=200", ranks=3)
    np.testing.assert_equal(read_with_vtk(run.folder / "walls.hdf"), part_of(unbroken.frame(0), 1))
    assert len(run.frame_paths()) == len(unbroken.frame_paths())
    for number, path in enumerate(run.frame_paths()):
        np.testing.assert_equal(read_with_vtk(path), part_of(unbroken.frame(number), 0))


# Its particles lie on too few lines of cells for four ranks.
DROP = """
dimensions = 2; deltap = 0.02; time = { end = 0.01; }; output = { frames_every = 0; };
geometry = (
  { name = "plate"; role = "wall"; shape = "box"; min = [0, -0.06]; max = [0.08, 0]; },
  { name = "water"; role = "fluid"; shape = "box"; min = [0, 0]; max = [0.08, 0.08]; }
);
"""


@pytest.mark.slow
def test_compressed_frames_and_checkpoints_with_an_empty_rank(tmp_path):
    case = harness.write_case(tmp_path, DROP)
    options = ("--resume=auto", "--set=output.walls=once", "--set=output.compression=9")
    harness.run(case, tmp_path / "run", *options, "--maxiter=3", ranks=4)
    run = harness.run(case, tmp_path / "run", *options, ranks=4)
    assert 0 in [rank["owned_at_end"] for rank in run.summary["per_rank"]]
    whole = harness.run(case, tmp_path / "whole")
    np.testing.assert_equal(read_with_vtk(run.frame_paths()[-1]), part_of(whole.frame(), 0))
    np.testing.assert_equal(read_with_vtk(run.folder / "walls.hdf"), part_of(whole.frame(0), 1))

"""Frames as the processes of a parallel ParaView read them."""

import itertools

import harness
import long_runs
import numpy as np
import pytest
from vtk_files import read_with_vtk

case, unbroken = long_runs.spill_case, long_runs.unbroken_spill


def read_in_pieces(run, count):
    """Insists on even pieces that make up the last frame."""
    pieces = [read_with_vtk(run.frame_paths()[-1], piece, count) for piece in range(count)]
    assert np.ptp([len(piece["Points"]) for piece in pieces]) <= 1
    joined = {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}
    np.testing.assert_equal(harness.by_id(joined), run.frame())
    return pieces


@pytest.mark.parametrize("level", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_three_readers_share_the_frame_of_three_ranks(case, unbroken, tmp_path, level):
    run = harness.run(case, tmp_path / "run", "--maxiter=200", f"--set=output.compression={level}", ranks=3)
    read_in_pieces(run, 3)
    np.testing.assert_equal(read_with_vtk(run.frame_paths()[-1]), unbroken.frame())


def test_the_partitions_of_one_rank_are_slabs(case, tmp_path):
    run = harness.run(case, tmp_path / "run", "--maxiter=1", "--deltap=0.004", "--set=output.partitions=5")
    along = [piece["Points"][:, 0] for piece in read_in_pieces(run, 5)]
    for left, right in itertools.pairwise(along):
        assert left.max() < right.min() + 4 * 0.004  # they may share a line of cells

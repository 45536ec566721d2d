"""Splits and balancing: they change who does the work, and never the result."""

import os

import harness
import pytest
from parallel_cases import SPILL_2D, SPILL_3D, Runner, assert_same_result, per_rank

SPHERIC = (harness.PROBLEMS / "spheric2.cfg").read_text()


@pytest.mark.slow
def test_subdomains_follow_the_water(tmp_path):
    run = Runner(tmp_path, SPILL_2D, "--deltap=0.0125", "--tend=0.2")
    fixed, moving = run("--nobalance", ranks=4), run(ranks=4)
    assert_same_result(moving, fixed)
    assert fixed.summary["rebalances"] == 0 < moving.summary["rebalances"]
    assert moving.summary["imbalance"] < 1.15
    assert fixed.summary["imbalance"] > 1.8


def test_decisions_rest_on_counts_alone(tmp_path):
    run = Runner(tmp_path, SPILL_2D, "--tend=0.15")
    first = run("--neighbor-lists=stored", ranks=3).summary
    second = run("--neighbor-lists=streamed", "--threads=2", "--debug=timing", ranks=3).summary
    assert first["rebalances"] == second["rebalances"] > 0
    assert first["imbalance"] == second["imbalance"]
    assert per_rank(first, "owned_at_end") == per_rank(second, "owned_at_end")


def test_a_decomposition_that_cannot_be_bettered_stays(tmp_path):
    """Three equal lines of cells on two ranks: one rank has two of them, wherever the cut is."""
    run = Runner(
        tmp_path,
        """dimensions = 2; deltap = 0.01; gravity = [0, 0]; time = { end = 0.1; }; domain = { periodic = ["x"]; };
        fluids = ( { sound_speed = 20; } ); output = { frames_every = 0; series_every = 0.1; };
        geometry = ( { role = "fluid"; shape = "box"; min = [0, 0]; max = [0.09, 0.2]; } );""",
    )
    summary = run("--split=x", ranks=2).summary
    assert summary["imbalance"] > 1.1
    assert summary["rebalances"] == 0


@pytest.mark.slow
def test_every_split_gives_the_bits_of_one_rank(tmp_path):
    run = Runner(tmp_path, SPILL_3D, "--linearization=zyx", "--tend=0.1")
    alone = run()
    for split in ("x", "y", "xy"):
        for options in ([], ["--nobalance"]):
            shared = run(f"--split={split}", *options, ranks=4)
            assert shared.summary["split"] == split
            assert (shared.summary["rebalances"] == 0) == bool(options)
            assert_same_result(shared, alone)


@pytest.mark.skipif(not os.environ.get("SPUME_LONG_TESTS"), reason="takes minutes: set SPUME_LONG_TESTS=1")
def test_spheric_2_stays_balanced_on_8_ranks(tmp_path):
    run = Runner(tmp_path, SPHERIC, "--deltap=0.04", "--tend=2", "--linearization=zyx", "--debug=no-output")
    alone = run(timeout=3600)
    for split in ("auto", "x", "y", "xy"):
        for options in ([], ["--nobalance"]):
            shared = run(f"--split={split}", *options, ranks=8, timeout=3600)
            print(split, *options, {key: shared.summary[key] for key in ("split", "imbalance", "rebalances")})
            assert_same_result(shared, alone)
            if split == "auto" and not options:
                assert shared.summary["imbalance"] <= 1.15

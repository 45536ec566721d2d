"""Processes that were started together but did not join one MPI job. test_slurm.py has the same under real Slurm."""

import harness
import long_runs
import pytest

case = long_runs.spill_case

STEP = {"SLURM_STEP_NUM_TASKS": 4, "SLURM_NTASKS": 4, "SLURM_STEP_ID": 0, "SLURM_PROCID": 1}


@pytest.mark.parametrize(
    ("variables", "cause", "remedy"),
    [(STEP, "srun started 4 tasks", "--mpi=pmix"), ({"MPI_LOCALNRANKS": 2}, "mpirun started 2", "Use the mpirun")],
)
def test_one_of_several_that_is_alone_is_refused(case, tmp_path, variables, cause, remedy):
    old = harness.run(case, tmp_path / "old", "--maxiter=2").folder
    before = harness.contents(tmp_path)
    for words in (
        ("run", case),
        ("preview", case),
        ("run", case, "--dir", old, "--overwrite"),
        ("run", case, "--resume", old),
        ("devices",),
    ):
        (message,) = harness.spume(*words, env=variables, cwd=tmp_path, status=2).stderr.splitlines()
        assert cause in message
        assert remedy in message
    assert list(tmp_path.iterdir()) == [old]
    assert harness.contents(tmp_path) == before


@pytest.mark.parametrize("ranks", [1, 2])
def test_ranks_that_inherit_the_step_of_mpiruns_daemons_run(case, tmp_path, ranks):
    step = [f"{name}={value}" for name, value in STEP.items()]
    line = harness.command("run", case, "--dir", tmp_path / "run", "--maxiter=2")
    harness.call("mpirun", "-np", ranks, "env", *step, *line)
    assert harness.Run(tmp_path / "run").summary["ranks"] == ranks


def test_a_plan_needs_no_mpi_job(case):
    assert "Plan for" in harness.spume("plan", case, "--device-memory=1GB", env=STEP).stdout


def test_only_the_first_rank_reports_a_mistake_in_the_command():
    assert harness.spume("run", "--no-such-option", ranks=3, status=2).stderr.count("spume: error:") == 1

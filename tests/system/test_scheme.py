"""Which scheme a run gets, what it says of that, and that it keeps it. tests/case/scheme_test.c has each key."""

import json
import shutil

import harness
import pytest
from harness import CLASSIC, SCHEMES, contents
from long_runs import TINY, assert_as_unbroken, checkpoints


@pytest.fixture
def case(tmp_path):
    return harness.write_case(tmp_path, TINY)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_log_the_plan_and_the_folder_name_the_scheme(case, tmp_path, scheme):
    run = harness.run(case, tmp_path / "run", "--maxiter=1", *SCHEMES[scheme])
    table = harness.spume("plan", case, "--device-memory=1GB", *SCHEMES[scheme]).stdout
    assert all(f"Scheme: {scheme}\n" in text for text in (run.stdout, (run.folder / "log.txt").read_text(), table))
    resolved = json.loads((run.folder / "case.json").read_text())
    assert run.summary["scheme"] == resolved["sph"]["scheme"] == scheme
    assert ("walls" in resolved["sph"]) == ("integrator" in resolved["time"]) == (scheme == "classic")
    assert not run.stderr


def test_classic_flags_get_one_warning_which_outlasts_a_resume(case, tmp_path):
    flags = ["--artvisc=0.05", "--mls=5"]
    run = harness.run(case, tmp_path / "run", *flags, "--maxiter=5", ranks=2)
    (warning,) = run.summary["warnings"]
    assert warning["kind"] == "classic_scheme" and "--artvisc 0.05: sph.artificial_viscosity: " in warning["message"]
    assert run.stderr == f"warning: {warning['message']}\n"
    resumed = harness.resume(run.folder, case, "--maxiter=10")
    assert resumed.summary["warnings"] == [warning] and not resumed.stderr
    assert "keep the values that the run began with" in resumed.stdout
    assert_as_unbroken(resumed, harness.run(case, tmp_path / "stated", CLASSIC, *flags, "--maxiter=10"))


@pytest.mark.parametrize(("scheme", "other"), [("standard", "classic"), ("classic", "standard")])
def test_a_resume_keeps_the_scheme_and_refuses_the_other(case, tmp_path, scheme, other):
    run = harness.run(case, tmp_path / "run", "--maxiter=5", *SCHEMES[scheme])
    before = contents(run.folder)
    for words in ([], [case]):
        refused = harness.resume(run.folder, *words, f"--set=sph.scheme={other}", status=2)
        assert f"this asks for the {other} scheme" in refused.stderr and contents(run.folder) == before
    alone = shutil.copy(checkpoints(run.folder)[0], tmp_path / "kept.h5")
    whole = harness.run(case, tmp_path / "whole", "--maxiter=10", *SCHEMES[scheme])
    assert harness.run(case, tmp_path / "branch", "--resume", alone, "--maxiter=10").hash == whole.hash


@pytest.mark.parametrize("words", [[], ["tank.cfg"], ["run/case.cfg"]], ids=["no case", "the user's", "its own"])
def test_a_run_of_the_first_release_stays_classic_with_no_warning(tmp_path, words):
    shutil.unpack_archive(harness.ROOT / "tests/io/fixtures/run_folder.tar.gz", tmp_path)
    harness.resume("run", *words, "--maxiter=65", cwd=tmp_path / "project")
    run = harness.Run(tmp_path / "project/run")
    assert (run.summary["scheme"], run.summary["steps"]) == ("classic", 65)
    assert "classic_scheme" not in run.warning_kinds


def test_a_run_that_is_replaced_does_not_pass_its_scheme_on(case, tmp_path):
    run = harness.run(case, tmp_path / "run", CLASSIC, "--maxiter=0")
    shutil.rmtree(run.folder / "checkpoints")
    (run.folder / "summary.json").write_text(json.dumps({**run.summary, "status": "stopped"}))  # as in its set-up
    assert harness.run(case, run.folder, "--resume=auto", "--overwrite", "--maxiter=1").summary["scheme"] == "standard"

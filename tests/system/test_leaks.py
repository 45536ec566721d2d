"""Open MPI leaks, and has no frame pointers, so only the slow unwinder tells its leaks from ours. These runs use it."""

import pytest
from harness import PROBLEMS, SANITIZED, run, spume

pytestmark = pytest.mark.skipif(not SANITIZED, reason="needs tools/test --sanitize")
FIND_LEAKS = {"ASAN_OPTIONS": "fast_unwind_on_malloc=0:verify_asan_link_order=0"}
CASE = PROBLEMS / "dam_break_2d.cfg"


def test_a_run_and_its_resumption_leak_nothing(tmp_path):
    options = ("--deltap=0.05", "--set=geometry.water.velocity=3,0", "--nosave", "--debug=timing,buffer-alloc,bursts")
    first = run(CASE, tmp_path, *options, "--maxiter=300", ranks=2, env=FIND_LEAKS)
    assert first.summary["rebalances"] > 0
    second = run(CASE, tmp_path, *options, "--maxiter=310", "--resume=auto", backend="mock", env=FIND_LEAKS)
    assert second.summary["steps"] == 310


@pytest.mark.parametrize(("option", "status"), [("--set=sph.wals=1", 2), ("--device-memory=1MB", 3), ("--dt=0.01", 4)])
def test_a_failure_leaks_nothing(tmp_path, option, status):
    assert "Sanitizer" not in run(CASE, tmp_path, "--deltap=0.1", option, env=FIND_LEAKS, status=status).stderr


def test_a_plan_leaks_nothing():
    assert "Sanitizer" not in spume("plan", CASE, "--ranks=3", "--device-memory=1GB", env=FIND_LEAKS).stderr

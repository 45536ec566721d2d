"""tools/gpu-check needs a GPU. This keeps its cases from going stale between the times that it meets one."""

import runpy

import harness
import pytest

pytestmark = pytest.mark.slow

TOOL = runpy.run_path(str(harness.ROOT / "tools/gpu-check"))


@pytest.mark.parametrize("name", TOOL["FEATURE_CASES"])
@pytest.mark.parametrize("scheme", TOOL["SCHEMES"])
def test_a_feature_case_loads(name, scheme):
    planned = harness.plan(harness.PROBLEMS / f"{name}.cfg", *TOOL["feature_options"](name, scheme))
    assert name != "flood" or planned["bytes_per_cell"] == 1, "its cells are no longer sparse"

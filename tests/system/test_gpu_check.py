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


@pytest.mark.parametrize(("case", "spacing"), [("dam_break_2d", 0.05), ("spheric2", 0.12)])
def test_the_kernels_variants_give_the_same_bits(tmp_path, case, spacing):
    def run(variant, **settings):
        options = f"--deltap={spacing}", "--maxiter=4", "--debug=no-output"
        chosen = {"backend": "mock", "env": {"SPUME_CUDA_VARIANT": variant}}
        return harness.run(
            harness.PROBLEMS / f"{case}.cfg", tmp_path / f"run_{variant}", *options, **chosen, **settings
        )

    assert len({run(variant).hash for variant in ("", *TOOL["VARIANTS"])}) == 1
    assert f"give one of: {' '.join(TOOL['VARIANTS'])}" in run("fastest", status=2).stderr

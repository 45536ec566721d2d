"""Water that flows, carries waves and lets bodies sink: quick versions of the cases of tools/validate."""

import json

import harness
import pytest

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "name",
    [
        "gentle_slope",
        "sinking_disc",
        "flap",
        "bank",
        "siphon",
        "pontoon",
        "caisson",
        "dike",
        "dam_break_energy",
    ],
)
def test_it_meets_the_limits_of_the_validation(tmp_path, name):
    printed = harness.script("validate", "--coarse", f"--case={name}", "--dir", tmp_path, "--backend=cpu").stdout
    figures = json.loads((tmp_path / "table.json").read_text())[name]["figures"]
    assert {figure["verdict"] for figure in figures if figure["limit"] is not None} == {"ok"}, printed

"""The coarse versions of the cases of tools/validate that have an exact answer."""

import json

import harness
import pytest

pytestmark = pytest.mark.slow

CASES = [
    "standing_wave",
    "poiseuille",
    "bingham",
    "two_fluid_channel",
    "taylor_green",
    "drop",
    "air_over_water",
]


def validate(folder, *words, data="", status=None):
    options = ("--coarse", "--dir", folder, "--backend=cpu", *words)
    return harness.script("validate", *options, env={"SPUME_REFERENCE_DATA": data}, status=status)


def table(folder):
    return json.loads((folder / "table.json").read_text())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("validation")
    done = validate(folder, *(f"--case={name}" for name in CASES))
    assert list(table(folder)) == CASES, done.stderr
    return folder


@pytest.mark.parametrize("name", CASES)
def test_a_coarse_run_agrees_with_theory(folder, name):
    figures = table(folder)[name]["figures"]
    assert {figure["verdict"] for figure in figures if figure["limit"] is not None} == {"ok"}, figures
    assert (folder / f"{name}.png").read_bytes().startswith(b"\x89PNG")


def test_poiseuille_flow_converges_faster_than_first_order(folder):
    assert table(folder)["poiseuille"]["figures"][-1]["value"] > 1.5


def test_a_later_case_joins_the_table_and_says_what_it_skipped(folder):
    done = validate(folder, "--case=column_collapse", "--ppH=4", "--jobs=2", status=0)
    assert "SPUME_REFERENCE_DATA is not set" in done.stdout
    assert {figure["verdict"] for figure in table(folder)["column_collapse"]["figures"]} == {"skipped"}
    assert all(f"| {name} (coarse) |" in (folder / "table.md").read_text() for name in [*CASES, "column_collapse"])

    done = validate(folder, "--case=column_collapse", "--reuse", data=folder / "absent", status=1)
    assert "cannot read the reference data" in done.stderr
    assert list(table(folder)) == CASES

"""A handful of the cases of tools/random-cases, and that its checks can fail."""

import harness
import pytest
from lib.random_cases import scenes

pytestmark = pytest.mark.slow

SEEDS = [1, 2, 5, 6, 9, 20, 309]  # the first of each kind, and a quick one in 3D


def random_cases(folder, *words, status):
    return harness.script("random-cases", "--dir", folder, "--backend=cpu", *words, status=status).stdout


def test_the_seeds_cover_every_kind():
    drawn = [scenes.draw(seed) for seed in SEEDS]
    assert {scene.kind for scene in drawn} == {build.__name__ for build in scenes.KINDS}
    assert {scene.dimensions for scene in drawn} == {2, 3}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_case_is_stable_and_tight(tmp_path, seed):
    assert random_cases(tmp_path, f"--seed={seed}", status=0).endswith("1 of 1 cases passed.\n")
    assert (tmp_path / f"seed_{seed}.cfg").read_text() == scenes.case_text(scenes.draw(seed), seed)


@pytest.mark.parametrize(
    ("setting", "symptom"),
    [
        ("gravity=2,-9.81", "still water's greatest RMS speed"),
        ("geometry.obstacle_0.role=fluid", "deepest particle in a solid (dp): obstacle_0"),
        ("deltap=0", "deltap"),
    ],
    ids=["moving", "leaking", "refused"],
)
def test_a_failure_is_named_and_its_case_is_kept(tmp_path, setting, symptom):
    printed = random_cases(tmp_path, "--count=1", "--tend=0.05", f"--set={setting}", status=1)
    assert printed.startswith(f"FAILED: {tmp_path / 'seed_1.cfg'} (still_water, 2D)")
    assert symptom in printed.splitlines()[0]
    assert (tmp_path / "seed_1.cfg").exists()

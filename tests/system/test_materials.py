"""A case with many materials and auxiliary fields: its checkpoint's tags, and its halo messages."""

import h5py
import harness
import numpy as np
import pytest
from harness import BACKENDS, CLASSIC, SCHEMES

# The walls' order gives them rows of the material table that differ from the tags which a checkpoint stores.
HARBOUR = """
dimensions = 2; deltap = 0.025; time = { end = 5; };
fluids = ( { name = "oil"; density = 800; kinematic_viscosity = 1e-3; },
           { name = "water"; kinematic_viscosity = 1e-4; } );
geometry = (
  { role = "wall"; shape = "box"; min = [0.1, 0.1]; max = [0.2, 0.6]; slip = "free-slip";
    motion = { type = "constant"; velocity = [0.5, 0]; ramp = 0.02; }; },
  { role = "wall"; shape = "tank"; min = [0, 0]; max = [1.6, 0.8]; slip = "no-slip"; },
  { role = "fluid"; shape = "box"; min = [0.2, 0]; max = [1.0, 0.25]; fluid = "water"; },
  { role = "fluid"; shape = "box"; min = [0.2, 0.25]; max = [1.0, 0.4]; fluid = "oil"; },
  { role = "wall"; shape = "box"; min = [1.2, 0]; max = [1.4, 0.1]; },
  { role = "floating"; shape = "box"; min = [0.5, 0.3]; max = [0.7, 0.45]; density = 500; slip = "no-slip"; }
);
"""
WALL, NO_SLIP, FREE_SLIP, MOVES = 1, 2, 4, 8
STORED_TAGS = [WALL | FREE_SLIP | MOVES, WALL | NO_SLIP, 1 << 1, 0 << 1, WALL | NO_SLIP, WALL | NO_SLIP | MOVES]
PARTIAL_SLIP = [CLASSIC, "--set=geometry[4].slip=partial"]


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("options", [[], PARTIAL_SLIP], ids=SCHEMES)
def test_a_checkpoint_has_the_documented_tags_and_resumes(tmp_path, backend, options):
    case, expected = harness.write_case(tmp_path, HARBOUR), STORED_TAGS.copy()
    if options:
        expected[4] = WALL
    whole = harness.run(case, tmp_path / "whole", *options, "--maxiter=30", backend=backend)
    harness.run(case, tmp_path / "parts", *options, "--maxiter=15", backend=backend)
    with h5py.File(next((tmp_path / "parts/checkpoints").glob("*.h5"))) as file:
        shapes, tags = (file["particles/id"][:] >> np.uint64(40)).astype(int), file["particles/tag"][:]
    assert set(shapes) == set(range(len(STORED_TAGS)))
    assert np.array_equal(tags, np.take(expected, shapes))
    assert harness.resume(tmp_path / "parts", "--maxiter=30", ranks=3, backend=backend).hash == whole.hash


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize(
    ("options", "passes"), [([], 2), ([*PARTIAL_SLIP, "--use-ccsph=1", "--set=sph.shifting=0.5"], 2 * 3)], ids=SCHEMES
)
def test_a_pass_sends_all_its_fields_in_one_message(tmp_path, backend, options, passes):
    """In each of the classic scheme's two substeps, the wall pass writes two fields, and the gradient pass three."""
    case = harness.write_case(tmp_path, HARBOUR)
    options = [*options, "--set=sph.turbulence=sps", "--dt=1e-6", "--nobalance"]
    short, long = (
        harness.run(case, tmp_path / str(steps), *options, f"--maxiter={steps}", ranks=2, backend=backend).summary
        for steps in (2, 5)
    )
    assert long["rebuilds"] == short["rebuilds"]
    for before, after in zip(short["per_rank"], long["per_rank"], strict=True):
        assert after["messages_sent"] - before["messages_sent"] == 3 * passes

"""Bodies that are placed where they float, against Archimedes."""

import json

import numpy as np
import pytest
from harness import preview, run, spume, write_case
from shape_files import cube_facets, write_stl

DP, LEVEL = 0.02, 0.3
POOL = f"""{{ role = "wall"; shape = "tank"; min = [0, 0]; max = [1, 0.5]; open = ["z+"]; }},
  {{ role = "fluid"; shape = "box"; min = [0, 0]; max = [1, {LEVEL}]; }}"""
POOL_3D = f"""{{ role = "wall"; shape = "tank"; min = [0, 0, 0]; max = [0.6, 0.5, 0.4]; open = ["z+"]; }},
  {{ role = "fluid"; shape = "box"; min = [0, 0, 0]; max = [0.6, 0.5, {LEVEL}]; }}"""


def body(keys):
    return f'{{ name = "hull"; role = "floating"; equilibrium = true; {keys} }}'


def barge(keys):
    return body(f'shape = "box"; min = [0.3, 0.6]; max = [0.7, 0.76]; {keys}')


def case_of(folder, shapes, more="", pool=POOL):
    dimensions = 2 if pool is POOL else 3
    text = f"dimensions = {dimensions}; deltap = {DP}; time = {{ end = 1; }}; geometry = ( {pool}, {shapes} ); {more}"
    return write_case(folder, text)


def placed(case):
    """The body's resolved keys, and its centre of mass."""
    result = run(case, case.parent / "run", "--maxiter=1", "--nosave", "--set=time.repack_steps=0")
    resolved = json.loads((result.folder / "case.json").read_text())
    return resolved, [result.series("bodies")[f"hull.{axis}"][0] for axis in "xyz"]


@pytest.mark.slow
def test_a_barge_with_its_weight_to_one_side_starts_heeled_and_stays(tmp_path):
    """While its sides are upright, tan(heel) (GM + BM tan(heel)^2 / 2) is the offset of its weight."""
    draught, radius = 0.07, 0.4**2 / (12 * 0.07)
    height = draught / 2 + radius - 0.06
    slope = np.roots([radius / 2, 0, height, -0.02]).real.max()
    probe = 'probes = ( { name = "keel"; position = [0.5, 0.6]; on = "hull"; } );'
    case = case_of(tmp_path, barge(f"mass = {1000 * 0.4 * draught}; center_of_mass = [0.52, 0.66];"), probe)
    result = run(case, tmp_path / "run", "--nosave")
    resolved, moved = json.loads((result.folder / "case.json").read_text()), result.series("bodies")
    assert resolved["geometry"][2]["rotate"][0] == pytest.approx(-np.degrees(np.arctan(slope)), abs=0.01)
    assert resolved["probes"][0]["position"][1] == pytest.approx(LEVEL - draught / np.hypot(1, slope), abs=1e-4)
    assert "starts at its equilibrium: lowered by" in result.stdout
    assert np.ptp(moved["hull.z"]) < DP / 4
    assert np.abs(moved["hull.pitch"]).max() < 1.5


def test_the_resolved_case_states_the_place_and_gives_the_same_run(tmp_path):
    case = case_of(tmp_path, barge("density = 430;"))
    options = "--nosave", "--set=time.repack_steps=10"
    whole = run(case, tmp_path / "whole", "--maxiter=20", *options)
    assert whole.series("bodies")["hull.z"][0] == pytest.approx(LEVEL + 0.16 * (0.5 - 0.43), abs=1e-4)
    assert "equilibrium" not in (whole.folder / "case.cfg").read_text()
    assert run(whole.folder / "case.cfg", tmp_path / "again", "--maxiter=20", "--nosave").hash == whole.hash
    run(case, tmp_path / "half", "--maxiter=10", *options, ranks=3)
    assert run(case, tmp_path / "half", "--maxiter=20", "--resume=auto", *options).hash == whole.hash


def test_a_square_log_turns_a_corner_up(tmp_path):
    resolved, centre = placed(
        case_of(tmp_path, body('shape = "box"; min = [0.4, 0.2]; max = [0.6, 0.4]; density = 500;'))
    )
    assert abs(resolved["geometry"][2]["rotate"][0]) == pytest.approx(45, abs=0.1)
    assert centre[2] == pytest.approx(LEVEL, abs=2e-4)


def test_a_steel_boat_takes_its_hold_along(tmp_path):
    hold = '{ role = "void"; shape = "box"; min = [0.304, 0.604]; max = [0.696, 0.8]; }'
    resolved, _ = placed(case_of(tmp_path, f"{barge('density = 7800;')}, {hold}"))
    draught = 7.8 * (0.4 * 0.16 - 0.392 * 0.156) / 0.4
    keels = [shape["min"][1] for shape in resolved["geometry"][2:]]
    assert keels == pytest.approx([LEVEL - draught, LEVEL - draught + 0.004], abs=2e-4)


def test_a_shape_that_is_cut_by_a_formula_keeps_its_cut(tmp_path):
    bowl = body('shape = "sphere"; center = [0.5, 0.7]; radius = 0.2; where = "z < 0.7"; density = 600; rotate = 0;')
    heeled = bowl.replace("rotate = 0;", "center_of_mass = [0.52, 0.615];")
    counts = [preview(case_of(tmp_path, shape)).summary["particles"]["wall"] for shape in (bowl, heeled)]
    assert counts[1] == pytest.approx(counts[0], abs=6)
    resolved, _ = placed(case_of(tmp_path, heeled))
    assert resolved["geometry"][2]["rotate"][0] == pytest.approx(-np.degrees(np.arctan(0.02 / 0.085)), abs=0.05)


def test_a_chain_pulls_its_buoy_down_by_its_weight(tmp_path):
    chain = """moorings = ( { body = "hull"; anchor = [0.5, 0]; fairlead = [0.5, 0.6]; length = 0.7;
      mass_per_length = 40; diameter = 0; axial_stiffness = 1e7; } );"""
    resolved, _ = placed(case_of(tmp_path, barge("density = 300;"), chain))
    assert resolved["moorings"][0]["fairlead"][1] == pytest.approx((400 * LEVEL - 300 * 0.064) / 440, abs=1e-3)


def test_a_mesh_rights_itself_about_both_axes(tmp_path):
    write_stl(tmp_path / "raft.stl", (cube_facets(1) - 0.5) * [0.32, 0.24, 0.08])
    raft = body(
        'shape = "mesh"; file = "raft.stl"; rotate = [10, -15, 30]; translate = [0.3, 0.25, 0.6]; density = 400;'
    )
    resolved, centre = placed(case_of(tmp_path, raft, pool=POOL_3D))
    assert resolved["geometry"][2]["rotate"][:2] == pytest.approx([0, 0], abs=0.3)
    assert centre == pytest.approx([0.3, 0.25, LEVEL + 0.008], abs=1e-3)


@pytest.mark.parametrize(
    ("keys", "more", "said"),
    [
        ("density = 1100;", "", "this body sinks"),
        ('density = 500; free = ["x"];', "", "not free in z"),
        ("density = 500; translate = [2, 0];", "", "no water under or beside"),
        ("density = 500;", "gravity = [1, -10];", "straight down"),
        ("density = 500;", 'joints = ( { type = "hinge"; body = "hull"; point = [0, 1]; } );', "upright slider"),
    ],
    ids=range(5),
)
def test_a_body_that_cannot_be_placed_is_told_why(tmp_path, keys, more, said):
    stderr = spume("plan", case_of(tmp_path, barge(keys), more), "--device-memory=1GB", status=2).stderr
    assert "geometry.hull.equilibrium" in stderr
    assert said in stderr


def box(role, low, high, keys=""):
    return f'{{ role = "{role}"; shape = "box"; min = {low}; max = {high}; {keys} }}'


def refusal(folder, shapes, more="", pool=POOL):
    stderr = spume("plan", case_of(folder, shapes, more, pool), "--device-memory=1GB", status=2).stderr
    assert "geometry.hull.equilibrium" in stderr
    return stderr


def test_a_void_that_trims_a_whole_side_moves_with_the_body(tmp_path):
    block = body('shape = "box"; min = [0.1, 0.3]; max = [0.5, 0.6]; density = 400;')
    resolved, centre = placed(case_of(tmp_path, f"{block}, {box('void', [0.05, 0.46], [0.95, 0.65])}"))
    assert resolved["geometry"][3]["min"][1] == pytest.approx(LEVEL + 0.6 * 0.16, abs=1e-4)
    assert centre[2] == pytest.approx(LEVEL + 0.1 * 0.16, abs=1e-4)


def test_a_void_of_another_solid_stays_though_it_is_within_the_bodys_bounds(tmp_path):
    ball = body('shape = "sphere"; center = [0.5, 0.7]; radius = 0.15; density = 500;')
    shelf = f"{box('wall', [0.68, 0.8], [0.9, 0.9])}, {box('void', [0.63, 0.83], [0.72, 0.95])}"
    resolved, _ = placed(case_of(tmp_path, f"{ball}, {shelf}"))
    assert resolved["geometry"][4]["min"] == [0.63, 0.83]


@pytest.mark.parametrize(
    ("shapes", "said"),
    [
        (f"{box('wall', [0.8, 0.6], [0.9, 0.8], 'name = pier;')}, {box('void', [0.1, 0.7], [0.9, 0.8])}", "also cuts"),
        (f"{box('wall', [0.8, 0], [0.9, 0.5], 'name = pier;')}, {box('void', [0.1, 0.7], [0.9, 0.8])}", "would cut"),
        (box("wall", [0.2, 0], [0.8, 0.225], "name = pier;"), "aground"),
        (box("wall", [0.48, 0], [0.52, 0.5], "name = pier;"), "aground"),
        (box("wall", [0.1, 0.28], [0.9, 0.282], "name = pier;"), "aground"),
        (box("floating", [0.6, 0.2], [0.8, 0.3], "name = pier; density = 500;"), "aground"),
    ],
    ids=range(6),
)
def test_a_body_and_its_voids_keep_clear_of_other_solids(tmp_path, shapes, said):
    stderr = refusal(tmp_path, f"{barge('density = 500;')}, {shapes}")
    assert said in stderr
    assert 'shape "pier"' in stderr


def test_a_body_that_is_drawn_in_the_bed_is_aground_there_too(tmp_path):
    deep = body('shape = "box"; min = [0.2, -0.1]; max = [0.8, 0.3]; density = 800; free = ["z"];')
    assert "overlaps shape number 1" in refusal(tmp_path, deep)


def test_a_body_may_touch_the_sides_and_overlap_what_it_is_joined_to(tmp_path):
    raft = body('shape = "box"; min = [0.1, 0, 0.5]; max = [0.5, 0.5, 0.6]; density = 500;')
    spar = box("floating", [0.26, 0.2, 0.1], [0.34, 0.3, 0.4], "name = spar; density = 700;")
    slider = 'joints = ( { type = "slider"; body = "hull"; other = "spar"; axis = [0, 0, 1]; } );'
    assert "aground" in refusal(tmp_path, f"{raft}, {spar}", pool=POOL_3D)
    spume("plan", case_of(tmp_path, f"{raft}, {spar}", slider, POOL_3D), "--device-memory=1GB")


OPEN_TANK = body('shape = "tank"; min = [0.36, 0.5]; max = [0.64, 0.7]; open = ["z+"]; mass = 30;')
PLATED = barge('density = 7800; where = "x < 0.305 || x > 0.695 || z < 0.605";')


@pytest.mark.parametrize(
    ("hull", "hold"),
    [(OPEN_TANK, box("void", [0.36, 0.5], [0.64, 0.7])), (PLATED, box("void", [0.305, 0.605], [0.695, 0.8]))],
    ids=["tank", "where"],
)
@pytest.mark.slow
def test_a_hold_is_dry_only_with_a_void_after_the_water(tmp_path, hull, hold):
    assert 'Add a "void"' in refusal(tmp_path, hull)
    assert 'Add a "void"' in refusal(tmp_path, f"{hull}, {hold}, {box('fluid', [0, 0], [1, LEVEL])}")
    result = run(case_of(tmp_path, f"{hull}, {hold}"), tmp_path / "run", "--nosave", "--tend=0.3")
    assert np.ptp(result.series("bodies")["hull.z"]) < DP / 4


def test_a_recess_that_is_right_under_water_is_flooded(tmp_path):
    tray = body('shape = "box"; min = [0.3, 0.52]; max = [0.7, 0.54]; mass = 24.8; free = ["z"];')
    corners = ([0.3, 0.54], [0.34, 0.58]), ([0.66, 0.54], [0.7, 0.58]), ([0.46, 0.54], [0.54, 0.8])
    rims_and_mast = ", ".join(box("floating", *pair, "part_of = hull;") for pair in corners)
    resolved, _ = placed(case_of(tmp_path, f"{tray}, {rims_and_mast}"))
    assert resolved["geometry"][2]["min"][1] == pytest.approx(LEVEL - 0.19, abs=1e-3)

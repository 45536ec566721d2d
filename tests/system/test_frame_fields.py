"""The optional arrays of a frame."""

import json

import h5py
import numpy as np
import pytest
from harness import BACKENDS, CLASSIC, METHODS, SCHEMES
from parallel_cases import SPILL_2D, Runner, per_rank
from vtk_files import read_with_vtk
from vtkmodules.vtkIOHDF import vtkHDFReader

DP = 0.02
EVERY_FIELD = ("--set=output.extra_fields=vorticity,surface,fluid,rank", "--debug=neibs,forces")

SPINNING_DROP = f"""
deltap = {DP}; time = {{ end = 1; }}; fluids = ( {{ sound_speed = 20; }} );
geometry = ( {{ role = "fluid"; shape = "sphere"; center = [0, 0, 0]; radius = 0.12;
               velocity = ["2 * z - 3 * y", "3 * x - z", "y - 2 * x"]; }} );
"""

POND = f"""
dimensions = 2; deltap = {DP}; time = {{ end = 1; }};
fluids = ( {{ name = "oil"; density = 900; }}, {{ name = "water"; }} );
geometry = (
  {{ role = "wall"; shape = "tank"; min = [0, 0]; max = [0.6, 0.4]; }},
  {{ role = "fluid"; fluid = "water"; shape = "box"; min = [0, 0]; max = [0.6, 0.2]; }},
  {{ role = "fluid"; fluid = "oil"; shape = "box"; min = [0, 0.2]; max = [0.6, 0.3]; }}
);
"""


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_spinning_drop_has_its_vorticity_and_a_skin_that_faces_out(tmp_path, backend):
    frame = Runner(tmp_path, SPINNING_DROP)(*EVERY_FIELD, "--maxiter=1", backend=backend).frame(0)
    radius, surface = np.linalg.norm(frame["Points"], axis=1), frame["Free surface"] == 1
    assert np.abs(frame["Vorticity"][radius < 0.12 - DP / 2] - [2, 4, 6]).max() < 1e-4
    assert surface[radius > 0.12 - DP / 4].all() and not surface[radius < 0.12 - 1.5 * DP].any()
    normals = frame["Normals"][surface]
    assert np.linalg.norm(normals, axis=1) == pytest.approx(1, abs=1e-5)
    assert ((normals * frame["Points"][surface]).sum(axis=1) / radius[surface]).min() > 0.95
    assert not frame["Normals"][~surface].any()
    assert frame["Spatial acceleration"].mean(axis=0) == pytest.approx([0, 0, -9.81], abs=1e-4)


def test_a_pond_of_two_layers_has_one_surface(tmp_path):
    frame = Runner(tmp_path, POND)(*EVERY_FIELD, "--maxiter=1").frame(0)
    height, fluid = frame["Points"][:, 2], frame["Part type"] == 0
    top = fluid & (height > 0.3 - DP)
    open_water = np.abs(frame["Points"][:, 0] - 0.3) < 0.3 - 3 * DP
    assert (frame["Free surface"] == top)[open_water | ~top].all()
    assert np.abs(frame["Normals"][top & open_water] - [0, 0, 1]).max() < 1e-5
    assert (frame["Fluid number"] == (height < 0.2))[fluid].all()
    assert np.abs(frame["Spatial acceleration"][fluid & (height < 0.2 - 3 * DP)]).max() < 0.2


@pytest.mark.parametrize("method", ["standard", "classic-verlet"])
def test_the_rates_are_those_of_the_next_step(tmp_path, method):
    dt = 1e-5
    run = Runner(tmp_path, SPILL_2D, "--set=geometry.water.velocity=2,-1", *METHODS[method])
    run = run(*EVERY_FIELD, "--maxiter=2", f"--dt={dt}", f"--set=output.frames_every={dt / 2}")
    start, end = run.frame(0), run.frame(1)
    assert np.abs(start["Spatial acceleration"]).max() > 10
    np.testing.assert_allclose(end["Velocity"] - start["Velocity"], start["Spatial acceleration"] * dt, atol=3e-7)
    if method == "standard":  # its density follows from the particles' moves, so it starts with no rate
        start, end = end, run.frame(2)
    fluid = start["Part type"] == 0
    assert np.abs(start["Continuity derivative"]).max() > 1000
    np.testing.assert_allclose(
        (end["Density"] - start["Density"])[fluid], start["Continuity derivative"][fluid] * dt, atol=2e-4
    )


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_fields_are_equal_on_any_ranks_and_change_nothing(tmp_path, backend, scheme):
    run = Runner(tmp_path, SPILL_2D, "--maxiter=30", "--set=output.frames_every=0.002", *SCHEMES[scheme])
    alone = run(*EVERY_FIELD, backend=backend)
    shared = run(*EVERY_FIELD, "--neighbor-lists=streamed", backend=backend, ranks=3)
    assert alone.hash == shared.hash == run(backend=backend).hash
    frame, other = alone.frame(), shared.frame()
    assert not frame.pop("DeviceIndex").any()
    assert list(np.bincount(other.pop("DeviceIndex"))) == per_rank(shared.summary, "owned_at_end")
    np.testing.assert_equal(other, frame)

    points, wall = frame["Points"].astype(float), frame["Part type"] == 1
    distance = np.linalg.norm(points[:, None] - points, axis=2)
    distance[wall[:, None] & wall | (distance == 0)] = np.inf
    support = 2 * DP * json.loads((alone.folder / "case.json").read_text())["sph"]["h_over_dp"]
    assert ((distance < support - 1e-6).sum(axis=1) <= frame["Neibs"]).all()
    assert ((distance < support + 1e-6).sum(axis=1) >= frame["Neibs"]).all()


@pytest.mark.slow
def test_fields_are_right_past_the_first_chunk_of_a_frame(tmp_path):
    run = Runner(tmp_path, SPINNING_DROP, "--deltap=0.005", "--maxiter=1", "--set=output.walls=never")
    frame = run(*EVERY_FIELD, "--neighbor-lists=streamed").frame(0)
    inside = np.linalg.norm(frame["Points"], axis=1) < 0.11
    assert len(inside) > 50_000
    assert np.abs(frame["Vorticity"][inside] - [2, 4, 6]).max() < 1e-3
    assert (frame["Free surface"][inside] == 0).all() and frame["Free surface"].any()


def test_the_first_frame_has_the_diffusion_that_scales_with_the_step(tmp_path):
    run = Runner(tmp_path, POND.replace('fluid = "oil"; shape', 'pressure = "2000 * x"; fluid = "oil"; shape'))
    frame = run("--maxiter=1", CLASSIC, "--density-diffusion=brezzi", "--debug=forces").frame(0)
    assert not frame["Velocity"].any()
    assert np.abs(frame["Continuity derivative"]).max() > 1


HARBOUR = f"""
dimensions = 2; deltap = {DP}; time = {{ end = 1; }};
geometry = (
  {{ name = "quay/süd"; role = "wall"; shape = "tank"; min = [0, 0]; max = [0.6, 0.4]; open = ["z+"]; }},
  {{ role = "fluid"; shape = "box"; min = [0, 0]; max = [0.6, 0.2]; }},
  {{ role = "void"; shape = "box"; min = [0, 0.18]; max = [0.1, 0.2]; }},
  {{ name = "raft"; role = "floating"; shape = "box"; min = [0.2, 0.16]; max = [0.4, 0.24]; density = 500; }}
);
"""


@pytest.mark.parametrize(("ranks", "level"), [(1, 0), (2, 1)])
def test_a_frame_has_each_particles_shape_and_their_names(tmp_path, ranks, level):
    run = Runner(tmp_path, HARBOUR)("--maxiter=1", f"--set=output.compression={level}", ranks=ranks)
    frame = read_with_vtk(run.frame_paths()[0])
    x, z = frame["Points"][:, 0], frame["Points"][:, 2]
    in_raft = (np.abs(x - 0.3) < 0.1) & (np.abs(z - 0.2) < 0.04)
    np.testing.assert_equal(frame["shape"], np.where(in_raft, 3, frame["Part type"] == 0))
    reader = vtkHDFReader()
    reader.SetFileName(str(run.frame_paths()[0]))
    reader.Update()
    names = reader.GetOutput().GetFieldData().GetAbstractArray("shape names")
    assert [names.GetValue(k) for k in range(names.GetNumberOfValues())] == ["quay/süd", "", "", "raft"]


def test_a_list_of_fields_has_the_shape_only_if_it_names_it(tmp_path):
    runner = Runner(tmp_path, HARBOUR, "--maxiter=1")
    assert set(runner("--set=output.fields=id").frame()) == {"Points", "Part id"}
    assert set(runner("--set=output.fields=id,shape").frame()) == {"Points", "Part id", "shape"}


def test_the_names_of_many_shapes_fit_in_a_frame(tmp_path):
    names = [f"{'pile' * 10}{k}" for k in range(1500)]
    piles = [
        f'{{ name = "{name}"; role = "wall"; shape = "box"; min = [{k * DP}, 0]; max = [{k * DP + DP}, 0.06]; }}'
        for k, name in enumerate(names)
    ]
    water = '{ role = "fluid"; shape = "box"; min = [1, 0.06]; max = [1.1, 0.1]; }'
    text = f"dimensions = 2; deltap = {DP}; time = {{ end = 1; }}; geometry = ({','.join([*piles, water])});"
    run = Runner(tmp_path, text)("--maxiter=1")
    with h5py.File(run.frame_paths()[0]) as file:
        assert list(file["VTKHDF/FieldData/shape names"].asstr()) == names
    assert set(run.frame()["shape"]) == set(range(1501))

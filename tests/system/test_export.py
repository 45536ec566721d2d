"""spume-export --gpusph, read back with VTK."""

import json
import shutil
import sys
from xml.etree import ElementTree

import harness
import numpy as np
import pytest
from spume_tools import frames, polydata
from tool_runs import BOXED, ODD_NAME, ROLLING, run_text, tool
from vtk_files import read_with_vtk

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def rolling(tmp_path_factory):
    run = run_text(tmp_path_factory.mktemp("rolling"), ROLLING)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(frames, "CHUNK", 100)
        assert tool("export", "--gpusph", run.folder) == 0
    return run


def read_table(path, separator="\t"):
    header, *rows = (line.split(separator) for line in path.read_text().splitlines())
    return header, np.array(rows, dtype=float).T


def test_vtk_reads_every_frame_with_the_same_values(rolling):
    entries = ElementTree.parse(rolling.folder / "data/VTUinp.pvd").findall("Collection/DataSet")
    assert [float(entry.get("timestep")) for entry in entries] == rolling.frame_times()
    for number, entry in enumerate(entries):
        assert entry.get("file") == f"PART_{number:05}.vtp"
        expected = rolling.frame(number)
        expected["Part flags"] = 64 * expected.pop("Free surface")
        assert expected["Part flags"].any()
        found = read_with_vtk(rolling.folder / "data" / entry.get("file"))
        np.testing.assert_equal(found, expected)
        assert found["Points"].dtype == np.float64
    assert b'<PointData Scalars="Pressure" Vectors="Velocity">' in (rolling.folder / "data/PART_00000.vtp").read_bytes()


def test_the_series_have_gpusphs_columns(rolling):
    data = rolling.folder / "data"
    gauges, energy, bodies, forces = (
        list(rolling.series(name).values()) for name in ("gauges", "energy", "bodies", "forces")
    )
    zeros, ones = np.zeros(len(gauges[0])), np.ones(len(gauges[0]))
    np.testing.assert_equal(read_table(data / "WaveGage.txt"), (["time", "zgage0", "zgage1"], np.array(gauges)))
    header, values = read_table(data / "energy.txt")
    assert " ".join(header) == "time kinetic0 potential0 internal0 kineticNF potentialNF internalNF total"
    np.testing.assert_equal(values, [*energy[:4], zeros, zeros, zeros, energy[4]])
    header, values = read_table(data / "rbdata.txt")
    assert " ".join(header) == "time index CM0_X CM0_Y CM0_Z Q0_1 Q0_I Q0_J Q0_K"
    np.testing.assert_equal(values, [bodies[0], zeros, *bodies[1:8]])
    header, values = read_table(data / "objectforces.txt")
    assert header[1:15:3] == ["index", "Computed_F0_Z", "Computed_M0_Z", "Applied_F0_Z", "Applied_M0_Z"]
    assert header[14:16] == ["index", "Computed_F1_X"]
    post, tank = forces[1:7], forces[7:]
    np.testing.assert_equal(values, [forces[0], zeros, *tank, *tank, ones, *post, *post])
    legend = (rolling.folder / "summary.txt").read_text().splitlines()
    assert {'body 0: "tank"', 'body 1: "post"', f"zgage 1: {json.dumps(ODD_NAME, ensure_ascii=False)}"} < set(legend)


def test_testpoints_follow_their_bodies(rolling):
    probes, paths = rolling.series("probes"), sorted(rolling.folder.glob("data/testpoints/*"))
    assert len(paths) == len(probes["time"])
    found = dict(zip(*read_table(paths[-1], ","), strict=True))
    assert ",".join(found) == "T,ID,Pressure,Object,CellIndex,PosX,PosY,PosZ,VelX,VelY,VelZ,Tke,Eps"
    for column, suffix in (("Pressure", "p"), ("VelX", "vx"), ("VelZ", "vz")):
        assert list(found[column]) == [probes[f"{name}.{suffix}"][-1] for name in ("P1", "rider")]
    angle = np.radians(30) * probes["time"][-1]
    expected = [[0.4, 0.7 * np.cos(angle)], [0, 0], [0.04, 0.7 * np.sin(angle)]]
    np.testing.assert_allclose([found["PosX"], found["PosY"], found["PosZ"]], expected, atol=1e-7)


def test_walls_written_once_join_every_frame(tmp_path):
    options = ("--set=output.walls=once", "--set=output.fields=id,pressure", "--set=output.compression=1")
    run = run_text(tmp_path, BOXED, *options)
    assert tool("export", "--gpusph", run.folder, "--dir", tmp_path / "new/out") == 0
    found = read_with_vtk(sorted(tmp_path.glob("new/out/data/PART_*"))[-1])
    assert list(np.bincount(found["Part type"])) == [run.summary["particles"][kind] for kind in ("fluid", "wall")]
    np.testing.assert_equal(found["Points"][found["Part type"] == 0], run.frame()["Points"])


def test_walls_written_once_get_zeros_for_what_a_resumed_run_adds(tmp_path):
    run_text(tmp_path, BOXED, "--set=output.walls=once", "--maxiter=1")
    run = run_text(tmp_path, BOXED, "--set=output.walls=once", "--resume=auto", "--debug=forces")
    assert tool("export", "--gpusph", run.folder) == 0
    found = read_with_vtk(sorted(run.folder.glob("data/PART_*"))[-1])
    is_wall = found["Part type"] == 1
    assert is_wall.any() and not found["Spatial acceleration"][is_wall].any()
    np.testing.assert_equal({name: found[name][~is_wall] for name in run.frame()}, run.frame())


def test_frames_from_before_walls_were_written_once_keep_their_own(tmp_path):
    run_text(tmp_path, BOXED, "--maxiter=1")
    run = run_text(tmp_path, BOXED, "--set=output.walls=once", "--resume=auto")
    assert tool("export", "--gpusph", run.folder) == 0
    counts = {len(read_with_vtk(path)["Points"]) for path in run.folder.glob("data/PART_*")}
    assert counts == {len(run.frame(0)["Points"])} and len(run.frame()["Points"]) < min(counts)


def test_fluxes_add_up_to_what_has_passed(tmp_path):
    run = harness.run(harness.PROBLEMS / "open_channel.cfg", tmp_path, "--deltap=0.02", "--tend=0.1", "--nosave")
    assert tool("export", "--gpusph", tmp_path) == 0
    flows, (header, values) = run.series("flows"), read_table(tmp_path / "data/IOflux.txt")
    assert header == ["time", "Flux_0", "Flux_1"]
    assert flows["supply.in"][-1] > 0 < flows["tail.out"][-1]
    np.testing.assert_allclose(values[1:] @ np.diff(flows["time"]), [flows["supply.in"][-1], -flows["tail.out"][-1]])


def test_offsets_pass_32_bits():
    count = 3 << 30
    groups = {"Points": [polydata.Block("Position", np.dtype("f8"), 3, iter([]))], "Verts": polydata.cell_blocks(count)}
    header = ElementTree.fromstring(polydata.header_text(count, groups) + "</AppendedData></VTKFile>")
    assert header.get("header_type") == "UInt64"
    found = [(array.get("type"), int(array.get("offset"))) for array in header.iter("DataArray")]
    assert found == [("Float64", 0), ("Int64", 24 * count + 8), ("Int64", 32 * count + 16)]


def test_nothing_is_replaced_unless_asked_or_by_a_failure(rolling, tmp_path, capsys):
    folder = shutil.copytree(rolling.folder, tmp_path / "run")
    (folder / "data/mine.txt").write_text("mine")
    (folder / "particles/frame_00002.hdf").write_text("damaged")
    before = harness.contents(folder)
    assert tool("export", "--gpusph", folder) == 2
    assert "Add --overwrite" in capsys.readouterr().err
    assert tool("export", "--gpusph", folder, "--overwrite") == 5
    assert "frame_00002.hdf: not a readable frame" in capsys.readouterr().err
    assert harness.contents(folder) == before
    (folder / "particles/frame_00002.hdf").unlink()
    assert tool("export", "--gpusph", folder, "--overwrite") == 0
    assert "lacks 1 of the 3 frames" in capsys.readouterr().err
    assert set(before) - set(harness.contents(folder)) == {
        folder / "data/PART_00002.vtp",
        folder / "particles/frame_00002.hdf",
    }


def test_an_installed_program_finds_its_package(tmp_path):
    shutil.copytree(harness.ROOT / "tools/spume_tools", tmp_path / "share/spume/python/spume_tools")
    (tmp_path / "bin").mkdir()
    program = shutil.copy(harness.ROOT / "tools/spume-export", tmp_path / "bin")
    done = harness.call(sys.executable, program, "--gpusph", tmp_path, status=2)
    assert done.stderr.startswith(f"spume-export: {tmp_path} is not a run's folder")

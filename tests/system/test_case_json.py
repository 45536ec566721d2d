"""A run's case.json, and how spume-report and spume-export open a folder that has none."""

import json
import os
import shutil

import harness
import pytest
from spume_tools.case import case_read
from tool_runs import ODD_NAME, ROLLING, run_text, tool

EVERY_TYPE = """
deltap = 0.05; time = { end = 0.01; }; gravity_table = "g.csv"; domain = { periodic = ["y"]; };
geometry = (
  { name = "a; b = (c) # }"; role = "fluid"; shape = "box"; min = [0, 0, 0]; max = [1, 0.5, 0.2];
    velocity = ["0.1 *\\tz", 1e-5, 0]; where = "x < 0.9"; },
  { role = "floating"; shape = "sphere"; center = [0.5, 0.25, 0.4]; radius = 0.1; density = 500; spin = [0, 1, 0]; }
);
"""


def both_readings(folder):
    written = json.loads((folder / "case.json").read_text())
    assert case_read(folder / "case.cfg") == written and written.pop("written_by") == "spume"
    (folder / "case.json").unlink()
    return written, case_read(folder / "case.cfg")


@pytest.mark.parametrize("text", [ROLLING, EVERY_TYPE], ids=["rolling", "every type"])
def test_the_json_has_what_the_case_file_has(tmp_path, text):
    (tmp_path / "g.csv").write_text("time,gx,gy,gz\n0,0,0,-9.81\n")
    written, converted = both_readings(run_text(tmp_path, text, "--maxiter=1").folder)
    assert written == converted and len(written["geometry"]) > 1


def test_a_path_that_is_not_utf8_is_null(tmp_path):
    folder = tmp_path / os.fsdecode(b"\xe9")
    folder.mkdir()
    (folder / "g.csv").write_text("time,gx,gy,gz\n0,0,0,-9.81\n")
    (tmp_path / "data").symlink_to(folder)
    written, converted = both_readings(
        run_text(tmp_path, EVERY_TYPE.replace("g.csv", "data/g.csv"), "--maxiter=1").folder
    )
    assert written["gravity_table"] == [None, converted["gravity_table"][1]]


@pytest.mark.parametrize("is_taken", [False, True])
def test_a_resume_rewrites_it_and_spares_a_users_file(tmp_path, is_taken):
    mine = tmp_path / "run/case.json"
    if is_taken:
        mine.parent.mkdir()
        mine.write_text('{"name": "mine"}')
    run = run_text(tmp_path, ROLLING, "--maxiter=1")
    harness.resume(run.folder, "--tend=0.03", "--maxiter=2")
    assert case_read(run.folder / "case.cfg")["time"]["end"] == 0.03
    assert json.loads(mine.read_text())["name"] == ("mine" if is_taken else ODD_NAME)
    assert (run.folder / "case.resolved.json").exists() == is_taken


@pytest.mark.slow
def test_a_folder_of_the_first_release_opens_whole(tmp_path, capsys):
    shutil.unpack_archive(harness.ROOT / "tests/io/fixtures/run_folder.tar.gz", tmp_path)
    folder = tmp_path / "project/run"
    assert tool("report", folder) == 0 and tool("export", "--gpusph", folder) == 0
    page = (folder / "report.html").read_text()
    assert all(f">{title}<" in page for title in ("Flow", "Gauges", "Forces", "Energy", "Ranks", "Case"))
    assert len(list(folder.glob("data/PART_*.vtp"))) == 3
    text = (folder / "case.cfg").read_text()
    for cut in (text[: len(text) // 2], text[: text.index("geometry")]):
        (folder / "case.cfg").write_text(cut)
        assert tool("report", folder) == 2 and "is not as the run wrote it" in capsys.readouterr().err

"""Wavemakers in short, coarse flumes, and the tutorial."""

import re
import sys

import harness
import numpy as np
import pytest

FLUME = """
dimensions = 2; deltap = 0.05; time = { end = 6.5; };
fluids = ( { name = water; sound_speed = 22; } );
geometry = (
  { role = wall; shape = tank; min = [-0.6, 0]; max = [4.6, 0.8]; open = ["z+"]; },
  { role = fluid; shape = box; min = [0, 0]; max = [4.6, 0.5]; },
  { name = paddle; role = wall; shape = box; min = [-0.15, 0]; max = [0, 0.8];
    motion = { type = piston; height = 0.1; period = 1.3; }; }
);
gauges = ( { name = near; position = [0.8]; } );
output = { frames_every = 0; series_every = 0.01; };
"""


def flume(folder, motion, *options, name="out"):
    settings = f"--set=geometry.paddle.motion={{ {motion} }}"
    return harness.run(harness.write_case(folder, FLUME), folder / name, settings, *options)


@pytest.mark.slow
@pytest.mark.parametrize("paddle", ["piston", "flap"])
def test_a_paddle_makes_the_height_that_was_asked_for(tmp_path, paddle):
    run = flume(tmp_path, f"type = {paddle}; height = 0.1; period = 1.3; ramp = 1.3;", "--tend=4.6")
    time, level = (np.array(run.series("gauges")[name][-260:]) for name in ("time", "near"))
    height = 4 * abs(np.mean((level - level.mean()) * np.exp(2j * np.pi * time / 1.3)))
    assert height == pytest.approx(0.1, rel=0.1)


@pytest.mark.slow
def test_a_piston_makes_a_solitary_wave_of_its_height(tmp_path):
    level = flume(tmp_path, "type = piston; wave = solitary; height = 0.15;", "--tend=2.6", "--deltap=0.03125").series(
        "gauges"
    )["near"]
    assert max(level) - level[0] == pytest.approx(0.15, rel=0.1)


@pytest.mark.slow
def test_an_absorbing_piston_takes_the_waves_out_of_a_closed_flume(tmp_path):
    """The flume is one wavelength long, and starts with a standing wave."""
    standing = (
        '"-0.15 * sin(2.732*x) * cosh(2.732*z) / sinh(1.366)", "0.15 * cos(2.732*x) * sinh(2.732*z) / sinh(1.366)"'
    )
    short = ["--set=geometry[0].max=2.3,0.8", "--set=geometry[1].max=2.3,0.5", f"--set=geometry[1].velocity={standing}"]
    fixed = flume(tmp_path, "type = piston; height = 0.1; period = 1.3; start = 100;", *short, name="fixed")
    absorbing = flume(tmp_path, "type = piston; height = 0; period = 1.3; absorption = true;", *short)
    left, kept = (np.std(run.series("gauges")["near"][-130:]) for run in (absorbing, fixed))
    assert left < 0.2 * kept
    places = absorbing.series("bodies")["paddle.x"]
    assert places[-1] == pytest.approx(places[0], abs=0.01)


@pytest.mark.parametrize(
    ("setting", "warnings"),
    [
        ("deltap=0.02", []),
        ("geometry.paddle.motion.period=0.75", ["only 2 spacings high", "17.5 spacings", "may break"]),
        ("geometry.paddle.motion={type=piston; height=0.32; period=4;}", ["Ursell", "may go over the paddle"]),
    ],
)
def test_a_preview_warns_of_a_wave_that_will_not_come_out(tmp_path, setting, warnings):
    done = harness.preview(harness.write_case(tmp_path, FLUME), "--set", setting)
    assert done.stderr.count("the waves of") == len(warnings)
    assert all(part in done.stderr for part in warnings)


@pytest.mark.slow
def test_the_tutorial_builds_the_seawall_and_plots_its_force(tmp_path):
    page = (harness.ROOT / "docs/tutorial.md").read_text()
    text, script = ("".join(re.findall(f"```{kind}\n(.*?)```", page, re.DOTALL)) for kind in ("cfg", "python"))
    shipped = re.sub("#.*", "", (harness.PROBLEMS / "seawall.cfg").read_text())
    assert text.split() == shipped.split()
    run = harness.run(harness.write_case(tmp_path, text), tmp_path / "out", "--tend=0.02")
    assert "warning" not in run.stderr
    printed = harness.call(sys.executable, "-c", script, run.folder, env={"MPLBACKEND": "agg"})
    assert float(printed.stdout.split()[2]) == pytest.approx(96, rel=0.15)
    assert (run.folder / "force.png").stat().st_size > 0

"""Water over sloping beds and terrain."""

import json
import os
from pathlib import Path

import numpy as np
from lib.runs import Run
from lib.validation.study import (
    GRAVITY,
    Curve,
    Figure,
    Panel,
    Result,
    Study,
    frames,
    series,
    spacings,
)


def rest(result: Run, depth: float, greatest_limit: float | None = None) -> Result:
    energy = series(result, "energy")
    speed = 100 * np.sqrt(2 * energy["kinetic"] / energy["mass"] / (GRAVITY * depth))
    figures = [
        Figure(f"RMS speed after {energy['time'][-1]:.0f} s, in % of sqrt(g depth)", speed[-1], 1),
        Figure("the same at its greatest", speed.max(), greatest_limit),
        Figure("particles lost", result.summary["particles"]["lost"], 0),
    ]
    return Result(
        figures, [Panel("time (s)", "RMS speed, % of sqrt(g depth)", [Curve("Spume", energy["time"], speed)])]
    )


@spacings(0.01, second=0.02, coarse=0.025)
def lake_on_slope(study: Study) -> Result:
    """A lake on a 1:20 slope"""
    return rest(study.run("lake_on_slope"), 0.2)


@spacings(0.025, second=0.0125, coarse=0.025)
def bank(study: Study) -> Result:
    """Still water against a 1:2 bank"""
    result = study.run("bank")
    fastest = max(np.linalg.norm(frame.arrays["Velocity"], axis=1).max() for frame in frames(result))
    found = rest(result, 0.4, greatest_limit=1)
    found.figures.append(Figure("fastest particle, in % of sqrt(g depth)", 100 * fastest / np.sqrt(GRAVITY * 0.4), 10))
    return found


@spacings(0.6, second=1, coarse=1)
def lake_on_terrain(study: Study) -> Result:
    """A lake on the Kootenai grid, at its UTM position"""
    folder = os.environ.get("SPUME_REFERENCE_DATA")
    if not folder:
        return Result([Figure("RMS speed after 5 s, in % of sqrt(g depth)", None, 1)])
    grid = json.dumps(str(Path(folder).resolve() / "geometry_files" / "DEM-kootenai_37x50_1x1.asc"), ensure_ascii=False)
    level, lowest = 541.5, 537.36
    land = f'{{ role = "wall"; shape = "terrain"; file = {grid}; rim = 543; }}'
    lake = f'{{ role = "fluid"; shape = "lake"; level = {level}; }}'
    settings = [f"--set=geometry=({land}, {lake})", "--set=gauges=()", "--tend=5", "--nosave"]
    return rest(study.run("flood", *settings), level - lowest)

"""Mooring lines with mass. MoorPy and MoorDyn are references, and are skipped unless they are installed."""

import contextlib
import importlib
import importlib.util
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from lib.runs import Run, RunError
from lib.validation.study import GRAVITY, Array, Curve, Figure, Panel, Result, Study, percent_off, series, spacings

WATER_DENSITY = 1000
MOORDYN_SEGMENTS = 80
COUPLING_STEP = 5e-4  # s

Line = dict[str, Any]  # an entry of a resolved case's moorings


def package(name: str) -> Any:
    return importlib.import_module(name) if importlib.util.find_spec(name.split(".", maxsplit=1)[0]) else None


def line_of(result: Run) -> Line:
    return dict(json.loads((result.folder / "case.json").read_text())["moorings"][0])


def wet_weight(line: Line) -> float:
    return float(GRAVITY * (line["mass_per_length"] - WATER_DENSITY * np.pi / 4 * line["diameter"] ** 2))


def span_of(line: Line) -> Array:
    return np.asarray(np.subtract(line["fairlead"], line["anchor"]))


def catenary_end(line: Line, forces: Array) -> Array:
    """The fairlead of an elastic catenary on a smooth, level bed, with these forces there (Irvine 1981)."""
    (horizontal, vertical), weight, length = forces, wet_weight(line), line["length"]
    hanging = min(vertical / weight, length)
    lower = vertical - weight * hanging
    x = length - hanging + horizontal / weight * (np.arcsinh(vertical / horizontal) - np.arcsinh(lower / horizontal))
    z = (np.hypot(horizontal, vertical) - np.hypot(horizontal, lower)) / weight
    stretches = np.array([horizontal * length, hanging * (vertical + lower) / 2]) / line["axial_stiffness"]
    return np.array([x + stretches[0], z + stretches[1]])


def exact_tension(line: Line) -> float:
    """By bisection on the horizontal force, and within that on the vertical one."""

    def bisect(axis: int, forces: Array) -> Array:
        low, high = np.log(wet_weight(line) * line["length"]) + np.array([-20, 20])
        for _ in range(50):
            forces[axis] = np.exp((low + high) / 2)
            end = catenary_end(line, forces if axis else bisect(1, forces))
            low, high = ((low + high) / 2, high) if end[axis] < span_of(line)[axis] else (low, (low + high) / 2)
        return forces

    return float(np.hypot(*bisect(0, np.ones(2))))


def moorpy_tension(line: Line) -> float | None:
    if not (moorpy := package("moorpy.Catenary")):
        return None
    forces = moorpy.catenary(*span_of(line), line["length"], line["axial_stiffness"], wet_weight(line), Tol=1e-9)
    return float(np.hypot(*forces[2:4]))


@spacings(0.25, second=0.125, coarse=0.25)
def catenary(study: Study) -> Result:
    """The static tension of a chain, from slack to taut"""
    spans, found, exact, peer = np.array([30.2, 31, 32, 32.5, 32.7, 32.85, 33, 33.2]), [], [], []
    for span in spans:
        settings = ("--nosave", "--tend=0.1", f"--set=moorings.chain.fairlead=[{span}, 3]")
        result = study.run("driven_chain", *settings, "--set=geometry.carriage.motion.start=1", label=f"span_{span}")
        found.append(series(result, "bodies")["chain.tension"])
        exact.append(exact_tension(line_of(result)))
        peer.append(moorpy_tension(line_of(result)))

    def worst(references: list[Any]) -> float | None:
        if None in references:
            return None
        pairs = zip(found, references, strict=True)
        return max((percent_off(tension, reference) for rows, reference in pairs for tension in rows), key=abs)

    figures = [
        Figure("tension in any row at 8 spans, against the elastic catenary (%)", worst(exact), 1),
        Figure("the same, against MoorPy (%)", worst(peer), 1),
    ]
    fine = np.linspace(spans[0], spans[-1], 60)
    theory = [exact_tension({**line_of(result), "fairlead": [span, 3]}) for span in fine]
    curves = [
        Curve("elastic catenary", fine, np.array(theory), "theory"),
        Curve("Spume", spans, np.array([rows[0] for rows in found]), "points"),
    ]
    return Result(figures, [Panel("span (m)", "tension at the fairlead (N)", curves, "log-y")])


def moordyn_input(line: Line, depth: float) -> str:
    """The water's surface is at z = 0. The damping of a segment and the bed are MoorDyn's usual ones."""
    x, z = span_of(line)
    wave_speed = np.sqrt(line["axial_stiffness"] / line["mass_per_length"])
    keys = ("diameter", "mass_per_length", "axial_stiffness", "drag", "added_mass", "axial_drag", "axial_added_mass")
    numbers = [line[key] for key in keys]
    return f"""Written by Spume's tools/validate
--- LINE TYPES ---
TypeName Diam Mass/m EA BA/-zeta EI Cd Ca CdAx CaAx
(name) (m) (kg/m) (N) (N-s/-) (N-m^2) (-) (-) (-) (-)
chain {" ".join(map(str, [*numbers[:3], -1, 0, *numbers[3:]]))}
--- POINTS ---
ID Attachment X Y Z Mass Volume CdA Ca
(#) (-) (m) (m) (m) (kg) (m^3) (m^2) (-)
1 Fixed 0 0 {-depth} 0 0 0 0
2 Coupled {x} 0 {z - depth} 0 0 0 0
--- LINES ---
ID LineType AttachA AttachB UnstrLen NumSegs Outputs
(#) (name) (#) (#) (m) (-) (-)
1 chain 1 2 {line["length"]} {MOORDYN_SEGMENTS} -
--- OPTIONS ---
{min(0.2 * line["length"] / MOORDYN_SEGMENTS / wave_speed, COUPLING_STEP / 4)} dtM
{depth} WtrDpth
{WATER_DENSITY} WtrDnsty
{GRAVITY} g
1e-4 threshIC
1 disableOutput
1 disableOutTime
--- END ---
"""


def smooth_path(times: Array, places: Array, fine: Array) -> Array:
    """Cubic, as a kink in the fairlead's path would be a blow to the line."""
    rates = np.gradient(places, times, axis=0)
    row = np.clip(np.searchsorted(times, fine) - 1, 0, len(times) - 2)
    step = (times[row + 1] - times[row])[:, None]
    s, chord = (fine - times[row])[:, None] / step, places[row + 1] - places[row]
    bulge = (1 - s) * (rates[row] * step - chord) - s * (rates[row + 1] * step - chord)
    return np.asarray(places[row] + s * chord + s * (1 - s) * bulge)


@contextlib.contextmanager
def output_to(path: Path) -> Iterator[None]:
    """MoorDyn prints from C++, whatever its verbosity."""
    saved = os.dup(1)
    with path.open("w") as log:
        os.dup2(log.fileno(), 1)
    try:
        yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)


def moordyn_tensions(line: Line, depth: float, times: Array, moves: Array, folder: Path) -> Array | None:
    """The force on a fairlead that has made these moves from its start, at those times."""
    if not (moordyn := package("moordyn")):
        return None
    path = folder / "moordyn.txt"
    path.write_text(moordyn_input(line, depth))
    fine = np.arange(0, times[-1], COUPLING_STEP)
    places = smooth_path(times, moves, fine) + np.array([span_of(line)[0], 0, span_of(line)[1] - depth])
    try:
        with output_to(folder / "moordyn.log"):
            system = moordyn.Create(str(path))
            moordyn.Init(system, places[0].tolist(), [0, 0, 0])
            forces = [
                moordyn.Step(system, place.tolist(), velocity.tolist(), time, COUPLING_STEP)
                for time, place, velocity in zip(fine, places, np.diff(places, axis=0) / COUPLING_STEP, strict=False)
            ]
            moordyn.Close(system)
    except RuntimeError as error:
        raise RunError(f"MoorDyn failed on {path}: {error}") from error
    return np.asarray(np.interp(times, fine[1:], np.linalg.norm(forces, axis=1)))


@spacings(0.25, second=0.125, coarse=0.25)
def driven_chain(study: Study) -> Result:
    """A chain with a driven fairlead, against MoorDyn"""
    figures, panels = [], []
    for period in (3.5, 1.25):  # at the second it goes slack, and snaps
        motion = [f"--set=geometry.carriage.motion.{key}={period}" for key in ("period", "ramp")]
        result = study.run("driven_chain", "--nosave", f"--tend={4 * period}", *motion, label=f"period_{period}")
        body = series(result, "bodies")
        time, tension = body["time"], body["chain.tension"]
        moves = np.stack([body[f"carriage.{axis}"] - body[f"carriage.{axis}"][0] for axis in "xyz"], axis=1)
        reference = moordyn_tensions(line_of(result), 3.5, time, moves, result.folder)
        error = None if reference is None else percent_off(tension.max(), reference.max())
        figures.append(Figure(f"peak tension at a period of {period} s, against MoorDyn (%)", error, 5))
        curves = [Curve("Spume", time, tension)]
        curves += [] if reference is None else [Curve("MoorDyn", time, reference, "theory")]
        panels.append(Panel("time (s)", "tension at the fairlead (N)", curves))
    return Result(figures, panels)

"""What must hold in every random case. Each figure has its limit."""

import json

import numpy as np
from lib.random_cases.scenes import Scene
from lib.runs import Run
from lib.validation.study import GRAVITY, Array, Figure, Frame, frames, series

NEGLIGIBLE_SPEED = 0.2  # % of sqrt(g H), under which a speed may vary as it likes


def unmoved(at: Array, time: float, bodies: dict[str, Array], name: str) -> Array:
    """Where the points would be if the body, with them, were put back to its start."""
    if f"{name}.x" not in bodies:
        return at
    start = np.array([bodies[f"{name}.{axis}"][0] for axis in "xyz"])
    row = np.abs(bodies["time"] - time).argmin()
    offset = at - [bodies[f"{name}.{axis}"][row] for axis in "xyz"]
    scalar, *vector = (bodies[f"{name}.q{part}"][row] for part in "wxyz")
    twice = 2 * np.cross(vector, offset)
    return np.asarray(start + offset - scalar * twice + np.cross(vector, twice))


def leaks(scene: Scene, run: Run, states: list[Frame]) -> list[Figure]:
    bodies = series(run, "bodies") if (run.folder / "bodies.csv").exists() else {}
    deepest, name, time = max(
        (solid.depth(unmoved(frame.at, frame.time, bodies, solid.keys.get("part_of", name))).max(), name, frame.time)
        for name, solid in scene.solids.items()
        for frame in states
    )
    return [
        Figure("particles lost", run.summary["particles"]["lost"], 0),
        # A wall's first layer of particles is half a spacing under its surface.
        Figure(f"deepest particle in a solid (dp): {name} at {time:.3g} s", deepest / scene.spacing, (None, 0.5)),
    ]


def stillness(scene: Scene, run: Run) -> list[Figure]:
    energy = series(run, "energy")
    speed = 100 * np.sqrt(2 * energy["kinetic"] / energy["mass"] / (GRAVITY * scene.depth))
    _, second, _, last = (quarter.mean() for quarter in np.array_split(speed, 4))
    return [
        Figure("still water's greatest RMS speed (% of sqrt(g H))", speed.max(), 1),
        Figure("its growth from the second quarter to the last", last / max(second, NEGLIGIBLE_SPEED), 1.5),
    ]


def check(scene: Scene, run: Run) -> list[Figure]:
    states = frames(run)
    sound_speed = json.loads((run.folder / "case.json").read_text())["fluids"][0]["sound_speed"]
    fastest = max(np.linalg.norm(frame.arrays["Velocity"], axis=1).max() for frame in states)
    figures = [Figure("fastest particle (Mach)", fastest / sound_speed, 0.5), *leaks(scene, run, states)]
    return figures + (stillness(scene, run) if scene.kind == "still_water" else [])

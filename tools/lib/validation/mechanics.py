"""Contact and joints, against elementary mechanics."""

import numpy as np
from lib.validation.study import GRAVITY, Array, Curve, Figure, Panel, Result, Study, percent_off, series, spacings

# A case must have fluid, so the dry ones have a little in a cup that is out of the way.
CUP_3D = """{ role = "wall"; shape = "tank"; min = [-0.8, 0, 0]; max = [-0.72, 0.08, 0.08]; },
  { role = "fluid"; shape = "box"; min = [-0.8, 0, 0]; max = [-0.72, 0.08, 0.04]; }"""
CUP_2D = """{ role = "wall"; shape = "tank"; min = [-2.4, 0]; max = [-2.32, 0.08]; },
  { role = "fluid"; shape = "box"; min = [-2.4, 0]; max = [-2.32, 0.04]; }"""

FRICTION = 0.3  # an angle of 16.7 degrees
SLOPES_AND_HEADINGS = [(10, 0), (15, 45), (20, 200), (30, 17), (40, 135), (50, 290), (60, 73)]


def dry_slide(study: Study, slope: float, heading: float) -> tuple[float, float, float]:
    """The block's distance from where Coulomb's law puts it, and how far it slides in the run and by that law."""
    text = f"""time = {{ end = 0.3; }}; geometry = ( {CUP_3D},
  {{ role = "wall"; shape = "box"; min = [-0.2, -0.2, -0.12]; max = [0.52, 0.2, 0];
    rotate = [0, {slope}, {heading}]; }},
  {{ name = "block"; role = "floating"; shape = "box"; min = [-0.1, -0.08, 0]; max = [0.1, 0.08, 0.08];
    rotate = [0, {slope}, {heading}]; density = 2700; friction = {FRICTION}; }} );"""
    body = series(study.run_text(text, f"slope_{slope}"), "bodies")
    tilt, turn = np.radians([slope, heading])
    down = np.array([np.cos(tilt) * np.cos(turn), np.cos(tilt) * np.sin(turn), -np.sin(tilt)])
    distance = max(np.sin(tilt) - FRICTION * np.cos(tilt), 0) * GRAVITY * body["time"][-1] ** 2 / 2
    moved = np.array([body[f"block.{axis}"][-1] - body[f"block.{axis}"][0] for axis in "xyz"])
    return float(np.linalg.norm(moved - distance * down)), float(np.linalg.norm(moved)), distance


def submerged_friction(study: Study) -> float:
    """What the block's path, its weight and the water's load leave to the slope: along it, over that normal to it."""
    mass, tilt = 7800 * 0.2 * 0.1, np.radians(35)
    text = f"""dimensions = 2; time = {{ end = 0.6; }}; output = {{ series_every = 0; }}; geometry = (
  {{ role = "wall"; shape = "tank"; min = [0, 0]; max = [1.6, 1.2]; open = ["z+"]; }},
  {{ role = "fluid"; shape = "box"; min = [0, 0]; max = [1.6, 1.1]; }},
  {{ role = "wall"; shape = "plane"; point = [0.3, 0.7]; normal = [{np.sin(tilt):.12f}, {np.cos(tilt):.12f}]; }},
  {{ name = "block"; role = "floating"; shape = "box"; min = [-0.1, 0]; max = [0.1, 0.1]; rotate = -35;
    translate = [0.3, 0.7]; mass = {mass}; friction = {FRICTION}; }} );"""
    result = study.run_text(text, "submerged")
    body, water = series(result, "bodies"), series(result, "forces")
    time, late = body["time"], body["time"] > 0.1
    x, z = (
        mass * np.gradient(np.gradient(body[f"block.{axis}"], time), time) - water[f"block.f{axis}"] for axis in "xz"
    )
    x, z = x[late][:-2].mean(), z[late][:-2].mean() + mass * GRAVITY
    return float((z * np.sin(tilt) - x * np.cos(tilt)) / (x * np.sin(tilt) + z * np.cos(tilt)))


@spacings(0.02, second=0.04, coarse=0.04)
def sliding_block(study: Study) -> Result:
    """A block on slopes of 10 to 60 degrees, against Coulomb's law"""
    errors, moved, distances = np.array([dry_slide(study, *slope) for slope in SLOPES_AND_HEADINGS]).T
    slides, slopes = distances > 0, np.array(SLOPES_AND_HEADINGS)[:, 0]
    curves = [Curve("Spume", slopes, moved, "points"), Curve("Coulomb", slopes, distances, "theory")]
    return Result(
        [
            Figure(
                "20 to 60 degrees: worst error in its place (%)", 100 * (errors[slides] / distances[slides]).max(), 3
            ),
            Figure("10 and 15 degrees: greatest movement (dp)", errors[~slides].max() / study.spacing, 0.01),
            Figure(
                f"under water, friction over normal force, against {FRICTION} (%)",
                percent_off(submerged_friction(study), FRICTION),
                3,
            ),
        ],
        [Panel("slope (degrees)", "distance in 0.3 s (m)", curves)],
    )


ROD_INERTIA = 1 / 3 + 0.08**2 / 12  # about its end, per kg


def swing(study: Study, label: str, spins: list[float], end: float) -> tuple[dict[str, Array], float, float]:
    """Rods of 1 m that hang from each other. Returns joints.csv, the energy's worst error in %, and the widest gap."""
    rods = [
        f'{{ name = "rod{k}"; role = "floating"; shape = "box"; min = [-0.04, {1 - k}]; max = [0.04, {2 - k}]; '
        f"mass = 1; spin = {spin}; }}"
        for k, spin in enumerate(spins)
    ]
    joints = [
        '{ name = "top"; type = "hinge"; body = "rod0"; point = [0, 2]; }',
        '{ name = "knee"; type = "hinge"; body = "rod1"; other = "rod0"; point = [0, 1]; }',
    ]
    text = f"""dimensions = 2; time = {{ end = {end}; }}; output = {{ series_every = 0.01; }};
geometry = ( {CUP_2D}, {", ".join(rods)} ); joints = ( {", ".join(joints[: len(rods)])} );"""
    result = study.run_text(text, label)
    body, energy = series(result, "bodies"), series(result, "energy")
    total = energy["body_kinetic"] + energy["body_potential"]
    hook, gap = np.full(len(total), 2j), 0.0
    for k in range(len(rods)):
        centre, half = (
            body[f"rod{k}.x"] + 1j * body[f"rod{k}.z"],
            0.5j * np.exp(-1j * np.radians(body[f"rod{k}.pitch"])),
        )
        hook, gap = centre - half, max(gap, np.abs(centre + half - hook).max())
    return series(result, "joints"), 100 * np.abs(total - total[0]).max() / energy["body_kinetic"][0], gap


def period_of(joints: dict[str, Array]) -> float:
    time, angle = joints["time"], joints["top.position"]
    rising = np.flatnonzero((angle[:-1] < 0) & (angle[1:] >= 0))
    crossings = time[rising] - angle[rising] * np.diff(time)[rising] / np.diff(angle)[rising]
    return float(np.diff(crossings).mean())


def pendulum_period(spin: float) -> float:
    """Of one rod that passes its lowest point at that many degrees a second, by the elliptic integral."""
    lift = ROD_INERTIA * np.radians(spin) ** 2 / (2 * GRAVITY)
    phases = (np.arange(1000) + 0.5) * np.pi / 2000
    return float(2 * np.pi * np.sqrt(2 * ROD_INERTIA / GRAVITY) * np.mean((1 - lift * np.sin(phases) ** 2) ** -0.5))


@spacings(0.02, second=0.04, coarse=0.04)
def pendulums(study: Study) -> Result:
    """A dry pendulum and a double pendulum, over 20 swings"""
    inertia = np.array([[ROD_INERTIA + 1, 0.5], [0.5, ROD_INERTIA]])
    squares, modes = np.linalg.eig(np.linalg.solve(inertia, GRAVITY * np.diag([1.5, 0.5])))
    exact = {
        "single": pendulum_period(250),
        **dict(zip(("slow", "fast"), 2 * np.pi / np.sqrt(np.sort(squares)), strict=True)),
    }
    slow, fast = (2 * modes[:, k] for k in np.argsort(squares))
    starts = {"single": [250.0], "slow": list(slow), "fast": list(fast), "tumbling": [300.0, -400.0]}
    runs = {
        label: swing(study, label, spins, 20.6 * exact.get(label, exact["slow"])) for label, spins in starts.items()
    }
    errors = {label: percent_off(period_of(runs[label][0]), period) for label, period in exact.items()}
    figures = [
        Figure("one rod, to 69 degrees: period (%)", errors["single"], 0.5),
        Figure("one rod: worst error of the energy (%)", runs["single"][1], 1),
        Figure("two rods: period of the slow mode (%)", errors["slow"], 0.5),
        Figure("two rods: period of the fast mode (%)", errors["fast"], 0.5),
        Figure("two rods, also tumbling: worst error of the energy (%)", max(runs[k][1] for k in list(runs)[1:]), 1),
        Figure("widest opening of a joint (dp)", max(run[2] for run in runs.values()) / study.spacing, 0.01),
    ]
    joints = runs["tumbling"][0]
    curves = [Curve(name, joints["time"], joints[f"{name}.position"]) for name in ("top", "knee")]
    return Result(figures, [Panel("time (s)", "tumbling: angle (degrees)", curves)])

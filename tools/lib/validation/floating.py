"""Bodies that float or sink."""

import numpy as np
from lib.validation.study import (
    GRAVITY,
    Array,
    Curve,
    Figure,
    Panel,
    Result,
    Study,
    level_curve,
    percent_off,
    published,
    series,
    spacings,
)

DROP = 0.15
SPHERE_AT_REST = -0.0348  # the z of its centre of mass
TURNING_POINTS = [(0.420, -0.858), (0.818, 0.670), (1.226, -0.489)]  # Kramer et al. (2021): s, and heave over DROP


@spacings(0.02, second=0.025, coarse=0.02)
def floating_box(study: Study) -> Result:
    """A half-density box, against Archimedes"""
    result = study.run("floating_box", "--nosave", *(["--tend=4"] if study.is_coarse else []))
    body, gauges, spacing = series(result, "bodies"), series(result, "gauges"), result.summary["deltap"]
    time = body["time"]
    draught = (gauges["left"] + gauges["right"]) / 2 - (body["box.z"] - 0.1)
    surge = body["box.x"] - body["box.x"][0]
    late, middle = time > 0.75 * time[-1], (time > 0.5 * time[-1]) & (time <= 0.75 * time[-1])
    rise = body["box.z"][late].mean() - body["box.z"][middle].mean()
    heel = np.degrees(2 * np.arcsin(np.abs(body["box.qy"])))
    figures = [
        Figure("draught in the last quarter, against 0.1 m (dp)", (draught[late].mean() - 0.1) / spacing, 0.5),
        Figure("rise from the third quarter to the last (dp)", rise / spacing, 0.05),
        Figure("greatest sideways drift (dp)", np.abs(surge).max() / spacing, 0.5),
        Figure("greatest heel (degrees)", heel.max()),
    ]
    curves = [Curve("Spume", time, draught), level_curve("Archimedes", time, 0.1)]
    panels = [Panel("time (s)", "draught (m)", curves), Panel("time (s)", "drift (m)", [Curve("Spume", time, surge)])]
    return Result(figures, panels)


def turning_point(time: Array, heave: Array, near: float, sign: float) -> tuple[float, float]:
    """The farthest point to that side, within about half a period of `near`."""
    index = np.argmax(np.where(np.abs(time - near) < 0.35, sign * heave, -np.inf))
    return float(time[index]), float(heave[index])


@spacings(0.3 / 16, second=0.3 / 10, coarse=0.3 / 6)
def floating_sphere(study: Study) -> Result:
    """Heave decay of a sphere (Kramer et al. 2021)"""
    result = study.run("floating_sphere", "--nosave")
    body = series(result, "bodies")
    time, heave = body["time"], (body["sphere.z"] - SPHERE_AT_REST) / DROP
    figures = []
    for number, (when, height) in enumerate(TURNING_POINTS, 1):
        found_when, found_height = turning_point(time, heave, when, np.sign(height))
        figures.append(Figure(f"turning point {number}, against {height} (H0)", found_height - height, 0.1))
        figures.append(Figure(f"its time, against {when} s (s)", found_when - when, 0.04))
    curves = [Curve("Spume", time, heave)]
    if measured := published("kramer_2021_sphere/heave_drop150mm"):
        shown = measured["t_s"] <= time[-1]
        points = measured["t_s"][shown], measured["heave_over_H0_mean"][shown]
        curves.append(Curve("Kramer et al. (2021)", *points, "published"))
    return Result(figures, [Panel("time (s)", "heave / H0", curves)])


def sinking(study: Study, name: str, volume_over_area: float, added_mass: float, drag: float) -> Result:
    """Of a body 5% denser than water, against (m + m_a) dv/dt = its submerged weight - rho C_d A v^2 / 2."""
    body = series(study.run(f"sinking_{name}", "--nosave"), "bodies")
    time, fall = body["time"], body[f"{name}.z"][0] - body[f"{name}.z"]
    acceleration = 0.05 * GRAVITY / (1.05 + added_mass)
    terminal_speed = np.sqrt(2 * 0.05 * GRAVITY * volume_over_area / drag)
    theory = terminal_speed**2 / acceleration * np.log(np.cosh(acceleration * time / terminal_speed))
    error = percent_off(fall[-1], theory[-1])
    figure = Figure(f"fall in {time[-1]:.2g} s, against {theory[-1]:.2f} m from added mass and drag (%)", error, 20)
    curves = [Curve("Spume", time, fall), Curve("added mass and drag", time, theory, "theory")]
    return Result([figure], [Panel("time (s)", "fall (m)", curves)])


@spacings(0.025, second=0.0125, coarse=0.025)
def sinking_disc(study: Study) -> Result:
    """A disc that is 5% denser than water"""
    radius, width = 0.125, 1
    # The second term is that of its images in the side walls. The drag is a cylinder's at Re 1e4 to 1e5.
    added_mass = 1 + 2 * (np.pi * radius / width) ** 2 / 3
    return sinking(study, "disc", np.pi * radius / 2, added_mass, drag=1.2)


@spacings(0.025, second=0.02, coarse=0.025)
def sinking_ball(study: Study) -> Result:
    """A ball that is 5% denser than water"""
    radius, width = 0.1, 0.5
    # Its images in the side walls form a square lattice, whose sum of 1 / r^3 is 9.03. The drag is a sphere's.
    added_mass = 0.5 + 0.75 * 9.03 * (radius / width) ** 3
    return sinking(study, "ball", 4 * radius / 3, added_mass, drag=0.5)


@spacings(0.02, second=0.4 / 15, coarse=0.02)
def flap(study: Study) -> Result:
    """A buoyant flap, let go at 15 degrees"""
    result = study.run("flap", "--nosave")
    hinge, gauges = series(result, "joints"), series(result, "gauges")
    time, head = hinge["time"], 1000 * (gauges["left"] - gauges["right"])
    angle = 15 + hinge["hinge.position"]
    # It still rocks at the end. A tapered mean does not depend on where in a swing the record stops.
    late = time > time[-1] / 2
    taper = np.hanning(late.sum())
    figures = [
        Figure("mean angle over the last 6 s (degrees)", np.average(angle[late], weights=taper), 1),
        Figure("mean difference of the levels (mm)", np.average(head[late], weights=taper), 2),
    ]
    panels = [
        Panel("time (s)", "angle (degrees)", [Curve("", time, angle)]),
        Panel("time (s)", "left level - right (mm)", [Curve("", time, head)]),
    ]
    return Result(figures, panels)

"""Vortices and a pure strain, with no gravity and at unit speed."""

import numpy as np
from lib.validation.study import (
    Array,
    Curve,
    Figure,
    Frame,
    Panel,
    Result,
    Study,
    frames,
    percent_off,
    published,
    rms,
    series,
    spacings,
)


@spacings(1 / 50, second=1 / 100, coarse=1 / 32)
def taylor_green(study: Study) -> Result:
    """Taylor-Green vortices at Re 100, against their exact decay"""
    energy = series(study.run("taylor_green", *(["--tend=1"] if study.is_coarse else [])), "energy")
    time, kinetic = energy["time"], energy["kinetic"] / 250
    exact = np.exp(-16 * np.pi**2 * 0.01 * time)
    error = 100 * (kinetic / exact - 1)
    decay = [Curve("Spume", time, kinetic), Curve("exact", time, exact, "theory")]
    return Result(
        [Figure(f"kinetic energy, worst error up to {time[-1]:.0f} s (%)", error[np.abs(error).argmax()], 3)],
        [
            Panel("time (s)", "kinetic energy / initial", decay, "log-y"),
            Panel("time (s)", "error (%)", [Curve("", time, error)]),
        ],
    )


def velocity_at(frame: Frame, point: Array, spacing: float) -> Array:
    """By a weighted fit of a quadratic, which unlike a probe's mean neither rounds a peak nor leans from a wall."""
    offset = (frame.at[:, ::2] - point) / spacing
    distance = np.hypot(*offset.T)
    near = distance < 3
    (x, z), weight = offset[near].T, (1 - (distance[near, None] / 3) ** 2) ** 2
    basis = np.column_stack([np.ones_like(x), x, z, x * x, x * z, z * z])
    return np.asarray(np.linalg.lstsq(weight * basis, weight * frame.arrays["Velocity"][near], rcond=None)[0][0])


def cavity(study: Study, reynolds: int, end: float) -> Result:
    viscosity = f"--set=fluids.fluid.kinematic_viscosity={1 / reynolds}"
    result = study.run("cavity", f"--tend={end}", viscosity)
    last, count = frames(result)[-4:], round(1 / result.summary["deltap"])

    def centre_line(axis: int, places: Array) -> Array:
        """The velocity across the line, which runs along `axis`, averaged over the last frames."""
        points = [np.roll([place, 0.5], axis // 2) for place in places]
        return np.array([np.mean([velocity_at(frame, at, 1 / count)[2 - axis] for frame in last]) for at in points])

    figures, panels = [], []
    for axis, part, line, file in ((2, "u", "z", "u_vertical_centreline"), (0, "w", "x", "v_horizontal_centreline")):
        places = (np.arange(count) + 0.5) / count
        curves, error = [Curve("Spume", places, centre_line(axis, places))], None
        if ghia := published(f"ghia_1982_cavity/{file}"):
            # The two points on the walls are boundary conditions, and would only flatter the mean.
            places, speeds = next(iter(ghia.values()))[1:-1], ghia[f"{file[0]}_over_U_Re{reynolds}"][1:-1]
            error = rms(centre_line(axis, places) - speeds)
            curves.append(Curve("Ghia, Ghia and Shin (1982)", places, speeds, "published"))
        figures.append(Figure(f"{part} along the centre line, RMS error (U)", error, 0.03))
        panels.append(Panel(f"{line} / L", f"{part} / U", curves))
    return Result(figures, panels)


@spacings(1 / 32, second=1 / 48, coarse=1 / 20)
def cavity_100(study: Study) -> Result:
    """The lid-driven cavity at Re 100"""
    return cavity(study, 100, 10)


@spacings(1 / 100, second=1 / 50, coarse=1 / 32)
def cavity_1000(study: Study) -> Result:
    """The lid-driven cavity at Re 1000"""
    return cavity(study, 1000, 40)


def stretched_axis(time: Array) -> Array:
    """The long half-axis b of an incompressible ellipse, from its constant energy: b'^2 (1 + b^-4) = 2."""
    axis = np.linspace(1, 4, 3001)
    slowness = np.sqrt((1 + axis**-4) / 2)
    return np.asarray(
        np.interp(time, np.append(0, np.cumsum((slowness[1:] + slowness[:-1]) / 2 * np.diff(axis))), axis)
    )


@spacings(0.037, second=0.0185, coarse=0.074)
def drop(study: Study) -> Result:
    """An isolated drop that drifts and stretches"""
    states = frames(study.run("drop"))
    time = np.array([frame.time for frame in states])
    momentum = np.array([frame.arrays["Velocity"].mean(axis=0) for frame in states])
    change = np.linalg.norm(momentum - momentum[0], axis=1).max() / np.linalg.norm(momentum[0])
    axis = np.array([frame.at[:, 2].std() for frame in states]) / states[0].at[:, 2].std()
    exact = stretched_axis(time)
    figures = [
        Figure("greatest change of momentum, relative (single-precision epsilons)", change / 2**-23, 1),
        Figure("long axis at the end, against theory (%)", percent_off(axis[-1], exact[-1]), 2),
    ]
    growth = [Curve("Spume", time, axis, "points"), Curve("theory", time, exact, "theory")]
    last = Curve("", states[-1].at[:, 0], states[-1].at[:, 2], "particles")
    return Result(
        figures, [Panel("time (s)", "long half-axis (m)", growth), Panel("x (m)", "z (m)", [last], "picture")]
    )

"""Two fluids under gravity."""

import numpy as np
from lib.validation.study import (
    GRAVITY,
    Array,
    Curve,
    Figure,
    Frame,
    Panel,
    Result,
    Study,
    frames,
    percent_off,
    rms,
    series,
    spacings,
)


def heavy(frame: Frame) -> Array:
    return np.asarray(frame.arrays["Mass"] == frame.arrays["Mass"].max())


def picture(frame: Frame) -> Panel:
    dense = frame.at[heavy(frame)]
    light = frame.at[~heavy(frame)]
    curves = [Curve("", at[:, 0], at[:, 2], "particles") for at in (dense, light)]
    return Panel(f"x (m), at {frame.time:.2f} s", "z (m)", curves, "picture")


@spacings(1 / 20, second=1 / 10, coarse=1 / 10)
def air_over_water(study: Study) -> Result:
    """Air over water, at rest"""
    result = study.run("air_over_water", *(["--tend=0.5"] if study.is_coarse else []))
    states, spacing = frames(result), result.summary["deltap"]
    is_water, time = heavy(states[0]), np.array([frame.time for frame in states])
    speeds = np.array([np.linalg.norm(frame.arrays["Velocity"], axis=1) for frame in states]) / np.sqrt(GRAVITY)
    heights = np.array([frame.at[:, 2] for frame in states])
    strays = ((heights > 1) == is_water).sum(axis=1).max()
    gaps = (heights[:, ~is_water].min(axis=1) - heights[:, is_water].max(axis=1)) / spacing
    pressure = series(result, "probes")["in_water.p"][time[-1] / 2 < series(result, "probes")["time"]].mean()
    fastest = {"water": 100 * speeds[:, is_water].max(axis=1), "air": 100 * speeds[:, ~is_water].max(axis=1)}
    figures = [
        *(
            Figure(f"greatest speed of the {name} in {time[-1]:.2g} s (% of sqrt(g H))", speed.max(), 1)
            for name, speed in fastest.items()
        ),
        *(
            Figure(f"RMS speed of the {name} at the end (% of sqrt(g H))", 100 * rms(speeds[-1, chosen]), 1)
            for name, chosen in (("water", is_water), ("air", ~is_water))
        ),
        Figure("particles that ever cross the interface", strays, 0),
        Figure("greatest change of the gap between the fluids (dp)", np.abs(gaps - 1).max(), 0.5),
        Figure("pressure at mid-depth, against hydrostatic (%)", percent_off(pressure, 500.6 * GRAVITY), 2),
    ]
    curves = [Curve(name, time, speed) for name, speed in fastest.items()]
    return Result(figures, [Panel("time (s)", "greatest speed (% of sqrt(g H))", curves), picture(states[-1])])


@spacings(0.2 / 32, second=0.2 / 20, coarse=0.2 / 16)
def lock_exchange(study: Study) -> Result:
    """Lock exchange at a density ratio of 1.1, against Benjamin's front speed"""
    states = frames(study.run("lock_exchange"))
    time, is_brine = np.array([frame.time for frame in states]), heavy(states[0])
    theory = np.sqrt(GRAVITY * (1 - 1 / 1.1) * 0.2) / 2
    fronts = {
        "heavy": np.array([frame.at[is_brine, 0].max() for frame in states]),
        "light": np.array([-frame.at[~is_brine, 0].min() for frame in states]),
    }
    running = time > 0.75
    figures = [
        Figure(
            f"speed of the {name} front, against the loss-free theory (%)",
            percent_off(np.polyfit(time[running], front[running], 1)[0], theory),
            15,
        )
        for name, front in fronts.items()
    ]
    curves = [
        *(Curve(name, time, front) for name, front in fronts.items()),
        Curve("theory", time, theory * time, "theory"),
    ]
    return Result(figures, [Panel("time (s)", "front (m)", curves), picture(states[-1])])


def viscous_growth_rate(number: float, light: float, dense: float, viscosity: float) -> float:
    """The root of the dispersion relation of two deep viscous layers (Bellman and Pennington 1954)."""
    rate = np.linspace(0.01, np.sqrt(GRAVITY * number), 10000)
    decay = np.sqrt(number**2 + rate / viscosity)
    friction = (1 / (light * number + dense * decay) + 1 / (dense * number + light * decay)) / viscosity
    residual = ((light + dense) * rate**2 - GRAVITY * number * (dense - light)) * friction + 4 * rate * number
    return float(rate[np.argmax(residual > 0)])


@spacings(1 / 64, second=1 / 32, coarse=1 / 32)
def rayleigh_taylor(study: Study) -> Result:
    """The Rayleigh-Taylor instability, against linear theory"""
    result = study.run("rayleigh_taylor")
    states, area = frames(result), result.summary["deltap"] ** 2
    time, is_light = np.array([frame.time for frame in states]), ~heavy(states[0])
    # The interface's first Fourier mode is that of the area under it.
    amplitude = np.array([2 * area * np.cos(2 * np.pi * frame.at[is_light, 0]).sum() for frame in states])
    theory = viscous_growth_rate(2 * np.pi, 1000, 3000, 0.003)
    # From a flat start it grows as sinh(rate t). Linear theory holds up to about a twentieth of the wavelength.
    linear = (amplitude < 0.05) & (time > 0)
    rates = np.linspace(0.3, 1.5, 1201) * theory
    misfit = [np.log(amplitude[linear] / np.sinh(rate * time[linear])).std() for rate in rates]
    figure = Figure("growth rate, against viscous linear theory (%)", percent_off(rates[np.argmin(misfit)], theory), 10)
    early = time[1:][time[1:] < 0.7]
    curves = [
        Curve("Spume", time[1:], amplitude[1:], "points"),
        Curve("linear theory", early, 0.05 / theory * np.sinh(theory * early), "theory"),
    ]
    return Result([figure], [Panel("time (s)", "amplitude (m)", curves, "log-y"), picture(states[-1])])


@spacings(0.1 / 8, second=0.1 / 12, coarse=0.1 / 5)
def rising_bubble(study: Study) -> Result:
    """A bubble of air rises in water"""
    states = frames(study.run("rising_bubble"))
    time, is_air = np.array([frame.time for frame in states]), ~heavy(states[0])
    rise = np.array([frame.at[is_air, 2].mean() for frame in states])
    rise -= rise[0]
    # A cylinder's added mass is the mass that it displaces, and about 2 (pi R / W)^2 / 3 more between walls W apart.
    acceleration = GRAVITY * (1000 - 1.2) / (1.2 + 1000 * (1 + 2 * (np.pi / 6) ** 2 / 3))
    early, late = time < 0.065, time > 0.25
    start = 2 * np.polyfit(time[early] ** 2, rise[early], 1)[0]
    figures = [
        Figure("first acceleration, against a cylinder's added mass (%)", percent_off(start, acceleration), 15),
        Figure("later speed of rise (sqrt(g R))", np.polyfit(time[late], rise[late], 1)[0] / np.sqrt(0.1 * GRAVITY)),
    ]
    shown = time[time < 0.15]
    curves = [
        Curve("Spume", time, rise, "points"),
        Curve("a rigid cylinder", shown, acceleration * shown**2 / 2, "theory"),
    ]
    return Result(
        figures,
        [Panel("time (s)", "rise of the centroid (m)", curves), picture(states[len(states) // 2]), picture(states[-1])],
    )

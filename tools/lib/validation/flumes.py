"""Waves in a flume, and in a tank that moves."""

import os
from pathlib import Path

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
    published,
    rms,
    series,
    spacings,
)
from lib.validation.waves import harmonic, separate, wave_number

SLOPE = 1 / 19.85  # of the beach
RUNUP = 0.547  # in depths: the mean of the two measured waves that are nearest to 0.3 depths high


@spacings(0.5 / 16, second=0.5 / 12, coarse=0.5 / 10)
def wave_tank(study: Study) -> Result:
    """Regular waves, five wavelengths from the piston"""
    height, period, depth = 0.1, 1.3, 0.5
    result = study.run("wave_tank", "--set=output.frames_every=0")
    gauges = series(result, "gauges")
    time, far = gauges["time"], {"far_1": 11.3, "far_2": 11.55, "far_3": 11.9}
    ago = ((time[-1] - time) // period).astype(int)  # in whole periods
    last, before = ago < 4, (ago >= 4) & (ago < 8)

    def height_at(name: str) -> float:
        return float(np.mean([np.ptp(gauges[name][ago == wave]) for wave in range(4)]))

    amplitudes = np.array([harmonic(time[last], gauges[name][last], period) for name in far])
    incident, reflected = separate(list(far.values()), amplitudes, wave_number(period, depth))
    rise = np.mean([gauges[name] - gauges[name][0] for name in far], axis=0)
    figures = [
        Figure("height one wavelength out, against 0.1 m (%)", percent_off(height_at("near"), height)),
        Figure("height five wavelengths out, against 0.1 m (%)", percent_off(height_at("far_2"), height), 5),
        Figure("incident first harmonic there, against 0.1 m (%)", percent_off(2 * incident, height), 5),
        Figure("reflection (%)", 100 * reflected / incident, 10),
        Figure("mean level over the last four periods (% of the height)", 100 * rise[last].mean() / height, 5),
        Figure(
            "its change from the four before (% of the height)",
            100 * (rise[last].mean() - rise[before].mean()) / height,
            2,
        ),
    ]
    asked = Curve("asked for", time[[0, -1, -1, 0]], depth + height / 2 * np.array([1, 1, -1, -1]), "theory")
    panels = [
        Panel("time (s)", f"{name} (m)", [Curve("Spume", time, gauges[name]), asked]) for name in ("near", "far_2")
    ]
    return Result(figures, panels)


def surface_over_beach(frame: Frame, places: Array, spacing: float) -> Array:
    """The bed plus the depth of water, which is the particles' volume spread over two spacings to each side."""
    weights = np.maximum(1 - np.abs(frame.at[:, 0] - places[:, None]) / (2 * spacing), 0) / (2 * spacing)
    return np.array(weights @ (frame.arrays["Mass"] / frame.arrays["Density"]) - np.minimum(places * SLOPE, 1))


def shorelines(frame: Frame, spacing: float) -> Array:
    """The heights of the third-highest particle on the beach, and of the first gap of five spacings in the water there.

    A sheet that is thinner than a spacing breaks into beads, so the second only reaches the first as that shrinks.
    """
    x, z = frame.at[:, 0], frame.at[:, 2]
    along = np.sort(x[(z + SLOPE * x < 3 * spacing) & (x < 10)])[::-1]
    gaps = np.flatnonzero(-np.diff(along) > 5 * spacing)
    return np.array(-along[[-3, gaps[0] if gaps.size else -3]] * SLOPE)


def beach_frames(study: Study, spacing: float) -> list[Frame]:
    return frames(study.run("solitary_runup", "--set=output.walls=never", "--tend=16", spacing=spacing))


def runup_convergence(study: Study, finest_error: float) -> list[Figure]:
    errors = {}
    for spacing in (1 / 10, 1 / 20):
        runup = max(shorelines(frame, spacing)[0] for frame in beach_frames(study, spacing))
        errors[spacing] = percent_off(runup, RUNUP)
    growth = np.diff(np.abs([*errors.values(), finest_error])).max()
    return [
        Figure("the same at 10 deep (%)", errors[1 / 10], spacing=1 / 10),
        Figure("greatest growth of that error from 10 to 20 to 30 deep (points)", growth, (None, 0)),
    ]


@spacings(1 / 30, second=1 / 20, coarse=1 / 10)
def solitary_runup(study: Study) -> Result:
    """A solitary wave that breaks on a beach (Synolakis 1987)"""
    spacing, states = study.spacing, beach_frames(study, study.spacing)
    times = np.array([frame.time * np.sqrt(GRAVITY) for frame in states])
    wetted, unbroken = np.array([shorelines(frame, spacing) for frame in states]).T
    runup_error = percent_off(wetted.max(), RUNUP)
    figures = [
        Figure(f"run-up, against the measured {RUNUP} depths (%)", runup_error, 10),
        *(runup_convergence(study, runup_error) if study.kind == "main" else []),
        Figure("run-up of the unbroken sheet alone (%)", percent_off(unbroken.max(), RUNUP)),
    ]
    shores = [Curve("highest water", times, wetted), Curve("unbroken sheet", times, unbroken)]
    panels = [Panel("t sqrt(g/d)", "height on the beach / d", shores)]
    measured, places = published("synolakis_1987_runup/profiles_H0.3"), np.linspace(-10, 20, 601)
    for time in (15, 20, 25, 30):
        surface = surface_over_beach(states[np.abs(times - time).argmin()], places, spacing)
        curves, error = [Curve("Spume", places, surface)], None
        if measured:
            x, level = (measured[name][measured["t_sqrt_g_over_d"] == time] for name in ("x_over_d", "eta_over_d"))
            curves.append(Curve("Synolakis (1987)", x, level, "published"))
            error = rms(np.interp(x, places, surface) - level)
        figures.append(Figure(f"profile at t sqrt(g/d) = {time}, RMS error (depths)", error, 0.03))
        panels.append(Panel("x / d", f"surface / d at {time}", curves))
    return Result(figures, panels)


@spacings(0.093 / 20, second=0.093 / 12, coarse=0.0075)
def sloshing(study: Study) -> Result:
    """Impacts in a rolling tank (SPHERIC test 10)"""
    onsets = (2.375, 4.046, 5.670)
    names = [f"impact {count} starts, after the measured {onset} s (s)" for count, onset in enumerate(onsets, 1)]
    peak_name = "first peak, from the mean of 102 repeats (standard deviations)"
    measured, repeats = (
        published(f"spheric10_sloshing/{name}") for name in ("pressure_sensor1", "peak_pressures_repeats")
    )
    if not measured or not repeats:
        return Result([Figure(name, None) for name in (*names, peak_name)])
    table = Path(os.environ["SPUME_REFERENCE_DATA"]).resolve() / "validation/spheric10_sloshing/roll_angle.csv"
    motion = f'{{ type = "table"; file = "{table}"; angle = "roll_deg"; pivot = [0, 0]; }}'
    result = study.run("sloshing", f"--set=geometry.tank.motion={motion}", "--set=output.frames_every=0", "--tend=6")
    probes = series(result, "probes")
    time, pressure = probes["time"], probes["sensor1.p"]
    figures = []
    for name, onset in zip(names, onsets, strict=True):
        struck = (time > onset - 0.4) & (pressure > 500)
        figures.append(Figure(name, time[struck][0] - onset if struck.any() else time[-1] - onset, 0.05))
    first, peaks = np.abs(time - onsets[0]) < 0.4, repeats["peak1_Pa"]
    peak = pressure[first].max()
    figures += [
        Figure("first peak (Pa)", peak),
        Figure(peak_name, (peak - peaks.mean()) / peaks.std(ddof=1), 2),
        Figure("first peak with no averaging in time (Pa)", probes["sensor1.p_raw"][first].max()),
    ]
    curves = [
        Curve("Spume", time, pressure),
        Curve("Souto-Iglesias and Botia-Vera", measured["t_s"], measured["p_max_Pa"], "theory"),
    ]
    return Result(figures, [Panel("time (s)", "sensor 1 (Pa)", curves)])

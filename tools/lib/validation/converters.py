"""Wave energy converters, against the balance of power and linear theory."""

from dataclasses import dataclass

import numpy as np
from lib.runs import Run
from lib.validation.study import GRAVITY, Array, Curve, Figure, Panel, Result, Study, series, spacings
from lib.validation.waves import harmonic, separate, wave_number


@dataclass
class Flume:
    period: float
    depth: float
    sea: tuple[float, ...]  # the x of each row's gauges
    lee: tuple[float, ...]


def powers(result: Run, flume: Flume) -> dict[str, float]:
    """Means over the last six periods, W/m. The waves' are those of the first two harmonics."""
    gauges = series(result, "gauges")
    time = gauges["time"]
    last = time > time[-1] - 6 * flume.period

    def wave_powers(row: str, places: tuple[float, ...], period: float) -> Array:
        number = wave_number(period, flume.depth)
        group_speed = np.pi / period / number * (1 + 2 * number * flume.depth / np.sinh(2 * number * flume.depth))
        amplitudes = np.array([harmonic(time[last], gauges[f"{row}_{k}"][last], period) for k in (1, 2, 3)])
        return np.array(1000 * GRAVITY * group_speed * np.square(separate(places, amplitudes, number)) / 2)

    sea, lee = (
        wave_powers(row, places, flume.period) + wave_powers(row, places, flume.period / 2)
        for row, places in (("sea", flume.sea), ("lee", flume.lee))
    )
    return {
        "incident": sea[0],
        "reflected": sea[1],
        "transmitted": lee[0] - lee[1],
        "absorbed": series(result, "joints")["pto.power"][last].mean(),
        "dissipated": series(result, "flows")["near.dissipation"][last].mean(),
    }


def balance(result: Run, flume: Flume, absorbed: tuple[float, float] | None) -> Result:
    shares = powers(result, flume)
    incident = shares.pop("incident")
    figures = [Figure("incident power (W/m)", incident)]
    for name, power in shares.items():
        figures.append(Figure(f"{name} (% of that)", 100 * power / incident, absorbed if name == "absorbed" else None))
    figures.append(
        Figure("the sum of those four, against the incident (%)", 100 * (sum(shares.values()) / incident - 1), 10)
    )
    joint = series(result, "joints")
    panels = [
        Panel("time (s)", label, [Curve("", joint["time"], joint[column])])
        for label, column in (("position", "pto.position"), ("power (W/m)", "pto.power"))
    ]
    return Result(figures, panels)


@spacings(0.02, second=0.5 / 15, coarse=0.5 / 15)
def flap_converter(study: Study) -> Result:
    """A bottom-hinged flap in regular waves, and where their power goes"""
    result = study.run("flap_converter", "--nosave")
    return balance(result, Flume(1.4, 0.5, (1.5, 1.76, 2.2), (4.9, 5.16, 5.6)), None)


@spacings(0.015, second=0.02, coarse=0.03)
def heaving_float(study: Study) -> Result:
    """A cylinder that heaves at resonance with its best damping, against linear theory's half of the power"""
    result = study.run("heaving_float", "--nosave")
    return balance(result, Flume(1.114, 0.6, (1.3, 1.5, 1.85), (4.15, 4.35, 4.7)), (42, 52))

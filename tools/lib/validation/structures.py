"""Coastal structures in a flume that is 0.4 m deep."""

import numpy as np
from lib.runs import Run
from lib.validation.potential_flow import box_response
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
    rms,
    series,
    spacings,
)
from lib.validation.waves import harmonic, low_pass, separate, separate_sea, wave_number

DEPTH = 0.4
HM0, PEAK_PERIOD = 0.12, 1.4  # of the irregular sea
SEA_ARRIVED = 7  # s: the paddle's ramp, and the time that the waves take to the structure


def eurotop_wall(freeboard: float) -> float:
    """The mean overtopping of a plain upright wall with no foreshore, in m^2/s: EurOtop (2018), equation 7.1."""
    return float(0.047 * np.exp(-((2.35 * freeboard / HM0) ** 1.3)) * np.sqrt(GRAVITY * HM0**3))


def eurotop_dike(freeboard: float) -> float:
    """That of a smooth slope, too steep for the waves to break on it: EurOtop (2018), equation 5.11."""
    return float(0.09 * np.exp(-((1.5 * freeboard / HM0) ** 1.3)) * np.sqrt(GRAVITY * HM0**3))


def goda_force(freeboard: float) -> float:
    """The greatest wave force on an upright wall on a level bed, in N/m (Goda 1974).

    The highest wave is 1.8 Hm0, with the significant period: 0.93 of the peak period, for this spectrum.
    """
    height, kd = 1.8 * HM0, wave_number(0.93 * PEAK_PERIOD, DEPTH) * DEPTH
    waterline = (0.6 + 0.5 * (2 * kd / np.sinh(2 * kd)) ** 2) * 1000 * GRAVITY * height
    bed, crest = waterline / np.cosh(kd), waterline * (1 - freeboard / (1.5 * height))
    return float((waterline + bed) / 2 * DEPTH + (waterline + crest) / 2 * freeboard)


def sea_run(study: Study, name: str) -> Run:
    # At a coarser spacing than the file's, the paddle has to be thicker to keep its three layers.
    paddle = f"--set=geometry.paddle.min=[{-max(3 * study.spacing, 0.075)}, 0]"
    # The coarse version ends after the first group of high waves.
    return study.run(name, paddle, "--nosave", *(["--tend=32"] if study.is_coarse else []))


def sea_heights(result: Run, row: str, places: tuple[float, ...]) -> tuple[float, float]:
    gauges = series(result, "gauges")
    kept = gauges["time"] >= SEA_ARRIVED
    levels = {x: gauges[f"{row}_{number}"][kept] for number, x in enumerate(places, 1)}
    return separate_sea(gauges["time"][kept], levels, DEPTH, PEAK_PERIOD)


def overtopping(result: Run, toe: tuple[float, ...], eurotop: float) -> Result:
    incident, reflected = sea_heights(result, "toe", toe)
    flows = series(result, "flows")
    time, litres = flows["time"], 1000 * flows["behind.volume"]
    discharge = (litres[-1] - np.interp(SEA_ARRIVED, time, litres)) / (time[-1] - SEA_ARRIVED)
    figures = [
        Figure(f"incident Hm0 at the toe, against {HM0} m (%)", percent_off(incident, HM0), 10),
        Figure("reflection coefficient", reflected / incident),
        Figure(f"overtopping, over EurOtop's {1000 * eurotop:.2f} l/s/m", discharge / (1000 * eurotop), (1 / 2.5, 2.5)),
    ]
    expected = Curve("EurOtop (2018)", time, 1000 * eurotop * np.maximum(time - SEA_ARRIVED, 0), "theory")
    return Result(figures, [Panel("time (s)", "overtopped (l/m)", [Curve("Spume", time, litres), expected])])


@spacings(DEPTH / 16, second=DEPTH / 12, coarse=DEPTH / 12)
def caisson(study: Study) -> Result:
    """An irregular sea against an upright caisson, against EurOtop and Goda"""
    result = sea_run(study, "caisson")
    found = overtopping(result, (3.55, 3.79, 4.2), eurotop_wall(0.1))
    forces, goda = series(result, "forces"), goda_force(0.1)
    kept = forces["time"] >= SEA_ARRIVED
    time, force = forces["time"][kept], forces["caisson.fx"][kept] - 1000 * GRAVITY * DEPTH**2 / 2
    smooth = low_pass(time, force, 3)
    offshore = sea_heights(result, "sea", (0.8, 1.04, 1.45))[0]
    found.figures += [
        Figure(f"incident Hm0 near the paddle, against {HM0} m (%)", percent_off(offshore, HM0)),
        Figure("RMS of the force above 3 Hz (% of that below)", 100 * rms(force - smooth) / smooth.std(), 10),
        Figure(f"greatest wave force, against Goda's {goda:.0f} N/m (%)", percent_off(force.max(), goda)),
    ]
    curves = [Curve("Spume", time, force), level_curve("Goda (1974)", time, goda)]
    found.panels.append(Panel("time (s)", "wave force (N/m)", curves))
    return found


@spacings(DEPTH / 16, second=DEPTH / 12, coarse=DEPTH / 12)
def dike(study: Study) -> Result:
    """An irregular sea against a smooth 1:2 dike, against EurOtop"""
    return overtopping(sea_run(study, "dike"), (1.75, 1.99, 2.4), eurotop_dike(0.125))


@spacings(DEPTH / 20, second=DEPTH / 12, coarse=DEPTH / 20)
def pontoon(study: Study) -> Result:
    """Regular waves past a moored pontoon, against linear potential theory"""
    period = 1.3
    result = study.run("pontoon", f"--set=geometry.paddle.min=[{-3 * study.spacing}, 0]", "--nosave")
    gauges, heave = series(result, "gauges"), series(result, "bodies")["pontoon.z"] - DEPTH
    time = gauges["time"]
    last = time > time[-1] - 4 * period

    def amplitude(signal: Array) -> complex:
        return harmonic(time[last], signal[last], period)

    def travelling(row: str, places: tuple[float, ...]) -> float:
        amplitudes = np.array([amplitude(gauges[f"{row}_{number}"]) for number in (1, 2, 3)])
        return separate(places, amplitudes, wave_number(period, DEPTH))[0]

    incident, transmitted = travelling("sea", (1.5, 1.72, 2.1)), travelling("lee", (4.0, 4.22, 4.55))
    lines = 2 * (100 - 10j * 2 * np.pi / period) / 1000
    transmission, response = box_response(0.5, 0.1, DEPTH, period, lines)
    error = percent_off(abs(amplitude(heave)) / incident, response)
    figures = [
        Figure("incident height, against 0.08 m (%)", percent_off(2 * incident, 0.08)),
        Figure(f"transmission; {transmission:.2f} in theory", transmitted / incident, (0.87, None)),
        Figure(f"heave over the wave's amplitude, against {response:.2f} (%)", error, 15),
    ]
    levels = [Curve(name, time, gauges[name] - DEPTH) for name in ("sea_2", "lee_2")]
    panels = [Panel("time (s)", "elevation (m)", levels), Panel("time (s)", "heave (m)", [Curve("", time, heave)])]
    return Result(figures, panels)

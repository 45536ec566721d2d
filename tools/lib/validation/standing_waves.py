"""Standing waves and seiches."""

import numpy as np
from lib.runs import Run
from lib.validation.study import (
    Array,
    Curve,
    Figure,
    Panel,
    Result,
    Study,
    percent_off,
    running_gain,
    series,
    spacings,
)
from lib.validation.waves import wave_period

PERIOD = wave_period(2, 1)  # of problems/standing_wave.cfg


def swings(time: Array, signal: Array) -> tuple[float, Array, Array]:
    """Of a signal about zero: its period, and the middle and the amplitude of each whole cycle."""
    # A slow crossing must not count twice, so the signal is smoothed over nine samples.
    smooth = np.convolve(signal, np.ones(9) / 9, "same")
    before = np.flatnonzero(smooth[:-1] * smooth[1:] < 0)
    before = before[(before > 9) & (before < len(time) - 9)]
    crossings = time[before] + np.diff(time)[before] * smooth[before] / (smooth[before] - smooth[before + 1])
    period = 2 * np.polyfit(np.arange(len(crossings)), crossings, 1)[0]
    cycles = [(time >= start) & (time < end) for start, end in zip(crossings[:-2], crossings[2:], strict=True)]
    return period, crossings[1:-1], np.array([np.sqrt(2) * signal[cycle].std() for cycle in cycles])


def elevation(result: Run) -> tuple[Array, Array]:
    """The time in periods, and the surface at an antinode without its even harmonics."""
    gauges = series(result, "gauges")
    return gauges["time"] / PERIOD, (gauges["crest"] - gauges["trough"]) / 2


def decay(result: Run, label: str) -> tuple[float, float, Curve]:
    """The period's error and the loss per period, in %, and the amplitude."""
    period, middles, amplitudes = swings(*elevation(result))
    loss = -100 * np.expm1(np.polyfit(middles / period, np.log(amplitudes), 1)[0])
    return percent_off(period, 1), loss, Curve(label, middles / period, amplitudes)


def lasting(periods: int) -> tuple[str, str]:
    return f"--tend={(periods + 0.2) * PERIOD}", "--nosave"


@spacings(1 / 16, second=None, coarse=1 / 16)
def standing_wave(study: Study) -> Result:
    """A standing wave, against linear theory"""
    figures, curves = [], []
    for count in [16] if study.is_coarse else [16, 32]:
        result = study.run("standing_wave", *lasting(20), spacing=1 / count)
        period, loss, amplitude = decay(result, f"{count} deep")
        figures.append(Figure(f"period, against theory, {count} deep (%)", period, 1, 1 / count))
        figures.append(Figure(f"amplitude lost per period, over 20, {count} deep (%)", loss, 0.5, 1 / count))
        curves.append(amplitude)
    surface = Curve(amplitude.label, *elevation(result))
    return Result(figures, [Panel("periods", "elevation (m)", [surface]), Panel("periods", "amplitude (m)", curves)])


@spacings(1 / 16, second=1 / 12, coarse=1 / 12)
def standing_wave_3d(study: Study) -> Result:
    """A standing wave in 3D, against linear theory"""
    periods = 3 if study.is_coarse else 10
    result = study.run("standing_wave_3d", *lasting(periods))
    period, loss, amplitude = decay(result, "")
    figures = [
        Figure("period, against theory (%)", period, 1),
        Figure(f"amplitude lost per period, over {periods} (%)", loss, 0.5),
    ]
    surface = Curve("", *elevation(result))
    return Result(
        figures, [Panel("periods", "elevation (m)", [surface]), Panel("periods", "amplitude (m)", [amplitude])]
    )


@spacings(1 / 16, second=1 / 32, coarse=1 / 16)
def wave_damping(study: Study) -> Result:
    """The standing wave's loss with the standard scheme, and with the classic one"""
    classic = "--set=sph.scheme=classic"
    tuning = ("gradient_correction=true", "density_diffusion=delta-sph", "artificial_viscosity=0.002")
    schemes = {
        "standard": [],
        "classic": [classic],
        "classic_tuned": [classic, "--set=geometry.bed.slip=free-slip", *(f"--set=sph.{key}" for key in tuning)],
    }
    figures, curves = [], []
    for label, settings in schemes.items():
        _, loss, amplitude = decay(study.run("standing_wave", *lasting(4), *settings, label=label), label)
        figures.append(Figure(f"lost per period, over 4: {label.replace('_', ', ')} (%)", loss))
        curves.append(amplitude)
    return Result(figures, [Panel("periods", "amplitude (m)", curves)])


def endurance(study: Study, depth: float, amplitudes: tuple[float, ...], *settings: str) -> Result:
    """Waves 2 m long, from a flat surface. Their size is taken from the kinetic energy, so growing noise counts too."""
    period, periods = wave_period(2, depth), 20 if study.is_coarse else 100
    figures, curves, gains = [], [], []
    for amplitude in amplitudes:
        speed = amplitude * 2 * np.pi / period / np.sinh(np.pi * depth)
        velocity = f'["-{speed} * sin(pi*x) * cosh(pi*z)", "{speed} * cos(pi*x) * sinh(pi*z)"]'
        wave = f"--set=geometry.water.velocity={velocity}", f"--tend={periods * period}", "--nosave"
        energy = series(study.run("standing_wave", *settings, *wave, label=f"amplitude_{amplitude}"), "energy")
        # Tapered means over ten periods leave nothing of the swing itself.
        tens = np.array_split(energy["kinetic"], periods // 10)
        size = np.sqrt([np.average(kinetic, weights=np.hanning(len(kinetic))) for kinetic in tens])
        size *= 100 / size[0]
        figures.append(Figure(f"amplitude {amplitude} m: left after {periods} periods (%)", size[-1], (None, 100)))
        curves.append(Curve(f"{amplitude} m", np.arange(5, periods, 10), size))
        gains.append(running_gain(size))
    figures.append(Figure("greatest regrowth of any of them (% of its first amplitude)", max(gains), 0.5))
    return Result(figures, [Panel("periods", "amplitude (% of the first)", curves)])


@spacings(1 / 16, second=1 / 10, coarse=1 / 10)
def lasting_waves(study: Study) -> Result:
    """Standing waves in deep water, which should never grow"""
    return endurance(study, 1, (0.015, 0.05, 0.1))


@spacings(0.3 / 12, second=0.3 / 9, coarse=0.3 / 6)
def lasting_seiches(study: Study) -> Result:
    """Seiches between two walls, which should never grow"""
    tank = "geometry.bed.max=[1, 0.5]", 'geometry.bed.open=["z+"]', "geometry.water.max=[1, 0.3]", "domain={}"
    return endurance(study, 0.3, (0.006, 0.015, 0.03), *(f"--set={key}" for key in tank))


@spacings(0.3 / 24, second=0.3 / 12, coarse=0.3 / 12)
def seiche(study: Study) -> Result:
    """A tank under gravity that tilts"""
    gauges = series(study.run("seiche", *(["--tend=4.5"] if study.is_coarse else [])), "gauges")
    time, slope = gauges["time"], (gauges["right"] - gauges["left"]) / 0.8
    theory = wave_period(2, 0.3)
    cycles = time > time[-1] - 3 * theory
    mean = slope[cycles].mean()
    figures = [
        Figure("mean slope, against gravity's tilt (%)", percent_off(mean, 0.05), 5),
        Figure("period, against linear theory (%)", percent_off(swings(time, slope - mean)[0], theory), 3),
    ]
    curves = [Curve("surface", time, slope), Curve("gravity", time, 0.05 * np.minimum(time / 0.5, 1), "theory")]
    return Result(figures, [Panel("time (s)", "slope", curves)])

"""Linear wave theory, and the analysis of gauge records."""

from collections.abc import Sequence

import numpy as np
from lib.validation.study import GRAVITY, Array


def wave_number(period: float, depth: float) -> float:
    deep = (2 * np.pi / period) ** 2 / GRAVITY
    number = deep
    for _ in range(100):
        number = (number + deep / np.tanh(number * depth)) / 2
    return number


def wave_period(length: float, depth: float) -> float:
    number = 2 * np.pi / length
    return float(2 * np.pi / np.sqrt(GRAVITY * number * np.tanh(number * depth)))


def harmonic(time: Array, level: Array, period: float) -> complex:
    """The complex amplitude at that period, of a record that spans whole periods."""
    return complex(2 * np.mean((level - level.mean()) * np.exp(2j * np.pi * time / period)))


def separate(places: Sequence[float], amplitudes: Array, number: float) -> tuple[float, float]:
    """The amplitudes that travel towards +x and -x, by least squares over the gauges (Mansard and Funke 1980).

    Gauges that are all whole half wavelengths apart cannot tell the two apart, and then each gets half.
    """
    waves = np.exp(1j * number * np.outer(places, [1, -1]))
    incident, reflected = np.abs(np.linalg.lstsq(waves, amplitudes, rcond=0.1)[0])
    return float(incident), float(reflected)


def separate_sea(time: Array, levels: dict[float, Array], depth: float, peak_period: float) -> tuple[float, float]:
    """The incident and reflected Hm0 at gauges, by their x, over the wavemaker's 0.5 to 3 times the peak frequency."""
    duration = len(time) * np.diff(time).mean()
    variance = np.zeros(2)
    for cycles in range(int(0.5 * duration / peak_period), int(3 * duration / peak_period) + 1):
        period = duration / cycles
        amplitudes = np.array([harmonic(time, level, period) for level in levels.values()])
        variance += np.square(separate(list(levels), amplitudes, wave_number(period, depth))) / 2
    incident, reflected = 4 * np.sqrt(variance)
    return float(incident), float(reflected)


def low_pass(time: Array, signal: Array, frequency: float) -> Array:
    """Of evenly sampled values. The record is mirrored, so that the jump between its ends does not ring."""
    spectrum = np.fft.rfft(np.concatenate([signal, signal[::-1]]))
    spectrum[np.fft.rfftfreq(2 * len(time), np.diff(time).mean()) > frequency] = 0
    return np.fft.irfft(spectrum)[: len(time)]

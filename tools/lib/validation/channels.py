"""Flow between two plates, 1 m apart, driven by gravity along them. Errors are the worst particle's."""

from collections.abc import Callable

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
    spacings,
)

DRIVE = 0.8  # m/s^2, in every case here
ACROSS = np.linspace(0, 1, 101)

Profile = Callable[[Array], Array]


def profile_error(frame: Frame, exact: Profile) -> float:
    """In % of the exact profile's peak."""
    return float(100 * np.abs(frame.arrays["Velocity"][:, 0] - exact(frame.at[:, 2])).max() / exact(ACROSS).max())


def profile_curves(frame: Frame, exact: Profile, label: str = "Spume") -> list[Curve]:
    speeds = frame.arrays["Velocity"][:, 0]
    return [Curve(label, frame.at[:, 2], speeds, "points"), Curve("", ACROSS, exact(ACROSS), "theory")]


def starting_profile(time: float, viscosity: float = 0.1) -> Profile:
    """The series of Morris, Fox and Zhu (1997)."""
    waves = np.pi * np.arange(1, 200, 2)
    left = 4 / waves**3 * np.exp(-viscosity * waves**2 * time)
    return lambda z: DRIVE / viscosity * (z * (1 - z) / 2 - np.sin(np.outer(z, waves)) @ left)


@spacings(1 / 64, second=None, coarse=1 / 32)
def poiseuille(study: Study) -> Result:
    """Poiseuille flow from rest, against the series solution"""
    counts, errors = np.array([16, 32] if study.is_coarse else [16, 32, 64]), []
    for count in counts:
        length = f"--set=geometry.oil.max=[{10 / count}, 1]", f"--set=geometry.plates.max=[{10 / count}, 1]"
        states = frames(study.run("poiseuille", *length, spacing=1 / count))[1:]
        errors.append(max(profile_error(frame, starting_profile(frame.time)) for frame in states))
    figures = [
        Figure(
            f"worst velocity error at any time, {count} across (%)",
            error,
            1 if count == counts[-1] else None,
            1 / count,
        )
        for count, error in zip(counts, errors, strict=True)
    ]
    figures.append(Figure("order of convergence", -np.polyfit(np.log(counts), np.log(errors), 1)[0]))
    curves = [
        curve
        for frame in (states[0], states[1], states[3], states[-1])
        for curve in profile_curves(frame, starting_profile(frame.time), f"{frame.time:.2f} s")
    ]
    convergence = [
        Curve("Spume", counts, np.array(errors)),
        Curve("first order", counts, errors[0] * counts[0] / counts, "theory"),
    ]
    return Result(
        figures, [Panel("z (m)", "u (m/s)", curves), Panel("particles across", "error (%)", convergence, "log")]
    )


def steady(study: Study, name: str, exact: Profile, *settings: str) -> Result:
    last = frames(study.run(name, *settings))[-1]
    figure = Figure("worst velocity error (%)", profile_error(last, exact), 3)
    return Result([figure], [Panel("z (m)", "u (m/s)", profile_curves(last, exact))])


def herschel_bulkley(consistency: float, index: float, yield_stress: float) -> Profile:
    """The ideal law, with a rigid plug, for a density of 1000."""
    gradient, power = 1000 * DRIVE, 1 + 1 / index

    def climb(from_middle: Array) -> Array:
        beyond_plug: Array = np.maximum(from_middle - yield_stress / gradient, 0)
        return np.asarray((gradient / consistency) ** (1 / index) * beyond_plug**power / power)

    return lambda z: climb(np.array(0.5)) - climb(np.abs(z - 0.5))


@spacings(1 / 32, second=1 / 20, coarse=1 / 20)
def bingham(study: Study) -> Result:
    """A Bingham fluid, against the profile with a rigid plug"""
    return steady(study, "bingham", herschel_bulkley(100, 1, 100))


@spacings(1 / 32, second=1 / 20, coarse=1 / 20)
def power_law(study: Study) -> Result:
    """A shear-thinning fluid, n = 0.5, against its exact profile"""
    law = ("yield_stress=0", "flow_index=0.5", "consistency=200")
    return steady(study, "bingham", herschel_bulkley(200, 0.5, 0), *(f"--set=fluids.mud.{key}" for key in law))


@spacings(1 / 32, second=1 / 20, coarse=1 / 20)
def two_fluid_channel(study: Study) -> Result:
    """Two layers of unlike density and viscosity, against their exact profile"""
    # The stress falls by each layer's weight, and the rate of shear adds up to nothing from plate to plate.
    step = 1 / 2000
    z = np.arange(step / 2, 1, step)
    density, viscosity = np.where(z < 0.5, 2000, 1000), np.where(z < 0.5, 400, 100)
    weight = DRIVE * step * (np.cumsum(density) - density / 2)
    rate = (np.average(weight, weights=1 / viscosity) - weight) / viscosity
    return steady(study, "two_fluid_channel", lambda at: np.interp(at, z + step / 2, step * np.cumsum(rate)))


@spacings(1 / 20, second=1 / 18, coarse=1 / 20)
def eddy_viscosity(study: Study) -> Result:
    """Sub-particle turbulence in a channel, against the exact profile of Smagorinsky's law"""
    # A mixing length of a whole spacing at 20 across, so that the model carries a good part of the stress.
    viscosity, mixing = 0.04, 1 / 20

    def climb(from_middle: Array) -> Array:
        root = (viscosity**2 + 4 * mixing**2 * DRIVE * from_middle) ** 1.5 / (6 * mixing**2 * DRIVE)
        return np.asarray((root - viscosity * from_middle) / (2 * mixing**2))

    keys = (
        "sph.turbulence=sps",
        f"sph.smagorinsky={mixing / study.spacing}",
        f"fluids.oil.kinematic_viscosity={viscosity}",
        "fluids.oil.sound_speed=20",
    )
    settings = ("--tend=12", *(f"--set={key}" for key in keys))
    return steady(study, "poiseuille", lambda z: climb(np.array(0.5)) - climb(np.abs(z - 0.5)), *settings)

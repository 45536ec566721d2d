"""Water at rest in a tank, and what the sensors read in it."""

import numpy as np
from lib.validation.study import (
    GRAVITY,
    Curve,
    Figure,
    Panel,
    Result,
    Study,
    frames,
    level_curve,
    percent_off,
    series,
    spacings,
)


@spacings(1 / 16, second=1 / 10, coarse=1 / 8)
def still_water(study: Study) -> Result:
    """Water at rest, against hydrostatics"""
    # The stock case has a peer's settings, and a syrup's viscosity.
    result = study.run("still_water", "--tend=5", "--set=sph={}", "--set=fluids=({ kinematic_viscosity = 1e-6; })")
    last = frames(result)[-1]
    height, head = last.at[:, 2], last.arrays["Pressure"] / (1000 * GRAVITY)
    probe, load = series(result, "probes")["middle.p"][-1], -series(result, "forces")["tank.fz"][-1]
    weight = GRAVITY * series(result, "energy")["mass"][-1]
    figures = [
        Figure("probe at mid-depth, against hydrostatic (%)", percent_off(probe, 500 * GRAVITY), 2),
        Figure("worst particle, in % of the pressure at the bed", 100 * np.abs(head - (1 - height)).max(), 2),
        Figure("force on the tank, against the weight (%)", percent_off(load, weight), 1),
    ]
    curves = [Curve("Spume", head, height, "points"), Curve("hydrostatic", 1 - height, height, "theory")]
    return Result(figures, [Panel("pressure head (m)", "z (m)", curves)])


@spacings(0.02, second=0.01, coarse=0.02)
def lift(study: Study) -> Result:
    """A probe on a floor that accelerates upwards, against rho a h"""
    probes = series(study.run("lift", "--nosave"), "probes")
    time, pressure, exact = probes["time"], probes["floor.p"], 1000 * GRAVITY * 0.4
    figures = [
        Figure(f"mean pressure in the {name} 0.5 s, against {exact:.0f} Pa (%)", percent_off(part.mean(), exact), 2)
        for name, part in (("first", pressure[time < 0.5]), ("last", pressure[time > 1]))
    ]
    curves = [Curve("Spume", time, pressure), level_curve("rho a h", time, exact)]
    return Result(figures, [Panel("time (s)", "pressure on the floor (Pa)", curves)])


@spacings(0.02, second=0.01, coarse=0.02)
def gauge_over_pipe(study: Study) -> Result:
    """Gauges in still water, beside and over a submerged pipe"""
    result = study.run("gauge_over_pipe", "--nosave")
    gauges, places = series(result, "gauges"), ("beside", "over")
    errors = {name: (gauges[name] - 0.4) / result.summary["deltap"] for name in places}
    figures = [Figure(f"level {name} the pipe, worst error (dp)", max(errors[name], key=abs), 0.25) for name in places]
    curves = [Curve(name, gauges["time"], gauges[name]) for name in places]
    return Result(figures, [Panel("time (s)", "level (m)", [*curves, level_curve("", gauges["time"], 0.4)])])

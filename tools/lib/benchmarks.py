"""The timed cases. Each yields its runs by name. docs/performance.md says what they are for."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from lib.runs import Run, RunError, mpirun, problem, run

# DualSPHysics 5.4's answer for problems/benchmark.cfg at 0.1 s.
KINETIC_ENERGY, FRONT, SPACING = 18.88413, 0.50390, 0.01

Timings = Iterator[tuple[str, Run]]


@dataclass
class Bench:
    folder: Path
    backend: str

    def time(self, case: str, *options: object, ranks: int = 1, threads: int = 1) -> Run:
        device = ["--backend", self.backend, "--threads", threads]
        return run(problem(case), self.folder / "timed", *device, "--debug=no-output", *options, launcher=mpirun(ranks))

    def checked(self, label: str, *options: object, ranks: int = 1, threads: int = 1) -> tuple[str, Run]:
        result = self.time("benchmark", *options, ranks=ranks, threads=threads)
        kinetic, front = result.series("energy")["kinetic"][-1], result.summary["fluid_bounds"]["max"][0]
        if not (abs(kinetic / KINETIC_ENERGY - 1) <= 0.02 and abs(front - FRONT) <= SPACING / 2):
            raise RunError(f"{label} is wrong: {kinetic} J and a front at {front} m, for {KINETIC_ENERGY} and {FRONT}")
        return f"{label} ({kinetic:.3f} J, front {front:.4f} m)", result


def benchmark(bench: Bench) -> Timings:
    yield bench.checked("benchmark")


def flows(bench: Bench) -> Timings:
    """Stock problems on their defaults, for long enough to be under way."""
    for case, end in (("spheric2", 1), ("wave_tank", 10), ("floating_box", 10), ("flood", 10)):
        yield f"{case} to {end} s", bench.time(case, "--tend", end)


def parallel(bench: Bench) -> Timings:
    if bench.backend == "cpu":
        yield bench.checked("2 threads", threads=2)
    yield bench.checked("2 ranks", ranks=2)


def variants(bench: Bench) -> Timings:
    yield bench.checked("verlet", "--set=time.integrator=verlet")
    yield bench.checked("streamed lists", "--neighbor-lists=streamed")


def schemes(bench: Bench) -> Timings:
    """The same span of the same flow, which on a GPU has over 10 million particles."""
    spacing, end = (0.02, 0.05) if bench.backend == "cpu" else (0.004, 0.2)
    for scheme, lists in (("standard", "stored"), ("standard", "streamed"), ("classic", "stored")):
        options = f"--set=sph.scheme={scheme}", "--neighbor-lists", lists, "--deltap", spacing, "--tend", end
        yield f"spheric2 to {end} s, {scheme}, {lists}", bench.time("spheric2", *options)


def violent(bench: Bench) -> Timings:
    options = "--backend", bench.backend, "--set=sph.scheme=classic", "--tend=0.45", "--nosave"
    start = run(problem("spheric2"), bench.folder / "start", *options)
    impact = bench.time("spheric2", "--resume", start.folder, "--tend=0.65")
    yield "spheric2, classic, 0.45 to 0.65 s", replace(impact, start_time=start.summary["time"])


def sweep(bench: Bench) -> Timings:
    """The benchmark's first steps at finer spacings, each with the same Courant number."""
    for spacing in (0.01, 0.004, 0.00185):
        steps = 20 if bench.backend == "cpu" else 400
        yield f"dp {spacing}", bench.time("benchmark", "--deltap", spacing, "--dt", spacing / 100, "--maxiter", steps)


def published(bench: Bench) -> Timings:
    """SPHERIC test 2 as the peers' GPU timings have it. A CPU gets only the first steps."""
    physics = ["sph.walls=dynamic", "sph.h_over_dp=2", "sph.density_diffusion=colagrossi", "time.integrator=verlet"]
    settings = [f"--set={setting}" for setting in (*physics, "fluids.water.kinematic_viscosity=0")]
    length = "--maxiter=10" if bench.backend == "cpu" else "--tend=4"
    yield "published GPU setting", bench.time("spheric2", "--deltap=0.006", *settings, length)


def still(bench: Bench) -> Timings:
    steps = 5 if bench.backend == "cpu" else 300
    for lists in ("stored", "streamed"):
        options = ("--ppH=200", "--maxiter", steps, "--neighbor-lists", lists)
        yield f"still water, ppH 200, {lists}", bench.time("still_water", *options)


SUITES: dict[str, Callable[[Bench], Timings]] = {
    suite.__name__: suite for suite in (benchmark, flows, parallel, variants, schemes, violent, sweep, published, still)
}

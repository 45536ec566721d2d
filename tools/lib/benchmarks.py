"""The timed cases. Each yields its runs by name. docs/performance.md says what they are for."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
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


def parallel(bench: Bench) -> Timings:
    if bench.backend == "cpu":
        yield bench.checked("2 threads", threads=2)
    yield bench.checked("2 ranks", ranks=2)


def variants(bench: Bench) -> Timings:
    yield bench.checked("verlet", "--set=time.integrator=verlet")
    yield bench.checked("streamed lists", "--neighbor-lists=streamed")


def schemes(bench: Bench) -> Timings:
    """The same span of the same flow. The standard scheme takes it in fewer steps."""
    for scheme in ("standard", "classic"):
        result = bench.time("spheric2", f"--set=sph.scheme={scheme}", "--tend=0.05")
        yield f"spheric2 to 0.05 s, {scheme} ({result.summary['steps']} steps)", result


def violent(bench: Bench) -> Timings:
    options = "--backend", bench.backend, "--set=sph.scheme=classic", "--tend=0.45", "--nosave"
    start = run(problem("spheric2"), bench.folder / "start", *options)
    yield "spheric2, 0.45 to 0.65 s", bench.time("spheric2", "--resume", start.folder, "--tend=0.65")


def sweep(bench: Bench) -> Timings:
    """The benchmark's first steps at finer spacings, each with the same Courant number."""
    for spacing in (0.01, 0.004, 0.00185):
        steps = 20 if bench.backend == "cpu" else 400
        yield f"dp {spacing}", bench.time("benchmark", "--deltap", spacing, "--dt", spacing / 100, "--maxiter", steps)


def published(bench: Bench) -> Timings:
    """SPHERIC test 2 as the peers' GPU timings have it. A CPU gets only the first steps."""
    physics = ["sph.walls=dynamic", "sph.h_over_dp=2", "sph.density_diffusion=colagrossi", "time.integrator=verlet"]
    settings = [f"--set={setting}" for setting in (*physics, "fluids.water.kinematic_viscosity=0")]
    length = "--maxiter=10" if bench.backend == "cpu" else "--tend=1"
    yield "published GPU setting", bench.time("spheric2", "--deltap=0.006", *settings, length)


def still(bench: Bench) -> Timings:
    steps = 5 if bench.backend == "cpu" else 300
    for lists in ("stored", "streamed"):
        options = ("--ppH=200", "--maxiter", steps, "--neighbor-lists", lists)
        yield f"still water, ppH 200, {lists}", bench.time("still_water", *options)


SUITES: dict[str, Callable[[Bench], Timings]] = {
    suite.__name__: suite for suite in (benchmark, parallel, variants, schemes, violent, sweep, published, still)
}

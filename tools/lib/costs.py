"""What features, frames, shapes, large files, refusals and a busy core cost, as tables for docs/performance.md."""

import math
import os
import statistics
import struct
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from lib.runs import SPUME, RunError, execute, mpirun, problem, run

Table = Iterator[list[str]]
Point = tuple[float, float, float]

ONE_CORE = ("--backend=cpu", "--threads=1")
TANK = 'role = "wall"; shape = "tank"; min = [0, 0, 0]; max = [1, 1, 0.6];'
WATER = 'role = "fluid"; shape = "box"; min = [0, 0, 0]; max = [1, 1, 0.4];'


def write_case(folder: Path, top: str, *shapes: str) -> Path:
    listed = ",\n".join(f"{{ {shape} }}" for shape in shapes)
    path = folder / "case.cfg"
    path.write_text(f"{top} time = {{ end = 100; }}; geometry = (\n{listed} );\n")
    return path


def words_for(command: str, case: Path, folder: Path) -> list[object]:
    options = ["--device-memory=80GB"] if command == "plan" else ["--dir", folder / "run", "--overwrite", *ONE_CORE]
    return [SPUME, command, case, *options]


def seconds_of(command: str, case: Path, folder: Path, *options: object) -> float:
    """The best of three, each into a new folder."""
    times = []
    for _ in range(3):
        place = folder / str(time.monotonic_ns())
        start = time.monotonic()
        execute([*words_for(command, case, place), *options])
        times.append(time.monotonic() - start)
    return min(times)


def ratio_row(label: str, few: float, many: float) -> list[str]:
    return [label, f"{few:.3g}", f"{many:.3g}", f"{many / few:.3g}"]


def frames(folder: Path) -> Table:
    tank = 'role = "wall"; shape = "tank"; min = [0, 0]; max = [0.5, 0.5];'
    water = 'role = "fluid"; shape = "box"; min = [0, 0]; max = [0.5, 0.3];'
    case = write_case(folder, "dimensions = 2; deltap = 0.1; output = { frames_every = 1e-6; };", tank, water)
    yield ["a frame at every step", "200 steps, s", "2000 steps, s", "ratio"]
    yield ratio_row("run", *(seconds_of("run", case, folder, f"--maxiter={steps}") for steps in (200, 2000)))


def field_of_boxes(folder: Path, count: int, role: str, rows: int) -> Path:
    """Turned boxes a metre apart, in a tank that grows with them."""
    length = math.ceil(count / rows)
    tank = f'role = "wall"; shape = "tank"; min = [0, 0, 0]; max = [{length}, {rows}, 1]; open = ["z+"];'
    water = f'role = "fluid"; shape = "box"; min = [0, 0, 0]; max = [{length}, {rows}, 0.4];'
    box = f'role = "{role}"; shape = "box"; min = [-0.25, -0.25, 0]; max = [0.25, 0.25, 0.6]; rotate = [0, 0, 30];'
    boxes = [f"{box} translate = [{k // rows + 0.5}, {k % rows + 0.5}, 0];" for k in range(count)]
    return write_case(folder, "deltap = 0.2;", tank, water, *boxes)


def shapes(folder: Path) -> Table:
    yield ["turned boxes", "400, s", "4000, s", "ratio"]
    for command, role, is_square in (
        ("preview", "wall", True),
        ("preview", "wall", False),
        ("preview", "fluid", False),
        ("plan", "wall", True),
    ):
        times = [
            seconds_of(command, field_of_boxes(folder, count, role, math.isqrt(count) if is_square else 1), folder)
            for count in (400, 4000)
        ]
        yield ratio_row(f"{command}, {role}, in a {'square' if is_square else 'row'}", *times)


def torus_vertex(number: int, side: int) -> Point:
    around, across = (2 * math.pi * part / side for part in divmod(number, side))
    radius = 0.3 + 0.12 * math.cos(across)
    return 0.5 + radius * math.cos(around), 0.5 + radius * math.sin(around), 0.2 + 0.12 * math.sin(across)


def torus_facets(side: int) -> Iterator[tuple[int, int, int]]:
    for i in range(side):
        for j in range(side):
            a, b, c, d = ((i + di) % side * side + (j + dj) % side for di, dj in ((0, 0), (1, 0), (1, 1), (0, 1)))
            yield from ((a, b, c), (a, c, d))


def write_torus(path: Path, form: str, side: int) -> None:
    """Of 2 side^2 triangles, as "binary STL", "ASCII STL" or "OBJ"."""
    vertices = [torus_vertex(number, side) for number in range(side * side)]
    if form == "binary STL":
        corners = [struct.pack("<3f", *vertex) for vertex in vertices]
        head, tail = bytes(80) + struct.pack("<I", 2 * side * side), b""
        facet = bytes(12) + b"%b%b%b" + bytes(2)
    elif form == "ASCII STL":
        corners = [b"vertex %.7g %.7g %.7g\n" % vertex for vertex in vertices]
        head, facet, tail = b"solid\n", b"facet normal 0 0 0\nouter loop\n%b%b%bendloop\nendfacet\n", b"endsolid\n"
    else:
        corners = [b" %d" % (number + 1) for number in range(side * side)]
        head, facet, tail = b"".join(b"v %.7g %.7g %.7g\n" % vertex for vertex in vertices), b"f%b%b%b\n", b""
    with path.open("wb") as file:
        file.write(head)
        file.writelines(facet % (corners[a], corners[b], corners[c]) for a, b, c in torus_facets(side))
        file.write(tail)


def mesh_case(folder: Path, form: str, side: int, copies: int = 1) -> Path:
    write_torus(folder / "torus", form, side)
    meshes = [f'role = "wall"; shape = "mesh"; file = "torus"; translate = [0, 0, {k / 100}];' for k in range(copies)]
    return write_case(folder, "deltap = 0.04;", TANK, WATER, *meshes)


def grid_case(folder: Path, side: int) -> Path:
    """A reservoir in a straight valley, at 100 particles to a side."""
    row = " ".join(f"{100 * (1 + (2 * x / side - 1) ** 2):.3f}" for x in range(side)) + "\n"
    with (folder / "valley.asc").open("w") as file:
        file.write(f"ncols {side}\nnrows {side}\nxllcorner 0\nyllcorner 0\ncellsize {4000 / side}\n")
        file.writelines([row] * side)
    ground = 'role = "wall"; shape = "terrain"; file = "valley.asc"; rim = 300;'
    return write_case(
        folder, "deltap = 40;", ground, 'role = "fluid"; shape = "lake"; level = 220; point = [2000, 2000];'
    )


def host_memory(case: Path, ranks: int) -> tuple[int, int]:
    """The plan's figure and the greatest peak. A shell comes between, as a peak starts from the parent's size."""
    launcher = ["sh", "-c", '"$@"; exit', "sh", *mpirun(ranks)]
    summary = run(case, case.parent / "run", *ONE_CORE, "--maxiter=2", "--repack-maxiter=0", launcher=launcher).summary
    return summary["host_bytes_per_rank"], max(rank["host_bytes_peak"] for rank in summary["per_rank"])


def large_cases(folder: Path) -> Iterator[tuple[str, Path]]:
    for form in ("binary STL", "ASCII STL", "OBJ"):
        yield f"2 million triangles, {form}", mesh_case(folder, form, 1000)
    yield "100,352 triangles, placed 20 times", mesh_case(folder, "binary STL", 224, copies=20)
    yield "a grid of 4000 x 4000", grid_case(folder, 4000)


def host(folder: Path) -> Table:
    yield ["host memory", "ranks", "plan, MB", "peak, MB", "ratio"]
    for label, case in large_cases(folder):
        for ranks in (1, 2):
            planned, peak = host_memory(case, ranks)
            yield [label, str(ranks), f"{planned / 1e6:.0f}", f"{peak / 1e6:.0f}", f"{planned / peak:.2f}"]


def seconds_to_refuse(command: str, case: Path, folder: Path, *options: str) -> float:
    words = [str(word) for word in (*words_for(command, case, folder), *options)]
    start = time.monotonic()
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode not in (2, 3):
        raise RunError(f"{' '.join(words)} was not refused, but exited with {done.returncode}:\n{done.stderr[-1500:]}")
    return time.monotonic() - start


def refusals(folder: Path) -> Table:
    triangles, commands = 101_000_000, ("run", "preview", "plan")
    (folder / "huge.stl").write_bytes(bytes(80) + struct.pack("<I", triangles))
    os.truncate(folder / "huge.stl", 84 + 50 * triangles)
    huge = write_case(folder, "deltap = 0.04;", TANK, WATER, 'role = "wall"; shape = "mesh"; file = "huge.stl";')
    yield ["refused", *(f"{command}, s" for command in commands)]
    for label, case, options in (
        ("flood --deltap 0.01", problem("flood"), ["--deltap=0.01"]),
        ("an STL of 101 million triangles", huge, []),
    ):
        yield [label, *(f"{seconds_to_refuse(command, case, folder, *options):.2f}" for command in commands)]


def median_mipps(folder: Path, case: str, steps: int) -> list[float]:
    """On one thread and by default, in turn."""
    options = ("--backend=cpu", "--debug=no-output", f"--maxiter={steps}")
    turns = [
        [run(problem(case), folder / "run", *options, *threads).summary["mipps"] for threads in (["--threads=1"], [])]
        for _ in range(5)
    ]
    return [statistics.median(figures) for figures in zip(*turns, strict=True)]


def threads(folder: Path) -> Table:
    yield ["case", "other programs", "one thread, MIPPS", "default threads, MIPPS", "ratio"]
    for case, steps in (("dam_break_2d", 4000), ("benchmark", 50)):
        yield [case, *ratio_row("none", *median_mipps(folder, case, steps))]
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as spinner:
            try:
                row = [case, *ratio_row("one busy core", *median_mipps(folder, case, steps))]
            finally:
                spinner.kill()
        yield row


def features(folder: Path) -> Table:
    """A step of the standard scheme in a tank of 50,000 fluid particles, with one thing added."""
    body = 'shape = "box"; min = [0.3, 0.3, 0.3]; max = [0.7, 0.7, 0.5];'
    paddle = 'role = "wall"; shape = "box"; min = [0, 0, 0]; max = [0.06, 1, 0.6];'
    beach = 'name = "beach"; min = [0.7, 0, 0]; max = [1, 1, 0.6]; direction = "x+";'
    inlet = 'name = "in"; role = "inlet"; shape = "box"; min = [0, 0, 0]; max = [0.08, 1, 0.4]; direction = "x+";'
    outlet = 'name = "out"; min = [0.92, 0, 0]; max = [1, 1, 0.6]; direction = "x+"; level = 0.4;'
    oil = 'role = "fluid"; fluid = "oil"; shape = "box"; min = [0, 0, 0.2]; max = [1, 1, 0.4];'
    additions: dict[str, tuple[str, ...]] = {
        "nothing": ("",),
        "turbulence": ('sph = { turbulence = "sps"; };',),
        "a non-Newtonian fluid": ("fluids = ( { density = 1000; consistency = 1; flow_index = 0.8; } );",),
        "a second fluid": ('fluids = ( { density = 1000; }, { name = "oil"; density = 900; } );', oil),
        "a damping zone": (f"damping_zones = ( {{ {beach} }} );",),
        "a piston": ("", f'{paddle} name = "paddle"; motion = {{ type = "piston"; height = 0.02; period = 1.3; }};'),
        "a floating box": ("", f'{body} name = "box"; role = "floating"; density = 500;'),
        "an inlet and an outlet": (f"outlets = ( {{ {outlet} }} );", f"{inlet} discharge = 0.02;"),
        "a row of energies and forces at every step": ("output = { series_every = 0; };",),
    }
    yield ["added", "ms/step", "ratio"]
    plain = 0.0
    for name, (top, *shapes) in additions.items():
        case = write_case(folder, f"deltap = 0.02; {top}", f'name = "tank"; {TANK}', WATER, *shapes)
        runs = [run(case, folder / "run", *ONE_CORE, "--debug=no-output", "--maxiter=80") for _ in range(2)]
        seconds = min(it.pace * it.summary["time"] / it.summary["steps"] for it in runs)
        plain = plain or seconds
        yield [name, f"{1e3 * seconds:.1f}", f"{seconds / plain:.2f}"]


COST_SUITES: dict[str, Callable[[Path], Table]] = {
    suite.__name__: suite for suite in (features, frames, shapes, host, refusals, threads)
}

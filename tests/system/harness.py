"""Runs the built program as a user would."""

import csv
import json
import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import h5py
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SPUME_BUILD", ROOT / "build"))
PROBLEMS = ROOT / "problems"
SANITIZED = bool(os.environ.get("SPUME_SANITIZED"))
REFERENCE_DATA = os.environ.get("SPUME_REFERENCE_DATA")

needs_reference_data = pytest.mark.skipif(not REFERENCE_DATA, reason="SPUME_REFERENCE_DATA is not set")

# "mock" is the CUDA backend on the test runtime.
PROGRAMS = {"cpu": BUILD / "spume", "mock": BUILD / "tests" / "spume_mock"}
BACKENDS = list(PROGRAMS)

CLASSIC = "--set=sph.scheme=classic"
# The options for each scheme, and then also for each way of taking a step.
SCHEMES = {"standard": [], "classic": [CLASSIC]}
METHODS = {**SCHEMES, "classic-verlet": [CLASSIC, "--set=time.integrator=verlet"]}
# The options for each kind of wall.
WALLS = {
    "standard": [],
    **{name: [CLASSIC, f"--set=sph.walls={name}"] for name in ("dummy", "dynamic", "lennard-jones")},
}

MPI_SETTINGS = dict(
    line.split("=", 1) for line in (ROOT / "tests/support/mpi.env").read_text().splitlines() if line[:1].isupper()
)


def environment(extra=None):
    settings = {**os.environ, **MPI_SETTINGS, "OMP_NUM_THREADS": "1"}
    settings.pop("SLURM_JOB_ID", None)
    settings["LD_PRELOAD"] = str(BUILD / "tests/libsleeping_yield.so")
    settings["ASAN_OPTIONS"] = "allocator_may_return_null=1:verify_asan_link_order=0:detect_leaks=0"  # test_leaks.py
    # Freed memory is overwritten, so that a use of it fails every time, also in a library that no sanitizer sees.
    settings["GLIBC_TUNABLES"] = "glibc.malloc.perturb=165:glibc.malloc.tcache_count=0"
    return {**settings, **{name: str(value) for name, value in (extra or {}).items()}}


def command(*words, ranks=1, backend="cpu"):
    launcher = ["mpirun", "-np", ranks] if ranks > 1 else []
    choice = ["--backend=cpu"] if backend == "cpu" and words[0] in ("run", "preview") else []
    return [str(word) for word in (*launcher, PROGRAMS[backend], *words[:1], *choice, *words[1:])]


def call(*words, cwd=None, env=None, status=0, timeout=600):
    """Runs any command. `status` is the exit status to insist on, or None for any. The time-out is against hangs."""
    line, settings = [str(word) for word in words], environment(env)
    done = subprocess.run(line, cwd=cwd, env=settings, capture_output=True, text=True, timeout=timeout, check=False)
    assert status is None or done.returncode == status, f"{shlex.join(line)}\n{done.stdout[-3000:]}\n{done.stderr}"
    return done


def script(name, *words, **settings):
    """Runs a Python script of tools/."""
    return call(sys.executable, ROOT / "tools" / name, *words, **settings)


def spume(*words, ranks=1, backend="cpu", **settings):
    return call(*command(*words, ranks=ranks, backend=backend), **settings)


def plan(case, *options, ranks=1, memory="80GB", status=0):
    done = spume("plan", case, "--json", f"--ranks={ranks}", f"--device-memory={memory}", *options, status=status)
    planned = json.loads(done.stdout)
    assert done.returncode == (0 if planned["fits"] else 3), done.stderr
    return planned


@dataclass
class Run:
    folder: Path
    status: int = 0
    stdout: str = ""
    stderr: str = ""

    @property
    def summary(self):
        return json.loads((self.folder / "summary.json").read_text())

    @property
    def hash(self):
        return self.summary["state_hash"]

    @property
    def warning_kinds(self):
        return {warning["kind"] for warning in self.summary["warnings"]}

    def series(self, name):
        with (self.folder / f"{name}.csv").open(newline="") as file:
            header, *rows = csv.reader(file)
        return {column: [float(row[k]) for row in rows] for k, column in enumerate(header)}

    def series_texts(self):
        return {path.name: path.read_text() for path in sorted(self.folder.glob("*.csv"))}

    def frame_list(self):
        return json.loads((self.folder / "particles.hdf.series").read_text())["files"]

    def frame_paths(self):
        return [self.folder / entry["name"] for entry in self.frame_list()]

    def frame_times(self):
        return [entry["time"] for entry in self.frame_list()]

    def frame(self, number=-1):
        """The arrays of a frame, and "Points", in the order of the ids."""
        with h5py.File(self.frame_paths()[number]) as file:
            arrays = {name: data[:] for name, data in file["VTKHDF/PointData"].items()}
            arrays["Points"] = file["VTKHDF/Points"][:]
        return by_id(arrays)


def by_id(arrays):
    order = arrays["Part id"].argsort()
    return {name: values[order] for name, values in arrays.items()}


def run(case, folder, *options, **settings):
    done = spume("run", case, "--dir", folder, *options, **settings)
    return Run(Path(folder), done.returncode, done.stdout, done.stderr)


def resume(folder, *options, **settings):
    """With no case."""
    done = spume("run", "--resume", folder, *options, **settings)
    return Run(Path(folder), done.returncode, done.stdout, done.stderr)


def preview(case, *options, **settings):
    """Into a folder beside the case, which the next preview replaces."""
    folder = case.parent / "preview"
    done = spume("preview", case, "--dir", folder, "--overwrite", *options, **settings)
    return Run(folder, done.returncode, done.stdout, done.stderr)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def still_water(folder, scheme):
    """The stock problem, which has a peer's settings, or the same tank without them."""
    stock = PROBLEMS / "still_water.cfg"
    return stock if scheme == "classic" else write_case(folder, re.sub(r"\nsph = .*", "", stock.read_text()))


def write_case(folder, text, name="case"):
    path = Path(folder) / f"{name}.cfg"
    path.write_text(text)
    return path

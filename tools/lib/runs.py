"""Running the built program and reading what it wrote, for the tools beside this folder."""

import csv
import json
import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SPUME_BUILD", ROOT / "build"))
SPUME = BUILD / "spume"


class RunError(Exception):
    """The program failed, or its answer is wrong."""


@dataclass
class Run:
    folder: Path
    summary: dict[str, Any]
    start_time: float = 0  # of a resumed run

    def series(self, name: str) -> dict[str, list[float]]:
        with (self.folder / f"{name}.csv").open(newline="") as file:
            header, *rows = csv.reader(file)
        return {column: [float(row[k]) for row in rows] for k, column in enumerate(header)}

    @property
    def particles(self) -> int:
        return int(self.summary["particles"]["fluid"] + self.summary["particles"]["wall"])

    @property
    def step_seconds(self) -> float:
        return self.particles / float(self.summary["mipps"]) / 1e6

    @property
    def pace(self) -> float:
        """Seconds per simulated second, with the sensors and without the set-up."""
        seconds = self.summary["seconds"]
        return float((seconds["stepping"] + seconds["output"]) / (self.summary["time"] - self.start_time))

    @property
    def fluid_nanoseconds(self) -> float:
        """Per fluid particle and step."""
        return 1e9 * self.step_seconds / int(self.summary["particles"]["fluid"])


def problem(name: str) -> Path:
    return ROOT / "problems" / f"{name}.cfg"


def execute(command: Sequence[object]) -> str:
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, capture_output=True, text=True, check=False)
    except OSError as error:
        raise RunError(f"cannot run {words[0]}: {error.strerror}") from error
    if done.returncode != 0:
        raise RunError(f"{' '.join(words)} exited with {done.returncode}:\n{done.stdout[-1500:]}{done.stderr[-1500:]}")
    return done.stdout


def mpirun(ranks: int) -> list[str]:
    """Open MPI's leave to run as root is given in variables, as other launchers refuse its flag."""
    root = ["env", "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1"] if os.geteuid() == 0 else []
    return [*root, "mpirun", "-np", str(ranks)] if ranks > 1 else []


def run(case: Path, folder: Path, *options: object, launcher: Sequence[str] = ()) -> Run:
    execute([*launcher, SPUME, "run", case, "--dir", folder, "--overwrite", *options])
    return Run(folder, json.loads((folder / "summary.json").read_text()))


def print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(len(row[k]) for row in rows) for k in range(len(rows[0]))]
    for row in rows:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip(), flush=True)

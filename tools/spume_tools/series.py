"""Reads a run's time series a row at a time, and thins them for plotting."""

import csv
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from .frames import Array
from .program import InputError
from .run import Run

MAX_SPANS = 500  # of time in a plot
MAX_VALUES = 2_000_000  # of spans times columns in a file

LOADS = {**dict.fromkeys(("fx", "fy", "fz"), "N*"), **dict.fromkeys(("mx", "my", "mz"), "N m*")}

# For each file, the unit of each kind of column. "*" is the metre that a 2D run's value is per.
UNITS = {
    "gauges": {"": "m"},
    "probes": {"p": "Pa", "p_raw": "Pa", **dict.fromkeys(("vx", "vy", "vz"), "m/s")},
    "forces": LOADS,
    "bodies": {
        **dict.fromkeys("xyz", "m"),
        **dict.fromkeys(("roll", "pitch", "yaw"), "deg"),
        **dict.fromkeys(("tension", "contact_fx", "contact_fy", "contact_fz"), "N*"),
    },
    "joints": {"position": "deg", "velocity": "deg/s", "power": "W*", **LOADS},
    "flows": {**dict.fromkeys(("in", "out", "volume"), "m³*"), "discharge": "m³/s*", "dissipation": "W*"},
    "energy": {
        **dict.fromkeys(("kinetic", "potential", "internal", "total"), "J*"),
        **{f"body_{kind}": "J*" for kind in ("kinetic", "potential", "springs", "absorbed", "lost")},
        **dict.fromkeys(("dissipation", "damping"), "W*"),
        "mass": "kg*",
    },
}


@dataclass(frozen=True)
class Column:
    file: str
    name: str
    is_of_slider: bool = False

    @property
    def kind(self) -> str:
        return "" if self.file == "gauges" else self.name.rpartition(".")[2]

    def unit(self, is_flat: bool = False) -> str:
        unit = UNITS[self.file].get(self.kind, "").replace("*", " per m" if is_flat else "")
        return unit.replace("deg", "m") if self.is_of_slider else unit


@dataclass
class Curve:
    times: Array
    values: Array


def series_rows(path: Path) -> Iterator[list[str]]:
    """The headings as the case names them, then each whole row. A missing file has neither."""
    if not path.exists():
        return
    with path.open(newline="", encoding="utf-8-sig", errors="replace") as file:
        reader = csv.reader(line for line in file if line.endswith(("\n", "\r")))  # the last may be half written
        headings = [re.sub(r"^'(?=\s*[-=+@])", "", heading) for heading in next(reader, [])]
        yield headings
        for row in reader:
            if len(row) != len(headings) or headings[:1] != ["time"]:
                raise InputError(f"{path}:{reader.line_num}: this is not as the run wrote it. Restore the file")
            yield row


def as_numbers(path: Path, rows: list[list[str]]) -> Array:
    try:
        return np.array(rows, dtype=float)
    except ValueError as error:
        raise InputError(f"{path} is not as the run wrote it ({error}). Restore the file") from error


def extremes(block: Array) -> tuple[Array, Array]:
    """The times and values of each column's least and greatest, in order, so that thinning loses no peak."""
    values = block[:, 1:]
    rows = np.sort([values.argmin(axis=0), values.argmax(axis=0)], axis=0)[: len(block)]
    return block[rows, 0], np.take_along_axis(values, rows, axis=0)


def file_curves(path: Path) -> dict[Column, Curve]:
    rows = series_rows(path)
    names = next(rows, [])[1:]
    if not names:
        return {}
    with path.open("rb") as file:
        count = sum(1 for _ in file) - 1
    length = max(1, -(-count // max(1, min(MAX_SPANS, MAX_VALUES // len(names)))))
    spans = []
    while block := [as_numbers(path, [row])[0] for row in itertools.islice(rows, length)]:
        spans.append(extremes(np.array(block)))
    if not spans:
        return {}
    times, values = (np.concatenate(parts) for parts in zip(*spans, strict=True))
    return {Column(path.stem, name): Curve(times[:, k], values[:, k]) for k, name in enumerate(names)}


def run_curves(run: Run) -> dict[Column, Curve]:
    joints = enumerate(run.case.get("joints", []))
    sliders = {("joints", joint.get("name", f"joint{k}")) for k, joint in joints if joint["type"] == "slider"}
    return {
        replace(column, is_of_slider=(file, column.name.rpartition(".")[0]) in sliders): curve
        for file in UNITS
        for column, curve in file_curves(run.folder / f"{file}.csv").items()
    }


def curve_thin(times: Array, values: Array) -> Curve:
    blocks = np.array_split(np.stack([times, values], axis=1), min(MAX_SPANS, len(times)))
    return Curve(*(np.concatenate(parts)[:, 0] for parts in zip(*map(extremes, blocks), strict=True)))

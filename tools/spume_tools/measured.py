"""Matches the columns of a file of measurements with those of the runs, by name and unit."""

import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from . import units
from .headings import TimeRank, heading_read, time_rank
from .program import InputError
from .series import Column, Curve, curve_thin
from .sheet import Sheet, Taken
from .units import Quantity, Unit, Verdict


def per_width_too(dimension: int) -> Quantity:
    return dimension, dimension - units.LENGTH


# For each of a run's units.
QUANTITIES: dict[str, Quantity] = {
    "m": (units.LENGTH,),
    "Pa": (units.PRESSURE,),
    "m/s": (units.SPEED,),
    "N": per_width_too(units.FORCE),
    "N m": per_width_too(units.ENERGY),
    "m³": per_width_too(units.VOLUME),
    "m³/s": per_width_too(units.DISCHARGE),
    "J": per_width_too(units.ENERGY),
    "W": per_width_too(units.POWER),
    "deg": (units.ANGLE,),
    "deg/s": (units.ANGLE - units.TIME,),
    "kg": per_width_too(units.MASS),
    "": (),
}


@dataclass
class Measurements:
    path: Path
    curves: dict[Column, Curve]
    notes: list[str]


def name_key(name: str) -> str:
    return re.sub(r"[\s._-]+", ".", unicodedata.normalize("NFKC", name).casefold().strip())


def column_find(heading: str, named: dict[str, list[Column]]) -> tuple[Column, Unit] | str:
    """The column and the heading's unit, or why there is none. A probe's name alone means its pressure."""

    def columns_called(name: str) -> list[Column]:
        return named.get(name_key(name), []) + named.get(name_key(f"{name}.p"), [])

    # A series may itself be called "gauge (north)" or "wg_m".
    readings = [(heading, column, Unit()) for column in columns_called(heading)]
    if not readings and (last := re.fullmatch(r"(.+?)[\s_]*([(\[][^(\[]*[)\]])", heading)):
        readings = [
            (last[1], column, heading_read(last[2], QUANTITIES[column.unit()])[1]) for column in columns_called(last[1])
        ]
    for run_unit, quantity in QUANTITIES.items() if not readings else []:
        name, unit = heading_read(heading, quantity)
        readings += [(name, column, unit) for column in columns_called(name) if column.unit() == run_unit]
    fitting = [each for each in readings if each[2].verdict in (Verdict.UNSTATED, Verdict.FITS)]
    fitting = [each for each in fitting if each[1].name == each[0]] or fitting
    if len(fitting) == 1:
        return fitting[0][1:]
    if fitting:
        return "several series have this name"
    if readings:
        return f'"{readings[0][2].text}" is not a known unit for {readings[0][1].name}'
    return "no series has this name"


def measurements_read(path: Path, columns: Iterable[Column], shift: float = 0, end: float = math.inf) -> Measurements:
    """`shift` is added to the times, and the runs last until `end`."""
    sheet = Sheet(path)
    if time_rank(sheet.headings[sheet.time]) == TimeRank.NOT:
        raise InputError(f'{path} has no column headed "time" or "t". Add a header row, such as: time,gauge1')
    named: dict[str, list[Column]] = {}
    for column in columns:
        named.setdefault(name_key(column.name), []).append(column)
    matched: dict[Column, Taken] = {}
    unmatched: dict[str, list[str]] = {}
    for index, heading in enumerate(sheet.headings):
        if index == sheet.time or not heading:
            continue
        found = column_find(heading.removeprefix("'"), named)  # which keeps a spreadsheet from seeing a formula
        if isinstance(found, str) or found[0] in matched:
            unmatched.setdefault(found if isinstance(found, str) else "it repeats a column", []).append(heading)
        else:
            matched[found[0]] = Taken(index, QUANTITIES[found[0].unit()], found[1])
    table = sheet.numbers(list(matched.values()))
    table = table[table[:, 0].argsort(kind="stable")]
    curves = {}
    for values, (column, taken) in zip(table.T[1:], matched.items(), strict=True):
        if (known := np.isfinite(values) & np.isfinite(table[:, 0])).any():
            curves[column] = curve_thin(table[known, 0] + shift, values[known])
        else:
            unmatched.setdefault("it has no values", []).append(sheet.headings[taken.index])
    notes = [f"{path}: not plotted, as {reason}: {some_of(names)}." for reason, names in unmatched.items()]
    if len(table) and not (table[0, 0] + shift <= end and table[-1, 0] + shift >= 0):
        notes.append(
            f"{path}: this record runs from {table[0, 0] + shift:.15g} to {table[-1, 0] + shift:.15g} s, outside the "
            f"runs' 0 to {end:.6g} s. Give --time-shift={0 - table[0, 0]:.15g} to move its first row to the start."
        )
    return Measurements(path, curves, notes + sheet.notes)


def some_of(names: list[str], most: int = 30) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")

"""Writes one self-contained HTML page about one or more runs: the flow, every series, the ranks and the timings."""

import argparse
import errno
import itertools
import math
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from .flow_section import flow_picture, flow_player, frames_affordable
from .markup import Markup, tag
from .measured import measurements_read
from .page import OPENING, page_make
from .plots import RUN_COLORS
from .program import InputError
from .run import Run, run_open
from .scene import QUANTITIES
from .series import run_curves
from .series_section import Overlay, name_matches, series_sections
from .summary_section import case_section, overview, ranks_section, timings_section

USUAL_FRAMES, MAX_FRAMES = 40, 200  # in a page


def parse(words: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="spume-report", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("runs", nargs="+", type=Path, metavar="RUN", help=f"a run's folder; up to {len(RUN_COLORS)} are overlaid")
    add("-o", "--output", type=Path, metavar="FILE", help="default: report.html or picture.png in the first RUN")
    add("--measured", nargs="+", action="extend", default=[], type=Path, metavar="FILE", help="tables to overlay")
    add("--time-shift", action="append", type=float, metavar="S", help="added to their times; once, or once for each")
    add("--plot", action="append", default=[], metavar="NAME", help="plot this series however many there are; * works")
    add("--frames", type=int, metavar="N", help=f"in each animation; 0 for none (default: {USUAL_FRAMES} in all)")
    add("--color", choices=list(QUANTITIES), help="what the fluid's colour shows (default: the first that frames have)")
    add("--no-marks", dest="has_marks", action="store_false", help="leave the gauges and probes out of the pictures")
    add("--picture", type=float, metavar="TIME", help="write a PNG of the frame nearest this time instead")
    arguments = parser.parse_args(words)
    if len(arguments.runs) > len(RUN_COLORS):
        parser.error(f"a page holds at most {len(RUN_COLORS)} runs")
    if not 0 <= (arguments.frames or 0) <= (most := MAX_FRAMES // len(arguments.runs)):
        parser.error(f"--frames must be from 0 to {most}")
    shifts = arguments.time_shift or []
    if not all(map(math.isfinite, shifts)) or len(shifts) not in (
        0,
        len(arguments.measured[:1]),
        len(arguments.measured),
    ):
        parser.error("--time-shift takes seconds, once for all the files of --measured or once for each")
    if arguments.picture is not None:
        if not math.isfinite(arguments.picture):
            parser.error("--picture takes a time in seconds")
        if len(arguments.runs) > 1 or arguments.measured or arguments.plot or arguments.frames is not None:
            parser.error("--picture takes one run, and no --measured, --plot or --frames")
    return arguments


def runs_label(runs: list[Run]) -> dict[str, Run]:
    """By as much of their paths as tells them apart."""
    paths = [run.folder.resolve() for run in runs]
    if len(set(paths)) < len(paths):
        raise InputError("a run is named twice. Name each once")
    shared = os.path.commonpath([path.parent for path in paths])
    return {str(path.relative_to(shared)): run for path, run in zip(paths, runs, strict=True)}


def for_each(runs: dict[str, Run], section: Callable[[Run], list[Markup]]) -> list[Markup]:
    parts = []
    for label, run in runs.items():
        if own := section(run):
            parts += [tag("h3", label), *own] if len(runs) > 1 else own
    return parts


def report_make(runs: dict[str, Run], arguments: argparse.Namespace, notes: list[str]) -> bytes:
    """Adds to `notes` what the user asked for and does not get."""
    curves = {label: run_curves(run) for label, run in runs.items()}
    columns = list(dict.fromkeys(column for own in curves.values() for column in own))
    for pattern in arguments.plot:
        if not any(name_matches(column, pattern) for column in columns):
            raise InputError(f'--plot {pattern}: no series has this name. Use a heading of a CSV file, as "pier.fx"')
    end = max((curve.times[-1] for own in curves.values() for curve in own.values()), default=math.inf)
    shifts = itertools.cycle(arguments.time_shift or [0])
    measured = [measurements_read(path, columns, next(shifts), end) for path in arguments.measured]
    notes += [note for file in measured for note in file.notes]
    flat = {run.is_flat for run in runs.values()}
    if len(flat) > 1:
        notes.append("The loads, volumes and energies of the 2D runs are per metre of width.")

    def flow_section(run: Run) -> list[Markup]:
        if arguments.frames == 0:
            return []
        if not run.frames:
            return [tag("p", "This run has written no frame.")]
        count = arguments.frames or min(USUAL_FRAMES // len(runs), frames_affordable(run))
        return [flow_player(run, count, arguments.color, arguments.has_marks)]

    sections = {
        "Flow": for_each(runs, flow_section),
        **series_sections(Overlay(curves, measured, arguments.plot, all(flat)), columns),
        "Ranks": for_each(runs, ranks_section),
        "Timings": timings_section(runs),
        "Case": for_each(runs, case_section),
    }
    notes += [note for run in runs.values() for note in run.notes]
    title = ", ".join(dict.fromkeys(run.case["name"] for run in runs.values()))
    return page_make(title, [*overview(runs), *(tag("p", note, class_="note") for note in notes)], sections)


def output_check(path: Path, opening: bytes) -> None:
    """Before the work. Only a file of the same kind is replaced."""
    if not os.access(path.parent, os.W_OK):
        raise OSError(errno.EACCES, "this folder is missing or read-only. Name another file with -o", str(path.parent))
    if path.exists():
        if path.is_file():
            with path.open("rb") as file:
                if file.read(len(opening)) in (opening, b""):
                    return
        raise InputError(f"{path} exists, and is not an earlier output of this kind. Name another file with -o")


def main(words: Sequence[str]) -> None:
    arguments = parse(words)
    runs = [run_open(folder) for folder in arguments.runs]
    is_page = arguments.picture is None
    path = arguments.output or runs[0].folder / ("report.html" if is_page else "picture.png")
    output_check(path, OPENING.encode() if is_page else b"\x89PNG")
    notes = [] if is_page else runs[0].notes
    if is_page:
        content = report_make(runs_label(runs), arguments, notes)
    else:
        content = flow_picture(runs[0], arguments.picture, arguments.color, arguments.has_marks)
    part = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        part.write_bytes(content)
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)
    for note in notes:
        print(f"spume-report: {note}", file=sys.stderr)
    print(f"Wrote {path}")

"""The report's plots of the time series."""

import fnmatch
from dataclasses import dataclass

from .markup import Markup, figure, swatch, tag
from .measured import Measurements, some_of
from .plots import MEASURED_COLORS, RUN_COLORS, Line, plot_lines, plot_map
from .series import UNITS, Column, Curve

MAX_ALIKE = 16  # columns of one kind that get a plot each; more share a map
MAX_CHOSEN = 100  # plots in a file, of columns that were measured or asked for


@dataclass
class Overlay:
    runs: dict[str, dict[Column, Curve]]  # by label
    measured: list[Measurements]
    patterns: list[str]
    is_flat: bool

    def lines(self, column: Column) -> list[Line]:
        simulated = [
            Line(label, color, curves[column])
            for (label, curves), color in zip(self.runs.items(), RUN_COLORS, strict=False)
            if column in curves
        ]
        return simulated + [
            Line(file.path.name, MEASURED_COLORS[k % len(MEASURED_COLORS)], file.curves[column], is_dotted=True)
            for k, file in enumerate(self.measured)
            if column in file.curves
        ]

    def is_chosen(self, column: Column) -> bool:
        is_measured = any(column in file.curves for file in self.measured)
        return is_measured or any(name_matches(column, pattern) for pattern in self.patterns)


def name_matches(column: Column, pattern: str) -> bool:
    return column.name == pattern or fnmatch.fnmatchcase(column.name, pattern)


def extremes_text(curve: Curve, unit: str) -> str:
    rows = {"least": curve.values.argmin(), "greatest": curve.values.argmax()}
    amounts = {word: f"{curve.values[row]:.6g} {unit}".strip() for word, row in rows.items()}
    return ", ".join(f"{word} {amounts[word]} at {curve.times[row]:.4g} s" for word, row in rows.items())


def lines_figure(title: str, lines: list[Line], unit: str, has_legend: bool) -> Markup:
    legend = []
    for line in lines:
        legend += [swatch(line.label, line.color, line.is_dotted)] * has_legend
        legend += [tag("span", extremes_text(line.curve, unit))] * (not line.is_dotted)
    return figure(title, plot_lines(lines, unit), legend)


def map_figures(overlay: Overlay, columns: list[Column]) -> list[Markup]:
    figures = []
    for label, curves in overlay.runs.items():
        if own := [column for column in columns if column in curves]:
            pixels = plot_map([curves[column] for column in own], own[0].unit(overlay.is_flat))
            figures.append(figure(f"All {len(own):,}, from {own[0].name} to {own[-1].name}", pixels, [label]))
    return figures


def file_section(overlay: Overlay, columns: list[Column]) -> list[Markup]:
    kinds: dict[str, list[Column]] = {}
    for column in columns:
        kinds.setdefault(column.kind, []).append(column)
    moving = {column for column in columns if any(line.curve.values.any() for line in overlay.lines(column))}
    crowded = {kind: alike for kind, alike in kinds.items() if len(moving.intersection(alike)) > MAX_ALIKE}
    chosen = [column for column in columns if overlay.is_chosen(column)]
    single = set(chosen[:MAX_CHOSEN]) | {column for column in moving if column.kind not in crowded}
    has_legend = len(overlay.runs) + len(overlay.measured) > 1
    figures = [figure for alike in crowded.values() for figure in map_figures(overlay, alike)]
    figures += [
        lines_figure(column.name, overlay.lines(column), column.unit(overlay.is_flat), has_legend)
        for column in columns
        if column in single
    ]
    remarks = []
    if crowded:
        remarks.append("So many series share a map. --plot NAME gives one a plot of its own.")
    if left := [column.name for column in chosen if column not in single]:
        remarks.append(f"Past the limit of {MAX_CHOSEN} chosen plots: {some_of(left)}.")
    if still := [column.name for column in columns if column not in moving and column not in single]:
        remarks.append(f"Zero throughout: {some_of(still)}.")
    return [tag("div", *figures, class_="plots"), *(tag("p", remark) for remark in remarks)]


def series_sections(overlay: Overlay, columns: list[Column]) -> dict[str, list[Markup]]:
    files = {file: [column for column in columns if column.file == file] for file in UNITS}
    return {file.capitalize(): file_section(overlay, own) for file, own in files.items() if own}

"""Draws plots with Matplotlib. No name from a case comes here: the page sets titles and legends as plain text."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from PIL import Image

from .drawing import WATER_COLORS, palette
from .frames import Array
from .series import Curve

RUN_COLORS = ["#1f6fc0", "#e0701a", "#2a9d55", "#c73a4a", "#8460b8", "#8c5a44", "#d667b5", "#17a8b8"]
MEASURED_COLORS = ["#111111", "#777777", "#7a6a00", "#004d4d"]
MAX_ROWS = 400  # of a map
HUGE = 1e100  # an unstable run's last values can overflow an axis

matplotlib.style.use(
    [
        "default",
        {
            "font.size": 9,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.edgecolor": "#777777",
            "axes.formatter.limits": (-3, 5),
            "grid.color": "#e6e6e6",
            "axes.axisbelow": True,
            "axes.xmargin": 0.01,
        },
    ]
)


@dataclass
class Line:
    label: str
    color: str
    curve: Curve
    is_dotted: bool = False


def axes_new(across: str, up: str, right: float = 0.97) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(4.25, 2.5), dpi=180)
    axes = figure.add_axes((0.18, 0.18, right - 0.18, 0.74))
    axes.set(xlabel=across, ylabel=up)
    axes.locator_params(nbins=5)
    return figure, axes


def pixels_of(figure: Figure) -> Array:
    output = io.BytesIO()
    figure.savefig(output, format="rgba")
    return np.frombuffer(output.getvalue(), np.uint8).reshape(int(figure.bbox.height), -1, 4)[..., :3]


def unit_prefixed(unit: str, greatest: float) -> tuple[str, float]:
    """kN is harder to overlook than a small 1e3 over the axis."""
    power = sum(greatest >= 2 * 1000**k for k in (1, 2, 3, 4)) if unit.startswith(("N", "J", "Pa")) else 0
    return ("", "k", "M", "G", "T")[power] + unit, 1000.0**power


def plot_lines(lines: Sequence[Line], unit: str) -> Array:
    """Dotted lines are cut to the time that the others span, if they meet it."""
    shown = [np.where(np.abs(line.curve.values) < HUGE, line.curve.values, np.nan) for line in lines]
    unit, divisor = unit_prefixed(unit, np.nanmax(np.abs(np.concatenate([[0], *shown]))))
    figure, axes = axes_new("time, s", unit)
    solid = np.concatenate([line.curve.times for line in lines if not line.is_dotted])
    for line, own in zip(lines, shown, strict=True):
        times, values = line.curve.times, own / divisor
        if line.is_dotted:
            within = (times >= solid.min()) & (times <= solid.max())
            within |= not within.any()
            axes.plot(times[within], values[within], ".", color=line.color, markersize=4 if within.sum() < 80 else 1.5)
        else:
            axes.plot(times, values, color=line.color, linewidth=1.1, marker="o" if len(times) < 3 else "")
    axes.grid()
    return pixels_of(figure)


def plot_ranks(lines: Sequence[Line], unit: str) -> Array:
    figure, axes = axes_new("rank", unit)
    for order, line in enumerate(lines):  # each thinner, as they often coincide
        edges = np.arange(len(line.curve.values) + 1) - 0.5
        axes.stairs(line.curve.values, edges, baseline=None, color=line.color, linewidth=2.6 - 0.7 * order)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.set_ylim(0, 1.08 * max(line.curve.values.max() for line in lines) or 1)
    axes.grid()
    return pixels_of(figure)


def plot_map(curves: Sequence[Curve], unit: str) -> Array:
    """One row for each curve, or the mean of a few."""
    figure, axes = axes_new("time, s", "number in the file", right=0.9)
    times = np.linspace(curves[0].times[0], max(curves[0].times[-1], curves[0].times[0] + 1e-9), 300)
    rows = np.array([np.interp(times, curve.times, curve.values) for curve in curves]).clip(-HUGE, HUGE)
    rows = np.array([block.mean(axis=0) for block in np.array_split(rows, min(len(rows), MAX_ROWS))])
    extent = (times[0], times[-1], 0.5, len(curves) + 0.5)
    image = axes.imshow(rows, aspect="auto", origin="lower", extent=extent, interpolation="nearest")
    figure.colorbar(image, ax=axes, label=unit)
    return pixels_of(figure)


def picture_png(pixels: Array, legend: str, limits: tuple[float, float], time: float) -> bytes:
    """At half the size, which smooths the edges, over a colour bar."""
    picture = Image.fromarray(pixels).reduce(2)
    figure = Figure(figsize=(4, 0.625), dpi=112)
    axes = figure.add_axes((0.05, 0.72, 0.9, 0.2))
    colors = ScalarMappable(Normalize(*limits), ListedColormap(palette(WATER_COLORS) / 255))
    figure.colorbar(colors, cax=axes, orientation="horizontal")
    axes.set_xlabel(f"{legend}, at t = {time:.3g} s", labelpad=2)
    bar = Image.fromarray(pixels_of(figure))
    whole = Image.new("RGB", (max(picture.width, bar.width), picture.height + bar.height), "white")
    whole.paste(picture, ((whole.width - picture.width) // 2, 0))
    whole.paste(bar, ((whole.width - bar.width) // 2, picture.height))
    output = io.BytesIO()
    whole.quantize(256, kmeans=1).save(output, "PNG", optimize=True)
    return output.getvalue()

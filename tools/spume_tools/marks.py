"""Marks and names a run's fixed gauges and probes in a picture of its flow."""

import functools
from dataclasses import dataclass

import numpy as np
from matplotlib.font_manager import findfont, get_font
from PIL import Image, ImageDraw, ImageFont

from .drawing import Camera
from .frames import Array
from .run import Run

MAX_MARKED = 24  # of a kind; more would hide the flow
LONGEST_NAME = 24
INK = "#1c2430"

Box = tuple[float, float, float, float]  # left, top, right, bottom


@dataclass
class Mark:
    """A gauge is a wire from its foot up to its head. A probe has the two in one place."""

    name: str
    foot: Array
    head: Array
    is_gauge: bool


def marks_of(run: Run, bottom: float, top: float) -> list[Mark]:
    """Sensors that ride on a body are left out. Beds are in the summary, so until the run ends they are `bottom`."""
    beds = run.summary.get("gauge_beds", {})
    marks = []
    for kind in ("gauges", "probes"):
        fixed = [sensor for sensor in run.case.get(kind, []) if "on" not in sensor]
        for sensor in fixed if len(fixed) <= MAX_MARKED else []:
            name, (x, *rest) = sensor["name"], sensor["position"]
            y = 0 if run.is_flat else rest[0]
            low, high = (beds.get(name, bottom), top) if kind == "gauges" else (rest[-1], rest[-1])
            marks.append(Mark(name, np.array([x, y, low]), np.array([x, y, max(low, high)]), kind == "gauges"))
    return marks


@functools.cache
def font_path() -> str:
    return str(findfont("DejaVu Sans"))


def can_write(name: str) -> bool:
    letters = get_font(font_path()).get_charmap()
    return len(name) <= LONGEST_NAME and all(ord(letter) in letters for letter in name)


def pixel_of(camera: Camera, point: Array) -> tuple[float, float]:
    seen = camera.axes @ point - camera.corner
    return float(seen[0] * camera.scale[0]), float(-seen[1] * camera.scale[1])


def overlap(one: Box, other: Box) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]


def free_place(symbol: Box, width: float, height: float, taken: list[Box], camera: Camera) -> Box | None:
    """For a name: to the right of its symbol, to the left, above or below."""
    left, top, right, bottom = symbol
    middle, level = (left + right - width) / 2, max(0, (top + bottom - height) / 2)
    for x, y in ((right, level), (left - width, level), (middle, top - height), (middle, bottom)):
        box = (x, y, x + width, y + height)
        is_inside = x >= 0 and y >= 0 and box[2] <= camera.width and box[3] <= camera.height
        if is_inside and not any(overlap(box, other) for other in taken):
            return box
    return None


def symbol_draw(pen: ImageDraw.ImageDraw, camera: Camera, mark: Mark, radius: int) -> Box | None:
    """A gauge gets a triangle on its wire and a probe a ring. Returns the room taken, or None if out of sight."""
    (x, y), foot = pixel_of(camera, mark.head), pixel_of(camera, mark.foot)[1]
    if not (0 <= x < camera.width and y < camera.height and foot >= 0):
        return None
    y, line = max(y, radius), max(1, radius // 3)
    box = (x - radius, y - radius, x + radius, y + radius)
    if mark.is_gauge:
        pen.line((x, y, x, max(y, foot)), INK, line)
        pen.polygon([box[:2], (box[2], box[1]), (x, box[3])], INK, "white")
    else:
        pen.ellipse(box, "white", INK, line + 1)
    return box


def marks_draw(pixels: Array, camera: Camera, marks: list[Mark], letter_height: int) -> Array:
    """Over all else. A name is left out if it would cover another, or if the font lacks one of its letters."""
    picture = Image.fromarray(pixels)
    pen, font = ImageDraw.Draw(picture), ImageFont.truetype(font_path(), letter_height)
    symbols = [(mark.name, box) for mark in marks if (box := symbol_draw(pen, camera, mark, letter_height // 3))]
    taken, pad = [box for _, box in symbols], letter_height // 4
    for name, symbol in symbols:
        width = font.getlength(name) + 2 * pad
        if can_write(name) and (box := free_place(symbol, width, letter_height + pad, taken, camera)):
            taken.append(box)
            pen.text((box[0] + pad, box[1]), name, INK, font, stroke_width=max(2, pad // 2), stroke_fill="white")
    return np.asarray(picture)

"""Draws a frame's mooring lines into a picture of its flow."""

from xml.etree import ElementTree

import numpy as np
from PIL import Image, ImageDraw

from .drawing import Camera
from .frames import Array
from .marks import INK
from .program import InputError
from .run import Frame


def lines_read(frame: Frame) -> list[Array]:
    """The points of each line. There are none if the frame has no file of them."""
    path = frame.path.with_name(frame.path.stem.replace("frame_", "lines_") + ".vtp")
    if not path.exists():
        return []
    try:
        words = {array.get("Name"): (array.text or "").split() for array in ElementTree.parse(path).iter("DataArray")}
        points, ends = np.array(words["Points"], dtype=float).reshape(-1, 3), np.array(words["offsets"], dtype=int)
    except (ElementTree.ParseError, KeyError, ValueError) as error:
        raise InputError(f"{path} is damaged ({error}). Restore it, or remove it") from error
    return np.split(points, ends)[:-1]


def part_in_sight(start: Array, end: Array, size: Array) -> list[float]:
    """Of a segment, in pixels; empty if there is none. An anchor may be much farther off than a pen can go."""
    first, last = 0.0, 1.0
    for begin, run, most in zip(start, end - start, size, strict=True):
        if run:
            near, far = sorted((-begin / run, (most - begin) / run))
            first, last = max(first, near), min(last, far)
        elif not 0 <= begin <= most:
            return []
    return [*(start + first * (end - start)), *(start + last * (end - start))] if first <= last else []


def lines_draw(pixels: Array, camera: Camera, lines: list[Array]) -> Array:
    """Over the water and the walls, with a white edge that sets them off from deep blue."""
    picture, width = Image.fromarray(pixels), max(1, round(camera.width / 700))
    size, strokes = np.array([camera.width, camera.height]), []
    for points in lines:
        seen = (points @ camera.axes.T - camera.corner)[:, :2] * [camera.scale[0], -camera.scale[1]]
        strokes += [part for k in range(1, len(seen)) if (part := part_in_sight(seen[k - 1], seen[k], size))]
    pen = ImageDraw.Draw(picture)
    for color, thickness in (("white", width + 2), (INK, width)):
        for stroke in strokes:
            pen.line(stroke, color, thickness)
    return np.asarray(picture)

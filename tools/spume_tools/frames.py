"""Reads frames a chunk at a time, so that their size does not matter."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

CHUNK = 1 << 19
MAX_SAMPLED = 600_000  # of the fluid, and of the walls
WALL_LAYERS = 3


@dataclass
class Cloud:
    points: Array
    values: Array
    spacing: float  # between the points that were kept


@contextlib.contextmanager
def frame_open(path: Path) -> Iterator[Any]:
    """Gives the VTKHDF group. Frames never change once listed, and cluster file systems may have no locks."""
    try:
        file = h5py.File(path, locking=False)
    except OSError as error:
        raise OSError(error.errno, f"not a readable frame ({error}). Restore it, or remove it", str(path)) from error
    with file:
        yield file["VTKHDF"]


def chunks(count: int) -> Iterator[slice]:
    return (slice(first, min(first + CHUNK, count)) for first in range(0, count, CHUNK))


def read_values(grid: Any, array: str | None, rows: slice, kept: Array) -> Array:
    """A vector gives its length, and no array the height."""
    values: Array = (grid["PointData"][array][rows] if array else grid["Points"][rows][:, 2])[kept].astype(float)
    return np.linalg.norm(values, axis=1) if values.ndim > 1 else values


def frame_sample(path: Path, array: str | None, deltap: float, dimensions: int, unmarked: int = 0) -> list[Cloud]:
    """The fluid, with the values of `array`, and the walls, with their heights.

    Particles are of type `unmarked` if the frame does not say.
    Frames are sorted by cell, so one particle out of each few in a row is an even sample.
    """
    random = np.random.default_rng(0)
    with frame_open(path) as grid:
        count, types = len(grid["Points"]), grid.get("PointData/Part type")
        walls = unmarked * count if types is None else sum(np.count_nonzero(types[rows]) for rows in chunks(count))
        strides = [max(1, -(-number // MAX_SAMPLED)) for number in (count - walls, walls)]
        points: list[list[Array]] = [[np.empty((0, 3))], [np.empty((0, 3))]]
        values: list[list[Array]] = [[np.empty(0)], [np.empty(0)]]
        for rows in chunks(count):
            places = grid["Points"][rows]
            kinds = np.full(len(places), unmarked) if types is None else types[rows]
            for kind, stride in enumerate(strides):
                members = np.flatnonzero(kinds == kind)
                picks = np.arange(0, len(members), stride)
                picks += random.integers(stride, size=len(picks))
                kept = members[picks[picks < len(members)]]
                kept = kept[np.isfinite(places[kept]).all(axis=1)]
                points[kind].append(places[kept])
                values[kind].append(places[kept, 2] if kind else read_values(grid, array, rows, kept))
    spacings = [stride ** (1 / dimensions) for stride in strides]
    spacings[1] = max(spacings[1], (strides[1] / WALL_LAYERS) ** (1 / (dimensions - 1)))  # a shell thins out faster
    return [Cloud(np.concatenate(points[k]), np.concatenate(values[k]), deltap * spacings[k]) for k in range(2)]

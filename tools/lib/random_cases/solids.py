"""The solids of a random case: their keys in the case file, and their true surfaces, which a leak is measured from.

Points are [x, y, z] in metres, with y = 0 in 2D. A depth is positive inside the solid.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from lib.validation.study import Array

Keys = dict[str, Any]


@dataclass
class Solid:
    keys: Keys
    depth: Callable[[Array], Array]  # where it starts


def turn(degrees: float) -> Array:
    """The matrix of a rotation that is anticlockwise with x to the right and z up."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]])


def ball(center: Array, radius: float) -> Solid:
    keys = {"shape": "sphere", "center": center, "radius": radius}
    return Solid(keys, lambda at: radius - np.linalg.norm(at - center, axis=-1))


def box(center: Array, size: Array, degrees: float = 0) -> Solid:
    """In 2D its size along y is infinite."""
    keys: Keys = {"shape": "box", "min": center - size / 2, "max": center + size / 2}
    if degrees:
        keys |= {"rotate": degrees if np.isinf(size[1]) else [0, -degrees, 0], "pivot": center}
    return Solid(keys, lambda at: (size / 2 - np.abs((at - center) @ turn(degrees))).min(axis=-1))


def container(inside: Solid) -> Solid:
    """The walls around a box or a ball."""
    walls = {"shape": "tank"} if inside.keys["shape"] == "box" else {"fill": "outside"}
    return Solid(inside.keys | walls, lambda at: -inside.depth(at))


def beach(toe: Array, normal: Array) -> Solid:
    return Solid({"shape": "plane", "point": toe, "normal": normal}, lambda at: (toe - at) @ normal)


def dunes(size: Array, height: float, number: float, phase: float) -> Solid:
    """A wavy bed on the floor of a tank whose lowest corner is the origin."""
    top = np.array([size[0], size[1], 1.1 * height])
    keys = box(np.nan_to_num(top / 2, posinf=0), top).keys
    keys["where"] = f"z < {height / 2} * (1 + sin({number} * x + {phase}))"

    def depth(at: Array) -> Array:
        angle = number * at[..., 0] + phase
        slope = height / 2 * number * np.cos(angle)
        return np.asarray((height / 2 * (1 + np.sin(angle)) - at[..., 2]) / np.hypot(1, slope))

    return Solid(keys, depth)

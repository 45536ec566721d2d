"""A floating box in regular waves, by linear potential theory and a boundary element method.

The water is cut off four depths from the box, where only the outgoing wave is left. Amplitudes go as exp(-i omega t),
z = 0 is the still level, and masses and forces are per unit of the water's density.
"""

import numpy as np
from lib.validation.study import GRAVITY, Array
from lib.validation.waves import wave_number


def influences(starts: Array, ends: Array) -> tuple[Array, Array]:
    """The integrals of ln r and of its outward derivative over each element, seen from the middle of each.

    Points are x + iz, and the elements run anticlockwise around the water.
    """
    middles, tangents = (starts + ends)[:, None] / 2, (ends - starts) / np.abs(ends - starts)
    near, far = (starts - middles) / tangents, (ends - middles) / tangents
    angle = np.angle(far / near)
    np.fill_diagonal(angle, 0)
    source = far.real * np.log(np.abs(far)) - near.real * np.log(np.abs(near)) - (far - near).real - near.imag * angle
    return source, angle


def box_response(width: float, draught: float, depth: float, period: float, spring: complex) -> tuple[float, float]:
    """The transmitted wave and the heave, over the incident wave, for a uniform box that is half submerged.

    `spring` is the mooring's resistance to surge, k - i omega c.
    """
    omega, number, side, far = 2 * np.pi / period, wave_number(period, depth), width / 2, width / 2 + 4 * depth
    bed, keel = -1j * depth, -1j * draught
    corners = np.array([bed - far, bed + far, far, side, side + keel, keel - side, -side, -far, bed - far])
    parts = np.array(["bed", "lee", "surface", "box", "box", "box", "surface", "sea"])
    counts = np.ceil(np.abs(np.diff(corners)) / np.where(parts == "box", draught / 30, depth / 30)).astype(int)
    sides = zip(corners[:-1], corners[1:], counts, strict=True)
    starts = np.concatenate([np.linspace(start, end, count, endpoint=False) for start, end, count in sides])
    ends, part = np.roll(starts, -1), np.repeat(parts, counts)
    at, length = (starts + ends) / 2, np.abs(ends - starts)
    normal = -1j * (ends - starts) / length
    modes = np.array([normal.real, normal.imag, (at.conj() * normal).imag]) * (part == "box")  # surge, heave, pitch

    # On every element, the potential's outward derivative is robin * potential + forcing.
    incident = GRAVITY / (1j * omega) * np.cosh(number * (at.imag + depth)) / np.cosh(number * depth)
    robin = omega**2 / GRAVITY * (part == "surface") + 1j * number * np.isin(part, ["sea", "lee"])
    forcing = np.vstack([-2j * number * incident * (part == "sea"), -1j * omega * modes]).T
    source, dipole = influences(starts, ends)
    potentials = np.linalg.solve(dipole - np.pi * np.eye(len(at)) - source * robin, source @ forcing)

    loads = 1j * omega * (modes * length) @ potentials
    mass = width * draught
    inertia = np.array([mass, mass, mass * (width**2 + 4 * draught**2) / 12])
    restoring = np.array([spring, GRAVITY * width, GRAVITY * (width**3 / 12 - mass * draught / 2)])
    motion = np.linalg.solve(np.diag(restoring - omega**2 * inertia) - loads[:, 1:], loads[:, 0])
    transmitted = (potentials @ np.append(1, motion) / incident)[part == "lee"].mean()
    return float(abs(transmitted)), float(abs(motion[1]))

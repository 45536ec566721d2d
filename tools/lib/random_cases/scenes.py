"""A random case from a seed, on default settings.

Every case is one that Spume should get right. Its tank is closed, no solid is under three spacings thick, and a driven
wall never closes a gap with water in it.
"""

import json
import math
import random
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from lib.random_cases import solids
from lib.random_cases.solids import Keys, Solid
from lib.validation.study import GRAVITY, Array
from lib.validation.waves import wave_period

PARTICLE_STEPS = {2: 8e6, 3: 3e6}  # of a case, by its dimensions: a second or two on one core
STEPS_PER_SPACING = 17  # in sqrt(depth / g), for each spacing of depth, at the default sound speed
FRAMES = 40


@dataclass
class Scene:
    dice: random.Random
    dimensions: int
    spacing: float
    depth: float  # of the water
    size: Array = field(default_factory=lambda: np.zeros(3))  # of the tank; infinite along y in 2D
    water: Keys = field(default_factory=dict)
    solids: dict[str, Solid] = field(default_factory=dict)
    kind: str = ""

    def whole(self, length: float) -> float:
        """Faces along the axes are exact only on whole spacings."""
        return round(length / self.spacing) * self.spacing

    def between(self, least: float, greatest: float) -> float:
        """Every factor of ten is as likely as another."""
        return math.exp(self.dice.uniform(math.log(least), math.log(greatest)))

    def point(self, x: float, z: float, across: float = 0.5) -> Array:
        return np.array([x, across * self.size[1] if self.dimensions == 3 else 0, z])

    def add(self, name: str, solid: Solid, **keys: Any) -> None:
        solid.keys = {"name": name, "role": "wall", **solid.keys, **keys}
        self.solids[name] = solid

    def seiche_period(self) -> float:
        return wave_period(2 * self.size[0], self.depth)


def add_tank(scene: Scene, form: str, length: tuple[float, float] = (1.5, 4)) -> None:
    """An upright or a tilted box, or a round drum, with its lowest point at z = 0. The length is in depths."""
    dice, depth = scene.dice, scene.depth
    width = scene.whole(dice.uniform(1.1, 1.5) * depth) if scene.dimensions == 3 else np.inf
    long = dice.uniform(*length) if scene.dimensions == 2 else length[0] + dice.random() / 2
    scene.size = size = np.array([scene.whole(long * depth), width, scene.whole(2.2 * depth)])
    if form == "drum":
        radius = dice.uniform(0.9, 1.6 if scene.dimensions == 2 else 1.1) * depth
        scene.size = np.where(np.isinf(size), size, 2 * radius)
        inside = solids.ball(scene.point(radius, radius), radius)
    else:
        degrees = dice.uniform(-45, 45) if form == "tilted" else 0
        height = np.abs(solids.turn(degrees)[2, ::2]) @ size[::2]
        inside = solids.box(scene.point(size[0] / 2, height / 2), size, degrees)
    scene.water = {"role": "fluid", **inside.keys, "where": f"z < {depth}"}
    scene.add("tank", solids.container(inside))


def add_any_tank(scene: Scene) -> str:
    form = scene.dice.choice(["upright", "upright", "upright", "tilted", "drum"])
    add_tank(scene, form)
    return form


def lump(scene: Scene, center: Array) -> tuple[Solid, float]:
    """A ball or a box, and the radius that holds it."""
    least, dice = 4 * scene.spacing, scene.dice
    size = np.array([dice.uniform(least, max(0.6 * scene.depth, 1.2 * least)) for _ in range(3)])
    if dice.random() < 0.4:
        return solids.ball(center, size[0] / 2), size[0] / 2
    size[1] = size[1] if scene.dimensions == 3 else np.inf
    return solids.box(center, size, dice.uniform(-90, 90)), float(np.linalg.norm(size[np.isfinite(size)]) / 2)


def clear_lump(scene: Scene, gap: float, start: float = 0) -> Solid | None:
    """One that is at least `gap` from every other solid, and beyond x = `start`, if there is room for it."""
    dice = scene.dice
    for _ in range(200):
        center = scene.point(dice.uniform(start, scene.size[0]), dice.uniform(0.2, 1.6) * scene.depth, dice.random())
        solid, radius = lump(scene, center)
        if all(other.depth(center) < -radius - gap for other in scene.solids.values()):
            return solid
    return None


def add_beach(scene: Scene, start: float) -> None:
    """It begins beyond `start`, a share of the tank's length."""
    dice, slope = scene.dice, scene.between(0.05, 2)
    normal = np.array([-slope, dice.uniform(-0.3, 0.3) * slope * (scene.dimensions == 3), 1])
    toe = scene.point(dice.uniform(start, 0.75) * scene.size[0], 0)
    scene.add("beach", solids.beach(toe, normal / np.linalg.norm(normal)))


def add_obstacles(scene: Scene, form: str, **keys: Any) -> None:
    """Lumps may cut the bed, the walls, the surface and each other."""
    dice, bed = scene.dice, scene.dice.choice(["flat", "beach", "beach", "dunes"])
    if form == "upright" and bed == "beach" and not keys:
        add_beach(scene, 0.2)
    if form == "upright" and bed == "dunes":
        height, number = dice.uniform(0.1, 0.4) * scene.depth, dice.uniform(2, 5) / scene.depth
        scene.add("dunes", solids.dunes(scene.size, height, number, dice.uniform(0, 2 * np.pi)), **keys)
    for count in range(dice.choice([0, 1, 1, 2])):
        x, z = dice.uniform(0.2, 0.8) * scene.size[0], dice.uniform(0, 1.1) * scene.depth
        scene.add(f"obstacle_{count}", lump(scene, scene.point(x, z, dice.random()))[0], **keys)


def add_bodies(scene: Scene, count: int, start: float = 0, densest: float = 3000) -> None:
    """From foam to rock, under the water, in its surface or above it."""
    for number in range(count):
        if solid := clear_lump(scene, scene.spacing, start):
            scene.add(f"body_{number}", solid, role="floating", density=scene.between(20, densest))


def still_water(scene: Scene) -> None:
    add_obstacles(scene, add_any_tank(scene))


def dam_break(scene: Scene) -> None:
    add_tank(scene, "upright", (2.5, 5))
    scene.water["where"] += f" && x < {scene.dice.uniform(0.2, 0.5) * scene.size[0]}"
    add_obstacles(scene, "upright")
    add_bodies(scene, scene.dice.choice([0, 0, 1]))


def bodies(scene: Scene) -> None:
    form = add_any_tank(scene)
    if scene.dice.random() < 0.3:
        add_obstacles(scene, form)
    add_bodies(scene, scene.dice.choice([1, 2, 3]))


def paddle(scene: Scene) -> None:
    dice, depth = scene.dice, scene.depth
    add_tank(scene, "upright", (5.5, 8))
    face, thickness = scene.whole(1.6 * depth), 4 * scene.spacing
    scene.water["where"] += f" && x > {face}"
    if dice.random() < 0.7:
        add_beach(scene, 0.6)
    kind, wave = dice.choice(
        [("piston", "regular"), ("piston", "irregular"), ("piston", "solitary"), ("flap", "regular")]
    )
    motion: Keys = {
        "type": kind,
        "wave": wave,
        "height": dice.uniform(0.1, 0.2 if wave == "irregular" else 0.3) * depth,
    }
    if wave != "solitary":
        motion["period"] = wave_period(dice.uniform(3.5, 7) * depth, depth)
    if wave != "solitary" and kind == "piston":
        motion["absorption"] = dice.random() < 0.5
    if wave == "irregular":
        motion["seed"] = dice.randrange(1, 1000)
    # It reaches through the roof, so that nothing gets over it, and all that is behind it counts as inside it.
    height = scene.whole(2.8 * depth)
    plate = solids.box(scene.point(face - thickness / 2, height / 2), np.array([thickness, scene.size[1], height]))
    scene.add("paddle", Solid(plate.keys, lambda at: face - at[..., 0]), motion=motion)
    # One that sank could be wedged between the paddle and the beach.
    add_bodies(scene, dice.choice([0, 0, 1]), start=face + depth, densest=700)


def swaying(scene: Scene, period: float, reach: float, degrees: float) -> Keys:
    """A sinusoidal motion of at most that distance and angle."""
    dice = scene.dice
    direction = solids.turn(dice.uniform(-90, 90))[:, 0]
    motion = {
        "type": "sinusoidal",
        "period": period,
        "ramp": period,
        "amplitude": dice.uniform(0.2, 1) * reach * direction,
    }
    motion["angle"] = dice.uniform(0.2, 1) * degrees
    return motion | ({"axis": np.array([0, 1, 0])} if scene.dimensions == 3 else {})


def shaken_tank(scene: Scene) -> None:
    form = add_any_tank(scene)
    period = scene.dice.uniform(0.7, 1.5) * scene.seiche_period()
    scene.solids["tank"].keys["motion"] = swaying(scene, period, 0.1 * GRAVITY * (period / (2 * np.pi)) ** 2, 8)
    add_obstacles(scene, form, part_of="tank")


def plunger(scene: Scene) -> None:
    add_tank(scene, "upright", (2.5, 4))
    reach, period = 0.3 * scene.depth, scene.dice.uniform(3, 8) * math.sqrt(scene.depth / GRAVITY)
    solid = clear_lump(scene, reach + 3 * scene.spacing)
    # A narrow tank has no room for a loose shape, so a ball dips into the middle of its surface.
    solid = solid or solids.ball(scene.point(scene.size[0] / 2, 1.1 * scene.depth), 2 * scene.spacing)
    scene.add("plunger", solid, motion=swaying(scene, period, reach, 90))


KINDS = {still_water: 33, dam_break: 17, bodies: 20, paddle: 12, shaken_tank: 10, plunger: 8}  # % of the cases


def draw(seed: int) -> Scene:
    dice = random.Random(seed)
    (build,) = dice.choices(list(KINDS), list(KINDS.values()))
    dimensions = 3 if dice.random() < 0.08 else 2
    count = dice.randint(10, 22) if dimensions == 2 else dice.randint(8, 10)
    spacing = float(f"{10 ** dice.uniform(-1.5, 1.5) / count:.3g}")  # for depths from 3 cm to 30 m
    scene = Scene(dice, dimensions, spacing, count * spacing, kind=build.__name__)
    build(scene)
    return scene


def duration(scene: Scene) -> float:
    count = scene.depth / scene.spacing
    particles = count * np.prod(scene.size[: scene.dimensions - 1] / scene.spacing)
    affordable = PARTICLE_STEPS[scene.dimensions] / (particles * STEPS_PER_SPACING * count)
    return float(np.clip(affordable, 12, 60) * math.sqrt(scene.depth / GRAVITY))


def value_text(value: Any, dimensions: int) -> str:
    """In the syntax of a case file. An array is a vector, and loses its y in 2D."""
    if isinstance(value, dict):
        return "{ " + "".join(f"{key} = {value_text(entry, dimensions)}; " for key, entry in value.items()) + "}"
    if isinstance(value, np.ndarray):
        return value_text(value[:: 2 if dimensions == 2 else 1].tolist(), dimensions)
    if isinstance(value, list):
        return f"[{', '.join(value_text(entry, dimensions) for entry in value)}]"
    return f"{value:.10g}" if isinstance(value, float) else json.dumps(value)


def case_text(scene: Scene, seed: int) -> str:
    tank, *others = (solid.keys for solid in scene.solids.values())
    shapes = ",\n".join(f"  {value_text(keys, scene.dimensions)}" for keys in (tank, scene.water, *others))
    end = duration(scene)
    return f"""# Seed {seed} of tools/random-cases: {scene.kind}.
dimensions = {scene.dimensions};
deltap = {scene.spacing};
time = {{ end = {end:.4g}; }};
geometry = (
{shapes}
);
output = {{ frames_every = {end / FRAMES:.3g}; series_every = {float(f"{end / FRAMES:.3g}") / 10:.3g}; }};
"""

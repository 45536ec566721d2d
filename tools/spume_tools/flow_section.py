"""The report's pictures of the flow."""

import numpy as np

from .drawing import WATER_COLORS
from .frames import Array, Cloud, frame_open
from .lines import lines_draw, lines_read
from .marks import marks_draw, marks_of
from .markup import Markup, image, tag
from .plots import picture_png
from .program import InputError
from .run import Frame, Run
from .scene import Scene, View

MAX_READ = 1_000_000_000  # particles for one animation, unless the user asks for more
TELLING_FRAMES = 5
# In pixels. The page shows the side and top views of a 3D run at about half their size, as a PNG does its view.
LETTERS, HALVED_LETTERS, PICTURE_LETTERS = 15, 21, 28


def spread(frames: list[Frame], count: int) -> list[Frame]:
    """Evenly, and always with the last."""
    places = np.linspace(len(frames) - 1, 0, min(count, len(frames))).round().astype(int)
    return [frames[k] for k in places[::-1]]


def frames_affordable(run: Run) -> int:
    with frame_open(run.frames[-1].path) as grid:
        return max(3, MAX_READ // max(1, len(grid["Points"])))


def color_scale(scene: Scene) -> Markup:
    low, high = (f"{limit:.5g}" for limit in scene.limits)
    bar = tag("b", style=f"background:linear-gradient(90deg,{','.join(WATER_COLORS)})")
    return tag("span", tag("span", low), bar, tag("span", high), tag("span", scene.legend), class_="scale")


def draw_marked(scene: Scene, view: View, sample: tuple[Cloud, Cloud], lines: list[Array], letter_height: int) -> Array:
    """With letters of no height, the sensors are not marked."""
    marks = marks_of(scene.run, scene.bounds[0][2], scene.bounds[1][2]) if letter_height else []
    pixels = scene.draw(view, sample)
    pixels = lines_draw(pixels, view.camera, lines) if lines else pixels
    return marks_draw(pixels, view.camera, marks, letter_height) if marks else pixels


def flow_player(run: Run, count: int, quantity: str | None, has_marks: bool) -> Markup:
    """Opens a third of the way in, where there is usually most to see, or at the end of a run that did not finish."""
    frames = spread(run.frames, count)
    scene = Scene(run, spread(frames, TELLING_FRAMES), quantity, (1150, 600) if run.is_flat else (800, 520))
    run.notes += scene.notes
    first = (len(frames) + 1) // 3 if run.summary.get("status") == "finished" else len(frames) - 1
    images: list[list[Markup]] = [[] for _ in scene.views]
    times = []
    for number, frame in enumerate(frames):
        showing = {"data_frame": number, **({} if number == first else {"hidden": ""})}
        sample, lines, time = scene.sample(frame), lines_read(frame), f"t = {frame.time:.4g} s"
        times.append(tag("span", time, **showing))
        for view, drawn in zip(scene.views, images, strict=True):
            letters = LETTERS if view is scene.views[0] else HALVED_LETTERS
            pixels = draw_marked(scene, view, sample, lines, letters if has_marks else 0)
            drawn.append(image(pixels, f"The flow at {time}, {view.name} view", **showing))
    slider = tag("input", type="range", min=0, max=len(frames) - 1, value=first, aria_label="Frame")
    controls = [tag("button", "Play"), slider] if len(frames) > 1 else []
    views = (
        tag("figure", *drawn, tag("figcaption", view.caption)) for view, drawn in zip(scene.views, images, strict=True)
    )
    return tag(
        "div",
        tag("div", *controls, tag("output", *times), color_scale(scene), class_="controls"),
        tag("div", *views, class_="views" if run.is_flat else "views three"),
        class_="player",
    )


def flow_picture(run: Run, time: float, quantity: str | None, has_marks: bool) -> bytes:
    """A PNG of the first view of the nearest frame."""
    if not run.frames:
        raise InputError(f"{run.folder} has no frame to draw")
    frame = min(run.frames, key=lambda frame: abs(frame.time - time))
    scene = Scene(run, [frame], quantity, (1800, 1120))
    run.notes += scene.notes
    letters = PICTURE_LETTERS if has_marks else 0
    pixels = draw_marked(scene, scene.views[0], scene.sample(frame), lines_read(frame), letters)
    return picture_png(pixels, scene.legend, scene.limits, frame.time)

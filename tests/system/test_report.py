"""spume-report: its page and its pictures."""

import base64
import hashlib
import io
import json
import shutil
import tracemalloc
from html.parser import HTMLParser

import h5py
import harness
import numpy as np
import pytest
from PIL import Image
from spume_tools import frames, series
from tool_runs import BOXED, ODD_NAME, ROLLING, run_text, tool

pytestmark = pytest.mark.slow


class Page(HTMLParser):
    """`elements` has each tag with its attributes, and the text up to the next tag under "text"."""

    def __init__(self, path):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.elements.append({"tag": tag, "text": "", **dict(attributes)})

    def handle_data(self, data):
        self.elements[-1]["text"] += data
        self.text += data + "\n"

    def all(self, tag, key="text"):
        return [element[key] for element in self.elements if element["tag"] == tag and key in element]

    def images(self, words):
        sources = [item["src"] for item in self.elements if item["tag"] == "img" and item["alt"].endswith(words)]
        return [np.array(Image.open(io.BytesIO(base64.b64decode(source.split(",")[1]))), int) for source in sources]


def report(folder, *options):
    assert tool("report", folder, *options) == 0
    return Page(folder / "report.html")


def copy_of(run, folder, *left_out):
    return shutil.copytree(run.folder, folder, ignore=shutil.ignore_patterns(*left_out))


@pytest.fixture(scope="module")
def rolling(tmp_path_factory):
    return run_text(tmp_path_factory.mktemp("rolling"), ROLLING, ranks=2)


def test_a_page_has_everything_and_names_stay_text(rolling, tmp_path, capsys):
    other = copy_of(rolling, tmp_path / "<i id=x>", "probes.csv", "forces.csv", "bodies.csv", "particles")
    measured = tmp_path / "lab.csv"
    measured.write_text("t,left (mm),P1 (kPa),<u>\n0,100,0.5,1\n0.02,99,0.6,1\n")
    page = report(rolling.folder, other, "--measured", measured)
    assert "no series has this name: <u>" in capsys.readouterr().err
    assert "no series has this name: <u>" in page.text
    assert page.all("title") == page.all("h1") == [ODD_NAME]
    assert not any(item.get("id") == "x" or item["tag"] == "u" for item in page.elements)
    for file in ("probes", "forces", "bodies", "energy"):
        for name, values in list(rolling.series(file).items())[1:]:
            assert name in (page.all("figcaption") if any(values) else page.text)
    gauges = rolling.series("gauges")
    highest = np.argmax(gauges["left"])
    assert f"greatest {gauges['left'][highest]:.6g} m at {gauges['time'][highest]:.4g} s" in page.text
    assert {"left", ODD_NAME, "Balance", "Memory"} < set(page.all("figcaption"))
    assert rolling.hash in page.text
    assert (rolling.folder / "case.cfg").read_text() in page.all("pre")
    assert len(page.images("side view")) == 3
    assert page.all("input", "max") == ["2"]
    (both,), (alone,) = page.images("Plot of left"), page.images("Plot of P1.p")
    assert [(image[..., 0] - image[..., 2] > 80).any() for image in (both, alone)] == [True, False]  # orange
    links = [item[key] for item in page.elements for key in ("src", "href") if key in item]
    assert all(link.startswith(("data:", "#")) for link in links)
    (script,) = page.all("script")
    assert base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() in page.all("meta", "content")[0]


@pytest.mark.parametrize(
    ("options", "has_walls"),
    [([], True), (["--set=output.walls=once", "--set=output.fields=id"], True), (["--set=output.walls=never"], False)],
)
def test_a_closed_box_is_opened_to_show_its_water(tmp_path, options, has_walls):
    run = run_text(tmp_path, BOXED, *options)
    (run.folder / "energy.csv").unlink()
    page = report(run.folder, "--frames=1")
    assert ("height, m" if len(options) == 2 else "speed, m/s") in page.text
    assert "through the walls" not in page.text
    for view in ("oblique", "side", "top"):
        (image,) = page.images(f"{view} view")
        water = np.ptp(image, axis=2) > 40
        assert water.mean() > 0.04
        assert ((~water & (image.max(axis=2) < 245)).mean() > 0.2) == has_walls
        if has_walls and view != "oblique":  # the water is at low x, y and z
            row, column = np.argwhere(water).mean(axis=0) / water.shape
            assert row > 0.55 and column < 0.35


def test_a_picture_replaces_only_a_picture(rolling, tmp_path, capsys):
    path = tmp_path / "flow.png"
    path.write_text("precious")
    assert tool("report", rolling.folder, "--picture=0", "-o", path) == 2
    assert "Name another file" in capsys.readouterr().err
    assert path.read_text() == "precious"
    Image.new("RGB", (1, 1)).save(path)
    assert tool("report", rolling.folder, "--picture=0", "--color=pressure", "-o", path) == 0
    middle = np.array(Image.open(path).convert("RGB"), int)[:-70, 200]
    warmth = (middle[:, 0] - middle[:, 2])[np.ptp(middle, axis=1) > 60]
    assert warmth[2] < 0 < warmth[-3]  # the pressure rises with the depth


def test_fixed_sensors_are_marked_where_they_are_and_named_if_they_can_be(rolling, tmp_path):
    pictures = []
    for options in ([], ["--no-marks"]):
        assert tool("report", rolling.folder, "--picture=0", "-o", tmp_path / "flow.png", *options) == 0
        pictures.append(np.array(Image.open(tmp_path / "flow.png").convert("RGB"), int)[:-70])
    marked, plain = pictures
    water = np.flatnonzero((np.ptp(plain, axis=2) > 60).any(axis=0))
    ink = (marked.max(axis=2) < 90) & (plain.max(axis=2) > 120)
    rows, columns = np.nonzero(ink)
    x = 0.8 * (columns - water[0]) / (water[-1] - water[0])

    def near(place, left, right):
        return rows[(x > place + left) & (x < place + right)]

    assert np.ptp(near(0.1, -0.01, 0.01)) > len(ink) / 2 and np.ptp(near(0.6, -0.01, 0.01)) > len(ink) / 2  # wires
    assert 0 < np.ptp(near(0.4, -0.01, 0.03)) < 20  # the probe's ring and name
    assert len(near(0.1, 0.015, 0.05)) > 0  # "left"
    assert len(near(0.6, 0.015, 0.3)) == len(near(0.6, -0.1, -0.015)) == 0  # neither the odd name nor the rider


def test_a_failed_run_says_why(tmp_path):
    run = run_text(tmp_path, BOXED, "--dt=0.05", "--tend=5", "--set=output.fields=velocity", status=4)
    page = report(run.folder, "--frames=1")
    assert run.summary["message"] in page.text
    assert "walls are drawn as fluid" in page.text
    assert page.images("oblique view")


def test_a_run_that_is_still_writing(rolling, tmp_path):
    folder = copy_of(rolling, tmp_path / "run", "summary.json", "particles*", "probes.csv", "bodies.csv")
    (folder / "gauges.csv").write_text("time,left\n0,0.1\n0.01,nan\n0.02,1e")
    (folder / "energy.csv").write_text("time,kinetic\n")
    (folder / "forces.csv").write_text("time,po")
    page = report(folder)
    assert "still running, or killed" in page.text
    assert "no frame" in page.text
    assert page.all("figcaption")[0] == "left"


def test_thousands_of_sensors_and_ranks_make_a_small_page(rolling, tmp_path):
    folder = copy_of(rolling, tmp_path / "run", "*.csv", "log.txt")
    values = np.column_stack([np.arange(20), np.random.default_rng(1).random((20, 3000))])
    header = ",".join(["time", *(f"g{k}" for k in range(3000))])
    np.savetxt(folder / "gauges.csv", values, "%.3g", ",", header=header, comments="")
    summary = rolling.summary
    summary["per_rank"] = [{**summary["per_rank"][0], "owned": 10**6 * (k == 1234)} for k in range(2000)]
    (folder / "summary.json").write_text(json.dumps(summary))
    page = report(folder, "--frames=0", "--plot=g2999")
    assert page.all("figcaption") == ["All 3,000, from g0 to g2999", "g2999", "Balance", "Memory", "Traffic"]
    assert "particles at the start\n0\n500\n1,000,000\n1234\n" in page.text
    assert (folder / "report.html").stat().st_size < 500_000


def test_thinning_keeps_the_peaks(tmp_path):
    values = np.column_stack([np.arange(5000), np.zeros((5000, 2))])
    values[1234, 1], values[4999, 2] = 7, -3
    np.savetxt(tmp_path / "gauges.csv", values, "%g", ",", header="time,a,b", comments="")
    first, second = series.file_curves(tmp_path / "gauges.csv").values()
    assert len(first.times) <= 2 * series.MAX_SPANS
    assert (first.times[first.values == 7], second.times[second.values == -3]) == (1234, 4999)


def test_a_large_frame_is_sampled_evenly_in_little_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(frames, "CHUNK", 1 << 14)
    monkeypatch.setattr(frames, "MAX_SAMPLED", 5000)
    points = np.indices((100, 100, 100), dtype=np.float32).reshape(3, -1).T
    with h5py.File(tmp_path / "frame.hdf", "w") as file:
        file["VTKHDF/Points"], file["VTKHDF/PointData/Part type"] = points, (points[:, 2] < 3).astype(np.uint8)
    tracemalloc.start()
    fluid, walls = frames.frame_sample(tmp_path / "frame.hdf", None, 1, 3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < points.nbytes / 5
    assert walls.points[:, 2].max() < 3 <= fluid.points[:, 2].min()
    for cloud, height in ((fluid, 51), (walls, 1)):
        assert len(cloud.points) == pytest.approx(5000, rel=0.03)
        np.testing.assert_allclose(cloud.points.mean(axis=0), [49.5, 49.5, height], atol=1.5)


@pytest.mark.parametrize("left_out", [(), ("summary.json",)])
def test_warnings_stand_first_and_stay_text(tmp_path, left_out):
    """A killed run has them only in its log."""
    text = """dimensions = 2; deltap = 0.05; time = { end = 0.01; };
    geometry = (
      { role = "wall"; shape = "tank"; min = [0, 0]; max = [1, 1]; },
      { role = "fluid"; shape = "box"; min = [0, 0]; max = [0.5, 0.3]; },
      { name = "<b>sheet"; role = "wall"; shape = "box"; min = [0.7, 0]; max = [0.8, 0.5]; velocity = [1, 0]; }
    );"""
    run = harness.run(harness.write_case(tmp_path, text), tmp_path / "run")
    page = report(copy_of(run, tmp_path / "copy", *left_out), "--frames=0")
    tags = [element["tag"] for element in page.elements]
    assert '"<b>sheet" points across its face' in page.elements[tags.index("p")]["text"]
    assert tags.index("p") < tags.index("table")

"""The manual's links resolve, and its commands run."""

import itertools
import os
import re
import shlex
import shutil
import sys
from urllib.parse import unquote

import harness
import numpy as np
import pytest
from harness import BUILD, PROBLEMS, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^ *```.*?\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
INDENTED = re.compile(r"(?<=\n\n)(?: {4}.*\n)+")
PROGRAMS = r"mpirun|srun|sbatch|cmake|cpack|mpicc|sudo|git|python3|tools/\S+|(\S*/)?spume(-\w+)?"
COMMAND = re.compile(rf"(\w+=\S+ )*({PROGRAMS})( |$)")

NOT_RUN = {
    "sbatch|srun": "needs Slurm: test_slurm.py",
    "tools/gpu-check|--backend cuda": "needs a GPU",
    "tools/run": "installs and builds: test_running.py",
    "^cmake -S . |^cmake --build build": "made the build that is under test",
    "^(cmake --install|cmake -S problems|mpicc|cpack)": "test_install.py does this, in folders of its own",
    "^sudo apt": "changes the host; test_install.py looks into the package instead",
    "--resume runs/tide": "needs a run of the first release: test_tables.py",
    "tools/test": "is this suite",
    "tools/slow-link": "needs root: test_traffic.py",
    "tools/bench": "is a timing of 1000 steps, and cannot be shortened",
}
PLACEHOLDERS = {"CASE": "tank.cfg"}
CASES = {"tank.cfg": "still_water.cfg", "seawall.cfg": "seawall.cfg"}
COARSE = {"--deltap": "0.05", "--ppH": "8"}


def page_id(page):
    return page.stem


def prose_of(page):
    return FENCED.sub("", page.read_text())


def anchors_of(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    names = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
    return {f"{name}-{seen}" if (seen := names[:k].count(name)) else name for k, name in enumerate(names)}


def broken_links(page):
    text = re.sub(r"`[^`\n]*`", "", prose_of(page))
    for link in re.findall(r'(?:\]\(|src=")([^)"\s]+)', text):
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if "://" not in link and (not target.exists() or (anchor and anchor not in anchors_of(target))):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_links_and_named_problems_exist(page):
    assert list(broken_links(page)) == []
    assert [
        name for name in re.findall(r"problems/(\w+\.cfg)", page.read_text()) if not (PROBLEMS / name).exists()
    ] == []


def test_a_broken_link_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# A `b`, c\n[ok](#a-b-c) [ok](page.md#a-b-c) [no](#d) ![no](absent.png) [ok](https://example.org)\n"
    )
    assert list(broken_links(page)) == ["#d", "absent.png"]


def commands_of(page):
    """In the page's order, without comments or the optional parts in brackets."""
    text = FENCED.sub(lambda block: "\n" + re.sub(r"(?m)^(?=.)", "    ", block[1]), page.read_text())
    lines = "".join(INDENTED.findall(text)).replace("\\\n", " ").splitlines()
    bare = [re.sub(r" \[[^]]*\]| +#.*", "", line).strip().removeprefix("$ ") for line in lines]
    return [line for line in bare if COMMAND.match(line)]


def commands_to_run(page):
    return [line for line in commands_of(page) if not re.search("|".join(NOT_RUN), line)]


def shortened(line, number):
    """Each run of a page goes further than the one before, which it may resume."""
    words = [PLACEHOLDERS.get(word, word) for word in shlex.split(line)]
    values, more = {"-np": "2"}, []
    if words[0] == "tools/scaling":
        values, more = {**COARSE, "--ranks": "1"}, ["--steps=2"]
    elif words[0] == "tools/validate":
        more = ["--case=poiseuille", "--coarse"]
    elif words[0] == "tools/random-cases":
        more = ["--seed=2"]
    elif re.search(r"spume run ", line):
        values |= COARSE
        more = ["--repack-maxiter=2" if "--repack-only" in words else f"--maxiter={2 * number}"]
    elif "--picture" in words:
        values["--picture"] = "0"
    elif words[0] == "spume-report":
        more = ["--frames=0"]
    elif re.search(r"spume preview ", line):
        values |= COARSE
    words = [values.get(before, word) for before, word in itertools.pairwise(["", *words])]
    if words[0].startswith("spume-"):
        words[0] = f"tools/{words[0]}"
    return [sys.executable] * words[0].startswith("tools/") + words + more


def supply_runs(folder, words):
    """The runs and the measurements that a report or an export is said to start from."""
    sample = folder / "sample"
    if not sample.exists():
        harness.run(PROBLEMS / "dam_break_2d.cfg", sample, "--deltap=0.1", "--maxiter=2")
        shutil.copy(sample / "gauges.csv", folder / "lab.csv")
    for word in words:
        if word.startswith("runs/") and not (folder / word).exists():
            shutil.copytree(sample, folder / word)


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if commands_to_run(page)], ids=page_id)
def test_commands_run(page, tmp_path):
    for name, folder in (("build", BUILD), ("problems", PROBLEMS), ("tools", ROOT / "tools")):
        (tmp_path / name).symlink_to(folder)
    for name, problem in CASES.items():
        shutil.copy(PROBLEMS / problem, tmp_path / name)
    settings = {"SPUME_BUILD": BUILD, "PATH": f"{BUILD}:{os.environ['PATH']}"}
    for number, line in enumerate(commands_to_run(page), 1):
        words = shortened(line, number)
        if "spume-" in line:
            supply_runs(tmp_path, words)
        harness.call(*words, cwd=tmp_path, env=settings)


def test_every_excuse_is_needed_and_most_commands_have_none():
    lines = [line for page in PAGES for line in commands_of(page)]
    assert [pattern for pattern in NOT_RUN if not any(re.search(pattern, line) for line in lines)] == []
    assert sum(len(commands_to_run(page)) for page in PAGES) > len(lines) / 2


@pytest.mark.slow
def test_the_flood_s_house_stands_and_its_script_gives_depths(tmp_path):
    house, script = FENCED.findall((ROOT / "docs/flood.md").read_text())
    harness.spume("new", "flood", tmp_path)
    text = (tmp_path / "flood.cfg").read_text().replace('{ name = "pier"', f'{house}, {{ name = "pier"')
    run = harness.run(harness.write_case(tmp_path, text), tmp_path / "run", "--ppH=8", "--maxiter=1")
    assert "warning" not in run.stderr and "house.fx" in run.series("forces")
    printed = harness.call(sys.executable, "-c", script, run.folder).stdout
    assert printed.startswith("dam: wet from 0.0 s") and printed.endswith("downstream: dry\n")


def test_the_scripts_that_read_a_frame_and_a_checkpoint_find_the_same_places(tmp_path, monkeypatch):
    run = harness.run(PROBLEMS / "dam_break_2d.cfg", tmp_path / "run", "--deltap=0.1", "--maxiter=20")
    monkeypatch.chdir(run.folder)
    run.frame_paths()[-1].rename("particles/frame_00010.hdf")
    (run.folder / "checkpoints/checkpoint_000000020.h5").rename("checkpoints/checkpoint_000004000.h5")
    names = {}
    for page in ("output.md", "checkpoint-format.md"):
        (script,) = (block for block in FENCED.findall((ROOT / "docs" / page).read_text()) if "h5py" in block)
        exec(script, names)
    assert 'name = "dam_break_2d"' in names["case"]
    assert np.sort(names["metres"], axis=0) == pytest.approx(np.sort(names["positions"], axis=0), abs=1e-6)

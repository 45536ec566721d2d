"""A run's folder, as docs/output.md describes it. The run may have failed, or may still be writing."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .case import case_read
from .program import InputError


@dataclass(frozen=True)
class Frame:
    path: Path
    time: float


@dataclass
class Run:
    folder: Path
    case_path: Path
    case: dict[str, Any]
    summary: dict[str, Any]  # empty until the run ends
    frames: list[Frame]  # those that are still there
    notes: list[str]  # what the user should know is missing

    @property
    def is_flat(self) -> bool:
        return bool(self.case["dimensions"] == 2)

    @property
    def frames_hold_walls(self) -> bool:
        return bool(self.case["output"]["walls"] == "always")

    @property
    def shape_names(self) -> list[str]:
        """By the values of the frames' array `shape`. A shape with no name has an empty one."""
        return [shape.get("name", "") for shape in self.case["geometry"]]

    @property
    def walls_path(self) -> Path | None:
        path = self.folder / "walls.hdf"
        return path if self.case["output"]["walls"] == "once" and path.exists() else None


def read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path.exists() else {}
    except (ValueError, TypeError) as error:
        raise InputError(f"{path} is damaged ({error}). Restore it, or remove it") from error


def run_open(folder: Path) -> Run:
    paths = [path for path in (folder / "case.resolved.cfg", folder / "case.cfg") if path.is_file()]
    if not paths:
        raise InputError(f"{folder} is not a run's folder, as it has no case.cfg. Name the --dir of `spume run`")
    case = case_read(paths[0])
    entries = read_json(folder / "particles.hdf.series").get("files", [])
    listed = [Frame(folder / entry["name"], entry["time"]) for entry in entries]
    frames = [frame for frame in listed if frame.path.exists()]
    missing = len(listed) - len(frames)
    notes = [f"{folder} lacks {missing} of the {len(listed)} frames that it lists."] if missing else []
    return Run(folder, paths[0], case, read_json(folder / "summary.json"), frames, notes)

"""What the report takes from summary.json, the log and the case. `runs` are by label."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from .markup import Markup, figure, folded, swatch, table, tag
from .plots import RUN_COLORS, Line, plot_ranks
from .run import Run
from .series import Curve, curve_thin
from .series_section import lines_figure

MAX_QUOTED = 60_000  # bytes of a case or a log
MAX_SHOWN = 5  # warnings of one kind; the rest are folded
NUMBER = r"(\d+\.?\d*(?:e[-+]\d+)?)"
PROGRESS = re.compile(rf"Simulation time t={NUMBER}s, .* dt={NUMBER}s, .* parts \({NUMBER}, ")


def bytes_text(count: float) -> str:
    power = sum(count >= 999.5 * 1000**k for k in range(4))
    return f"{count / 1000**power:.3g} {('B', 'kB', 'MB', 'GB', 'TB')[power]}"


count_text = "{:,.0f}".format
RANK_ROWS: dict[str, tuple[str, Callable[[float], str]]] = {
    "owned": ("particles at the start", count_text),
    "owned_at_end": ("particles at the end", count_text),
    "halo": ("halo at the start", count_text),
    "allocable": ("room for particles", count_text),
    "bytes_planned": ("buffers as planned", bytes_text),
    "bytes_peak": ("buffers at their peak", bytes_text),
    "host_bytes_peak": ("host memory at its peak", bytes_text),
    "free_bytes_at_end": ("device memory free at the end", bytes_text),
    "resizes": ("times the buffers grew", count_text),
    "peers": ("peers", count_text),
    "bytes_sent": ("halo data sent", bytes_text),
}
RANK_PLOTS = [
    ("Balance", "particles", 1, ["owned", "owned_at_end", "halo"]),
    ("Memory", "MB", 1e6, ["bytes_planned", "bytes_peak", "host_bytes_peak"]),
    ("Traffic", "MB", 1e6, ["bytes_sent"]),
]


def run_facts(run: Run) -> dict[str, str]:
    summary, counts = run.summary, run.summary.get("particles", {})
    reached = summary.get("time", run.frames[-1].time if run.frames else 0)
    facts: dict[str, tuple[Any, str]] = {
        "case": (run.case["name"], f"{{}}, {run.case['dimensions']:.0f}D"),
        "status": (summary.get("status", "still running, or killed"), "{}"),
        "simulated time": (reached, f"{{:.5g}} s of {run.case['time']['end']:g} s"),
        "steps": (summary.get("steps"), "{:,}"),
        "spacing": (run.case["deltap"], "{:.4g} m"),
        "particles": (", ".join(f"{count:,} {kind}" for kind, count in counts.items()) or None, "{}"),
        "backend": (summary.get("backend"), "{}"),
        "ranks": (summary.get("ranks"), "{:,}"),
        "speed": (summary.get("mipps"), "{:.4g} MIPPS"),
        "imbalance": (summary.get("imbalance"), "{:.3f}"),
        "state hash": (summary.get("state_hash"), "{}"),
    }
    return {name: "" if value is None else form.format(value) for name, (value, form) in facts.items()}


def run_warnings(run: Run) -> dict[str, list[str]]:
    """By kind. A run that is still going, or was killed, has them only in its log."""
    warnings: dict[str, list[str]] = {}
    for warning in run.summary.get("warnings", []):
        warnings.setdefault(warning["kind"], []).append(warning["message"])
    if "warnings" not in run.summary and (path := run.folder / "log.txt").exists():
        with path.open(encoding="utf-8", errors="replace") as file:
            logged = [line.removeprefix("warning: ").rstrip() for line in file if line.startswith("warning: ")]
        warnings["log"] = list(dict.fromkeys(logged))
    return warnings


def alerts(label: str, run: Run) -> list[Markup]:
    parts = [tag("p", f"{label}: {run.summary['message']}", class_="note")] if "message" in run.summary else []
    for messages in run_warnings(run).values():
        notes = [tag("p", f"{label}: warning: {message}", class_="note") for message in messages]
        parts += notes[:MAX_SHOWN]
        if rest := notes[MAX_SHOWN:]:
            parts.append(folded(f"{len(rest):,} more", *rest))
    return parts


def overview(runs: dict[str, Run]) -> list[Markup]:
    facts = [run_facts(run) for run in runs.values()]
    rows = [[name, *(own[name] for own in facts)] for name in facts[0] if any(own[name] for own in facts)]
    top = [part for label, run in runs.items() for part in alerts(label, run)]
    return [*top, table(["run", *map(swatch, runs, RUN_COLORS)], rows)]


def shares_table(headings: list[str], amounts: dict[str, float], text: Callable[[float], str]) -> Markup:
    total = sum(amounts.values()) or 1
    rows = (
        [name, text(amount), f"{amount / total:.0%}", tag("meter", value=f"{amount / total:.3f}")]
        for name, amount in amounts.items()
    )
    return table([*headings, "share", ""], rows)


def ranks_section(run: Run) -> list[Markup]:
    ranks = run.summary.get("per_rank")
    if not ranks:
        return []
    values = {key: np.array([rank[key] for rank in ranks], dtype=float) for key in RANK_ROWS if key in ranks[0]}
    rows, figures = [], []
    for key, own in values.items():
        name, text = RANK_ROWS[key]
        rows.append([name, text(own.min()), text(own.mean()), text(own.max()), str(own.argmax())])
    for title, unit, divisor, keys in RANK_PLOTS if len(ranks) > 1 else []:
        lines = [
            Line(RANK_ROWS[key][0], color, Curve(np.arange(len(ranks)), values[key] / divisor))
            for key, color in zip(keys, RUN_COLORS, strict=False)
            if key in values
        ]
        if lines:
            figures.append(figure(title, plot_ranks(lines, unit), (swatch(line.label, line.color) for line in lines)))
    if figures:
        parts = [tag("div", *figures, class_="plots"), table(["per rank", "least", "mean", "most", "on rank"], rows)]
    else:
        parts = [table(["", "rank 0"], (row[:2] for row in rows))]
    if fullest := run.summary.get("fullest_rank"):
        sizes = {name: size for name, size in sorted(fullest["buffers"].items(), key=lambda pair: -pair[1]) if size}
        title = f"The buffers of rank {fullest['rank']}, the fullest"
        parts.append(folded(title, shares_table(["buffer", "size"], sizes, bytes_text)))
    return parts


def log_progress(run: Run) -> list[list[float]]:
    """The time, the step and the speed of each progress line."""
    if not (path := run.folder / "log.txt").exists():
        return []
    with path.open(encoding="utf-8", errors="replace") as file:
        return [list(map(float, found.groups())) for line in file if (found := PROGRESS.match(line))]


def timings_section(runs: dict[str, Run]) -> list[Markup]:
    parts = [
        shares_table([label, "wall clock"], run.summary["seconds"], "{:,.2f} s".format)
        for label, run in runs.items()
        if "seconds" in run.summary
    ]
    logs = [(label, color, np.array(log_progress(runs[label]))) for label, color in zip(runs, RUN_COLORS, strict=False)]
    figures = []
    for column, title, unit in ((2, "Speed", "MIPPS"), (1, "Time step", "s")):
        lines = [
            Line(label, color, curve_thin(log[:, 0], log[:, column])) for label, color, log in logs if len(log) > 1
        ]
        figures += [lines_figure(title, lines, unit, len(runs) > 1)] if lines else []
    return [*parts, tag("div", *figures, class_="plots")] if figures else parts


def file_quote(path: Path) -> Markup:
    """The two ends of a long file."""
    with path.open("rb") as file:
        text = file.read(MAX_QUOTED)
        if (size := file.seek(0, os.SEEK_END)) > MAX_QUOTED:
            file.seek(size - MAX_QUOTED // 2)
            gap = f"\n[{size - MAX_QUOTED:,} bytes left out]\n".encode()
            text = text[: MAX_QUOTED // 2] + gap + file.read(MAX_QUOTED // 2)
    return folded(path.name, tag("pre", text.decode(errors="replace")))


def case_section(run: Run) -> list[Markup]:
    return [file_quote(path) for path in (run.case_path, run.folder / "log.txt") if path.exists()]

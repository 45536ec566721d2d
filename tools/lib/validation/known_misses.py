"""The figures that are known to miss their limits, so that only a change in what misses fails a validation."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from lib.validation.study import Figure

PATH = Path(__file__).with_suffix(".csv")


def read() -> dict[tuple[str, str], str]:
    """The reason for each case and figure."""
    with PATH.open(newline="", encoding="utf-8-sig") as file:
        return {(row["case"], row["figure"]): row["reason"] for row in csv.DictReader(file)}


def judge(results: Mapping[str, Sequence[Figure]], known: Mapping[tuple[str, str], str]) -> Iterator[tuple[bool, str]]:
    """Whether each miss, and each listed figure of the cases that ran, is as expected, and a line that says so."""
    verdicts = {(case, figure.name): figure.verdict for case, figures in results.items() for figure in figures}
    for (case, name), verdict in verdicts.items():
        if verdict == "MISSED" and (case, name) in known:
            yield True, f"Known miss: {case}: {name}. {known[case, name]}"
        elif verdict == "MISSED":
            yield False, f"NEW MISS: {case}: {name}."
        elif verdict == "ok" and (case, name) in known:
            yield False, f"MENDED: {case}: {name}. Remove it from {PATH}."
    for case, name in known:
        if case in results and not verdicts.get((case, name)):
            yield False, f"NO SUCH LIMIT: {case}: {name}. Rename or remove it in {PATH}."

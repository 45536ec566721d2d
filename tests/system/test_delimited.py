"""The files of tests/delimited/, which tests/formats/delimited_test.c reads too."""

import re
from pathlib import Path

import numpy as np
import pytest
from spume_tools import units
from spume_tools.headings import heading_read
from spume_tools.program import InputError
from spume_tools.sheet import Sheet

FOLDER = Path(__file__).parents[1] / "delimited"
LENGTH = (units.LENGTH,)


def listed(name):
    lines = (FOLDER / name).read_text(encoding="utf-8").splitlines()
    return [line.split(" | ") for line in lines if not line.startswith("#")]


def levels_read(path):
    sheet = Sheet(path)
    names = [heading_read(heading, LENGTH)[0].lower() for heading in sheet.headings]
    column = names.index("level") if "level" in names else sheet.head.first + 1
    return sheet.numbers([sheet.column_start(column, LENGTH)]), sheet.notes


@pytest.mark.parametrize("path", sorted((FOLDER / "read").iterdir()), ids=lambda path: path.name)
def test_every_form_gives_the_same_levels(path):
    table, notes = levels_read(path)
    np.testing.assert_allclose(table, [[0, 0.25], [90, 1.5], [1800, -0.5]], rtol=1e-14)
    assert notes == []


@pytest.mark.parametrize(("name", "line", "cause"), listed("refusals.txt"))
def test_each_fault_is_named_with_its_line(name, line, cause):
    path = FOLDER / "refused" / name
    if cause == "gap":
        table, notes = levels_read(path)
        assert f"from line {line})" in notes[0] if notes else np.isnan(table[int(line) - 2, 1])
        return
    place = f"{name}: " if line == "0" else f"{name}:{line}: "
    with pytest.raises(InputError, match=f"{re.escape(place)}.*{re.escape(cause)}"):
        levels_read(path)


def test_every_refused_file_is_listed():
    assert {name for name, *_ in listed("refusals.txt")} == {path.name for path in (FOLDER / "refused").iterdir()}


def test_headings_give_their_names_and_units():
    for heading, quantity, name, size in listed("headings.txt"):
        per_width = (units.DISCHARGE, units.DISCHARGE - units.LENGTH)
        found, unit = heading_read(heading, per_width if "2d" in quantity else (getattr(units, quantity.upper()),))
        if unit.verdict == units.Verdict.FITS:
            assert (found, unit.size) == (name, pytest.approx(float(size), rel=1e-12)), heading
        else:
            assert (found, unit.verdict.name.lower()) == (name, size), heading


def test_both_readers_have_the_same_symbols():
    source = (FOLDER.parents[1] / "src/formats/text/unit.c").read_text(encoding="utf-8")
    rows = re.findall(r'\{"([A-Za-z ]+)",\s+[A-Z]', source)
    assert {name for row in rows for name in row.split()} == set(units.SYMBOLS)

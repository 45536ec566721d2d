"""Reads a table of numbers over time, as laboratories and spreadsheets save one.

docs/file-formats.md has the rules. src/formats/text/ follows them too, and tests/delimited/ holds both to that.
"""

import codecs
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from . import units
from .cells import Kind, Line, clock_read, kind_of, lines_read, number_read, row_split
from .frames import Array
from .headings import TimeRank, has_word, heading_read, time_rank, title_unit
from .program import InputError
from .sheet_head import Head, cell_at, count, first_of, is_all_units
from .units import Quantity, Unit, Verdict, unit_is_known, unit_read

MAX_BYTES = 64 << 20
GAPS = {"", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "na", "n/a", "#n/a", "nan", "null", "none"}
THOUSANDS = re.compile(r"\D?[1-9]\d{0,2}[.,]\d{3}")
TIME_UNITS = "s, ms, min, h or d"
WESTERN = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}  # what is not UTF-8 is from a Western code page


@dataclass
class Taken:
    """A column that is read."""

    index: int
    quantity: Quantity
    unit: Unit  # by the heading, or else the cells
    has_unit_in_cells: bool = False
    has_bare_number: bool = False  # other than 0
    has_point: bool = False  # as 1.250 has
    has_hundreds: bool = False  # such as 950


def mark_of(digits: str) -> str:
    """A point, a comma or nothing, and then "?" if it could also group thousands."""
    return ("." if "." in digits else "," if "," in digits else "") + ("?" if THOUSANDS.fullmatch(digits) else "")


def text_read(path: Path) -> str:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES >> 20} MiB. Save fewer rows or columns")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{path}: this is a workbook or an archive. Save it as CSV")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", errors="replace")
    else:
        text = data.decode("utf-8-sig", errors="surrogateescape").translate(WESTERN)
    if "\0" in text:
        raise InputError(f"{path} is not text in UTF-8, or in UTF-16 with a byte-order mark. Save it as CSV UTF-8")
    return text.removesuffix("\x1a")


class Sheet:
    """`headings` include what a row of units says. The time is in column `time`."""

    def __init__(self, path: Path) -> None:
        self.path, self.notes, self.text = path, list[str](), text_read(path)
        self.head = Head(str(path), self.text)
        self.headings, self.line = self.head.headings, self.head.header
        self.time = self.time_find()
        self.marks: set[str] = set()  # of the numbers read
        self.first_clock: tuple[bool, int, float] | None = None

    def refusal(self, cause: str, line: Line | None = None) -> InputError:
        line = line or self.line
        return InputError(f"{self.path}:{line.number if line else 1}: {cause}")

    def time_find(self) -> int:
        """The likeliest heading; among equals, and where none is likely, the first column."""
        ranks = {column: time_rank(self.headings[column]) for column in range(self.head.first, self.head.width)}
        if ranks[self.head.first] == TimeRank.BY_UNIT:
            ranks[self.head.first] = TimeRank.IN_NAME
        best = max(ranks.values())
        time, *rivals = (column for column, rank in ranks.items() if rank == best)
        for rival in rivals if best else []:
            if time != self.head.first or self.headings[rival].lower() == self.headings[time].lower():
                raise self.refusal(
                    f'there are several columns of times, "{self.headings[time]}" and "{self.headings[rival]}". Head '
                    'one of them "time", and save any values that go with another in a file of their own'
                )
        return time

    def unit_check(self, unit: Unit, place: str, quantity: Quantity, line: Line | None) -> None:
        remedy = f"Use {TIME_UNITS}" if units.TIME in quantity else "Use an SI unit, or a multiple of one"
        if unit.verdict == Verdict.DOUBTFUL:
            cause = f'it is not clear whether "{unit.text}" is the unit of "{place[:60]}"'
            raise self.refusal(f"{cause}. State one unit, in brackets", line)
        if unit.verdict in (Verdict.UNKNOWN, Verdict.UNSUITABLE):
            cause = "known for" if unit.verdict == Verdict.UNKNOWN else "that of"
            raise self.refusal(f'the unit "{unit.text}" of "{place[:60]}" is not {cause} this column. {remedy}', line)

    def column_start(self, index: int, quantity: Quantity) -> Taken:
        """With the unit of its heading, or a refusal of that."""
        head, unit = self.head, heading_read(self.headings[index], quantity)[1]
        # A comment such as "# Second flume (repeat)" can have a word for each column by chance.
        may_be_remark = head.header and head.header.is_comment and not (head.is_sure or head.units)
        if unit.verdict == Verdict.UNKNOWN and may_be_remark and (head.separator, index + 1) == (" ", head.width):
            unit = Unit()
        self.unit_check(unit, self.headings[index], quantity, head.units or head.header)
        return Taken(index, quantity, unit)

    def row_check(self, row: list[str], unit_columns: list[int]) -> None:
        """A row with too many or too few cells may not have its numbers under their headings."""
        head = self.head
        if count(row[head.width :], Kind.DAMAGED) or (head.separator == " " and head.header and len(row) < head.width):
            raise self.refusal(
                f"the row has {len(row) - head.first} cells, but the table has {head.width - head.first}. Give each "
                "column a heading and a value, with a decimal point; or start a line that is neither with #"
            )
        if first_of(row) < head.first:
            raise self.refusal("this row starts in an earlier column than others do. Fill in the empty cells")
        for column in (*unit_columns, *range(head.width, len(row))):
            cell, is_headed = cell_at(row, column), cell_at(self.headings, column)
            if cell[:1] in "0123456789+-." or not (is_headed or (column and kind_of(row[column - 1]) == Kind.NUMBER)):
                continue
            unit = unit_read(cell, tuple(units.DIMENSIONS - {units.NO_SIZE}))
            if not unit.is_sized_as(1) or (is_headed and unit.verdict != Verdict.FITS):
                raise self.refusal(
                    f'the unit "{cell[:60]}" stands in a cell of its own. Move it to the heading of its column'
                )

    def rows(self) -> Iterator[list[str]]:
        """Leaves `line` at each."""
        head = self.head
        unit_columns = [
            column
            for column, heading in enumerate(self.headings)
            if heading.lower() in ("unit", "units", "uom")
            or (not heading and kind_of(cell_at(head.sample, column)) < Kind.CLOCK)
        ]
        for line in lines_read(self.text):
            if line.number < head.first_row or line.is_comment:
                continue
            self.line, row = line, row_split(line.text, head.separator)
            if head.separator == "\t" and len(row) != head.width and (len(row) == 1 or not head.header):
                words = row_split(line.text, " ")  # some programs mix tabs and spaces
                row = words if count(words, Kind.NUMBER) == len(words) == head.width else row
            self.row_check(row, unit_columns)
            yield row

    def cell_unit_take(self, column: Taken, cell: str, text: str) -> None:
        """A column keeps to one unit, which a heading or else every cell states."""
        unit = unit_read(text, column.quantity)
        self.unit_check(unit, cell, column.quantity, self.line)
        if column.unit.verdict == Verdict.UNSTATED and (not column.has_bare_number or unit.is_sized_as(1)):
            column.unit, column.has_unit_in_cells = unit, True
        elif column.unit.verdict != Verdict.FITS or not unit.is_sized_as(column.unit.size):
            raise self.refusal(
                f'"{cell[:60]}" is not in the unit of the rest of its column. Use one unit, and state it in the heading'
            )

    def number(self, column: Taken, cell: str) -> float:
        if not (parts := number_read(cell)) or not (parts[2].isascii() or unit_is_known(parts[2])):
            if cell.lower() in GAPS:
                return math.nan
            raise self.refusal(
                f'column {column.index - self.head.first + 1} holds "{cell[:60]}". Write a finite number with no '
                "thousands separator, or remove the row"
            )
        value, digits, unit = parts
        if unit and unit != column.unit.text:
            self.cell_unit_take(column, cell, unit)
        if value and not unit:
            if column.has_unit_in_cells and not column.unit.is_sized_as(1):
                raise self.refusal(
                    f'"{cell}" has no unit, but others in its column are in {column.unit.text}. State it in the heading'
                )
            column.has_bare_number = True
        mark = mark_of(digits)
        column.has_point |= mark == ".?"
        column.has_hundreds |= not mark and 100 <= abs(value) < 1000
        if mark and mark not in self.marks:
            self.marks.add(mark)
            if len({each[0] for each in self.marks}) > 1:
                raise self.refusal(
                    f'with "{cell}", the numbers hold both points and commas. Use one for decimals, and no thousands '
                    "separator"
                )
        return value * column.unit.size

    def clock(self, row: list[str]) -> float:
        """Dates count from the first row, and times of day from 0:00:00."""
        cell, heading = row[self.time], self.headings[self.time].lower()
        clock = clock_read(cell, 60 if "h:mm" in heading else 1 if "m:ss" in heading else 0)
        if not clock or (self.first_clock and clock[0] != self.first_clock[0]):
            raise self.refusal(
                f'"{cell[:60]}" is not a date or time that can be read in one way only. Write all times as seconds, as '
                "10:30:00 or as 2024-03-01 10:30:00"
            )
        if not self.first_clock:
            if not (clock[0] and ":" in cell) and count(row, Kind.CLOCK, Kind.CLOCK) > 1:
                raise self.refusal("the date and the time of day are in two columns. Join them in one")
            self.first_clock = clock if clock[0] else (False, 0, 0)
        return (clock[1] - self.first_clock[1]) + (clock[2] - self.first_clock[2])

    def times_start(self) -> Taken | None:
        """None for dates or times of day."""
        if kind_of(cell_at(self.head.sample, self.time)) == Kind.CLOCK:
            return None
        times, heading = self.column_start(self.time, (units.TIME,)), self.headings[self.time]
        if times.unit.verdict != Verdict.FITS and has_word(heading, "date datetime"):
            raise self.refusal(
                f'"{heading}" holds no dates. Write them as 2024-03-01 10:30:00, or head the column with its unit'
            )
        return times

    def marks_check(self, sure: str) -> None:
        """Any column may show, by a `sure` one, that the doubtful marks are those of decimals."""
        doubtful, name = None, "comma" if sure == "," else "point"
        for row in self.rows():
            for digits in (parts[1] for cell in row if (parts := number_read(cell)) and sure in parts[1]):
                if mark_of(digits) == sure:
                    return
                doubtful = doubtful or self.refusal(
                    f'the {name} in "{digits}" may mark decimals or thousands. Remove it, or add a 0 to its decimals'
                )
        if doubtful:
            raise doubtful

    def titles_check(self, columns: list[Taken]) -> None:
        """A unit that a title states may be meant for a column that states none."""
        bare = {each.quantity: each for each in columns if each.has_bare_number and not each.unit.verdict}
        for line in lines_read(self.text):
            if line.number >= self.head.first_row:
                return
            for quantity, column in bare.items() if line not in (self.head.header, self.head.units) else []:
                if unit := title_unit(line.text, quantity, is_all_units(line)):
                    raise self.refusal(
                        f'this line speaks of "{unit}", but column {column.index - self.head.first + 1} states no '
                        "unit. Add its unit to its heading, in brackets",
                        line,
                    )

    def numbers(self, columns: list[Taken]) -> Array:
        """A row for each time: the time and these columns, in SI units, with NaN in the gaps."""
        times, timeless = self.times_start(), list[int]()

        def values() -> Iterator[float]:
            for row in self.rows():
                if not re.match(r"[^A-Za-z#]*\d", cell := cell_at(row, self.time)):
                    timeless.append(self.line.number if self.line else 0)
                    continue
                yield self.number(times, cell) if times else self.clock(row)
                yield from (self.number(column, cell_at(row, column.index)) for column in columns)

        table = np.fromiter(values(), float).reshape(-1, 1 + len(columns))
        if timeless:
            self.notes.append(f"{self.path}: left out rows with no time ({len(timeless)}, from line {timeless[0]}).")
        taken, separator = [*columns, times] if times else columns, self.head.separator
        # Where semicolons are usual, so are points between thousands. With tabs, it takes a 950 beside a 1.250.
        may_group = separator == ";" or (separator == "\t" and any(c.has_point and c.has_hundreds for c in taken))
        if self.marks == {",?"} or (self.marks == {".?"} and may_group):
            self.marks_check(min(self.marks)[0])
        self.titles_check(taken)
        return table

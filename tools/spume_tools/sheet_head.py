"""The top of a table: its separator, its headings and its first row, by the steps of src/formats/text/preamble.c."""

import itertools
import re
from collections.abc import Iterator

from .cells import PARTINGS, Kind, Line, headings_split, kind_of, lines_read, row_split
from .headings import TimeRank, has_word, time_rank
from .program import InputError
from .units import text_plain, unit_is_known

MAX_TITLE_LINES, MAX_SAMPLES = 1000, 100
SEPARATORS = ";|\t, "
NO_VALUE, ONE_VALUE, SOME_VALUES, ALL_VALUES = range(4)


def count(row: list[str], least: Kind, most: Kind = Kind.NUMBER) -> int:
    return sum(least <= kind_of(cell) <= most for cell in row)


def first_of(row: list[str]) -> int:
    return next((column for column, cell in enumerate(row) if cell), 0)


def cell_at(row: list[str], column: int) -> str:
    return row[column] if column < len(row) else ""


def names_time(row: list[str]) -> bool:
    return any(time_rank(cell) >= TimeRank.IN_NAME for cell in row)


def count_units(row: list[str]) -> int:
    return sum(bool(re.fullmatch(r"-|[(\[](?![-+.]*\d).*[)\]]", cell)) or unit_is_known(cell) for cell in row)


def is_all_units(line: Line) -> bool:
    words = headings_split(line.text, "every word")
    return count_units(words) == len(words)


def is_sentence(line: str) -> bool:
    """Whether the line reads as a sentence or a caption, and so not as a heading for each word."""
    text = text_plain(line)
    return not re.search(r"[(\[_]", text) and (
        has_word(line, "against and for from history of over record series the versus vs with")
        or bool(re.search(r"(?i) = |: |\b(elapsed|lab|local|model|real|run|simulation|test)\b.* time$", text))
    )


def line_grade(text: str, above: str) -> tuple[int, str]:
    """How well the line would do as the sample, and with which separator."""
    best, chosen = NO_VALUE, " "
    for separator in SEPARATORS:
        row = row_split(text, separator)[:64]
        values, filled = count(row, Kind.CLOCK), count(row, Kind.TEXT)
        grade = (ALL_VALUES if values == filled else SOME_VALUES) if values > 1 else int(len(row) > 1)
        if grade <= best or not count(row, Kind.NUMBER) or (best == SOME_VALUES and separator != " "):
            continue
        # Tabs that only line up the numbers leave empty cells, which the line above has no headings for.
        is_idle = separator == "\t" and count(row_split(above, "\t")[:64], Kind.TEXT) <= filled < len(row)
        best, chosen = grade, " " if is_idle and grade == ALL_VALUES and " " not in text else separator
    return best, chosen


class Head:
    """A sample row settles the separator and the width. A line above it that could be a damaged row counts as one."""

    def __init__(self, origin: str, text: str) -> None:
        self.header: Line | None = None
        self.units: Line | None = None
        self.is_sure = False  # whether the header names the time
        self.names: list[str] = []
        self.unit_cells: list[str] = []
        self.first_row = 0  # its line
        sample_line, self.separator = self.sample_find(origin, text)
        self.sample = row_split(sample_line.text, self.separator)
        self.kinds = [kind_of(cell) for cell in self.sample]
        self.least_width = max(column for column, kind in enumerate(self.kinds) if kind >= Kind.CLOCK) + 1
        self.lines_take(origin, itertools.takewhile(lambda line: line.number < sample_line.number, lines_read(text)))
        self.first_row = self.first_row or sample_line.number
        self.first = min(first_of(self.sample), first_of(self.names or self.sample))
        self.width = len(self.names or self.sample)
        self.headings = [self.heading_join(column) for column in range(self.width)]

    def heading_join(self, column: int) -> str:
        name, unit = cell_at(self.names, column).replace('""', '"'), cell_at(self.unit_cells, column)
        return re.sub(r"[\t\n]", " ", f"{name} {unit if unit[:1] in '([' else f'[{unit}]'}".strip())

    @staticmethod
    def sample_find(origin: str, text: str) -> tuple[Line, str]:
        """The first row of values alone. Where each row has some text, a late one, as titles can hold numbers too."""
        best, found, seen, above = ONE_VALUE, None, 0, ""
        for line in itertools.takewhile(lambda line: line.number <= MAX_TITLE_LINES + 1, lines_read(text)):
            grade, separator = (NO_VALUE, "") if line.is_comment else line_grade(line.text, above)
            seen, above = seen + (grade >= SOME_VALUES), line.text
            if grade >= best:
                best, found = grade, (line, separator)
            if best == ALL_VALUES or seen == MAX_SAMPLES:
                break
        if found:
            return found
        raise InputError(
            f"{origin}: found no row of two or more numbers in the first {MAX_TITLE_LINES} lines. Write a header such "
            "as time,gauge1 and then a row to a line"
        )

    def lines_take(self, origin: str, lines: Iterator[Line]) -> None:
        is_tecplot = False
        for line in lines:
            bare = line.text.lstrip().lower()
            if is_tecplot and (bare.startswith("zone") or "=" in bare):
                if has_word(bare, "block"):
                    raise InputError(
                        f"{origin}:{line.number}: this zone is packed in blocks. Save it as DATAPACKING=POINT"
                    )
                continue
            is_tecplot = is_tecplot or bare.startswith("variables")
            if self.headings_take(line) or line.is_comment:
                continue
            row = row_split(line.text, self.separator)
            if self.is_data(line.text, row):
                self.first_row = self.first_row or line.number
                if count(row, Kind.CLOCK) > 1 and kind_of(row[first_of(row)]) == Kind.NUMBER:
                    return  # otherwise a later header may show that it was a title, such as "Rate,100"

    def fits_sample(self, row: list[str]) -> bool:
        return max(2, self.least_width) <= len(row) <= len(self.sample) and (self.separator != " " or bool(row[0]))

    def split_at_separator(self, text: str) -> list[str]:
        """Rows with blanks between their numbers may have a header with commas."""
        for separator in SEPARATORS[:-1]:
            row = row_split(text, separator)
            if separator == self.separator:
                if len(row) > 1 and (len(row) >= self.least_width or names_time(row)):
                    return row
            elif self.fits_sample(row) and (self.separator == " " or names_time(row)):
                return row
        return []

    def split_at_blanks(self, text: str, is_prose: bool) -> list[str]:
        for parting in ["at wide gaps"] if is_prose else PARTINGS:
            if not self.fits_sample(row := headings_split(text, parting)):
                continue
            if parting == "after first":
                return row if names_time(row[:1]) and not row[1].lower().startswith("in ") else []
            if count_units(row) == len(row) if parting == "every word" else self.separator == " " or names_time(row):
                return row
        return []

    def headings_find(self, line: Line) -> list[str]:
        """A cell for each column. A sure header that fits in no way still counts, so that its rows are refused."""
        text = re.sub(r"(?i)^[ \t]*(variables|columns|fields)[ \t]*[=:]", "", line.text)
        is_prose = is_sentence(text)
        if row := self.split_at_separator(text):
            is_heading = not line.is_comment or (len(row) >= self.least_width and (not is_prose or names_time(row)))
            return row if is_heading else []
        if row := self.split_at_blanks(text, is_prose):
            return row
        if is_prose or line.is_comment or self.separator != " ":
            return []
        row = headings_split(text, "before names")
        return row if len(row) > 1 and not count(row, Kind.CLOCK) and names_time(row) else []

    def header_take(self, line: Line, row: list[str], is_sure: bool) -> None:
        self.header, self.names, self.is_sure = line, row, is_sure
        self.units, self.unit_cells, self.first_row = None, [], 0

    def headings_take(self, line: Line) -> bool:
        """Whether the line is the header or the row of units."""
        if not (row := self.headings_find(line)):
            return False
        above = None if self.first_row else self.header
        is_under_plain = above is not None and not above.is_comment
        gives_way = line.is_comment and (self.first_row or is_under_plain)
        values, units, filled = count(row, Kind.CLOCK), count_units(row), count(row, Kind.TEXT)
        # Gauges may be called 1, 2 and 3.
        may_name = kind_of(row[first_of(row)]) == Kind.TEXT and not count(row, Kind.CLOCK, Kind.CLOCK)
        if may_name and not (line.is_comment and values) and names_time(row):
            if not gives_way or not (self.is_sure or self.first_row):
                self.header_take(line, row, True)
            return True
        if values or (not units and 2 * count(row, Kind.DAMAGED, Kind.DAMAGED) >= filled):
            return False
        # Whatever stands right under a sure header is taken for units, so that unknown ones are refused.
        must_be_units = self.is_sure and is_under_plain and not line.is_comment and len(row) <= len(self.names)
        if not self.first_row and (2 * units >= filled or must_be_units if above else units == filled):
            if not self.units:
                self.units, self.unit_cells = line, row
        elif not gives_way and not (above and self.is_sure and line.is_comment):
            self.header_take(line, row, False)
        return True

    def is_caption(self, row: list[str]) -> bool:
        """Such as "Run 7" and "Rate: 100"."""
        label = row[first_of(row)]
        is_counted = self.separator == " " and len(label) > 2 and (len(row) > 2 or re.fullmatch(r"[1-9]\d*", row[-1]))
        return kind_of(label) == Kind.TEXT and bool(label[-1] in ":=" or is_counted)

    def is_data(self, text: str, row: list[str]) -> bool:
        pairs = list(itertools.zip_longest(map(kind_of, row), self.kinds, fillvalue=Kind.EMPTY))
        numbers = sum(kind >= Kind.DAMAGED and (kind != Kind.CLOCK or usual == Kind.CLOCK) for kind, usual in pairs)
        if numbers and self.is_sure and self.header and not self.header.is_comment:
            return True
        if not numbers:
            return False
        if len(row) < 2:  # a number with no separator after it may be a count
            is_cut = pairs[0][0] == Kind.CLOCK or (self.separator != " " and self.separator in text)
            return is_cut and pairs[0][1] >= Kind.CLOCK
        return (
            all(kind >= Kind.DAMAGED for kind, usual in pairs if usual >= Kind.CLOCK)
            or 2 * numbers > count(row, Kind.TEXT)
            or (self.separator != " " and kind_of(row[first_of(row)]) == Kind.NUMBER)
            or (len(row) == len(self.sample) and not self.is_caption(row))
        )

"""The lines of delimited text, their cells, and what a cell holds, as src/formats/text/row.c has them."""

import datetime
import io
import math
import re
from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import NamedTuple

from .units import unit_is_known

ERROR = r"#(?:[A-Z/0]{2,}[!?]|N(?:/[A-Z]|[AV])(?![A-Z/0]))"  # a spreadsheet's, which must not pass for a comment
COMMENT = re.compile(rf'[ \t]*("[ \t"]*)?(?:(?!{ERROR})[#%]|//)[#%/]*(?(1)[ \t"]*|[ \t]*)')
EMPTY = re.compile(r'[ \t,;|"]*|```.*|[ \t|+:]*([-=_*~])\1\1[-=_*~ \t|+:]*')
NUMBER = re.compile(r"([-+\u2212]?(?:\d+(?:\.\d*|,\d+)?|[.,]\d+)(?:[eEdD][-+]?\d+)?) *([A-Za-z\x80-\uffff].*)?", re.A)
CLOCK_START = re.compile(r"(?!.*[,;|](?!\d))\d+(?::\d|([-/.])\d\d?\1\d|([- ])[A-Za-z]{3,}\2\d)", re.ASCII)
DAMAGED = re.compile(rf"{ERROR}|[-+.,(<>~']*(?:[0-9]|(?i:nan|inf|infinity|n/?a|null|none)$)")
DATE = re.compile(r"(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[ Tt](.+?) *(?i:z|utc|gmt|([-+]\d\d):?(\d\d)?)?)?", re.ASCII)
CLOCK = re.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d))?([.,]\d+)?", re.ASCII)


class Line(NamedTuple):
    number: int
    text: str  # without a comment at its end
    is_comment: bool  # it starts with #, % or //, and `text` is what follows


def is_continued(text: str, following: str) -> bool:
    """A spreadsheet saves a heading of two lines so, and Tecplot its variables. A stray quote swallows no row."""
    if re.match(r"(?i)[ \t]*variables", text) and re.match(r'[ \t]*"(?!\d)', following):
        return True
    is_open = re.search(r'(?:^|[,;\t|])"[A-Za-z][^"]*$', text)
    return bool(is_open and re.match(r'(?![-+.\d"])[^"]*(?<![,;\t|])"', following))


def comment_remove(text: str) -> str:
    """In a row of numbers any # starts a comment, but a heading may be "Gauge #2"."""
    start = "#" if re.match(r'[-+. \t"]*\d', text) else r"(?<=\s)#(?![\d,;\t|])"
    marks = re.finditer(rf'"[^"]*"?|(?!{ERROR})({start})', text)
    return text[: next((mark.start() for mark in marks if mark[1]), None)]


def lines_read(text: str) -> Iterator[Line]:
    """Those that have more than blanks and separators, and are no rule of dashes."""
    source = io.StringIO(text, newline=None)
    following, next_number = source.readline(), 1
    while following:
        line, number = following.rstrip("\n"), next_number
        following, next_number = source.readline(), next_number + 1
        while '"' in line and next_number - number <= 64 and is_continued(line, following):
            line += "\n" + following.rstrip("\n")
            following, next_number = source.readline(), next_number + 1
        if comment := COMMENT.match(line):
            line = line[comment.end() :]
        if not EMPTY.fullmatch(line := comment_remove(line) if "#" in line else line):
            yield Line(number, line, bool(comment))


def cell_trim(cell: str) -> str:
    while len(cell := cell.strip(" \t\n\v\f\xa0")) > 1 and cell[0] == cell[-1] == '"':
        cell = cell[1:-1]
    return cell


def row_split(text: str, separator: str) -> list[str]:
    """Up to the last cell that is not empty. The separator " " is any run of blanks."""
    if separator == " ":
        parts = re.findall(r'(?=\S)(?:"[^"]*")*\S*', text, re.ASCII)
    elif '"' in text:  # only a quote that starts a cell counts, as any other may mean inches
        parts = re.findall(rf'(?:^|[{separator}])( *(?:"[^"]*")*[^{separator}]*)', " " + text)
    else:
        parts = text.split(separator)
    cells = [cell_trim(part) for part in parts]
    while cells and not cells[-1]:
        cells.pop()
    return cells


# Whether a word starts a new heading, from the word before, the blanks between and the headings so far.
Parting = Callable[[str, str, str, int], bool]
PARTINGS: dict[str, Parting] = {
    "before names": lambda before, _, word, __: (
        before[-1] in ")]" or not (word[0] in "([" or {before.lower(), word.lower()} & {"in", "/"})
    ),
    "at wide gaps": lambda _, gap, __, ___: gap != " ",
    "after brackets": lambda before, *_: before[-1] in ")]",
    "after units": lambda before, _, word, __: (
        word[0] not in "([" and not unit_is_known(word) and (before[-1] in ")]" or unit_is_known(before))
    ),
    "every word": lambda *_: True,
    "after first": lambda _, __, word, count: count == 1 and word[0] not in "([",
}
WORD = re.compile(r'(\s*)((?:"[^"]*")+\S*|(?:[(\[](?:[(\[][^)\]]*[)\]]|[^)\]])*[)\]]?|\S)+)', re.ASCII)


def headings_split(text: str, parting: str) -> list[str]:
    """At blanks, of which a heading may have some itself."""
    headings: list[str] = []
    before = ""
    for gap, word in WORD.findall(text):
        if not headings or PARTINGS[parting](before, gap, word, len(headings)):
            headings.append(word)
        else:
            headings[-1] += gap + word
        before = word
    return [cell_trim(heading) for heading in headings]


class Kind(IntEnum):
    EMPTY = 0
    TEXT = 1
    DAMAGED = 2  # starts as a number does, or stands for a missing one
    CLOCK = 3  # a date or a time of day, in any form
    NUMBER = 4  # with a known unit, or none


TO_FLOAT = str.maketrans(",dD\N{MINUS SIGN}", ".ee-")


def number_read(cell: str) -> tuple[float, str, str] | None:
    """The finite number, its text, and whatever follows it."""
    parts = NUMBER.fullmatch(cell)
    if parts and math.isfinite(value := float(parts[1].translate(TO_FLOAT))):
        return value, parts[1], parts[2] or ""
    return None


def kind_of(cell: str) -> Kind:
    if (number := number_read(cell)) and (not number[2] or unit_is_known(number[2])):
        return Kind.NUMBER
    if CLOCK_START.match(cell):
        return Kind.CLOCK
    return Kind.DAMAGED if DAMAGED.match(cell) else Kind.TEXT if cell else Kind.EMPTY


def clock_read(cell: str, last_part: int) -> tuple[bool, int, float] | None:
    """Whether it has a date, and the whole seconds and the rest. The 30 of a bare 10:30 is `last_part` seconds each."""
    date = DATE.fullmatch(cell)
    if not (clock := CLOCK.fullmatch((date[4] or "0:00") if date else cell)):
        return None
    last_part = 60 if date or clock[3] else last_part
    if not last_part or (clock[4] and not clock[3] and last_part > 1):
        return None
    whole = (60 * int(clock[1]) + int(clock[2])) * last_part + int(clock[3] or 0)
    if date:
        try:
            whole += 86400 * datetime.date(int(date[1]), int(date[2]), int(date[3])).toordinal()
        except ValueError:
            return None
        zone = date[5] or "+0"
        whole -= 3600 * int(zone) + 60 * int(zone[0] + (date[6] or "0"))
    return bool(date), whole, float((clock[4] or "0").replace(",", "."))

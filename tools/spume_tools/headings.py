"""A column's heading, as a name and a unit: "Q (l/s)", "time_h" or "level in cm". In C: src/formats/text/heading.c."""

import functools
import re
from dataclasses import replace
from enum import IntEnum

from .units import SPEED, TIME, Quantity, Unit, Verdict, text_plain, unit_read

JOINTS = " _/,.:-"
BRACKETS = re.compile(r"[(\[{<]((?:[^()\[\]{}<>]|[(\[{<][^()\[\]{}<>]*[)\]}>])*)[)\]}>]?")
WORD_START = re.compile(r"(?:^|(?<=[ _/,.:-]))[A-Za-z]|(?<=.[a-z]{3})[A-Z]")
NUMBER_AT_END = r"(?<![A-Za-z\d.,:-])[\d.,:-]*\d[ _]*$"  # "G1" is no number
PLACE_AT_END = re.compile(rf"(?:[=@]|.[ _/,.:-][Aa][Tt])[ _]*{NUMBER_AT_END}")  # "at 50" and "x = 50"
EVERYDAY_WORDS = "day|second|minute|hour|foot|yard|g"  # units that are also words of a sentence
REMARKS = (  # what brackets often hold in place of a unit
    "-*|t|units?|upstream|downstream|inlet|outlet|inflow|outflow|measured|observed|recorded|predicted|computed|"
    "simulated|filtered|smoothed|mean|gauge|lab|[xyz] *=.*"
)


def has_word(text: str, words: str) -> bool:
    return not set(re.findall("[a-z]+", text.lower())).isdisjoint(words.split())


def name_trim(name: str) -> str:
    return re.sub("(?i)(?<=.)[ _]in$", "", name.strip(JOINTS))


def brackets_read(text: str, quantity: Quantity) -> tuple[str, Unit]:
    """The likeliest unit among them, and what is before them: "(t)" is no part of a name, but "(2)" is."""
    groups = [group for group in BRACKETS.finditer(text) if not group[1].strip().isdecimal()]
    best = Unit()
    for group in groups:
        if re.fullmatch(f"(?i){REMARKS}", group[1].strip()):
            continue
        unit = unit_read(re.sub("(?i)^in ", "", group[1].strip()), quantity)
        if unit.verdict == best.verdict == Verdict.FITS and not unit.is_sized_as(best.size):
            best = Unit(unit.text, Verdict.DOUBTFUL)
        elif unit.verdict >= best.verdict:
            best = unit
    return text[: groups[0].start() if groups else None].strip(JOINTS), best


def is_wordlike(text: str) -> bool:
    """Whether a unit could as well be part of a name, as in "Q_in", "x_min", "u_bar" and "level_h"."""
    return bool(re.fullmatch("(?i)[^m]|in|bar", text)) or unit_read(text, (TIME,)).verdict == Verdict.FITS


def may_end_phrase(before: str, text: str) -> bool:
    """Whether the unit at the end of a heading may belong to a phrase, as in "depth 40 cm" and "time of day"."""
    if before.endswith(" ") and re.search(NUMBER_AT_END, before):
        return True
    word = re.search("([a-z]+)(.)$", before.lower())
    if not word or not re.fullmatch(EVERYDAY_WORDS, text.lower()):
        return False
    return word[1] == "of" or (word[2] == " " and word[1] not in ("in", "t", "time"))


def ending_read(text: str, quantity: Quantity) -> tuple[str, Unit] | None:
    """The longest end of the text that is a unit."""
    for start in WORD_START.finditer(text):
        before, unit = text[: start.start()], unit_read(text[start.start() :], quantity)
        is_preposition = re.match("(?i)in[ _]", unit.text) and not (unit.verdict == Verdict.FITS and SPEED in quantity)
        is_other = unit.verdict == Verdict.UNSUITABLE and (len(text) == 1 or is_wordlike(unit.text))
        if unit.verdict == Verdict.UNKNOWN or is_preposition or is_other or PLACE_AT_END.search(before):
            continue
        if re.search(NUMBER_AT_END, before) and has_word(unit.text, "from after"):  # "50 cm from the gate"
            continue
        is_phrase = may_end_phrase(before, unit.text)
        if is_phrase and re.fullmatch("(?i)second|yr|years?", unit.text):
            continue
        is_inch_or_inlet = unit.text.lower() == "in" and not re.search("(?i).in $", before)
        if is_inch_or_inlet or ((len(text) == 1 or is_phrase) and not unit.is_sized_as(1)):
            unit = Unit(unit.text, Verdict.DOUBTFUL)
        return name_trim(before) or name_trim(text), unit
    return None


def middle_read(text: str, quantity: Quantity) -> tuple[str, Unit] | None:
    """As in "level_cm_gauge" and "hours since start"."""
    ends = [joint.start() for joint in re.finditer("[ _,]", text)]
    for start in (word.start() for word in WORD_START.finditer(text)):
        for part in (text[start:end] for end in reversed(ends) if end > max(start, 1)):
            if part.lower() == "second" or (part.lower() == "km" and re.match(r".\d", text[start + 2 :])):
                continue
            unit = unit_read(part, quantity)
            if unit.verdict == Verdict.FITS and not has_word(part, "in") and not re.search(NUMBER_AT_END, text[:start]):
                words = f"(?i).|bar|us|{EVERYDAY_WORDS}" + ("" if start else "|ft|min")
                is_sure = unit.is_sized_as(1) or not re.fullmatch(words, part)
                return name_trim(text), unit if is_sure else Unit(part, Verdict.DOUBTFUL)
    return None


def unknown_read(text: str, quantity: Quantity) -> tuple[str, Unit] | None:
    """What follows a slash is a unit, known or not, and so is a plural after "in": "in fathoms", but not "in tank"."""
    parts = re.fullmatch("(.*?)/ *(.*)", text) or re.fullmatch("(?i)(.+) in ([^ ]*s)", text)
    if not parts or has_word(text, "date") or re.search("(?i)[ud]/s", text):
        return None
    is_other = unit_read(parts[2], quantity).verdict == Verdict.UNSUITABLE
    return name_trim(parts[1]), Unit(parts[2], Verdict.UNSUITABLE if is_other else Verdict.UNKNOWN)


def heading_read(heading: str, quantity: Quantity) -> tuple[str, Unit]:
    """Only the quantity tells a unit from the end of a name: "time_min" has one, and "x_min" has none."""
    words, unit = brackets_read(text_plain(heading), quantity)
    ending = ending_read(words, quantity)
    if unit.verdict == Verdict.UNSTATED:
        return ending or middle_read(words, quantity) or unknown_read(words, quantity) or (name_trim(words), unit)
    # Brackets settle any doubt, but for a plain contradiction such as "x_mm" over a row of units that says "m".
    if not ending or ending[1].verdict != Verdict.FITS or not words.endswith(f"_{ending[1].text}"):
        return name_trim(words), unit
    if unit.verdict == Verdict.FITS and not unit.is_sized_as(ending[1].size):
        unit = replace(ending[1], verdict=Verdict.DOUBTFUL, size=1)
    return ending[0], unit


class TimeRank(IntEnum):
    """How surely a heading is that of the time."""

    NOT = 0
    HINTED = 1
    BY_UNIT = 2
    IN_NAME = 3
    AS_T = 4
    NAMED = 5


@functools.cache
def time_rank(heading: str) -> TimeRank:
    name, unit = heading_read(heading, (TIME,))
    if re.fullmatch("times?|elapsedtime|zeit|temps|tiempo|tempo|tijd|tid", re.sub(f"[{JOINTS}]", "", name.lower())):
        return TimeRank.NAMED
    if name == "t" or (name == "T" and unit.verdict == Verdict.FITS):
        return TimeRank.AS_T
    if name == "T":  # or else a temperature
        return TimeRank.IN_NAME if unit.verdict == Verdict.UNSTATED else TimeRank.NOT
    if has_word(name, "time elapsed") and not has_word(name, "against history index over series step versus vs"):
        return TimeRank.IN_NAME
    if unit.verdict == Verdict.FITS:
        return TimeRank.BY_UNIT
    return TimeRank.HINTED if has_word(name, "date datetime timestamp") else TimeRank.NOT


def title_unit(title: str, quantity: Quantity, is_all_units: bool) -> str:
    """A unit of the quantity, not SI, that a title states: "Levels in cm", but not "Depth 40 cm"."""
    text = text_plain(title)
    lists_units = is_all_units or has_word(text, "unit units")
    if TIME in quantity and not lists_units and not has_word(text, "t time times"):
        return ""
    skipped = 0
    for word in re.finditer(r'(?:^|(?<=[ (\[_/:=,;"]))(?=([A-Za-z][^ ,;:=)\]"]*)(.*))', text):
        before, unit = text[: word.start()], unit_read(word[1].rstrip("."), quantity)
        is_plain = re.fullmatch("(?i)cm|mm|hours|hrs|minutes", unit.text)
        is_marked = (is_plain or lists_units or re.search("(?i)([_/]| in )$", before)) and unit.text.lower() != "in"
        has_own_value = re.search(NUMBER_AT_END, before) or re.match(r'[.)\]:=,; "-]*\d', word[2])
        if word.start() < skipped or has_own_value or not (is_marked or before.endswith(("(", "["))):
            continue
        if unit.verdict == Verdict.FITS and not unit.is_sized_as(1):
            return unit.text
        skipped = word.end(1) if unit.verdict == Verdict.FITS else skipped
    return ""

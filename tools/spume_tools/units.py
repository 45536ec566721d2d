"""Units as engineers write them, such as "l/s", "m^3 s^-1" and "m AOD". src/formats/text/unit.c is the same in C."""

import math
import re
from dataclasses import dataclass
from enum import IntEnum

# A digit in base 64 for each dimension, so that a product of units adds them.
LENGTH, TIME, MASS, ANGLE, NO_SIZE = (64**place for place in range(5))
VOLUME = 3 * LENGTH
SPEED, DISCHARGE = LENGTH - TIME, VOLUME - TIME
ACCELERATION = SPEED - TIME
FORCE = MASS + ACCELERATION
PRESSURE, ENERGY = FORCE - 2 * LENGTH, FORCE + LENGTH
POWER = ENERGY - TIME

# Those that some table or series holds. Any other product, such as the "min Pa" of "p_min_Pa", is no unit.
DIMENSIONS = {LENGTH, TIME, ANGLE, ANGLE - TIME, SPEED, ACCELERATION, PRESSURE, ENERGY, NO_SIZE} | {
    whole - width for whole in (VOLUME, MASS, FORCE, DISCHARGE) for width in (0, LENGTH)
}

Quantity = tuple[int, ...]  # the dimensions that fit it

SIZES: dict[int, dict[str, float]] = {
    TIME: {
        "s sec secs second seconds": 1,
        "ms msec millisecond milliseconds": 1e-3,
        "us usec microsecond microseconds": 1e-6,
        "min mins minute minutes minuten minutos": 60,
        "h hr hrs hour hours stunden heures horas": 3600,
        "d day days": 86400,
    },
    LENGTH: {
        "m metre metres meter meters": 1,
        "dm": 0.1,
        "cm centimetre centimetres centimeter centimeters": 0.01,
        "mm millimetre millimetres millimeter millimeters": 1e-3,
        "um micron microns": 1e-6,
        "km kilometre kilometres kilometer kilometers": 1e3,
        "Mm": 1e6,
        "ft foot feet": 0.3048,
        "in inch inches": 0.0254,
        "yd yard yards": 0.9144,
    },
    VOLUME: {"l lit ltr litre litres liter liters": 1e-3, "ml": 1e-6, "ML Ml": 1e3},
    DISCHARGE: {
        "cms cumec cumecs": 1,
        "cfs cusec cusecs": 0.3048**3,
        "lps": 1e-3,
        "lpm": 1e-3 / 60,
        "lph": 1e-3 / 3600,
        "cmh": 1 / 3600,
        "mld": 1e3 / 86400,
        "cfm": 0.3048**3 / 60,
        "kcfs": 1e3 * 0.3048**3,
    },
    SPEED: {"mps": 1, "fps": 0.3048, "kph kmh": 1 / 3.6, "mph": 0.44704, "kt kts knot knots": 1852 / 3600},
    ACCELERATION: {"g": 9.80665},
    ANGLE: {"deg degs degree degrees": 1, "rad rads radian radians": 180 / math.pi, "mrad": 0.18 / math.pi},
    PRESSURE: {
        "mPa": 1e-3,
        "pa pascal pascals": 1,
        "hpa mbar": 100,
        "kpa": 1e3,
        "dbar": 1e4,
        "bar barg": 1e5,
        "mpa": 1e6,
        "atm": 101325,
        "psi psig": 6894.757293168362,
        "mwc": 9806.65,
        "cmwc": 98.0665,
        "mmwc": 9.80665,
    },
    FORCE: {"mN": 1e-3, "n": 1, "kn": 1e3, "mn": 1e6},
    ENERGY: {"j nm": 1, "kj knm": 1e3},
    POWER: {"W": 1, "kW": 1e3, "MW": 1e6},
    MASS: {"kg": 1},
    NO_SIZE: {
        "v mv volt volts ma counts px pixels percent hz rpm": 1,
        "gal gallons gpm mgd week weeks month months yr year years": 1,
    },
}
# Letter case matters only for the names that have a capital.
SYMBOLS = {name: (kind, size) for kind in SIZES for names, size in SIZES[kind].items() for name in names.split()}

DATUM = (
    "above|aod|odn?|a?cd|asl|a?msl|lat|nap|taw|ahd|ngf|nn|nhn|navd|ngvd|mllw|swl|datum|mwl|m[lh]ws?|chart|rel|relative"
)
FACTOR = re.compile(r"[ _.*+(){}$-]*(/|[a-z]+|.|$)(?:(?<=[a-z])[\^*{($]*(-?\d))?", re.IGNORECASE | re.ASCII)
SPELLINGS = {
    "1": "\N{SUPERSCRIPT ONE}",
    "2": "\N{SUPERSCRIPT TWO}",
    "3": "\N{SUPERSCRIPT THREE}",
    "-": "\u207b\u2212\u2013",
    "u": "\xb5\u03bc",
    "l": "\u2113",
    " deg": "\xb0\xba",
    " ": "\xb7\u22c5\xa0\u202f\u2009\t\n\v\f\r",
    "(": "\uff08",
    ")": "\uff09",
    "[": "\uff3b\u3010",
    "]": "\uff3d\u3011",
    "/": "\uff0f",
}
PLAIN = {ord(letter): plain for plain, letters in SPELLINGS.items() for letter in letters}


class Verdict(IntEnum):
    UNSTATED = 0
    UNKNOWN = 1
    UNSUITABLE = 2  # that of another quantity
    FITS = 3
    DOUBTFUL = 4  # in a heading that can be read in two ways


@dataclass(frozen=True)
class Unit:
    text: str = ""
    verdict: Verdict = Verdict.UNSTATED
    size: float = 1  # in SI units or degrees, if it fits

    def is_sized_as(self, size: float) -> bool:
        return math.isclose(self.size, size, rel_tol=1e-12)


def text_plain(text: str) -> str:
    """With the ASCII for superscripts, degree signs, full-width brackets and the like. A long text keeps its end."""
    return text[-150:].translate(PLAIN)


def symbol_find(name: str) -> tuple[int, float] | None:
    return SYMBOLS.get(name) or SYMBOLS.get(name.lower())


def product_read(text: str, splits: bool) -> tuple[int, float]:
    """The dimension, or 0 for a fault, and the size. With `splits`, "ms" is read as in "ms-1"."""
    dimension, size, count, prefix, divides = 0, 1.0, 0, 1, False
    for name, digit in FACTOR.findall(text):
        word = name.lower()
        if word in ("", "/", "per", "cubic", "cu") and not digit:
            divides, prefix = divides or word in ("/", "per"), 3 if word.startswith("cu") else prefix
            continue
        if re.fullmatch({LENGTH: DATUM, TIME: "since|after|from"}.get(dimension, "width"), word):
            break
        if text.startswith(name) and re.fullmatch(f"m({DATUM})", word):
            return LENGTH, 1
        factors = [(name, prefix * int(digit or 1))]
        if splits and word.endswith("s") and symbol_find(name[:-1]):
            factors = [(name[:-1], 1), ("s", factors[0][1])]
        for part, power in factors:
            count += 1
            if not (symbol := symbol_find(part)) or count > 4 or digit not in ("", "2", "3", "-1", "-2", "-3"):
                return 0, 1
            # No quantity is multiplied by a time, so the s of "m3 s" and "m_s" divides.
            divides = divides or (symbol[0] == TIME and count > 1 and power > 0)
            dimension += (-power if divides else power) * symbol[0]
            size *= symbol[1] ** (-power if divides else power)
        prefix = 1
    return dimension, size


def unit_read(text: str, quantity: Quantity) -> Unit:
    if len(text) > 40:
        return Unit(text, Verdict.UNKNOWN)
    plain = re.sub("(?i)[ _]?h2o", "wc", text_plain(text), count=1)
    readings = [product_read(plain, splits) for splits in (False, True)]
    for dimension, size in readings:
        if dimension in quantity:
            return Unit(text, Verdict.FITS, size)
    return Unit(text, Verdict.UNSUITABLE if readings[0][0] in DIMENSIONS else Verdict.UNKNOWN)


def unit_is_known(text: str) -> bool:
    return unit_read(text, (TIME,)).verdict != Verdict.UNKNOWN

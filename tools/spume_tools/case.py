"""Reads the resolved case of a run."""

import json
import re
from pathlib import Path
from typing import Any

from .program import InputError

JSON_HEADING = b'{\n  "written_by": "spume",'  # a case.json that starts otherwise is the user's own file
NEEDED_KEYS = ("name", "dimensions", "deltap", "time", "fluids", "geometry", "probes", "output")

# A string, a key, or a mark that JSON spells otherwise.
NOT_JSON = re.compile(r'("(?:[^"\\]|\\.)*")|(\w+) =|;\s*}|#.*|[;()]')


def respell(match: re.Match[str]) -> str:
    if match[1]:
        return re.sub(r"\\.", lambda escape: r"\u00" if escape[0] == r"\x" else escape[0], match[1])
    if match[2]:
        return f'"{match[2]}":'
    return "" if match[0][0] == "#" else {";": ",", "(": "[", ")": "]"}.get(match[0], "}")


def json_of_first_release(text: str) -> str:
    """Its runs wrote no case.json, and these tools must open them on a machine that has no `spume` to ask."""
    return NOT_JSON.sub(respell, f"{{{text}}}")


def case_read(case_path: Path) -> dict[str, Any]:
    """`case_path` is the run's resolved case file."""
    beside = (case_path.with_name(name) for name in ("case.resolved.json", "case.json"))
    path = next((path for path in beside if path.is_file() and path.read_bytes().startswith(JSON_HEADING)), case_path)
    text = path.read_bytes().decode(errors="replace")
    try:
        case = dict(json.loads(json_of_first_release(text) if path == case_path else text))
        if missing := [key for key in NEEDED_KEYS if key not in case]:
            raise ValueError(f"it has no {missing[0]}")
    except ValueError as error:
        raise InputError(f"{path} is not as the run wrote it ({error}). Restore it") from error
    return case

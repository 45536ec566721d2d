"""What tools/validate makes of its list of known misses, with mock cases that run nothing."""

import runpy

import harness
import pytest
from lib.runs import RunError
from lib.validation import known_misses, report
from lib.validation.registry import CASES
from lib.validation.study import Case, Figure, Result

PERIOD = "period, against linear theory (%)"


@pytest.fixture
def validate(tmp_path, monkeypatch, capsys):
    """Takes each case's figures, or None for a run that fails. Gives whether it passes, and the findings."""
    main = runpy.run_path(str(harness.ROOT / "tools/validate"))["main"]
    monkeypatch.setattr(known_misses, "PATH", tmp_path / "known.csv")
    known_misses.PATH.write_text(f'case,figure,reason\nseiche,"{PERIOD}",It is short.\nsloshing,peak,It is low.\n')
    for writer in ("write_record", "write_plot"):
        monkeypatch.setattr(report, writer, lambda *_: None)

    def mock_case(figures, second):
        def measure(study):
            found = second if study.kind == "second" else figures
            if found is None:
                raise RunError("it failed")
            return Result(found)

        return Case(measure, 0.1, 0.2, 0.4)

    def call(*options, second=(), **cases):
        for name, figures in cases.items():
            monkeypatch.setitem(CASES, name, mock_case(figures, second))
        passes = main([f"--dir={tmp_path}", *(f"--case={name}" for name in cases), *options])
        return passes, [line for line in capsys.readouterr().out.splitlines() if ": " in line]

    return call


@pytest.mark.parametrize(
    ("figures", "passes", "starts"),
    [
        ([Figure(PERIOD, -5, 3), Figure("slope", 1, 5)], True, [f"Known miss: seiche: {PERIOD}. It is short."]),
        ([Figure(PERIOD, -5, 3), Figure("slope", 6, 5)], False, ["Known miss", "NEW MISS: seiche: slope."]),
        ([Figure(PERIOD, -5, 3), Figure("slope", float("nan"), 5)], False, ["Known miss", "NEW MISS"]),
        ([Figure(PERIOD, -2, 3)], False, [f"MENDED: seiche: {PERIOD}. Remove it from"]),
        ([Figure(PERIOD, None, 3)], True, []),
        ([Figure(PERIOD, -5)], False, ["NO SUCH LIMIT"]),
        ([Figure("slope", 1, 5)], False, ["NO SUCH LIMIT"]),
        (None, False, []),
    ],
    ids=["known", "new", "nan", "mended", "skipped", "unlimited", "renamed", "failed"],
)
def test_only_the_listed_misses_of_the_cases_that_ran_pass(validate, figures, passes, starts):
    found, lines = validate(seiche=figures, drop=[Figure("axis", 1, 2)])
    assert found == passes
    assert len(lines) == len(starts)
    assert all(map(str.startswith, lines, starts)), lines


def test_a_miss_is_known_for_its_own_case_alone(validate):
    assert validate(drop=[Figure(PERIOD, -5, 3)]) == (False, [f"NEW MISS: drop: {PERIOD}."])


def test_the_list_does_not_apply_to_coarse_runs(validate):
    assert validate("--coarse", seiche=[Figure(PERIOD, -2, 3)]) == (True, [])
    assert not validate("--coarse", seiche=[Figure(PERIOD, -5, 3)])[0]


def test_the_second_spacing_is_shown_but_not_judged(validate):
    figures = [Figure("axis", 1, 2), Figure("momentum", 0, 1)]
    assert validate(drop=figures, second=[Figure("axis", 7, 2)]) == (True, [])
    assert report.table_rows("drop", figures) == [
        ["drop", "axis", "0.1", "1", "2", "ok", "0.2", "7"],
        ["drop", "momentum", "0.1", "0", "1", "ok", "", ""],
    ]


def test_a_run_that_fails_at_the_second_spacing_fails_the_validation(validate):
    assert validate(drop=[Figure("axis", 3, 2)], second=None) == (False, ["NEW MISS: drop: axis."])
    assert not validate(drop=[Figure("axis", 1, 2)], second=None)[0]
    assert validate("--one-spacing", drop=[Figure("axis", 1, 2)], second=None)[0]


@pytest.mark.parametrize(
    ("limit", "text", "within", "outside"),
    [
        ((0.4, 2.5), "0.4 to 2.5", 1, [0.3, 3]),
        ((0.87, None), "at least 0.87", 9, [-1]),
        ((None, 0), "at most 0", -9, [1]),
    ],
)
def test_a_limit_may_be_a_range(limit, text, within, outside):
    assert report.limit_text(limit) == text
    assert Figure("", within, limit).verdict == "ok"
    assert {Figure("", value, limit).verdict for value in [*outside, float("nan")]} == {"MISSED"}


def test_each_listed_miss_has_a_case_and_a_reason():
    listed = known_misses.read()
    assert {case for case, _ in listed} <= set(CASES)
    assert all(listed.values())

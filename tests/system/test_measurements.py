"""The files that spume-report --measured reads."""

import numpy as np
import pytest
from spume_tools import sheet
from spume_tools.measured import measurements_read
from spume_tools.program import InputError
from spume_tools.series import Column

pytestmark = pytest.mark.slow

GAUGE, PRESSURE = Column("gauges", "Höhe 1"), Column("probes", "P1.p")


def read(folder, content):
    path = folder / "lab.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return measurements_read(path, [GAUGE, PRESSURE, Column("probes", "P1.vx")])


@pytest.mark.parametrize(
    "content",
    [
        "time,Höhe 1,P1.p\n0,0.25,-1500\n0.5,0.125,20\n",
        "\ufeffTIME, HÖHE 1 , p1.P\r\n\r\n0.5, 0.125, +2e1\r\n,,\r\n0, .25, \N{MINUS SIGN}1500",
        "time\tHöhe 1\tP1\r\n0\t0,25\t-1500\r\n0,5\t0,125\t20\r\n".encode("utf-16"),
        "sep=;\nTime; run 3\n;Höhe 1 [mm];t (ms);P1 (kPa);\n;250;0;-1,5;\n;125;500;0,02;\n;1;Mean;1;\n",
        'time,höhe_1,P1\ns,cm,mbar\n0,25,-15\n"0,25",,NaN\n"0,5","12,5","0,2"\n',
        "# flume 2\n# t_s  Höhe_1_m  P1 (Pa)\n  0   0.25  -1500\n  0.5 0.125    20\n",
    ],
)
def test_saved_in_any_way_it_gives_the_same_values(tmp_path, content):
    curves = read(tmp_path, content).curves
    assert set(curves) == {GAUGE, PRESSURE}
    np.testing.assert_allclose([curves[GAUGE].times, curves[GAUGE].values], [[0, 0.5], [0.25, 0.125]])
    np.testing.assert_allclose([curves[PRESSURE].times, curves[PRESSURE].values], [[0, 0.5], [-1500, 20]])


def test_a_series_may_have_a_name_that_looks_like_a_unit(tmp_path):
    columns = [Column("gauges", "wg_cm"), Column("gauges", "wg (north)"), Column("forces", "pier.fx")]
    (tmp_path / "lab.csv").write_text("t,wg_cm,wg (north) [ft],pier.fx in kN/m\n0,2,2,2\n")
    curves = measurements_read(tmp_path / "lab.csv", columns).curves
    assert [curves[column].values[0] for column in columns] == pytest.approx([2, 0.6096, 2000])


def test_columns_that_are_not_plotted_are_named(tmp_path):
    found = read(tmp_path, "t,remark,Höhe 1 (V),P1,P1.p,P1.vx\nn/a,,1,1,1,1\n0,wet,1,2,3,\n")
    assert set(found.curves) == {PRESSURE}
    endings = ["name: remark.", "for Höhe 1: Höhe 1 (V).", "repeats a column: P1.p.", "no values: P1.vx.", "line 2)."]
    assert all(note.endswith(ending) for note, ending in zip(found.notes, endings, strict=True))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "found no row"),
        ("0,1\n1,2\n", 'no column headed "time"'),
        ("time;P1\n0;1,234\n", ':2: the comma in "1,234" may mark decimals or thousands'),
        ("time;P1\n0,5;1.234\n", ':2: with "1.234", the numbers hold both points and commas'),
        ("time,P1\n0,1\n0,5,1,25\n", ":3: the row has 4 cells"),
        ("time,P1\n0,1\n1,2 mm\n", ':3: the unit "mm" of "2 mm" is not that of'),
        ("time (weeks),P1\n0,1\n", "Use s, ms, min, h or d"),
        ("t,P1,t,Höhe 1\n0,1,0,1\n", "several columns of times"),
        (b"PK\x03\x04", "workbook"),
        ("time,P1\n" + "0,1\n" * 300, "larger than"),
    ],
)
def test_what_is_unclear_is_refused(tmp_path, monkeypatch, content, message):
    monkeypatch.setattr(sheet, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_a_record_outside_the_runs_is_reported_and_can_be_shifted(tmp_path):
    (path := tmp_path / "lab.csv").write_text("t (min),P1\n1,5\n1.5,6\n")
    assert "Give --time-shift=-60 to" in measurements_read(path, [PRESSURE], end=40).notes[0]
    shifted = measurements_read(path, [PRESSURE], shift=-60, end=40)
    assert list(shifted.curves[PRESSURE].times) == [0, 30] and shifted.notes == []

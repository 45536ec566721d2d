"""tools/check-includes, on small trees."""

import subprocess

import pytest
from harness import ROOT

SHARED = {"base/all.h": "int a(void);\nint b(void);\nextern int LIMITS[2];\ntypedef struct { int (*a)(void); } table;"}
A_CALLS_B = '#include "base/all.h"\nint a(void) { return b(); }'


def faults_of(root, files, *options):
    for name, text in files.items():
        (root / "src" / name).parent.mkdir(parents=True, exist_ok=True)
        (root / "src" / name).write_text(text + "\n")
    done = subprocess.run([ROOT / "tools/check-includes", root, *options], capture_output=True, text=True, check=False)
    assert done.returncode == bool(done.stderr)
    return done.stderr


def test_a_source_and_its_header_are_one_unit(tmp_path):
    files = {"base/a.h": "", "base/a.c": '#include "base/a.h"\n#include "base/b.h"', "base/b.h": ""}
    assert faults_of(tmp_path, files) == ""
    assert faults_of(tmp_path, {"base/b.c": '#include "base/a.h"'}).splitlines() == [
        "a cycle of 2: base/a base/b",
        "  base/a.c includes base/b.h",
        "  base/b.c includes base/a.h",
    ]


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("int b(void) { return a(); }", "a"),
        ("int b(void) { return LIMITS[0]; }", "LIMITS"),
        ("static const table rows[] = {{a}};\nint b(void) { return 0; }", "a"),
        ("#define CALL a()\nint b(void) { return CALL; }", "a"),
    ],
)
def test_a_shared_header_does_not_hide_a_cycle(tmp_path, code, name):
    files = {"base/a.c": A_CALLS_B + "\nint LIMITS[2] = {1, 2};", "base/b.c": '#include "base/all.h"\n' + code}
    assert f"base/b.c uses {name} of base/a.c" in faults_of(tmp_path, SHARED | files)


@pytest.mark.parametrize("body", ["return one->a() + other.a();", 'return *"a()"; /* a() */'])
def test_callbacks_comments_and_strings_are_no_edges(tmp_path, body):
    code = f'#include "base/all.h"\nstatic table *one, other;\nint b(void) {{ {body} }}'
    assert faults_of(tmp_path, SHARED | {"base/a.c": A_CALLS_B, "base/b.c": code}) == ""


def test_a_subfolder_has_the_level_of_its_parent_but_the_backends_stay_apart(tmp_path):
    files = {
        "base/deep/low.h": '#include "geometry/mesh/high.h"',
        "base/deep/other.h": "",
        "geometry/mesh/high.h": '#include "base/deep/other.h"',
        "backend/cuda/gpu.h": "",
        "backend/cpu/host.c": '#include "backend/cuda/gpu.h"',
        "elsewhere/lost.c": "",
    }
    assert faults_of(tmp_path, files).splitlines() == [
        "backend/cpu/host.c:1: backend/cpu/ may not include backend/cuda/gpu.h",
        "base/deep/low.h:1: base/ may not include geometry/mesh/high.h",
        "elsewhere/lost.c: its folder is not in the level table",
    ]
    assert faults_of(tmp_path, {}, "--cycles") == ""

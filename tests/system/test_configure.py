"""What CMake says of the toolchain that it finds. tools/toolchains builds with other ones."""

import os
import re
import shutil
from pathlib import Path

import harness
import pytest

pytestmark = pytest.mark.slow

NVCC = shutil.which(os.environ.get("CUDACXX", "nvcc"))


def configure(build, *options, status=0, **variables):
    """With no nvcc, unless it is given. Returns what CMake prints, on one line."""
    folders = [folder for folder in os.environ["PATH"].split(":") if not (Path(folder) / "nvcc").exists()]
    if not shutil.which("cc", path=":".join(folders)):
        pytest.skip("nvcc lies beside the C compiler, and cannot be hidden")
    line = ["env", "-u", "CUDAARCHS", "-u", "CUDA_PATH", shutil.which("cmake"), "-S", harness.ROOT, "-B", build]
    settings = {"PATH": ":".join(folders), "CUDACXX": "", **variables}
    done = harness.call(*line, "-DSPUME_TESTS=OFF", *options, env=settings, status=status)
    return " ".join((done.stdout + done.stderr).split())


def false_nvcc(folder, release):
    path = folder / "nvcc"
    path.write_text(f"#!/bin/sh\necho 'Cuda compilation tools, release {release}'\n")
    path.chmod(0o755)
    return path


def test_an_nvcc_that_appears_later_is_found(tmp_path):
    build = tmp_path / "build"
    assert "This build has no CUDA and runs on CPUs alone, as nvcc was not found" in configure(build)
    assert "CMake cannot compile with" in configure(build, CUDACXX=false_nvcc(tmp_path, "13.0"))
    if not NVCC:
        pytest.skip("there is no nvcc to find")
    found = r"This build has CUDA (12[\d.]+, for the architectures 60 70|13[\d.]+, for the architectures 75) 80 90"
    assert re.search(found, configure(build, CUDACXX=NVCC))


def test_an_old_cuda_is_refused(tmp_path):
    printed = configure(tmp_path / "build", f"-DCMAKE_CUDA_COMPILER={false_nvcc(tmp_path, '11.8')}", status=1)
    assert "is from CUDA 11.8, and Spume needs CUDA 12.0 or newer" in printed

"""Nothing that a user stored or gave as input is lost to a command that did not ask for that."""

import random
import shutil

import harness
import mock_gpu
import pytest
from harness import contents
from long_runs import TINY, checkpoints, progress_of
from mock_gpu import sweep_size

NO_GPU = {"MOCK_CUDA_DEVICES": 0}


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    return harness.write_case(tmp_path_factory.mktemp("case"), TINY, "tiny")


@pytest.fixture(scope="module")
def finished(case):
    return harness.run(case, case.parent / "A", "--checkpoint-every=0.05", "--checkpoints=0")


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished.folder, tmp_path / "A")


def test_a_resume_keeps_the_checkpoints_that_the_run_was_told_to(folder):
    before = contents(folder)
    harness.spume("run", folder / "case.cfg", "--resume", folder)
    assert contents(folder) == before and len(checkpoints(folder)) == 10
    harness.spume("run", folder / "case.cfg", "--resume", folder, "--tend=0.6")
    assert len(checkpoints(folder)) == 12


def test_a_checkpoint_that_is_removed_is_logged(folder):
    oldest = checkpoints(folder)[0]
    harness.resume(folder, "--tend=0.51", "--checkpoints=2")
    assert len(checkpoints(folder)) == 2
    assert f"Removed {oldest.name}" in (folder / "log.txt").read_text()


@pytest.mark.parametrize(
    ("options", "status"),
    [
        (["--resume=auto", "--tend=1", "--backend=cuda"], 6),
        (["--overwrite", "--backend=cuda"], 6),
        (["--overwrite", "--deltap=1e-5"], 3),
    ],
)
def test_a_refused_command_leaves_the_folder(case, folder, options, status):
    before = contents(folder)
    harness.run(case, folder, *options, backend="mock", env=NO_GPU, status=status)
    assert contents(folder) == before


def test_resume_auto_does_not_clear_a_finished_run(case, folder):
    shutil.rmtree(folder / "checkpoints")
    before = contents(folder)
    assert "has finished" in harness.run(case, folder, "--resume=auto", status=2).stderr
    assert contents(folder) == before
    assert harness.run(case, folder, "--resume=auto", "--overwrite", "--maxiter=3").summary["steps"] == 3


@pytest.mark.parametrize(
    ("name", "text", "case_text"),
    [
        ("forces.csv", "0,0,-9.81\n1,0,-9.81\n", TINY + 'gravity_table = "forces.csv";'),
        ("particles/frame_00003.hdf", "0,0,-9.81\n1,0,-9.81\n", TINY + 'gravity_table = "link";'),
        ("case.cfg", TINY, '@include "case.cfg"\n'),
        ("log.txt", TINY, '@include "./particles/../log.txt"\n'),
    ],
    ids=["table", "linked", "included case", "included log"],
)
def test_an_input_is_never_replaced(tmp_path, name, text, case_text):
    (tmp_path / "particles").mkdir()
    (tmp_path / name).write_text(text)
    (tmp_path / "link").symlink_to(name)
    harness.write_case(tmp_path, case_text, "mine")
    before = contents(tmp_path)
    assert f"{name} is an input" in harness.run("mine.cfg", ".", "--overwrite", cwd=tmp_path, status=2).stderr
    assert contents(tmp_path) == before


def test_a_typed_case_file_outlasts_another_case_in_its_folder(case, tmp_path):
    typed = harness.write_case(tmp_path, TINY)
    harness.run(typed, tmp_path, "--maxiter=1")
    harness.run(case, tmp_path, "--overwrite", "--maxiter=1", "--deltap=0.1")
    assert typed.read_text() == TINY
    assert "deltap = 0.1;" in (tmp_path / "case.resolved.cfg").read_text()


def test_a_packing_serves_many_runs(case, tmp_path):
    packed = harness.run(case, tmp_path / "packed", "--repack-only", "--repack-maxiter=20")
    before = contents(packed.folder)
    start = ["--from-repack", packed.folder, "--maxiter=40", "--checkpoint-every=1e-9"]
    harness.spume("run", case, *start, cwd=tmp_path)
    (first,) = map(harness.Run, (tmp_path / "runs").iterdir())
    assert harness.run(case, tmp_path / "second", *start).hash == first.hash
    assert contents(packed.folder) == before

    assert harness.run(case, packed.folder, *start).hash == first.hash
    assert [progress_of(path)["step"] for path in checkpoints(packed.folder)] == [0, 38, 39, 40]
    assert "starts from t = 0" in harness.run(case, tmp_path / "late", *start, status=2).stderr
    assert not (tmp_path / "late").exists()
    harness.resume(packed.folder, "--maxiter=50")
    start[1] = checkpoints(packed.folder)[0]
    assert harness.run(case, tmp_path / "third", *start).hash == first.hash


# What makes a command fail before its first step: options, and the test runtime's settings.
FAULTS = [
    (["--set=sph.wals=dummy"], {}),
    (["--set=geometry.water.max=0,0"], {}),
    (["--deltap=1e-5"], {}),
    (["--device-memory=10kB"], {}),
    (["--max-device-particles=32"], {}),
    (["--safety-margin=100%"], {}),
    (["--device=7"], {}),
    (["--backend=cuda"], NO_GPU),
    (["--gpudirect", "--backend=cpu"], {}),
    (["--set=geometry.water.pressure=-1e12*z", "--deltap=0.04"], {}),
    (["--set=geometry.water.velocity=1,0", "--repack", "--deltap=0.04"], {}),
]
HARMLESS = ["--checkpoints=1", "--checkpoint-every=1e-9", "--nosave", "--set=output.frames_every=0.3", "--nobalance"]


def age(folder, generator):
    """Leaves the run as it finished, or as a kill or damage would have."""
    state = generator.choice(["finished", "killed", "damaged", "released"])
    if state == "killed":
        for path in (folder / "summary.json", *checkpoints(folder)[4:]):
            path.unlink()
    if state == "damaged":
        checkpoints(folder)[-1].write_bytes(b"")
    if state == "released":
        (folder / "resume.json").unlink()


def random_command(case, folder, generator):
    resumes = [[case, "--resume", folder], ["--resume", folder], [folder / "case.cfg", "--resume", folder]]
    resumes += [[case, "--dir", folder, "--resume=auto"], [case, "--resume", checkpoints(folder)[1], "--overwrite"]]
    extras = generator.sample(HARMLESS, generator.randrange(3))
    if generator.random() < 0.3:
        return ["run", *generator.choice(resumes), *extras, generator.choice(["--maxiter=1", "--tend=0.01"])], {}, {0}
    options, settings = generator.choice(FAULTS)
    starts = [["run", case, "--dir", folder, "--overwrite", *extras], ["preview", case, "--dir", folder, "--overwrite"]]
    words = generator.choice(starts * 2 + [["run", *words, "--tend=1", *extras] for words in resumes])
    return [*words, *options], settings, {2, 3, 6}


@pytest.mark.parametrize("seed", range(sweep_size("SPUME_COMMANDS", 8 if harness.SANITIZED else 40)))
def test_a_command_that_takes_no_step_changes_nothing(case, folder, seed):
    generator = random.Random(seed)
    age(folder, generator)
    words, settings, statuses = random_command(case, folder, generator)
    before = contents(folder)
    done = harness.spume(*words, backend="mock", ranks=generator.choice([1, 1, 2]), env=settings, status=None)
    assert done.returncode in statuses, (words, done.stderr)
    assert contents(folder) == before, words


@pytest.mark.slow
@pytest.mark.parametrize("option", ["--overwrite", "--resume=auto"])
def test_a_device_that_fails_anywhere_in_the_setup_changes_nothing(case, finished, folder, option):
    """Each call in turn, until the folder has changed. By then the plan's memory is there, and kernels have run."""
    before = contents(folder)
    end = "--tend=0.501" if "resume" in option else "--maxiter=1"
    for number in range(1, 1000):
        job = mock_gpu.run(case, folder, option, end, env={"MOCK_CUDA_FAIL": number}, status=None)
        if job.status == 0:  # a refused allocation is tried again with less
            shutil.rmtree(folder)
            shutil.copytree(finished.folder, folder)
        elif contents(folder) != before:
            break
    assert number > max(job.numbers_of("cudaMalloc") + job.numbers_of("cudaMallocHost"))
    assert job.numbers_of("cudaLaunchKernelEx")

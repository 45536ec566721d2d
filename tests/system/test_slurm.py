"""The scripts of batch/ under real Slurm, with only their resource lines overridden; and other ways to start."""

import os
import re
import tempfile
from pathlib import Path

import harness
import pytest
import slurm_cluster
from long_runs import POOL, assert_as_unbroken, checkpoints, row_count, text_of, wait_for
from shape_files import case_of_every_file

pytestmark = pytest.mark.slow

FOUR_GPUS = ("--ntasks-per-node=2", "--gres=gpu:2")
ENDED = ("COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "NODE_FAIL")


@pytest.fixture(scope="module")
def cluster():
    if reason := slurm_cluster.obstacle():
        pytest.skip(reason)
    # The path of a socket must be short.
    with tempfile.TemporaryDirectory(dir="/tmp") as home, slurm_cluster.started(Path(home)) as running:
        yield running


@pytest.fixture
def submit(cluster, tmp_path):
    case = harness.write_case(tmp_path, POOL)

    def submit_script(script, resources, *options, backend="mock"):
        line = ("--parsable", f"--chdir={tmp_path}", *resources, harness.ROOT / "batch" / script, case, *options)
        number = cluster("sbatch", *line, env={"SPUME": str(harness.PROGRAMS[backend].resolve())})
        return Job(cluster, case, number, backend)

    yield submit_script
    cluster("scancel", "--partition=gpu")
    cluster("scontrol", "update", "partition=gpu", "state=up")


class Job:
    def __init__(self, cluster, case, number, backend, name=None):
        self.cluster, self.case, self.backend, self.name = cluster, case, backend, name or number
        self.run = harness.Run(case.parent / "runs" / f"job_{number}")

    def field(self, name):
        return re.search(rf"\b{name}=(\S+)", self.cluster("scontrol", "show", "job", self.name))[1]

    def output(self):
        return text_of(self.case.parent / f"slurm-{self.name}.out")

    def log(self):
        return text_of(self.run.folder / "log.txt")

    def wait_for(self, condition, what):
        wait_for(lambda: condition() or self.field("JobState") in ENDED, what, pause=0.1)
        assert condition(), self.output()

    def wait_for_steps(self):
        rows = row_count(self.run.folder) + 2
        self.wait_for(lambda: row_count(self.run.folder) >= rows, "steps")

    def signal(self, name):
        """As the directive --signal=B:... does."""
        self.cluster("scancel", "--batch", f"--signal={name}", self.name)

    def assert_ends(self, status):
        self.wait_for(lambda: self.field("JobState") in ENDED, "the end")
        assert self.field("ExitCode") == f"{status}:0", self.output()

    def unbroken(self, *options):
        return harness.run(self.case, self.case.parent / "unbroken", *options, backend=self.backend)

    def assert_stopped_whole(self):
        self.assert_ends(75)
        assert self.run.summary["status"] == "stopped"
        assert self.run.hash == self.unbroken(f"--maxiter={self.run.summary['steps']}").hash

    def gpus(self):
        return re.findall(r"rank \d+ on (n\d): GPU \d, [^,]+, (GPU-[-0-9a-f]+)", self.log())


@pytest.mark.parametrize("script", ["mpirun.sbatch", "srun.sbatch"])
def test_each_rank_has_its_own_gpu_and_hears_the_warning(submit, script):
    job = submit(script, FOUR_GPUS)
    job.wait_for_steps()
    job.signal("USR1")
    job.assert_stopped_whole()
    assert len(job.gpus()) == len(set(job.gpus())) == 4
    assert {node for node, _ in job.gpus()} == {"n1", "n2"}


def test_one_gpu(submit):
    job = submit("one_gpu.sbatch", [])
    job.wait_for_steps()
    job.signal("USR1")
    job.assert_stopped_whole()
    assert len(job.gpus()) == 1


def test_cpu_nodes(submit):
    job = submit("cpu.sbatch", ["--ntasks-per-node=1", "--cpus-per-task=2"], "--maxiter=50", backend="cpu")
    job.assert_ends(0)
    assert_as_unbroken(job.run, job.unbroken("--maxiter=50"))
    assert re.findall(r"on (n\d): 2 threads", job.log()) == ["n1", "n2"]


def test_a_job_that_is_requeued_twice_ends_as_the_unbroken_run(cluster, submit):
    job = submit("requeue.sbatch", FOUR_GPUS)
    job.wait_for_steps()
    job.signal("USR2")
    job.wait_for(lambda: checkpoints(job.run.folder), "a checkpoint")
    for restarts in ("1", "2"):
        job.wait_for_steps()
        cluster("scontrol", "update", "partition=gpu", "state=down")  # it waits in the queue until we are ready
        job.signal("USR1")
        job.wait_for(lambda count=restarts: job.field("Restarts") == count, "the requeue")
        assert job.run.summary["status"] == "stopped"
        if restarts == "2":
            job.case.write_text(POOL.replace("end = 1e6", f"end = {job.run.summary['time'] + 0.02}"))
        cluster("scontrol", "update", "partition=gpu", "state=up")
    job.assert_ends(0)
    assert job.field("Restarts") == "2"
    assert job.output().count("Resuming from") == 2
    assert_as_unbroken(job.run, job.unbroken())


def test_a_task_of_an_array_minds_only_itself(cluster, submit):
    """The last task has the id of the whole array."""
    cluster("scontrol", "update", "partition=gpu", "state=down")
    array = submit("requeue.sbatch", ["--array=0-1", "--nodes=1", "--ntasks-per-node=1", "--gres=gpu:1"])
    cluster("scontrol", "update", f"jobid={array.name}_0", "timelimit=5:30:00")
    cluster("scontrol", "update", "partition=gpu", "state=up")
    first, last = (
        Job(cluster, array.case, cluster("squeue", "-h", "-o", "%A", "-j", name), array.backend, name)
        for name in (f"{array.name}_0", f"{array.name}_1")
    )
    assert last.run.folder == array.run.folder
    for job, hours in ((first, "5"), (last, "23|24")):
        job.wait_for_steps()
        assert re.search(rf"Wall-time limit: ({hours}) ?h", job.log())
    last.signal("USR1")
    last.wait_for(lambda: last.field("Restarts") == "1", "the requeue")
    first.wait_for_steps()
    assert first.field("Restarts") == "0"
    cluster("scancel", first.name)
    first.wait_for(lambda: first.field("JobState") == "CANCELLED", "the end")
    assert first.field("Restarts") == "0"


@pytest.fixture
def shell(cluster, tmp_path):
    """Runs a line of shell in the cluster. $RUN is a short run into the folder `run`."""
    harness.write_case(tmp_path, POOL)
    program = harness.PROGRAMS["cpu"].resolve()
    variables = {"SPUME": str(program), "RUN": f"{program} run case.cfg --backend=cpu --dir=run --maxiter=2"}
    return lambda line: cluster("bash", "-c", f'cd "$0" && {line}', tmp_path, env=variables)


def test_tasks_that_did_not_join_are_refused(shell, tmp_path):
    printed = shell("srun -N2 -n2 --mpi=none $RUN 2>&1; echo $?")
    assert printed.endswith("\n2")
    assert printed.count("spume: error: srun started 2 tasks, but they did not join one MPI job") == 2
    assert not (tmp_path / "run").exists()
    assert "Plan for" in shell("srun -n2 --mpi=none $SPUME plan case.cfg --device-memory=1GB")


@pytest.mark.parametrize(
    "line",
    [
        "srun -n1 --mpi=none $RUN",
        "srun -n1 --mpi=pmi2 $RUN",
        "salloc -N2 -n4 $RUN",
        'sbatch -N2 -n4 --wrap "$RUN"',
        'sbatch -N2 -n4 --wrap "mpirun -np 1 $RUN"',
        "salloc -N2 -n4 mpirun -np 1 sh -c 'test $SLURM_STEP_NUM_TASKS = 2 && $RUN'",
        """script -qec "srun -n2 --pty sh -c 'test ! -t 0 || $RUN; exit'" /dev/null""",
        """srun -n2 sh -c 'test $SLURM_PROCID = 1 || sbatch -n1 --wrap "exec $RUN"'""",
    ],
)
def test_one_process_may_run_alone_in_a_job_of_many_tasks(cluster, shell, tmp_path, line):
    shell(line)
    wait_for(lambda: not cluster("squeue", "-h"), "the end", pause=0.1)
    assert [harness.Run(tmp_path / "run").summary[key] for key in ("status", "ranks")] == ["finished", 1]


@pytest.mark.parametrize(("said", "requeues"), [("at step 9, with a checkpoint", True), ("during the set-up", False)])
def test_a_job_that_saved_nothing_is_not_requeued(tmp_path, said, requeues):
    for name, text in {"mpirun": f"echo 'spume: stopped {said}' >&2; sleep 1; exit 75", "scontrol": "echo $1"}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{text}\n")
        (tmp_path / name).chmod(0o755)
    settings = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "SLURM_JOB_ID": 7}
    done = harness.call("bash", harness.ROOT / "batch/requeue.sbatch", env=settings, status=0 if requeues else 75)
    assert ("requeue" in done.stdout) == requeues and said in done.stderr


def test_each_node_reads_the_files_for_its_own_ranks(cluster, tmp_path):
    case = case_of_every_file(tmp_path)
    line = harness.command("preview", case, "--dir", tmp_path / "run")
    cluster("srun", "--mpi=pmix", "--nodes=2", "--ntasks-per-node=2", *line)
    assert harness.Run(tmp_path / "run").hash == harness.preview(case).hash

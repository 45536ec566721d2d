"""Runs the CUDA backend on the test runtime, and sees each rank's exit status and what it left on its device."""

import json
import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import harness

CONTEXT_BYTES = 256 << 20  # that the test runtime takes from a device

# The shell hides a rank's failure from mpirun, which would otherwise end the others before their status is known.
RANK_SCRIPT = (
    'R=${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-0}}; eval "$RANK_SETUP"; "$@"; echo $? > "$MOCK_CUDA_REPORT.status.$R"'
)


def sweep_size(name, default):
    return int(os.environ.get(name, default))


def with_free(free_bytes):
    return {"MOCK_CUDA_MEMORY": CONTEXT_BYTES + free_bytes}


@dataclass
class Job(harness.Run):
    reports: list = field(default_factory=list)

    @property
    def error(self):
        (message,) = self.stderr.split("spume: error: ")[1:]
        return message

    def numbers_of(self, call, rank=0):
        """Where a function comes among a rank's calls, as MOCK_CUDA_FAIL counts them."""
        names = Path(f"{self.folder}.trace.{rank}").read_text().split()
        return [number for number, name in enumerate(names, 1) if name == call]

    @property
    def warnings(self):
        return [line for line in self.stderr.splitlines() if "warning: " in line]


def launch(folder, *words, ranks=1, env=None, rank_setup="", status=0):
    """Insists that all ranks exit alike and leak nothing. `rank_setup` is shell code, in which $R is the rank."""
    folder = Path(folder)
    prefix = f"{folder}.report"
    launcher = ["mpirun", "-np", str(ranks)] if ranks > 1 else []
    line = [*launcher, "sh", "-c", RANK_SCRIPT, "sh", *harness.command(*words, backend="mock")]
    settings = harness.environment({"MOCK_CUDA_REPORT": prefix, "RANK_SETUP": rank_setup})
    settings["MOCK_CUDA_TRACE"] = f"{folder}.trace"
    settings.pop("CUDA_VISIBLE_DEVICES", None)
    settings.update({name: str(value) for name, value in (env or {}).items()})
    with subprocess.Popen(line, env=settings, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            stdout, stderr = process.communicate(timeout=300)
        finally:
            process.terminate()  # after a hang, mpirun then takes its ranks with it
    context = f"{env} {' '.join(map(str, words))}\n{stdout[-1500:]}\n{stderr}"
    assert process.returncode == 0, context
    statuses = [int(Path(f"{prefix}.status.{rank}").read_text()) for rank in range(ranks)]
    assert statuses == [statuses[0] if status is None else status] * ranks, context
    assert stderr.count("spume: error: ") == (statuses[0] != 0), context
    paths = [Path(f"{prefix}.{rank}") for rank in range(ranks)]
    reports = [json.loads(path.read_text()) for path in paths if path.exists()]
    for report in reports:
        assert report["leaked_allocations"] == report["leaked_streams"] == report["leaked_events"] == 0, context
    return Job(folder, statuses[0], stdout, stderr, reports)


def run(case, folder, *options, **settings):
    return launch(folder, "run", case, "--dir", folder, *options, **settings)


def run_on(backend, case, folder, *options, ranks=1, status=0):
    """On either backend, with a device for each rank."""
    if backend == "cpu":
        return harness.run(case, folder, *options, ranks=ranks, status=status)
    return run(case, folder, *options, ranks=ranks, status=status, env={"MOCK_CUDA_DEVICES": ranks})

"""Which GPU each rank takes, and what is said about it at the start."""

import os
import re
import socket

import harness
import mock_gpu
import pytest

CASE = harness.PROBLEMS / "dam_break_2d.cfg"
BRIEFLY = ("--maxiter=2", "--deltap=0.1")
ROW = re.compile(r"  rank (?P<rank>\d+) on (?P<host>\S+): GPU (?P<gpu>\d+), Mock GPU[^,]*, (?P<uuid>[\w-]{40}), .*")


@pytest.fixture
def devices(tmp_path):
    def list_devices(*options, gpus=1, env=None, **settings):
        env = {"MOCK_CUDA_DEVICES": gpus, **(env or {})}
        return mock_gpu.launch(tmp_path / "devices", "devices", *options, env=env, **settings)

    return list_devices


def column(job, name):
    return [row[name] for row in ROW.finditer(job.stdout)]


def test_ranks_that_see_all_gpus_take_one_each_and_a_run_prints_the_same_table(devices, tmp_path):
    env = {"MOCK_CUDA_DEVICES": 4, "SLURM_LOCALID": 0, **mock_gpu.with_free(11 * 10**9)}
    listed = devices(ranks=3, env=env)
    assert column(listed, "rank") == column(listed, "gpu") == ["0", "1", "2"]
    assert len(set(column(listed, "uuid"))) == 3 and set(column(listed, "host")) == {socket.gethostname()[:63]}
    assert (
        listed.stdout.count("11 GB free, compute capability 9.0 (code for 9.0), peer access to 3 of 3, watchdog off")
        == 3
    )
    assert re.search("Backend: cuda .*; built for architectures mock; MPI is (not )?CUDA-aware", listed.stdout)
    assert listed.stderr == ""
    assert listed.stdout in mock_gpu.run(CASE, tmp_path / "run", *BRIEFLY, ranks=3, env=env).stdout


def test_ranks_that_see_one_gpu_each_are_told_apart_by_uuid(devices):
    job = devices(gpus=2, ranks=3, rank_setup="export CUDA_VISIBLE_DEVICES=$((R > 0))")
    first, second, third = column(job, "uuid")
    assert column(job, "gpu") == ["0"] * 3 and first != second == third
    assert re.findall(r"([\d.]+) GB free", job.stdout) == ["4.03", "2.01", "2.01"]
    assert [f"2 ranks share {second}" in line for line in job.warnings] == [True]


def test_device_names_the_gpus_that_ranks_take_in_turn(devices):
    assert column(devices("--device=3,1", gpus=4, ranks=3), "gpu") == ["3", "1", "3"]
    assert "--device names GPU 4, but rank 0" in devices("--device=4", gpus=4, status=2).error
    assert "--device has no effect on the CPU" in devices("--device=0", "--backend=cpu").stdout


def two_sockets(path, cores):
    """An hwloc topology with one core on each socket. GPUs 0 and 1 are on the second, and GPUs 2 and 3 on the first."""

    def part(kind, index, cpus, nodes, inside=""):
        words = [f"0x{cpus >> shift & 0xFFFFFFFF:08x}" for shift in range(max(cores) // 32 * 32, -1, -32)]
        sets = {"cpuset": ",".join(words), "nodeset": hex(nodes)}
        prefixes = ["", "complete_"] + ["allowed_"] * (kind == "Machine")
        attributes = " ".join(f'{prefix}{name}="{value}"' for name, value in sets.items() for prefix in prefixes)
        return f'<object type="{kind}" os_index="{index}" {attributes}>{inside}</object>\n'

    def package(index, gpus):
        sets = 1 << cores[index], 1 << index
        cards = (f'<object type="PCIDev" pci_busid="0000:{gpu + 1}0:00.0"/>\n' for gpu in gpus)
        inside = part("NUMANode", index, *sets) + part("PU", cores[index], *sets) + "".join(cards)
        return part("Package", index, *sets, inside)

    machine = part("Machine", 0, 1 << cores[0] | 1 << cores[1], 3, package(0, [2, 3]) + package(1, [0, 1]))
    path.write_text(f'<?xml version="1.0" encoding="UTF-8"?>\n<topology version="2.0">\n{machine}</topology>\n')
    return path


@pytest.mark.parametrize(
    ("sockets", "setup", "options", "gpus"),
    [
        ("0 1 0", "", [], "2 0 3"),
        ("0 0 0", "", [], "2 3 0"),
        ("0,1 0,1", "", [], "0 1"),
        ("0 1", "", ["--device=1,3"], "1 3"),
        ("0 1", "export CUDA_VISIBLE_DEVICES=$R,2,3", [], "0 1"),
        ("1 1 0 1", "export MOCK_MPI_NODE=$((R / 2))", [], "0 1 2 0"),
    ],
    ids=["nearest", "one_each", "unbound", "named", "other_lists", "two_nodes"],
)
def test_ranks_take_the_gpus_nearest_to_their_cores(devices, tmp_path, sockets, setup, options, gpus):
    cores = sorted(os.sched_getaffinity(0))[:2]
    if len(cores) < 2:
        pytest.skip("two sockets need two cores")
    lists = [",".join(str(cores[int(socket)]) for socket in rank.split(",")) for rank in sockets.split()]
    bind = f"taskset -cp $(echo {' '.join(lists)} | cut -d' ' -f$((R + 1))) $$ >/dev/null"
    node = f"export HWLOC_XMLFILE={two_sockets(tmp_path / 'node.xml', cores)}; unset HWLOC_COMPONENTS"
    job = devices(*options, gpus=4, ranks=len(lists), rank_setup=f"{bind}; {node}; {setup}")
    assert column(job, "gpu") == gpus.split()


def test_each_rank_gets_its_own_mig_instance_though_mpi_starts_cuda(devices, tmp_path):
    def instances(job):
        return [uuid[:6] for uuid in column(job, "uuid")]

    env = {"MOCK_CUDA_MIG": 3, "CUDA_VISIBLE_DEVICES": "MIG-9e,MIG-9f,MIG-a0", "MOCK_CUDA_AWARE_MPI": 1}
    job = mock_gpu.run(CASE, tmp_path / "run", *BRIEFLY, ranks=3, env=env | {"SLURM_LOCALID": 0})
    assert sorted(instances(job)) == ["MIG-9e", "MIG-9f", "MIG-a0"], "in the order of the launcher's local ranks"
    assert job.stdout.count("4.03 GB free, compute") == 3 and job.warnings == []
    assert instances(devices("--device=2", env=env)) == ["MIG-a0"]
    assert instances(devices(env=env | {"SLURM_LOCALID": 1})) == ["MIG-9f"]
    assert re.match("--device names GPU 3, .* sees only 3", devices("--device=3", env=env, status=2).error)
    assert "2 ranks share MIG-9f" in devices("--device=1", ranks=2, env=env).warnings[0]


def test_gpusph_s_variable_is_the_default_of_device(devices):
    env = {"GPUSPH_DEVICE": "2-3"}
    assert column(devices(gpus=4, env=env), "gpu") == ["2"]
    assert column(devices("--device=1", gpus=4, env=env), "gpu") == ["1"]
    assert "GPUSPH_DEVICE stands for --device: --device names GPU 3" in devices(gpus=3, env=env, status=2).error


def test_four_ranks_on_one_gpu_split_its_memory_and_fit_or_say_why_not(tmp_path):
    job = mock_gpu.run(CASE, tmp_path / "fits", *BRIEFLY, ranks=4, env=mock_gpu.with_free(2 * 10**9))
    assert [rank["free_bytes"] for rank in job.summary["per_rank"]] == [5 * 10**8] * 4
    assert ["4 ranks share GPU-" in line for line in job.warnings] == [True]
    job = mock_gpu.run(CASE, tmp_path / "short", *BRIEFLY, ranks=4, env=mock_gpu.with_free(4 * 10**8), status=3)
    assert "does not fit" in job.error and "100 MB" in job.error and "4 ranks share" in job.warnings[0]


def test_device_memory_caps_a_gpu_and_never_raises_it(devices):
    assert " 1 GB free" in devices("--device-memory=1GB").stdout
    assert " 4.03 GB free" in devices("--device-memory=80GB").stdout


def test_backends_are_never_mixed(devices):
    job = devices(gpus=0, ranks=2, env={"MOCK_CUDA_RANK": 1}, status=6)
    assert re.match(r"rank 1 on \S+ has no GPU: .*1 of 2 ranks have one.*--backend cpu", job.error)


@pytest.mark.parametrize(("gpus", "reason"), [(-1, "no NVIDIA driver is installed"), (0, "driver shows no GPU")])
def test_with_no_gpu_auto_says_why_it_takes_the_cpu_and_cuda_fails(devices, gpus, reason):
    assert re.match(f"Backend: cpu .*{reason}", devices(gpus=gpus).stdout)
    assert reason in devices("--backend=cuda", gpus=gpus, status=6).error


def test_a_stub_driver_is_named(devices):
    assert re.match("Backend: cpu .*stub libcuda", devices(env={"MOCK_CUDA_FAIL": "1:34"}).stdout)


def test_a_hidden_gpu_draws_a_warning_unless_the_cpu_is_asked_for(devices):
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    assert ["seems to have an NVIDIA GPU" in line for line in devices(env=hidden).warnings] == [True]
    assert devices("--backend=cpu", env=hidden).warnings == []


def test_a_driver_that_is_too_old_stops_auto_too(devices):
    assert "driver is older than the CUDA toolkit" in devices(gpus=-2, status=6).error
    assert devices("--backend=cpu", gpus=-2).stdout.startswith("Backend: cpu")


@pytest.mark.parametrize(
    ("call", "code", "remedy"),
    [("cudaGetDeviceCount", 803, "Restart the node"), ("cudaSetDevice", 46, "exclusive mode")],
)
def test_a_gpu_that_cannot_be_opened_is_explained(devices, call, code, remedy):
    failure = f"{devices().numbers_of(call)[0]}:{code}"
    assert remedy in devices(env={"MOCK_CUDA_FAIL": failure}, status=6).error


def test_a_gpu_with_no_room_for_a_context_does_not_fit(devices):
    assert "nvidia-smi" in devices(env={"MOCK_CUDA_MEMORY": 100 << 20}, status=3).error


def test_the_card_is_compared_with_the_built_architectures(devices):
    def built_for(architecture, status=0):
        return devices(env={"MOCK_CUDA_CAPABILITY": 86, "MOCK_CUDA_BUILT_FOR": architecture}, status=status)

    assert built_for(80).warnings == []
    older = built_for(75)
    assert "compute capability 8.6 (code for 7.5)" in older.stdout
    assert ["-DCMAKE_CUDA_ARCHITECTURES=86" in line for line in older.warnings] == [True]
    assert re.search("no code for the Mock GPU.*-DCMAKE_CUDA_ARCHITECTURES=86", built_for(90, status=6).error)


def test_a_watchdog_is_reported(devices):
    job = devices(env={"MOCK_CUDA_WATCHDOG": 1})
    assert "watchdog on" in job.stdout and ["watchdog" in line for line in job.warnings] == [True]


@pytest.mark.parametrize("flag", ["--num-hosts=2", "--byslot-scheduling"])
def test_the_placement_flags_of_gpusph_are_accepted_with_a_note(devices, flag):
    assert "are not needed" in devices(flag).stdout

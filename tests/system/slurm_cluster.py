"""A private Slurm cluster of two nodes, each with two mock GPUs.

It lives in namespaces of its own, whose network is only loopback. Their first process reads a pipe from this one, so
the kernel ends every daemon and job when the pipe closes, however this process ends.
"""

import contextlib
import os
import shutil
import stat
import subprocess

import harness
from long_runs import PATIENCE, text_of, wait_for

PROGRAMS = ("munged", "slurmctld", "slurmd", "sbatch", "unshare", "nsenter", "ip")
NAMESPACES = ("--net", "--mount", "--pid")
NODES = ("n1", "n2")

CONFIGURATION = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=16817
SlurmUser=root
SlurmdUser=root
AuthType=auth/munge
# A requeued job waits for its credential to expire.
AuthInfo=socket={home}/munge.sock,cred_expire=5
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/%n
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/%n.pid
SlurmctldLogFile={home}/slurmctld.log
SlurmdLogFile={home}/%n.log
TmpFS={home}/tmp/%n
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MailProg=/bin/true
ReturnToService=2
KillWait=10
GresTypes=gpu
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 Port=16821 CPUs=8 Gres=gpu:2
NodeName=n2 NodeHostname=localhost NodeAddr=127.0.0.1 Port=16822 CPUs=8 Gres=gpu:2
PartitionName=gpu Nodes=n1,n2 Default=YES State=UP
"""

# Slurm resolves no address unless there is one besides 127.0.0.1. Without a host name for each node, mpirun would
# take both for remote ones, and hide a script that signals only those.
START = """
ip link set lo up
ip address add 127.0.0.2/8 dev lo
mount --bind hosts /etc/hosts
munged --force --key-file="$PWD/munge.key" --socket="$PWD/munge.sock" --pid-file="$PWD/munge.pid" \\
  --log-file="$PWD/munge.log" --seed-file="$PWD/munge.seed"
slurmctld -c
for node in n1 n2; do unshare --uts sh -ec "hostname $node; slurmd -N $node"; done
echo started
read -r _ || true
"""


def obstacle():
    """Why no cluster can start here, or None."""
    if os.geteuid() != 0:
        return "starting Slurm needs root"
    if missing := [name for name in PROGRAMS if not shutil.which(name)]:
        return f"starting Slurm needs {', '.join(missing)}"
    if subprocess.run(["unshare", *NAMESPACES, "--fork", "--mount-proc", "true"], check=False).returncode != 0:
        return "starting Slurm needs namespaces, which this system refuses"
    return None


def write_files(home):
    for name in ("state", *NODES, *(f"tmp/{node}" for node in NODES)):
        (home / name).mkdir(parents=True)
    for name in ("gpu0", "gpu1"):
        os.mknod(home / name, stat.S_IFCHR | 0o600, os.makedev(1, 3))
    (home / "slurm.conf").write_text(CONFIGURATION.format(home=home))
    (home / "gres.conf").write_text("".join(f"NodeName={node} Name=gpu File={home}/gpu[0-1]\n" for node in NODES))
    (home / "hosts").write_text(f"127.0.0.1 localhost {' '.join(NODES)} {os.uname().nodename}\n")
    (home / "munge.key").write_bytes(os.urandom(128))
    (home / "munge.key").chmod(0o600)


def environment(home):
    settings = harness.environment(
        {"OMPI_MCA_btl": "self,vader,tcp", "OMPI_MCA_btl_tcp_if_include": "lo", "MOCK_CUDA_DEVICES": 2}
    )
    # Slurm's plugins name symbols that only some of its programs define, so they load only with lazy binding.
    settings.pop("LD_BIND_NOW", None)
    foreign = ("SLURM_", "SBATCH_", "SQUEUE_", "OMPI_MCA_plm", "OMPI_MCA_rmaps", "CUDA_VISIBLE_DEVICES")
    kept = {name: value for name, value in settings.items() if not name.startswith(foreign)}
    return {**kept, "SLURM_CONF": str(home / "slurm.conf")}


class Cluster:
    def __init__(self, home, holder):
        self.home = home
        own = f"/proc/{holder.pid}/ns"
        self.enter = ["nsenter", f"--net={own}/net", f"--mount={own}/mnt", f"--pid={own}/pid_for_children"]

    def __call__(self, *words, env=None):
        """Runs a command inside the cluster, and returns what it prints."""
        line = [str(word) for word in (*self.enter, *words)]
        settings = {**environment(self.home), **(env or {})}
        done = subprocess.run(line, env=settings, capture_output=True, text=True, timeout=PATIENCE, check=False)
        assert done.returncode == 0, f"{line}\n{done.stderr}\n{text_of(self.home / 'slurmctld.log')[-2000:]}"
        return done.stdout.strip()


@contextlib.contextmanager
def started(home):
    write_files(home)
    line = ["unshare", *NAMESPACES, "--fork", "--kill-child", "--mount-proc", "bash", "-ec", START]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(line, cwd=home, env=environment(home), text=True, **pipes) as holder:
        assert holder.stdout.readline() == "started\n"
        cluster = Cluster(home, holder)
        wait_for(lambda: cluster("sinfo", "-h", "-o", "%D %t") == "2 idle", "the nodes", pause=0.2)
        yield cluster

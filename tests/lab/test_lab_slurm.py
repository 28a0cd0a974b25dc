"""Studies on a private two-node Slurm, which listens only on loopback. packages.txt lists what it needs."""
import contextlib
import getpass
import os
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from lab_support import wait_until

SBIN = Path("/usr/sbin")

pytestmark = pytest.mark.skipif(not (SBIN / "slurmctld").exists(), reason="install tests/lab/packages.txt")

SETTINGS = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/munge
AuthInfo=socket={home}/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation={home}
SlurmdSpoolDir={home}/%n
SlurmctldPidFile={home}/controller.pid
SlurmdPidFile={home}/%n.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
ReturnToService=2
MaxArraySize=3
NodeName=n1 NodeHostname={host} NodeAddr=127.0.0.1 Port={ports[1]} CPUs=1
NodeName=n2 NodeHostname={host} NodeAddr=127.0.0.1 Port={ports[2]} CPUs=1
PartitionName=test Nodes=n1,n2 Default=YES State=UP
"""

STUDY = """
invocations = {invocations}
flags = ["-Djournal=journal", "-Dgate=gate"]
[configs.a]
[configs.b]
[workloads.trees]
[slurm]
options = {options}
"""


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout.split()


def free_ports(count):
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@contextlib.contextmanager
def daemon(*command):
    with subprocess.Popen(command) as process:
        try:
            yield
        finally:
            process.terminate()


@pytest.fixture(scope="module", autouse=True)
def cluster():
    with contextlib.ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="winnow-slurm-")))
        home.chmod(0o755)
        (home / "slurm.conf").write_text(SETTINGS.format(
            home=home, host=socket.gethostname().split(".")[0], user=getpass.getuser(), ports=free_ports(3)))
        stack.enter_context(pytest.MonkeyPatch.context()).setenv("SLURM_CONF", str(home / "slurm.conf"))
        (home / "munge.key").touch(0o600)
        (home / "munge.key").write_bytes(os.urandom(128))
        stack.enter_context(daemon(
            SBIN / "munged", "--foreground", "--force", f"--key-file={home}/munge.key", f"--socket={home}/munge.socket",
            f"--pid-file={home}/munge.pid", f"--seed-file={home}/munge.seed"))
        wait_until((home / "munge.socket").exists)
        stack.enter_context(daemon(SBIN / "slurmctld", "-D"))
        for node in ("n1", "n2"):
            (home / node).mkdir()
            stack.enter_context(daemon(SBIN / "slurmd", "-D", "-N", node))
        wait_until(lambda: slurm("sinfo", "--noheader", "--states=idle", "--format=%D") == ["2"])
        yield
        slurm("scancel", "--partition=test")
        wait_until(lambda: not slurm("squeue", "--noheader"))


def test_each_result_arrives_once_despite_cancelled_tasks_a_lost_shell_and_a_small_array_limit(lab):
    study = STUDY.format(invocations=5, options=["--comment=it's mine"])
    submitter = lab.start(study, "--slurm")
    wait_until(lambda: len(lab.journal()) == 2 and len(slurm("squeue", "--noheader", "--array", "--format=%i")) == 5)
    assert set(slurm("squeue", "--noheader", "--format=%k")) == {"it's", "mine"}
    submitter.kill()
    submitter.wait()
    slurm("scancel", *(slurm("squeue", "--noheader", "--array", f"--states={state}", "--format=%i")[0]
                       for state in ("RUNNING", "PENDING")))
    wait_until(lambda: len(lab.journal()) == 3)
    (lab.root / "gate").touch()

    answer = lab.run(study, "--slurm")
    assert answer.status == 0
    assert "with 2 tasks" in answer.err
    assert sorted((row["invocation"], row["config"], row["outcome"]) for row in lab.rows()) == [
        (invocation, config, "ok") for invocation in "12345" for config in "ab"]
    tasks = [run["task"] for run in lab.journal()]
    assert sorted(map(tasks.count, set(tasks))) == [1, 2, 2, 2, 2, 2]


def test_runs_whose_tasks_always_die_are_lost(lab):
    answer = lab.run(STUDY.format(invocations=1, options=[]) + "python = '/bin/false'", "--slurm")
    assert answer.status == 1
    assert answer.err.count("Submitted") == 3
    assert [row["outcome"] for row in lab.rows()] == ["lost", "lost"]


def test_a_refused_submission_gives_the_reason(lab):
    answer = lab.run(STUDY.format(invocations=1, options=["--partition=absent"]), "--slurm")
    assert answer.status == 2
    assert "invalid partition" in answer.err.lower()

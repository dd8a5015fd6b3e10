"""`takt suite` through a real sshd and a real Slurm. Only scripts/test-backends runs this file."""

import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

import suites
from suites import AWKWARD_FOLDER, Project, job, wait_until

SSH_PORT = 2222
SLURM_CONF = """
ClusterName=takt
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={0}/munge.socket
StateSaveLocation={0}/state
SlurmdSpoolDir={0}/spool
ProctrackType=proctrack/linuxproc
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=main Nodes=localhost Default=YES State=UP
"""


@pytest.fixture(scope="module")
def private():
    """A folder for keys and settings, which ends with the namespace."""
    assert b"suite_backends" in Path("/proc/1/cmdline").read_bytes(), "use `make test-backends`"
    directory = Path("/run/takt")
    directory.mkdir()
    return directory


@contextmanager
def daemon(*command, is_ready):
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: process.poll() is not None or is_ready(), command[0])
            assert process.poll() is None, f"{command} ended"
            yield
        finally:
            process.terminate()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def ssh(private):
    for key in ("host", "user"):
        keygen = ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", private / key]
        subprocess.run(keygen, check=True)
    (private / "known").write_text("node " + (private / "host.pub").read_text())
    (private / "sshd_config").write_text(f"""
        ListenAddress 127.0.0.1:{SSH_PORT}
        HostKey {private}/host
        AuthorizedKeysFile {private}/user.pub
        AuthenticationMethods publickey
        StrictModes no
        SetEnv HOME={private}
    """)
    (private / "ssh_config").write_text(f"""
        HostName 127.0.0.1
        Port {SSH_PORT}
        HostKeyAlias node
        IdentityFile {private}/user
        IdentitiesOnly yes
        IdentityAgent none
        UserKnownHostsFile {private}/known
        BatchMode yes
    """)
    # Under another host name, as a real node would be.
    script = f"hostname node && exec /usr/sbin/sshd -D -e -f {private}/sshd_config"
    with (
        daemon("unshare", "--uts", "sh", "-c", script, is_ready=lambda: is_listening(SSH_PORT)),
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("PARALLEL_HOME", str(private))
        yield ["--ssh=node", f"--backend-option=--ssh=ssh -F {private}/ssh_config"]


def ask_slurm(*command):
    return subprocess.run([*command, "--noheader"], capture_output=True, text=True, check=False)


@pytest.fixture(scope="module")
def slurm(private):
    (private / "slurm.conf").write_text(SLURM_CONF.format(private))
    subprocess.run(["mungekey", "--create", f"--keyfile={private}/munge.key"], check=True)
    files = [f"--{kind}-file={private}/munge.{kind}" for kind in ("key", "pid", "seed")]
    munge = private / "munge.socket"
    with ExitStack() as stack:
        stack.enter_context(pytest.MonkeyPatch.context()).setenv(
            "SLURM_CONF", str(private / "slurm.conf")
        )
        for command, is_ready in [
            (["munged", "--foreground", f"--socket={munge}", *files], munge.exists),
            (["slurmctld", "-D"], lambda: is_listening(6817)),
            (["slurmd", "-D"], lambda: ask_slurm("sinfo", "--format=%t").stdout == "idle\n"),
        ]:
            stack.enter_context(daemon(*command, is_ready=is_ready))
        yield ["--slurm"]
        wait_until(lambda: not ask_slurm("squeue").stdout, "an empty queue")


@pytest.fixture(params=["ssh", "slurm"])
def remote(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def project(takt, build, tmp_path):
    return Project(takt, tmp_path / AWKWARD_FOLDER, build("suite_job.c", "-static"))


def test_words_arrive_unchanged(project, remote):
    suites.check_words_arrive_unchanged(project, *remote)


def test_a_folder_may_have_a_backslash(takt, project, remote):
    suites.check_words_arrive_unchanged(Project(takt, project / "a\\b", project / "job"), *remote)


def test_variables_stay_secret(project, remote):
    suites.check_variables_stay_secret(project, *remote)


def test_variables_arrive_in_a_small_array_that_exports_none(project, slurm):
    flags = [*slurm, "--backend-option=--export=NONE", "--array-size=1"]
    suites.check_variables_stay_secret(project, *flags)


def test_takt_may_have_an_awkward_path(takt, project, remote):
    for name in ("takt", "takt-plugin.so", "takt-runtime"):
        shutil.copy(takt.path.with_name(name), project.directory)
    project.takt = type(takt)(takt.directory)
    project.takt.path = project / "takt"
    suites.check_words_arrive_unchanged(project, *remote)


def test_failures_spare_the_rest(project, remote):
    suites.check_failures_spare_the_rest(project, *remote)


def test_jobs_run_through_the_backend(project, remote):
    script = "echo $SSH_CONNECTION$SLURM_ARRAY_TASK_ID"
    project.write({"name": "where", "command": ["sh", "-c", script]}, hermetic=False)
    (row,) = project.run(*remote)["rows"]
    assert project.output_of(row).split()[-1] == ("0" if "--slurm" in remote else str(SSH_PORT))


def test_all_backends_give_equal_results(project, ssh, slurm):
    (project / "in put").write_text("".join(f"{n * 7919 % 1000}\n" for n in range(1000)))
    project.write(
        job(10, 5000),
        {"name": "sort", "command": ["sort", "{input}"], "inputs": ["in put"]},
        {"name": "gzip", "command": ["gzip"], "stdin": "in put"},
        cpus=["skylake", "znver3"],
    )
    local = project.run("-o", "local")["rows"]
    assert len({row["new"]["cycles"] for row in local}) == 8
    for name, flags in {"ssh": ssh, "slurm": slurm}.items():
        result = project.run("-o", name, "--baseline=local", "--limit=cycles=0%", *flags)
        assert result["reused"] == 0
        assert [row["new"] for row in result["rows"]] == [row["new"] for row in local]
        assert project.run("-o", name)["reused"] == 8


def test_200_jobs_resume_after_a_kill(project, ssh, slurm):
    totals = []
    for flags in ([], ssh, slurm):
        totals.append([row["new"] for row in suites.check_resumes_after_kill(project, 200, *flags)])
        shutil.rmtree(project / "takt-suite")
    assert totals[0] == totals[1] == totals[2]


def test_a_backend_that_refuses_leaves_jobs_not_run(project, remote):
    project.write(job(1))
    wrong = "--partition=absent" if "--slurm" in remote else "--no-such-option"
    result = project.call(*remote, f"--backend-option={wrong}", status=1)
    assert "ended with status" in result.stderr
    assert wrong[2:].split("=")[0] in result.stderr  # in the tool's own message
    assert "not run" in result.stdout
    assert project.take_log() == []

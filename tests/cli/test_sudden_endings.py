"""A request to stop, or a lack of memory, gets a true message and status, and leaves nothing."""

import fcntl
import os
import pty
import resource
import shutil
import signal
import subprocess
import termios

import pytest

from conftest import ROOT, Takt

REQUESTS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
PROFILE = ROOT / "tests" / "fixtures" / "v2.profile"
MIB = 1 << 20


@pytest.fixture
def takt(tmp_path, monkeypatch):
    """Its folder is also TMPDIR, and must hold only the earlier profile afterwards."""
    folder = tmp_path / "work"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    shutil.copy(PROFILE, folder / "takt.profile")
    yield Takt(folder)
    assert list(folder.iterdir()) == [folder / "takt.profile"]
    assert (folder / "takt.profile").read_bytes() == PROFILE.read_bytes()


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Puts a script of this name first in PATH."""
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")

    def write(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)

    return write


def assert_interrupted(result, number):
    assert result.returncode == 128 + number
    assert result.stderr.startswith(f"takt: interrupted by {number.name}")
    assert len(result.stderr.splitlines()) == 1


@pytest.mark.parametrize("number", REQUESTS)
@pytest.mark.parametrize(
    "command",
    [
        ["run", "--save-trace", "trace", "true"],
        ["run", "-o", "/dev/null", "true"],
        ["compare", "true", "true"],
    ],
)
@pytest.mark.usefixtures("under_qemu")
def test_a_request_before_the_program_starts(takt, stand_in, command, number):
    stand_in("qemu-x86_64", f"kill -{number.value} $PPID $$")
    result = takt(*command, status=None)
    assert_interrupted(result, number)
    assert ("no profile was saved" in result.stderr) == (command[0] == "run")


@pytest.mark.parametrize("number", REQUESTS)
@pytest.mark.parametrize(
    "command",
    [["snippet", "-c", "int x"], ["measure", "-c", "int x"], ["doctor", "x86_64"]],
)
def test_a_request_while_compiling_stops_the_compiler(takt, stand_in, tmp_path, command, number):
    for name in ["gcc", "cc"]:
        stand_in(name, f"echo $$ >{tmp_path}/pid; kill -{number.value} $PPID; exec sleep 600")
    assert_interrupted(takt(*command, status=None), number)
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


@pytest.mark.parametrize("number", REQUESTS)
@pytest.mark.parametrize("command", [["run", "true"], ["compare", "true", "true"]])
def test_a_request_while_saving(takt, build, command, number):
    library = build("signal_at_rename.c", "-shared", "-fPIC")
    settings = {"LD_PRELOAD": str(library), "SIGNAL": str(number.value)}
    settings["ASAN_OPTIONS"] = "verify_asan_link_order=0"
    result = takt(*command, status=None, env=os.environ | settings)
    assert_interrupted(result, number)


def test_compare_exits_as_it_was_told_to(takt, build):
    program = build("endings.c")
    command = [takt.path, "compare", "--show-output", f"{program} asleep", program]
    with subprocess.Popen(command, cwd=takt.directory, stderr=subprocess.PIPE, text=True) as run:
        run.stderr.readline()
        run.terminate()
        assert "interrupted" in run.stderr.read()
    assert run.returncode == 128 + signal.SIGTERM


def test_ctrl_c_kills_takt_so_that_a_shell_ends_its_loop(takt, stand_in):
    stand_in("compiler", "echo >/dev/tty; exec sleep 600")
    keyboard, terminal = pty.openpty()
    with subprocess.Popen(
        [takt.path, "snippet", "--cc", "compiler", "-c", "int x"],
        stdin=terminal,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),  # noqa: PLW1509
    ) as run:
        os.read(keyboard, 1)
        os.write(keyboard, b"\x03")
        assert b"interrupted by SIGINT" in run.stderr.read()
    os.close(keyboard)
    os.close(terminal)
    assert run.returncode == -signal.SIGINT


def test_a_closed_pipe_leaves_no_folder(takt):
    reader, writer = os.pipe()
    os.close(reader)
    command = [takt.path, "compare", "--top", "all", "--format", "json", "true", "true"]
    assert subprocess.run(command, stdout=writer, check=False).returncode == -signal.SIGPIPE
    os.close(writer)


@pytest.fixture
def limited(takt):
    def run(mebibytes, *arguments, status=None):
        limit = (mebibytes * MIB, mebibytes * MIB)
        return takt(
            *arguments,
            status=status,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, limit),
        )

    if run(400, "--version").returncode:
        pytest.skip("a build with AddressSanitizer cannot start under `ulimit -v`")
    return run


@pytest.mark.long
@pytest.mark.parametrize(
    ("command", "status"),
    [(["run", "-o", "/dev/null", "true"], 125), (["compare", "true", "true"], 1)],
)
def test_every_limit_on_memory_that_is_too_low_is_named(limited, command, status):
    failures = 0
    for mebibytes in range(16, 1000, 7):
        if limited(mebibytes, "--version").returncode:
            continue  # the loader fails, before takt starts
        result = limited(mebibytes, *command)
        if result.returncode == 0:
            break
        failures += 1
        assert result.returncode == status, result.stderr
        message, advice = result.stderr.splitlines()[-2:]
        assert message.startswith("takt: ")
        assert "out of memory" in message or "Cannot allocate memory" in message
        assert f"`ulimit -v`, which is {mebibytes * 1024} KiB" in advice
    assert result.returncode == 0
    assert failures > 5


@pytest.mark.parametrize("arguments", [[], ["in-a-child"]])
@pytest.mark.usefixtures("under_qemu")
def test_qemu_out_of_memory_is_not_the_programs_crash(limited, build, arguments):
    result = limited(600, "run", build("exhaust_memory.c"), *arguments, status=125)
    assert "takt: out of memory in QEMU" in result.stderr


def test_a_programs_own_abort_under_a_limit_stays_its_own(limited, build):
    limited(600, "run", "-o", "/dev/null", build("endings.c"), "abort", status=128 + signal.SIGABRT)


def test_doctor_does_not_blame_qemu_for_a_limit(limited):
    result = limited(120, "doctor", "x86_64", status=1)
    assert "out of memory" in result.stdout + result.stderr
    assert "takt setup" not in result.stdout

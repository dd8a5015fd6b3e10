"""Mistakes get a clear error, and nothing is lost when a run goes wrong."""

import contextlib
import os
import select
import shutil
import signal
import subprocess

import pytest

pytestmark = pytest.mark.repeats("arch")


@pytest.fixture
def refuse(takt, assemble, tmp_path):
    """Expects `takt run` to fail briefly, with the old profile whole. Returns the message."""
    takt("run", "--", assemble("nop"), cwd=tmp_path)

    def files():
        return {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()}

    def run(*arguments, status=125, **options):
        before = files()
        result = takt("run", *arguments, status=status, cwd=tmp_path, **options)
        assert result.stdout == "", "the program ran"
        assert result.stderr.startswith("takt: ")
        assert len(result.stderr.splitlines()) <= 2
        assert files() == before
        return result.stderr

    return run


@pytest.mark.parametrize("name", ["./absent", "absent-from-the-path"])
def test_a_missing_program(refuse, name):
    assert name in refuse("--", name, status=127)


@pytest.mark.parametrize("content", [b"", b"some notes\n", b"MZ\x90\0" * 100])
def test_a_file_that_is_not_elf(refuse, tmp_path, content):
    (tmp_path / "notes").write_bytes(content)
    (tmp_path / "notes").chmod(0o755)
    message = refuse("--", "./notes", status=126)
    assert "notes" in message
    assert "ELF" in message


def test_a_truncated_program(refuse, build, tmp_path):
    (tmp_path / "cut").write_bytes(build("hello.c").read_bytes()[:100])
    (tmp_path / "cut").chmod(0o755)
    assert "cut" in refuse("--", "./cut", status=126)


def test_a_program_that_is_not_executable(refuse, build, tmp_path):
    shutil.copyfile(build("hello.c"), tmp_path / "hello")
    assert "hello" in refuse("--", "./hello", status=126)


def test_a_directory(refuse, tmp_path):
    assert "directory" in refuse("--", tmp_path, status=126)


def test_no_program(refuse):
    assert "program" in refuse().lower()


@pytest.mark.usefixtures("under_qemu")
def test_qemu_missing_from_the_path(refuse, build, arch, tmp_path):
    message = refuse("--", build("hello.c", arch=arch), env=os.environ | {"PATH": str(tmp_path)})
    assert f"qemu-{arch}" in message
    assert "qemu-user" in message


def test_a_named_qemu_that_is_missing(refuse, build):
    assert "absent-qemu" in refuse("--qemu", "./absent-qemu", "--", build("hello.c"))


def test_a_named_qemu_that_is_another_program(refuse, build):
    assert "QEMU" in refuse("--qemu", shutil.which("false"), "--", build("hello.c"))


def test_a_missing_sysroot(refuse, build):
    program = build("hello.c", "-Wl,--dynamic-linker=/lib/ld-absent.so.1", arch="aarch64")
    message = refuse("--", program, status=None)
    assert "ld-absent.so.1" in message
    assert "--sysroot" in message


def test_a_named_sysroot_that_is_missing(refuse, build):
    program = build("hello.c", arch="aarch64")
    assert "absent-root" in refuse("--sysroot", "absent-root", "--", program)


@pytest.mark.parametrize(
    ("arch", "typed", "meant"),
    [("x86_64", "skylkae", "skylake"), ("aarch64", "neoverse_n1", "neoverse-n1")],
)
def test_a_misspelt_cpu(refuse, build, arch, typed, meant):
    assert meant in refuse("--cpu", typed, "--", build("hello.c", arch=arch))


def test_a_cpu_of_another_architecture(refuse, build):
    message = refuse("--cpu", "neoverse-n1", "--", build("hello.c"))
    assert "neoverse-n1" in message
    assert "x86" in message


def test_a_misspelt_function_leaves_the_old_profile(refuse, build):
    assert "recursive" in refuse("--function", "recursve", "--", build("selection.c"))


@pytest.mark.parametrize(
    "option", ["--engine fsat", "--clock 0", "--clock -1", "--clock nan", "--clock soon", "--cpuu"]
)
def test_a_bad_option(refuse, build, option):
    assert option.split()[-1] in refuse(*option.split(), "--", build("hello.c"))


def test_an_unknown_guest_cpu(takt, build, tmp_path):
    result = takt("run", "--guest-cpu", "absent", "--", build("hello.c"), status=125, cwd=tmp_path)
    assert "absent" in result.stderr.partition("takt: ")[2]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("output", ["absent/out.profile", "takt.profile/out.profile", "folder"])
def test_an_unwritable_output_is_found_before_the_run(refuse, build, tmp_path, output):
    (tmp_path / "folder").mkdir()
    assert output in refuse("-o", output, "--", build("hello.c"))


def test_the_output_may_not_replace_the_program(refuse, build, tmp_path):
    shutil.copy(build("hello.c"), tmp_path)
    assert "hello" in refuse("-o", "hello", "--", "./hello")


DAMAGE = {
    "emptied": lambda data: b"",
    "replaced": lambda data: b"not a profile\n" * 100,
    "cut short": lambda data: data[: len(data) // 2],
    "overwritten": lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_profile(takt, build, tmp_path, damage):
    whole = takt.record(build("hello.c", "-static"))
    damaged = tmp_path / "damaged.profile"
    damaged.write_bytes(DAMAGE[damage](whole.read_bytes()))
    for command in (["report", damaged], ["diff", whole, damaged]):
        result = takt(*command, status=1)
        assert result.stdout == ""
        assert "damaged.profile" in result.stderr
        assert len(result.stderr.splitlines()) <= 2


@pytest.mark.usefixtures("under_qemu")
def test_an_instruction_that_qemu_lacks_is_named(takt, assemble):
    result = takt("run", "--", assemble("nop; vpaddd %zmm0, %zmm0, %zmm0"), status=None)
    assert result.returncode != 0
    assert "AVX-512" in result.stderr


def spun(report):
    return sum(row["instructions"] for row in report["rows"] if row["name"] == "spin")


@pytest.mark.parametrize(
    ("how", "number"),
    [("fault", signal.SIGSEGV), ("abort", signal.SIGABRT), ("kill", signal.SIGKILL)],
)
def test_a_crash_keeps_what_ran(takt, build, arch, how, number):
    report = takt.estimate(build("endings.c", arch=arch), how, status=128 + number)
    assert report["exit_status"] == 128 + number
    assert not report["complete"]
    assert spun(report) == 200_001


@contextlib.contextmanager
def running(takt, program, how, directory):
    """Yields takt's process once its program has started, and a check that the program ends."""
    command = [takt.path, "run", "--", program, how]
    with subprocess.Popen(command, cwd=directory, stdout=subprocess.PIPE, process_group=0) as run:
        guest = os.pidfd_open(int(run.stdout.readline()))
        try:
            yield run, lambda seconds: bool(select.select([guest], [], [], seconds)[0])
        finally:
            run.kill()
            with contextlib.suppress(ProcessLookupError):
                signal.pidfd_send_signal(guest, signal.SIGKILL)
            os.close(guest)


@pytest.mark.parametrize("how", ["busy", "asleep"])
@pytest.mark.parametrize(
    ("send", "number"),
    [(os.killpg, signal.SIGINT), (os.kill, signal.SIGINT), (os.kill, signal.SIGTERM)],
    ids=["ctrl-c", "interrupt", "terminate"],
)
def test_a_signal_keeps_what_ran_and_leaves_no_process(takt, build, tmp_path, how, send, number):
    with running(takt, build("endings.c"), how, tmp_path) as (run, program_ends_within):
        send(run.pid, number)
        assert run.wait(timeout=60) == 128 + number
        assert program_ends_within(0)
    report = takt.report(tmp_path / "takt.profile")
    assert not report["complete"]
    assert spun(report) >= 200_001
    assert [path.name for path in tmp_path.iterdir()] == ["takt.profile"]


@pytest.mark.parametrize("how", ["busy", "asleep"])
def test_killing_takt_leaves_the_old_profile_and_no_process(takt, build, tmp_path, how):
    takt("run", "--", build("hello.c"), cwd=tmp_path)
    before = (tmp_path / "takt.profile").read_bytes()
    with running(takt, build("endings.c"), how, tmp_path) as (run, program_ends_within):
        run.kill()
        assert program_ends_within(60)
    assert (tmp_path / "takt.profile").read_bytes() == before

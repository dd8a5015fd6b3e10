"""Language runtimes, sanitizers and everyday tools behave under the native tracer as without it."""

import os
import platform
import re
import subprocess

import pytest

from conftest import PROGRAMS

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the host is not x86-64")

# Their symbolizers would take most of the time.
QUICK = {"ASAN_OPTIONS": "symbolize=0", "TSAN_OPTIONS": "symbolize=0:atexit_sleep_ms=0"}


def run(takt, command, status=0, flags=()):
    """Checks the exit status, and that the profile is complete."""
    profile = takt.directory / "whole.profile"
    options = ["--tracer", "native", "--engine", "count", "-o", profile, *flags]
    result = takt("run", *options, "--", *command, status=status, timeout=120)
    report = takt.report(profile, by="thread")
    assert report["complete"], report["warnings"]
    return result


def sanitized(program, mistake):
    return ["env", *(f"{name}={value}" for name, value in QUICK.items()), program, mistake]


@pytest.mark.long
def test_python_with_threads_children_and_a_timer(takt):
    command = ["/usr/bin/python3", "-S", PROGRAMS / "workers.py"]
    assert run(takt, command).stdout.splitlines() == [
        "[49995000, 49995000, 49995000]",
        "3 child",
        "[45, 4950, 499500]",
        "interrupted",
    ]


@pytest.mark.parametrize("flags", [[], ["--hermetic"]])
def test_perl_with_children_and_a_signal(takt, flags):
    script = """
        print `echo child`;
        fork or exit 4; wait; print $? >> 8, "\n";
        $SIG{USR1} = sub { print "caught\n"; exit 5 }; kill USR1 => $$; 1 while 1;
    """
    assert run(takt, ["perl", "-e", script], 5, flags).stdout == "child\n4\ncaught\n"


@pytest.mark.long
def test_go_preempts_collects_and_recovers(takt, tmp_path, compiled):
    program = tmp_path / "preempted"
    environment = os.environ | {"GOCACHE": str(compiled / "go"), "CGO_ENABLED": "0"}
    command = ["go", "build", "-o", program, PROGRAMS / "preempted.go"]
    subprocess.run(command, check=True, env=environment)
    assert run(takt, [program]).stdout.splitlines() == [
        "runtime error: invalid memory address or nil pointer dereference",
        "2999",
        "child",
        " exit status 3",
    ]


@pytest.mark.long
def test_a_parallel_make_builds_a_working_program(takt, tmp_path):
    (tmp_path / "main.c").write_text("int seven(void); int main(void) { return seven(); }")
    (tmp_path / "seven.c").write_text("int seven(void) { return 7; }")
    (tmp_path / "Makefile").write_text("main: main.o seven.o\n")
    run(takt, ["env", "-u", "MAKEFLAGS", "make", "-j2", "-C", tmp_path, "CC=gcc"])
    assert subprocess.run([tmp_path / "main"], check=False).returncode == 7


@pytest.mark.parametrize(
    ("mistake", "flags", "status", "summary"),
    [
        ("none", [], 0, []),
        ("overflow", [], 1, ["heap-buffer-overflow"]),
        ("leak", ["--hermetic"], 1, ["40 byte(s) leaked in 4 allocation(s)."]),
    ],
)
def test_address_sanitizer_finds_just_the_mistake(takt, build, mistake, flags, status, summary):
    program = build("sanitized.c", "-O1", "-fsanitize=address")
    errors = run(takt, sanitized(program, mistake), status, flags).stderr
    assert re.findall(r"SUMMARY: AddressSanitizer: (\d.*|\S+)", errors) == summary


def test_thread_sanitizer_finds_a_race(takt, build):
    program = build("sanitized.c", "-O1", "-fsanitize=thread")
    assert "ThreadSanitizer: data race" in run(takt, sanitized(program, "race"), 66).stderr


def test_generated_code_may_set_the_alignment_check_flag(takt, assemble):
    """The JVM does. mprotect makes this code writable, so the tracer watches it for changes."""
    program = assemble("""
        mov $10, %eax; lea _start(%rip), %rdi; mov $4096, %esi; mov $7, %edx; syscall
        pushf; orl $0x40000, (%rsp); popf
        jmp 1f; .balign 8; nop
        1: mov $1, %eax; mov $2, %ebx; pushf; pop %rdi
        shr $18, %edi; add %ebx, %edi; mov $60, %eax; syscall
    """)
    run(takt, [program], status=3)


def test_io_uring_and_aio_reach_the_kernel(takt, build):
    report = takt.estimate(build("missing_calls.c"), flags=["--tracer", "native"])
    assert not [warning for warning in report["warnings"] if "ENOSYS" in warning]

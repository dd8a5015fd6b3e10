"""Signals, faults, threads and new code: under the native tracer, as on the host."""

import shutil
import subprocess

import pytest

from conftest import PROGRAMS
from executions import needs_host

pytestmark = needs_host("avx2")

FLAGS = ["--tracer", "native", "--engine", "count"]
CASES = [
    *("nested", "queued", "suspended", "sent_faults", "edited", "faults_in_storm"),
    *("robust", "cancelled", "identity", "main_leaves", "thread_forks"),
    *("shared", "loaded", "closed", "rewritten", "wild_jumps"),
    *("patched", "awaited_faults", "child_reads"),
]


def run_directly(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def trace(takt, *command):
    """The output, and each function's instructions."""
    output = takt("run", *FLAGS, "-o", "traced", "--", *command, timeout=20).stdout
    rows = takt.json("report", "--top", "all", "traced")["rows"]
    return output, {row["name"]: row["instructions"] for row in rows}


def check(takt, *command):
    expected = run_directly(*command)
    output, counts = trace(takt, *command)
    assert expected
    assert output.splitlines() == expected.splitlines()
    return counts


@pytest.mark.parametrize("case", [*CASES, pytest.param("crowd", marks=pytest.mark.long)])
def test_a_program_observes_the_same(takt, build, case):
    check(takt, build("contexts.c", "-lm"), case)


@pytest.mark.parametrize("linking", ["-pie", pytest.param("-static", marks=pytest.mark.long)])
def test_so_does_one_with_musl(takt, tmp_path, linking):
    if not shutil.which("musl-gcc"):
        pytest.skip("musl-gcc is missing: `make test` installs it")
    program = tmp_path / "contexts"
    run_directly("musl-gcc", linking, "-o", program, PROGRAMS / "contexts.c")
    for case in ("cancelled", "identity", "shared"):
        check(takt, program, case)


def test_exceptions_unwind(takt, build):
    check(takt, build("exceptions.cpp"))


def test_a_fault_shows_the_programs_registers_and_counts_what_ran(takt, build):
    counts = check(takt, build("faults.c", "-no-pie"))
    # An illegal instruction counts, so that takt can name it.
    ran = {
        **dict.fromkeys(["relative", "segment", "misaligned", "bus", "indirect_load"], 0),
        **dict.fromkeys(["load", "store", "divide", "privileged"], 1),
        **dict.fromkeys(["call_push", "indirect_push", "return_pop"], 1),
        **dict.fromkeys(["illegal", "undefined", "breakpoint", "state"], 2),
        **dict.fromkeys(["fetch_absent", "fetch_data"], 2),
        **dict.fromkeys(["wild", "copy", "gather"], 3),
        "overflow": 4096 // 8,
    }
    assert {name: counts[name] - 19 for name in ran} == ran


def test_a_string_that_is_resumed_keeps_its_accesses(takt, build):
    def fill(faults):
        program = build("resumed_string.c")
        takt("run", "--tracer", "native", "-o", faults, "--", program, faults)
        rows = takt.json("report", "--top", "all", faults)["rows"]
        row = next(row for row in rows if row["name"] == "fill")
        return row["instructions"], row["l1d_misses"]

    lines = 16 * 4096 // 64
    (count, misses), (whole_count, whole_misses) = fill("faults"), fill("none")
    assert count == whole_count
    assert lines <= misses <= lines + 4
    assert lines <= whole_misses <= lines + 4


@needs_host("avx512f")
def test_xrstor_brings_back_vectors_that_the_program_was_not_told_of(takt, assemble):
    program = assemble("""
        mov $2, %r12d; lea buffer(%rip), %rbx; jmp 2f
        1: vpternlogd $0xff, %zmm1, %zmm1, %zmm1; jmp 2f
        2: mov $0xe6, %eax; xor %edx, %edx; xsave 4096(%rbx); vzeroupper; xrstor 4096(%rbx)
        dec %r12d; jnz 1b
        vmovdqu64 %zmm1, (%rbx); movzbl 63(%rbx), %edi; and $7, %edi; mov $60, %eax; syscall
    """)
    takt("run", *FLAGS, "--", program, status=7)


def test_writable_code_runs_with_the_alignment_check(takt, assemble):
    program = assemble("""
        mov $10, %eax; lea _start(%rip), %rdi; mov $4096, %esi; mov $7, %edx; syscall
        mov $3, %ebx
        1: nop; push %rax; nop; pop %rax; pushf; xorl $0x40000, (%rsp); popf
        push %rax; nop; nop; pop %rax; dec %ebx; jnz 1b
    """)
    assert trace(takt, program)[1] == {"_start": 6 + 3 * 13 + 3}


@pytest.mark.repeats("source")
@pytest.mark.parametrize("restarts", [0, 1])
@pytest.mark.parametrize("source", ["timer", "thread", "process"])
def test_a_storm_of_signals_changes_no_result_or_count(takt, build, source, restarts):
    rounds, expected = 2000, 0
    for i in range(rounds, 0, -1):
        expected = (expected + i + 1) % 2**64
        expected = ((expected << 1 | expected >> 63) + sum(range(i, rounds + 1))) % 2**64
    output, counts = trace(takt, build("signal_storm.c"), source, restarts, rounds)
    calls, result, interruptions = map(int, output.split())
    assert result == expected
    assert counts["work"] == calls * (20 * rounds + 4)
    assert bool(interruptions) != restarts


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("int $0x80", "int"),
        ("lretq", "ret"),
        ("mov %ax, %fs", "mov"),
        ("fs lodsb", "lodsb"),
        ("addr32 rep stosb", "stosb"),
        ("cmpxchg8b %fs:(%rsi, %rdi)", "cmpxchg8b"),
        ("pushf; orl $0x100, (%rsp); popf; nop", "trap flag"),
        ("mov $56, %eax; mov $0x100, %edi; syscall", "clone"),
    ],
)
def test_what_is_refused_names_the_other_tracer(takt, assemble, tmp_path, code, cause):
    profile = tmp_path / "profile"
    error = takt("run", *FLAGS, "-o", profile, "--", assemble(f"nop; {code}"), status=125).stderr
    assert cause in error
    assert "--tracer qemu" in error
    assert not profile.exists()


@pytest.mark.parametrize(
    ("number", "first", "warning"),
    [
        (317, 99, "lacks the system call seccomp"),
        (56, 0x10000011, "those for namespaces"),
        (272, 0x10000000, "those for namespaces"),
    ],
)
def test_a_call_that_is_withheld_is_warned_of(takt, assemble, number, first, warning):
    program = assemble(f"mov ${number}, %eax; mov ${first}, %edi; syscall")
    assert warning in takt("run", *FLAGS, "--", program).stderr


def test_another_processs_memory_cannot_be_opened_for_writing(takt):
    script = "(: 3<> /proc/$$/mem); true"
    if subprocess.run(["sh", "-ec", script], capture_output=True, check=False).returncode:
        pytest.skip("Linux does not let a child open its parent's memory")
    assert "memory for writing" in takt("run", *FLAGS, "--", "sh", "-c", script, status=125).stderr

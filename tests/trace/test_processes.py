"""Programs that fork, exec, take signals and make code. See tests/programs/family.c."""

import os
import select
import signal
import subprocess
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("tracer")

WORK = 2002


@pytest.fixture
def family(build, arch):
    return build("family.c", "-static", "-w", "-Wl,--no-warnings", arch=arch)


@pytest.fixture
def native(build):
    return build("family.c", "-static", "-w", "-Wl,--no-warnings", arch="x86_64")


def executed(report, name="work"):
    return sum(row["instructions"] for row in report["rows"] if row["name"] == name)


def script(path, text):
    path.write_text(text, encoding="utf-8")
    path.chmod(0o755)
    return path


def test_each_child_of_a_fork_has_a_row(takt, family):
    profile = takt.record(family, "fork")
    report = takt.report(profile)
    assert report["complete"]
    assert executed(report) == 7 * WORK
    rows = sorted(takt.report(profile, "process")["rows"], key=lambda row: row["process"])
    assert [row["parent"] for row in rows] == [None, 0, 0, 0]
    assert [row["instructions"] // WORK for row in rows[1:]] == [1, 2, 3]
    assert sum(row["cycles"] for row in rows) == report["totals"]["cycles"]


@pytest.mark.parametrize(
    ("how", "processes"), [("vfork", 2), ("spawn", 2), ("close", 2), ("exec", 1), ("execveat", 1)]
)
def test_an_exec_is_followed(takt, native, how, processes):
    profile = takt.record(
        native, how, native, "a b", flags=["--engine", "count", "--exec-arguments"]
    )
    report = takt.report(profile, "process")
    assert report["complete"]
    assert len(report["rows"]) == processes
    assert f"{native} a b" in [row["command"] for row in report["rows"]]
    assert executed(takt.report(profile)) == 2 * WORK


@pytest.mark.parametrize(
    ("words", "calls"),
    [
        (["exec", "/proc/self/exe"], 2),
        (["exec", "./absent"], 1),
        (["wrongly"], 1),
        (["orphan"], 2),
        (["signals"], 11),
    ],
)
def test_known_calls(takt, native, words, calls):
    report = takt.estimate(native, *words, flags=["--engine", "count"])
    assert report["complete"]
    assert executed(report) == calls * WORK


@pytest.mark.parametrize("is_execed", [False, True])
def test_scripts_get_the_arguments_that_linux_gives(takt, native, tmp_path, is_execed):
    inner = script(tmp_path / "inner", f"#! {native}  print \n")
    script(tmp_path / "outer", f"#!{inner} one two\n")
    command = [native, "exec"] * is_execed + ["./outer", "", "x"]
    expected = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert takt("run", "--", *command, cwd=tmp_path).stdout == expected
    assert executed(takt.report(tmp_path / "takt.profile")) == (1 + is_execed) * WORK


def test_an_exec_under_another_architecture(takt, build):
    foreign = build("family.c", "-static", "-w", "-Wl,--no-warnings", arch="aarch64")
    assert executed(takt.estimate(foreign, "spawn", foreign)) == 2 * WORK


def test_a_script_with_crlf_is_refused_by_name(takt, tmp_path):
    path = script(tmp_path / "script", "#!/bin/sh\r\ntrue\r\n")
    assert "CRLF" in takt("run", "--", path, status=126).stderr


def test_a_script_with_a_bom_is_refused_by_name(takt, tmp_path):
    path = script(tmp_path / "script", "\ufeff#!/bin/sh\ntrue\n")
    assert "byte order mark" in takt("run", "--", path, status=126).stderr


def test_another_architecture_is_named(takt, build, native):
    foreign = build("family.c", "-static", "-w", "-Wl,--no-warnings", arch="aarch64")
    assert takt("run", "--", foreign, "spawn", native, "print").stdout == f"[{native}][print]"
    report = takt.json("report")
    assert not report["complete"]
    assert f"{native} is for x86_64" in report["warnings"][0]
    assert executed(report) == WORK


def test_a_pipeline_keeps_its_output_and_status(takt):
    line = "printf 'b\\na\\n' | A=x,y sort; echo oops >&2; A=1,2 printenv A; exit 3"
    result = takt("run", "--engine", "count", "--", "sh", "-c", line, status=3)
    assert result.stdout == "a\nb\n1,2\n"
    assert result.stderr.startswith("oops\n")
    report = takt.json("report", "--by", "process")
    assert report["complete"]
    assert {"sort", "printenv"} < {row["command"] for row in report["rows"]}


@pytest.mark.parametrize("flags", [[], ["--values"]])
def test_a_selection_goes_on_in_a_forked_child(takt, native, flags):
    report = takt.estimate(native, "fork", flags=["--function", "by_fork", *flags])
    assert executed(report) == 6 * WORK


def test_values_come_from_every_process(takt, native):
    profile = takt.record(native, "spawn", native, "fork", flags=["--values", "--function", "work"])
    rows = takt.json("values", profile)["rows"]
    assert max(row["executions"] for row in rows) == 8 * 1000


def test_totals_do_not_depend_on_scheduling(takt, native):
    def children():
        rows = takt.estimate(native, "race", by="process")["rows"]
        return [row for row in sorted(rows, key=lambda row: row["process"]) if row["process"]]

    assert children() == children()


def test_a_child_learns_for_itself_which_store_a_load_reads(takt, assemble):
    def child_cycles(parent_rounds):
        program = assemble(f"""
            mov ${parent_rounds}, %ebx; call 2f
            mov $57, %eax; syscall; test %eax, %eax; jnz 3f
            mov $100, %ebx; call 2f; jmp 3f
            2: mov $buffer, %esi; mov $buffer, %edi
            1: mov %rax, (%rsi); mov (%rdi), %rax; inc %rax; dec %ebx; jnz 1b; ret
            3:""")
        rows = takt.estimate(program, cpu="alderlake", by="process")["rows"]
        return [row["cycles"] for row in rows if row["process"] == 1]

    assert child_cycles(1) == child_cycles(1000) != []


@pytest.mark.long
def test_hundreds_of_threads(takt, native):
    profile = takt.record(native, "threads")
    report = takt.report(profile)
    assert executed(report) == 301 * WORK
    assert report["threads"] == 301
    longest = takt.report(profile, "thread")["rows"][0]
    assert report["longest_thread"]["cycles"] == longest["cycles"]
    assert "longest of 301 threads" in takt("report", profile).stdout


def expected(report, exact, whole):
    """Under a QEMU that hides its unwinder, a broken-off block counts whole, and takt says so."""
    is_said = any("counted whole" in warning for warning in report["warnings"])
    assert not (is_said and report["tools"]["qemu"].startswith("7.2."))
    return whole if is_said else exact


@pytest.mark.parametrize(
    ("engine", "how", "status", "exact", "whole"),
    [("fast", "recover", 0, 10 * 2 + 6, 11 * 6), ("count", "die", 139, 2, 6)],
)
def test_a_fault_ends_its_block(takt, family, engine, how, status, exact, whole):
    report = takt.estimate(family, how, status=status, flags=["--engine", engine])
    assert executed(report, "touch") == expected(report, exact, whole)


def test_code_that_rewrites_its_own_block(takt, assemble):
    program = assemble("""
        mov $10, %eax; lea _start(%rip), %rdi; mov $4096, %esi; mov $7, %edx; syscall
        nop; movw $0x9090, 1f(%rip); 1: xchg %ax, %ax""")
    report = takt.estimate(program)
    # Counted whole, the block adds its store, the old `xchg` and the exit.
    assert report["totals"]["instructions"] == expected(report, 5 + 2 + 2 + 3, 12 + 1 + 1 + 3)


@pytest.mark.parametrize("byte", [0x60])
def test_a_program_that_writes_over_its_trace(takt, native, byte):
    result = takt("run", "--", native, "scribble", byte, timeout=60)
    assert "wrote over its trace" in result.stderr


def test_a_full_disk_is_an_error(takt, native):
    assert "No space left" in takt("run", "-o", "/dev/full", "--", native, status=125).stderr


def test_code_that_is_rewritten(takt, native):
    assert executed(takt.estimate(native, "rewrite"), "[generated]") == sum(range(1, 11))


def test_a_library_that_is_loaded_again(takt, build):
    library = build("trace_library.c", "-shared", "-fPIC")
    report = takt.estimate(build("family.c", "-w"), "reload", library, by="instruction")
    assert {row["instructions"] for row in report["rows"] if row["function"] == "answer"} == {3}


def test_a_server_is_ended_at_the_limit(takt, native):
    report = takt.estimate(native, "serve", flags=["--max-instructions", "1000000"])
    assert 1_000_000 <= report["totals"]["instructions"] < 1_000_004
    assert not report["complete"]
    assert "--max-instructions" in report["warnings"][0]


@pytest.mark.parametrize("tracer", ["qemu"], indirect=True)
def test_avx512_in_a_child_is_named(takt, native, assemble):
    program = assemble("vpaddd %zmm0, %zmm1, %zmm2")
    report = takt.estimate(native, "spawn", program, status=99)
    assert any("AVX-512 (vpaddd" in warning for warning in report["warnings"])


def segments_made_by(pid):
    lines = Path("/proc/sysvipc/shm").read_text().splitlines()[1:]
    return [line for line in lines if int(line.split()[4]) == pid]


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_no_child_or_segment_outlives_takt(takt, native, tmp_path, number):
    command = [takt.path, "run", "--", native, "spawn", native, "sleep"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as run:
        grandchild = os.pidfd_open(int(run.stdout.readline()))
        assert segments_made_by(run.pid)
        run.send_signal(number)
        assert select.select([grandchild], [], [], 30)[0]
        os.close(grandchild)
    deadline = time.monotonic() + 30
    while segments_made_by(run.pid):
        assert time.monotonic() < deadline
        time.sleep(0.05)

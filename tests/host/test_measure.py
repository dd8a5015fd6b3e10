"""`takt measure` on the real processor.

Noise must not fail these, so they allow for a sibling thread that takes half of the core.
bench/steadiness holds the tight figures.
"""

import csv
import json
import os
import platform
import shutil
import subprocess

import jsonschema
import pytest

from conftest import ROOT

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the code is x86-64's")

SCHEMA = json.loads((ROOT / "schemas" / "measure.schema.json").read_text())
BRIEFLY = ("--seconds", "0.3")


def measure(takt, *arguments, **options):
    document = takt.json("measure", *BRIEFLY, *arguments, **options)
    jsonschema.validate(document, SCHEMA)
    for result in document["results"]:
        assert "error" in result or 0 <= result["low"] <= result["cycles"] <= result["high"]
    return document["results"]


def blocks(*texts):
    return [word for text in texts for word in ("--asm", text)]


def test_an_increment_takes_a_cycle_and_nothing_takes_none(takt):
    increment, nothing = measure(takt, "--var", "int foo", "-c", "++foo", "-c", "")
    assert increment["cycles"] == pytest.approx(1, abs=0.35)
    assert nothing["cycles"] < 0.05
    assert (increment["estimate"], nothing["estimate"]) == pytest.approx((1, 0), abs=0.01)
    assert nothing["differs_from_first"]


def test_a_multiply_takes_three_cycles_in_every_language(takt):
    inputs = ["-c", "x *= x", *blocks("imul %rax,%rax", "imul rax, rax"), "--hex", "480fafc0"]
    results = measure(takt, "--var", "long x", *inputs)
    assert [result["cycles"] for result in results] == pytest.approx([3] * 4, rel=0.15)
    assert results[2]["same_code_as"]
    assert not any(result["differs_from_first"] for result in results)


def test_a_sum_written_out_beats_a_loop(takt):
    variables = ["--var", "int a[64]", "--var", "int n = 64", "--var", "int s"]
    loop = "for (int i = 0; i < n; i++) s += a[i];"
    slow, fast = measure(takt, *variables, "-c", loop, "-c", "s += a[0] + a[1] + a[2] + a[3];")
    assert slow["cycles"] > 2 * fast["cycles"]
    assert slow["estimate"] > 2 * fast["estimate"]


def test_a_loop_that_hides_behind_a_chain_is_not_subtracted(takt):
    variables = ["--var", "long x", "--var", "volatile int flag"]
    (result,) = measure(takt, *variables, "-c", "x *= x; if (!x) flag = 1;")
    assert result["cycles"] > 2.7


def test_a_slow_snippet_does_not_starve_a_fast_one(takt):
    nap = "struct timespec nap = {0, 10000000}; nanosleep(&nap, 0);"
    # On a busy machine, sizing the batches alone can outlast a brief measurement.
    slow, fast = measure(takt, "--seconds", 3, "--no-estimate", "-c", nap, *blocks("nop"))
    # A result that is stable takes no more turns.
    assert fast["stable"] or fast["samples"] > slow["samples"]


def test_snippets_may_clobber_all_but_the_stack_pointer(takt):
    names = ["ax", "bx", "cx", "dx", "si", "di", "bp", *range(8, 16)]
    clobbers = [
        "; ".join(f"mov $-1, %r{name}" for name in names),
        "std",
        "movl $0, (%rax); ldmxcsr (%rax)",  # unmasks every exception
        "movw $0, (%rax); fldcw (%rax)",
        "movq %rax, %mm0",
    ]
    results = measure(takt, "--no-estimate", *blocks(*clobbers, "imul %rax, %rax"))
    assert results[-1]["cycles"] == pytest.approx(3, rel=0.15)


def test_memory_operands_work(takt):
    texts = ["mov (%rax), %rax", "add %rcx, 64(%rdi,%rsi,8)", "push %rax; pop %rbx", "div %rcx"]
    chase, *_ = measure(takt, *blocks(*texts))
    assert 2.5 < chase["cycles"] < 8


def test_assembly_can_be_set_up(takt):
    divide = blocks("xor %edx, %edx; div %rcx")
    assert "SIGFPE" in measure(takt, "--setup", "mov $0, %ecx", *divide, status=1)[0]["error"]
    assert measure(takt, "--setup", "mov $7, %ecx", *divide)[0]["cycles"] > 3


def test_each_failure_is_its_own(takt):
    failures = {
        "ud2": "lacks",
        "xor %eax, %eax; mov (%rax), %rax": "bad address",
        "xor %ecx, %ecx; div %rcx": "division",
        "mov $231, %eax; mov $7, %edi; syscall": "status 7",
        "nonsense": "invalid",
    }
    finished = takt("measure", "--format", "json", *BRIEFLY, *blocks(*failures, "nop"), status=1)
    *failed, survivor = json.loads(finished.stdout)["results"]
    for result, reason in zip(failed, failures.values(), strict=True):
        assert reason in result["error"]
        assert result["error"] in finished.stderr
    assert survivor["cycles"] > 0


@pytest.mark.long
def test_an_endless_snippet_is_stopped(takt):
    endless, survivor = measure(
        takt, "--var", "int x", "-c", "while (x) {}", *blocks("nop"), status=1
    )
    assert "stopped after 20 s" in endless["error"]
    assert survivor["cycles"] > 0


def test_blocks_keep_their_order_across_groups(takt, tmp_path):
    path = tmp_path / "blocks.csv"
    path.write_text("".join("480fafc0" * (1 + i % 3) + "\n" for i in range(39)) + "0f0b\n")
    *results, last = measure(takt, "--hex-file", path, status=1)
    assert [result["cycles"] for result in results] == pytest.approx([3, 6, 9] * 13, rel=0.2)
    assert "SIGILL" in last["error"]


def test_too_little_time_is_not_called_stable(takt):
    (result,) = measure(takt, "--seconds", "0.000001", *blocks("nop"))
    assert not result["stable"]
    assert "too few" in result["why_unstable"]


def test_text_and_csv_show_the_comparison(takt):
    arguments = ["measure", *BRIEFLY, *blocks("imul %rax,%rax", "imul rax, rax", "nop")]
    text = takt(*arguments).stdout
    assert "same code" in text
    assert "cycles faster" in text
    rows = csv.DictReader(takt(*arguments, "--format", "csv").stdout.splitlines())
    assert [row["differs_from_first"] for row in rows] == ["", "false", "true"]


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["-c", "", "--", "true"],
        ["--noise", "-c", ""],
        ["--samples", "5", "-c", ""],
        ["--var", "int x", "--", "true"],
        ["--seconds", "nan", "-c", ""],
    ],
)
def test_usage_errors(takt, arguments):
    assert takt("measure", *arguments, status=2).stderr.startswith("takt: ")


def test_another_architecture_is_refused(takt, assemble):
    for arguments in (["--cpu", "cortex-a72", "-c", ""], ["--", assemble("", arch="aarch64")]):
        assert "cannot run natively" in takt("measure", *arguments, status=1).stderr


def test_a_program_gets_cycles_and_mips(takt, assemble):
    iterations = 2_000_000
    program = assemble(
        f"mov ${iterations}, %ecx; 1: .rept 10; imul %rax, %rax; .endr; dec %ecx; jnz 1b"
    )
    (result,) = measure(takt, "--", program)
    assert result["instructions"] == 12 * iterations + 4
    assert 0.5 < result["cycles"] / (30 * iterations) < 2
    assert result["mips"] == pytest.approx(result["instructions"] / result["user_seconds"] / 1e6)
    assert result["samples"] >= 3


def test_faults_are_those_of_the_program_and_its_children_but_not_of_its_exec(takt, build):
    def faults(pages, *options, through=()):
        command = [*through, build("touch_pages.c", f"-I{ROOT / 'include'}"), pages]
        (result,) = measure(takt, "--seconds", 0.05, "--no-estimate", *options, "--", *command)
        return result["page_faults"]

    assert faults(1000, "--region", "touch") == pytest.approx(1000, abs=2)
    assert faults(1000) - faults(0) == pytest.approx(1000, abs=10)
    assert 1000 < faults(1000, through=("sh", "-c", '"$0" "$1"; true')) < 1500


def test_a_program_that_only_exits_faults_only_for_its_code(takt, assemble):
    (result,) = measure(takt, "--seconds", 0.05, "--no-estimate", "--", assemble(""))
    assert result["page_faults"] <= 2
    seconds = result["user_seconds"] + result["system_seconds"]
    assert result["nanoseconds"] == pytest.approx(seconds * 1e9)


def test_each_run_gets_the_same_input_and_prints_nothing(takt, tmp_path):
    command = ["--", "sh", "-c", 'read -r word; echo noise; echo noise >&2; [ "$word" = hello ]']
    (tmp_path / "input").write_text("hello\n")
    with (tmp_path / "input").open() as file:
        assert measure(takt, *command, stdin=file)[0]["instructions"]
    finished = takt("measure", *BRIEFLY, "--format", "json", *command, input="hello\n")
    assert json.loads(finished.stdout)["results"][0]["instructions"]
    assert not finished.stderr


def test_a_script_is_rated_by_its_interpreter(takt, tmp_path):
    script = tmp_path / "script"
    script.write_text("#!/bin/sh\n")
    script.chmod(0o755)
    (result,) = measure(takt, "--", script)
    assert result["mips"] > 0
    assert result["instructions"] > 10_000  # the shell's start


@pytest.mark.usefixtures("under_qemu")
def test_without_a_qemu_there_is_a_time_but_no_rating(takt, tmp_path):
    true = shutil.which("true")
    (result,) = measure(takt, "--", true, env=os.environ | {"PATH": str(tmp_path)})
    assert result["mips"] is None
    assert any("no MIPS rating" in warning for warning in result["warnings"])


def test_a_failing_program_is_not_measured(takt):
    finished = takt("measure", "--", "sh", "-c", "echo first >&2; echo oh no >&2; exit 4", status=1)
    assert "status 4" in finished.stderr
    assert "its last words: oh no" in finished.stderr
    assert "signal 11" in measure(takt, "--", "sh", "-c", "kill -SEGV $$", status=1)[0]["error"]
    assert "missing" in takt("measure", "--", "./missing", status=1).stderr


def test_the_aarch64_harness_runs_every_copy_of_every_iteration(build):
    names = ["harness", "harness_aarch64", "timer_aarch64"]
    sources = [ROOT / f"src/host/measure/{name}.c" for name in names]
    flags = ["-static", "-D_GNU_SOURCE", f"-I{ROOT / 'src'}", *sources]
    program = build("aarch64_harness.c", *flags, arch="aarch64")
    assert subprocess.check_output(["qemu-aarch64", program], text=True) == "700 1\n"

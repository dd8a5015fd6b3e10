"""`--engine mca` agrees with the llvm-mca command, and its profiles read like any other."""

import random
import re
import shutil
import subprocess

import pytest

from assembly import loop
from loops import validated

MCA = ["--engine", "mca"]
ROUNDS = 500
ARM_CPUS = ["neoverse-n1", "cortex-a55"]
X86_BODIES = [
    "imul %rax, %rax",
    "imul $3, %rax, %rbx; imul $3, %rax, %rcx; imul $3, %rax, %rdx",
    "imul %rax, %rax; mov %rax, %rbx; mov %rbx, %rax",
    "imul %rax, %rax; xor %eax, %eax",
    "push %rax; pop %rbx; add %rbx, -8(%rsp); mfence",
    "sqrtsd %xmm0, %xmm1; addsd %xmm1, %xmm2; rdtsc",
]
ARM_BODIES = [
    "mul x0, x0, x0",
    "mul x1, x0, x0; mul x2, x0, x0; mul x3, x0, x0",
    "stp x0, x1, [sp, -16]!; ldp x2, x3, [sp], 16; fdiv d0, d1, d2; fadd d3, d3, d0",
]


def arch_of(cpu):
    return "aarch64" if cpu in ARM_CPUS else "x86_64"


@pytest.fixture
def run_loop(takt, assemble):
    def report(cpu, body, rounds=ROUNDS):
        program = assemble(loop(arch_of(cpu), rounds, body), arch_of(cpu))
        return takt.estimate(program, cpu=cpu, flags=MCA)

    return report


def llvm_mca(report, trace):
    """The command's totals for a whole trace, from the LLVM that made the report."""
    command = f"llvm-mca-{report['tools']['llvm'].split('.')[0]}"
    if not shutil.which(command):
        pytest.skip(f"{command} is not installed")
    cpu = report["cpu"]
    options = [f"-mtriple={arch_of(cpu)}", f"-mcpu={cpu}", "-iterations=1", "-call-latency=1"]
    views = ["-all-views=false", "-summary-view"]
    output = subprocess.run(
        [command, *options, *views], input=trace, capture_output=True, text=True, check=True
    ).stdout
    titles = {"instructions": "Instructions", "cycles": "Total Cycles", "uops": "Total uOps"}
    return {key: int(re.search(rf"{title}: +(\d+)", output)[1]) for key, title in titles.items()}


def assert_agrees(report, body):
    arch = arch_of(report["cpu"])
    first, each_round = loop(arch, ROUNDS, body).split("\n", 1)
    leave = {
        "x86_64": "mov $60, %eax; mov $0, %edi; syscall",
        "aarch64": "mov x8, 93; mov x0, 0; svc 0",
    }
    expected = llvm_mca(report, f"{first}\n{each_round * ROUNDS}{leave[arch]}\n")
    assert report["totals"]["instructions"] == expected["instructions"]
    if report["cpu"] != "cortex-a55":  # there, the command leaves out those that it forgets
        assert report["totals"]["uops"] == expected["uops"]
    # Each cause is rounded to whole cycles.
    assert report["totals"]["cycles"] == pytest.approx(expected["cycles"], abs=2)


@pytest.mark.parametrize(
    ("cpu", "body"),
    [(cpu, body) for cpu in ("skylake", "znver3") for body in X86_BODIES]
    + [(cpu, body) for cpu in ARM_CPUS for body in ARM_BODIES],
)
@pytest.mark.repeats("body")
def test_loops_agree_with_the_command(run_loop, cpu, body):
    assert_agrees(run_loop(cpu, body), body)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("cpu", ["skylake", *ARM_CPUS])
@pytest.mark.repeats("seed")
def test_random_loops_agree_with_the_command(run_loop, cpu, seed):
    forms = {
        "x86_64": ["add %r1{}, %r1{}", "imul %r1{}, %r1{}", "divsd %xmm{}, %xmm{}"],
        "aarch64": ["add x{}, x{}, 1", "mul x{}, x{}, x1", "fdiv d{}, d{}, d1"],
    }[arch_of(cpu)]
    generator = random.Random(seed)
    body = ";".join(
        form.format(*generator.choices(range(4), k=2)) for form in generator.choices(forms, k=12)
    )
    assert_agrees(run_loop(cpu, body), body)


@pytest.mark.parametrize(
    ("cpu", "body", "cause"),
    [
        ("skylake", X86_BODIES[0], "dependency"),
        ("skylake", "imul $3, %rax, %rbx;" * 8, "ports"),
        ("skylake", "nop;" * 10, "retiring"),
        ("neoverse-n1", "fdiv d0, d0, d0", "dependency"),
        ("cortex-a55", "mul x0, x0, x0;" * 8, "dependency"),
        ("cortex-a55", "fdiv d0, d1, d2; fdiv d3, d1, d2", "ports"),
    ],
)
def test_the_largest_cause(run_loop, cpu, body, cause):
    stalls = run_loop(cpu, body)["stalls"]
    assert stalls.pop("kernel") is None
    assert max(stalls, key=stalls.get) == cause


def test_in_order_charges_follow_the_run_past_a_forgotten_instruction(takt, assemble):
    text = loop("aarch64", 10, ARM_BODIES[2]) + loop("aarch64", ROUNDS, "fdiv d0, d0, d0", depth=1)
    report = takt.estimate(assemble(text, "aarch64"), cpu="cortex-a55", flags=MCA, by="instruction")
    dearest = max(report["rows"], key=lambda row: row["cycles"])
    assert dearest["instructions"] == ROUNDS


def test_an_entry_that_could_never_issue_does_not_hang(takt, build):
    """LLVM has such entries for this CPU, among those that glibc runs as it starts."""
    report = takt.estimate(
        build("selection.c", "-DROUNDS=1000"), cpu="sapphirerapids", flags=MCA, timeout=60
    )
    assert report["complete"]


def test_calls_and_landing_pads_are_cheap(run_loop):
    report = run_loop("skylake", "call 1f; jmp 2f; 1: endbr64; ret; 2:")
    assert report["totals"]["cycles"] < 10 * ROUNDS


def test_prefixes_belong_to_their_instructions(run_loop):
    plain, locked = (run_loop("skylake", f"{lock} incq -8(%rsp)") for lock in ("", "lock"))
    assert locked["totals"] == plain["totals"]


def test_an_instruction_without_a_model_is_counted(takt, assemble):
    program = assemble(
        loop("aarch64", ROUNDS, ".arch armv8-a+sve; add z0.d, z0.d, z1.d"), "aarch64"
    )
    report = takt.estimate(program, cpu="cortex-a55", flags=[*MCA, "--guest-cpu", "max"])
    assert report["totals"]["unmodelled_instructions"] == ROUNDS
    assert any("no model in MCA" in warning for warning in report["warnings"])


def test_a_whole_program(takt, build, arch, cpu):
    program = build("selection.c", "-DROUNDS=1000", arch=arch)
    summary = takt("run", *MCA, "--cpu", cpu, "--", program).stderr
    assert "leaves out mispredicts and cache misses" in summary
    assert "found a" not in summary  # LLVM's warnings of calls and returns
    report = validated(takt.report("takt.profile"), "report")
    totals = report["totals"]
    assert report["engine"] == "mca"
    unknown = [metric for metric in totals if metric == "mispredicts" or metric.endswith("_misses")]
    unknown += ["kernel_cycles", "page_faults", "spin_cycles", "elapsed"]
    assert {metric for metric, value in totals.items() if value is None} == set(unknown)
    assert report["stalls"].pop("kernel") is None
    assert sum(report["stalls"].values()) == totals["cycles"]
    assert sum(row["cycles"] for row in report["rows"]) == totals["cycles"]
    assert totals["instructions"] == takt.estimate(program, cpu=cpu)["totals"]["instructions"]


@pytest.mark.long
def test_a_selection_costs_what_it_does_in_the_whole(takt, build, arch, cpu):
    def spin(report):
        return next(row["cycles"] for row in report["rows"] if row["name"] == "spin")

    program = build("selection.c", "-DROUNDS=1000", arch=arch)
    whole = takt.estimate(program, cpu=cpu, flags=MCA)
    for flags in (["--function", "spin"], ["--only-main"]):
        part = takt.estimate(program, cpu=cpu, flags=MCA + flags)
        assert spin(part) == pytest.approx(spin(whole), abs=4), flags
        assert part["totals"]["cycles"] < whole["totals"]["cycles"], flags


def test_each_thread_has_a_pipeline(takt, build, arch, cpu):
    program = build("spin_threads.c", arch=arch)
    report = takt.estimate(program, 3, "together", cpu=cpu, flags=MCA, by="thread")
    cycles = sorted(row["cycles"] for row in report["rows"])
    assert sum(cycles) == report["totals"]["cycles"]
    # Thread n runs 10,000 n rounds, of a cycle each. The main thread takes longest.
    assert cycles[:3] == pytest.approx([10_000, 20_000, 30_000], abs=4000)


def test_diff(takt, assemble):
    sides = [
        takt.record(
            assemble(loop("x86_64", 2000, "imul %rax, %rax;" * n)), cpu="skylake", flags=MCA
        )
        for n in (1, 2)
    ]
    diff = validated(takt.json("diff", *sides), "diff")
    assert diff["ratio"]["cycles"] == pytest.approx(2, rel=0.02)
    assert diff["ratio"]["mispredicts"] is None

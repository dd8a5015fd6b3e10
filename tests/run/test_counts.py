"""Counts of events are exact."""

import random
import re
import subprocess
from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from assembly import EXIT_INSTRUCTIONS, JUMP, LOAD, POINT_AT_BUFFER, STORE, loop

pytestmark = pytest.mark.usefixtures("tracer")


@pytest.fixture(params=["fast", "count"])
def engine(request):
    return ["--engine", request.param]


def test_loop(takt, assemble, arch, engine):
    program = assemble(loop(arch, 1000, "nop; nop"), arch)
    report = takt.estimate(program, flags=engine)
    assert report["totals"]["instructions"] == 1 + 4000 + EXIT_INSTRUCTIONS
    assert report["totals"]["branches"] == 1000
    assert report["complete"]
    assert report["exit_status"] == 0


def test_each_instruction_has_its_own_count(takt, assemble, arch):
    rows = takt.estimate(assemble(loop(arch, 1000, "nop"), arch), by="instruction")["rows"]
    rows.sort(key=lambda row: int(row["address"], 16))
    assert [row["instructions"] for row in rows] == [1, 1000, 1000, 1000, 1, 1, 1]
    assert rows[1]["text"] == "nop"
    assert {row["function"] for row in rows} == {"_start"}


@pytest.mark.repeats("arch")
def test_a_run_longer_than_any_buffer(takt, assemble, arch, engine):
    inner = loop(arch, 2000, f"{LOAD[arch]}; {STORE[arch]}", depth=1)
    program = assemble(f"{POINT_AT_BUFFER[arch]}; {loop(arch, 2000, inner)}", arch)
    totals = takt.estimate(program, flags=engine)["totals"]
    assert totals["instructions"] == 2 + 2000 * (3 + 2000 * 4) + EXIT_INSTRUCTIONS


@pytest.mark.parametrize("bytes_before_end", [0, 1, 2, 5, 9, 10])
@pytest.mark.repeats("bytes_before_end")
def test_instruction_across_a_page_end(takt, assemble, engine, bytes_before_end):
    ten_bytes = "movabs $0x1122334455667788, %rax"
    program = assemble(f"""
        mov $1000, %ecx; jmp 1f
        .org 4096 - {bytes_before_end} - 1
        1: nop; {ten_bytes}; dec %ecx; jnz 1b
    """)
    totals = takt.estimate(program, flags=engine)["totals"]
    assert totals["instructions"] == 2 + 4000 + EXIT_INSTRUCTIONS


def test_loop_across_a_page_end(takt, assemble, arch, engine):
    program = assemble(f"{JUMP[arch]} 1f; .org 4096 - 12; 1: {loop(arch, 1000, 'nop;' * 8)}", arch)
    totals = takt.estimate(program, flags=engine)["totals"]
    assert totals["instructions"] == 2 + 10_000 + EXIT_INSTRUCTIONS


def fill(length):
    return loop("x86_64", 100, f"lea buffer(%rip), %rdi; mov ${length}, %ecx; rep stosb")


@pytest.mark.parametrize("length", [0, 1, 2, 100, 10_000])
def test_rep_counts_once(takt, assemble, engine, length):
    totals = takt.estimate(assemble(fill(length)), flags=engine)["totals"]
    assert totals["instructions"] == 1 + 100 * 5 + EXIT_INSTRUCTIONS


def test_rep_that_stops_early_counts_once(takt, assemble, engine):
    scan = "lea buffer(%rip), %rdi; movb $1, 50(%rdi); mov $1, %eax; mov $1000, %ecx; repne scasb"
    totals = takt.estimate(assemble(loop("x86_64", 100, scan)), flags=engine)["totals"]
    assert totals["instructions"] == 1 + 100 * 7 + EXIT_INSTRUCTIONS


def test_rep_is_costed_by_its_length(takt, assemble):
    short, medium, long = (
        takt.user_cycles(assemble(fill(length)), cpu="skylake") / 100
        for length in (16, 8192, 16384)
    )
    assert short < 100
    # Skylake stores at most 32 bytes a cycle, and far more than the one that QEMU does.
    assert 8192 / 33 < medium < 8192 / 4
    assert (long - short) / (medium - short) == pytest.approx(2, rel=0.15)


def test_loads_stores_and_system_calls(takt, assemble, arch, engine):
    getpid = {"x86_64": "mov $39, %eax; syscall", "aarch64": "mov x8, 172; svc 0"}[arch]
    body = "; ".join([LOAD[arch]] * 3 + [STORE[arch]] * 2 + [getpid])
    program = assemble(f"{POINT_AT_BUFFER[arch]}; {loop(arch, 100, body)}", arch)
    totals = takt.estimate(program, flags=engine)["totals"]
    assert (totals["loads"], totals["stores"]) == (300, 200)
    assert (totals["branches"], totals["syscalls"]) == (100, 101)
    assert totals["unmodelled_instructions"] == (None if "count" in engine else 0)


def test_a_vector_access_counts_once(takt, assemble, arch, cpu):
    copy = {
        "x86_64": "vmovdqu (%rsi), %ymm0; vmovdqu %ymm0, 64(%rsi)",
        "aarch64": "ldr q0, [x1]; str q0, [x1, 64]",
    }[arch]
    program = assemble(f"{POINT_AT_BUFFER[arch]}; {loop(arch, 100, copy)}", arch)
    totals = takt.estimate(program, cpu=cpu)["totals"]
    assert (totals["loads"], totals["stores"]) == (100, 100)


def test_calls_and_returns_use_the_stack(takt, assemble):
    program = assemble(f"jmp 2f; 1: ret; 2: {loop('x86_64', 100, 'call 1b')}")
    totals = takt.estimate(program)["totals"]
    assert (totals["loads"], totals["stores"], totals["branches"]) == (100, 100, 301)


def test_a_locked_instruction_counts_once(takt, assemble):
    body = "lock incq buffer(%rip)"
    totals = takt.estimate(assemble(loop("x86_64", 100, body)))["totals"]
    assert totals["instructions"] == 1 + 300 + EXIT_INSTRUCTIONS


ARITHMETIC = {
    "x86_64": ["nop", "add $1, %rax", "imul %rax, %rbx", "movabs $1 << 60, %rcx", "xor %edx, %edx"],
    "aarch64": ["nop", "add x0, x0, 1", "mul x3, x0, x3", "fmov d0, x0", "mov x2, 0"],
}


def pieces(depth):
    """Lists of: ("arithmetic", which), ("load",), ("store",), ("skip", words), ("loop", ...)."""
    choices = [
        st.tuples(st.just("arithmetic"), st.integers(0, 4)),
        st.just(("load",)),
        st.just(("store",)),
        st.tuples(st.just("skip"), st.integers(0, 1100)),
    ]
    if depth < 3:
        choices.append(st.tuples(st.just("loop"), st.integers(1, 20), pieces(depth + 1)))
    return st.lists(st.one_of(choices), min_size=1, max_size=8)


def translate(arch, program, times=1, depth=0):
    """Returns the assembly for `pieces`, and what it counts when run so many times."""
    lines, counts = [], Counter()
    for piece in program:
        counts["instructions"] += times
        match piece:
            case ("arithmetic", which):
                lines.append(ARITHMETIC[arch][which])
            case ("load",):
                lines.append(LOAD[arch])
                counts["loads"] += times
            case ("store",):
                lines.append(STORE[arch])
                counts["stores"] += times
            case ("skip", words):
                lines.append(f"{JUMP[arch]} 1f; .fill {words}, 4, 0; 1:")
                counts["branches"] += times
            case ("loop", rounds, body):
                text, inside = translate(arch, body, times * rounds, depth + 1)
                lines.append(loop(arch, rounds, text, depth))
                counts += inside + Counter(instructions=2 * times * rounds, branches=times * rounds)
    return "\n".join(lines), counts


@settings(max_examples=25, suppress_health_check=list(HealthCheck))
@given(program=pieces(0), words_before_page_end=st.integers(0, 16))
def test_random_programs(takt, assemble, arch, program, words_before_page_end):
    text, counts = translate(arch, [("skip", 1020 - words_before_page_end), *program])
    counts["instructions"] += 1 + EXIT_INSTRUCTIONS
    report = takt.estimate(assemble(f"{POINT_AT_BUFFER[arch]}\n{text}", arch))
    for metric in ("instructions", "loads", "stores", "branches"):
        assert report["totals"][metric] == counts[metric], metric
    assert sum(report["stalls"].values()) == report["totals"]["cycles"]


@pytest.mark.long
def test_gzip_agrees_with_cachegrind(takt, tmp_path, monkeypatch):
    """Two things that Cachegrind overcounts, by about 0.5% each here, are turned off.

    It counts each round of memcpy's `rep movsb`, and both arms of branches that it merges.
    """
    monkeypatch.setenv("GLIBC_TUNABLES", "glibc.cpu.x86_rep_movsb_threshold=0x1000000")
    generator = random.Random(1)
    words = ["".join(generator.choices("etaoinshrdlu", k=2 + n % 8)) for n in range(2000)]
    text = tmp_path / "words.txt"
    text.write_text(" ".join(generator.choices(words, k=80_000)))
    command = ["gzip", "--keep", "--force", text]

    counts = tmp_path / "cachegrind.out"
    cachegrind = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--vex-guest-chase=no"]
    subprocess.run([*cachegrind, f"--cachegrind-out-file={counts}", *command], check=True)
    expected = int(re.search(r"^summary: (\d+)", counts.read_text(), re.MULTILINE)[1])

    assert takt.estimate(*command)["totals"]["instructions"] == pytest.approx(expected, rel=0.005)

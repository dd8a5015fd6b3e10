"""32-bit Arm and MIPS, whose modes, conditions and delay slots the other architectures lack."""

import re
import subprocess

import pytest

from conftest import ROOT

ITERATIONS = 1000
EXITS = {"arm": "mov r7, #1; mov r0, #0; svc 0", "mips": "li $2, 4001; li $4, 0; syscall"}
each_arch = pytest.mark.parametrize("name", ["arm", "mips", "mipsel"])


@pytest.fixture
def program_of(build, tmp_path):
    """Builds assembly that starts on a page, then exits in three instructions, before `after`."""

    def make(name, text, after="", thumb=False):
        family = name.removesuffix("el")
        start = {"arm": "_start", "mips": "__start"}[family]
        mode = {"arm": f".syntax unified; .code {16 if thumb else 32}", "mips": ".set noreorder"}
        source = tmp_path / "program.s"
        source.write_text(f"""
            .text; {mode[family]}; .balign 4096; .globl {start}; .type {start}, %function
            {start}: {text}
            {EXITS[family]}
            .size {start}, . - {start}
            {after}
        """)
        return build(source, *(["-mno-abicalls", "-fno-pic"] * (family == "mips")), arch=name)

    return make


def function(name, body):
    return f".type {name}, %function; {name}: {body}; .size {name}, . - {name}"


def calls_of(takt, profile):
    return {row["name"]: row for row in takt.json("calls", "--top", "all", profile)["rows"]}


@pytest.mark.parametrize("name", ["mips", "mipsel"])
def test_delay_slots_are_counted_and_branches_predicted(takt, program_of, name):
    loop = f"li $8, {ITERATIONS}; 1: addiu $8, $8, -1; lw $9, 0($sp); bnez $8, 1b; sw $9, -4($sp)"
    totals = takt.estimate(program_of(name, loop))["totals"]
    assert totals["instructions"] == 1 + 4 * ITERATIONS + 3
    assert totals["loads"] == totals["stores"] == totals["branches"] == ITERATIONS
    assert 1 <= totals["mispredicts"] <= 5


def test_a_call_whose_slot_is_on_the_next_page(takt, program_of):
    loop = (
        f"li $8, {ITERATIONS}; 1: j 2f; nop; .org 4092;"
        "2: jal leaf; addiu $8, $8, -1; bnez $8, 1b; nop"
    )
    profile = takt.record(program_of("mips", loop, function("leaf", "jr $31; nop")))
    totals = takt.report(profile)["totals"]
    assert totals["instructions"] == 1 + 8 * ITERATIONS + 3
    assert totals["mispredicts"] <= 5
    assert calls_of(takt, profile)["leaf"]["calls"] == ITERATIONS


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ("-mips32r6", "release 6"),
        ("-mabi=n32 -march=mips64r2", "n32"),
        ("-mmicromips", "microMIPS"),
        ("-mips16", "MIPS16"),
    ],
)
def test_other_kinds_of_mips_are_refused_by_name(takt, build, tmp_path, flags, named):
    source = tmp_path / "program.s"
    source.write_text(".globl __start; __start: li $2, 1")
    program = build(source, *flags.split(), "-mno-abicalls", "-fno-pic", arch="mips")
    assert named in takt("run", "--", program, status=126).stderr


@pytest.mark.parametrize("thumb", [False, True])
def test_arm_counts_in_either_mode(takt, program_of, thumb):
    loop = f"movw r4, #{ITERATIONS}; 1: ldr r1, [sp]; str r1, [sp, #-4]; subs r4, #1; bne 1b"
    totals = takt.estimate(program_of("arm", loop, thumb=thumb))["totals"]
    assert totals["instructions"] == 1 + 4 * ITERATIONS + 3
    assert totals["loads"] == totals["stores"] == totals["branches"] == ITERATIONS
    assert totals["unmodelled_instructions"] == 0


@pytest.mark.parametrize("thumb", [False, True])
def test_a_conditional_return_into_the_other_mode(takt, program_of, thumb):
    loop = f"movw r4, #{ITERATIONS}; 1: blx odd; subs r4, #1; bne 1b"
    body = "push {lr}; tst r4, #1; it eq; popeq {pc}; bl leaf; pop {pc}"
    after = f".balign 4; .code {32 if thumb else 16}; {function('odd', body)}; "
    profile = takt.record(program_of("arm", loop, after + function("leaf", "bx lr"), thumb))
    calls = calls_of(takt, profile)
    assert (calls["odd"]["calls"], calls["leaf"]["calls"]) == (ITERATIONS, ITERATIONS // 2)
    assert takt.report(profile)["totals"]["mispredicts"] < ITERATIONS // 20
    assert re.search(r"popeq|ldreq", takt("annotate", "--function", "odd", profile).stdout)


@pytest.mark.parametrize(
    ("name", "flags"), [("arm", "-mthumb"), ("arm", "-marm"), ("mips", "-O2"), ("mipsel", "-O2")]
)
def test_a_real_program(takt, build, name, flags):
    profile = takt.record(build("mixed_work.c", flags, "-lm", arch=name))
    report = takt.report(profile)
    assert (report["arch"], report["exit_status"]) == (name, 0)
    assert report["totals"]["unmodelled_instructions"] < report["totals"]["instructions"] / 100
    calls = calls_of(takt, profile)
    assert calls["fibonacci"]["calls"] == 465
    assert calls["on_signal"]["calls"] == calls["qsort@plt"]["calls"] == 1
    listing = takt("annotate", "--function", "fibonacci", profile).stdout
    assert re.search(r"\b(bl|bal|jal|jalr)\b", listing)
    assert ".byte" not in listing


@each_arch
def test_c_snippets(takt, name):
    code = ["x *= x", "if (x & 1) x = 3 * x + 1; else x = abs(rand())"]
    rows = takt.json("snippet", "--arch", name, "--var", "int x", "-c", code[0], "-c", code[1])
    straight, branching = rows["results"]
    assert straight["cycles"] == pytest.approx(3 if name == "arm" else 5, abs=0.01)
    assert branching["cycles"] > straight["cycles"]


@pytest.mark.parametrize(
    ("name", "text", "code", "cycles"),
    [
        ("arm", "mul r0, r0, r0", "900000e0", 3),
        ("arm", ".thumb; muls r0, r0, r0", "4043", 3),
        ("mips", "lw $2, 0($2)", "8c420000", 2),
        ("mipsel", "lw $2, 0($2)", "0000428c", 2),
    ],
)
def test_assembly_and_bytes_agree(takt, name, text, code, cycles):
    rows = takt.json("snippet", "--arch", name, "--asm", text, "--hex", code)["results"]
    assert [row["cycles"] for row in rows] == pytest.approx([cycles, cycles], abs=0.01)


def test_a_loop_in_assembly_is_run(takt):
    loop = "li $2, 5; 1: addiu $2, $2, -1; bnez $2, 1b"
    (row,) = takt.json("snippet", "--cpu", "24kf", "--asm", loop)["results"]
    assert row["instructions"] == pytest.approx(1 + 5 * 3)


def test_an_unknown_architecture_is_refused(takt):
    assert "mipsel" in takt("snippet", "--arch", "vax", "--hex", "00", status=None).stderr


@pytest.mark.long
def test_the_mips_example(takt, tmp_path, monkeypatch):
    monkeypatch.setenv("TAKT", str(takt.path))
    output = subprocess.check_output([ROOT / "examples" / "mips", tmp_path], text=True)
    counts = [int(text.replace(",", "")) for text in re.findall(r"instructions +([\d,]+)", output)]
    assert len(counts) == output.count("MIPS") == output.count("estimated time") == 2
    assert counts[0] > 5 * counts[1]

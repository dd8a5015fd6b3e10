"""`run --values` on the other architectures, and under a QEMU that hides its CPU state."""

import subprocess

import pytest

from conftest import CPUS, PROGRAMS, need_cross_compiler
from other_qemus import NONE, OTHERS, arch_of

# The compiler's prefix, then its flags.
TARGETS = {
    "arm": ["arm-linux-gnueabihf", "-marm"],
    "thumb": ["arm-linux-gnueabihf", "-mthumb"],
    "riscv64": ["riscv64-linux-gnu"],
    "mips": ["mips-linux-gnu"],
    "mipsel": ["mipsel-linux-gnu", "-mfp32"],  # where a double takes two registers
    "ppc64le": ["powerpc64le-linux-gnu", "-O1"],  # -O2 copies the multiply
    "s390x": ["s390x-linux-gnu"],
    "i386": ["i686-linux-gnu", "-msse2", "-mfpmath=sse"],
}


def compile_for(target, directory):
    triple, *flags = TARGETS[target]
    source, program = PROGRAMS / "values_scalar.c", directory / target
    need_cross_compiler(f"{triple}-gcc")
    command = [f"{triple}-gcc", "-O2", "-static", *flags, source, "-o", program]
    subprocess.run(command, check=True)
    return program


def check_known_results(takt, profile):
    document = takt.json("values", "--cycles", f"0-{10**9}", profile)
    functions = {row["id"]: row["function"] for row in takt.json("values", profile)["rows"]}
    in_order = {}
    for value in document["values"]:
        in_order.setdefault(value["id"], []).append(value["shown"])
    found = [(functions[name], shown) for name, shown in in_order.items()]
    assert ("multiply", ["42"] * 10) in found
    assert ("flip", [str(i ^ 0x55) for i in range(10)]) in found
    assert ("reals", [repr(0.1 * 0.1)]) in found
    assert ("reals", ["18.0625"]) in found
    assert ("bump", [str(0x123457)]) in found
    assert ("widen", [hex(0x12345678**2)]) in found
    assert not [text for text in document["warnings"] if "signals" in text]


@pytest.mark.parametrize("target", TARGETS)
def test_known_results(takt, target):
    program = compile_for(target, takt.directory)
    check_known_results(takt, takt.record(program, flags=["--values", "--only-main"]))


@pytest.mark.long
def test_delay_slots_are_timed_as_in_a_plain_run(takt):
    program = compile_for("mips", takt.directory)
    stepped, plain = (takt.estimate(program, flags=flags)["totals"] for flags in (["--values"], []))
    for metric in ("cycles", "user_cycles", "time", "elapsed"):
        assert stepped.pop(metric) == pytest.approx(plain.pop(metric), rel=0.005)
    assert stepped == plain


def test_arm_words_that_pass_for_thumb_are_right_or_counted(takt, build, tmp_path):
    source = tmp_path / "either.s"
    source.write_text("""
        .arm; .globl _start; _start: mov r0, #5; cmp r0, r0
        add r1, r0, #1
        add lr, r0, #0x10000; addeq lr, r0, #0x20000; addeq lr, r0, #0x200; vadd.f64 d14, d0, d1
        mov r7, #1; mov r0, #0; svc 0
    """)
    document = takt.json("values", takt.record(build(source, arch="arm"), flags=["--values"]))
    assert [row["top"][0]["shown"] for row in document["rows"]] == ["6"]
    assert any(warning.endswith("leaves out 4") for warning in document["warnings"])
    assert not any("have no model" in warning for warning in document["warnings"])


def rows_of(takt, profile):
    return [(row["text"], row["top"]) for row in takt.json("values", profile)["rows"]]


# Each writes every integer register that it may, and vector registers from both ends.
EVERY_REGISTER = {
    "x86_64": "".join(
        f"mov ${100 + n}, %{name}; add $1000, %{name};"
        for n, name in enumerate(
            ["rax", "rbx", "rcx", "rdx", "rsi", "rdi", "rbp", "rsp", "r8", "r15"]
        )
    )
    + "add $1, %ah; mul %rcx; movq %rbx, %xmm0; paddq %xmm0, %xmm0; pshufd $0, %xmm0, %xmm15;",
    "aarch64": "".join(f"mov x{n}, {100 + n}; add x{n}, x{n}, 1000;" for n in range(31))
    + "add sp, x1, 3; dup v0.4s, w2; add v31.4s, v0.4s, v0.4s; scvtf s16, w3;",
}


@pytest.mark.parametrize("qemu", OTHERS or [NONE])
def test_another_qemu_gives_the_same_results(takt, build, assemble, qemu):
    arch = arch_of(qemu)

    def record(program, *flags):
        return takt.record(program, cpu=CPUS[arch], flags=["--values", *flags])

    flags = ["-mno-outline-atomics"] if arch == "aarch64" else []
    program = build("values_scalar.c", "-static", *flags, arch=arch)
    check_known_results(takt, record(program, "--qemu", qemu))
    program = assemble(EVERY_REGISTER[arch], arch=arch)
    rows = rows_of(takt, record(program, "--qemu", qemu))
    assert len(rows) > 12
    assert sorted(rows, key=str) == sorted(rows_of(takt, record(program)), key=str)


@pytest.mark.parametrize("qemu", [path for path in OTHERS if arch_of(path) == "x86_64"] or [NONE])
def test_a_ymm_result_is_whole_or_left_out_and_said(takt, assemble, qemu):
    program = assemble("vpcmpeqd %ymm0, %ymm0, %ymm0")
    document = takt.json("values", takt.record(program, flags=["--values", "--qemu", qemu]))
    shown = [row["top"][0]["value"] for row in document["rows"]]
    is_said = any("256-bit" in warning for warning in document["warnings"])
    assert (shown, is_said) in (([], True), (["0x" + "f" * 64], False))


@pytest.mark.parametrize("hermetic", [[], ["--hermetic"]], ids=str)
def test_what_the_tracer_answers_is_timed_as_in_a_plain_run(takt, assemble, tracer, hermetic):
    """A tracer may end a block there, which shows in where the misses of the L1I are charged."""
    asked = ["rdtsc", "rdtscp"]
    if tracer == "native":
        asked += ["xor %ecx, %ecx; xgetbv", "cpuid", "rdrand %rax"]
    program = assemble("".join(f"{code}; .fill 100, 1, 0x90;" for code in asked))
    stepped, plain = (
        takt.estimate(program, cpu="skylake", flags=flags, by="instruction")["rows"]
        for flags in (["--values", *hermetic], hermetic)
    )
    assert stepped == plain

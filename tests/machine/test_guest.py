"""A program sees the modelled core, and what it clears or copies in bulk reaches the caches.

Those on AArch64 are repeated under each such QEMU in $TAKT_OTHER_QEMUS.
"""

import subprocess

import pytest

from other_qemus import OTHERS, arch_of

LINES = 500
EXITS = {
    "aarch64": "mov x8, 93; mov x0, 0; svc 0",
    "arm": "mov r7, #1; mov r0, #0; svc 0",
    "i386": "mov $1, %eax; mov $0, %ebx; int $0x80",
    "ppc64le": "li 0, 1; li 3, 0; sc",
    "riscv64": "li a7, 93; li a0, 0; ecall",
    "s390x": "lghi %r2, 0; svc 1",
    "x86_64": "mov $60, %eax; mov $0, %edi; syscall",
}


@pytest.fixture
def program(build, tmp_path):
    """Like `assemble`, for more architectures, and with a `buffer` of 8 MiB."""

    def make(arch, text):
        source = tmp_path / f"{abs(hash(text))}.s"
        abi = ".abiversion 2" if arch == "ppc64le" else ""
        source.write_text(f"""{abi}
            .comm buffer, 1 << 23, 4096
            .text; .globl _start; .type _start, %function
            _start: {text}
            {EXITS[arch]}
        """)
        return build(source, arch=arch)

    return make


@pytest.fixture(params=["qemu-aarch64", *(qemu for qemu in OTHERS if arch_of(qemu) == "aarch64")])
def qemu(request):
    return request.param


def read_core(takt, build, *flags):
    output = takt("run", "--engine", "count", *flags, "--", build("arm_core.c", arch="aarch64"))
    return dict(word.split("=") for word in output.stdout.split())


@pytest.mark.parametrize(
    ("cpu", "part", "zva"),
    [
        ("neoverse-v1", "d40", "64"),
        ("neoverse-v2", "d4f", "64"),
        ("cortex-a510", "d46", "64"),
        ("apple-m2", "33", "64"),
        ("a64fx", "1", "256"),
    ],
)
def test_each_thread_sees_the_modelled_arm_core(takt, build, qemu, cpu, part, zva):
    core = read_core(takt, build, "--qemu", qemu, "--cpu", cpu)
    assert (core["part"], core["zva"], core["mte"], core["mops"]) == (part, zva, "0", "0")


def test_extensions_stay_hidden_after_exec(takt, build, qemu, tmp_path):
    source = tmp_path / "launch.c"
    source.write_text("#include <unistd.h>\nint main(int n, char **v) { execv(v[1], v + 1); }")
    command = [build(source, arch="aarch64"), build("cpu_features.c", arch="aarch64")]
    seen = takt("run", "--qemu", qemu, "--cpu", "apple-m1", "--", *command).stdout.split()
    assert "sha3" in seen
    assert not {"i8mm", "bf16", "sm4", "mte", "sve", "sve2", "rng"} & set(seen)


def test_an_unknown_extension_cannot_be_hidden(takt, program):
    flags = ["--guest-cpu", "neoverse-n1,hide=abacus"]
    result = takt("run", *flags, "--", program("aarch64", "nop"), status=125)
    assert "hide=abacus" in result.stderr


def test_a_copy_is_not_free_where_qemu_and_glibc_have_copy_instructions(takt, build, qemu):
    offered = read_core(takt, build, "--qemu", qemu, "--guest-cpu", "max")
    if offered["mops"] == "0":
        pytest.skip("needs QEMU 8.2 or later, which $TAKT_OTHER_QEMUS can name")
    if [int(part) for part in offered["glibc"].split(".")] < [2, 39]:
        pytest.skip("needs glibc 2.39 or later for AArch64, whose root $QEMU_LD_PREFIX can name")
    copier, size = build("arm_core.c", arch="aarch64"), 1 << 18
    none, once, fourfold = (
        takt.estimate(copier, size, iterations, cpu="neoverse-v2", flags=["--qemu", qemu])["totals"]
        for iterations in (0, 10, 40)
    )
    added = once["cycles"] - none["cycles"]
    assert added > 10 * size / 32  # the V2 stores 32 bytes in a cycle
    assert fourfold["cycles"] - none["cycles"] > 3 * added


def assert_misses(report, lines):
    assert report["totals"]["l1d_misses"] == lines
    assert not any("does not report" in warning for warning in report["warnings"])


def test_dc_zva_reaches_the_caches(takt, program, qemu):
    """The address is made just before, and points into the middle of the line."""
    text = f"""adrp x0, buffer; mov x1, {LINES}
        1: add x2, x0, 40; dc zva, x2; ldr x3, [x0]; add x0, x0, 1024; subs x1, x1, 1; b.ne 1b"""
    flags = ["--qemu", qemu]
    report = takt.estimate(
        program("aarch64", text), cpu="neoverse-v2", flags=flags, by="instruction"
    )
    assert_misses(report, LINES)
    assert [row["address"] for row in report["rows"] if row["l1d_misses"]] == [
        row["address"] for row in report["rows"] if row["stores"]
    ]


def test_dcbz_reaches_the_caches(takt, program):
    text = f"""lis 4, buffer@ha; addi 4, 4, buffer@l; li 5, {LINES}; mtctr 5; li 6, 128
        1: dcbz 0, 4; dcbz 6, 4; addi 4, 4, 1024; bdnz 1b"""
    assert_misses(takt.estimate(program("ppc64le", text)), 2 * LINES)


# A z15's lines have 256 bytes. %r6 and %r8 point to the starts of new ones. A short access that
# spans two lines fetches both in one miss.
@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("mvc 0(256, %r6), 0(%r8)", 2),
        ("mvc 1(256, %r6), 250(%r8)", 4),
        ("mvc 0(7, %r6), 250(%r8); lg %r2, 256(%r8)", 2),
        ("mvc 157(100, %r6), 0(%r8)", 3),
        ("mvc 256(256, %r6), 255(%r6)", 2),
        ("xc 0(200, %r6), 0(%r6)", 1),
        ("xc 0(16, %r6), 0(%r6)", 1),
        ("nc 0(8, %r6), 0(%r8); oc 256(8, %r6), 256(%r8)", 4),
        ("lghi %r0, 255; mvcrl 0(%r6), 1(%r8)", 3),
        ("lghi %r1, 255; exrl %r1, 2f; j 3f; 2: mvc 1(1, %r6), 0(%r8); 3:", 3),
        ("lghi %r1, 9; larl %r2, 2f; ex %r1, 0(%r2); j 3f; 2: mvc 0(1, %r6), 0(%r8); 3:", 2),
        ("lgr %r2, %r6; lgr %r4, %r8; lghi %r3, 1024; lghi %r5, 512; mvcl %r2, %r4", 6),
        (
            "lgr %r2, %r6; lgr %r4, %r8; lghi %r3, 768; lghi %r5, 512; 2: mvcle %r2, %r4, 0; jo 2b",
            5,
        ),
        ("lghi %r0, 0; lgr %r2, %r6; lgr %r4, %r8; mvst %r2, %r4", 2),
    ],
)
def test_s390x_moves_reach_the_caches(takt, program, text, lines):
    loop = f""".machine z15; larl %r6, buffer; lghi %r9, {LINES}
        1: lay %r8, 4096(%r6); {text}
        aghi %r6, 8192; brctg %r9, 1b"""
    assert_misses(takt.estimate(program("s390x", loop)), lines * LINES)


NEEDING = [
    ("aarch64", "neoverse-n1", ".arch armv8.6-a; smmla v0.4s, v1.16b, v2.16b"),
    ("aarch64", "neoverse-v1", ".arch armv9-a; bsl z0.d, z0.d, z1.d, z2.d"),
    ("arm", "cortex-a9", ".cpu cortex-a15; udiv r0, r0, r0"),
    (
        "arm",
        "cortex-a9",
        ".cpu cortex-a15; blx 1f; .syntax unified; .thumb; 1: nop; udiv r0, r0, r0",
    ),
    ("i386", "sandybridge", "vpaddd %ymm0, %ymm0, %ymm0"),
    ("ppc64le", "pwr9", ".machine power10; brd 3, 3"),
    ("riscv64", "sifive-u54", ".option arch, +zbb; cpop a0, a0"),
    ("x86_64", "sandybridge", "pdep %eax, %eax, %eax"),
]


def test_the_default_risc_v_cpu_runs_bit_manipulation(takt, program):
    text = """.option arch, +zba, +zbb, +zbc, +zbs
        sh1add a1, a1, a1; cpop a1, a1; clmul a1, a1, a1; bseti a1, a1, 3"""
    assert takt.estimate(program("riscv64", text), cpu="sifive-u74")["complete"]
    takt("run", program("riscv64", text))


@pytest.mark.parametrize(("arch", "cpu", "text"), NEEDING)
@pytest.mark.usefixtures("under_qemu")
def test_the_cpu_that_is_advised_after_sigill_runs_the_program(takt, program, arch, cpu, text):
    run = ["run", "--engine", "count", program(arch, text)]
    advice = takt(run[0], "--cpu", cpu, *run[1:], status=132).stderr
    advised = (
        " ".join(advice.split()).split("choose a --cpu that has it, such as ")[1].split(",")[0]
    )
    takt(run[0], "--cpu", advised, *run[1:])


@pytest.mark.parametrize(
    ("arch", "text", "advice"),
    [
        ("x86_64", "ud2", "QEMU runs on no --cpu"),
        ("x86_64", "gf2p8mulb %xmm0, %xmm0", "QEMU runs on no --cpu"),
        ("aarch64", ".arch armv9-a+sme; smstart", "give --guest-cpu max"),
    ],
)
@pytest.mark.usefixtures("under_qemu")
def test_no_cpu_is_advised_where_none_has_it(takt, program, arch, text, advice):
    result = takt("run", "--engine", "count", program(arch, text), status=132)
    assert advice in " ".join(result.stderr.split())
    assert "choose a --cpu" not in result.stderr


@pytest.mark.parametrize(
    ("arch", "cpu"),
    [("i386", "znver3"), ("i386", "k8"), ("s390x", "z13"), ("riscv64", "sifive-p670")],
)
def test_qemu_takes_the_guest_without_a_warning(takt, program, arch, cpu):
    empty = program(arch, "")
    guest = takt.estimate(empty, cpu=cpu, flags=["--engine", "count"])["guest_cpu"]
    result = subprocess.run([f"qemu-{arch}", "-cpu", guest, empty], capture_output=True, check=True)
    assert result.stderr == b""


@pytest.mark.parametrize(("cpu", "has_it"), [("z14", False), ("z15", True)])
def test_an_s390x_program_sees_the_facilities_of_its_cpu(takt, program, cpu, has_it):
    """Facility 61 brings `mvcrl`, by which glibc chooses its memmove."""
    text = "larl %r1, buffer; lghi %r0, 0; stfle 0(%r1); llgc %r2, 7(%r1); nill %r2, 4; svc 1"
    takt("run", "--cpu", cpu, program("s390x", f".machine z15; {text}"), status=4 * has_it)

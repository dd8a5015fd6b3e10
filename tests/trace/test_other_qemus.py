"""Other QEMUs give what the default one gives.

$TAKT_OTHER_QEMUS lists them, separated by colons: releases from 9.0, each with a file name that
ends in its architecture.
"""

import shutil

import pytest

from conftest import CPUS
from other_qemus import NONE, OTHERS, arch_of

pytestmark = pytest.mark.usefixtures("under_qemu")

# Each has its count of instructions, without the three that exit.
KNOWN = {
    "x86_64": {
        "loop": ("mov $1000, %ecx; 1: add $1, %rax; imul %rax, %rbx; dec %ecx; jnz 1b", 4001),
        "straddle": (
            "mov $1000, %ecx; jmp 1f; .org 4090; 1: nop; movabs $1 << 40, %rax; dec %ecx; jnz 1b",
            4002,
        ),
        "rep": (
            "mov $100, %ebx; 1: mov $buffer, %esi; mov $buffer + 8192, %edi; mov $100, %ecx;"
            "rep movsb; dec %ebx; jnz 1b",
            601,
        ),
        "empty rep": ("mov $100, %ebx; 1: xor %ecx, %ecx; rep stosb; dec %ebx; jnz 1b", 401),
        "long rep": (
            "mov $buffer, %esi; mov $buffer + 524288, %edi; mov $500000, %ecx; rep movsb",
            4,
        ),
        "search": ("mov $buffer, %edi; mov $1, %al; mov $5000, %ecx; repne scasb", 4),
        "wide": (
            "mov $buffer + 48, %esi; mov $1000, %ecx; 1: vmovdqu (%rsi), %ymm0;"
            "vmovdqu %ymm0, 262144(%rsi); movups 8(%rsi), %xmm1; add $128, %rsi; dec %ecx; jnz 1b",
            6002,
        ),
        "atomic": ("mov $1000, %ecx; 1: lock incq buffer; dec %ecx; jnz 1b", 3001),
    },
    "aarch64": {
        "loop": ("mov x1, 1000; 1: add x2, x2, 1; mul x3, x3, x2; subs x1, x1, 1; b.ne 1b", 4001),
        "wide": (
            "adrp x0, buffer; add x0, x0, 48; mov x1, 1000; 1: ldp q0, q1, [x0];"
            "stp x2, x3, [x0, 72]; ld4 {v0.4s-v3.4s}, [x0]; stp q0, q1, [x0, 128];"
            "add x0, x0, 256; subs x1, x1, 1; b.ne 1b",
            7003,
        ),
        "atomic": (
            ".arch armv8.2-a; adrp x0, buffer; mov x1, 1000; 1: ldadd x1, x2, [x0];"
            "ldxr x2, [x0]; stxr w3, x2, [x0]; subs x1, x1, 1; b.ne 1b",
            5002,
        ),
    },
}


def estimate(takt, qemu, *command, **options):
    options.setdefault("cpu", CPUS[arch_of(qemu)])
    return takt.estimate(*command, flags=["--qemu", qemu], **options)


@pytest.fixture(params=OTHERS or [NONE])
def other(request):
    return request.param


def test_known_counts_and_the_same_totals(takt, assemble, other):
    arch = arch_of(other)
    ours, theirs = {}, {}
    for name, (text, count) in KNOWN[arch].items():
        program = assemble(text, arch)
        ours[name] = takt.estimate(program, cpu=CPUS[arch])["totals"]
        theirs[name] = estimate(takt, other, program)["totals"]
        assert theirs[name]["instructions"] == count + 3, name
    assert theirs == ours


def test_a_dynamic_program_repeats_exactly(takt, build, other):
    program = build("hello.c", arch=arch_of(other))
    first, *rest = (estimate(takt, other, program) for _ in range(3))
    assert first["complete"]
    assert "main" in [row["name"] for row in first["rows"]]
    assert [report["totals"] for report in rest] == [first["totals"]] * 2


def test_guest_cpus_are_accepted_without_warnings(takt, assemble, other):
    arch = arch_of(other)
    program = assemble("nop", arch)
    cpus = {
        "x86_64": ["core2", "sandybridge", "sapphirerapids", "znver1", "znver5"],
        "aarch64": ["cortex-a53", "neoverse-n1", "neoverse-v1", "neoverse-v2", "apple-m1"],
    }
    for cpu in cpus[arch]:
        result = takt("run", "--cpu", cpu, "--qemu", other, "--engine", "count", "--", program)
        assert "warning" not in result.stderr


def test_doctor_notices_addresses_that_vary(takt, other, tmp_path):
    """setarch turns randomization back on, as if a container had refused to turn it off."""
    randomized = tmp_path / "qemu"
    randomized.write_text(f'#!/bin/sh\nexec setarch "$(uname -m)" {other} "$@"\n')
    randomized.chmod(0o755)
    for qemu, status in ((other, "ok"), (randomized, "warning")):
        rows = takt.json("doctor", "--qemu", qemu, arch_of(other))["rows"]
        assert [row["status"] for row in rows if row["check"] == "repeats"] == [status]


def test_addresses_do_not_depend_on_what_qemu_allocates(takt):
    """It translates several times as many blocks under --values."""
    plain, stepped = (
        takt("run", "--engine", "count", *flags, "--", "cat", "/proc/self/maps").stdout
        for flags in ([], ["--values"])
    )
    assert "libc" in plain
    assert plain == stepped


def fake_qemu(folder, version):
    """Gives its version, and otherwise notes its arguments and fails."""
    path = folder / "qemu-x86_64"
    path.write_text(
        f'#!/bin/sh\n[ "$1" = --version ] && exec echo qemu-x86_64 version {version}\n'
        f'echo "$@" > {folder}/arguments; exit 1\n'
    )
    path.chmod(0o755)
    return path


@pytest.mark.parametrize(
    ("version", "api"), [("8.2.2", 1), ("9.0.0", 2), ("11.0.1", 2), ("11.1.0", 7)]
)
def test_the_plugin_claims_an_api_that_the_release_accepts(takt, tmp_path, version, api):
    takt("run", "--qemu", fake_qemu(tmp_path, version), "--", "true", status=125)
    assert f",api={api} " in (tmp_path / "arguments").read_text()


def test_an_old_qemu_is_refused(takt, tmp_path):
    result = takt("run", "--qemu", fake_qemu(tmp_path, "6.2.0"), "--", "true", status=125)
    assert "is QEMU 6.2.0, and takt needs 7.2 or later" in result.stderr


@pytest.mark.parametrize("arenas", [None, "4"])
def test_the_program_sees_only_its_own_malloc_setting(takt, monkeypatch, arenas):
    monkeypatch.delenv("MALLOC_ARENA_MAX", raising=False)
    if arenas:
        monkeypatch.setenv("MALLOC_ARENA_MAX", arenas)
    command = ["run", "--engine", "count", "--", "printenv", "MALLOC_ARENA_MAX"]
    assert takt(*command, status=0 if arenas else 1).stdout.strip() == (arenas or "")


def test_an_installed_takt_finds_its_plugin(takt, tmp_path, monkeypatch):
    plugin = takt.path.with_name("takt-plugin.so")
    (tmp_path / "bin").mkdir()
    (tmp_path / "lib/takt").mkdir(parents=True)
    monkeypatch.setattr(takt, "path", shutil.copy(takt.path, tmp_path / "bin"))
    assert f"{tmp_path}/lib/takt/takt-plugin.so" in takt("run", "--", "true", status=125).stderr
    shutil.copy(plugin, tmp_path / "lib/takt")
    takt("run", "--engine", "count", "--", "true")

"""Warnings that depend on QEMU's release."""

import shutil

import pytest

pytestmark = pytest.mark.usefixtures("under_qemu")


def release_of(report):
    return tuple(int(part) for part in report["tools"]["qemu"].split(".")[:2])


def test_an_untested_qemu_is_named(takt, assemble, tmp_path):
    program = assemble("nop")
    plain = takt.estimate(program)
    assert not any("untested" in warning for warning in plain["warnings"])
    api = 1 if release_of(plain) < (9, 0) else 2
    disguised = tmp_path / "qemu-x86_64"
    disguised.write_text(
        '#!/bin/bash\n[ "$1" = --version ] && exec echo qemu-x86_64 version 11.0.1\n'
        f'exec {shutil.which("qemu-x86_64")} "${{@/,api=2/,api={api}}}"\n'
    )
    disguised.chmod(0o755)
    report = takt.estimate(program, flags=["--qemu", disguised])
    assert report["complete"]
    assert any("untested with QEMU 11.0.1" in warning for warning in report["warnings"])


# Each touches 1,000 new lines.
STRIDES = {
    "x86_64": "mov $buffer, %esi; mov $1000, %ecx;"
    "1: fldt (%rsi); fstp %st; add $1024, %rsi; dec %ecx; jnz 1b",
    "aarch64": ".arch armv8.2-a+sve; adrp x0, buffer; mov x1, 1000; ptrue p0.b;"
    "1: ld1b {z0.b}, p0/z, [x0]; add x0, x0, 1024; subs x1, x1, 1; b.ne 1b",
}


def test_accesses_are_seen_or_else_named(takt, assemble, arch, cpu):
    program = assemble(STRIDES[arch], arch=arch)
    report = takt.estimate(program, cpu=cpu, flags=["--guest-cpu", "max"])
    is_named = any("QEMU does not report" in warning for warning in report["warnings"])
    assert is_named == (report["totals"]["l1d_misses"] < 1000)

"""Warnings that depend on QEMU's release."""

import shutil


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

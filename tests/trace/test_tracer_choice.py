"""Which tracer runs a program, and what takt says of it."""

import os
import shutil

import pytest

from conftest import ROOT, Takt

# Maps a page over the native tracer's own code.
MAP_OVER_RUNTIME = """
    movabs $0x7e9000000000, %rdi; mov $4096, %esi; mov $3, %edx; mov $0x32, %r10d
    mov $-1, %r8; xor %r9d, %r9d; mov $9, %eax; syscall
"""


@pytest.fixture(autouse=True)
def _no_preference(monkeypatch):
    monkeypatch.delenv("TAKT_TRACER", raising=False)


@pytest.fixture(scope="module")
def nop(assemble):
    return assemble("nop")


@pytest.mark.parametrize(
    ("arch", "variable", "flags", "chosen"),
    [
        ("x86_64", "", [], "native"),
        ("x86_64", "", ["--tracer", "qemu"], "qemu"),
        ("x86_64", "qemu", [], "qemu"),
        ("x86_64", "qemu", ["--tracer", "native"], "native"),
        ("x86_64", "native", ["--qemu", "qemu-x86_64"], "qemu"),
        ("x86_64", "", ["--guest-cpu", "Haswell"], "native"),
        ("x86_64", "", ["--guest-cpu", "phenom,model-id=mine"], "qemu"),
        ("aarch64", "native", [], "qemu"),
    ],
)
def test_the_choice(takt, assemble, monkeypatch, arch, variable, flags, chosen):
    monkeypatch.setenv("TAKT_TRACER", variable)
    tools = takt.estimate(assemble("nop", arch), flags=flags)["tools"]
    assert tools["tracer"] == chosen
    assert (tools["qemu"] is None) == (chosen == "native")


def test_a_choice_that_cannot_be_met_is_refused(takt, assemble, nop):
    def message(*arguments, **options):
        return takt("run", *arguments, status=125, **options).stderr

    assert "aarch64" in message("--tracer", "native", assemble("nop", "aarch64"))
    assert "--qemu" in message("--tracer", "native", "--qemu", "qemu-x86_64", nop)
    assert "native" in message("--tracer", "pin", nop)
    assert "TAKT_TRACER" in message(nop, env=os.environ | {"TAKT_TRACER": "pin"})
    assert "--tracer" in message("--tracer", "qemu", "--trace", ROOT / "tests/fixtures/v1.trace")


def test_x86_64_needs_no_qemu(takt, nop, tmp_path, monkeypatch):
    qemu = tmp_path / "qemu-x86_64"
    qemu.write_text(f"#!/bin/sh\ntouch {tmp_path}/started; exit 1\n")
    qemu.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setenv("QEMU_CPU", "max")
    assert takt.estimate(nop, flags=["--values"])["warnings"] == []
    (row,) = takt.json("snippet", "--asm", "mov $9, %ecx; 1: dec %ecx; jnz 1b")["results"]
    assert row["executed"]
    assert takt.json("doctor", "x86_64")["ok"]
    assert not (tmp_path / "started").exists()


def test_diff_warns_only_if_the_traces_come_from_different_tracers(takt, nop, tmp_path):
    native = takt.record(nop, flags=["--save-trace", tmp_path / "t"])
    replayed = takt.record(flags=["--trace", tmp_path / "t"])
    emulated = takt.record(nop, flags=["--tracer", "qemu"])
    assert takt.report(replayed)["tools"]["tracer"] == "file"
    assert "tracers differ" not in takt("diff", native, replayed).stdout
    for base in (native, replayed):
        assert "tracers differ (native and qemu)" in takt("diff", base, emulated).stdout


@pytest.mark.parametrize("version", [1, 2])
def test_earlier_profiles_were_made_by_qemu(takt, version):
    assert takt.report(ROOT / f"tests/fixtures/v{version}.profile")["tools"]["tracer"] == "qemu"


@pytest.mark.parametrize("launcher", [[], ["sh", "-c", '"$0"; sleep 200']], ids=["first", "child"])
def test_what_cannot_be_followed_ends_the_run(takt, assemble, tmp_path, launcher):
    command = [*launcher, assemble(MAP_OVER_RUNTIME)]
    result = takt("run", "--", *command, cwd=tmp_path, status=125, timeout=100)
    assert "0x7e9000000000" in result.stderr
    assert "--tracer qemu" in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_runtime_that_is_missing_or_broken_is_named(takt, nop, tmp_path):
    copy = Takt(tmp_path)
    copy.path = shutil.copy(takt.path, tmp_path)
    assert "takt-runtime is missing" in copy("run", nop, status=125).stderr
    runtime = tmp_path / "takt-runtime"
    runtime.write_text("#!/bin/sh\necho it is broken >&2; exit 1\n")
    runtime.chmod(0o755)
    message = copy("run", nop, status=125).stderr
    assert "it is broken" in message
    assert "--tracer qemu" in message
    assert not (tmp_path / "takt.profile").exists()


def test_a_trap_is_named(takt, assemble):
    report = takt.estimate(assemble("ud2"), status=132)
    assert any("`ud2`" in text and "this machine" in text for text in report["warnings"])

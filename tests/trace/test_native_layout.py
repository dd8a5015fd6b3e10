"""The native tracer gives a program QEMU's addresses, unless it could not run at them."""

import platform
import subprocess

import pytest

from executions import read_executions, touched

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the host is not x86-64")

TRACERS = ["native", "qemu"]
LINKINGS = ["-pie", "-no-pie", "-static", "-static-pie"]


def run(takt, *command, tracer="native", flags=(), **options):
    return takt("run", "--tracer", tracer, "--engine", "count", *flags, "--", *command, **options)


@pytest.fixture(scope="module")
def qemu_7_2():
    if "version 7.2." not in subprocess.check_output(["qemu-x86_64", "--version"], text=True):
        pytest.skip("other versions of QEMU choose other addresses")


def runtime_of(sanitizer):
    command = ["gcc", f"-print-file-name=lib{sanitizer}.so"]
    return subprocess.check_output(command, text=True).strip()


@pytest.mark.usefixtures("qemu_7_2")
@pytest.mark.parametrize("linking", LINKINGS)
@pytest.mark.parametrize("mode", ["plain", "hermetic"])
def test_memory_lies_where_qemu_puts_it(takt, build, linking, mode):
    program, flags = build("placed.c", linking), ["--hermetic"] * (mode == "hermetic")
    native, qemu = (run(takt, program, mode, tracer=each, flags=flags).stdout for each in TRACERS)
    assert "last 0x" in qemu
    assert native == qemu


@pytest.mark.usefixtures("qemu_7_2")
def test_a_hermetic_dynamic_program_touches_the_same_bytes(takt, build, tmp_path):
    traces = []
    for tracer in TRACERS:
        flags = ["--hermetic", "--save-trace", tmp_path / tracer]
        run(takt, build("placed.c", "-pie"), tracer=tracer, flags=flags)
        traces.append(read_executions(tmp_path / tracer))
    assert len(traces[1]) > 50_000
    for ours, theirs in zip(*traces, strict=True):
        assert ours.address == theirs.address
        if (ours.loads, ours.stores) != (theirs.loads, theirs.stores):
            # The tracers abridge a repeated string and xsave in different ways.
            own, other = (touched(each.loads + each.stores) for each in (ours, theirs))
            assert own <= other or other <= own


@pytest.mark.parametrize("flags", [[], ["--hermetic"]])
def test_addresses_do_not_run_out(takt, build, flags):
    assert "last 0x" in run(takt, build("placed.c", "-pie"), "churn", flags=flags).stdout


def test_the_heap_outgrows_qemu_s_room_for_it(takt, build):
    blocks = run(takt, build("placed.c", "-pie"), "heap").stdout.splitlines()
    assert len(set(blocks)) == 1000
    run(takt, build("placed.c", "-DWITH_SBRK"), "heap")


def test_a_stripped_program_s_own_sanitizer_is_recognised(takt, build):
    program = build("placed.c", "-fsanitize=address", "-static-libasan", "-s")
    assert "data 0x5555" in run(takt, program, env={"ASAN_OPTIONS": "detect_leaks=0"}).stdout


def test_a_preloaded_sanitizer_is_recognised(takt, build):
    settings = [f"LD_PRELOAD={runtime_of('asan')}", "ASAN_OPTIONS=detect_leaks=0"]
    assert "data 0x5555" in run(takt, "env", *settings, build("placed.c", "-pie")).stdout


def test_an_unrecognised_sanitizer_is_refused(takt, build):
    program = build("placed.c", "-pie")
    assert "2048 GiB over its own image" in run(takt, program, "shadow", status=125).stderr
    refusal = run(takt, program, "open", runtime_of("tsan"), status=125).stderr
    assert "loads a sanitizer's runtime" in refusal

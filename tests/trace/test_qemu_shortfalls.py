"""Programs that ask for what QEMU cannot give."""

import resource
import subprocess

import pytest

pytestmark = pytest.mark.usefixtures("under_qemu")


def confine():
    """If the refusal breaks, QEMU must not take the machine's memory with it."""
    resource.setrlimit(resource.RLIMIT_CPU, (3, 3))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


@pytest.mark.parametrize(
    ("flags", "name"),
    [
        ("-fsanitize=address", "AddressSanitizer"),
        ("-fsanitize=address -s", "AddressSanitizer"),
        ("-fsanitize=address -static-libasan", "AddressSanitizer"),
        ("-fsanitize=thread", "ThreadSanitizer"),
        ("-fsanitize=leak", "LeakSanitizer"),
    ],
)
def test_a_sanitized_build_is_refused(takt, build, flags, name):
    result = takt("run", "--", build("hello.c", *flags.split()), status=126, preexec_fn=confine)
    assert f"was built with {name}" in result.stderr
    assert "without -fsanitize" in result.stderr
    assert result.stdout == ""


def test_a_sanitized_build_is_not_traced_through_exec(takt, build):
    program = build("hello.c", "-fsanitize=address")
    report = takt.estimate("env", program, status=None, preexec_fn=confine)
    assert not report["complete"]
    assert any("built with AddressSanitizer" in warning for warning in report["warnings"])


def test_ubsan_and_a_weak_reference_are_no_obstacle(takt, build, tmp_path):
    source = tmp_path / "asks.c"
    source.write_text(
        "__attribute__((weak)) void __asan_init(); int main() { return !!__asan_init; }"
    )
    program = build(source, "-fsanitize=undefined")
    assert "w __asan_init" in subprocess.check_output(["nm", "-D", program], text=True)
    assert takt.estimate(program, flags=["--engine", "count"])["complete"]


def test_a_stripped_runtime_is_refused_as_it_maps_its_shadow(takt, build):
    program = build("hello.c", "-fsanitize=address", "-static-libasan", "-s")
    for command in ([program], ["env", program]):
        result = takt("run", "--", *command, status=126, preexec_fn=confine)
        assert f"{program} maps " in result.stderr
        assert "AddressSanitizer" in result.stderr


def lacking(report):
    return [warning for warning in report["warnings"] if "ENOSYS" in warning]


@pytest.mark.parametrize("arch", ["x86_64", "aarch64", "i386", "mips", "s390x"])
def test_missing_system_calls_are_named(takt, build, arch):
    report = takt.estimate(build("missing_calls.c", arch=arch), flags=["--engine", "count"])
    (warning,) = lacking(report)
    assert "system calls io_setup, io_uring_setup;" in warning


def test_a_saved_trace_keeps_the_missing_calls(takt, build, tmp_path):
    trace = tmp_path / "calls.trace"
    live = takt.estimate(build("missing_calls.c"), flags=["--save-trace", trace])
    takt("run", "--trace", trace, "-o", tmp_path / "replayed.profile")
    assert lacking(takt.report(tmp_path / "replayed.profile")) == lacking(live) != []


def test_what_glibc_tries_unasked_is_not_named(takt, build):
    assert not lacking(takt.estimate(build("arm_core.c", arch="aarch64")))


def test_qemu_ld_prefix_names_the_sysroot(takt, build, tmp_path, monkeypatch):
    (tmp_path / "lib").symlink_to("/usr/aarch64-linux-gnu/lib")
    (tmp_path / "loader").symlink_to("lib/ld-linux-aarch64.so.1")
    program = build("hello.c", "-Wl,--dynamic-linker=/loader", arch="aarch64")
    takt("run", program, status=125)
    monkeypatch.setenv("QEMU_LD_PREFIX", str(tmp_path))
    assert "QEMU_LD_PREFIX" not in takt("run", program).stderr
    (warning,) = takt.estimate(build("hello.c"))["warnings"]
    assert f"QEMU_LD_PREFIX is ignored, as {tmp_path} lacks the program's loader" in warning


def test_other_variables_of_qemu_are_named_and_change_nothing(takt, build, monkeypatch):
    monkeypatch.setenv("QEMU_CPU", "abacus")
    monkeypatch.setenv("QEMU_SET_ENV", "A=1,B=2")
    first, second = takt.estimate("printenv", "A", status=1)["warnings"]
    assert first.startswith("QEMU_CPU is ignored")
    assert first.endswith("use --cpu or --guest-cpu")
    assert second.startswith("QEMU_SET_ENV is ignored")

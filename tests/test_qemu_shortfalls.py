"""Programs that ask for what QEMU cannot give."""

import resource
import subprocess

import pytest


def confine():
    """If the refusal breaks, QEMU must not take the machine's memory with it."""
    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))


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
    source.write_text("__attribute__((weak)) void __asan_init(); int main() { return !!__asan_init; }")
    program = build(source, "-fsanitize=undefined")
    assert "w __asan_init" in subprocess.check_output(["nm", "-D", program], text=True)
    assert takt.estimate(program, flags=["--engine", "count"])["complete"]

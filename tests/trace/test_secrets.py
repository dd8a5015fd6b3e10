"""What takt writes holds the command that was typed, and no other argument or variable's value."""

import os

import pytest

SECRET = "hunter2-0123456789"
EXPORTS = ["callgrind", "folded", "html"]


def commands(takt, profile):
    return [row["command"] for row in takt.report(profile, "process")["rows"]]


@pytest.mark.parametrize("flags", [[], ["--hermetic"]])
def test_no_output_holds_a_token(takt, tmp_path, flags):
    script = tmp_path / "job"
    script.write_text(
        f"#!/usr/bin/env -S KEY={SECRET} bash\n"
        'expr "$TOKEN" > /dev/null\n'
        '(exec -a "$TOKEN" /bin/sh -c \'kill -SEGV $$\' "$KEY")\n'
        "true\n"
    )
    script.chmod(0o755)
    trace = tmp_path / "run.trace"
    environment = os.environ | {"TOKEN": SECRET, "TAKT_KEEP_ENV": "TOKEN"}
    options = ["--engine", "count", "--save-trace", trace, *flags]
    profile = takt.record(script, "typed", flags=options, env=environment)
    assert takt.report(profile)["command"] == [str(script), "typed"]
    assert sorted(commands(takt, profile)) == ["/bin/sh", "bash", "expr"]
    for path in (profile, trace):
        assert SECRET.encode() not in path.read_bytes()
    for form in EXPORTS:
        assert SECRET not in takt("export", "--to", form, "-o", "/dev/stdout", profile).stdout


def test_arguments_are_kept_on_request(takt):
    line = 'expr "$TOKEN"; true'
    flags = ["--engine", "count", "--exec-arguments"]
    profile = takt.record("sh", "-c", line, flags=flags, env=os.environ | {"TOKEN": SECRET})
    assert sorted(commands(takt, profile)) == [f"expr {SECRET}", f"sh -c {line}"]


def test_a_script_is_recorded_by_its_own_name(takt, tmp_path):
    script = tmp_path / "job"
    script.write_text("#!/bin/sh -e\n")
    script.chmod(0o755)
    profile = takt.record("env", script, "word", flags=["--engine", "count"])
    assert commands(takt, profile) == [str(script)]


@pytest.mark.parametrize("flags", [[], ["--hermetic"]])
@pytest.mark.parametrize("through", [[], ["env"]])
def test_the_loaders_variables_stay_off_command_lines(takt, tracer, flags, through):
    variables = {"LD_LIBRARY_PATH": f"/{SECRET}", "LD_TOKEN": f"a={SECRET} b", "LD_LIST": "a,b"}
    environment = os.environ | variables | {"TAKT_KEEP_ENV": ",".join(variables)}
    # The shell's own entry is the real one only when another process reads it.
    line = "env; cat /proc/$$/cmdline; true"
    command = ["run", "--engine", "count", *flags, *through, "sh", "-c", line]
    *seen, emulator = takt(*command, env=environment).stdout.split("\n")
    assert {f"{name}={value}" for name, value in variables.items()} <= set(seen)
    assert not any(variable.startswith("QEMU_SET_ENV") for variable in seen)
    assert ("-plugin" if tracer == "qemu" else line) in emulator
    assert SECRET not in emulator

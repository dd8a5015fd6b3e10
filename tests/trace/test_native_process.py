"""Under the native tracer, a program finds the process that Linux would give it."""

import platform
import subprocess

import pytest

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the host is not x86-64")

NATIVE = ["--tracer", "native", "--engine", "count"]
HERMETIC = [*NATIVE, "--hermetic"]


def output(takt, flags, *command, **options):
    return takt("run", *flags, "--", *command, **options).stdout


@pytest.mark.parametrize("mode", ["random", "placement", "files", "limits", "locks", "stack"])
def test_calls_on_itself_give_what_they_do_untraced(takt, build, mode):
    command = [build("own_process.c"), mode, "", "two words"]
    environment = {"B": "1", "A": "", "LD_BIND_NOW": "1"}
    untraced = subprocess.check_output(command, env=environment, text=True)
    assert untraced
    assert output(takt, NATIVE, *command, env=environment) == untraced


@pytest.mark.parametrize("linking", ["-pie", "-no-pie", "-static", "-static-pie"])
def test_addresses_repeat(takt, build, linking):
    program = build("own_process.c", linking)
    first, second = (output(takt, NATIVE, program, "addresses") for _ in range(2))
    assert first.count("0x") == 4
    assert first == second


def test_the_runtime_s_memory_is_out_of_reach(takt, build):
    program = build("own_process.c", "-static")
    assert output(takt, NATIVE, program, "unmap").endswith("= 0, errno 0\n")
    refusal = takt("run", *NATIVE, "--", program, "cover", status=125).stderr
    assert "where takt has its own" in refusal
    assert "--tracer qemu" in refusal


def test_hermetic_ids_agree_everywhere_and_repeat(takt, build):
    program = build("own_ids.c")
    subprocess.run([program, "proc"], check=True, capture_output=True)
    assert output(takt, NATIVE, program) != output(takt, HERMETIC, program)
    assert output(takt, HERMETIC, program, "proc") == output(takt, HERMETIC, program)


def test_races_between_processes_change_no_id(takt):
    def ids(first, second):
        branch = "(sleep {}; echo {} $BASHPID $(sh -c 'echo $$') $RANDOM) &"
        script = f"{branch.format(first, 'a')} {branch.format(second, 'b')} wait; echo c $$"
        lines = output(takt, HERMETIC, "bash", "-c", script).splitlines()
        return {name: numbers[:2] for name, *numbers in map(str.split, lines)}

    found = ids(0.0, 0.1)
    assert found == ids(0.1, 0.0)
    assert len({number for numbers in found.values() for number in numbers}) == 5


def test_a_shell_s_id_is_no_leak(takt):
    first, second = (
        takt("run", *HERMETIC, "-o", "p", "--", "bash", "-c", "echo $$ $RANDOM") for _ in range(2)
    )
    assert first.stdout == second.stdout
    assert "process ID" not in first.stderr


@pytest.mark.parametrize("flags", [NATIVE, HERMETIC], ids=["plain", "hermetic"])
def test_a_child_sees_its_parent_s_program(takt, flags):
    script = "readlink /proc/$$/exe; cat /proc/$$/cmdline; env /proc/$$/exe -c 'echo again'; true"
    untraced = subprocess.check_output(["/usr/bin/sh", "-c", script], text=True)
    assert output(takt, flags, "/usr/bin/sh", "-c", script) == untraced


def test_a_sysroot_s_files_come_first(takt, build, tmp_path):
    program = build("own_process.c", "-Wl,--dynamic-linker=/elsewhere/ld.so")
    (tmp_path / "lib64").symlink_to("/lib64")
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere" / "ld.so").symlink_to("/lib64/ld-linux-x86-64.so.2")
    (tmp_path / "elsewhere" / "text").write_text("found")
    script = f"{program} addresses && cat /elsewhere/text"
    assert output(takt, [*NATIVE, "--sysroot", tmp_path], "sh", "-c", script).endswith("found")

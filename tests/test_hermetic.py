"""`run --hermetic` scores a program the same from any directory, environment, user or core."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest

from conftest import CPUS

HERMETIC = ["--hermetic"]
OTHER_QEMUS = [path for path in os.environ.get("TAKT_OTHER_QEMUS", "").split(":") if path]
NOBODY = 65534
PYTHON = "import os, time; print(hash('a'), {str(n) for n in range(50)}, time.time(), os.getcwd())"


@pytest.fixture(scope="module")
def commons(takt):
    """A directory that any user can enter, with a copy of takt."""
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        directory.chmod(0o755)
        shutil.copy(takt.path, directory / "takt")
        shutil.copy(takt.path.parent / "takt-plugin.so", directory)
        yield directory


def run_in(takt, commons, is_far, program, *arguments, flags):
    """The far run differs in directory, path, environment, cores and, if we may, user."""
    directory = Path(tempfile.mkdtemp(prefix="far, " * 20 if is_far else "", dir=commons))
    if not str(program).startswith("/usr/"):
        program = shutil.copy(program, directory)
    options = {"env": dict(os.environ)}
    command = [commons / "takt", "run", "-o", "p", *flags, "--", program, *arguments]
    if is_far:
        options["env"] |= {"PADDING": "x" * 3001, "LC_ALL": "C", "TZ": "Asia/Tokyo"}
        command = ["taskset", "-c", str(max(os.sched_getaffinity(0))), *command]
        if os.geteuid() == 0:
            os.chown(directory, NOBODY, NOBODY)
            options |= {"user": NOBODY, "group": NOBODY, "extra_groups": []}
    done = subprocess.run(
        command, cwd=directory, input="", capture_output=True, text=True, check=False, **options
    )
    assert done.returncode == 0, done.stderr
    report = takt.report(directory / "p")
    return done.stdout, report["totals"], report["warnings"]


def run_twice(takt, commons, *command, flags):
    return [run_in(takt, commons, is_far, *command, flags=flags) for is_far in (False, True)]


def answers(output):
    return {label: rest for label, *rest in map(str.split, output.splitlines())}


def leaks(warnings):
    return [warning for warning in warnings if "--hermetic" in warning]


@pytest.mark.parametrize("linking", ["-static", "-pie"])
def test_totals_are_the_same_anywhere(takt, commons, build, arch, cpu, linking):
    program = build("hermetic.c", linking, arch=arch)
    near, far = run_twice(takt, commons, program, "all", flags=[*HERMETIC, "--cpu", cpu])
    assert near == far
    output, totals, warnings = far
    assert totals["cycles"] > 0
    assert not leaks(warnings)
    told = answers(output)
    assert told["cores"] == ["1", "1", "1", "0"]
    assert told["user"] == ["0"] * 4
    assert told["time"][0] == "1735689600"
    assert len(set(told["random"])) == 4


@pytest.mark.parametrize("qemu", OTHER_QEMUS)
def test_other_qemus_are_hermetic_too(takt, commons, build, qemu):
    arch = qemu.rsplit("-", 1)[1]
    flags = [*HERMETIC, "--cpu", CPUS[arch], "--qemu", qemu]
    near, far = run_twice(takt, commons, build("hermetic.c", "-pie", arch=arch), "all", flags=flags)
    assert near == far


def test_without_the_flag_the_program_sees_the_truth(takt, commons, build):
    near, far = run_twice(takt, commons, build("hermetic.c", "-static"), "all", flags=[])
    assert near[1] != far[1]
    assert answers(near[0])["random"] != answers(far[0])["random"]
    assert int(answers(near[0])["time"][0]) == pytest.approx(time.time(), abs=600)
    assert "variable PADDING=" in far[0]


@pytest.mark.long
def test_python_scores_the_same_anywhere(takt, commons):
    near, far = run_twice(takt, commons, "/usr/bin/python3", "-c", PYTHON, flags=HERMETIC)
    assert near == far


def test_children_have_their_own_repeatable_random_bytes(takt, commons, build):
    program = build("hermetic.c", "-static")
    near, far = run_twice(takt, commons, program, "family", flags=HERMETIC)
    assert near == far
    told = answers(far[0])
    assert len({told[label][0] for label in ("first", "second", "parent", "random")}) == 4


def test_waits_take_real_time_and_move_the_clock(takt, build, arch):
    program = build("hermetic.c", "-static", arch=arch)
    start = time.monotonic()
    output = takt("run", *HERMETIC, "--engine", "count", "--", program, "waits").stdout
    assert time.monotonic() - start > 0.2
    assert output == "milliseconds 202\n"


def test_chosen_variables_are_passed(takt, build):
    program = build("hermetic.c", "-static")
    environment = os.environ | {"TAKT_KEEP_ENV": "KEPT,ABSENT", "KEPT": "a,b", "DROPPED": "1"}
    command = ["run", *HERMETIC, "-o", "kept.profile", "--", "env", "SET=1", program, "all"]
    lines = takt(*command, env=environment).stdout.splitlines()
    assert {"variable KEPT=a,b", "variable SET=1", "variable TZ=UTC0"} <= set(lines)
    assert "variable DROPPED=1" not in lines
    with closing(sqlite3.connect(takt.directory / "kept.profile")) as profile:
        assert ("KEPT",) in profile.execute("SELECT * FROM hermetic").fetchall()


def test_what_cannot_be_fixed_is_warned_of(takt, build, assemble):
    program = build("hermetic.c", "-static")
    found = leaks(takt.estimate(program, "leaks", flags=HERMETIC)["warnings"])
    for warning, cause in zip(found, ["process ID", "timer", "/proc"], strict=True):
        assert cause in warning
    (warning,) = leaks(takt.estimate(assemble("rdtsc"), flags=HERMETIC)["warnings"])
    assert "rdtsc" in warning


def test_a_path_above_the_alias_is_warned_of(takt):
    script = 'cd -P .; test -e "${PWD%/*}/input"; true'
    found = leaks(takt.estimate("/bin/sh", "-c", script, flags=HERMETIC)["warnings"])
    assert any("missed a file" in warning for warning in found)

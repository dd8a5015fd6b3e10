"""`run --hermetic` scores a program the same from any directory, environment, user or core."""

import os
import pty
import resource
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest

from conftest import CPUS

pytestmark = [pytest.mark.repeats("arch"), pytest.mark.usefixtures("tracer")]

HERMETIC = ["--hermetic"]
COUNT = [*HERMETIC, "--engine", "count"]
OTHER_QEMUS = [path for path in os.environ.get("TAKT_OTHER_QEMUS", "").split(":") if path]
NOBODY = 65534
PYTHON = "import os, time; print(hash('a'), {str(n) for n in range(50)}, time.time(), os.getcwd())"
NAMES = ["b", "d", "a", "c", "module.py"]


@pytest.fixture(scope="module")
def commons(takt):
    """A directory that any user can enter, with copies of takt and of QEMU."""
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        directory.chmod(0o755)
        shutil.copy(takt.path, directory / "takt")
        for part in takt.path.parent.glob("takt-*"):
            shutil.copy(part, directory)
        for arch in CPUS:
            shutil.copy(shutil.which(f"qemu-{arch}"), directory)
        yield directory


def run_in(takt, commons, is_far, program, *arguments, flags):
    """The far run has other paths, variables, cores, stack and, if we may, user and file system."""
    is_elsewhere = is_far and os.access("/dev/shm", os.W_OK)
    with tempfile.TemporaryDirectory(dir="/dev/shm" if is_elsewhere else commons) as name:
        return run_from(Path(name), takt, commons, is_far, program, *arguments, flags=flags)


def run_from(directory, takt, commons, is_far, program, *arguments, flags):
    for name in reversed(NAMES) if is_far else NAMES:
        (directory / name).write_text(PYTHON)
    if not str(program).startswith("/usr/"):
        folder = Path(tempfile.mkdtemp(prefix="far, " * 20 if is_far else "", dir=commons))
        folder.chmod(0o755)
        program = shutil.copy(program, folder)
    options = {"env": os.environ | {"PATH": f"{commons}:{os.environ['PATH']}"}}
    command = [commons / "takt", "run", "-o", "p", *flags, "--", program, *arguments]
    if is_far:
        options["env"] |= {"PADDING": "x" * 3001, "LC_ALL": "C", "TZ": "Asia/Tokyo"}
        stack = resource.getrlimit(resource.RLIMIT_STACK)[1]
        command = ["taskset", "-c", str(max(os.sched_getaffinity(0))), *command]
        command = ["prlimit", f"--stack={stack}:", *command]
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
    assert told["entries"] == [".", "..", *sorted(NAMES)]
    assert told["directory"] == ["4096", "1", "4096", "1"]
    assert told["user"] == ["0"] * 4
    assert told["time"][0] == "1735689600"
    assert len(set(told["random"])) == 4


def test_risc_v_is_wholly_hermetic(takt, commons, build):
    program = build("hermetic.c", "-static", arch="riscv64")
    near, far = run_twice(takt, commons, program, "all", flags=HERMETIC)
    assert near == far
    assert not leaks(far[2])
    assert answers(far[0])["time"][0] == "1735689600"
    assert answers(far[0])["directory"] == ["4096", "1", "4096", "1"]


def test_risc_v_counters_get_a_warning(takt, build, tmp_path):
    source = tmp_path / "counter.s"
    source.write_text(".globl _start\n_start: rdtime a1; li a0, 0; li a7, 93; ecall\n")
    profile = takt.record(build(source, arch="riscv64"), cpu="sifive-u74", flags=COUNT)
    assert "the host's counter" in leaks(takt.report(profile)["warnings"])[0]


@pytest.mark.parametrize("target", ["arm", "i386", "mips", "ppc64le", "s390x"])
def test_other_architectures_are_hermetic_in_part_and_say_so(takt, commons, build, target):
    near, far = run_twice(takt, commons, build("surroundings.c", arch=target), flags=HERMETIC)
    assert near == far
    assert answers(far[0])["paths"] == ["/proc/self/fd/999/surroundings", "/proc/self/fd/998"]
    assert "the real clock" in leaks(far[2])[0]


@pytest.mark.parametrize("qemu", OTHER_QEMUS)
def test_other_qemus_are_hermetic_too(takt, commons, build, qemu):
    arch = qemu.rsplit("-", 1)[1]
    flags = [*HERMETIC, "--cpu", CPUS[arch], "--qemu", qemu]
    near, far = run_twice(
        takt, commons, build("hermetic.c", "-pie", arch=arch), "family", flags=flags
    )
    assert near == far


def test_without_the_flag_the_program_sees_the_truth(takt, commons, build):
    near, far = run_twice(takt, commons, build("hermetic.c", "-static"), "all", flags=[])
    assert near[1] != far[1]
    assert answers(near[0])["random"] != answers(far[0])["random"]
    assert int(answers(near[0])["time"][0]) == pytest.approx(time.time(), abs=600)
    assert "variable PADDING=" in far[0]


@pytest.mark.long
def test_python_scores_the_same_anywhere(takt, commons):
    near, far = run_twice(takt, commons, "/usr/bin/python3", "-c", "import module", flags=HERMETIC)
    assert near == far


def test_children_have_their_own_repeatable_random_bytes(takt, commons, build, arch):
    program = build("hermetic.c", "-static", arch=arch)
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


def test_what_cannot_be_fixed_is_warned_of(takt, build, assemble, tracer):
    program = build("hermetic.c", "-static")
    found = leaks(takt.estimate(program, "leaks", flags=HERMETIC)["warnings"])
    found += leaks(takt.estimate(assemble("rdtsc"), flags=HERMETIC)["warnings"])
    causes = ["process ID", "/proc"] if tracer == "qemu" else ["/proc"]
    for warning, cause in zip(found, causes, strict=True):
        assert cause in warning


def test_a_path_above_the_alias_is_warned_of(takt):
    script = 'cd -P .; test -e "${PWD%/*}/input"; true'
    found = leaks(takt.estimate("/bin/sh", "-c", script, flags=HERMETIC)["warnings"])
    assert any("missed a file" in warning for warning in found)


def test_keeping_pwd_shows_the_real_paths(takt, build):
    program = build("hermetic.c", "-static")
    environment = os.environ | {"TAKT_KEEP_ENV": "PWD"}
    output = takt("run", *COUNT, "--", program, "all", env=environment).stdout
    assert answers(output)["paths"] == [str(program)] * 3 + [str(takt.directory)]


def test_listings_that_cannot_be_sorted_are_warned_of(takt, build, tmp_path):
    program = build("hermetic.c", "-static")
    (warning,) = leaks(takt.estimate(program, "seek", flags=COUNT, cwd=tmp_path)["warnings"])
    assert "seekdir" in warning
    for number in range(200):
        (tmp_path / f"{number:0200}").touch()
    profile = takt.directory / "listing.profile"
    output = takt("run", *COUNT, "-o", profile, "--", program, "all", cwd=tmp_path).stdout
    names = [".", "..", *(path.name for path in tmp_path.iterdir())]
    assert sorted(answers(output)["entries"]) == sorted(names)
    (warning,) = leaks(takt.report(profile)["warnings"])
    assert "too long to be sorted" in warning


def test_the_length_of_a_name_does_not_move_the_stack(takt, build, tmp_path):
    names = [shutil.copy(build("hermetic.c", "-static"), tmp_path / ("x" * n)) for n in (1, 77)]
    short, long = (answers(takt("run", *COUNT, "--", name, "all").stdout) for name in names)
    assert short["addresses"][0] == long["addresses"][0]


def start_with(takt, *command, **streams):
    command = [takt.path, "run", *COUNT, "-o", "streams.profile", "--", *command]
    return subprocess.Popen(command, cwd=takt.directory, **{"stdin": subprocess.DEVNULL} | streams)


def test_terminals_files_and_ignored_signals_do_not_count(takt, build, tmp_path):
    def totals(**streams):
        with start_with(takt, build("hermetic.c", "-static"), "all", **streams) as process:
            assert process.wait(timeout=60) == 0
        return takt.report(takt.directory / "streams.profile")["totals"]

    totals(stdout=subprocess.DEVNULL)  # from now on the directory holds a profile
    master, terminal = pty.openpty()
    at_terminal = totals(stdin=terminal, stdout=terminal)
    os.close(terminal)
    os.close(master)
    former = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        with (tmp_path / "log").open("w") as log:
            assert totals(stdout=log) == at_terminal
    finally:
        signal.signal(signal.SIGINT, former)
    assert answers((tmp_path / "log").read_text())["inherited"] == ["0", "0", "0"]


def test_streams_arrive_whole_and_in_order(takt):
    text = "".join(f"{number}\n" for number in range(100000))
    assert takt("run", *COUNT, "--", "cat", input=text).stdout == text
    script = "echo 1; echo 2 >&2; echo 3; echo 4 >&2"
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with start_with(takt, "sh", "-c", script, **streams) as process:
        assert process.stdout.read().startswith(b"1\n2\n3\n4\n")


def test_output_that_cannot_be_written_ends_the_program(takt):
    with start_with(takt, "yes", stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"y\n"
        process.stdout.close()
        assert process.wait(timeout=60) == 128 + signal.SIGPIPE
    with (
        Path("/dev/full").open("w") as full,
        start_with(takt, "echo", stdout=full, stderr=subprocess.PIPE) as process,
    ):
        assert b"No space left" in process.stderr.read()
        assert process.wait() == 125


def test_make_can_take_the_ids_that_it_seems_to_have(takt, commons):
    make = ["/usr/bin/make", "-s", "--eval", "all: ; echo made"]
    output, _, _ = run_in(takt, commons, True, *make, flags=COUNT)
    assert output == "made\n"


def test_files_can_be_given_to_the_user_that_it_seems_to_be(takt, commons):
    script = "touch f; chown 0:0 f; cp -a f g; perl -e 'chown 0, 0, $_ or die for q(g), *STDIN' <g"
    output, _, _ = run_in(
        takt, commons, True, "/usr/bin/sh", "-ec", f"{script}; stat -c %u:%g g", flags=COUNT
    )
    assert output == "0:0\n"

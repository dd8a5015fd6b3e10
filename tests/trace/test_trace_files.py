"""`run --save-trace` and `run --trace`."""

import os
import random
import shutil
import struct
import subprocess
import sys

import pytest

from conftest import ROOT
from traces import (
    access,
    block,
    enter,
    every_call,
    every_kind,
    instruction,
    prop,
    record,
    start,
    system_call,
    thread,
    trace,
    trace_with_calls,
    words,
)

FIXTURE = ROOT / "tests" / "fixtures" / "v1.trace"


@pytest.fixture
def family(build):
    return build("family.c", "-static", "-w", "-Wl,--no-warnings", arch="x86_64")


def replay(takt, data, *flags, status=0):
    profile = takt.directory / "replayed.profile"
    takt("run", "-o", profile, *flags, "--trace", "-", input=data, text=False, status=status)
    return profile


def refusal(takt, data, *flags):
    result = takt("run", *flags, "--trace", "-", input=data, text=False, status=125)
    assert not (takt.directory / "takt.profile").exists()
    return result.stderr.decode()


def as_replayed(report):
    return report | {"tools": report["tools"] | {"tracer": "file"}}


def assert_replays(takt, *command, flags=(), status=0, groupings=("function",)):
    saved = takt.directory / "saved.trace"
    live = takt.record(*command, flags=[*flags, "--save-trace", saved], status=status)
    again = replay(takt, saved.read_bytes(), *flags, status=status)
    for by in groupings:
        report = takt.report(live, by)
        assert report["totals"]["instructions"] > 0
        assert takt.report(again, by) == as_replayed(report)


@pytest.mark.usefixtures("tracer")
def test_a_replay_gives_the_live_report(takt, build, arch):
    assert_replays(takt, build("hello.c", "-static", arch=arch), groupings=["line"])


@pytest.mark.parametrize(
    ("how", "status"), [("fork", 0), ("threads", 0), ("spawn", 0), ("recover", 0), ("die", 139)]
)
def test_threads_processes_and_faults_replay(takt, family, how, status):
    groupings = ["function", "thread", "process"]
    assert_replays(takt, family, how, family, status=status, groupings=groupings)


@pytest.mark.parametrize(
    "flags",
    [["--function", "work"], ["--cpu", "skylake,znver3"]],
    ids=" ".join,
)
def test_options_replay(takt, family, flags):
    assert_replays(takt, family, "recover", flags=flags)


@pytest.mark.usefixtures("under_qemu")
def test_a_replay_stays_hermetic_and_keeps_its_doubts(takt, assemble, tmp_path):
    live = takt.record(
        assemble("mov $39, %eax; syscall"), flags=["--hermetic", "--save-trace", tmp_path / "t"]
    )
    again = replay(takt, (tmp_path / "t").read_bytes())
    assert "process ID" in " ".join(takt.report(again)["warnings"])
    assert takt.report(again) == as_replayed(takt.report(live))
    assert "only the base" not in takt("diff", live, again).stdout


def test_marked_regions_replay(takt, build):
    assert_replays(takt, build("marked.c", "-static"), groupings=["region"])


def test_an_object_that_is_no_file_is_not_waited_for(takt, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    path = record(2, struct.pack("<I", 1) + bytes(tmp_path / "pipe"))
    report = takt.report(replay(takt, trace(path, block(0, "90", file=1), words(enter(0)))))
    assert "is missing or has changed" in report["warnings"][0]


def test_a_replay_can_stop_early(takt):
    endless = start() + thread() + block(0, "ebfe") + words(*[enter(0)] * 5000)
    report = takt.report(replay(takt, endless + record(99), "--max-instructions", "3000"))
    assert 3000 <= report["totals"]["instructions"] <= 5000
    assert not report["complete"]


@pytest.mark.long
@pytest.mark.parametrize("flags", [[], ["--sample"]], ids=str)
def test_a_pipeline_with_libraries_replays(takt, flags):
    command = ["sh", "-c", "seq 20000 | gzip | wc -c"]
    assert_replays(takt, *command, flags=flags, groupings=["function", "process"])


def test_a_counted_run_saves_all_that_another_cpu_needs(takt, assemble, tmp_path):
    program = assemble("lea buffer, %rdi; mov $999, %ecx; 1: incq (%rdi); add $64, %rdi; loop 1b")
    takt.record(program, flags=["--engine", "count", "--save-trace", tmp_path / "t"])
    replayed = takt.report(replay(takt, (tmp_path / "t").read_bytes(), "--cpu", "haswell"))
    assert replayed["totals"] == takt.estimate(program, cpu="haswell")["totals"]


def test_a_trace_goes_through_a_pipe(takt, family, tmp_path):
    script = '"$0" run -o a --save-trace /dev/fd/3 "$1" 3>&1 >/dev/null | "$0" run -o b --trace -'
    subprocess.run(["sh", "-c", script, takt.path, family], cwd=tmp_path, check=True)
    assert as_replayed(takt.report(tmp_path / "a")) == takt.report(tmp_path / "b")


def test_a_closed_pipe_or_a_full_disk_is_an_error(takt, family, tmp_path):
    script = '{ "$0" run --save-trace /dev/fd/3 "$1" 3>&1; echo status $? >&2; } | true'
    result = subprocess.run(
        ["sh", "-c", script, takt.path, family], cwd=tmp_path, capture_output=True, check=True
    )
    assert result.stderr.endswith(b"Broken pipe\nstatus 125\n")
    assert "No space" in takt("run", "--save-trace", "/dev/full", family, status=125).stderr


def test_a_changed_program_is_named(takt, family, tmp_path):
    program = shutil.copy(family, tmp_path / "program")
    takt.record(program, flags=["--save-trace", tmp_path / "t"])
    with program.open("ab") as file:
        file.write(b"more")
    [warning] = takt.report(replay(takt, (tmp_path / "t").read_bytes()))["warnings"]
    assert warning.startswith(f"{program} is missing or has changed")


def test_no_input_is_replaced(takt, family, tmp_path):
    kept = shutil.copy(FIXTURE, tmp_path / "kept")
    for arguments in (
        ["-o", kept, "--trace", kept],
        ["--save-trace", kept, family, kept],
        ["--save-trace", kept, "-o", kept, family],
        ["--save-trace", kept, "--values", family],
        ["--save-trace", kept, "--qemu", "/bin/false", family],
        ["--trace", kept, family],
        ["--trace", kept, "--hermetic"],
    ):
        takt("run", *arguments, status=125)
    assert list(tmp_path.iterdir()) == [kept]
    assert kept.read_bytes() == FIXTURE.read_bytes()


def test_version_1_is_read(takt):
    assert FIXTURE.read_bytes() == every_kind()
    report = takt.report(replay(takt, FIXTURE.read_bytes(), status=7), "process")
    assert [report["totals"][name] for name in ("instructions", "loads", "stores")] == [8, 2, 1]
    assert {row["command"]: row["instructions"] for row in report["rows"]} == {
        "fixture": 6,
        "child": 2,
    }


def test_version_2_is_read(takt):
    data = FIXTURE.with_name("v2.trace").read_bytes()
    assert data == every_call()
    totals = takt.report(replay(takt, data))["totals"]
    assert [totals[name] for name in ("instructions", "stores", "page_faults")] == [6, 2, 3]
    assert 0 < totals["kernel_cycles"] == totals["cycles"] - totals["user_cycles"]


@pytest.mark.parametrize(
    "head", [start(), start() + prop("system_calls=1"), start(version=2)], ids=["1", "claim", "2"]
)
def test_a_trace_without_system_calls_has_no_kernel(takt, head):
    data = head + thread() + instruction(0x1000, "0f05") + record(10)
    totals = takt.report(replay(takt, data))["totals"]
    assert (totals["kernel_cycles"], totals["page_faults"]) == (None, None)
    assert totals["cycles"] == totals["user_cycles"]


def bad_call(kind, **fields):
    return trace_with_calls(instruction(0, "0f05"), system_call(kind, **fields))


def raw_call(kind=0, file=0, flags=0):
    return trace_with_calls(record(11, struct.pack("<QIBBH48x", 1, 0, kind, file, flags)))


@pytest.mark.parametrize(
    ("arch", "cpu", "multiply", "branch"),
    [
        ("x86_64", "skylake", "480fafc0", "75fa"),
        ("aarch64", "neoverse-n1", "0008611e", "e1ffff54"),
    ],
)
def test_a_chain_of_multiplies_takes_3_cycles_each(takt, arch, cpu, multiply, branch):
    data = trace((instruction(0x1000, multiply) + instruction(0x1004, branch)) * 20000, arch=arch)
    totals = takt.report(replay(takt, data, "--cpu", cpu))["totals"]
    assert (totals["instructions"], totals["branches"]) == (40000, 20000)
    assert totals["cycles"] == pytest.approx(60000, rel=0.02)


def test_the_manuals_example_is_a_trace(takt):
    page = (ROOT / "docs/reference/trace-format.md").read_text()
    code = page.split("```python")[1].split("```")[0]
    data = subprocess.check_output([sys.executable, "-c", code])
    assert takt.report(replay(takt, data))["totals"]["instructions"] == 2000


def test_instructions_and_blocks_agree(takt):
    """A random walk over blocks of a load, a store and an indirect jump."""
    choose = random.Random(1).randrange
    codes = ["488b07", "488906", "ffe0"]
    singly, whole = [], [block(0x1000 * (n + 1), *codes) for n in range(8)]
    for _ in range(5000):
        number, load, store = choose(8), choose(1 << 22), choose(1 << 22)
        address = 0x1000 * (number + 1)
        singly += [
            instruction(address, codes[0], (load, 8, 0)),
            instruction(address + 3, codes[1], (store, 8, 1)),
            instruction(address + 6, codes[2]),
        ]
        whole.append(words(enter(number), access(0, 0, 3, load), access(1, 1, 3, store)))
    first, second = (takt.report(replay(takt, trace(*form)))["totals"] for form in (singly, whole))
    assert first == second
    assert first["mispredicts"] == pytest.approx(5000 * 7 / 8, rel=0.05)


BAD = {
    "is empty": b"",
    "not a takt trace": b"\x1f\x8b" + bytes(40),
    "version 3, newer": start(version=3),
    "is truncated": every_kind()[:-8],
    "more follows the end": every_kind() * 2,
    "'vax' is none of": trace(arch="vax"),
    "no instruction runs": trace(),
    "at byte 51, there is no record of kind 99": trace(record(99)),
    "the limit is 1048576": trace(struct.pack("<II", 6, 1 << 30)),
    "thread 2 is not running": trace(instruction(0, "90", number=2)),
    "0xfffffffffffffff8 is in the last 64 KiB": trace(instruction(2**64 - 8, "90")),
    "0xffffffffffffffff is in the last 64 KiB": trace(block(2**64 - 1, "90"), words(enter(0))),
    "has 0 bytes": trace(instruction(0, "")),
    "accesses 0 bytes": trace(instruction(0, "90", (0, 0, 0))),
    "block 1 is not defined": trace(block(0, "90"), words(enter(1))),
    "object 1 is not defined": trace(block(0, "90", file=1)),
    "process 5 starts before": trace(thread(process=5)),
    "'exit_status' is not a number": trace(instruction(0, "90"), prop("exit_status=256")),
    "a system call needs version 2": trace(system_call("exit")),
    "system_calls=1 among the first": start(version=2) + thread() + system_call("exit"),
    "'system_calls' is not a number": start(version=2) + prop("system_calls=yes") + thread(),
    "kind 11 cannot have 8 bytes": trace_with_calls(record(11, bytes(8))),
    "thread 3 is not running": bad_call("exit", thread=3),
    "unknown class": raw_call(kind=200),
    "unknown kind of file": raw_call(file=11),
    "unknown flag": raw_call(flags=256),
    "is no mapping": bad_call("read", flags=["by_loader"]),
    "memory that ends past 2^48": bad_call("map", address=4096, bytes=2**64 - 1),
    "range of memory": bad_call("remap", offset=2**48 - 1, count=2),
    "file that ends past 2^63": bad_call("read", offset=2**64 - 1, bytes=2),
    "moves more than 2^31": bad_call("write", bytes=2**31 + 1),
    "count above 2^31": bad_call("poll", count=2**31 + 1),
    "more than 2^62 nanoseconds": bad_call("wait", waited=2**62 + 1),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_trace_is_refused_by_its_cause(takt, cause):
    assert cause in refusal(takt, BAD[cause])


@pytest.mark.parametrize("flag", ["--only-main", "--function=f", "--range=0x1000-0x1000"])
def test_a_selection_needs_a_program(takt, flag):
    assert "names no program" in refusal(takt, trace(instruction(0x1000, "90")), flag)


def test_a_fork_in_the_midst_of_a_string_instruction_is_replayed(takt, tmp_path):
    parent, child = (words(enter(0), access(0, 1, 0, 0x9000 + n), number=n) for n in (1, 2))
    path = tmp_path / "forked.trace"
    path.write_bytes(trace(block(0x1000, "f3aa"), parent, thread(1, forked_from=1), child))
    takt("run", "-o", tmp_path / "forked.profile", "--trace", path)
    assert takt.report(tmp_path / "forked.profile")["totals"]["instructions"] == 1

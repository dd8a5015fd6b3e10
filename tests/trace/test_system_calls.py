"""The records of a program's system calls, as a saved trace holds them."""

import struct
import subprocess
from types import SimpleNamespace

import pytest

from conftest import ARCHITECTURES
from traces import CALL_FIELDS, read_call, read_calls, read_records

OTHERS = ["arm", "i386", "mips", "mipsel", "ppc64le", "riscv64", "s390x"]
EVERY_ARCH = [*ARCHITECTURES, *(pytest.param(name, marks=pytest.mark.long) for name in OTHERS)]
MARK, SIZE, FAR, ROUNDS = 123, 1 << 16, 5 << 30, 300
MILLISECOND = 10**6


@pytest.fixture(scope="module")
def trace_of(takt, tmp_path_factory):
    def run(*command, flags=()):
        folder = tmp_path_factory.mktemp("calls")
        flags = [*flags, "--engine", "count", "--save-trace", "saved", "--output", "profile"]
        output = takt("run", *flags, "--", *command, cwd=folder).stdout
        return (folder / "saved").read_bytes(), output

    return run


@pytest.fixture(scope="module")
def program(build):
    return build("system_calls.c", "-static", "-w", arch="x86_64")


def groups_of(calls):
    groups = [[]]
    for call in calls:
        if (call.kind, call.bytes) == ("random", MARK):
            groups.append([])
        else:
            groups[-1].append(call)
    return dict(zip(["start", "files", "streams", "memory", "waits", "end"], groups, strict=True))


@pytest.fixture(scope="module", params=EVERY_ARCH)
def run(request, build, trace_of):
    path = build("system_calls.c", "-static", "-w", arch=request.param)
    data, output = trace_of(path)
    names = ["buffer", "anonymous", "moved", "mapped", "attached", "end_of_heap", "local"]
    addresses = {name: int(word, 16) for name, word in zip(names, output.split(), strict=True)}
    return SimpleNamespace(path=path, **addresses, **groups_of(read_calls(data)))


def summary(calls):
    """Leaves out trivial calls, and numbers the files from 1."""
    files, rows = {0: 0}, []
    for call in calls:
        call = call._replace(file_id=files.setdefault(call.file_id, len(files)))  # noqa: PLW2901
        fields = {name: getattr(call, name) for name in CALL_FIELDS}
        if call.kind != "trivial":
            words = [call.kind, *[call.file][: call.file != "none"], *sorted(call.flags)]
            rows.append(row(" ".join(words), **fields))
    return rows


def row(words, **fields):
    return words, {name: value for name, value in fields.items() if value}


def test_files(run):
    at, a, b = run.buffer, {"file_id": 2}, {"file_id": 3}
    assert summary(run.files) == [
        row("create directory", file_id=1, count=1),
        row("create regular", **a, count=2),
        row("write regular", **a, address=at, bytes=100, count=100),
        row("write regular", **a, address=at + 100, bytes=30, offset=100, count=30),
        row("write regular", **a, address=at, bytes=50, offset=100, count=20),
        row("read regular", **a, address=at, bytes=110, offset=40),
        row("read regular", **a, address=at + 100, bytes=30, offset=7),
        row("read regular", **a, address=at, offset=FAR + 3),
        row("read regular", **a, offset=FAR + 4),
        row("descriptor"),
        row("open regular", **a, count=3),
        row("write regular", **a, address=at, bytes=5, offset=150, count=5),
        row("close"),
        row("create regular", **b, count=1),
        row("transfer regular", **b, bytes=60, count=60),
        row("open regular", **b, bytes=60, count=1),
        row("lookup directory", file_id=1, count=1),
        row("lookup failed", count=3),
        row("open failed"),
        row("open directory", file_id=1, count=1),
        row("list", address=at, bytes=3 * 24, count=3),
        row("close"),
        row("remove", bytes=155, count=2),
        row("create regular", file_id=4, count=2),
        row("remove", count=2),
        row("write regular", file_id=4, address=at, bytes=9, count=9),
        row("close", bytes=9),
        row("read failed"),
    ]


def test_pipes_sockets_and_devices(run):
    at = run.buffer
    assert summary(run.streams) == [
        row("new_descriptor pipe"),
        row("write pipe", file_id=1, address=at, bytes=7),
        row("read pipe", file_id=1, address=at, bytes=7),
        row("new_descriptor socket datagram", file_id=2),
        row("link socket datagram", file_id=2, offset=1),
        row("link socket datagram", file_id=3, offset=1, count=1),
        row("write socket datagram", file_id=2, address=at, bytes=9),
        row("read socket datagram", file_id=3, address=at + 8, bytes=9),
        row("write socket datagram", file_id=2, address=at + 8, bytes=20),
        row("descriptor"),
        row("write pipe", file_id=1, address=at, bytes=2),
        row("new_descriptor network", file_id=4),
        row("open device", count=2),
        row("write device", address=at, bytes=3),
        row("open random", count=2),
        row("read random", address=at, bytes=4),
        row("open virtual", count=2),
        row("read virtual", address=at, bytes=5),
    ]


def test_memory(run):
    first = {"address": run.anonymous, "bytes": SIZE}
    assert summary(run.memory) == [
        row("map populated writable", **first),
        row("discard", **first),
        row("advise", **first),
        row("protect", **first),
        row("remap", address=run.moved, bytes=2 * SIZE, offset=run.anonymous, count=SIZE),
        row("unmap", address=run.moved, bytes=2 * SIZE),
        row("map regular shared", address=run.mapped, bytes=100, file_id=1, offset=SIZE),
        row("map not_huge writable", address=run.memory[7].address, bytes=SIZE),
        row("map failed"),
        row("break", address=run.end_of_heap),
        row("map shared writable", address=run.attached, bytes=SIZE),
        row("unmap", address=run.attached, bytes=SIZE),
    ]


def check_waits(calls):
    waited = [call.waited for call in calls if call.waited]
    # The alarm may have gone off before the wait, on a busy machine.
    assert waited in ([n * MILLISECOND for n in range(1, end)] for end in (11, 12))


def test_waits_last_as_long_as_was_asked(run):
    check_waits(run.waits)
    assert [call.count for call in run.waits if call.kind == "poll"] == [1, 2, 1, 0]
    kinds = [call.kind for call in run.waits]
    assert (kinds.count("clock"), kinds.count("signal")) == (2, 1)


def test_an_image_starts_with_what_its_loader_mapped(run):
    listing = subprocess.check_output(["readelf", "-lW", run.path], text=True)
    file, expected = run.memory[6].file_id, []
    for words in (line.split() for line in listing.splitlines() if " LOAD " in line):
        offset, address, _, in_file, in_memory = (int(word, 16) for word in words[1:6])
        start, middle = address & -4096, address + in_file + 4095 & -4096
        end, is_writable = address + in_memory + 4095 & -4096, "W" in "".join(words[6:-1])
        expected.append((start, middle, file, offset & -4096, is_writable))
        expected += [(middle, end, 0, 0, is_writable)] * (end > middle)
    # The native tracer's page for AT_RANDOM is populated.
    mapped = (call for call in run.start if "populated" not in call.flags)
    *segments, stack = (call for call in mapped if "by_loader" in call.flags)
    assert [
        (
            each.address,
            each.address + each.bytes,
            each.file_id,
            each.offset,
            "writable" in each.flags,
        )
        for each in segments
    ] == expected
    assert "not_huge" in stack.flags
    assert stack.address < run.local < stack.address + stack.bytes
    assert [run.start[0].kind, run.end[-1].kind] == ["start", "exit"]


def test_a_hermetic_run_has_the_same_records_each_time(trace_of, program):
    first, second = (
        groups_of(read_calls(trace_of(program, flags=["--hermetic"])[0])) for _ in "ab"
    )
    check_waits(first.pop("waits"))
    check_waits(second.pop("waits"))
    assert first == second
    files = list(dict.fromkeys(call.file_id for group in first.values() for call in group))
    assert files[:9] == list(range(9))


def test_threads_may_share_a_deadline_on_the_virtual_clock(trace_of, program):
    calls = read_calls(trace_of(program, "share", flags=["--hermetic"])[0])
    assert max(call.waited for call in calls) == 50 * MILLISECOND


def events(data):
    """Each call, and each word as (thread, word)."""
    for kind, body in read_records(data):
        if kind == 11:
            yield read_call(body)
        elif kind == 6:
            thread, *words = struct.unpack(f"<{len(body) // 8}Q", body)
            yield from ((thread, word) for word in words)


@pytest.mark.parametrize("command", [["many"], []], ids=["many", "dynamic"])
def test_a_call_follows_its_block_and_all_else_is_mapped(trace_of, program, command):
    data, _ = trace_of(*([program, *command] if command else ["true"]))
    makes_call = [body.endswith(b"\x0f\x05") for kind, body in read_records(data) if kind == 5]
    is_owed, count, ranges, pages = False, 0, [], set()
    for event in events(data):
        if len(event) == 2 and event[1] >> 63:
            assert not is_owed
            is_owed = makes_call[event[1] & 2**48 - 1]
        elif len(event) == 2:
            pages.add(event[1] & 2**48 - 4096)
        elif event.kind != "start" and "by_loader" not in event.flags:
            assert is_owed
            is_owed, count = False, count + 1
        if len(event) > 2 and event.kind == "map":
            ranges.append((event.address, event.address + event.bytes))
    assert count > (20000 if command else 10)
    breaks = [call.address for call in read_calls(data) if call.kind == "break"]
    ranges.append((breaks[0] & -4096, breaks[-1]))
    assert [page for page in pages if not any(low <= page < high for low, high in ranges)] == []


def test_another_thread_touches_a_mapping_only_while_it_is_there(trace_of, program):
    touched, target = [], None
    for event in events(trace_of(program, "lend")[0]):
        if len(event) == 2:
            if event[0] == 2 and event[1] >> 63 == 0 and event[1] & 2**48 - 1 == target:
                touched[-1] += 1
        elif (event.kind, event.bytes) == ("map", SIZE):
            target = event.address + MARK
            touched.append(0)
        elif (event.kind, event.bytes) == ("unmap", SIZE):
            target = None
    assert touched == [1] * ROUNDS


@pytest.mark.parametrize("name", EVERY_ARCH)
def test_forks_and_execs_come_in_order(build, trace_of, name):
    data, _ = trace_of(build("system_calls.c", "-static", "-w", arch=name), "family")
    order = []
    for kind, body in read_records(data):
        call = kind == 11 and read_call(body)
        if kind == 3:
            order.append(f"thread of {body[0]}")
        elif call and call.kind in ("start", "fork", "vfork", "exec", "exit"):
            order.append(f"{call.thread} {call.kind}")
    chains = [
        ["1 start", "1 fork", "thread of 1", "2 exec", "3 start", "3 exit"],
        ["1 fork", "1 vfork", "thread of 2", "4 exit"],
    ]
    for chain in chains:
        assert sorted(chain, key=order.index) == chain
    assert len(order) == 12
    child = [call for call in read_calls(data) if call.thread == 2]
    assert summary(child)[:-1] == [row("lookup failed", count=3)]


def test_a_thread_is_started_once(trace_of, program):
    kinds = [call.kind for call in read_calls(trace_of(program, "lend")[0])]
    assert [kind for kind in kinds if kind in ("thread", "exit_thread")] == [
        "thread",
        "exit_thread",
    ]


@pytest.mark.long
def test_pythons_sleep_until_a_deadline_on_the_virtual_clock(trace_of):
    script = "import time; time.sleep(0.025)"
    data, _ = trace_of("/usr/bin/python3", "-ISc", script, flags=["--hermetic"])
    assert [call.waited for call in read_calls(data) if call.waited] == [25 * MILLISECOND]

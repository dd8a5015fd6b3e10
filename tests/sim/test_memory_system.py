"""Prefetches, streaming stores, huge pages and split locks. The settings give each answer."""

import random
from typing import NamedTuple

import pytest

from traces import access, block, enter, system_call, trace, trace_with_calls, words

DATA, LINE, PAGE, HUGE_PAGE, ROUNDS = 1 << 30, 64, 4096, 2 << 20, 1024
LATENCY, BUFFERS, LINE_CYCLES, WRITE_CYCLES, WALK = 404, 10, 16, 8, 60
SETTINGS = {
    "l1d_latency": 4,
    "l2_latency": 14,
    "l1d_kib": 4,
    "l2_kib": 16,
    "l3_kib": 0,
    "memory_latency": LATENCY,
    "l1d_outstanding_misses": BUFFERS,
    "outstanding_prefetches": 0,
    "memory_bytes_per_cycle": LINE // LINE_CYCLES,
    "memory_write_bytes_per_cycle": LINE // WRITE_CYCLES,
    "page_walk_latency": WALK,
    "second_tlb_latency": 7,
}


class Machine(NamedTuple):
    arch: str
    cpu: str
    jump: str
    chase: str  # a load whose address is what it loaded last
    load: str
    prefetch: str
    prefetch_l2: str
    store: str  # of 16 bytes
    stream: str


# fmt: off
X86 = Machine("x86_64", "znver4", "eb00", "488b00", "488b07", "0f180e", "0f1816",
              "0f2907", "0f2b07")
ARM = Machine("aarch64", "neoverse-v2", "01000014", "000040f9", "200040f9", "400080f9", "420080f9",
              "200400a9", "200400a8")
# fmt: on
SFENCE, CLFLUSH, LOCK_ADD, DC_ZVA = "0faef8", "0fae3e", "f0830701", "21740bd5"
both = pytest.mark.parametrize("machine", [X86, ARM], ids=lambda machine: machine.arch)


def totals(takt, machine, codes, rounds, calls=None, **settings):
    """Of a loop that makes each round's accesses in turn. With calls, the kernel is modelled."""
    path, whole = takt.directory / "loop.trace", trace if calls is None else trace_with_calls
    definitions = block(0x1000, *codes, machine.jump), block(0x2000, machine.jump)
    executed = [words(enter(0), *accesses) for accesses in rounds]
    path.write_bytes(
        whole(*definitions, words(enter(1)), *calls or [], *executed, arch=machine.arch)
    )
    changes = ",".join(f"{name}={value}".lower() for name, value in (SETTINGS | settings).items())
    takt("run", "--force", "--trace", path, "--cpu", machine.cpu, "--set", changes)
    return takt.report("takt.profile")["totals"]


def cycles(takt, machine, codes, rounds, calls=None, **settings):
    """For each round, once two laps have warmed whatever they can."""
    less, more = (totals(takt, machine, codes, rounds * n, calls, **settings) for n in (2, 4))
    return (more["user_cycles"] - less["user_cycles"]) / (2 * len(rounds))


def scattered(count=ROUNDS, stride=LINE):
    """No prefetcher foresees them, and they are on few enough pages for the first TLB."""
    return random.Random(1).sample(range(DATA, DATA + count * stride, stride), count)


def ahead_by(distance):
    lines = scattered()
    early = lines[distance:] + lines[:distance]
    return [[access(0, 0, 0, a), access(1, 0, 3, b)] for a, b in zip(early, lines, strict=True)]


def filling(size, step=16):
    return [[access(0, 1, 4, DATA + at)] for at in range(0, size, step)]


@both
def test_a_prefetch_hides_as_much_as_it_is_early(takt, machine):
    # The ROB is so small that a prefetch cannot leave before the loads ahead of it are done.
    def chase(code, distance):
        return cycles(takt, machine, [code, machine.chase], ahead_by(distance), window=1)

    assert chase(machine.prefetch, 0) == pytest.approx(LATENCY, rel=0.1)
    assert chase(machine.prefetch, 3) == pytest.approx(LATENCY / 4, rel=0.15)
    assert chase(machine.prefetch_l2, 3) == pytest.approx(LATENCY / 4, rel=0.15)


@both
def test_a_prefetch_stops_at_the_level_that_it_names(takt, machine):
    for code, l1d_misses in (machine.prefetch, ROUNDS), (machine.prefetch_l2, 0):
        found = totals(takt, machine, [code], [[access(0, 0, 0, at)] for at in scattered()])
        assert (found["loads"], found["l1d_misses"]) == (0, l1d_misses)
    # With bandwidth to spare, what is left of a chain is the latency of the L2.
    codes = [machine.prefetch_l2, machine.chase]
    found = cycles(takt, machine, codes, ahead_by(48), memory_bytes_per_cycle=64)
    assert found == pytest.approx(14, rel=0.15)


@both
def test_useless_prefetches_take_miss_buffers_and_bandwidth(takt, machine):
    rounds = [[access(0, 0, 0, at)] for at in scattered()]
    expected = pytest.approx(LATENCY / BUFFERS, rel=0.15)
    assert cycles(takt, machine, [machine.prefetch], rounds) == expected
    expected = pytest.approx(LINE_CYCLES, rel=0.15)
    assert cycles(takt, machine, [machine.prefetch], rounds, outstanding_prefetches=200) == expected
    assert cycles(takt, machine, [machine.prefetch_l2], rounds) == expected


@both
def test_a_prefetch_of_an_absent_page_is_dropped(takt, machine):
    rounds = [[access(0, 0, 0, at)] for at in scattered(stride=PAGE)]
    found = totals(takt, machine, [machine.prefetch], rounds, calls=[])
    assert found["l1d_misses"] == found["dtlb_misses"] == 0
    assert found["page_faults"] <= 2  # of the code
    assert found["user_cycles"] < 3 * ROUNDS


def test_a_flush_is_no_prefetch(takt):
    rounds = [[access(0, 0, 0, DATA), access(1, 0, 3, DATA)]] * 100
    assert cycles(takt, X86, [CLFLUSH, X86.chase], rounds) == pytest.approx(LATENCY, rel=0.05)


@both
def test_streaming_stores_go_to_memory_and_read_nothing(takt, machine):
    def per_line(code, size):
        return 4 * cycles(
            takt, machine, [code], filling(size), write_combining_buffers=8, streams_writes=False
        )

    assert per_line(machine.store, 2048) < 0.6 * WRITE_CYCLES
    assert per_line(machine.stream, 2048) > 1.5 * per_line(machine.store, 2048)
    assert per_line(machine.store, 1 << 16) == pytest.approx(LINE_CYCLES, rel=0.1)
    assert per_line(machine.stream, 1 << 16) == pytest.approx(WRITE_CYCLES, rel=0.1)


def test_a_streamed_line_leaves_the_caches(takt):
    rounds = [[access(0, 1, 4, DATA), access(1, 0, 3, DATA + 32)]] * 100
    assert totals(takt, X86, [X86.stream, X86.load], rounds)["llc_misses"] >= 99
    assert totals(takt, X86, [X86.store, X86.load], rounds)["llc_misses"] <= 2


def test_parts_of_lines_are_slow_and_a_fence_waits_for_memory(takt):
    rounds = filling(1 << 14, step=LINE)
    assert cycles(takt, X86, [X86.stream], rounds, partial_line_cycles=50) == pytest.approx(
        50, rel=0.05
    )
    assert LATENCY / 2 < cycles(takt, X86, [X86.stream, SFENCE], rounds) < LATENCY


def test_arms_cores_take_stnp_as_stp(takt):
    plain, hinted = (
        totals(takt, ARM, [code], filling(1 << 15)) for code in (ARM.store, ARM.stream)
    )
    assert hinted["l1d_misses"] == plain["l1d_misses"] == (1 << 15) // LINE


def test_dc_zva_reads_nothing(takt):
    rounds = [[access(0, 1, 6, at)] for at in scattered()]
    assert cycles(takt, ARM, [DC_ZVA], rounds) == pytest.approx(WRITE_CYCLES, rel=0.1)
    rounds = [[access(0, 1, 4, at)] for at in scattered()]
    assert cycles(takt, ARM, [ARM.store], rounds) == pytest.approx(LATENCY / BUFFERS, rel=0.15)


def mapping(*flags):
    return system_call("map", 9, flags=["writable", *flags], address=DATA, bytes=HUGE_PAGE)


ADVICE = system_call("advise", 28, flags=["huge"], address=DATA, bytes=HUGE_PAGE)
ON_EACH_PAGE = [[access(0, 0, 3, at)] for at in scattered(256, PAGE + LINE)]
SMALL_TLBS = {
    "tlb_entries": 8,
    "second_tlb_entries": 16,
    "l1d_kib": 64,
    "l2_kib": 1024,
    "l3_kib": 4096,
}


@both
@pytest.mark.parametrize(
    ("calls", "settings", "walk"),
    [
        ([mapping()], {"huge_page_policy": 1}, WALK),
        ([mapping()], {"huge_page_policy": 2}, 0),
        ([mapping(), ADVICE], {"huge_page_policy": 1}, 0),
        ([mapping(), ADVICE], {"huge_page_policy": 0}, WALK),
        ([mapping("huge")], {"huge_page_policy": 0}, 0),
        ([mapping("huge", "populated"), mapping()], {"huge_page_policy": 0}, WALK),
        ([mapping("huge")], {"splinters_huge_pages": True, "huge_walk_share": 0.5}, WALK / 2),
    ],
)
def test_a_huge_page_takes_one_tlb_entry(takt, machine, calls, settings, walk):
    found = cycles(takt, machine, [machine.chase], ON_EACH_PAGE, calls, **SMALL_TLBS | settings)
    assert found == pytest.approx(4 + walk, abs=1)


def test_a_huge_page_fills_the_sets_of_the_l2_evenly(takt):
    size = 256 << 10
    rounds = [[access(0, 0, 3, DATA + at)] for at in range(0, size, LINE)]

    def misses(calls):
        less, more = (
            totals(takt, X86, [X86.load], rounds * n, calls, l2_kib=size >> 10) for n in (2, 3)
        )
        return more["l2_misses"] - less["l2_misses"]

    assert misses([mapping("huge")]) == 0
    assert misses([mapping()]) > len(rounds) / 4


def test_only_a_lock_across_two_lines_takes_the_bus(takt):
    def each(offset, code=LOCK_ADD):
        rounds = [[access(0, 0, 2, DATA + offset), access(0, 1, 2, DATA + offset)]] * 50
        return cycles(takt, X86, [code], rounds, split_lock_cycles=3000)

    assert each(62) == pytest.approx(3000, rel=0.02)
    assert max(each(60), each(30), each(62, LOCK_ADD.removeprefix("f0"))) < 30

"""Misses in each cache and TLB, for walks whose counts follow from the sizes alone."""

import pytest

from traces import access, block, enter, trace, words

PASSES = 5
SIZES = ["l1d_kib=32", "l2_kib=256", "l2_ways=8", "l3_kib=8192", "tlb_entries=64"]


def walk(takt, addresses, settings=SIZES):
    """Totals of a chain of loads that passes over the addresses several times."""
    one_pass = words(*(word for at in addresses for word in (enter(0), access(0, 0, 3, at))))
    path = takt.directory / "walk.trace"
    path.write_bytes(trace(block(0x1000, "488b00", "ebfb"), one_pass * PASSES))
    takt("run", "--trace", path, "--cpu=skylake", *(f"--set={one}" for one in settings))
    return takt.report("takt.profile")["totals"]


@pytest.mark.parametrize(("kib", "l1_passes", "l2_passes"), [(16, 1, 1), (64, 5, 1), (2048, 5, 5)])
def test_a_level_misses_on_every_pass_only_if_the_data_outgrows_it(takt, kib, l1_passes, l2_passes):
    lines = kib * 16
    totals = walk(takt, range(1 << 20, (1 << 20) + 64 * lines, 64))
    assert totals["l1d_misses"] == l1_passes * lines
    assert totals["l2_misses"] == l2_passes * lines + 1  # and the line of code


@pytest.mark.parametrize(("pages", "passes"), [(32, 1), (512, PASSES)])
def test_the_dtlb_misses_on_every_pass_only_if_the_pages_outnumber_it(takt, pages, passes):
    totals = walk(takt, range(1 << 20, (1 << 20) + 4096 * pages, 4096))
    assert totals["dtlb_misses"] == passes * pages


def test_conflict_misses_are_not_taken_for_a_stream(takt):
    """Four lines of one set evict each other from a direct-mapped L1, so each load misses it."""
    addresses = [(1 << 20) + 32768 * line for line in (0, 5, 2, 9)] * 200
    latencies = [*SIZES, "l1d_latency=4", "l2_latency=14"]
    totals = walk(takt, addresses, [*latencies, "l1d_ways=1"])
    assert totals["cycles"] / totals["loads"] == pytest.approx(14, rel=0.05)

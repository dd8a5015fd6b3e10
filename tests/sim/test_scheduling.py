"""Results depend on neither the number of cores nor how the host schedules takt's threads."""

import os
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings, strategies

from assembly import loop
from traces import access, block, enter, thread, trace, words


def on_one_core():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def checksums(profile):
    """One for each table of the profile."""
    with closing(sqlite3.connect(profile)) as database:
        return dict(database.execute("SELECT name, crc FROM checksums"))


@pytest.fixture(scope="module")
def program(build, tmp_path_factory):
    """Its trace goes round the ring several times, and its calls fill many batches."""
    source = tmp_path_factory.mktemp("scheduling") / "sorter.c"
    source.write_text("""
        #include <stdlib.h>
        static int numbers[10000];
        static int compare(const void *a, const void *b) { return *(int *)a - *(int *)b; }
        int main(void) {
            for (int i = 0; i < 10000; i++) numbers[i] = rand() % 100000;
            qsort(numbers, 10000, sizeof *numbers, compare);
        }
    """)
    return build(source, "-static")


@pytest.mark.parametrize("flags", [[], ["--engine", "count"], ["--function", "compare"]], ids=str)
def test_one_core_gives_the_same_profile(takt, program, flags):
    usual = takt.record(program, flags=flags)
    confined = takt.record(program, flags=flags, preexec_fn=on_one_core)
    assert takt.report(usual)["totals"]["instructions"] > 300_000
    assert "call_nodes" in checksums(usual)
    assert checksums(confined) == checksums(usual)


@pytest.mark.parametrize("engine", ["fast", "count"])
@pytest.mark.parametrize("confine", [None, on_one_core], ids=["all_cores", "one_core"])
def test_processes_that_share_code_keep_their_own_counts(takt, assemble, engine, confine):
    rounds = 600_000  # more than a ring holds, so that the two take turns
    program = assemble(f"mov $57, %eax; syscall\n{loop('x86_64', rounds, 'nop')}")
    profile = takt.record(program, flags=["--engine", engine], preexec_fn=confine)
    after_fork = 1 + 3 * rounds + 3
    rows = takt.report(profile, by="thread")["rows"]
    assert sorted(row["instructions"] for row in rows) == [after_fork, 2 + after_fork]
    assert [row["branches"] for row in rows] == [rounds, rounds]


def cycles_by_process(takt, pieces):
    """Two processes run a store with a late address, and then a load. Only the first's overlap."""
    code = block(0x4000, *["4d6bc001"] * 4, "498900", "488b0a", "ebe8")
    records = [
        words(*[enter(0), access(4, 1, 3, 0x7000), access(5, 0, 3, load)] * 25, number=number)
        for number, load in ((1, 0x7002) if is_first else (2, 0xA000) for is_first in pieces)
    ]
    path = takt.directory / "two.trace"
    path.write_bytes(trace(thread(process=1), code, *records))
    takt("run", "--trace", path, "--cpu", "skylake", "-o", "two.profile")
    return [row["cycles"] for row in takt.report("two.profile", by="process")["rows"]]


@settings(max_examples=5)
@given(strategies.permutations([True, False] * 40))
def test_a_process_costs_the_same_however_another_is_interleaved(takt, order):
    assert cycles_by_process(takt, order) == cycles_by_process(takt, sorted(order))

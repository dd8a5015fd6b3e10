"""`elapsed` with threads and processes, in units of work whose critical path is plain to see."""

import functools
import re

import pytest

from loops import validated

# 400,000 multiplications of 3 cycles, at 1 GHz.
UNIT = 1_200_000
FLAGS = ["--hermetic", "--clock=1"]


@pytest.fixture(scope="module")
def program(build):
    return build("teamwork.c", "-static", "-pthread")


@pytest.fixture(scope="module")
def record(takt, program):
    @functools.cache
    def record_once(way, count=0, *flags):
        return takt.record(program, way, count, cpu="skylake", flags=[*FLAGS, *flags])

    return record_once


def units(takt, profile, metric="elapsed"):
    return takt.report(profile)["totals"][metric] / UNIT


def about(expected, start_up=1.5):
    """Starting programs and threads only adds to it."""
    return pytest.approx(expected + start_up / 2, abs=start_up / 2)


@pytest.mark.parametrize(
    ("threads", "cores", "expected"),
    [(2, None, 4), (4, None, 2), (2, 1, 8), (2, 4, 4), (4, 1, 8), (4, 2, 4), (4, 4, 2)],
)
def test_split_work_takes_its_share_of_the_cores(takt, record, threads, cores, expected):
    profile = record("split", threads, *([f"--cores={cores}"] if cores else []))
    assert units(takt, profile) == about(expected)
    assert units(takt, profile, "time") == about(8)
    assert validated(takt.report(profile), "report")["cores"] == cores


@pytest.mark.parametrize(
    ("way", "count", "expected"),
    [
        ("relay", 3, 6),  # one thread works at a time
        ("lock", 4, 1 + 4),
        ("phases", 3, 3 * 2),  # each waits for its slowest thread
        ("pair", 0, 2 + 2),
        ("unix", 0, 2 + 2),
        ("tcp", 0, 2 + 2),
    ],
)
def test_waits_lie_on_the_path(takt, record, way, count, expected):
    assert units(takt, record(way, count)) == about(expected)


@pytest.mark.parametrize("way", ["sleep", "sleeps"])
@pytest.mark.parametrize(("milliseconds", "expected"), [(3, 8 + 1), (24, 20 + 1)])
def test_a_sleep_runs_beside_work(takt, record, way, milliseconds, expected):
    assert units(takt, record(way, milliseconds)) == about(expected)


def test_a_join_counts_although_the_tracer_saw_no_wait(takt, record):
    # The sleep of 3 ms is over within the work's 5.6 M instructions, which take 0.96 ms at 10 GHz.
    totals = takt.report(record("sleep", 3, "--clock=10"))["totals"]
    assert totals["elapsed"] == about(3e6 + UNIT / 10, start_up=1.5 * UNIT / 10)


@pytest.mark.parametrize("way", ["ticker", "poll"])
def test_polling_does_not_bring_in_the_tracers_clock(takt, record, way):
    report = takt.report(record(way, 0, "--clock=10"))
    assert report["waited"] > 1.5e6
    assert report["totals"]["elapsed"] / (UNIT / 10) == about(8, start_up=2)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("$0 work 8 & $0 work 4; wait; $0 work 4", 12),
        ("$0 work 4; exec $0 work 4", 8),
        ("$0 produce 0 | $0 consume 0", 1 + 4),
        # The pipe holds one chunk, so the last is written once the third has been read.
        ("$0 produce 8 | $0 consume 8", 8 + 2 + 8),
        ("$0 produce 4 | $0 drain 4", 4 + 4 + 4),
    ],
)
def test_processes_run_side_by_side(takt, program, script, expected):
    profile = takt.record("sh", "-c", script, program, cpu="skylake", flags=FLAGS)
    assert units(takt, profile) == about(expected, start_up=3.6)


def test_processes_share_the_cores(takt, program):
    command = ["sh", "-c", "$0 work 8 & $0 work 8; wait", program]
    profile = takt.record(*command, cpu="skylake", flags=[*FLAGS, "--cores=1"])
    assert units(takt, profile) == pytest.approx(units(takt, profile, "time"), rel=0.01)


def test_a_replay_has_the_same_elapsed_time(takt, program):
    flags = [*FLAGS, "--cores=2", "--save-trace=saved.trace"]
    command = ["sh", "-c", "$0 split 4 & $0 pair; wait", program]
    live = takt.estimate(*command, cpu="skylake", flags=flags)
    takt("run", "--cpu=skylake", "--clock=1", "--trace=saved.trace", "-o", "replayed.profile")
    assert takt.report("replayed.profile")["totals"]["elapsed"] == live["totals"]["elapsed"]


@pytest.mark.long
def test_a_sampled_run_has_it_too(takt, program):
    script = "$0 work 100 & $0 work 200; wait"
    report = takt.estimate("sh", "-c", script, program, cpu="skylake", flags=[*FLAGS, "--sample"])
    assert report["sampling"]
    assert report["totals"]["elapsed"] / UNIT == pytest.approx(200, rel=0.03)


def test_the_answer_gives_cpu_time_and_elapsed_time(takt, record):
    headline = takt("report", record("split", 4, "--cores=2")).stdout.splitlines()[1]
    assert re.fullmatch(r"\d+\.\d+ ms of CPU time.*, 5\.\d+ ms elapsed on 2 cores", headline)
    sides = record("work", 8), record("split", 2)
    answer = takt("diff", *sides).stdout.splitlines()[0]
    assert re.search(r"more cycles on skylake, but 4\d\.\d% less elapsed time", answer)
    takt("diff", "--limit=elapsed=50%", *reversed(sides), status=3)

"""What threads cost each other, where that follows from the parameters alone."""

import functools

import pytest

ADDITIONS = 2 * 400_000
ATOMIC, LATENCY, HOLD = 20, 204, 200
SETTINGS = {
    "atomic_latency": ATOMIC,
    "l1d_latency": 4,
    "coherence_latency": LATENCY,
    "coherence_hold": HOLD,
}


@pytest.fixture(scope="module")
def run(takt, build):
    program = build("coherence.c", "-static", "-pthread")

    @functools.cache
    def run_once(way, count, *flags, **settings):
        sets = [f"--set={name}={value}" for name, value in (SETTINGS | settings).items()]
        flags = ["--hermetic", "--clock=1", *sets, *flags]
        report = takt.estimate(program, way, count, cpu="skylake", flags=flags)
        assert sum(report["stalls"].values()) == report["totals"]["cycles"]
        assert sum(row["cycles"] for row in report["rows"]) == report["totals"]["cycles"]
        return {row["name"]: row for row in report["rows"]} | {"": report["totals"]}

    return run_once


def test_counters_in_lines_of_their_own_never_miss(run):
    assert run("add", 16)["add"]["coherence_misses"] == 0


@pytest.mark.parametrize(("latency", "hold"), [(LATENCY, HOLD), (404, HOLD), (LATENCY, 400)])
def test_a_line_serves_one_core_for_the_hold_and_none_for_the_latency(run, latency, hold):
    alone = run("add", 16)["add"]["cycles"]
    shared = run("add", 1, coherence_latency=latency, coherence_hold=hold)["add"]
    period = hold + latency - 4
    assert shared["cycles"] / alone == pytest.approx(2 * period / hold, rel=0.15)
    assert shared["coherence_misses"] == pytest.approx(alone / hold, rel=0.15)


@pytest.mark.parametrize("flag", ["--function=add", "--sample", "--timeline=5000"])
def test_sharing_costs_the_same_however_it_is_run(run, flag):
    whole = run("add", 1)["add"]["cycles"]
    assert run("add", 1, flag)["add"]["cycles"] == pytest.approx(whole, rel=0.01)


@pytest.mark.parametrize("lines", [100, 1000])
def test_each_line_that_is_handed_over_misses_once(run, lines):
    assert run("hand", lines)["consume"]["coherence_misses"] == lines


def test_a_line_that_its_writer_has_evicted_comes_from_the_last_level(run):
    consume = run("hand", 1000, l2_kib=16)["consume"]
    assert consume["coherence_misses"] <= 2 * 256
    assert consume["llc_misses"] <= 1  # its code


def test_a_spin_lasts_as_long_as_the_work_that_it_waits_for(run):
    short, long = (run("spin", rounds) for rounds in (400_000, 1_200_000))
    for metric in "spin_cycles", "cycles":
        more = long["await_flag"][metric] - short["await_flag"][metric]
        assert more == pytest.approx(3 * 800_000, rel=0.01)
    assert long["multiply"]["spin_cycles"] == 0


def test_a_lock_that_is_seldom_held_lets_threads_run_side_by_side(run):
    work = 1500 * 3000
    assert work < run("lock", 100)[""]["elapsed"] < 1.35 * work


def test_a_lock_that_is_mostly_held_makes_them_spin(run):
    totals = run("lock", 900)[""]
    held = 2 * 1500 * 2700
    assert totals["elapsed"] == pytest.approx(held, rel=0.2)
    assert totals["spin_cycles"] > 0.6 * held


def test_threads_share_the_bandwidth_of_memory(run):
    def cycles(shared):
        flags = {"l3_kib": 256, "memory_bytes_per_cycle": 2}
        return run("stream", 0, shared_memory_bytes_per_cycle=shared, **flags)["scan"][
            "user_cycles"
        ]

    moved = 2 * 8 * (2 << 20)
    assert cycles(4) == pytest.approx(moved / 2, rel=0.15)
    assert cycles(2) == pytest.approx(moved, rel=0.15)


@pytest.mark.parametrize("swaps", [0, 1])
def test_a_reduction_is_no_lock(run, swaps):
    rows = run("reduce", swaps)
    assert rows[""]["spin_cycles"] < rows["multiply"]["cycles"] / 2

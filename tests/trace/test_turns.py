"""Threads take turns in an order that repeats, and no way of waiting holds them up."""

import os
import signal

import pytest

from support.traces import read_calls

pytestmark = pytest.mark.usefixtures("tracer")

HERMETIC = ["--hermetic"]
COUNT = ["--engine", "count"]
WAITS = ["pool", "spin_lock", "spin_until_sleep_ends", "large_writes", "polls", "futexes"]


@pytest.fixture(scope="module")
def program(build):
    return build("turns.c", "-pthread")


def run(takt, folder, *command, flags, on_one_core=False):
    """What the program printed, and the report."""
    cores = sorted(os.sched_getaffinity(0))[: 1 if on_one_core else None]
    done = takt(
        *("run", "--force", "-o", "p", *flags, "--", *command),
        cwd=folder,
        timeout=60,
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
    )
    return done.stdout, takt.report(folder / "p")


def check_repeats(takt, folder, *command, flags=(), has_fixed_ids=True):
    (printed, report), (printed_again, again) = (
        run(takt, folder, *command, flags=[*HERMETIC, *flags], on_one_core=on_one_core)
        for on_one_core in (False, True)
    )
    assert (printed, report["totals"]) == (printed_again, again["totals"])
    assert report["deterministic"] == has_fixed_ids, report["warnings"]
    doubts = [warning for warning in report["warnings"] if "vary" in warning]
    assert ["process ID" in each for each in doubts] == [True] * (not has_fixed_ids)
    return printed


@pytest.mark.parametrize("case", [*WAITS, "sibling_signals", "timers"])
def test_hermetic_threads_repeat(takt, program, tmp_path, case, tracer):
    flags = [] if case in ("pool", "spin_lock") else COUNT
    has_fixed_ids = (tracer, case) != ("qemu", "sibling_signals")
    printed = check_repeats(takt, tmp_path, program, case, flags=flags, has_fixed_ids=has_fixed_ids)
    assert printed.endswith("done\n")


def test_openmp_repeats_on_the_cores_that_it_is_given(takt, build, tmp_path):
    program = build("openmp_sums.c", "-fopenmp")
    total = 20 * sum(i * i % 7 for i in range(20000))
    assert check_repeats(takt, tmp_path, program, flags=["--cores", 3]) == f"3 {total}\n"


@pytest.mark.parametrize("case", ["large_writes", "polls", "futexes", "outside"])
def test_waits_end_on_the_real_clock_too(takt, program, tmp_path, case):
    printed, report = run(takt, tmp_path, program, case, flags=COUNT)
    assert printed.endswith("done\n")
    assert not report["deterministic"]


def test_a_wait_for_the_outside_is_named(takt, program, tmp_path):
    printed, report = run(takt, tmp_path, program, "outside", flags=[*HERMETIC, *COUNT])
    assert printed == "done\n"
    assert any("outside its process" in warning for warning in report["warnings"])


def test_input_does_not_starve_a_timer(takt, program, tmp_path):
    printed, _ = run(takt, tmp_path, program, "alarm_among_input", flags=[*HERMETIC, *COUNT])
    assert printed == "done\n"


def test_an_alarm_outlasts_an_exec(takt, program):
    flags = [*HERMETIC, *COUNT]
    done = takt("run", "-o", "p", *flags, "--", program, "alarm_across_exec", status=None)
    assert done.returncode == 128 + signal.SIGALRM
    assert "timer that runs in real time" in done.stderr


def test_a_timer_fires_after_a_nanosecond_for_each_instruction(takt, program, tmp_path):
    """The loop has four instructions. The timers run for 1.5, 1.5, 1 and 1 ms."""
    printed, _ = run(takt, tmp_path, program, "timers", flags=[*HERMETIC, *COUNT])
    rounds = [int(word) for word in printed.split()[:4]]
    assert rounds == pytest.approx([375_000, 375_000, 250_000, 250_000], rel=0.01)


@pytest.mark.parametrize("case", ["rally", "rally_with_pause", "rally_with_yield"])
def test_a_spinner_yields_at_once(takt, program, tmp_path, case):
    few, many = (
        run(takt, tmp_path, program, case, rounds, flags=COUNT)[1]["totals"]["instructions"]
        for rounds in (100, 600)
    )
    assert (many - few) / 1000 < 50


def test_each_await_follows_its_post(takt, program, tmp_path):
    run(takt, tmp_path, program, "pool", flags=["--save-trace", "trace"])
    calls = read_calls((tmp_path / "trace").read_bytes())
    posters, kinds = {}, {}
    for call in calls:
        kinds.setdefault(call.thread, []).append(call.kind)
        if call.kind == "post":
            assert posters.setdefault(call.offset, call) is call
        elif call.kind == "await":
            assert posters[call.offset].thread != call.thread
    _, *workers = kinds.values()
    assert [(each[0], each[-1]) for each in workers] == [("await", "post")] * 4


@pytest.mark.long
def test_a_thousand_threads_meet(takt, program, tmp_path):
    printed, _ = run(takt, tmp_path, program, "crowd", 1000, flags=COUNT)
    assert printed.split() == [*map(str, range(1000)), "done"]


@pytest.mark.parametrize(
    ("flags", "cores"), [(HERMETIC, 1), (["--cores", 3], 3), ([*HERMETIC, "--cores", 70], 70)]
)
def test_every_count_of_the_cores_agrees(takt, program, tmp_path, flags, cores):
    printed, _ = run(takt, tmp_path, program, "cores", flags=[*flags, *COUNT])
    assert printed.split() == [str(cores)] * 5 + ["done"]


@pytest.mark.parametrize("cores", ["0", "1025", "two"])
def test_a_bad_count_of_cores_is_refused(takt, cores):
    done = takt("run", "--cores", cores, "--", "true", status=None)
    assert done.returncode != 0
    assert "is not a number from 1 to 1024" in done.stderr

"""What bench/changes makes of its readings, on numbers that can be checked by hand."""

import sys
from pathlib import Path

from pytest import approx

sys.path.append(str(Path(__file__).parents[2] / "bench"))

from scoring import everyday, everyday_report, native_cpu_time, verdicts
from scoring.cases import Cache


def test_only_a_native_change_of_over_a_tenth_has_its_sign_scored():
    # Right, right, wrong, wrong for seeing no change, and too small to count.
    scores = verdicts.score([(1.01, 9), (0.9, 0.5), (0.4, 14), (1, 0.8), (0.9, 1.09)])
    assert (scores.right_signs, scores.clear_changes) == (2, 4)


def test_twice_and_half_the_native_ratio_are_equally_wrong():
    scores = verdicts.score([(8, 4), (0.1, 0.8), (3, 3), (0.5, 0.5)])
    assert (scores.ratio_error, scores.worst_factor) == approx((1, 8))


def test_runs_beside_a_busy_sibling_are_left_out():
    def runs(nanoseconds, probes, count):
        reading = {"nanoseconds": nanoseconds, "gigahertz": 3, "page_faults": 50}
        return [reading | {"cycles_per_nop": probes}] * count

    quiet, busy = runs(100, [0.17, 0.17], 5), runs(160, [0.17, 0.3], 30)
    result = {"time": quiet + busy, "split": [{"user_samples": 1, "kernel_samples": 3}]}
    summary = native_cpu_time.summarise(result, native_cpu_time.limit_of([result]))
    assert (summary["cycles"], summary["kernel_share"], summary["quiet_runs"]) == (300, 0.75, 5)


def test_elapsed_time_is_scored_apart_from_cpu_time(tmp_path, capsys):
    # Natively the second thread halves the elapsed time; the estimate sees it take off a fifth.
    sides = [case for case in everyday.cases(Cache(tmp_path)) if case.workload == "split-evenly"]
    rows = [
        everyday_report.Row(
            case,
            {"cycles": 3000, "elapsed_cycles": native, "gigahertz": 3},
            {"cycles": 4000, "time": 1000, "elapsed": estimate},
            None,
        )
        for case, native, estimate in zip(sides, (3000, 1500), (1000, 800), strict=True)
    ]
    everyday_report.print_changes(rows)
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert [words[-2:] for words in lines if words[:1] == ["takt"]] == [
        ["0.0%", "1.00x"],
        ["60.0%", "1.60x"],
    ]


def test_a_third_of_the_changes_is_held_out_with_both_sides(tmp_path):
    cases = [case for case in everyday.cases(Cache(tmp_path)) if case.suite == "changes"]
    held = {case.workload for case in cases if case.held_out}
    tuning = {case.workload for case in cases if not case.held_out}
    assert not held & tuning
    assert len(held) == len(held | tuning) // 3 >= 10

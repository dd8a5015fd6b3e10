"""The measures that bench/accuracy prints, on numbers that can be checked by hand."""

import sys
from pathlib import Path

from pytest import approx

sys.path.append(str(Path(__file__).parents[2] / "bench"))

from scoring import errors, estimators


def test_mean_error_weighs_twice_and_half_alike():
    assert errors.mean_error([[(200, 100)], [(50, 100)]]) == approx(1)
    assert errors.mean_error([[(121, 100), (7, 7)]]) == approx(0.1)


def test_ratio_error_ignores_a_factor_common_to_a_workload():
    assert errors.ratio_error([[(3, 1), (30, 10)], [(1, 5), (2, 10)]]) == approx(0)


def test_ratio_error_takes_every_pair():
    # The pairs are off by factors of 1, 8 and 8, whose geometric mean is 4.
    assert errors.ratio_error([[(1, 1), (2, 2), (8, 1)]]) == approx(3)


def test_geomean_ratio_error_of_two_and_eight_percent_is_four():
    workloads = [[(102, 100), (5, 5)], [(9, 9), (108, 100)]]
    assert errors.geomean_ratio_error(workloads) == approx(0.04)


def test_geomean_ratio_error_counts_an_exact_pair_as_a_thousandth():
    assert errors.geomean_ratio_error([[(1, 1), (2, 2)], [(11, 10), (1, 1)]]) == approx(0.01)


def test_ratios_need_two_builds_of_a_workload():
    assert errors.ratio_error([[(2, 1)], [(3, 1)]]) is None
    assert errors.geomean_ratio_error([[(2, 1)], [(3, 1)]]) is None


def test_best_scale_makes_the_median_exact():
    assert errors.best_scale([[(2, 1), (4, 1)], [(100, 1)]]) == approx(0.25)


def test_gungraun_formula():
    accesses = {"Ir": 700, "Dr": 200, "Dw": 100}
    misses = {"I1mr": 10, "D1mr": 15, "D1mw": 5, "ILmr": 1, "DLmr": 2, "DLmw": 3}
    assert estimators.gungraun_cycles(accesses | misses) == 970 + 5 * 24 + 35 * 6

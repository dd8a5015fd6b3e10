"""Threads on one core use the same caches, so no line moves."""

import pytest


def test_false_sharing_is_free_on_one_core(takt, build):
    program = build("coherence.c", "-static", "-pthread")
    apart, together = (
        takt.estimate(program, "add", distance, cpu="skylake", flags=["--hermetic", "--cores=1"])
        for distance in (16, 1)
    )
    assert together["totals"]["coherence_misses"] == 0
    assert together["totals"]["cycles"] == pytest.approx(apart["totals"]["cycles"], rel=0.01)

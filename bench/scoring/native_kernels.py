"""Times the kernels on this processor.

Each call is timed alone, between two readings of the core's clock and of a NOP probe. A sample is
quiet if both probes were. A kernel costs the sum, over its calls, of the low end of their quiet
samples. They come from several processes, so that no layout of memory decides the result.
"""

import itertools
import os
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np
import numpy.typing as npt

from scoring.cases import Case, Result, note, run
from scoring.quiet import PROBE_SLACK, Floats, quiet_limit, separate_cores

PASSES = 3  # in each process; a predictor learns ever more of the inputs in a longer run
LOW_END = 0.2
ENOUGH_QUIET = 18  # samples of each call
BATCH = 24  # builds timed in turn, so that those begun are finished
STEADY_CLOCK = 1.01


@dataclass
class Samples:
    """Each array has a row for each pass, and a column for each call."""

    cycles: list[Floats] = field(default_factory=list)
    cycles_per_nop: list[Floats] = field(default_factory=list)  # infinite if the clock moved
    page_faults: int = 0

    def add(self, output: bytes) -> None:
        """Reads what driver.c writes."""
        numbers = np.frombuffer(output, np.uint32).astype(np.float64)
        faults, overhead, links, nops, adds, add_ticks, link_ticks = numbers[:7]
        latency = round((link_ticks - overhead) / links / ((add_ticks - overhead) / adds))
        chain, probe, call = np.moveaxis(numbers[7:].reshape(PASSES, -1, 3) - overhead, 2, 0)
        shorter = np.minimum(chain[:, :-1], chain[:, 1:])
        is_steady = np.maximum(chain[:, :-1], chain[:, 1:]) <= STEADY_CLOCK * shorter
        ticks_per_cycle = shorter / (links * latency)
        probes = np.maximum(probe[:, :-1], probe[:, 1:]) / nops / ticks_per_cycle
        if latency >= 3:  # as on every x86-64 core, unless the chain of additions was disturbed
            self.cycles.append(call[:, :-1] / ticks_per_cycle)
            self.cycles_per_nop.append(np.where(is_steady, probes, np.inf))
        self.page_faults = max(self.page_faults, int(faults))

    def quiet(self, limit: float) -> npt.NDArray[np.bool_]:
        return np.concatenate(self.cycles_per_nop) <= limit

    def least_quiet(self, limit: float) -> int:
        return int(self.quiet(limit).sum(axis=0).min()) if self.cycles else 0

    def summary(self, limit: float) -> Result:
        calls = [
            round(np.quantile(cycles[quiet], LOW_END))
            for cycles, quiet in zip(
                np.concatenate(self.cycles).T, self.quiet(limit).T, strict=True
            )
        ]
        return {
            "cycles": sum(calls),
            "calls": calls,
            "quiet_limit": round(limit, 4),
            "page_faults": self.page_faults,
        }


def _limit(samples: Sequence[Samples]) -> float:
    probes = np.concatenate([one.ravel() for each in samples for one in each.cycles_per_nop])
    return PROBE_SLACK * quiet_limit(probes[np.isfinite(probes)])


def campaign(cases: Sequence[Case], patience: float, known_limit: float) -> dict[Case, Result]:
    """Leaves out the builds that lack quiet samples after `patience` seconds.

    `known_limit` is that of earlier campaigns, as this one may never see a quiet core.
    """
    samples = {case: Samples() for case in cases}
    cores = separate_cores()
    lacking, limit, deadline = list(cases), known_limit, time.monotonic() + patience

    def take_round(core: int) -> list[tuple[Case, bytes]]:
        os.sched_setaffinity(0, {core})  # of this thread, and so of its children
        turns = (lacking[:BATCH] * BATCH)[:BATCH]
        return [(case, run([*case.command, str(PASSES)], env=case.environment)) for case in turns]

    with ThreadPoolExecutor(len(cores)) as pool:
        while lacking and time.monotonic() < deadline:
            for case, output in itertools.chain(*pool.map(take_round, cores)):
                samples[case].add(output)
            limit = min(known_limit, _limit(list(samples.values())))
            lacking = [case for case in cases if samples[case].least_quiet(limit) < ENOUGH_QUIET]
    note(f"a quiet NOP takes up to {limit:.3f} cycles; {len(lacking)} builds are left untimed")
    return {case: samples[case].summary(limit) for case in cases if case not in lacking}

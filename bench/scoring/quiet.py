"""Tells the readings of a quiet core from those of one whose sibling thread is busy."""

import os
from pathlib import Path

import numpy as np
import numpy.typing as npt

Floats = npt.NDArray[np.float64]

BIN_RATIO = 1.005
MARGIN = 1.03
NEIGHBOURS = 40  # the bins above a peak, of which none may dwarf it
DWARFING = 3
MAX_CORES = 2
PROBE_SLACK = 1.1  # real code leaves the probe a little cold; a busy sibling costs it far more


def quiet_limit(cycles_per_nop: Floats) -> float:
    """The most that a NOP costs on a quiet core: just above the readings' lowest sharp peak.

    The least reading will not do, as its clock was probably misread.
    """
    cycles_per_nop = cycles_per_nop[cycles_per_nop > 0]  # an interrupt can spoil the overhead
    bins = np.floor(np.log(cycles_per_nop) / np.log(BIN_RATIO)).astype(int)
    counts = np.bincount(bins - bins.min())
    for index, count in enumerate(counts):
        stands_out = DWARFING * count >= counts[index : index + NEIGHBOURS].max()
        if stands_out and count >= max(5, bins.size / 2000):
            return float(BIN_RATIO ** (bins.min() + index + 1) * MARGIN)
    return float(np.median(cycles_per_nop))


def separate_cores() -> list[int]:
    """One thread of each of a few cores, to time on at once, as quiet spells can be rare."""
    siblings = "/sys/devices/system/cpu/cpu{}/topology/thread_siblings"
    threads = sorted(os.sched_getaffinity(0))
    return list({Path(siblings.format(one)).read_text(): one for one in threads}.values())[
        :MAX_CORES
    ]


def on_two_cores() -> list[str]:
    """The start of a command that runs on two cores which are not one's siblings."""
    return ["taskset", "--cpu-list", ",".join(map(str, separate_cores()[:2]))]


def on_core(turn: int) -> list[str]:
    """The start of a command that runs on each of our cores in turn."""
    cores = sorted(os.sched_getaffinity(0))
    return ["taskset", "--cpu-list", str(cores[turn % len(cores)])]

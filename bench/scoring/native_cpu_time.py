"""Times short commands on this processor: CPU time with the kernel and children, after the exec.

cpu_time.c reads the core's clock around each run, and whether its sibling thread is busy. For a
case on two cores it also gives the elapsed time, and whether those cores shared a cache then.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from harness import ROOT
from scoring.cases import Cache, Case, Result, run
from scoring.quiet import on_core, on_two_cores, quiet_limit

SPLIT_EVERY = 5  # rounds
MIN_QUIET_RUNS, ENOUGH_QUIET_RUNS = 5, 15


def build_timer(cache: Cache) -> None:
    sources = [ROOT / "bench/programs/cpu_time.c", ROOT / "src/host/measure/timer_x86_64.c"]
    run(["gcc", "-O2", f"-I{ROOT}/src", *sources, "-lm", "-pthread", "-o", _timer(cache)])


def _timer(cache: Cache) -> Path:
    return cache.folder("bin") / "cpu_time"


def _read(cache: Cache, case: Case, mode: str, turn: int) -> Result:
    reading = cache.folder("scratch") / "reading.json"
    with cache.scratch() as folder:
        cores = on_core(turn) if case.cores == 1 else on_two_cores()
        command = [*cores, str(_timer(cache)), str(reading), mode, *case.command]
        run(command, folder, case.environment)
    return dict(json.loads(reading.read_text()))


def add_runs(cache: Cache, cases: Sequence[Case], rounds: int) -> None:
    """Runs the cases in turn, so that a slow spell hits all. Earlier runs are kept.

    A workload sits out once each of its cases has enough quiet runs.
    """
    results = {case: cache.load(case, "native") or {"time": [], "split": []} for case in cases}
    for turn in range(rounds):
        limit = limit_of(list(results.values()))
        lacking = {
            case.workload
            for case in cases
            if len(_quiet_runs(results[case], limit)) < ENOUGH_QUIET_RUNS
        }
        for case, result in results.items():
            if case.workload in lacking:
                if case.cores == 1 and len(result["time"]) % SPLIT_EVERY == 0:
                    result["split"].append(_read(cache, case, "split", turn))
                reading = _read(cache, case, "time" if case.cores == 1 else "pair", turn)
                if reading["shares_cache"]:
                    result["time"].append(reading)
    for case, result in results.items():
        cache.store(case, "native", result)


def limit_of(results: Sequence[Result]) -> float:
    probes = [one["cycles_per_nop"] for result in results for one in result["time"]]
    return quiet_limit(np.array(probes).ravel()) if probes else 0


def _quiet_runs(result: Result, limit: float) -> list[Result]:
    return [one for one in result["time"] if max(one["cycles_per_nop"]) <= limit]


def summarise(result: Result, limit: float) -> Result:
    """The median of the quiet runs, or with too few of them the lower quartile of all."""
    quiet = _quiet_runs(result, limit)
    runs, quantile = (quiet, 0.5) if len(quiet) >= MIN_QUIET_RUNS else (result["time"], 0.25)
    cycles = np.quantile([one["nanoseconds"] * one["gigahertz"] for one in runs], quantile)
    user, kernel = (
        sum(one[key] for one in result["split"]) for key in ("user_samples", "kernel_samples")
    )
    elapsed = [one["elapsed"] * one["gigahertz"] for one in runs if "elapsed" in one]
    return {
        "cycles": float(cycles),
        **({"elapsed_cycles": round(np.quantile(elapsed, quantile))} if elapsed else {}),
        "gigahertz": float(np.median([one["gigahertz"] for one in runs])),
        "quiet_runs": len(quiet),
        "page_faults": float(np.median([one["page_faults"] for one in runs])),
        "kernel_share": kernel / (user + kernel) if user + kernel else None,
    }

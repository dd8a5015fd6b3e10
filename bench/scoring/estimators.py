"""Runs a case under takt, Callgrind or Cachegrind."""

import csv
import json
import struct
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from harness import Command, takt_run
from scoring.cases import ENVIRONMENT, Cache, Case, Result, run

# The caches that gungraun gives Callgrind, whatever the host.
CACHES = ["--I1=32768,8,64", "--D1=32768,8,64", "--LL=8388608,16,64"]


@dataclass(frozen=True)
class Takt:
    binary: Path
    cpu: str | None
    engine: str
    label: str  # names its results and profiles
    calls: int | None  # of each kernel, for an engine too slow for all of them

    def profile(self, cache: Cache, case: Case) -> Path:
        return cache.file(case, f"{self.label}.profile")

    def command(self, cache: Cache, case: Case) -> Command:
        options = ["--engine", self.engine]
        options += ["--cpu", self.cpu] if self.cpu else []
        options += ["--function", case.function] if case.function else []
        options += ["--tracer", "native"] if case.uses_avx512 else []
        options += ["--cores", str(case.cores)] if case.cores > 1 else []
        command = case.command
        if self.calls and case.suite == "kernels":
            command = (command[0], str(_first_inputs(cache, case, self.calls)))
        return takt_run(self.binary, self.profile(cache, case), command, *options)

    def estimate(self, cache: Cache, case: Case, cwd: Path | None = None) -> Result:
        run(self.command(cache, case), cwd, env=case.environment)
        options = ["--format", "json", "--by", "thread"]
        report = json.loads(run([self.binary, "report", *options, self.profile(cache, case)]))
        kept = ("cpu", "engine", "complete", "warnings", "stalls", "stall_detail")
        calls = self.calls if case.suite == "kernels" else None
        return {**report["totals"], **{key: report.get(key) for key in kept}, "calls": calls}

    def instructions(self, cache: Cache, case: Case) -> list[dict[str, str]]:
        """The rows of the case's profile."""
        options = ["--format", "csv", "--by", "instruction", "--top", "all"]
        table = run([self.binary, "report", *options, self.profile(cache, case)])
        return list(csv.DictReader(table.decode(errors="replace").splitlines()))


def _first_inputs(cache: Cache, case: Case, calls: int) -> Path:
    inputs = case.input.read_bytes()
    path = cache.file(case, "first-inputs")
    path.write_bytes(struct.pack("I", min(calls, *struct.unpack_from("I", inputs))) + inputs[4:])
    return path


def misses(events: dict[str, int]) -> tuple[int, int]:
    """Of the first-level caches, and of the last."""
    first = events["I1mr"] + events["D1mr"] + events["D1mw"]
    return first, events["ILmr"] + events["DLmr"] + events["DLmw"]


def gungraun_cycles(events: dict[str, int]) -> int:
    """L1 hits + 5 x last-level hits + 35 x RAM hits."""
    accesses = events["Ir"] + events["Dr"] + events["Dw"]
    l1_misses, ram_hits = misses(events)
    return accesses - l1_misses + 5 * (l1_misses - ram_hits) + 35 * ram_hits


def _take_events(output: Path) -> dict[str, int]:
    lines = (line.split() for line in output.read_text(errors="replace").splitlines())
    fields = {words[0]: words[1:] for words in lines if words[:1] in (["events:"], ["summary:"])}
    output.unlink()
    events = dict.fromkeys(fields["events:"], 0)  # zeros at the end are left out
    events.update(zip(fields["events:"], map(int, fields["summary:"]), strict=False))
    return events


def callgrind(cache: Cache, case: Case) -> Result:
    options = ["--tool=callgrind", "--cache-sim=yes", *CACHES, "--callgrind-out-file=events"]
    # Callgrind takes a switch to a goroutine's stack for a return, and aborts on Go's signals.
    if is_go := case.variant.startswith("go-"):
        options += [f"--zero-before={case.function}", "--separate-threads=yes"]
    elif case.function:
        options += [f"--toggle-collect={case.function}"]
    with cache.scratch() as folder:
        settings = ENVIRONMENT | {"GODEBUG": "asyncpreemptoff=1"}
        run(["valgrind", *options, *case.command], folder, settings)
        events = _take_events(folder / ("events-01" if is_go else "events"))
    l1_misses, llc_misses = misses(events)
    return {"gungraun": gungraun_cycles(events), "l1_misses": l1_misses, "llc_misses": llc_misses}


def cachegrind(case: Case, folder: Path) -> Result:
    """Adds up every process. Cachegrind starts a forked one with its parent's counts."""
    options = ["--tool=cachegrind", "--cache-sim=yes", *CACHES, "--trace-children=yes"]
    run(["valgrind", *options, *case.command], folder, ENVIRONMENT)
    events: Counter[str] = Counter()
    for output in folder.glob("cachegrind.out.*"):
        events.update(_take_events(output))
    return {"instructions": events["Ir"], "cycles": gungraun_cycles(events)}

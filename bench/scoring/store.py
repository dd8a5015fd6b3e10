"""bench/truth: what was measured on each processor met, so that any model can be scored on it.

A processor's folder has a file for each suite, with a line of JSON for each build. Held-out builds
lie in a file of their own, so that nobody reads one by mistake.
"""

import fcntl
import json
import math
import os
import platform
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT
from scoring import binaries
from scoring.cases import Case, Result, note, write_whole

FOLDER = ROOT / "bench/truth"
IDENTITY = ("vendor_id", "cpu family", "model", "stepping")


@dataclass(frozen=True)
class Processor:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def facts(self) -> Result:
        return dict(json.loads((self.folder / "processor.json").read_text()))

    @property
    def timings(self) -> Path:
        """Of `takt calibrate`'s probes."""
        return self.folder / "timings.json"

    @property
    def calibrated(self) -> Path:
        """The description that was derived from them when they were taken."""
        return self.folder / "calibrated.json"

    @property
    def quiet_limit(self) -> float:
        """The most that a NOP took on a quiet core in earlier campaigns."""
        limits = [one["quiet_limit"] for one in self.records().values() if "quiet_limit" in one]
        return float(statistics.median(limits)) if limits else math.inf

    def records(self) -> dict[str, Result]:
        """By the name of the case."""
        lines = (line for path in self._files() for line in path.read_text().splitlines())
        return {record["name"]: record for record in map(json.loads, lines)}

    def truth(self, cases: Sequence[Case]) -> dict[Case, Result]:
        """The records of those cases that were timed just as they are built now."""
        records = self.records()
        timed = {c: records[c.name] for c in cases if "cycles" in records.get(c.name, {})}
        if len(timed) < len(cases):
            note(f"skipping {len(cases) - len(timed)} cases that were not timed on {self.name}")
        for case, record in list(timed.items()):
            if record["digest"] != binaries.digest(case):
                note(
                    f"skipping {case.name}: its code or input is not what was timed on {self.name},"
                    f" which was made with {record['made_with']}"
                )
                del timed[case]
        return timed

    def update(self, found: dict[Case, Result]) -> None:
        """Adds fields to the cases' records. One with another digest starts anew."""
        lock = os.open(self.folder, os.O_RDONLY)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX)  # stages may run side by side
            self._merge(found)
        finally:
            os.close(lock)

    def _merge(self, found: dict[Case, Result]) -> None:
        files = {
            path: {one["name"]: one for one in map(json.loads, path.read_text().splitlines())}
            for path in self._files()
        }
        for case, fields in found.items():
            record: Result = {"name": case.name}
            for records in files.values():
                old = records.pop(case.name, None)
                if old and old["digest"] == fields["digest"]:
                    record = old
            path = self.folder / f"{case.suite}{'.held-out' if case.held_out else ''}.jsonl"
            files.setdefault(path, {})[case.name] = record | fields
        for path, records in files.items():
            lines = (json.dumps(records[name], separators=(",", ":")) for name in sorted(records))
            write_whole(path, "".join(f"{line}\n" for line in lines).encode())

    def _files(self) -> list[Path]:
        return sorted(self.folder.glob("*.jsonl"))


def processors(folder: Path) -> list[Processor]:
    return [Processor(path.parent) for path in sorted(folder.glob("*/processor.json"))]


def _cpuinfo() -> dict[str, str]:
    first = Path("/proc/cpuinfo").read_text().split("\n\n")[0]
    fields = (line.partition(":") for line in first.splitlines())
    return {key.strip(): value.strip() for key, _, value in fields}


def host(folder: Path) -> Processor:
    return Processor(folder / "-".join(_cpuinfo()[key] for key in IDENTITY))


def add_host(folder: Path, shipped: str) -> Processor:
    """Unless it is there. `shipped` names the description under which it is scored."""
    info, processor = _cpuinfo(), host(folder)
    if processor in processors(folder):
        return processor
    facts = {
        **{key.replace(" ", "_"): info[key] for key in (*IDENTITY, "model name")},
        "shipped": shipped,
        "virtual": "hypervisor" in info["flags"].split(),
        "linux": ".".join(platform.release().split(".")[:2]),
        "libc": " ".join(platform.libc_ver()),
    }
    processor.folder.mkdir(parents=True, exist_ok=True)
    write_whole(processor.folder / "processor.json", f"{json.dumps(facts, indent=2)}\n".encode())
    note(f"added {processor.name}, to be scored as {shipped}")
    return processor

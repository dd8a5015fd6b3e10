"""Adds this machine to the store. Each step skips what is stored already for the same binary."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from scoring import (
    binaries,
    build_kernels,
    estimators,
    native_kernels,
    native_programs,
    programs,
    shares,
    store,
    throughputs,
)
from scoring.cases import ENVIRONMENT, Cache, Case, Result, note, run


@dataclass(frozen=True)
class Host:
    cache: Cache
    processor: store.Processor
    cases: Sequence[Case]
    takt: Path
    again: bool  # measure even what is stored

    def _records(self) -> dict[Case, Result]:
        """Empty for a case that is not stored as it is built now."""
        stored = self.processor.records()
        found = {case: stored.get(case.name, {}) for case in self.cases}
        return {
            case: record if record.get("digest") == binaries.digest(case) else {}
            for case, record in found.items()
        }

    def _lacking(self, field: str) -> list[Case]:
        return [case for case, one in self._records().items() if self.again or field not in one]

    def _store(self, found: dict[Case, Result]) -> None:
        for case, fields in found.items():
            maker = build_kernels if case.suite == "kernels" else programs
            made_with = maker.made_with(self.cache, case)
            found[case] = {"digest": binaries.digest(case), "made_with": made_with, **fields}
        self.processor.update(found)

    def time(self, campaigns: int, rounds: int, patience: float) -> None:
        """The second campaign tells how far the first can be trusted."""
        for field in ("cycles", "cycles_again")[:campaigns]:
            lacking = self._lacking(field)
            for suite in dict.fromkeys(case.suite for case in lacking):
                cases = [case for case in lacking if case.suite == suite]
                note(f"timing {len(cases)} cases of {suite}")
                limit = self.processor.quiet_limit
                if suite == "kernels":
                    found = native_kernels.campaign(cases, patience, limit)
                else:
                    found = native_programs.campaign(self.cache, cases, rounds, limit)
                if field != "cycles":
                    found = {case: {field: one["cycles"]} for case, one in found.items()}
                self._store(found)

    def sample(self) -> None:
        records = self._records()
        samples = {
            case: shares.sample(case, records[case]["cycles"])
            for case in self._lacking("samples")
            if case.suite == "kernels" and "cycles" in records[case]
        }
        self._store({case: shares.summarise(case, one) for case, one in samples.items()})

    def run_peers(self, jobs: int) -> None:
        model = self.processor.facts["shipped"]
        takt = estimators.Takt(self.takt, model, "count", "peers", None)

        def simulate(case: Case) -> Result:
            peers = estimators.callgrind(self.cache, case)
            run(takt.command(self.cache, case), env=ENVIRONMENT)
            counts = takt.instructions(self.cache, case)
            takt.profile(self.cache, case).unlink()
            # Callgrind counts each iteration of a REP, which would handicap counting.
            peers["instructions"] = sum(int(row["instructions"]) for row in counts)
            return {"peers": peers | {"throughputs": throughputs.total(counts, model)}}

        lacking = self._lacking("peers")
        with ThreadPoolExecutor(jobs) as pool:
            for case, found in zip(lacking, pool.map(simulate, lacking), strict=True):
                self._store({case: found})

    def calibrate(self) -> None:
        if self.again or not self.processor.timings.exists():
            files = ["--save-timings", self.processor.timings, "-o", self.processor.calibrated]
            run([self.takt, "calibrate", "--force", *map(str, files)])

"""Prints the tables of bench/changes. Cycles become time at the clock that was measured."""

from collections.abc import Sequence
from dataclasses import dataclass

from scoring import errors, verdicts
from scoring.cases import Case, Result

FIRST_MEMORY_ROW = 46  # the changes before it are to the kernel's work


@dataclass(frozen=True)
class Row:
    case: Case
    native: Result
    takt: Result | None
    cachegrind: Result | None

    def milliseconds(self, cycles: float | None) -> str:
        return "-" if cycles is None else f"{cycles / self.native['gigahertz'] / 1e6:.1f}"

    def estimate(self, key: str) -> float | None:
        return self.takt.get(key) if self.takt else None

    def error(self, key: str) -> str:
        estimate = self.estimate(key)
        return "-" if estimate is None else f"{estimate / self.native[key] - 1:+.0%}"

    def in_elapsed_time(self) -> "Row":
        """With the cycles from the start to the end in place of those of CPU time."""
        takt, elapsed = None, self.estimate("elapsed")
        if self.takt and elapsed:
            takt = {"cycles": elapsed * self.takt["cycles"] / self.takt["time"]}
        return Row(self.case, self.native | {"cycles": self.native["elapsed_cycles"]}, takt, None)

    def parts(self) -> list[str]:
        """User time natively and by takt, then the kernel's."""
        share, cycles = self.native["kernel_share"], self.native["cycles"]
        user, kernel = (None, None) if share is None else (cycles * (1 - share), cycles * share)
        parts = (user, self.estimate("user_cycles"), kernel, self.estimate("kernel_cycles"))
        return [self.milliseconds(part) for part in parts]


def _print(label: str, *cells: str) -> None:
    print((f"{label:<28}" + "".join(f"{cell:>11}" for cell in cells)).rstrip())


def _ratio(sides: Sequence[Row], source: str, key: str = "cycles") -> float | None:
    before, after = (getattr(side, source) for side in sides)
    return after[key] / before[key] if before and after else None


def _ratio_cell(estimated: float | None, native: float) -> str:
    if estimated is None:
        return "- "
    return f"{estimated:.2f}{'!' if verdicts.has_wrong_sign(estimated, native) else ' '}"


def _native_ratio(sides: Sequence[Row]) -> float:
    return float(sides[1].native["cycles"] / sides[0].native["cycles"])


def _print_scores(title: str, changes: Sequence[Sequence[Row]]) -> None:
    print()
    _print(f"{len(changes)} {title}", "signs", "ratio err", "worst")
    for label, source, key in (
        ("takt", "takt", "cycles"),
        ("Cachegrind, cycle formula", "cachegrind", "cycles"),
        ("Cachegrind, instructions", "cachegrind", "instructions"),
    ):
        ratios = [
            (r, _native_ratio(sides)) for sides in changes if (r := _ratio(sides, source, key))
        ]
        if len(ratios) == len(changes):
            scores = verdicts.score(ratios)
            signs = f"{scores.right_signs} of {scores.clear_changes}"
            _print(label, signs, f"{scores.ratio_error:.1%}", f"{scores.worst_factor:.2f}x")
        elif ratios or source == "takt":
            _print(label, f"has estimated only {len(ratios)}")


def _print_table(rows: Sequence[Row]) -> None:
    _print("", "native ms", "", "ratio", "", "", "takt's err", "", "")
    _print(
        "change", "before", "after", "native", "takt ", "Cachegrind ", "before", "after", "ratio"
    )
    for sides in _changes(rows):
        native, takt, case = _native_ratio(sides), _ratio(sides, "takt"), sides[0].case
        _print(
            f"{case.row} {case.workload}{' (held)' if case.held_out else ''}",
            *(side.milliseconds(side.native["cycles"]) for side in sides),
            f"{native:.2f}",
            _ratio_cell(takt, native),
            _ratio_cell(_ratio(sides, "cachegrind"), native),
            *(side.error("cycles") for side in sides),
            f"{takt / native - 1:+.0%}" if takt else "-",
        )


def _changes(rows: Sequence[Row]) -> list[tuple[Row, Row]]:
    return list(zip(rows[::2], rows[1::2], strict=True))


def _print_sets(rows: Sequence[Row]) -> None:
    tuning = [row for row in rows if not row.case.held_out]
    held_out = [row for row in rows if row.case.held_out]
    for title, chosen in ("for tuning", tuning), ("held out", held_out):
        if chosen:
            _print_scores(title, _changes(chosen))
    if tuning and held_out:
        _print_scores("in all", _changes(rows))


def print_changes(rows: Sequence[Row]) -> None:
    """Each change's two sides are neighbours."""
    later = [row for row in rows if row.case.row >= FIRST_MEMORY_ROW]
    memory = [row for row in later if row.case.cores == 1]
    threads = [row for row in later if row.case.cores > 1]
    print("! marks a wrong sign, where the native change is over 10%")
    for title, chosen in (
        ("The kernel: CPU time", [row for row in rows if row.case.row < FIRST_MEMORY_ROW]),
        ("The memory system: CPU time", memory),
        ("Threads: CPU time", threads),
        ("Threads: elapsed time", [row.in_elapsed_time() for row in threads]),
    ):
        if chosen:
            print(f"\n{title}")
            _print_table(chosen)
            _print_sets(chosen)
    if memory and threads:
        print("\nThe memory system and threads together: CPU time")
        _print_sets(later)


def print_runs(rows: Sequence[Row]) -> None:
    _print("", "CPU ms", "", "", "user ms", "", "kernel ms", "", "faults")
    _print("run", "native", "takt", "error", *("native", "takt") * 2, "native", "error")
    for row in rows:
        _print(
            f"{row.case.workload} {row.case.variant}".removesuffix(" whole"),
            row.milliseconds(row.native["cycles"]),
            row.milliseconds(row.estimate("cycles")),
            row.error("cycles"),
            *row.parts(),
            f"{row.native['page_faults']:.0f}",
            row.error("page_faults"),
        )
    for label, key in ("CPU time", "cycles"), ("page faults", "page_faults"):
        pairs = [(estimate, row.native[key]) for row in rows if (estimate := row.estimate(key))]
        if len(pairs) == len(rows):
            worst = max(max(estimate / native, native / estimate) for estimate, native in pairs)
            print(f"{label}: mean error {errors.mean_error([pairs]):.1%}, worst {worst:.2f}x")
    print(f"the core ran at {rows[0].native['gigahertz']:.2f} GHz")

"""Where a kernel's time goes, by function and by loop: natively, and as takt has it.

Both sides are weights at addresses, and the same symbols and ranges group them. A loop is the range
from the target of a backward jump to that jump, less the smaller loops in it that are stored too.
"""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from scoring import binaries
from scoring.cases import Case, Result, run
from scoring.quiet import on_core

Weights = Counter[tuple[Path, int]]

DRIVER = "driver.so"
MIN_SHARE = 0.01
SHOWN = 6  # functions, and as many loops
PROCESSES = 4
SAMPLED_CYCLES = 100_000_000  # in each process
MAX_PASSES = 40  # as a predictor learns ever more of the inputs


def sample(case: Case, cycles: float) -> Weights:
    """`cycles` are those of one pass."""
    passes = max(1, min(MAX_PASSES, round(SAMPLED_CYCLES / cycles)))
    lines: Counter[str] = Counter()
    for turn in range(PROCESSES):
        command = [*on_core(turn), *case.command, str(passes), "sample"]
        lines.update(run(command, env=case.environment).decode().splitlines())
    weights: Weights = Counter()
    for line, count in lines.items():
        address, path = line.split(" ", 1)
        if path.startswith("/") and not path.endswith(DRIVER):
            weights[Path(path), int(address, 16)] += count
    return weights


def of_instructions(case: Case, rows: Iterable[dict[str, str]]) -> Weights:
    """From takt's report by instruction."""
    program = Path(case.command[0])
    objects = {program.name: program, **binaries.libraries(program)}
    weights: Weights = Counter()
    for row in rows:
        if row["object"] in objects:
            weights[objects[row["object"]], int(row["address"], 16)] += int(row["user_cycles"])
    return weights


def by_function(weights: Weights) -> Counter[str]:
    found: Counter[str] = Counter()
    for (path, address), weight in weights.items():
        function = binaries.function_at(path, address)
        library = path.name.partition(".so")[0] if ".so" in path.name else "program"
        found[function.name if function else f"({library})"] += weight
    return found


def by_loop(program: Path, weights: Weights, loops: Iterable[str]) -> Counter[str]:
    """Loops are named START-END, in hexadecimal."""
    ranges = {loop: [int(end, 16) for end in loop.split("-")] for loop in loops}
    inner_first = sorted(ranges.items(), key=lambda one: (one[1][1] - one[1][0], one[1]))
    found: Counter[str] = Counter()
    for (path, address), weight in weights.items():
        around = (loop for loop, (start, end) in inner_first if start <= address <= end)
        if path == program and (innermost := next(around, None)):
            found[innermost] += weight
    return found


def summarise(case: Case, samples: Weights) -> Result:
    """The counts of samples that are stored."""
    program, least = Path(case.command[0]), MIN_SHARE * samples.total()

    def large(counts: Counter[str]) -> dict[str, int]:
        return {name: count for name, count in counts.most_common() if count >= least}

    functions = large(by_function(samples))
    sampled = {binaries.function_at(path, at) for path, at in samples if path == program}
    hot = sorted(one for one in sampled if one and one.name in functions)
    loops = [f"{start:x}-{end:x}" for one in hot for start, end in binaries.loops(program, one)]
    kept = large(by_loop(program, samples, loops))
    return {
        "samples": samples.total(),
        "functions": functions,
        "loops": large(by_loop(program, samples, kept)),
    }


def print_beside(case: Case, record: Result, takt: Weights) -> None:
    """Largest gap first. A gap is takt's cycles less the native ones, over the native total."""
    program = Path(case.command[0])

    def loop_name(loop: str) -> str:
        function = binaries.function_at(program, int(loop.partition("-")[0], 16))
        return f"loop {loop} in {function.name if function else '?'}"

    functions, loops = by_function(takt), by_loop(program, takt, record["loops"])
    large = (name for name in functions if functions[name] >= 2 * MIN_SHARE * takt.total())
    native = dict.fromkeys(large, 0) | record["functions"]
    error = takt.total() / record["cycles"] - 1
    print(f"\n{case.name}: {error:+.1%}, {record['samples']} samples")
    print(f"{'native':>8}{'takt':>8}{'gap':>8}")
    for parts in (
        [(name, count, functions[name]) for name, count in native.items()],
        [(loop_name(loop), count, loops[loop]) for loop, count in record["loops"].items()],
    ):
        lines = []
        for name, count, cycles in parts:
            share = count / record["samples"]
            gap = cycles / record["cycles"] - share
            shown = f"{share:.1%}" if count else f"<{MIN_SHARE:.0%}"
            lines.append((abs(gap), f"{shown:>8}{cycles / takt.total():>8.1%}{gap:>+8.1%}  {name}"))
        for _, line in sorted(lines, reverse=True)[:SHOWN]:
            print(line)

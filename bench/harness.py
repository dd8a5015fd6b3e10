"""What the benchmarks share: their options, measuring a whole process, and printing a table."""

import argparse
import contextlib
import json
import math
import os
import re
import select
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
SAMPLE_SECONDS = 0.02

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Usage:
    """What a command took. A process's peak memory is as last sampled before it ended."""

    wall_seconds: float
    cpu_seconds: float
    own_mib: float
    children_mib: float

    @property
    def total_mib(self) -> float:
        """Memory that processes share counts once for each."""
        return self.own_mib + self.children_mib


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def above_zero(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError(text)
    return float(text)


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"not a regular expression: {error}") from error


def argument_parser(description: str | None, rounds: int | None = None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--takt", type=Path, default=BUILD / "takt", help="the binary to measure")
    if rounds:
        parser.add_argument("--rounds", type=positive, default=rounds, help="default: %(default)s")
    return parser


def _status_number(pid: int, field: str) -> int:
    """A field of /proc/PID/status, or 0 if the process has ended."""
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        status = Path(f"/proc/{pid}/status").read_text(errors="replace")
        if found := re.search(rf"^{field}:\s+(\d+)", status, re.MULTILINE):
            return int(found[1])
    return 0


def _watch_memory(pid: int) -> dict[int, float]:
    """Waits for a process to end. Returns its peak resident MiB, and each of its children's.

    wait4's own peak is that of the largest process alone, and is never below this script's.
    """
    peaks = {pid: 0.0}
    with os.fdopen(os.pidfd_open(pid)) as ended:
        samples = 0
        while not select.select([ended], [], [], SAMPLE_SECONDS)[0]:
            samples += 1
            if samples.bit_count() == 1:  # the search is slow, so it is made ever more rarely
                for other in (int(path.name) for path in Path("/proc").glob("[0-9]*")):
                    if _status_number(other, "PPid") in peaks:
                        peaks.setdefault(other, 0)
            for member, peak in peaks.items():
                peaks[member] = _status_number(member, "VmHWM") / 1024 or peak
    return peaks


def measure(command: Command) -> Usage:
    """Runs a command with its output discarded. If it fails, so does the benchmark."""
    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        start = time.perf_counter()
        try:
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=errors
            )
        except FileNotFoundError:
            sys.exit(f"{command[0]} is missing: `make bench` builds or installs it")
        peaks = _watch_memory(process.pid)
        _, status, usage = os.wait4(process.pid, 0)
        wall_seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            errors.seek(0)
            sys.exit(f"{errors.read()}{shlex.join(map(str, command))}: status {process.returncode}")
    own_mib = peaks.pop(process.pid)
    return Usage(wall_seconds, usage.ru_utime + usage.ru_stime, own_mib, sum(peaks.values()))


def interleave(commands: Mapping[str, Command], rounds: int) -> dict[str, Usage]:
    """Runs the commands in turn, so that a slow spell hits all, and keeps each one's fastest."""
    usages = [{name: measure(command) for name, command in commands.items()} for _ in range(rounds)]
    return {
        name: min((usage[name] for usage in usages), key=lambda usage: usage.wall_seconds)
        for name in commands
    }


def takt_run(takt: Path, profile: Path, command: Command, *options: str) -> Command:
    return [takt.resolve(), "run", "-o", profile, *options, "--", *command]


def takt_report(takt: Path, profile: Path) -> dict[str, Any]:
    command: Command = [takt.resolve(), "report", "--format", "json", "--by", "thread", profile]
    return dict(json.loads(subprocess.check_output(command)))


def takt_complete_report(takt: Path, profile: Path) -> dict[str, Any]:
    """The report of a profile, which must cover the whole of its run."""
    report = takt_report(takt, profile)
    if not report["complete"]:
        sys.exit(f"takt missed part of {report['command']}: {report['warnings']}")
    return report


def takt_instructions(takt: Path, profile: Path) -> int:
    return int(takt_complete_report(takt, profile)["totals"]["instructions"])


def print_row(label: str, *cells: str) -> None:
    print((f"{label:<28}" + "".join(f"{cell:>14}" for cell in cells)).rstrip(), flush=True)

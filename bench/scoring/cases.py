"""What is scored, and where the stages keep what they find."""

import contextlib
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import Command

# The stored truth was timed without glibc's AVX-512, which Valgrind and QEMU lack. Estimates get
# the same variables; and as they name their CPU, all other code sees the features that it saw.
ENVIRONMENT = {
    "PATH": "/usr/local/bin:/usr/bin:/bin",
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX512F,-AVX512VL,-AVX512BW,-AVX512DQ,-AVX512CD",
}

Result = dict[str, Any]


@dataclass(frozen=True)
class Case:
    """A command. Ratios are taken between the variants of one workload."""

    suite: str
    workload: str
    variant: str
    command: tuple[str, ...]
    input: Path
    function: str | None = None  # the part that counts, if not the whole run
    held_out: bool = False
    uses_avx512: bool = False
    row: int = 0  # an everyday change's number
    cores: int = 1

    @property
    def environment(self) -> dict[str, str]:
        return {"PATH": ENVIRONMENT["PATH"]} if self.uses_avx512 else ENVIRONMENT

    @property
    def name(self) -> str:
        return f"{self.suite}/{self.workload}/{self.variant}"

    @property
    def is_built(self) -> bool:
        return Path(self.command[0]).exists() and self.input.exists()


@dataclass(frozen=True)
class Cache:
    root: Path

    def folder(self, *parts: str) -> Path:
        path = self.root.joinpath(*parts)
        path.mkdir(parents=True, exist_ok=True)
        return path

    @contextlib.contextmanager
    def scratch(self) -> Iterator[Path]:
        """An empty folder, on the same file system as the inputs."""
        with tempfile.TemporaryDirectory(dir=self.folder("scratch")) as folder:
            yield Path(folder)

    def file(self, case: Case, name: str) -> Path:
        """Held-out cases lie apart, so that nobody opens one by mistake."""
        return self.folder("held-out" if case.held_out else "results", case.name) / name

    def load(self, case: Case, stage: str) -> Result | None:
        path = self.file(case, f"{stage}.json")
        return json.loads(path.read_text()) if path.exists() else None

    def store(self, case: Case, stage: str, result: Result) -> None:
        write_whole(self.file(case, f"{stage}.json"), json.dumps(result).encode())

    def forget(self, case: Case) -> None:
        for path in self.file(case, "any").parent.iterdir():
            path.unlink()


def write_whole(path: Path, contents: bytes) -> None:
    draft = path.with_name(f"{path.name}.{os.getpid()}")
    draft.write_bytes(contents)
    draft.replace(path)


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def run(command: Command, cwd: Path | None = None, env: Mapping[str, str] | None = None) -> bytes:
    """Returns a command's output. If it fails, so does the benchmark."""
    try:
        done = subprocess.run(
            command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
    except FileNotFoundError:
        sys.exit(f"{command[0]} is missing: run `scripts/install-packages accuracy`, and `make`")
    if done.returncode != 0:
        errors = done.stderr.decode(errors="replace")[-2000:]
        sys.exit(f"{errors}{shlex.join(map(str, command))}: status {done.returncode}")
    return done.stdout

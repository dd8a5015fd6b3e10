"""Real programs, each on a generated input that takes a little over a billion instructions."""

import argparse
import random
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness import BUILD, ROOT, Command, above_zero, measure

PROGRAMS = ROOT / "bench" / "programs"
FFMPEG = ["ffmpeg", "-nostdin", "-loglevel", "error", "-filter_threads", "1", "-threads", "1"]
ZSTD = ["zstd", "--quiet", "--single-thread", "--no-asyncio", "--stdout"]
QUERIES = """
CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INTEGER, item TEXT, price REAL);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {rows})
INSERT INTO orders SELECT i, i * 7919 % {rows} / 4, printf('item %x', i * i % 5003), i % 997 FROM n;
CREATE INDEX by_customer ON orders(customer);
SELECT item, avg(price) FROM orders GROUP BY item ORDER BY 2 DESC LIMIT 10;
SELECT count(*) FROM orders a JOIN orders b USING (customer) WHERE a.price < b.price;
UPDATE orders SET price = price * 1.1 WHERE item LIKE '%a%';
"""

_inputs = BUILD / "bench"


@dataclass(frozen=True)
class Workload:
    command: Command
    host_build: Command | None = None  # of the same source, where `command` is for another machine

    @property
    def native(self) -> Command:
        return self.host_build or self.command


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--inputs", type=Path, default=_inputs, help="where inputs are cached")
    parser.add_argument("--scale", type=above_zero, default=1, help="the inputs' relative size")


def keep_inputs_in(folder: Path) -> None:
    global _inputs  # noqa: PLW0603
    _inputs = folder.resolve()


def _cached(name: str, write: Callable[[Path], object]) -> Path:
    path = _inputs / name
    if not path.exists():
        _inputs.mkdir(parents=True, exist_ok=True)
        partial = path.with_stem("partial")
        write(partial)
        partial.rename(path)
    return path


def clip(frames: int) -> Path:
    """Moving patterns with grain, so that the encoder has both motion and residue to code."""
    source = "testsrc2=size=640x360,noise=all_strength=8:all_flags=t:all_seed=1"
    command = [*FFMPEG, "-y", "-f", "lavfi", "-i", source, "-frames:v", str(frames)]
    return _cached(f"clip-{frames}.y4m", lambda path: measure([*command, path]))


def text(words: int) -> Path:
    """Invented words, with the frequencies that Zipf's law gives."""

    def write(path: Path) -> None:
        generator = random.Random(1)
        letters = "eeeettaaooiinnsshrdlcumwfgypbvk"
        vocabulary = ["".join(generator.choices(letters, k=2 + n % 9)) for n in range(30_000)]
        weights = [1 / rank for rank in range(1, len(vocabulary) + 1)]
        path.write_text(" ".join(generator.choices(vocabulary, weights, k=words)))

    return _cached(f"text-{words}.txt", write)


def _c_function(generator: random.Random, number: int) -> str:
    def expression(depth: int = 2) -> str:
        if depth == 0:
            return generator.choice(["x", "y", "i", "a[i]", "b[i]", str(generator.randrange(99))])
        return f"({expression(depth - 1)} {generator.choice('+-*&|^')} {expression(depth - 1)})"

    def statement() -> str:
        cases = "".join(f"case {case}: y += {expression(1)}; break; " for case in range(4))
        callee = f"f{generator.randrange(number + 1)}"
        return generator.choice(
            [
                f"for (i = 0; i < n; i++) a[i] = {expression()};",
                f"for (i = 0; i < n; i++) if ({expression(1)} > x) y += {expression()};",
                f"if ({expression()} < y) x = {expression()}; else b[i] = {expression(1)};",
                f"switch (x & 7) {{ {cases}}}",
                f"if (n > 1) x += {callee}(b, a, n / 2, y);",
            ]
        )

    body = "\n    ".join(statement() for _ in range(6))
    return f"""
unsigned f{number}(unsigned *a, unsigned *b, unsigned n, unsigned x)
{{
    unsigned i = 0, y = n;
    {body}
    return x + y;
}}
"""


def c_source(functions: int) -> Path:
    """Loops, branches and calls. It includes no header, so it is the same on every system."""

    def write(path: Path) -> None:
        generator = random.Random(1)
        path.write_text("".join(_c_function(generator, number) for number in range(functions)))

    return _cached(f"source-{functions}.c", write)


def _sized(full: int, scale: float) -> int:
    return max(1, round(full * scale))


def ffmpeg(scale: float) -> Workload:
    encoding = ["-threads", "1", "-c:v", "mpeg4", "-f", "null", "-"]
    return Workload([*FFMPEG, "-i", clip(_sized(140, scale)), *encoding])


def clang(scale: float) -> Workload:
    source = c_source(_sized(17, scale))
    return Workload(["clang-14", "-O2", "-w", "-c", source, "-o", _inputs / "source.o"])


def zstd(scale: float) -> Workload:
    return Workload([*ZSTD, text(_sized(3_000_000, scale))])


def xz(scale: float) -> Workload:
    return Workload(["xz", "--threads=1", "--stdout", text(_sized(120_000, scale))])


def gzip(scale: float) -> Workload:
    return Workload(["gzip", "--stdout", text(_sized(1_000_000, scale))])


def sqlite(scale: float) -> Workload:
    queries = QUERIES.format(rows=_sized(48_000, scale))
    return Workload(["sqlite3", "-init", "/dev/null", ":memory:", queries])


def python(scale: float) -> Workload:
    script = PROGRAMS / "word_pairs.py"
    return Workload(["/usr/bin/python3", "-S", script, text(_sized(140_000, scale))])


def aarch64(scale: float) -> Workload:
    source = PROGRAMS / "concordance.c"

    def command(compiler: str) -> Command:
        program = _cached(
            f"concordance-{compiler}-{zlib.crc32(source.read_bytes()):08x}",
            lambda path: measure([compiler, "-O2", "-static", "-o", path, source]),
        )
        return [program, text(_sized(550_000, scale))]

    return Workload(command("aarch64-linux-gnu-gcc"), host_build=command("gcc"))


WORKLOADS: dict[str, Callable[[float], Workload]] = {
    make.__name__: make for make in (clang, ffmpeg, zstd, xz, sqlite, python, aarch64)
}

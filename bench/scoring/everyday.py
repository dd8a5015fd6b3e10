"""The cases of bench/changes, and their seeded inputs: everyday changes, and whole programs."""

import os
import random
import shutil
import string
import tempfile
from pathlib import Path

from harness import ROOT
from scoring.cases import ENVIRONMENT, Cache, Case, run, write_whole

SOURCES = ROOT / "bench/everyday"
SIDES = ("before", "after")
TEXT_BYTES, TREE_FOLDERS, TREE_FILES = 4 << 20, 30, 900  # as in change.h
LONG_AGO = 1_600_000_000  # Git reads again each file that is as new as its index

PROGRAMS = {
    "git-status": "git --no-optional-locks -C {}/repository status --short",
    "grep-r": "grep -r -l -E q[a-f]+[xyz] {}/tree",
    "tar": "tar -c -f tree.tar -C {} tree",
    "python": "python3 -c pass",
    "gcc-c": "gcc -O1 -c {}/unit.c",
    "clang": "clang -O1 -c {}/unit.c",
    "ffmpeg": "ffmpeg -nostdin -v error -cpuflags -avx512-avx512icl -filter_threads 1 -threads 1"
    " -i {}/clip.y4m -c:v mpeg4 -threads 1 clip.avi",
}
SCENE = "mandelbrot=s=352x288:r=25,format=yuv420p"


def _row(source: Path) -> int:
    return int(source.name.partition("-")[0])


def is_held_out(source: Path) -> bool:
    """Every third, by the number that starts its name. So a new change moves no other."""
    return _row(source) % 3 == 0


def _sources() -> dict[str, Path]:
    return {path.stem.partition("-")[2]: path for path in sorted(SOURCES.glob("[0-9]*-*.c*"))}


def cases(cache: Cache) -> list[Case]:
    inputs = cache.root / "inputs"
    found = []
    for name, source in _sources().items():
        held_out, row = is_held_out(source), _row(source)
        cores = 2 if '#include "two_cores.h"' in source.read_text() else 1
        for side in SIDES:
            command = (str(cache.root / "bin" / name), side, str(inputs))
            found.append(
                Case("changes", name, side, command, inputs, None, held_out, row=row, cores=cores)
            )
    for name, line in PROGRAMS.items():
        program, *arguments = (word.format(inputs) for word in line.split())
        found.append(Case("programs", name, "whole", (f"/usr/bin/{program}", *arguments), inputs))
    return found


def _text(chance: random.Random) -> str:
    letters = string.ascii_lowercase
    words = ["".join(chance.choices(letters, k=chance.randint(2, 10))) for _ in range(5000)]
    lines = (" ".join(chance.choices(words, k=chance.randint(4, 14))) for _ in range(80_000))
    return "\n".join(lines)[:TEXT_BYTES]


def _c_unit(chance: random.Random) -> str:
    functions = (
        f"int step{n}(const char *text, int *out) {{\n"
        f"  int sum = {chance.randrange(99)};\n"
        "  for (size_t i = 0; i < strlen(text); i++)\n"
        f"    if (text[i] > {chance.randrange(32, 99)}) sum += out[i] * {chance.randrange(99)};\n"
        f'    else out[i] = printf("%d", sum >> {chance.randrange(9)});\n'
        "  return sum;\n}\n"
        for n in range(4)
    )
    return "#include <stdio.h>\n#include <string.h>\n" + "".join(functions)


def _write_tree(tree: Path, text: str, chance: random.Random) -> None:
    for number in range(TREE_FILES):
        path = tree / str(number % TREE_FOLDERS) / f"{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        start = chance.randrange(TEXT_BYTES // 2)
        path.write_text(text[start : start + chance.randint(200, 8000)])
        os.utime(path, (LONG_AGO, LONG_AGO))


def _make_repository(repository: Path, tree: Path) -> None:
    shutil.copytree(tree, repository)
    author = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
    for words in ["init"], ["add", "."], [*author, "commit", "--message", "Add the files"]:
        run(["git", *words], cwd=repository, env=ENVIRONMENT)
    (repository / "0/0.txt").write_text("changed\n")
    (repository / "1/new.txt").write_text("untracked\n")


def make_inputs(cache: Cache) -> None:
    if (cache.root / "inputs").exists():
        return
    chance = random.Random("everyday")
    draft = Path(tempfile.mkdtemp(dir=cache.folder("scratch")))
    text = _text(chance)
    (draft / "text").write_text(text)
    (draft / "settings").write_text(text[:300])
    (draft / "unit.c").write_text(_c_unit(chance))
    _write_tree(draft / "tree", text, chance)
    _make_repository(draft / "repository", draft / "tree")
    run(["ffmpeg", "-f", "lavfi", "-i", SCENE, "-frames:v", "10", draft / "clip.y4m"])
    draft.rename(cache.root / "inputs")


def build_change(cache: Cache, name: str) -> None:
    """Its results go if the program has changed."""
    source, program = _sources()[name], cache.folder("bin") / name
    linked = cache.folder("scratch") / name
    compiler = "g++" if source.suffix == ".cpp" else "gcc"
    threads = "-fopenmp" if "#pragma omp" in source.read_text() else "-pthread"
    run([compiler, "-O2", threads, source, "-o", linked])
    if not program.exists() or program.read_bytes() != linked.read_bytes():
        write_whole(program, linked.read_bytes())
        program.chmod(0o755)
        for case in cases(cache):
            if case.workload == name:
                cache.forget(case)
    linked.unlink()

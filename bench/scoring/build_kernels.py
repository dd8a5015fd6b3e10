"""Builds the kernels and their inputs. A case's results go when either of them changes."""

import hashlib
from pathlib import Path

from scoring import debian, inputs
from scoring.cases import Cache, Case, note, run, write_whole
from scoring.kernels import HELD_OUT, KERNELS, Kernel, Library, builds_of

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ROOT / "bench/kernels"
# Valgrind 3.19 cannot read Clang's DWARF 5.
COMMON_FLAGS = ["-gdwarf-4", "-g1", "-DNDEBUG", "-w"]
COMPILERS = {"gcc": ("gcc", "g++"), "clang": ("clang-14", "clang++-14")}


def cases(cache: Cache) -> list[Case]:
    folder = cache.root / "kernels"
    return [
        Case(
            "kernels",
            kernel.name,
            variant,
            (str(folder / kernel.name / variant), str(folder / kernel.name / "inputs")),
            folder / kernel.name / "inputs",
            "measured_pass",
            kernel in HELD_OUT,
        )
        for kernel in KERNELS
        for variant in builds_of(kernel)
    ]


def _compile(cache: Cache, command: list[str], source: Path, cwd: Path) -> Path:
    key = hashlib.sha256(repr((command, source.name)).encode() + source.read_bytes()).hexdigest()
    target = cache.folder("objects") / f"{source.stem}-{key[:16]}.o"
    if not target.exists():
        run([*command, f"-I{ROOT}/src", "-c", source, "-o", target.with_suffix(".new")], cwd=cwd)
        target.with_suffix(".new").replace(target)
    return target


def _library_sources(library: Library, folder: Path) -> list[Path]:
    run(["sh", "-c", library.prepare], cwd=folder)
    sources = sorted({path for pattern in library.sources.split() for path in folder.glob(pattern)})
    if not library.as_one_file:
        return sources
    (folder / "whole.c").write_text("".join(f'#include "{path.name}"\n' for path in sources))
    return [folder / "whole.c"]


def _link(cache: Cache, kernel: Kernel, variant: str) -> bytes:
    family, level, *extensions = variant.split("-")
    compiler = COMPILERS[family][kernel.file.endswith(".cpp")]
    command = [compiler, f"-{level}", *COMMON_FLAGS, *kernel.flags.split()]
    command += [f"-march=x86-64-{extension}" for extension in extensions]
    command += ["-std=c++17"] if kernel.file.endswith(".cpp") else []
    folder, sources = cache.root, [SOURCES / kernel.file]
    if kernel.library:
        folder = debian.source(cache, kernel.library.package)
        sources += _library_sources(kernel.library, folder)
        command += kernel.library.flags.split()
    objects = [_compile(cache, command, source, folder) for source in sources]
    for source in SOURCES / "driver.c", ROOT / "src/host/measure/timer_x86_64.c":
        objects.append(_compile(cache, ["gcc", "-O2", *COMMON_FLAGS], source, folder))
    linked = cache.folder("objects") / f"{kernel.name}-{variant}"
    run([compiler, *objects, "-lm", "-o", linked])
    return linked.read_bytes()


def _update(path: Path, contents: bytes) -> bool:
    if path.exists() and path.read_bytes() == contents:
        return False
    write_whole(path, contents)
    return True


def _make_inputs(cache: Cache, kernel: Kernel) -> None:
    folder = cache.folder("kernels", kernel.name)
    recipe = f"{kernel.calls} of {kernel.make_input.__name__} {kernel.input_size}"
    if (folder / "recipe").exists() and (folder / "recipe").read_text() == recipe:
        return
    maker = inputs.Maker(cache, kernel.name)
    made = [kernel.make_input(maker, kernel.input_size) for _ in range(kernel.calls)]
    write_whole(folder / "inputs", inputs.pack(made))
    for case in cases(cache):
        if case.workload == kernel.name:
            cache.forget(case)
    (folder / "recipe").write_text(recipe)


def build(cache: Cache, case: Case) -> None:
    note(f"building {case.name}")
    kernel = next(kernel for kernel in KERNELS if kernel.name == case.workload)
    _make_inputs(cache, kernel)
    program = Path(case.command[0])
    if _update(program, _link(cache, kernel, case.variant)):
        program.chmod(0o755)
        cache.forget(case)
    run(case.command)

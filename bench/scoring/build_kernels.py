"""Builds the kernels and their inputs."""

import functools
import hashlib
import os
from pathlib import Path

from scoring import debian, inputs, shares
from scoring.cases import Cache, Case, note, run, write_whole
from scoring.kernels import HELD_OUT, KERNELS, Kernel, Library, builds_of

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ROOT / "bench/kernels"
# Valgrind 3.19 cannot read Clang's DWARF 5.
COMMON_FLAGS = ["-gdwarf-4", "-g1", "-DNDEBUG", "-w"]
COMPILERS = {"gcc": ("gcc", "g++"), "clang": ("clang-14", "clang++-14")}
COMPILER_PACKAGES = {"gcc": "gcc", "clang": "clang-14", "rust": "rustc", "go": "golang-go"}
RUST_OPTIONS = {"v3": "target-cpu=x86-64-v3", "checked": "overflow-checks=on"}
GO_OPTIONS: dict[str, list[str]] = {"go-default": [], "go-noinline": ["-gcflags=all=-l"]}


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
        paths = [f"-fmacro-prefix-map={folder}=." for folder in (ROOT, cache.root)]
        run([*command, *paths, "-c", source, "-o", target.with_suffix(".new")], cwd=cwd)
        target.with_suffix(".new").replace(target)
    return target


def _library_sources(library: Library, folder: Path) -> list[Path]:
    run(["sh", "-c", library.prepare], cwd=folder)
    sources = sorted({path for pattern in library.sources.split() for path in folder.glob(pattern)})
    if not library.as_one_file:
        return sources
    (folder / "whole.c").write_text("".join(f'#include "{path.name}"\n' for path in sources))
    return [folder / "whole.c"]


@functools.cache
def driver(cache: Cache) -> Path:
    sources = [
        SOURCES / "driver.c",
        SOURCES / "sampler.c",
        ROOT / "src/host/measure/timer_x86_64.c",
    ]
    options = ["-O2", *COMMON_FLAGS, "-shared", "-fPIC", "-fno-semantic-interposition"]
    options += [f"-I{ROOT}/src", "-Wl,-Bsymbolic,-z,now", f"-Wl,-soname,{shares.DRIVER}"]
    with cache.scratch() as folder:
        run(["gcc", *options, *sources, "-o", folder / shares.DRIVER])
        return (folder / shares.DRIVER).replace(cache.folder("kernels") / shares.DRIVER)


def _rust_archive(kernel: Kernel, variant: str, archive: Path) -> None:
    _, level, *extras = variant.split("-")
    options = [f"opt-level={level[1:]}", "panic=abort", "codegen-units=1"]
    options += [RUST_OPTIONS[extra] for extra in extras]
    # Debian's, even where rustup's comes first.
    command = ["/usr/bin/rustc", "--edition=2021", "--crate-type=staticlib", kernel.file]
    command += [f"-C{option}" for option in options]
    run([*command, "-o", archive], cwd=SOURCES)


def _go_archive(cache: Cache, kernel: Kernel, variant: str, archive: Path) -> None:
    options = ["-trimpath", "-buildmode=c-archive", *GO_OPTIONS[variant]]
    settings = {"GOCACHE": str(cache.folder("go")), "GOAMD64": "v1"}
    settings |= {"GOFLAGS": "", "CGO_ENABLED": "1", "CC": "gcc"}
    command = ["/usr/bin/go", "build", *options, "-o", str(archive), "go/kernel.go", kernel.file]
    run(command, SOURCES, os.environ | settings)


def c_objects(cache: Cache, kernel: Kernel, variant: str) -> list[Path]:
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
    return [_compile(cache, command, source, folder) for source in sources]


def _link(cache: Cache, kernel: Kernel, variant: str) -> bytes:
    family = variant.partition("-")[0]
    with cache.scratch() as folder:
        linker, objects, options = "gcc", [folder / "kernel.a"], ["-Wl,--gc-sections"]
        if family == "rust":
            _rust_archive(kernel, variant, objects[0])
        elif family == "go":
            _go_archive(cache, kernel, variant, objects[0])
        else:
            linker = COMPILERS[family][kernel.file.endswith(".cpp")]
            objects, options = c_objects(cache, kernel, variant), []
        options += ["-lm", "-Wl,-rpath,$ORIGIN/..", "-o", str(folder / variant)]
        run([linker, driver(cache), *objects, *options])
        return (folder / variant).read_bytes()


def _kernel_of(case: Case) -> Kernel:
    return next(kernel for kernel in KERNELS if kernel.name == case.workload)


def made_with(cache: Cache, case: Case) -> str:
    kernel = _kernel_of(case)
    packages = [COMPILER_PACKAGES[case.variant.partition("-")[0]], *kernel.headers.split()]
    versions = [debian.installed_version(package) for package in packages]
    versions += [debian.source_version(cache, kernel.library.package)] if kernel.library else []
    return ", ".join(versions)


def make_inputs(cache: Cache, kernel: Kernel) -> None:
    folder = cache.folder("kernels", kernel.name)
    recipe = f"{kernel.calls} of {kernel.make_input.__name__} {kernel.input_size}"
    if (folder / "recipe").exists() and (folder / "recipe").read_text() == recipe:
        return
    maker = inputs.Maker(cache, kernel.name)
    made = [kernel.make_input(maker, kernel.input_size) for _ in range(kernel.calls)]
    write_whole(folder / "inputs", inputs.pack(made))
    (folder / "recipe").write_text(recipe)


def build(cache: Cache, case: Case) -> None:
    note(f"building {case.name}")
    kernel = _kernel_of(case)
    make_inputs(cache, kernel)
    program = Path(case.command[0])
    write_whole(program, _link(cache, kernel, case.variant))
    program.chmod(0o755)
    run(case.command)

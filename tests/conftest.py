"""Fixtures for the end-to-end tests.

    def test_example(takt, build):
        program = build("hello.c", "-O1", arch="aarch64")  # from tests/programs, cached
        report = takt.estimate(program, "an-argument", cpu="neoverse-n1", by="line")
        assert report["totals"]["instructions"] > 0
        assert takt("report", "missing.profile", status=1).stderr.startswith("takt: ")

$TAKT names the binary under test; the default is build/takt.
"""

import fcntl
import functools
import hashlib
import itertools
import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import hypothesis
import pytest

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ROOT / "tests" / "programs"
TRACERS = ["native", "qemu"]
ARCHITECTURES = ["x86_64", "aarch64"]
# Tests name the CPU, so that their figures hold whichever one is the default.
CPUS = {"x86_64": "skylake", "aarch64": "neoverse-n1"}
# Where the compiler is not ARCH-linux-gnu-gcc.
TRIPLES = {
    "arm": "arm-linux-gnueabihf",
    "i386": "i686-linux-gnu",
    "ppc64le": "powerpc64le-linux-gnu",
}

# A shell's background jobs ignore SIGINT, and those of nohup SIGHUP. takt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)

# Importing readline, as pytest does on Python 3.13, sets COLUMNS behind os.environ's back.
os.environ.pop("COLUMNS", None)
os.unsetenv("COLUMNS")

hypothesis.settings.register_profile("takt", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("takt")


def is_foreign_under_native(item):
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    return parameters.get("tracer") == "native" and parameters.get("arch", "x86_64") != "x86_64"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Leaves out what the native tracer cannot run, and applies the marker `repeats`."""
    items[:] = [item for item in items if not is_foreign_under_native(item)]
    seen = set()
    for item in items:
        repeated = {name for marker in item.iter_markers("repeats") for name in marker.args}
        if repeated and hasattr(item, "callspec") and not item.get_closest_marker("long"):
            others = {k: v for k, v in item.callspec.params.items() if k not in repeated}
            case = (item.path, item.originalname, repr(others))
            if case in seen:
                item.add_marker("long")
            seen.add(case)


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    """An empty cache, so that no test finds or replaces the user's calibration."""
    directory = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(directory))
    return directory


def need_cross_compiler(command):
    if not shutil.which(command):
        pytest.skip(f"{command} is missing: not every release of Debian has it")


def row_totals(report):
    """The totals that rows share out: all but `elapsed`, which only a whole run has."""
    return {metric: total for metric, total in report["totals"].items() if metric != "elapsed"}


class Takt:
    """Runs the binary under test, in a scratch directory unless `cwd` is given."""

    def __init__(self, directory):
        self.path = Path(os.environ.get("TAKT", ROOT / "build" / "takt")).resolve()
        self.directory = directory
        self._numbers = itertools.count()

    def __call__(self, *arguments, status=0, **options):
        """Returns the finished process. Its exit status must be `status`, unless that is None."""
        defaults = {"cwd": self.directory, "text": True, "timeout": 300}
        if "input" not in options:
            defaults["stdin"] = subprocess.DEVNULL
        result = subprocess.run(
            [self.path, *map(str, arguments)],
            capture_output=True,
            check=False,
            **defaults | options,
        )
        assert status is None or result.returncode == status, result.stderr
        return result

    def json(self, command, *arguments, **options):
        """Returns what a command prints under `--format json`."""
        return json.loads(self(command, "--format", "json", *arguments, **options).stdout)

    def record(self, *command, cpu=None, flags=(), **options):
        """Runs `takt run FLAGS -- COMMAND`, and returns the path of a new profile."""
        profile = self.directory / f"{next(self._numbers)}.profile"
        cpu_flags = ["--cpu", cpu] if cpu else []
        self("run", "-o", profile, *cpu_flags, *flags, "--", *command, **options)
        return profile

    def report(self, profile, by="function"):
        return self.json("report", "--by", by, profile)

    def estimate(self, *command, by="function", **options):
        """`record`, then `report`."""
        return self.report(self.record(*command, **options), by)

    def user_cycles(self, *command, **options):
        """The cycles of the program's own code, for tests of the core alone."""
        return self.estimate(*command, **options)["totals"]["user_cycles"]


@pytest.fixture(scope="module")
def takt(tmp_path_factory):
    return Takt(tmp_path_factory.mktemp("takt"))


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    """Where workers share what they compile; runs of one checkout may too, by $TAKT_COMPILED."""
    own = tmp_path_factory.getbasetemp()
    common = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    folder = Path(os.environ.get("TAKT_COMPILED") or common / "compiled")
    folder.mkdir(exist_ok=True)
    return folder


def is_repeatable(command):
    """Whether a compiler reads no test's own files, and writes nothing beside its output."""
    words = " ".join(command).replace(f"{ROOT}/", "").split()
    return not any(re.search(r"(^|[,=@]|^-[IL])/|split-dwarf", word) for word in words)


def compile_once(command, program, compiled):
    """Each caller gets a copy, which it may change."""
    kept = compiled / hashlib.sha256(repr(command).encode()).hexdigest()
    with kept.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if kept.exists():
            shutil.copy(kept, program)
        else:
            subprocess.run([*command, "-o", program], check=True)
            shutil.copy(program, kept)


@pytest.fixture(scope="session")
def build(tmp_path_factory, compiled):
    """Compiles a file of tests/programs (or an absolute path), once per set of flags.

    C and C++ get `-O2 -g` before the flags. Assembly starts at `_start`, with no library.
    """

    @functools.cache
    def compile_program(source, *flags, arch="x86_64"):
        source = PROGRAMS / source
        triple = TRIPLES.get(arch, f"{arch}-linux-gnu")
        compiler = f"{triple}-{'g++' if source.suffix == '.cpp' else 'gcc'}"
        if arch not in ARCHITECTURES:
            need_cross_compiler(compiler)
        assert shutil.which(compiler), f"{compiler} is missing: `make test` installs it"
        defaults = ["-nostdlib", "-static"] if source.suffix in (".s", ".S") else ["-O2", "-g"]
        program = tmp_path_factory.mktemp("program") / source.stem
        command = [compiler, *defaults, str(source), *map(str, flags)]
        if is_repeatable(command):
            compile_once(command, program, compiled)
        else:
            subprocess.run([*command, "-o", program], check=True)
        return program

    return compile_program


@pytest.fixture(scope="session")
def assemble(build, tmp_path_factory):
    """Builds a program that runs the given assembly and then exits, in three more instructions.

    The code starts on a page boundary, and `buffer` is 1 MiB of zeros.
    """
    exits = {
        "x86_64": "mov $60, %eax; mov $0, %edi; syscall",
        "aarch64": "mov x8, 93; mov x0, 0; svc 0",
    }

    def assemble_program(text, arch="x86_64"):
        source = tmp_path_factory.mktemp("assembly") / "program.s"
        source.write_text(f"""
            .comm buffer, 1 << 20, 4096
            .text; .balign 4096; .globl _start; .type _start, %function
            _start: {text}
            {exits[arch]}
            .size _start, . - _start
        """)
        return build(source, arch=arch)

    return assemble_program


@pytest.fixture(params=ARCHITECTURES)
def arch(request):
    """Repeats a test for each architecture."""
    return request.param


@pytest.fixture(params=TRACERS)
def tracer(request, monkeypatch):
    """Repeats a test under each tracer. Other architectures than x86-64 get QEMU, and run once."""
    monkeypatch.setenv("TAKT_TRACER", request.param)
    return request.param


@pytest.fixture
def under_qemu(monkeypatch):
    monkeypatch.setenv("TAKT_TRACER", "qemu")


@pytest.fixture
def cpu(arch):
    return CPUS[arch]

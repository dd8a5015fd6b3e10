"""Modern C++ names, and symbols and debug information that are packed or kept apart."""

import lzma
import shutil
import subprocess

import pytest

from conftest import PROGRAMS, need_cross_compiler

COUNTED = ["--engine", "count"]
# The build needs one of these releases of LLVM; older ones cannot mangle concepts or write zstd.
RELEASES = [22, 21, 20, 19]
EXITS = {
    "x86_64": r'"mov $60, %eax; xor %edi, %edi; syscall"',
    "s390x": r'"lghi %r2, 0; svc 1"',
    "i686": r'"mov $1, %eax; xor %ebx, %ebx; int $0x80"',
}


def llvm(tool):
    found = [name for name in (f"{tool}-{release}" for release in RELEASES) if shutil.which(name)]
    return found[0] if found else pytest.skip(f"{tool} 19 or later is missing")


def sh(directory, command):
    subprocess.run(command, shell=True, check=True, cwd=directory, timeout=60)


def test_constrained_and_long_names(takt, tmp_path):
    sh(tmp_path, f"{llvm('clang++')} -std=c++20 -O1 -static {PROGRAMS}/constrained.cpp -o program")
    nodes = [f"NodeOfAnExpression<{i}>" for i in range(220)]
    names = {
        "by_concept<long>(long)",
        "by_clause<int>(int, Box<Box<int> >*)",
        "Outer<short>::member<long, double>(long, double, short)",
        f"by_length<{', '.join(nodes)} >({'*, '.join(nodes)}*)",
    }
    typed = ["by_concept", "by_clause<int>", "Outer::member", "by_length"]
    flags = [*COUNTED, *(f"--function={name}" for name in typed)]
    report = takt.estimate(tmp_path / "program", flags=flags)
    # A newer libiberty reads some constraints itself, and prints them.
    rows = {row["name"].split(" requires ")[0]: row["instructions"] for row in report["rows"]}
    assert rows == dict.fromkeys(names, 4)


def build_units(directory, compiler, arch="x86_64"):
    """Two units, so that the second's parts of a package lie at offsets other than 0."""
    (directory / "start.c").write_text(f"""
        int main(int, char **);
        static volatile int seen;
        static inline void note(int value) {{ for (int i = 0; i < value; i++) seen += i; }}
        void _start(void) {{ note(main(1, 0) + seen + 3); __asm__ volatile({EXITS[arch]}); }}
    """)
    sh(directory, f"{compiler} -O2 -c start.c {PROGRAMS}/inlined.c")
    sh(directory, f"{arch}-linux-gnu-gcc -nostdlib -static start.o inlined.o -o program")
    return directory / "program"


def inlined(takt, program):
    """Each inlined function that ran, with its place and its instructions; and the warnings."""
    report = takt.estimate(program, by="inline", flags=COUNTED)
    rows = {row["name"]: (row["line"], row["instructions"]) for row in report["rows"]}
    return rows, report["warnings"]


def assert_read_alike(takt, tmp_path, compiler, flags, packing, arch="x86_64"):
    """Packing debug information changes neither the code nor what is said of it."""
    plain, _ = inlined(takt, build_units(tmp_path, compiler, arch))
    assert (plain["note"][0], plain["mix"][0], plain["step"][0]) == (4, 4, 9)
    program = build_units(tmp_path, f"{compiler} {flags}", arch)
    sh(tmp_path, packing)
    assert inlined(takt, program) == (plain, [])


ZSTD = "objcopy --compress-debug-sections=zstd"


@pytest.mark.parametrize(
    "packing",
    [
        f"{ZSTD} program",
        f"{ZSTD} --only-keep-debug program debug && objcopy -S --add-gnu-debuglink=debug program",
    ],
)
def test_zstd(takt, tmp_path, packing):
    assert_read_alike(takt, tmp_path, "gcc -g", "", packing)


@pytest.mark.parametrize(
    ("compiler", "packing"),
    [
        ("gcc -gdwarf-4", "dwp -e program -o program.dwp && rm *.dwo"),
        ("clang -gdwarf-4", "DWP -e program -o program.dwp && rm *.dwo"),
        ("clang -gdwarf-5", f"DWP -e program -o program.dwp && rm *.dwo && {ZSTD} program.dwp"),
        ("gcc -g", f"{ZSTD} inlined.dwo && {ZSTD} program"),
        ("gcc -g -fdebug-prefix-map=$PWD=/gone", "true"),
    ],
)
def test_split_units(takt, tmp_path, compiler, packing):
    packing = packing.replace("DWP", llvm("llvm-dwp"))
    assert_read_alike(takt, tmp_path, compiler, "-gsplit-dwarf", packing)


@pytest.mark.parametrize("arch", ["s390x", "i686"])
def test_packages_of_other_byte_orders_and_sizes(takt, tmp_path, arch):
    need_cross_compiler(f"{arch}-linux-gnu-gcc")
    packing = f"{arch}-linux-gnu-dwp *.dwo -o program.dwp && rm *.dwo"
    compiler = f"{arch}-linux-gnu-gcc -gdwarf-4"
    assert_read_alike(takt, tmp_path, compiler, "-gsplit-dwarf", packing, arch)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("rm inlined.dwo", "inlined.dwo nor"),
        ("cp start.dwo inlined.dwo", "inlined.dwo is from another build"),
        ("DWP start.dwo -o program.dwp && rm *.dwo", "program.dwp lacks a unit"),
        ("mv inlined.dwo program.dwp", "program.dwp has no sound index"),
    ],
)
def test_a_lost_unit_is_named(takt, tmp_path, damage, cause):
    program = build_units(tmp_path, "gcc -gdwarf-4 -gsplit-dwarf")
    sh(tmp_path, damage.replace("DWP", llvm("llvm-dwp")))
    rows, [warning] = inlined(takt, program)
    assert "note" in rows and "mix" not in rows
    assert warning.startswith("program lacks inlined functions: ") and cause in warning


def test_a_damaged_section_is_named(takt, tmp_path):
    program = build_units(tmp_path, "gcc -g")
    sh(tmp_path, f"{ZSTD} program")
    zstd_magic = bytes.fromhex("28b52ffd")
    program.write_bytes(program.read_bytes().replace(zstd_magic, bytes(4)))
    _, [warning] = inlined(takt, program)
    assert warning.startswith("program lacks source lines: cannot unpack .debug_")


@pytest.mark.parametrize("is_whole", [True, False])
def test_symbols_in_gnu_debugdata(takt, tmp_path, is_whole):
    program = build_units(tmp_path, "gcc")
    flags = [*COUNTED, "--function", "walk"]
    unstripped = takt.estimate(program, flags=flags)
    sh(tmp_path, "objcopy --only-keep-debug program symbols")
    packed = lzma.compress((tmp_path / "symbols").read_bytes())
    (tmp_path / "symbols.xz").write_bytes(packed if is_whole else packed[:-40])
    sh(tmp_path, "objcopy -S --add-section .gnu_debugdata=symbols.xz program")
    if is_whole:
        assert takt.estimate(program, flags=flags)["rows"] == unstripped["rows"]
    else:
        assert "cannot unpack .gnu_debugdata" in takt("run", *flags, program, status=125).stderr
        assert "cannot unpack .gnu_debugdata" in takt("run", *COUNTED, program).stderr

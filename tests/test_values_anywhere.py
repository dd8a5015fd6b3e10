"""`run --values` on the other architectures, and under a QEMU that hides its CPU state."""

import subprocess

import pytest

from conftest import PROGRAMS

# The compiler's prefix, then its flags.
TARGETS = {
    "arm": ["arm-linux-gnueabihf", "-marm"],
    "thumb": ["arm-linux-gnueabihf", "-mthumb"],
    "riscv64": ["riscv64-linux-gnu"],
    "mips": ["mips-linux-gnu"],
    "mipsel": ["mipsel-linux-gnu", "-mfp32"],  # where a double takes two registers
    "ppc64le": ["powerpc64le-linux-gnu"],
    "s390x": ["s390x-linux-gnu"],
    "i386": ["i686-linux-gnu", "-msse2", "-mfpmath=sse"],
}


def compile_for(target, directory):
    triple, *flags = TARGETS[target]
    source, program = PROGRAMS / "values_scalar.c", directory / target
    command = [f"{triple}-gcc", "-O2", "-static", *flags, source, "-o", program]
    subprocess.run(command, check=True)
    return program


def results_in(takt, profile, function):
    """What each of the function's instructions gave, in order, as text."""
    lists = {}
    ids = {row["id"] for row in takt.json("values", "--function", function, profile)["rows"]}
    for value in takt.json("values", "--cycles", f"0-{10**9}", profile)["values"]:
        if value["id"] in ids:
            lists.setdefault(value["id"], []).append(value["shown"])
    return list(lists.values())


def check_known_results(takt, profile):
    assert ["42"] * 10 in results_in(takt, profile, "multiply")
    assert [str(i ^ 0x55) for i in range(10)] in results_in(takt, profile, "flip")
    reals = results_in(takt, profile, "reals")
    assert [repr(0.1 * 0.1)] in reals
    assert ["18.0625"] in reals
    assert ["1193047"] in results_in(takt, profile, "bump")
    assert not [text for text in takt.json("values", profile)["warnings"] if "signals" in text]


@pytest.mark.parametrize("target", TARGETS)
def test_known_results(takt, target):
    profile = takt.record(compile_for(target, takt.directory), flags=["--values"])
    check_known_results(takt, profile)

"""The cases of bench/avx512: library code that QEMU cannot run, or runs without SHA."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from scoring import build_kernels, debian
from scoring.cases import Cache, Case, note, run
from scoring.inputs import Maker
from scoring.kernels import EIGEN, Kernel

FOUNDATION = "avx512f avx512vl avx512bw avx512dq avx512cd"
OPENSSL = "/usr/bin/openssl"
DIGESTED_BYTES = 32 << 20

Recipe = Callable[[Maker, int], bytes]


@dataclass(frozen=True)
class Workload:
    kernel: Kernel  # its `headers` is the package that has its code
    libraries: str = ""
    features: str = ""  # of /proc/cpuinfo, beyond FOUNDATION


def _kernel(file: str, package: str, make_input: Recipe, size: int, flags: str = "") -> Kernel:
    name = Path(file).stem
    return Kernel(name, f"avx512/{file}", make_input, size, flags=flags, headers=package)


TUNING = (
    Workload(_kernel("xxh3.c", "libxxhash-dev", Maker.noise, 64 << 10)),
    Workload(_kernel("gemm.cpp", "libeigen3-dev", Maker.floats, 2 * 96 * 96, EIGEN)),
    Workload(_kernel("strings.c", "libc6", Maker.text, 16000)),
    Workload(_kernel("libmvec.c", "libc6", Maker.doubles, 4096), "-lmvec"),
    Workload(
        _kernel("simdjson.cpp", "libsimdjson-dev", Maker.json, 150), "-lsimdjson", "avx512_vbmi2"
    ),
    Workload(_kernel("chacha.c", "libssl-dev", Maker.noise, 48 << 10), "-lcrypto"),
    Workload(_kernel("erasure.c", "libisal-dev", Maker.noise, 10 * 3968), "-lisal"),
)
# Chosen before anything was scored.
HELD_OUT = (
    Workload(_kernel("reductions.cpp", "libeigen3-dev", Maker.floats, 16000, EIGEN)),
    Workload(_kernel("crc.c", "libisal-dev", Maker.noise, 64 << 10), "-lisal", "vpclmulqdq"),
    Workload(_kernel("sleef.c", "libsleef-dev", Maker.floats, 4096), "-lsleef"),
    Workload(_kernel("modexp.c", "libssl-dev", Maker.noise, 6 * 128), "-lcrypto", "avx512ifma"),
)
WORKLOADS = {one.kernel.name: one for one in (*TUNING, *HELD_OUT)}


def cases(cache: Cache) -> list[Case]:
    file = cache.root / "digested"
    found = [
        Case(
            "avx512",
            "sha256",
            "dgst",
            (OPENSSL, "dgst", "-sha256", str(file)),
            file,
            None,
            False,
            True,
        )
    ]
    for name, workload in WORKLOADS.items():
        program, inputs = (cache.root / "kernels" / name / part for part in ("gcc-O2-v4", "inputs"))
        command = (str(program), str(inputs))
        held_out = workload in HELD_OUT
        found.append(
            Case("avx512", name, program.name, command, inputs, "measured_pass", held_out, True)
        )
    return found


def missing_features(case: Case) -> list[str]:
    """Those that the case needs, and the host lacks."""
    workload = WORKLOADS.get(case.workload)
    needed = f"{FOUNDATION} {workload.features}" if workload else "sha_ni"
    present = Path("/proc/cpuinfo").read_text().split()
    return [feature for feature in needed.split() if feature not in present]


def made_with(case: Case) -> str:
    workload = WORKLOADS.get(case.workload)
    packages = ["gcc", workload.kernel.headers] if workload else ["openssl"]
    return ", ".join(map(debian.installed_version, packages))


def build(cache: Cache, case: Case) -> None:
    note(f"building {case.name}")
    if not (workload := WORKLOADS.get(case.workload)):
        case.input.write_bytes(random.Random(0).randbytes(DIGESTED_BYTES))
        return
    kernel = workload.kernel
    build_kernels.make_inputs(cache, kernel)
    compiler = "g++" if kernel.file.endswith(".cpp") else "gcc"
    objects = build_kernels.c_objects(cache, kernel, case.variant)
    options = [*workload.libraries.split(), "-lm", "-Wl,-rpath,$ORIGIN/..", "-o", case.command[0]]
    run([compiler, build_kernels.driver(cache), *objects, *options])
    run(case.command)

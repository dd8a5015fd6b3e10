"""What it takes for threads to take turns under QEMU, on each architecture."""

import shutil
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("under_qemu")

COUNT = ["--engine", "count"]
HANDOFFS = 200  # of hinted_spins.c
LONG = pytest.mark.long


def hand_off(takt, build, arch, way, flags=()):
    program = build("hinted_spins.c", "-static", "-pthread", arch=arch)
    profile = takt.directory / "spins.profile"
    result = takt("run", "-o", profile, *COUNT, *flags, "--", program, way, timeout=60)
    assert result.stdout == f"{HANDOFFS}\n"
    return takt.report(profile)


@pytest.mark.parametrize(
    ("arch", "way"),
    [
        *[("x86_64", way) for way in ("hint", "plain", "bit", "swap")],
        *[("aarch64", way) for way in ("hint", "plain", "bit", "swap", "isb", "exclusive")],
        *[(arch, "hint") for arch in ("riscv64", "arm", "ppc64le")],
    ],
)
def test_a_spin_ends_the_turn(takt, build, arch, way):
    """A whole quantum for each handoff would be over 50 million instructions."""
    report = hand_off(takt, build, arch, way)
    assert report["totals"]["instructions"] < HANDOFFS * 1000


@pytest.mark.parametrize(
    "arch", ["s390x", *(pytest.param(a, marks=LONG) for a in ("i386", "mips"))]
)
def test_a_spin_that_is_not_seen_ends_with_the_quantum(takt, build, arch):
    first, second = (hand_off(takt, build, arch, "plain", ["--hermetic"]) for _ in range(2))
    assert first["totals"] == second["totals"]


@pytest.fixture
def hiding_qemu(tmp_path):
    """As later releases do, it hides the function through which it waits."""
    image = Path(shutil.which("qemu-x86_64")).read_bytes()
    copy = tmp_path / "qemu-x86_64"
    copy.write_bytes(image.replace(b"safe_syscall_base\0", b"safe_syscall_none\0"))
    copy.chmod(0o755)
    return copy


def test_a_qemu_without_the_symbols_lets_threads_run_at_once(takt, build, hiding_qemu):
    flags = ["--hermetic", "--qemu", hiding_qemu]
    report = hand_off(takt, build, "x86_64", "hint", flags)
    assert report["complete"] and not report["deterministic"]
    assert any("take turns" in each and "takt setup" in each for each in report["warnings"])
    alone = takt.estimate(build("hello.c"), flags=[*COUNT, *flags])
    assert alone["deterministic"] and not alone["warnings"]


@pytest.mark.parametrize("flags", [[], ["--hermetic"]])
def test_a_thread_forks_and_execs_while_others_wait_for_their_turns(takt, build, arch, flags):
    program = build("busy_siblings.c", "-static", "-pthread", arch=arch)
    assert takt("run", *COUNT, *flags, "--", program, timeout=60).stdout == "7 1 1 again\n"


@pytest.mark.parametrize("case", ["pool", "spin_lock", "sibling_signals", "timers"])
def test_aarch64_repeats(takt, build, case):
    program = build("turns.c", "-static", "-pthread", arch="aarch64")
    first, second = (takt.estimate(program, case, flags=["--hermetic"]) for _ in range(2))
    assert first["totals"] == second["totals"]


def test_the_counter_follows_the_hermetic_clock(takt, assemble):
    """The program exits with the ticks that 200 instructions took, and a few around them."""
    program = assemble(
        "rdtsc; mov %eax, %ebx; mov $100, %ecx; jmp 1f; 1: dec %ecx; jnz 1b;"
        "rdtsc; sub %ebx, %eax; mov %eax, %edi; mov $60, %eax; syscall"
    )
    assert 200 <= takt("run", "--hermetic", "--", program, status=None).returncode <= 210


def test_openmp_s_counted_spin_ends_the_turn_on_aarch64(takt, build):
    """With one core there is one thread, which never waits."""
    program = build("openmp_sums.c", "-fopenmp", arch="aarch64")
    one, two = (
        takt.estimate(program, flags=[*COUNT, "--hermetic", "--cores", cores])["totals"]
        for cores in (1, 2)
    )
    assert two["instructions"] < 1.1 * one["instructions"]

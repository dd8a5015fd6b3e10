"""Random bytes and clocks are real in `run` and shared in `compare`; `deterministic` follows."""

import json
import time

import pytest

pytestmark = pytest.mark.long

COUNT = ["--engine", "count"]
RANDOM = ["instruction", "auxiliary", "getrandom", "/dev/urandom"]
# Every such CPU has rdrand or rndr, whichever one is modelled.
ANY = ["--guest-cpu", "max"]
OTHERS = ["riscv64", "arm", "i386", "mips", "ppc64le", "s390x"]
PERL = "my %seen = map { $_ => 1 } 1 .. 300; print scalar sort keys %seen"
PYTHON = "import os, time; print({str(n) for n in range(300)}, os.urandom(4), time.time())"


def is_deterministic(takt, *command, flags=()):
    return takt.estimate(*command, flags=flags)["deterministic"]


def words_of_both_sides(takt, command, *flags):
    options = ["--show-output", *COUNT, *ANY, *flags]
    words = takt("compare", *options, command, command).stderr.splitlines()
    words = [int(word) for word in words if word.isdigit()]
    return words[: len(words) // 2], words[len(words) // 2 :]


def test_random_device_differs_from_run_to_run(takt, build):
    program = build("draws_device.cpp")
    assert len({takt("run", *COUNT, "--", program).stdout for _ in range(2)}) == 2
    assert not takt.report("takt.profile")["deterministic"]


@pytest.mark.parametrize("source", RANDOM[:3])
def test_no_two_processes_or_runs_draw_the_same(takt, build, arch, source):
    command = ["run", *COUNT, *ANY, "--", build("takes_input.c", "-static", arch=arch), source]
    words = [word for _ in range(2) for word in takt(*command, "family").stdout.split()]
    assert len(set(words)) == len(words) == 8


@pytest.mark.parametrize("source", RANDOM[:2])
def test_a_hermetic_run_repeats_but_its_processes_differ(takt, build, arch, source):
    command = ["--hermetic", *COUNT, *ANY, "--", build("takes_input.c", "-static", arch=arch)]
    first, second = (takt("run", *command, source, "family").stdout.split() for _ in range(2))
    assert first == second
    assert len(set(first)) == 4


@pytest.mark.parametrize("linking", ["-static", "-pie"])
def test_the_canary_and_malloc_s_key_change_nothing(takt, build, arch, linking):
    program = build("takes_input.c", linking, "-fstack-protector-all", arch=arch)
    first, second = (takt.estimate(program, "nothing") for _ in range(2))
    assert first["deterministic"]
    assert first["totals"] == second["totals"]
    assert not is_deterministic(takt, program, "getrandom", "bare")


@pytest.mark.parametrize("source", [*RANDOM, "clock"])
def test_real_bytes_and_time_are_not_deterministic_until_fixed(takt, build, arch, source):
    program = build("takes_input.c", arch=arch)
    assert not is_deterministic(takt, program, source, flags=ANY)
    assert is_deterministic(takt, program, source, flags=[*ANY, "--hermetic"])


@pytest.mark.parametrize("engine", ["count", "mca"])
def test_an_engine_that_needs_no_addresses_still_sees_at_random(takt, build, arch, engine):
    program = build("takes_input.c", "-static", arch=arch)
    assert is_deterministic(takt, program, "nothing", flags=["--engine", engine])
    assert not is_deterministic(takt, program, "auxiliary", flags=["--engine", engine])


@pytest.mark.parametrize("source", ["pid", "/proc/uptime"])
def test_what_hermetic_cannot_fix_is_never_deterministic(takt, build, tracer, source):
    program, is_fixed = build("takes_input.c"), (tracer, source) == ("native", "pid")
    assert not is_deterministic(takt, program, source, flags=COUNT)
    assert is_deterministic(takt, program, source, flags=[*COUNT, "--hermetic"]) == is_fixed


def test_a_counter_is_not_deterministic(takt, assemble):
    assert is_deterministic(takt, assemble("nop"))
    assert not is_deterministic(takt, assemble("rdtsc"))
    assert not is_deterministic(takt, assemble("mrs x1, cntvct_el0", arch="aarch64"))


@pytest.mark.parametrize("target", OTHERS)
def test_other_architectures_tell_too(takt, build, target):
    program = build("takes_input.c", arch=target)
    assert is_deterministic(takt, program, "nothing")
    assert not is_deterministic(takt, program, "auxiliary")
    for source in ("getrandom", "/dev/urandom", "clock", "pid", "/proc/uptime"):
        assert not is_deterministic(takt, program, source, flags=COUNT), source


@pytest.mark.parametrize(("source", "expected"), [("nothing", True), ("clock", False)])
def test_a_replay_is_as_deterministic_as_its_run(takt, build, source, expected):
    program = build("takes_input.c", "-static")
    takt.record(program, source, flags=["--save-trace", f"{source}.trace"])
    takt("run", "--trace", f"{source}.trace", "-o", "replayed.profile")
    assert takt.report("replayed.profile")["deterministic"] == expected


@pytest.mark.parametrize("source", RANDOM)
def test_compare_shares_one_fresh_seed(takt, build, arch, source):
    command = f"{build('takes_input.c', '-static', arch=arch)} {source} family"
    old, new = words_of_both_sides(takt, command)
    assert old == new
    assert len({*old, *words_of_both_sides(takt, command)[0]}) == 8


@pytest.mark.parametrize(
    ("source", "now"), [("clock", time.time_ns), ("uptime", time.monotonic_ns)]
)
def test_compare_shares_a_clock_that_starts_at_the_real_time(takt, build, arch, source, now):
    command = f"{build('takes_input.c', '-static', arch=arch)} {source}"
    before = now()
    old, new = words_of_both_sides(takt, command)
    assert old == new
    assert before < old[0] < now()


def test_a_hermetic_comparison_keeps_the_fixed_seed(takt, build):
    program = build("takes_input.c", "-static")
    alone = int(takt("run", "--hermetic", *COUNT, "--", program, "getrandom").stdout)
    assert words_of_both_sides(takt, f"{program} getrandom", "--hermetic") == ([alone], [alone])


@pytest.mark.parametrize(
    "command",
    [
        pytest.param(f"perl -e '{PERL}'", id="perl"),
        pytest.param(f"/usr/bin/python3 -S -c '{PYTHON}'", id="python", marks=pytest.mark.long),
    ],
)
def test_an_interpreter_with_random_hashes_equals_itself(takt, tmp_path, command):
    diff = json.loads(takt("compare", "--format=json", "-o", tmp_path, command, command).stdout)
    old, new = (takt.report(tmp_path / f"{side}.profile") for side in (1, 2))
    assert old["totals"] == new["totals"], diff
    assert not old["deterministic"]  # the next comparison has another seed
    assert diff["warnings"] == []


@pytest.mark.parametrize(("source", "is_named"), [("pid", True), ("getrandom", False)])
def test_compare_names_what_it_could_not_share(takt, build, source, is_named):
    command = f"{build('takes_input.c', '-static')} {source}"
    diff = json.loads(takt("compare", "--format=json", *COUNT, command, f"{command} bare").stdout)
    noise = [warning for warning in diff["warnings"] if "nondeterministic" in warning]
    assert ["process ID" in warning for warning in noise] == [True] * is_named

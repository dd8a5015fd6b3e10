"""`time` and `elapsed`: what they count, how they are judged, and what leads across CPUs."""

import functools
import re

import pytest

from conftest import ROOT
from loops import loop_program, validated
from suites import Project

FIXTURES = ROOT / "tests" / "fixtures"
MILLISECOND = 1_000_000


@pytest.fixture(scope="module")
def naps(takt, build):
    @functools.cache
    def record(way, milliseconds, *flags):
        program = build("naps.c", "-static", "-pthread")
        return takt.record(program, way, milliseconds, cpu="skylake", flags=["--hermetic", *flags])

    return record


@pytest.fixture(scope="module")
def loop(takt):
    return loop_program(takt.directory / "loop", {"f": 30000, "g": 700})


def reasons(diff):
    return [limit["reason"] for limit in diff["limits"]]


@pytest.mark.parametrize("by", ["function", "line", "object", "thread", "inline", "instruction"])
def test_time_is_cycles_at_the_clock_and_adds_up(takt, naps, by):
    report = validated(takt.report(naps("sleep", 0, "--clock", "2.7"), by), "report")
    assert report["totals"]["time"] == round(report["totals"]["cycles"] / 2.7)
    assert sum(row["time"] for row in report["rows"]) == report["totals"]["time"]
    assert not any("elapsed" in row for row in report["rows"])
    if by != "inline":
        assert all(abs(row["time"] - row["cycles"] / 2.7) <= 1 for row in report["rows"])


@pytest.mark.parametrize(("way", "count"), [("sleep", 1), ("poll", 1), ("exec", 2)])
def test_elapsed_adds_what_was_asked_for_and_not_what_the_host_took(takt, naps, way, count):
    report = takt.report(naps(way, 20))
    assert report["waited"] == count * 20 * MILLISECOND
    assert report["totals"]["elapsed"] == report["totals"]["time"] + report["waited"]


@pytest.mark.parametrize(("function", "waited"), [("work", 0), ("nap", 20 * MILLISECOND)])
def test_elapsed_is_the_selections(takt, naps, function, waited):
    totals = takt.report(naps("sleep", 20, "--function", function))["totals"]
    assert totals["elapsed"] == totals["time"] + waited


def test_a_sleep_exceeds_a_limit_on_elapsed_alone(takt, naps):
    limits = ["--limit=cycles=50%", "--limit=time=50%", "--limit=elapsed=50%"]
    diff = takt.json("diff", *limits, naps("sleep", 0), naps("sleep", 20), status=3)
    assert [limit["outcome"] for limit in diff["limits"]] == ["passed", "passed", "exceeded"]


@pytest.mark.parametrize("way", ["sleep", "thread"])
def test_a_verdict_on_cycles_says_when_waits_grew(takt, naps, way):
    sides = naps(way, 0), naps(way, 20)
    for form in ("text", "markdown"):
        text = takt("diff", "--limit=cycles=90%", "--format", form, *sides).stdout
        sleeps = r"but sleeps or waits 20\\?\.0 ms longer"
        said = sleeps if way == "sleep" else r"\w+ \S+ times as much elapsed time"
        assert re.search(f"cycles on skylake, {said}", text)
    warnings = takt.json("diff", *sides)["warnings"]
    assert any("waits grew from 0 ms to 20 ms" in warning for warning in warnings)
    assert "waits" not in takt("diff", *reversed(sides)).stdout


@pytest.mark.parametrize("way", ["thread", "fork"])
def test_another_threads_sleep_exceeds_it_too(takt, naps, way):
    limits = ["--limit=elapsed=50%", "--limit=time=50%"]
    diff = takt.json("diff", *limits, naps(way, 0), naps(way, 20), status=3)
    assert [limit["outcome"] for limit in diff["limits"]] == ["exceeded", "passed"]
    assert diff["new"]["elapsed"] - diff["base"]["elapsed"] == pytest.approx(20e6, rel=0.02)


def test_a_function_has_time_but_no_elapsed_time(takt, naps):
    sides = naps("sleep", 0), naps("sleep", 0)
    diff = takt.json("diff", "--limit=elapsed@work=5%", "--limit=time@work=0%", *sides, status=1)
    assert reasons(diff) == ["only a whole run has elapsed", None]
    work = next(row["new"] for row in diff["rows"] if row["name"] == "work")
    assert diff["limits"][1]["new"] == int(work["cycles"] / diff["runs"]["new"]["clock_ghz"] + 0.5)


def test_the_summary_reads_like_perf_stat(takt, build):
    program = build("naps.c", "-static", "-pthread")
    summary = takt("run", "--cpu", "skylake", "--", program, "sleep", 20).stderr
    totals = takt.json("report")["totals"]
    for title, metric in {
        "user": "user_cycles",
        "kernel": "kernel_cycles",
        "mispredicts": "mispredicts",
        "L1D misses": "l1d_misses",
        "last-level cache misses": "llc_misses",
        "page faults": "page_faults",
    }.items():
        assert re.search(rf"^ +{title} +{totals[metric]:,}$", summary, re.M)
    assert re.search(r"elapsed, with sleeps +20\.\d ms", summary)
    assert "not modelled" not in summary
    assert "elapsed" not in takt("run", "--", program, "sleep", 0).stderr


def test_another_clock_changes_time_and_leads_with_it(takt, naps):
    sides = naps("sleep", 0, "--clock", "2.7"), naps("sleep", 0, "--clock", "1.8")
    result = takt("diff", "--limit=cycles=0%", "--limit=time=49%", *sides, status=3)
    assert result.stdout.startswith("new takes 50.0% more time on skylake\n")
    assert "the clocks differ (2.7 and 1.8 GHz)" in result.stdout
    assert "the limit cycles=0% is kept" in result.stdout


def test_fewer_cycles_at_a_slower_clock_are_not_called_faster(takt):
    # Both are long enough to outweigh what the two kernels take for an exit.
    longer = loop_program(takt.directory / "longer", {"f": 600_000, "g": 700})
    shorter = loop_program(takt.directory / "shorter", {"f": 400_000, "g": 700})
    base = takt.record(longer, cpu="skylake", flags=["--clock", "4"])
    new = takt.record(shorter, cpu="znver3", flags=["--clock", "1"])
    diff = validated(takt.json("diff", base, new), "diff")
    assert diff["ratio"]["cycles"] < 1 < diff["ratio"]["time"]
    assert diff["metric"] == "time"
    moves = [abs(row["new"]["time"] - row["base"]["time"]) for row in diff["rows"]]
    assert moves == sorted(moves, reverse=True)
    assert sum(diff["cycles_by_cause"].values()) == diff["new"]["cycles"] - diff["base"]["cycles"]
    assert re.match(r"new takes \S+ (more|times as much) time", takt("diff", base, new).stdout)


def test_compare_takes_a_cpu_for_each_command(takt, loop):
    arm = loop_program(takt.directory / "arm", {"f": 30000}, arch="aarch64")
    limits = ["--limit=time=900%", "--limit=cycles=900%"]
    diff = takt.json("compare", "--cpu=skylake,neoverse-n1", *limits, loop, arm, status=1)
    runs = [(run["cpu"], run["arch"]) for run in diff["runs"].values()]
    assert runs == [("skylake", "x86_64"), ("neoverse-n1", "aarch64")]
    assert diff["metric"] == "time"
    assert reasons(diff) == [None, "the CPUs differ, so their cycles do not compare"]
    message = takt("compare", "--cpu=skylake,znver3", loop, loop, loop, status=2).stderr
    assert "2 CPUs for 3 commands" in message


@pytest.fixture(scope="module")
def replayed(takt):
    """A trace of version 1 has no system calls."""
    profile = takt.directory / "replayed.profile"
    takt("run", "--cpu", "skylake", "-o", profile, "--trace", FIXTURES / "v1.trace", status=None)
    return profile


def test_profiles_without_the_kernel_are_gated_on_cycles(takt, replayed):
    diff = takt.json("diff", "--limit=cycles=0%", "--limit=time=0%", replayed, replayed)
    totals = diff["new"]
    assert totals["user_cycles"] == totals["cycles"] > totals["time"] > 0
    unknown = [totals[name] for name in ("kernel_cycles", "page_faults", "elapsed")]
    assert {*unknown, diff["runs"]["new"]["stalls"]["kernel"]} == {None}
    diff = takt.json(
        "diff", "--limit=page_faults=0%", "--limit=elapsed=0%", replayed, replayed, status=1
    )
    assert all("leaves out the kernel" in reason for reason in reasons(diff))


def test_a_mixed_pair_compares_user_cycles_alone(takt, replayed):
    status = takt.report(replayed)["exit_status"]
    program = loop_program(takt.directory / "alike", {"f": 100}, status=status)
    sides = replayed, takt.record(program, cpu="skylake", status=status)
    limits = [f"--limit={name}=1e9%" for name in ("cycles", "time", "elapsed", "user_cycles")]
    diff = validated(takt.json("diff", *limits, *sides, status=1), "diff")
    assert reasons(diff) == ["only the new profile includes the kernel"] * 3 + [None]
    assert (diff["ratio"]["cycles"], diff["ratio"]["time"]) == (None, None)
    result = takt("diff", *limits, *sides, status=1)
    assert re.match(r"new takes .* user cycles on skylake \(but see the warnings\)", result.stdout)
    assert "record the base profile again" in result.stderr


def test_a_suite_is_gated_on_elapsed_time(takt, build, tmp_path):
    project = Project(takt, tmp_path, build("naps.c", "-static", "-pthread"))
    project.write({"name": "job", "command": ["./job", "sleep", "0"]})
    project.run("-o", "base")
    project.write({"name": "job", "command": ["./job", "sleep", "20"]})
    (row,) = project.run("--baseline=base", "--limit=elapsed=50%", status=3)["rows"]
    assert row["new"]["elapsed"] == row["new"]["time"] + 20 * MILLISECOND
    assert row["ratio"]["time"] < 1.5 < row["ratio"]["elapsed"]
    assert "waits grew" in row["warnings"]


def test_sampled_time_has_the_interval_of_cycles(takt):
    sampled = FIXTURES / "v2-sampled.profile"
    high = takt.json("diff", sampled, sampled)["cycles_ratio_interval"]["high"]
    limits = [f"--limit=time={share * 100 * (high - 1)}%" for share in (0.8, 1.2)]
    diff = takt.json("diff", *limits, sampled, sampled)
    assert [limit["sampling_doubt"] for limit in diff["limits"]] == ["straddled", None]

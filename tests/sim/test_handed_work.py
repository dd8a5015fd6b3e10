"""A selection or a region includes the work that it hands to threads, or else is not judged."""

import os
import shutil
import subprocess

import pytest

from conftest import PROGRAMS
from loops import validated


def record(takt, *command, flags=()):
    return takt.record(*command, cpu="skylake", flags=["--hermetic", *flags])


def instructions(report, name):
    return next(row["instructions"] for row in report["rows"] if row["name"] == name)


@pytest.fixture(scope="module")
def teamwork(build):
    return build("teamwork.c", "-static", "-pthread")


@pytest.fixture(scope="module")
def unit(takt, teamwork):
    return instructions(takt.report(record(takt, teamwork, "work", 1)), "work")


@pytest.fixture(scope="module", params=["libgomp", "libomp"])
def regions(request, build, tmp_path_factory):
    if request.param == "libgomp":
        return build("parallel_regions.c", "-fopenmp")
    program = tmp_path_factory.mktemp("libomp") / "parallel_regions"
    command = ["clang", "-O2", "-fopenmp", PROGRAMS / "parallel_regions.c", "-o", program]
    if not shutil.which("clang") or subprocess.run(command, check=False).returncode:
        pytest.skip("it needs clang and libomp")
    return program


@pytest.mark.parametrize(
    "flags",
    [["--function=selected"], ["--region=marked"], ["--function=selected", "--engine=count"]],
)
def test_threads_that_it_starts_are_included_and_theirs(takt, teamwork, unit, flags):
    profile = record(takt, teamwork, "nested", flags=flags)
    assert instructions(takt.report(profile), "work") == pytest.approx(3 * unit, abs=50)
    takt("diff", "--limit=instructions=1%", profile, profile)


@pytest.mark.parametrize(("way", "units"), [("busy", 1), ("ticker", 8)])
def test_a_background_thread_is_left_out_and_casts_no_doubt(takt, teamwork, unit, way, units):
    profile = record(takt, teamwork, way, flags=["--function=selected"])
    assert instructions(takt.report(profile), "work") == units * unit
    takt("diff", "--limit=cycles=1%", "--limit=elapsed=1%", profile, profile)


def test_work_for_a_general_pool_is_not_judged(takt, teamwork):
    profile = record(takt, teamwork, "pool", flags=["--function=selected"])
    report = validated(takt.report(profile), "report")
    assert report["selection"]["doubted"]
    assert report["totals"]["elapsed"] is None
    assert "cannot tell whose work" in takt("report", profile).stdout
    takt("diff", "--limit=cycles=1%", profile, profile, status=1)


@pytest.mark.parametrize(("way", "units", "status"), [("nested", 3, 0), ("pool", 1, 1)])
def test_the_same_holds_for_a_region_of_a_whole_run(takt, teamwork, unit, way, units, status):
    profile = record(takt, teamwork, way)
    report = takt.report(profile, "region")
    assert instructions(report, "marked") == pytest.approx(units * unit, rel=0.02)
    assert report["doubted_regions"] == ["marked"] * status
    takt("diff", "--limit=cycles@marked=1%", profile, profile, status=status)
    takt("diff", "--limit=cycles=1%", profile, profile)


@pytest.mark.parametrize("flag", ["--function=kernel", "--region=marked"])
def test_openmp_workers_count_for_the_region_that_they_serve(takt, regions, flag):
    steps = 3 * (2 + 4 + 8) + 4
    step = instructions(takt.report(record(takt, regions)), "step") / steps
    profile = record(takt, regions, flags=[flag])
    report = takt.report(profile)
    assert instructions(report, "step") == 3 * 4 * step
    assert not any("before" in row["name"] or "after" in row["name"] for row in report["rows"])
    # Each of the two threads has 6 steps of 20,000 multiplications.
    saved = (report["totals"]["time"] - report["totals"]["elapsed"]) * report["clock_ghz"]
    assert saved > 0.7 * 6 * 20000 * 3
    takt("diff", "--limit=cycles=1%", profile, profile)


def test_tasks_for_anothers_team_are_not_judged(takt, regions):
    profile = record(takt, regions, flags=["--function=make_tasks"])
    takt("diff", "--limit=cycles=1%", profile, profile, status=1)


@pytest.mark.long
@pytest.mark.parametrize(("function", "status"), [("main.main", 1), ("main.countedSpin", 0)])
def test_goroutines_are_not_judged_for_the_function_that_starts_them(
    takt, compiled, tmp_path, function, status
):
    if not shutil.which("go"):
        pytest.skip("it needs go")
    environment = os.environ | {"GOCACHE": str(compiled / "go"), "CGO_ENABLED": "0"}
    command = ["go", "build", "-o", tmp_path / "program", PROGRAMS / "goroutines.go"]
    subprocess.run(command, env=environment, check=True)
    profile = record(takt, tmp_path / "program", flags=["--engine=count", f"--function={function}"])
    takt("diff", "--limit=instructions=1%", profile, profile, status=status)

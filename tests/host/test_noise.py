"""`measure --noise`. Only what holds on any machine, however busy, is asserted."""

import csv
import json
import os
import platform
import pty
import signal
import subprocess
from pathlib import Path

import jsonschema
import pytest

from conftest import ROOT

IS_X86 = platform.machine() == "x86_64"
METHODS = ["none", "cpuid", "paoloni", "lfence"] if IS_X86 else ["none", "isb"]
SMALL = ["--noise", "--ensembles", 20, "--samples", 30]


def names(causes):
    return [cause["name"] for cause in causes]


@pytest.fixture(scope="module")
def result(takt):
    return takt.json("measure", *SMALL)


def test_json_follows_its_schema(result):
    jsonschema.validate(result, json.loads((ROOT / "schemas/noise.schema.json").read_text()))
    assert (result["ensembles"], result["samples"], result["complete"]) == (20, 30, True)
    assert [row["method"] for row in result["rows"]] == METHODS


def test_the_top_level_describes_the_recommended_method(result):
    assert result["method"] == ("paoloni" if IS_X86 else "isb")
    row = result["rows"][METHODS.index(result["method"])]
    for field in ("min", "variance_of_minima", "mean_variance"):
        assert result[field] == row[field]
    assert sum(entry["count"] for entry in result["distribution"]) == 20 * 30
    assert result["distribution"][0]["ticks"] == pytest.approx(result["min"], rel=0.004)


def test_variances_are_bounded_by_the_ranges(result):
    """Popoviciu's inequality: a variance is at most a quarter of the range squared."""
    for row in result["rows"]:
        assert row["variance_of_minima"] <= (row["highest_min"] - row["min"]) ** 2 / 4 * 1.001
        assert row["mean_variance"] <= row["max_deviation"] ** 2 / 4 * 1.001
        assert row["spurious_minima"] < 20


def test_each_cause_is_judged_once(result):
    judged = names(result["causes"] + result["not_found"])
    assert len(judged) == len(set(judged)) == (8 if IS_X86 else 7)


@pytest.mark.skipif(not IS_X86, reason="only x86-64 has CPUID")
def test_the_hypervisor_is_reported_as_the_kernel_does(result):
    (cause,) = (c for c in result["causes"] + result["not_found"] if c["name"] == "hypervisor")
    has_flag = "hypervisor" in Path("/proc/cpuinfo").read_text().split()
    assert ("reports a hypervisor" in cause["evidence"]) == has_flag


@pytest.fixture
def one_cpu():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(allowed)])
    yield
    os.sched_setaffinity(0, allowed)


@pytest.mark.usefixtures("one_cpu")
def test_a_competitor_on_the_only_cpu_preempts_and_nothing_migrates(takt):
    with subprocess.Popen(["sh", "-c", "while :; do :; done"]) as competitor:
        try:
            shared = takt.json("measure", "--noise", "--samples", 2)
        finally:
            competitor.kill()
    assert shared["ensembles"] == 1000
    assert "preemption" in names(shared["causes"])
    assert "migration" in names(shared["not_found"])


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_text_has_statistics_a_drawing_and_causes(takt, form):
    printed = takt("measure", *SMALL, "--format", form).stdout
    for part in ["variance of variances", "|#", "Causes found", "but not found", *METHODS]:
        assert part in printed
    assert "\033" not in printed


def test_csv_has_a_row_for_each_method(takt):
    printed = takt("measure", "--noise", "--ensembles", 1, "--samples", 1, "--format", "csv")
    rows = list(csv.DictReader(printed.stdout.splitlines()))
    assert [row["method"] for row in rows] == METHODS
    assert {float(row["mean_variance"]) for row in rows} == {0}
    assert printed.stderr == ""


@pytest.mark.parametrize("option", ["--samples", "--ensembles"])
@pytest.mark.parametrize("value", ["0", "-1", "1e5", "", "99999999999"])
def test_a_bad_size_is_refused(takt, option, value):
    assert option in takt("measure", "--noise", option, value, status=2).stderr


@pytest.mark.parametrize("on_terminal", [False, True])
def test_a_long_run_is_announced_and_keeps_its_ensembles_when_interrupted(takt, on_terminal):
    reader, writer = pty.openpty() if on_terminal else os.pipe()
    size = ["--ensembles", "1000000", "--samples", "200"]
    command = [takt.path, "measure", "--noise", *size, "--format", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=writer) as process:
        os.close(writer)
        try:
            said = b""
            while (b" left" if on_terminal else b"\n") not in said:
                more = os.read(reader, 4096)
                assert more, said
                said += more
            process.send_signal(signal.SIGINT)
            partial = json.loads(process.communicate(timeout=60)[0])
            said += os.read(reader, 4096)
        finally:
            process.kill()
            os.close(reader)
    assert said.startswith(b"takt: this will take about ")
    assert (b"\033" in said) == on_terminal
    assert process.returncode == 1
    assert not partial["complete"]
    total = sum(entry["count"] for entry in partial["distribution"])
    assert total == 200 * partial["ensembles"]

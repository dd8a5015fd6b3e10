"""`--sample` and `--no-warming`, against exact runs of the same program."""

import json
import sqlite3
from pathlib import Path

import jsonschema
import pytest

from conftest import row_totals

SCHEMAS = Path(__file__).parents[2] / "schemas"
COUNTS = ("instructions", "uops", "branches", "loads", "stores", "syscalls")
ROUNDS = 700  # about 70 M instructions


def validate(document, name):
    jsonschema.validate(document, json.loads((SCHEMAS / f"{name}.schema.json").read_text()))


def row(report, name):
    return next(row for row in report["rows"] if row["name"] == name)


def assert_rows_add_up(report):
    for metric, total in row_totals(report).items():
        assert sum(row[metric] for row in report["rows"]) == total, metric


@pytest.fixture(scope="module")
def program(build):
    return build("sampled.c", "-pthread", "-static")


@pytest.fixture(scope="module")
def sampled(takt, program):
    return takt.record(program, "phases", ROUNDS, flags=["--sample"], env={})


def test_a_short_run_is_exact(takt, program):
    report = takt.estimate(program, "phases", 5, flags=["--sample"])
    assert report["sampling"] is None
    assert report == takt.estimate(program, "phases", 5)


@pytest.mark.long
def test_counts_are_exact_and_estimates_near(takt, program, sampled):
    report, exact = takt.report(sampled), takt.estimate(program, "phases", ROUNDS, env={})
    for metric in COUNTS:
        assert report["totals"][metric] == exact["totals"][metric], metric
    for metric, tolerance in (("cycles", 0.01), ("mispredicts", 0.03), ("l1d_misses", 0.03)):
        assert report["totals"][metric] == pytest.approx(exact["totals"][metric], rel=tolerance)
    sampling = report["sampling"]
    assert sampling["cycles_low"] <= exact["totals"]["cycles"] <= sampling["cycles_high"]
    assert sampling["cycles_high"] < 1.02 * sampling["cycles_low"]
    assert sampling["timed_instructions"] < 0.6 * exact["totals"]["instructions"]


def test_a_chain_of_multiplies_takes_its_latency(takt, sampled):
    cycles = row(takt.report(sampled), "multiply")["cycles"]
    assert cycles == pytest.approx(ROUNDS * 5000 * 8 * 3, rel=0.005)


@pytest.mark.parametrize("by", ["function", "instruction", "thread"])
def test_rows_add_up(takt, sampled, by):
    report = takt.report(sampled, by)
    validate(report | {"rows": report["rows"][:3]}, "report")
    assert_rows_add_up(report)
    assert sum(report["stalls"].values()) == report["totals"]["cycles"]
    assert sum(report["stall_detail"]["memory"].values()) == report["stalls"]["memory"]


def test_the_call_graph_agrees_with_the_rows(takt, sampled):
    nodes = sqlite3.connect(sampled).execute("SELECT calls, cycles FROM call_nodes").fetchall()
    report = takt.report(sampled)
    assert sum(cycles for _, cycles in nodes) == report["totals"]["cycles"]
    leaves = sorted(cycles for calls, cycles in nodes if calls == ROUNDS)
    expected = sorted(row(report, name)["cycles"] for name in ("gamble", "multiply"))
    assert leaves == pytest.approx(expected, rel=0.01)


def test_the_text_gives_the_interval(takt, sampled):
    assert "95% confidence" in takt("report", sampled).stdout


@pytest.mark.long
def test_each_thread_is_sampled_by_its_own_trace(takt, program, sampled):
    report = takt.estimate(program, "threads", ROUNDS, by="thread", flags=["--sample"])
    assert_rows_add_up(report)
    alone = takt.report(sampled)
    assert report["sampling"]["windows"] == 2 * alone["sampling"]["windows"]
    # A thread's share comes from its own thirty windows, whichever phases they fell in.
    for thread in report["rows"]:
        for metric, tolerance in (("cycles", 0.06), ("mispredicts", 0.15)):
            assert thread[metric] == pytest.approx(alone["totals"][metric], rel=tolerance)


@pytest.mark.long
@pytest.mark.usefixtures("tracer")
def test_string_instructions_are_scaled_by_their_rounds(takt, program):
    report = takt.estimate(program, "string", 120, flags=["--sample"])
    exact = takt.estimate(program, "string", 120)
    assert report["sampling"]["windows"] > 1
    assert row(report, "main")["cycles"] == pytest.approx(row(exact, "main")["cycles"], rel=0.1)


@pytest.mark.long
@pytest.mark.parametrize("variables", [40, 95])
def test_a_string_instruction_that_windows_barely_saw_is_not_free(takt, program, variables):
    # The environment's size shifts the windows: none sees the instruction, or just one does.
    env = {f"X{i}": "1" for i in range(variables)}
    report = takt.estimate(program, "string", 45, flags=["--sample"], env=env)
    exact = takt.estimate(program, "string", 45, env=env)
    assert 1 / 3 < row(report, "main")["cycles"] / row(exact, "main")["cycles"] < 3
    sampling = report["sampling"]
    assert sampling["cycles_low"] <= exact["totals"]["cycles"] <= sampling["cycles_high"]
    assert sampling["cycles_high"] - sampling["cycles_low"] > row(exact, "main")["cycles"] / 2


@pytest.mark.parametrize(
    ("limit", "doubt"),
    [
        ("cycles=0%", "straddled"),
        ("cycles=5%", None),
        ("instructions=0%", None),
        ("cycles@gamble=5%", "no_interval"),
    ],
)
def test_diff_carries_the_interval(takt, sampled, limit, doubt):
    diff = takt.json("diff", "--limit", limit, sampled, sampled)
    validate(diff, "diff")
    assert diff["limits"][0]["sampling_doubt"] == doubt
    margin = diff["runs"]["base"]["sampling"]["cycles_high"] / diff["base"]["cycles"] - 1
    assert diff["cycles_ratio_interval"]["high"] - 1 == pytest.approx(margin * 2**0.5)
    text = takt("diff", "--limit", limit, sampled, sampled).stdout
    assert ("within the confidence interval" in text) == (doubt == "straddled")


@pytest.mark.parametrize("gap", [100, 2000])
def test_a_selection_costs_what_it_does_in_the_whole(takt, program, gap):
    """Short visits with short gaps, and long ones with gaps that only warm."""
    whole = row(takt.estimate(program, "gaps", gap), "multiply")
    totals = takt.estimate(program, "gaps", gap, flags=["--function", "multiply"])["totals"]
    assert totals["instructions"] == whole["instructions"]
    # The first visit follows untimed code, which is worth some tens of cycles.
    assert totals["cycles"] == pytest.approx(whole["cycles"], rel=0.002, abs=100)


def test_without_warming_the_selection_starts_cold(takt, build):
    """main() has just written the 64 lines that chase() reads."""
    command = (build("pointer_chase.c"), 4, "random")
    warm = takt.record(*command, flags=["--function", "chase"])
    cold = takt.record(*command, flags=["--function", "chase", "--no-warming"])
    report = takt.report(cold)
    assert report["totals"]["l1d_misses"] >= 64
    assert report["totals"]["instructions"] == takt.report(warm)["totals"]["instructions"]
    assert any("starts cold" in warning for warning in report["warnings"])
    refusal = takt("diff", "--limit", "cycles=50%", warm, cold, status=None)
    assert refusal.returncode != 0
    assert "cannot be judged" in refusal.stdout


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--sample", "--engine", "count"], "fast engine"),
        (["--sample", "--values"], "--values"),
        (["--no-warming"], "--function"),
    ],
)
def test_options_that_cannot_apply_are_refused(takt, program, flags, cause):
    result = takt("run", *flags, "--", program, status=None)
    assert result.returncode != 0
    assert cause in result.stderr

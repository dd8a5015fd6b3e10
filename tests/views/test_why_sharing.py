"""`why` names the cache lines that threads fight over."""

import functools
import shutil
import sqlite3

import pytest

from conftest import CPUS, PROGRAMS, ROOT
from loops import validated

ROUNDS = 20000
SOURCE = (PROGRAMS / "shared_lines.c").read_text().splitlines()
UP, DOWN = (
    next(number for number, line in enumerate(SOURCE, 1) if f"/* {mark} */" in line)
    for mark in ("up", "down")
)


@pytest.fixture(scope="module")
def record(takt, build):
    @functools.cache
    def record_program(place, *flags, arch="x86_64"):
        program = build("shared_lines.c", "-pthread", arch=arch)
        return takt.record(program, place, cpu=CPUS[arch], flags=["--hermetic", *flags])

    return record_program


def sharing(takt, profile, *flags):
    return validated(takt.json("why", *flags, profile), "why")["sharing"]


def atomics(line):
    accesses = (access for access in line["accesses"] if access["atomics"] > ROUNDS / 2)
    return sorted(accesses, key=lambda access: access["thread"])


def test_two_counters_in_a_line_are_shared_falsely(takt, record):
    profile = record("beside")
    (line,) = sharing(takt, profile)
    assert (line["kind"], line["memory"], line["lines"], line["threads"]) == (
        "false",
        "static",
        1,
        2,
    )
    keys = ("thread", "function", "line", "variable", "variable_offset", "offset", "bytes")
    assert [tuple(access[key] for key in keys) for access in atomics(line)] == [
        (0, "count_up", UP, "counters", 64, 0, 8),
        (1, "count_down", DOWN, "counters", 72, 8, 8),
    ]
    report = takt.report(profile)
    assert line["misses"] == pytest.approx(report["totals"]["coherence_misses"], rel=0.05)
    assert 0.1 * report["totals"]["cycles"] < line["cycles"] <= report["stalls"]["memory"]
    text = takt("why", profile).stdout
    assert "false sharing of the cache line at counters+64" in text.splitlines()[0]
    assert f"count_down at shared_lines.c:{DOWN}" in text


def test_one_counter_is_shared_truly(takt, record, arch):
    (line,) = sharing(takt, record("same", arch=arch))
    assert line["kind"] == "true"
    assert "padding cannot help" in line["remedy"]
    assert {(one["variable"], one["variable_offset"]) for one in line["accesses"]} == {
        ("counters", 64)
    }


def test_plain_stores_are_found_though_only_the_store_buffer_waits(takt, record):
    (line,) = sharing(takt, record("plain"))
    assert (line["kind"], line["accesses"][0]["variable"]) == ("false", "counters")
    assert line["share"] > 0.05


def test_a_mutex_is_shared_truly_though_some_of_it_is_only_read(takt, record):
    line = sharing(takt, record("mutex"))[0]
    assert (line["kind"], line["accesses"][0]["variable"]) == ("true", "mutex")


def test_padded_counters_are_not_named(takt, record):
    assert sharing(takt, record("padded")) == []
    assert "sharing" not in takt("why", record("padded")).stdout


@pytest.mark.parametrize("memory", ["heap", "stack"])
def test_a_line_without_a_symbol_has_its_kind_of_memory(takt, record, memory):
    (line,) = sharing(takt, record(memory))
    assert (line["kind"], line["memory"]) == ("false", memory)
    assert [(one["variable"], one["offset"]) for one in atomics(line)] == [(None, 0), (None, 8)]
    assert line["address"] in line["explanation"]


def test_both_variables_are_named_and_stay_text(takt, record):
    (line,) = sharing(takt, record("two"))
    assert [access["variable"] for access in atomics(line)] == ["hits", "<b>misses|"]
    assert "<b>misses|" not in takt("why", "--format", "markdown", record("two")).stdout


def test_the_lines_of_an_array_are_one_finding(takt, record):
    (line,) = sharing(takt, record("array"))
    assert line["kind"] == "false"
    assert 1 < line["lines"] <= 256 * 8 // 64
    assert {access["variable"] for access in line["accesses"]} == {"cells"}


def test_the_other_party_is_named_though_it_is_not_selected(takt, record):
    (line,) = sharing(takt, record("beside", "--function", "count_down"))
    assert [(one["function"], one["id"] is None) for one in atomics(line)] == [
        ("count_up", True),
        ("count_down", False),
    ]


def test_a_function_keeps_the_lines_that_it_uses(takt, record):
    assert len(sharing(takt, record("beside"), "--function", "count_up")) == 1
    assert sharing(takt, record("beside"), "--function", "_start") == []


def test_run_and_diff_point_to_it(takt, build, record):
    program = build("shared_lines.c", "-pthread")
    for place, is_shared in ("beside", True), ("padded", False):
        summary = takt("run", "--cpu", "skylake", "--", program, place).stderr
        assert ("threads fight over" in summary) == is_shared
    assert "coherence_misses" in takt("diff", record("beside"), record("padded")).stdout
    assert "coherence_misses" not in takt("diff", record("beside"), record("beside")).stdout


def test_an_older_profile_has_none(takt):
    assert sharing(takt, ROOT / "tests/fixtures/v2.profile") is None


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE contended_lines SET misses = 0",
        "UPDATE contended_accesses SET object = 99",
        "UPDATE contended_accesses SET rank = 2",
        "DELETE FROM contended_accesses",
    ],
)
def test_a_damaged_table_is_refused(takt, record, tmp_path, change):
    copy = shutil.copy(record("beside"), tmp_path)
    database = sqlite3.connect(copy, isolation_level=None)
    database.execute(change)
    database.close()
    assert "contended_" in takt("why", copy, status=1).stderr

"""Commands that are given the name of a function that the compiler inlined everywhere."""

import pytest

from conftest import PROGRAMS
from loops import validated

SOURCE = (PROGRAMS / "inlined_loops.c").read_text().splitlines()


def line_of(marker):
    return next(number for number, line in enumerate(SOURCE, 1) if f"/* {marker} */" in line)


@pytest.fixture(scope="module")
def profile(takt, build):
    program = build("inlined_loops.c", "-static", "-fno-unroll-loops")
    return takt.record(program, cpu="skylake", flags=["--values"])


def loops_of(takt, profile, name):
    return validated(takt.json("why", "--function", name, profile), "why")["rows"]


def test_why_finds_each_copy_of_an_inlined_loop(takt, profile):
    loops = loops_of(takt, profile, "power")
    assert [(loop["function"], loop["inlined"], loop["rounds"]) for loop in loops] == [
        ("main", "power", 15000),
        ("main", "power", 10000),
    ]
    text = takt("why", "--function", "power", profile).stdout
    for call in ("first", "second"):
        assert f" in power, inlined at line {line_of(call)} of main\n" in text


def test_a_loop_around_inlined_code_keeps_its_own_lines(takt, profile):
    [loop] = loops_of(takt, profile, "blend")
    assert (loop["inlined"], loop["rounds"]) == (None, 5000)
    assert (loop["line"], loop["last_line"]) == (line_of("own"), line_of("own") + 1)


@pytest.mark.parametrize("show", ["both", "source"])
def test_annotate_leaves_out_the_rest_of_the_caller(takt, profile, show):
    text = takt("annotate", "--function", "blend", "--show", show, profile).stdout
    assert "x * 77777" in text
    assert "in power" not in text


def test_annotate_keeps_the_whole_caller_in_json(takt, profile):
    [inlined, whole] = (takt.json("annotate", "--function", f, profile) for f in ("blend", "main"))
    assert inlined["functions"] == whole["functions"]


def test_values_are_those_of_the_inlined_copies(takt, profile):
    rows = takt.json("values", "--function", "blend", profile)["rows"]
    assert {row["executions"] for row in rows} == {5000}
    assert {SOURCE[row["line"] - 1].strip() for row in rows} == {"return x * 77777 ^ x >> 7;"}


def test_calls_names_the_function_that_holds_it(takt, profile):
    message = takt("calls", "--function", "power", profile, status=1).stderr
    assert "power ran only inlined" in message
    assert "name main" in message

"""The call graph, on a program whose calls are known from its source."""

import contextlib
import csv
import io
import sqlite3

import pytest

from conftest import CPUS
from loops import validated


@pytest.fixture(scope="module")
def program(build):
    return build("calls.cpp", "-pthread")


@pytest.fixture(scope="module", params=list(CPUS))
def profile(request, takt, build, program):
    arch = request.param
    built = program if arch == "x86_64" else build("calls.cpp", "-pthread", arch=arch)
    return takt.record(built, cpu=CPUS[arch])


def functions(takt, profile):
    return {row["name"]: row for row in takt.json("calls", profile)["rows"]}


def neighbours(takt, profile, name, relation):
    rows = takt.json("calls", "--function", name, profile)["rows"]
    return {row["name"]: row["calls"] for row in rows if row["relation"] == relation}


def query(profile, sql):
    with contextlib.closing(sqlite3.connect(f"file:{profile}?mode=ro", uri=True)) as database:
        return database.execute(sql).fetchall()


def test_calls_are_counted_however_functions_are_left(takt, profile):
    assert neighbours(takt, profile, "spin", "caller") == {
        "recurse": 10,
        "leaper": 3,
        "catcher": 3,
        "signalled": 3,
        "worker": 1,
        "main": 1,
    }
    for name in ["leaper", "catcher", "signalled"]:
        assert neighbours(takt, profile, name, "caller")["main"] == 3
    assert neighbours(takt, profile, "varied", "caller") == {"main": 200}
    assert neighbours(takt, profile, "handler", "callee") == {}


def test_recursion_counts_nothing_twice(takt, profile):
    rows = functions(takt, profile)
    both = rows["ping"]["self"]["instructions"] + rows["pong"]["self"]["instructions"]
    assert rows["ping"]["inclusive"]["instructions"] == both
    assert neighbours(takt, profile, "ping", "caller") == {"main": 1, "pong": 300}
    assert neighbours(takt, profile, "recurse", "caller") == {"main": 1, "recurse": 9}
    assert rows["leap"]["calls"] == 18


def test_tail_calls_belong_to_their_caller(takt, profile):
    rows = functions(takt, profile)
    both = rows["tick"]["self"]["instructions"] + rows["tock"]["self"]["instructions"]
    assert rows["tick"]["inclusive"]["instructions"] == both
    assert neighbours(takt, profile, "tick", "caller") == {"main": 1, "tock": 1000}
    assert neighbours(takt, profile, "tock", "caller") == {"tick": 1000}


def test_a_stub_gives_way_to_its_target(takt, profile):
    callees = neighbours(takt, profile, "library", "callee")
    assert callees["getppid@plt"] == callees["getppid"] == 5


def test_the_tree_agrees_with_the_functions(takt, profile):
    totals = validated(takt.json("calls", profile), "calls")["totals"]
    assert query(profile, "SELECT sum(instructions), sum(cycles) FROM call_nodes") == [
        (totals["instructions"], totals["cycles"])
    ]
    rows = functions(takt, profile)
    for name in ["spin", "varied", "ping", "tick", "leap", "main"]:
        [(instructions, cycles, nodes)] = query(
            profile,
            f"""SELECT sum(n.instructions), sum(n.cycles), count(*) FROM call_nodes n
                JOIN call_functions c ON c.id = n.function JOIN functions f USING (object, address)
                WHERE symbol = '{name}'""",
        )
        assert instructions == rows[name]["self"]["instructions"]
        assert cycles == pytest.approx(rows[name]["self"]["cycles"], abs=7 + nodes)


def test_spans_nest(profile):
    spans = query(profile, "SELECT thread, depth, start, start + cycles FROM call_spans")
    assert {thread for thread, *_ in spans} == {1, 2}
    open_spans = []
    for _, depth, start, end in spans:
        del open_spans[depth:]
        assert len(open_spans) == depth
        assert not depth or open_spans[-1][0] <= start <= end <= open_spans[-1][1]
        open_spans.append((start, end))


def test_signals_may_come_anywhere(takt, program):
    profile = takt.record(program, "interrupted", flags=["--engine", "count"])
    rows = functions(takt, profile)
    assert rows["handler"]["calls"] >= 60
    assert rows["handler"]["inclusive"] == rows["handler"]["self"]
    assert rows["handler"]["inclusive"]["cycles"] is None
    assert list(neighbours(takt, profile, "leaf", "caller")) == ["interrupted"]
    assert rows["interrupted"]["calls"] == 1


def test_a_capped_tree_keeps_exact_totals(takt, program):
    profile = takt.record(program, "branch")
    [(nodes, cut)] = query(profile, "SELECT count(*), sum(is_cut) FROM call_nodes")
    assert cut > 0
    assert nodes < 60_000  # of 131,000 paths
    assert query(profile, "SELECT count(*) <= 16384 FROM call_spans") == [(1,)]
    assert query(profile, "SELECT shortest_span > 0 FROM call_limits") == [(1,)]
    rows = functions(takt, profile)
    assert rows["branch"]["inclusive"]["instructions"] == sum(
        rows[name]["self"]["instructions"] for name in ["branch", "left", "right"]
    )
    assert neighbours(takt, profile, "left", "caller") == {"branch": 2**15 - 1}


def test_variation_finds_the_slow_call(takt, program):
    profile = takt.record(program, cpu="skylake", flags=["--function", "varied"])
    [row] = validated(takt.json("calls", profile), "calls")["rows"]
    spread = row["variation"]
    assert (row["calls"], spread["slowest_call"], spread["exact"]) == (200, 137, False)
    # A multiplication takes 3 cycles.
    for key, rounds in [("min", 300), ("median", 300), ("p99", 3000), ("max", 20000)]:
        assert spread[key] == pytest.approx(3 * rounds, abs=120)
    assert "not a worst-case bound" in takt("calls", profile).stdout
    [line] = csv.DictReader(io.StringIO(takt("calls", "--format", "csv", profile).stdout))
    assert int(line["variation.max"]) == spread["max"]


def test_a_watched_run_times_calls_alike(takt, build):
    # Loading libraries takes so long that a plain run stops timing what is outside the selection.
    program = build("calls.cpp", "-pthread", "-static")

    def rows(*flags):
        profile = takt.record(program, "branch", flags=["--function", "right", *flags])
        return takt.json("calls", profile)["rows"]

    plain = rows()
    assert plain[0]["variation"]["max"] > plain[0]["variation"]["min"]
    assert rows("--values") == plain


def test_only_main_passes_over_libraries(takt, program):
    profile = takt.record(program, flags=["--only-main"])
    assert neighbours(takt, profile, "compare", "caller") == {"main": 1}


@pytest.mark.long
def test_mca_cycles_are_said_to_be_shared_out(takt, assemble):
    program = assemble("""call f; call f; jmp 1f
        .type f, %function; f: imul %eax, %eax; ret; .size f, . - f; 1:""")
    document = takt.json("calls", takt.record(program, flags=["--engine", "mca"]))
    assert document["apportioned"]
    assert document["rows"][0]["inclusive"]["cycles"] == document["totals"]["cycles"] > 0


def test_calls_change_no_estimate_and_can_be_left_out(takt, build):
    hello = build("hello.c")
    with_calls, without = takt.record(hello), takt.record(hello, flags=["--no-calls"])
    assert takt.report(with_calls)["rows"] == takt.report(without)["rows"]
    assert "holds no calls" in takt("calls", without, status=1).stderr
    assert "did you mean main?" in takt("calls", "--function", "mainn", with_calls, status=1).stderr

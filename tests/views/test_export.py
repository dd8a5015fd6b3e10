"""`takt export`, read back by callgrind_annotate and pprof."""

import collections
import itertools
import json
import os
import pty
import random
import re
import shutil
import subprocess

import jsonschema
import pytest

from conftest import CPUS, PROGRAMS, ROOT

FORMATS = ["callgrind", "pprof", "folded", "trace"]
SOURCE = PROGRAMS / "export_stacks.c"
CALL_LINE = SOURCE.read_text().split("the call in heavy")[0].count("\n") + 1
# Calls are timed to whole cycles, and so is each instruction's cost.
ROUNDING = {"instructions": 0, "cycles": 5}


def export(takt, profile, form):
    path = takt.directory / f"{profile.stem}.{form}"
    takt("export", "--to", form, "-o", path, profile)
    return path


def read_with(*command):
    """Neither reader's exit status shows bad input, so any complaint fails the test."""
    result = subprocess.run(command, capture_output=True, check=True, cwd="/")
    assert re.sub(rb"tagfocus:Interpreted .* as range.*\n", b"", result.stderr) == b""
    return result.stdout.decode()


def callgrind(path, event, *flags):
    """Returns the stated total, and the cost of each function."""
    options = [f"--show={event}", f"--sort={event}", "--threshold=100", "--show-percs=no"]
    text = read_with("callgrind_annotate", *options, "--auto=no", *flags, path)
    total = re.search(r"^ *([\d,]+) +PROGRAM TOTALS", text, re.M)[1]
    costs = collections.Counter()
    for cost, name in re.findall(r"^ *([\d,]+)  [^:\n]*:(.*?)(?: \[.*\])?$", text, re.M):
        costs[name] += int(cost.replace(",", ""))
    return int(total.replace(",", "")), +costs


def pprof(path, *flags):
    return read_with("go", "tool", "pprof", "-nodefraction=0", *flags, path)


def pprof_top(path, metric, *flags):
    """Returns the stated total, and the own and inclusive costs of each function."""
    text = pprof(path, "-top", f"-sample_index={metric}", *flags)
    rows = re.findall(r"^ *(\d+) +\S+% +\S+% +(\d+) +\S+%  (.*)$", text, re.M)
    own = {name: int(cost) for cost, _, name in rows if int(cost)}
    inclusive = {name: int(cost) for _, cost, name in rows}
    return int(re.search(r"of (\d+) total", text)[1]), own, inclusive


def folded(path):
    stacks = collections.Counter()
    for line in path.read_text().splitlines():
        frames, cost = line.rsplit(" ", 1)
        stacks[tuple(frames.split(";"))] += int(cost)
    return stacks


def trace(path):
    document = json.loads(path.read_text())
    return document, [event for event in document["traceEvents"] if event["ph"] == "X"]


def own_costs(report, metric):
    costs = collections.Counter()
    for row in report["rows"]:
        costs[row["name"]] += row[metric]
    return +costs


def inclusive_costs(report, metric):
    """These follow from own costs, as only `leaf` has two callers and only under main."""
    own = own_costs(report, metric)
    return {
        "main": sum(own[name] for name in ("main", "light", "heavy", "leaf", "descend")),
        "leaf": own["leaf"],
        "descend": own["descend"],
    }


@pytest.fixture(scope="module", params=["x86_64 fast", "aarch64 fast", "x86_64 count"])
def run(request, takt, build):
    """A profile, its report, and the metric that leads it."""
    arch, engine = request.param.split()
    program = build(SOURCE.name, "-static", arch=arch)
    profile = takt.record(program, cpu=CPUS[arch], flags=["--engine", engine])
    return profile, takt.report(profile), "cycles" if engine == "fast" else "instructions"


@pytest.fixture(scope="module")
def profile(takt, build):
    return takt.record(build(SOURCE.name, "-static", arch="x86_64"), cpu=CPUS["x86_64"])


def test_callgrind_annotate_shows_the_profiles_costs(takt, run):
    profile, report, lead = run
    path = export(takt, profile, "callgrind")
    for metric in {lead, "instructions"}:
        assert callgrind(path, metric) == (report["totals"][metric], own_costs(report, metric))
        _, inclusive = callgrind(path, metric, "--inclusive=yes")
        for name, cost in inclusive_costs(report, metric).items():
            assert abs(inclusive[name] - cost) <= ROUNDING[metric]


def test_callgrind_has_stalls_misses_and_call_sites(takt, profile):
    report = takt.report(profile)
    path = export(takt, profile, "callgrind")
    assert callgrind(path, "mispredicts")[1] == own_costs(report, "mispredicts")
    assert callgrind(path, "stall_memory")[1].total() == report["stalls"]["memory"]
    events = re.search(r"^events: (.*)", path.read_text(), re.M)[1].split()
    assert len(events) <= 13, "some versions of KCachegrind load no more"
    listing = read_with("callgrind_annotate", "--auto=no", "--show=cycles", path, SOURCE)
    assert re.search(r"the call in heavy.*\n.*=> .*:leaf \(3x\)", listing)


def test_callgrind_has_each_instruction_with_its_line(takt, profile):
    rows = takt.report(profile, "instruction")["rows"]
    text = re.sub(r"calls=.*\n.*\n", "", export(takt, profile, "callgrind").read_text())
    found = re.findall(r"^(0x\w+) (\d+) \d+ (\d+)", text, re.M)
    assert sorted(found) == sorted(
        (row["address"], str(row["line"] or 0), str(row["instructions"])) for row in rows
    )


def test_pprof_shows_the_profiles_costs(takt, run):
    profile, report, lead = run
    path = export(takt, profile, "pprof")
    assert f"Type: {lead}" in pprof(path, "-top")
    for metric in {lead, "instructions"}:
        total, own, inclusive = pprof_top(path, metric, "-noinlines")
        assert (total, own) == (report["totals"][metric], own_costs(report, metric))
        assert inclusive_costs(report, metric).items() <= inclusive.items()


def test_pprof_has_inlined_functions_and_call_sites(takt, profile):
    path = export(takt, profile, "pprof")
    # `stir` is a load, a multiply, an add and a store, 1000 times.
    assert pprof_top(path, "instructions")[1]["stir (inline)"] == 4000
    _, own, inclusive = pprof_top(path, "instructions", "-focus=^heavy$", "-lines")
    stirred = sum(cost for name, cost in own.items() if name.startswith("stir "))
    assert stirred == pytest.approx(3600, rel=0.01)
    assert inclusive[f"heavy {SOURCE}:{CALL_LINE}"] > stirred


def test_folded_stacks_add_up(takt, run):
    profile, report, lead = run
    stacks = folded(export(takt, profile, "folded"))
    leaves = collections.Counter()
    for frames, cost in stacks.items():
        leaves[frames[-1]] += cost
    assert leaves == own_costs(report, lead)
    under = {frames[-3:]: cost for frames, cost in stacks.items() if frames[-1] == "leaf"}
    assert set(under) == {("main", "light", "leaf"), ("main", "heavy", "leaf")}
    assert under["main", "heavy", "leaf"] > 3 * under["main", "light", "leaf"]


def test_trace_nests_and_covers_the_run(takt, run):
    profile, report, lead = run
    document, events = trace(export(takt, profile, "trace"))
    schema = json.loads((ROOT / "schemas" / "trace.schema.json").read_text())
    jsonschema.validate(document, schema)
    facts = document["otherData"]
    assert facts["totals"] == report["totals"]
    assert facts["layout"] == ("timeline" if lead == "cycles" else "totals")

    ends, outermost = [], 0
    for event in events:
        start, length = round(event["ts"] * 1000), round(event["dur"] * 1000)
        assert abs(length - event["args"][lead] / facts["per_nanosecond"]) <= 1
        while ends and ends[-1] < start + length:
            assert ends.pop() <= start, "calls overlap"
        outermost += 0 if ends else event["args"][lead]
        ends.append(start + length)
    assert outermost == report["totals"][lead]
    [main] = [event for event in events if event["name"] == "main"]
    assert abs(main["args"][lead] - inclusive_costs(report, lead)["main"]) <= ROUNDING[lead]
    if lead == "cycles":
        order = [event["name"] for event in events if event["name"] in ("light", "heavy", "leaf")]
        assert order == ["light", "leaf", "heavy", "leaf", "leaf", "leaf"]


def test_threads_stay_apart(takt, build):
    profile = takt.record(build("spin_threads.c", "-pthread", "-static"), 2, "in-turn")
    threads = {row["name"]: row["instructions"] for row in takt.report(profile, "thread")["rows"]}
    _, events = trace(export(takt, profile, "trace"))
    assert {event["tid"] for event in events} == set(range(1, len(threads) + 1))
    path = export(takt, profile, "pprof")
    for choice, numbers in {"2": [2], "1:2": [1, 2], "^1$": [1]}.items():
        _, own, _ = pprof_top(path, "instructions", f"-tagfocus=thread={choice}")
        assert sum(own.values()) == sum(threads[f"thread {number}"] for number in numbers)


def test_a_selection_is_stated_and_adds_up(takt, build):
    profile = takt.record(build(SOURCE.name), flags=["--function", "heavy"])
    cycles = takt.report(profile)["totals"]["cycles"]
    path = export(takt, profile, "callgrind")
    assert "cover only heavy" in path.read_text()
    assert callgrind(path, "cycles", "--inclusive=yes")[1]["heavy"] == cycles
    assert pprof_top(export(takt, profile, "pprof"), "cycles")[2]["heavy"] == cycles
    assert folded(export(takt, profile, "folded")).total() == cycles


def test_deep_mutual_recursion_under_an_engine_that_times_no_calls(takt, build, tmp_path):
    source = tmp_path / "deep.c"
    source.write_text("""
        int odd(int n);
        int even(int n) { return n ? odd(n - 1) : 1; }
        int odd(int n) { return n ? even(n - 1) : 0; }
        int main(void) { return even(1001); }
    """)
    profile = takt.record(build(source, "-O0", "-static"), flags=["--engine", "mca"])
    report = takt.report(profile)
    warnings = takt("export", "--to", "folded", profile).stderr
    assert "times no calls" in warnings
    assert "capped" in warnings
    stacks = folded(export(takt, profile, "folded"))
    assert any("[callers left out]" in frames for frames in stacks)
    assert stacks.total() == report["totals"]["cycles"]
    _, own, inclusive = pprof_top(export(takt, profile, "pprof"), "cycles", "-noinlines")
    assert own == own_costs(report, "cycles")
    assert "[callers left out]" in inclusive

    own = own_costs(report, "instructions")
    _, inclusive = callgrind(export(takt, profile, "callgrind"), "instructions", "--inclusive=yes")
    assert inclusive["even"] == own["even"] + own["odd"]
    assert inclusive["odd"] == inclusive["even"] - own["even"] // 501


def test_an_incomplete_profile_says_so_in_every_format(takt, build):
    profile = takt.record(build("endings.c", "-static"), "abort", status=134)
    assert not takt.report(profile)["complete"]
    assert "incomplete" in takt("export", "--to", "folded", profile).stderr
    assert "Warning: the profile is incomplete" in export(takt, profile, "callgrind").read_text()
    assert "incomplete" in pprof(export(takt, profile, "pprof"), "-comments")
    assert {frames[0] for frames in folded(export(takt, profile, "folded"))} == {"[incomplete]"}
    document, _ = trace(export(takt, profile, "trace"))
    assert document["otherData"]["complete"] is False
    assert document["traceEvents"][0]["args"]["name"].startswith("[incomplete]")


def test_a_stored_profile_without_calls_exports_flat(takt):
    profile = ROOT / "tests" / "fixtures" / "v1.profile"
    cycles = takt.report(profile)["totals"]["cycles"]
    assert "holds no calls" in takt("export", "--to", "folded", profile).stderr
    assert callgrind(export(takt, profile, "callgrind"), "cycles")[1].total() == cycles
    assert pprof_top(export(takt, profile, "pprof"), "cycles")[0] == cycles
    assert folded(export(takt, profile, "folded")).total() == cycles
    _, events = trace(export(takt, profile, "trace"))
    assert sum(event["args"]["cycles"] for event in events) == cycles


@pytest.mark.long
def test_huge_folded_stacks_are_merged_and_still_add_up(takt, build, tmp_path):
    # 1,000 stacks under a name of 100 KB would take 100 MB.
    source = tmp_path / "wide.c"
    source.write_text(f"""
        volatile int sink;
        {"".join(f"__attribute__((noipa)) void f{n}(void) {{ sink = 0; }}" for n in range(1000))}
        __attribute__((noipa)) void busy(void) {{ for (sink = 0; sink < 999; sink++); }}
        __attribute__((noipa)) void {"w" * 100000}(void) {{
            {"".join(f"f{n}();" for n in range(1000))} busy(); sink = 0;
        }}
        int main(void) {{ {"w" * 100000}(); return 0; }}
    """)
    profile = takt.record(build(source, "-O0", "-g0"), flags=["--engine", "count"])
    path = tmp_path / "stacks"
    assert "[small calls]" in takt("export", "--to", "folded", "-o", path, profile).stderr
    stacks = folded(path)
    assert stacks.total() == takt.report(profile)["totals"]["instructions"]
    callees = {frames[-1] for frames in stacks if "w" * 100000 in frames[:-1]}
    assert callees == {"busy", "[small calls]"}


# Each name, and how it is shown.
NAMES = {
    b"</script><b>": "</script><b>",
    b"say \"a\" 'b' \\": "say \"a\" 'b' \\",
    b"one;two three": "one;two three",
    b"line\nfn=(1)\r\n0x1 1 999": "line\\x0afn=(1)\\x0d\\x0a0x1 1 999",
    b"=1+1": "=1+1",
    b"(1)": "(1)",
    b"(2) other": "(2) other",
    b"\x1b[31mred\x07": "\\x1b[31mred\\x07",
    b"caf\xe9": "caf\ufffd",
    b"# %s%n 12": "# %s%n 12",
}


def random_names(count):
    chooser = random.Random(5)
    pieces = list(NAMES.items())
    for number in range(count):
        raw, shown = zip(*chooser.choices(pieces, k=3), strict=True)
        yield b"".join(raw) + b"_%d" % number, "".join(shown) + f"_{number}"


def test_awkward_names_stay_text(takt, build, tmp_path):
    names = dict(itertools.chain(NAMES.items(), random_names(20)))
    directory = tmp_path / os.fsdecode(b'(1) < ="a;b"\n\x1b[0m\xe9')
    directory.mkdir()
    # Function N runs N + 2 instructions, and calls nothing.
    (directory / "names.c").write_text(
        "volatile int sink;\n"
        + "".join(
            f"__attribute__((noipa)) void f{n}(void) {{ {'sink = 0;' * (n + 1)} }}\n"
            for n in range(len(names))
        )
        + f"int main(void) {{ {''.join(f'f{n}();' for n in range(len(names)))} return 0; }}\n"
    )
    program = directory / "=names"
    renames = [b"--redefine-sym=f%d=%s" % pair for pair in enumerate(names)]
    built = build(directory / "names.c", "-fcf-protection=none")
    subprocess.run(["x86_64-linux-gnu-objcopy", *renames, built, program], check=True)
    profile = takt.record(program, "\n\x1b", flags=["--engine", "count", "--function", "main"])
    expected = {shown: n + 2 for n, shown in enumerate(names.values())}
    expected["main"] = own_costs(takt.report(profile), "instructions")["main"]
    paths = {form: export(takt, profile, form) for form in FORMATS}
    texts = [paths[form].read_bytes().decode() for form in ("callgrind", "folded", "trace")]
    texts.append(pprof(paths["pprof"], "-raw"))
    assert not any(re.search(r"[\x00-\x09\x0b-\x1f]", text) for text in texts)
    for text in texts[0], texts[3]:
        assert '(1) < ="a;b"\\x0a\\x1b[0m\ufffd/names.c' in text

    assert callgrind(paths["callgrind"], "instructions")[1] == expected
    assert pprof_top(paths["pprof"], "instructions")[1] == expected
    _, events = trace(paths["trace"])
    costs = {event["name"]: event["args"]["instructions"] for event in events}
    assert costs == expected | {"main": sum(expected.values())}
    stacks = folded(paths["folded"])
    assert not any(re.search(r"^#| [\d.]*$", frames[-1]) for frames in stacks)
    assert {
        re.sub(r"\\x(3b|20|23)", lambda match: chr(int(match[1], 16)), frames[-1]): cost
        for frames, cost in stacks.items()
    } == expected


@pytest.mark.parametrize("form", FORMATS)
def test_stdout_gets_the_same_bytes(takt, profile, form):
    printed = takt("export", "--to", form.upper(), profile, text=False).stdout
    assert printed == export(takt, profile, form).read_bytes()


def test_binary_is_not_sent_to_a_terminal(takt, profile):
    controller, terminal = pty.openpty()
    command = [takt.path, "export", "--to", "pprof", profile]
    result = subprocess.run(command, stdout=terminal, stderr=subprocess.PIPE, check=False)
    os.close(terminal)
    os.close(controller)
    assert result.returncode == 2
    assert b"-o " in result.stderr


def test_a_failure_loses_nothing(takt, profile, tmp_path):
    kept, damaged = tmp_path / "kept", tmp_path / "damaged"
    damaged.write_bytes(profile.read_bytes()[:5000])
    shutil.copy(profile, kept)
    forced = ["--force", "-o", kept]
    assert "damaged" in takt("export", "--to", "folded", *forced, damaged, status=1).stderr
    assert "itself" in takt("export", "--to", "folded", *forced, kept, status=2).stderr
    assert "itself" in takt("export", "--to", "html", "-o", kept, kept, profile, status=2).stderr
    lost = tmp_path / "no" / "file"
    assert "cannot write" in takt("export", "--to", "trace", "-o", lost, profile, status=1).stderr
    assert kept.read_bytes() == profile.read_bytes()
    assert set(tmp_path.iterdir()) == {kept, damaged}


def test_usage_errors_say_what_is_wanted(takt, profile):
    assert "--to" in takt("export", profile, status=2).stderr
    assert "callgrind" in takt("export", "--to", "svg", profile, status=2).stderr
    assert "html" in takt("export", "--to", "pprof", profile, profile, status=2).stderr

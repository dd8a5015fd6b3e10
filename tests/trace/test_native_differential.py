"""Random programs, run on the host, under the native tracer and under QEMU."""

import re
import subprocess

import pytest

import random_programs
from executions import disassemble, needs_host, read_executions, touched

pytestmark = needs_host(*random_programs.FEATURES)


def seeds(quick, long):
    return [pytest.param(n, marks=[pytest.mark.long] * (n >= quick)) for n in range(long)]


@pytest.fixture
def random_program(build, tmp_path):
    def make(seed, pieces):
        source = tmp_path / "random.s"
        source.write_text(random_programs.program(seed, pieces, is_writable=seed % 2))
        return build(source, "-Wa,--no-warn", "-Wl,--no-warn-rwx-segments")

    return make


def agree(text, kind, *executions):
    """Whether an instruction's loads, or its stores, differ only in form."""
    ours, theirs = (getattr(execution, kind) for execution in executions)
    own, other = touched(ours), touched(theirs)
    if re.search("rep.* (movs|stos)", text):
        return set(ours) <= set(theirs) and ours[:1] + ours[-1:] == theirs[:1] + theirs[-1:]
    if re.search("xsave|xrstor", text):
        # QEMU's xsave reads the header.
        return other <= own if ("save" in text) == (kind == "stores") else not own
    if "maskmov" in text:
        # QEMU loads every lane, and stores those that are on.
        span = set(range(min(other), max(other) + 1)) if other else set()
        return own <= span if kind == "loads" else own == span
    return own == other


@pytest.mark.parametrize("seed", seeds(2, 24))
def test_results_and_traces_agree(takt, random_program, tmp_path, seed):
    program = random_program(seed, 600)
    expected = subprocess.run([program], capture_output=True, check=True).stdout
    assert len(expected) > random_programs.DATA_BYTES
    # With no use for accesses, the copies are different.
    flags = ["--tracer", "native", "--engine", "count"]
    assert takt("run", *flags, "--", program, text=False).stdout == expected
    traces = []
    for tracer in ("native", "qemu"):
        flags = ["--tracer", tracer, "--engine", "count", "--save-trace", tmp_path / tracer]
        assert takt("run", *flags, "--", program, text=False).stdout == expected, tracer
        traces.append(read_executions(tmp_path / tracer))
    assert [each.address for each in traces[0]] == [each.address for each in traces[1]]
    assert sum(bool(each.stores) for each in traces[1]) > 100
    texts = disassemble(program)
    differences = [
        (texts[ours.address], ours, theirs)
        for ours, theirs in zip(*traces, strict=True)
        if not all(agree(texts[ours.address], kind, ours, theirs) for kind in ("loads", "stores"))
    ]
    assert not differences, "\n".join(map(str, differences[:12]))


@pytest.mark.parametrize("seed", seeds(1, 6))
def test_values_agree(takt, random_program, tmp_path, seed):
    program = random_program(seed, 300)
    expected = subprocess.run([program], capture_output=True, check=True).stdout
    tables = []
    for tracer in ("native", "qemu"):
        flags = ["--tracer", tracer, "--values", "-o", tmp_path / tracer]
        assert takt("run", *flags, "--", program, text=False).stdout == expected, tracer
        rows = takt.json("values", "--top", "all", tmp_path / tracer)["rows"]
        tables.append({row["address"]: row for row in rows})
    ours, theirs = tables
    assert len(theirs) > 300
    differences = [
        (ours.get(at), theirs.get(at)) for at in ours | theirs if ours.get(at) != theirs.get(at)
    ]
    assert not differences, "\n".join(map(str, differences[:12]))

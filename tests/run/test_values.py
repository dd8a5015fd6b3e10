"""`run --values` and `takt values`."""

import csv
import io
import json
import shutil
import sqlite3
import subprocess
from pathlib import Path

import jsonschema
import pytest

from conftest import ARCHITECTURES, CPUS, ROOT

SCHEMA = json.loads((ROOT / "schemas" / "values.schema.json").read_text())


@pytest.fixture(scope="module", params=ARCHITECTURES)
def recorded(request, takt, build):
    """The program, its CPU, and its profile."""
    program, cpu = build("values.c", "-static", arch=request.param), CPUS[request.param]
    return program, cpu, takt.record(program, cpu=cpu, flags=["--values"])


@pytest.fixture(scope="module")
def program(build):
    return build("values.c", "-static", arch="x86_64")


def values(takt, profile, *options):
    document = takt.json("values", *options, profile)
    jsonschema.validate(document, SCHEMA)
    return document


def row_of(takt, profile, function, *mnemonics):
    rows = values(takt, profile, "--function", function)["rows"]
    (row,) = (row for row in rows if row["text"].startswith(mnemonics))
    return row


def flip_row(takt, profile):
    rows = values(takt, profile, "--function", "flip")["rows"]
    (row,) = (row for row in rows if row["text"].startswith(("xor", "eor")) and row["distinct"] > 1)
    return row


def test_a_product_of_volatiles_is_42_ten_times(takt, recorded):
    profile = recorded[2]
    row = row_of(takt, profile, "multiply", "imul", "mul")
    assert (row["executions"], row["distinct"], row["redundant"]) == (10, 1, 9)
    assert row["constant"]
    assert row["top"] == [{"value": "0x2a", "shown": "42", "count": 10}]

    constant = values(takt, profile, "--function", "multiply", "--constant")
    assert all(row["constant"] for row in constant["rows"])
    assert constant["redundant"] == 9
    assert [(line["line"], line["redundant"]) for line in constant["lines"]] == [(13, 9)]
    assert "values.c:13" in takt("values", "--function", "multiply", profile).stdout


@pytest.mark.skipif(
    "avx512vl" not in Path("/proc/cpuinfo").read_text(), reason="this processor lacks AVX-512"
)
def test_evex_results_are_whole(takt, assemble):
    program = assemble(
        "mov $21, %eax; vpbroadcastd %eax, %zmm20; vpaddd %zmm20, %zmm20, %zmm31;"
        "vcvtdq2ps %xmm31, %xmm17; vpcmpeqd %zmm20, %zmm20, %k1"
    )
    profile = takt.record(program, flags=["--values", "--tracer", "native"])
    (total,) = row_of(takt, profile, "_start", "vpaddd")["top"]
    assert total["value"] == "0x2a" + "0000002a" * 15
    assert total["shown"].count("42") == 16
    assert row_of(takt, profile, "_start", "vcvtdq2ps")["top"][0]["shown"].count("42") == 4
    assert any("mask" in warning for warning in takt.report(profile)["warnings"])


def test_results_are_listed_in_order_and_by_cycle(takt, recorded):
    profile = recorded[2]
    row = flip_row(takt, profile)
    each = values(takt, profile, "--each", row["id"])
    assert [value["value"] for value in each["values"]] == [hex(i ^ 0x55) for i in range(10)]
    assert not each["capped"]
    cycles = [value["cycle"] for value in each["values"]]
    assert cycles == sorted(cycles)
    assert 0 < cycles[0] < cycles[-1] < takt.report(profile)["totals"]["cycles"]

    window = values(takt, profile, "--cycles", f"{cycles[2]}-{cycles[7]}")["values"]
    assert [value["cycle"] for value in window] == sorted(value["cycle"] for value in window)
    assert len({value["id"] for value in window}) > 1
    assert [value for value in window if value["id"] == row["id"]] == [
        value for value in each["values"] if cycles[2] <= value["cycle"] <= cycles[7]
    ]


def test_a_chain_of_multiplies_gives_a_result_every_three_cycles(takt, assemble):
    code = "mov $1, %eax; mov $40, %ecx; 1: imul $3, %rax, %rax; dec %ecx; jnz 1b"
    profile = takt.record(assemble(code), cpu="skylake", flags=["--values"])
    each = values(takt, profile, "--each", row_of(takt, profile, "_start", "imul")["id"])["values"]
    assert [int(value["value"], 16) for value in each] == [3**n for n in range(1, 41)]
    assert each[39]["cycle"] - each[29]["cycle"] == 30


def test_floats_show_as_floats_and_vectors_by_lane(takt, recorded):
    rows = values(takt, recorded[2], "--function", "reals")["rows"]
    assert {row["type"]: row["top"][0]["shown"] for row in rows if "mul" in row["text"]} == {
        "f64": repr(0.1 * 0.1),
        "4 x f32": "[1.0, 4.0, 9.0, 18.0625]",
    }


@pytest.mark.long
def test_ids_counts_and_timing_are_those_of_a_plain_run(takt, recorded):
    program, cpu, _ = recorded
    profile = takt.record(program, cpu=cpu, flags=["--values"])  # in this test's environment
    plain = takt.estimate(program, cpu=cpu, by="instruction")
    assert takt.report(profile)["totals"] == plain["totals"]
    known = {row["id"]: (row["address"], row["text"], row["instructions"]) for row in plain["rows"]}
    rows = takt.json("values", profile)["rows"]
    assert len(rows) > 200
    for row in rows:
        assert known[row["id"]] == (row["address"], row["text"], row["executions"])


def test_caps_are_marked_and_can_be_raised(takt, program):
    def record(*flags):
        profile = takt.record(program, flags=["--values", "--function", "skew", *flags])
        rows = values(takt, profile)["rows"]
        assert {row["function"] for row in rows} == {"skew"}
        (row,) = (row for row in rows if "xor" in row["text"] and row["distinct"] > 1)
        return profile, row, takt.json("values", "--each", row["id"], profile)

    _, row, each = record("--max-distinct", "5001")
    assert (row["distinct"], row["capped"], each["capped"]) == (5001, False, False)
    assert (row["top"][0]["value"], row["top"][0]["count"]) == ("0x7", 4000)
    assert len(each["values"]) == 9000

    profile, row, each = record("--max-distinct", "8", "--max-sequence", "5")
    assert (row["executions"], row["distinct"], row["capped"]) == (9000, 9, True)
    assert row["top"][0]["value"] == "0x7"
    assert 3900 < row["top"][0]["count"] <= 4000
    assert [int(value["value"], 16) for value in each["values"]] == [i ^ 7 for i in range(100, 105)]
    assert each["capped"]
    assert "--max-distinct" in takt("values", profile).stdout
    assert "--max-sequence" in takt("values", "--cycles", "0-9999999", profile).stdout
    assert "--max-distinct" in takt("values", "--format", "csv", profile).stderr


def test_a_capped_row_names_no_arbitrary_value(takt, assemble):
    program = assemble("mov $5000, %ecx; 1: dec %ecx; jnz 1b")
    text = takt("values", takt.record(program, flags=["--values"])).stdout
    assert "none stands out" in text
    assert "+)" not in text


def test_zeroing_idioms_keep_their_rows_but_rank_no_line(takt, assemble):
    code = "mov $100, %ecx; 1: xor %eax, %eax; pxor %xmm0, %xmm0; xor %eax, %ebx; dec %ecx; jnz 1b"
    profile = takt.record(assemble(code), flags=["--values"])
    document = values(takt, profile)
    assert [row["redundant"] for row in document["rows"]] == [99, 99, 99, 0]
    assert [(line["redundant"], line["executions"]) for line in document["lines"]] == [(99, 200)]
    assert "leaves out 198 redundant results" in takt("values", profile).stdout


def test_threads_keep_their_results_apart_without_an_engine(takt, program):
    profile = takt.record(program, "thread", flags=["--values", "--engine", "count"])
    each = values(takt, profile, "--each", flip_row(takt, profile)["id"])["values"]
    for thread in (0, 1):
        own = [(value["value"], value["cycle"]) for value in each if value["thread"] == thread]
        assert own == [(hex(i ^ 0x55), None) for i in range(10)]
    assert "no cycles" in takt("values", "--cycles", "1-2", profile, status=1).stderr


def test_what_cannot_be_read_is_left_out_and_said(takt, assemble, tracer):
    code = "fld1; fadd %st, %st; mov $0, %ecx; add $5, %eax; div %ecx"
    document = values(takt, takt.record(assemble(code), flags=["--values"], status=136))
    assert [row["text"].split()[0] for row in document["rows"]] == ["addl"]
    assert any("x87" in warning for warning in document["warnings"])
    # Only QEMU counts the division that failed.
    assert any("faults" in warning for warning in document["warnings"]) == (tracer == "qemu")


def test_a_qemu_that_gives_wrong_results_is_refused(takt, program, tmp_path):
    qemu = tmp_path / "qemu"
    qemu.write_text(
        "#!/bin/bash\nfor word; do\n"
        '[[ $word = -singlestep || $word = -one-insn-per-tb ]] || kept+=("$word"); done\n'
        'exec qemu-x86_64 "${kept[@]}"\n'
    )
    qemu.chmod(0o755)
    result = takt("run", "--values", "--qemu", qemu, "--", program, status=125)
    assert "cannot trust this QEMU" in result.stderr


def test_hostile_symbols_stay_text(takt, assemble, tmp_path):
    name, program = b'=</script>"|\x1b[31m\xe9', tmp_path / "hostile"
    rename = [b"objcopy", b"--redefine-sym", b"_start=" + name]
    subprocess.run([*rename, assemble("add $1, %eax"), program], check=True)
    profile = takt.record(program, flags=["--values"])
    (row,) = values(takt, profile)["rows"]
    assert row["function"].startswith(name[:-1].decode())
    for form in ("text", "markdown"):
        shown = takt("values", "--each", row["id"], "--format", form, profile).stdout
        assert "script" in shown
        assert "\x1b" not in shown
        assert form == "text" or "</script>" not in shown
    for options in ([], ["--cycles", "0-9999"]):
        table = takt("values", "--format", "csv", *options, profile).stdout
        (fields,) = csv.DictReader(io.StringIO(table))
        assert "script" in fields["function"]
        assert not fields["function"].startswith("=")


def test_mistakes_are_named(takt, program, assemble, tmp_path):
    small = assemble("add $1, %eax")
    assert "run --values" in takt("values", takt.record(small), status=1).stderr
    profile = takt.record(small, flags=["--values"])
    assert "'i99'" in takt("values", "--each", "i99", profile, status=1).stderr
    assert "'absent'" in takt("values", "--function", "absent", profile, status=1).stderr
    for cycles in ("", "9-1", "-4", "1-x"):
        assert "--cycles" in takt("values", "--cycles", cycles, profile, status=2).stderr
    assert "need --values" in takt("run", "--max-distinct", 4, program, status=125).stderr
    assert "at most" in takt("run", "--values", "--max-sequence", 10**9, program, status=125).stderr

    damaged = shutil.copy(profile, tmp_path)
    with sqlite3.connect(damaged) as database:
        database.execute("UPDATE instruction_values SET lane_bytes = 0")
    assert "instruction_values" in takt("values", damaged, status=1).stderr

"""Labels and refusals that must tell a newcomer what happened."""

import json

import pytest

from conftest import ROOT

SPLIT = """
    call f; jmp 2f
    .type f, @function; f: jmp f.cold; .size f, . - f
    .type f.cold, @function; f.cold: mov ${}, %ecx; 1: dec %ecx; jnz 1b; ret
    .size f.cold, . - f.cold
    2:
"""


def test_a_diff_says_that_a_row_includes_a_cold_part(takt, assemble):
    programs = [assemble(SPLIT.format(rounds)) for rounds in (100, 900)]
    profiles = [takt.record(program) for program in programs]
    assert " f (with .cold) " in takt("diff", *profiles).stdout
    refusal = takt("diff", "--limit", "cycles@f.cold=1%", *profiles, status=1).stderr
    assert "counts 'f.cold' as part of 'f'" in refusal
    assert "never called" in takt("run", "--function", "f.cold", programs[0], status=125).stderr
    verdict = takt("diff", "--limit", "cycles@f=1%", *profiles, status=3).stdout
    assert "without its callees" in verdict


def test_a_script_in_a_command_makes_one_short_line(takt, assemble):
    script = "first\r\n    second\n" + "more\n" * 500 + "last"
    summary = takt("run", "-o", "script.profile", assemble("nop"), script).stderr
    headline = summary.strip().splitlines()[0]
    assert len(headline) == 200
    assert headline.endswith("more last'")
    assert "\\x0" not in headline
    assert takt.report("script.profile")["command"][1] == script


def test_a_limit_on_an_empty_region_says_that_it_is_empty(takt, build, tmp_path):
    source = tmp_path / "empty.c"
    source.write_text('#include <takt/regions.h>\nint main(void) { TAKT_BEGIN("e"); TAKT_END(); }')
    profile = takt.record(build(source, "-static", f"-I{ROOT / 'include'}"))
    refusal = takt("diff", "--limit", "cycles@e=1%", profile, profile, status=1).stderr
    assert "the region 'e' ran, but holds no instructions in the base profile" in refusal


def test_measure_tells_how_to_give_a_program(takt, assemble):
    assert "takt measure -- PROGRAM" in takt("measure", assemble("nop"), status=2).stderr


@pytest.mark.parametrize(
    ("opcodes", "idle"),
    [
        ("IMUL64rr  *MUL*rr LEA64r.scaled LEA*three", None),
        ("IMUL64rr imul", "'imul'"),
        ("IMUL64 IMUL*zz LEA64r.x", "'IMUL64', 'IMUL*zz', 'LEA64r.x'"),
        ("a b c d e f g", "'a', 'b', 'c', 'd', 'e' and 2 more"),
    ],
)
def test_a_pattern_that_matches_no_opcode_is_warned_of(takt, tmp_path, opcodes, idle):
    cpu = tmp_path / "mine.json"
    start = {"schema_version": 1, "name": "mine", "arch": "x86_64", "inherits": "skylake"}
    cpu.write_text(json.dumps(start | {"instructions": [{"opcodes": opcodes, "latency": 7}]}))
    warnings = takt.json("snippet", "--cpu", cpu, "--asm", "nop")["warnings"]
    assert [text.split(", but LLVM")[0] for text in warnings] == (
        [f"the description corrects {idle}"] if idle else []
    )

"""`takt snippet` on C."""

import os

import pytest

from conftest import ROOT
from snippets import each, estimate


def test_an_increment_is_one_instruction_and_nothing_is_none(takt, cpu):
    one, empty, unused = estimate(
        takt, "--var", "int foo", *each("-c", "++foo", "", "foo * 2"), cpu=cpu
    )
    assert (one["cycles"], one["instructions"], one["removed"]) == (1, 1, False)
    assert (empty["cycles"], empty["bytes"], empty["removed"]) == (0, 0, False)
    assert (unused["cycles"], unused["removed"]) == (0, True)


def test_an_initial_value_is_not_folded(takt):
    (result,) = estimate(takt, "--var", "long x = 0", "-c", "x *= x")
    assert (result["cycles"], result["instructions"]) == (3, 1)


def test_if_and_the_conditional_operator_are_the_same_code(takt, cpu):
    code = ["if (a > b) c = a; else c = b;", "c = a > b ? a : b;", "c = a < b ? a : b;"]
    results = estimate(takt, "--var", "int a, b, c", *each("-c", *code), cpu=cpu)
    assert [result["same_code_as"] for result in results] == [None, code[0], None]


def test_each_kind_of_variable_is_where_it_belongs(takt, cpu):
    """One in a register is updated by one instruction; the others need memory."""
    variables = each(
        "--var",
        "typedef float four __attribute__((vector_size(16))); four v",
        "double d = 1.5, *p, (*f)(double) = sqrt; const int k = 3; bool b; enum { A, B } e",
        "struct pair { int x, y; } s, pairs[2] = {{1, 2}, {3, 4}}; volatile int w; static int z",
    )
    held, stored = ["v += v", "d *= d", "p += k"], ["s.x++", "pairs[1].y++", "w++", "z++"]
    empty, *results = estimate(takt, *variables, *each("-c", "", *held, *stored), cpu=cpu)
    assert empty["instructions"] == 0
    assert [result["instructions"] for result in results[:3]] == [1, 1, 1]
    assert all("through memory" in result["bottleneck"] for result in results[3:])


def test_a_variable_that_a_macro_names_is_live(takt):
    (result,) = estimate(takt, "--var", "long x", "--setup", "#define GO x *= x", "-c", "GO")
    assert result["cycles"] == 3


def test_flag_sets_are_compared(takt):
    flags = each("--cflags", "-O0", "-O2", "-O3")
    plain, fast, faster = estimate(takt, "--var", "int i", "-c", "++i", *flags)
    assert (plain["name"], fast["name"]) == ("++i [-O0]", "++i [-O2]")
    assert plain["cycles"] > 4 * fast["cycles"]
    assert faster["same_code_as"] == fast["name"]


def test_a_loop_costs_its_iterations(takt):
    code = "for (int i = 0; i < n; i++) x *= x"
    arguments = ["--var", "long x; int n", "--setup", "n = 50", "-c", code, "-c", code + ";"]
    first, second = estimate(takt, *arguments)
    assert first["executed"]
    assert first["cycles"] == pytest.approx(150, rel=0.02)
    assert (second["cycles"], second["same_code_as"]) == (first["cycles"], code)


def test_the_functions_of_a_file_are_called(takt, cpu):
    loop, written = estimate(takt, "--var", "int n = 8", ROOT / "examples" / "sums.c", cpu=cpu)
    assert loop["name"].endswith("sums.c:sum_by_loop")
    assert loop["instructions"] > 8 * 4
    assert loop["cycles"] > written["cycles"]


def test_a_call_holds_nothing_of_the_harness(takt, tmp_path):
    source = tmp_path / "square.c"
    source.write_text("long square(const long x) { return x * x; }\nint main(void) { return 0; }")
    (result,) = estimate(takt, source)
    mnemonics = sorted(text.split()[0] for text in result["code"])
    assert mnemonics == ["callq", "imulq", "movq", "movq", "retq"]


def test_files_of_helpers_and_of_statements(takt, tmp_path):
    helpers, statements = tmp_path / "helpers.c", tmp_path / "statements.c"
    helpers.write_bytes(
        b"\xef\xbb\xbfstatic long square(long x) { return x * x; }\r\nint main() {}"
    )
    statements.write_text("#include <inttypes.h>\nx = square(x); // twice\nx = square(x);\n")
    (result,) = estimate(takt, "--with", helpers, "--var", "long x", statements)
    assert result["cycles"] == 6


def test_a_snippets_output_is_discarded(takt):
    result = takt("snippet", "--format", "csv", "-c", 'fputs("a" "b", stderr); puts("a" "b")')
    assert (len(result.stdout.splitlines()), result.stderr) == (2, "")


def test_a_compile_error_has_its_line_and_a_caret(takt):
    lines = takt("snippet", "--var", "int x", "-c", "x++;\nx = y + 1", status=1).stderr.splitlines()
    assert lines[0].startswith("takt: -c:2:5: 'y' undeclared")
    assert lines[1:3] == ["      x = y + 1", "          ^"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--var", "intt x", "-c", ""], "--var:1:1: unknown type name"),
        (["--setup", "1 +", "-c", ""], "--setup:1:4: expected expression"),
        (["--var", "int x", "-c", "x++; }"], "brackets do not match"),
        (["-c", "void absent(void); absent()"], "undefined reference to `absent'"),
        (["--cc", "no-such-compiler", "-c", ""], "cannot run the C compiler"),
        (["--cflags", "-fno-such-flag", "-c", ""], "-fno-such-flag"),
        (["--with", "missing.c", "-c", ""], "cannot read missing.c"),
        (["--var", "char *p = 0; int n", "-c", "n = strlen(p)"], "segmentation fault"),
        (["--var", "int x", "-c", "if (x) abort()"], "signal 6"),
        (["--var", "int x", "-c", "if (x) exit(0)"], "called exit"),
        (["-c", "for (;;) {}"], "never ends"),
    ],
)
def test_failures_name_their_cause_and_leave_no_files(takt, tmp_path, arguments, cause):
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    (result,) = estimate(takt, *arguments, status=1, env=environment)
    assert cause in result["error"]
    assert not list(tmp_path.iterdir())


def test_a_file_may_define_names_of_the_standard_headers(takt, tmp_path):
    (tmp_path / "own.c").write_text("typedef long bool;\nstatic bool div(bool x) { return x * x; }")
    (result,) = estimate(takt, "--with", tmp_path / "own.c", "--var", "bool x", "-c", "x = div(x)")
    assert (result["cycles"], result["instructions"]) == (3, 1)


def test_a_call_does_not_pay_for_variables_that_it_is_not_given(takt, tmp_path):
    (tmp_path / "k.h").write_text("#define K 3\n")
    (tmp_path / "k.c").write_text('#include "k.h"\nint k(void) { return K; }\n')
    (result,) = estimate(takt, "--var", "double unused", tmp_path / "k.c")
    assert result["instructions"] == 3  # call, mov, ret


def test_clang_leaves_no_harness_in_aarch64_code(takt):
    arguments = ["--cc", "clang", "--var", "double x", "--var", "int n"]
    product, call = estimate(
        takt, *arguments, *each("-c", "x *= x", "n = rand()"), cpu="neoverse-n1"
    )
    assert product["code"] == ["fmul d0, d0, d0"]
    assert call["executed"]


def test_marks_of_regions_in_a_loop_leave_its_chain_alone(takt):
    body = 'for (int i = 0; i < (x & 1) + 9; i++) { TAKT_BEGIN("a"); x *= x; TAKT_END(); }'
    flags = ["--var", "long x = 1", "--with", ROOT / "include/takt/regions.h"]
    assert estimate(takt, *flags, "-c", body)[0]["cycles"] == pytest.approx(10 * 3, rel=0.1)

"""Regions: `--range`, `--regions`, and the marks of <takt/regions.h>."""

import json
import platform
import random
import subprocess

import jsonschema
import pytest

from conftest import ROOT, row_totals

pytestmark = pytest.mark.usefixtures("tracer")

# _start calls f(3), which recurses down to f(0), and then early(1) and early(0).
X86 = """
    mov $3, %edi; call f
    mov $1, %edi; call early; mov $0, %edi; call early
    opening: nop; call closer; nop; jmp 9f
    .type f, %function
    f: nop
    f_first: mov $10, %ecx
    head: mov buffer(%rip), %rax
    tail: dec %ecx; jnz head
    dec %edi; js f_last; call f
    f_last: nop
    f_ret: ret; .size f, . - f
    .type early, %function
    early: nop
    early_first: test %edi, %edi; jz early_last; ret
    early_last: nop; ret; .size early, . - early
    .type closer, %function
    closer: nop
    closing: nop; ret; .size closer, . - closer
    9:
"""
INNER = '100% {"in"} $1'


def symbols(program):
    lines = subprocess.check_output(["nm", program], text=True).splitlines()
    return {name: int(address, 16) for address, _, name in map(str.split, lines)}


def rows(report):
    return {row["name"]: row for row in report["rows"]}


def instructions(report):
    return {row["name"]: row["instructions"] for row in report["rows"]}


def schema(name):
    return json.loads((ROOT / "schemas" / f"{name}.schema.json").read_text())


@pytest.fixture(scope="module")
def program(assemble):
    return assemble(X86)


@pytest.fixture(scope="module")
def at(program):
    return symbols(program)


@pytest.fixture
def manifest(tmp_path):
    def write(document):
        path = tmp_path / "regions.json"
        path.write_bytes(document if isinstance(document, bytes) else json.dumps(document).encode())
        return ["--regions", path]

    return write


def span(at, first, last):
    return ["--range", f"{at[first]:#x}-{at[last]:#x}"]


@pytest.mark.parametrize(
    ("first", "last", "count", "entries"),
    [
        ("tail", "tail", 40, 40),
        ("head", "tail", 80, 40),
        # Each of 4 calls has 34 inside the range; the 3 inner ones add a call, a nop and a ret.
        ("f_first", "f_last", 4 * 34 + 3 * 3, 1),
        ("early_first", "early_last", 3 + 3, 2),
        ("opening", "closing", 4, 1),
    ],
)
def test_a_range_is_exact(takt, program, at, first, last, count, entries):
    profile = takt.record(program, flags=span(at, first, last))
    report = takt.report(profile, "region")
    (row,) = report["rows"]
    assert (row["instructions"], row["entries"]) == (count, entries)
    assert {metric: row[metric] for metric in row_totals(report)} == row_totals(report)
    assert report["selection"]["regions"] == [row["name"]]
    jsonschema.validate(report, schema("report"))
    folded = takt("export", "--to", "folded", profile).stdout.splitlines()
    assert sum(int(line.split()[-1]) for line in folded) == row["cycles"]


@pytest.mark.parametrize("engine", ["fast", "mca", "count"])
def test_overlapping_ranges_in_one_block(takt, assemble, manifest, engine):
    body = ["ldr x1, [x0]", "add x2, x2, 1", "str x2, [x0, 64]"] * 20
    program = assemble("adrp x0, buffer; body: " + "; ".join(body), arch="aarch64")
    start, draw = symbols(program)["body"], random.Random(8)
    spans = [sorted(draw.choices(range(len(body)), k=2)) for _ in range(8)]
    document = [
        {"start": oct(start + 4 * a).replace("o", ""), "end": start + 4 * b, "description": str(i)}
        for i, (a, b) in enumerate(spans)
    ]
    jsonschema.validate(document, schema("regions"))
    report = takt.estimate(program, by="region", flags=[*manifest(document), "--engine", engine])
    for i, (a, b) in enumerate(spans):
        row = rows(report)[str(i)]
        assert row["instructions"] == b - a + 1
        assert row["loads"] == body[a : b + 1].count(body[0])
        assert (row["cycles"] is None) == (engine == "count")
    covered = {i for a, b in spans for i in range(a, b + 1)}
    assert report["totals"]["instructions"] == len(covered)


def test_a_miss_stays_with_its_part_of_a_block(takt, assemble):
    program = assemble(
        """lea buffer(%rip), %rsi; mov $50, %ecx; mov -8(%rsp), %rax
        1: mov -8(%rsp), %rax; cold: mov (%rsi), %rdx; warm: mov -8(%rsp), %rax
        add $16448, %rsi; dec %ecx; jnz 1b"""
    )
    at = symbols(program)
    flags = [*span(at, "cold", "cold"), *span(at, "warm", "warm")]
    cold, warm = takt.estimate(program, by="region", flags=flags)["rows"]
    assert (cold["l1d_misses"], warm["l1d_misses"]) == (50, 0)


def test_addresses_from_the_start_of_the_code(takt, program, at, manifest):
    """As MCAD has them. This program's code starts with _start."""
    spans = {"loop": ("head", "tail"), "closer": ("closer", "closing")}
    document = [
        {"start": at[first] - at["_start"], "end": hex(at[last] - at["_start"]), "description": key}
        for key, (first, last) in spans.items()
    ]
    report = takt.estimate(program, by="region", flags=manifest(document))
    assert instructions(report) == {"loop": 80, "closer": 2}
    document[0].update(start=at["head"], end=at["tail"])
    assert "has no code" in takt("run", *manifest(document), program, status=125).stderr


def test_an_address_that_fits_both_ways_is_the_files_own(takt, build, tmp_path, manifest):
    source = tmp_path / "low.s"
    source.write_text("""
        .globl _start
        _start: nop; nop; nop; jmp 1f
        .org 0x1000; 1: mov $60, %eax; xor %edi, %edi; syscall
    """)
    program = build(source, "-Wl,-pie,--no-dynamic-linker,-z,separate-code")
    assert symbols(program)["_start"] == 0x1000
    report = takt.estimate(program, flags=manifest([{"start": 0x1000, "end": 0x1002}]))
    assert report["totals"]["instructions"] == 3


def test_symbols_with_offsets(takt, program, at, manifest):
    end = at["f_ret"] + 1
    document = {
        "file": program.name,
        "regions": [
            {
                "symbol": "f",
                "description": "loop",
                "offsets": [at["head"] - at["f"], at["tail"] - end],
            },
            {"symbol": "early", "offsets": [1, 0]},
            {"symbol": "closer"},
        ],
    }
    jsonschema.validate(document, schema("regions"))
    report = takt.estimate(program, by="region", flags=manifest(document))
    assert instructions(report) == {"loop": 80, "early": 3 + 4, "closer": 3}
    assert report["warnings"] == []


def test_a_symbol_alone_is_a_function(takt, build, manifest):
    program = build("selection.c")
    flags = manifest({"regions": [{"symbol": "recursive"}, {"symbol": "outer"}]})
    regions = takt.estimate(program, by="region", flags=flags)
    functions = takt.estimate(program, flags=["--function", "recursive", "--function", "outer"])
    assert regions["totals"] == functions["totals"]
    assert sum(instructions(regions).values()) == functions["totals"]["instructions"]


def test_each_cpu_has_its_own_costs(takt, program, at):
    flags = span(at, "f_first", "f_last")
    both = takt.record(program, cpu="skylake,znver3", flags=flags)
    alone = takt.estimate(program, cpu="znver3", flags=flags, by="region")
    assert takt.json("report", "--by", "region", "--cpu", "znver3", both)["rows"] == alone["rows"]


def test_a_manifest_as_windows_saves_it(takt, program, manifest):
    text = '\ufeff\r\n{"regions": [\r\n\r\n{"symbol": "closer"}]}\r\n\r\n'
    report = takt.estimate(program, by="region", flags=manifest(text.encode()))
    assert instructions(report) == {"closer": 3}


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (b'[\n{"start": 1,}]', "regions.json:2:"),
        ([], "lists no regions"),
        ({"regions": [{"symbol": "f"}, {"symbl": "f"}]}, "regions[1] has the unknown key 'symbl'"),
        ({"regions": [{"symbol": "f", "offsets": ["1", 2]}]}, "regions[0]: 'offsets' must be"),
        ([{"start": "0x40z", "end": 1}], "[0]: 'start' must be an address"),
        ([{"start": 1}], "[0] lacks 'end'"),
        ([{"start": 1, "end": 0x9000}], "has no code"),
        ({"regions": [{"symbol": "f", "offsets": [4000, 0]}]}, "lie outside 'f'"),
        ({"regions": [{"symbol": "f", "offsets": [20, -20]}]}, "before its start"),
        ({"regions": [{"symbol": "g", "offsets": [1, 0]}]}, "no function 'g'"),
    ],
)
def test_a_bad_manifest(takt, program, manifest, document, message):
    assert message in takt("run", *manifest(document), program, status=125).stderr


def test_a_stored_range(takt):
    """It is of a loop of 1000 rounds of two instructions, with a range around the second."""
    report = takt.report(ROOT / "tests" / "fixtures" / "v2-range.profile", "region")
    (row,) = report["rows"]
    assert (row["name"], row["entries"], row["instructions"]) == ("branch", 1000, 1000)
    assert report["selection"]["regions"] == ["branch"]


def test_a_region_that_never_ran(takt, assemble):
    program = assemble("jmp 1f; unused: nop; 1:")
    flags = span(symbols(program), "unused", "unused")
    assert "never ran" in takt("run", *flags, program, status=125).stderr
    failure = takt("report", "--by", "region", takt.record(program), status=1)
    assert "no region ran" in failure.stderr


@pytest.mark.long
@pytest.mark.parametrize(
    "target", ["x86_64", "aarch64", "arm", "i386", "mips", "ppc64le", "riscv64", "s390x"]
)
def test_marks_survive_strip_and_gc_sections(takt, build, target):
    flags = ["-static", "-s", "-ffunction-sections", "-Wl,--gc-sections"]
    program = build("marked.c", *flags, arch=target)
    found = rows(takt.estimate(program, by="region", flags=["--engine", "count"]))
    entries = {name: row["entries"] for name, row in found.items()}
    assert entries == {"outer": 1, INNER: 3, "recursive": 1, "empty": 1, "work": 1}
    assert found["empty"]["instructions"] == 0
    # A round of spin() has one branch.
    assert 3000 <= found[INNER]["branches"] <= 3015
    assert 500 <= found["recursive"]["branches"] <= 540
    assert 3500 <= found["outer"]["branches"] <= 3560


def test_marks_in_threads_and_children(takt, build):
    program = build("marked.c")
    alone = rows(takt.estimate(program, by="region", flags=["--no-calls"]))["work"]
    profile = takt.record(program, "parallel", flags=["--region", "work"])
    work = rows(takt.report(profile, "region"))["work"]
    assert (work["entries"], work["instructions"]) == (4, 4 * alone["instructions"])
    assert set(instructions(takt.report(profile, "thread")).values()) == {alone["instructions"]}


def test_marks_leave_the_totals_whole(takt, build, tmp_path):
    program = build("marked.c")
    blind = tmp_path / program.name
    subprocess.run(["objcopy", "-R", ".note.takt", program, blind], check=True)
    marked, plain = (takt.estimate(each, flags=["--function", "main"]) for each in (program, blind))
    assert instructions(marked) == instructions(plain)
    assert marked["totals"]["cycles"] == pytest.approx(plain["totals"]["cycles"], rel=0.01)


def test_misused_marks(takt, build):
    program = build("marked.c")
    warnings = "\n".join(takt.estimate(program, "unbalanced")["warnings"])
    for words in ["'open' met no TAKT_END()", "'dropped' never ran", "no region open (1 in all)"]:
        assert words in warnings
    assert "never ran" in takt("run", "--region", "dropped", program, status=125).stderr
    assert "did you mean 'work'" in takt("run", "--region", "wrok", program, status=125).stderr


def test_values_and_the_timeline_keep_to_a_range(takt, assemble):
    program = assemble("inc %rax; first: inc %rbx; last: inc %rcx; inc %rdx")
    at = symbols(program)
    inside = [hex(at["first"]), hex(at["last"])]
    flags = [*span(at, "first", "last"), "--values", "--timeline", "0+10"]
    profile = takt.record(program, flags=flags)
    assert sorted(row["address"] for row in takt.json("values", profile)["rows"]) == inside
    steps = takt.json("why", "--timeline", profile)["rows"]
    assert [step["address"] for step in steps] == inside


@pytest.mark.long
def test_marks_in_inline_functions_of_cpp(takt, tmp_path):
    shared = """#include <takt/regions.h>
        inline __attribute__((noinline)) void twice() { TAKT_BEGIN("twi" "ce"); TAKT_END(); }
        inline __attribute__((always_inline)) void copied() { TAKT_BEGIN("copied"); TAKT_END(); }
    """
    (tmp_path / "a.cpp").write_text(shared + "void other() { twice(); copied(); }")
    (tmp_path / "b.cpp").write_text(
        shared + "void other(); int main() { other(); twice(); copied(); }"
    )
    command = ["x86_64-linux-gnu-g++", "-O2", "-Wall", "-pedantic", "-Werror", f"-I{ROOT}/include"]
    subprocess.run([*command, "a.cpp", "b.cpp"], cwd=tmp_path, check=True)
    found = takt.estimate(tmp_path / "a.out", by="region", flags=["--engine", "count"])["rows"]
    assert {row["name"]: row["entries"] for row in found} == {"twice": 2, "copied": 2}


def chain(build, rounds):
    flag = f"-DROUNDS={rounds}"
    library = build("marked_chain.c", flag, "-DLIBRARY", "-shared", "-fPIC")
    return build("marked_chain.c", flag), library


def test_the_gate_on_marked_regions(takt, build):
    base, slower = (takt.record(*chain(build, rounds)) for rounds in (10000, 10300))
    assert rows(takt.report(base, "region"))["library"]["cycles"] == pytest.approx(30000, rel=0.01)
    # Most of this region's cycles are the kernel's, for its naps.
    takt("diff", "--limit", "user_cycles@chain=2%", base, slower, status=3)
    takt("diff", "--limit", "cycles@library=2%", base, slower, status=3)
    takt("diff", "--limit", "user_cycles@chain=4%", "--limit", "cycles@nap=2%", base, slower)
    unloaded = takt.record(chain(build, 10000)[0])
    takt("diff", "--limit", "cycles@library=2%", base, unloaded, status=1)


@pytest.mark.long
def test_sampled_regions(takt, build):
    report = takt.estimate(*chain(build, 5000000), by="region", flags=["--sample"])
    assert rows(report)["chain"]["cycles"] == pytest.approx(30e6, rel=0.02)
    assert any("interval is for the total" in warning for warning in report["warnings"])


native = pytest.mark.skipif(platform.machine() != "x86_64", reason="the code is x86-64's")


def measure(takt, region, *command, flags=("--no-estimate",), status=0):
    options = ["--seconds", "0.05", *flags, "--region", region]
    document = takt.json("measure", *options, "--", *command, status=status)
    jsonschema.validate(document, schema("measure"))
    return document["results"][0]


@native
@pytest.mark.long
@pytest.mark.parametrize(("region", "entries"), [("chain", 2), ("library", 1)])
def test_measure_times_the_region_alone(takt, build, region, entries):
    """The rest of the program is several times as long, and so is the sleep inside `chain`."""
    result = measure(takt, region, "sh", "-c", '"$@"; true', "sh", *chain(build, 2000000))
    assert (result["name"], result["entries"]) == (region, entries)
    assert 0.6 < result["cycles"] / (entries * 3 * 2000000) < 2


@native
def test_measure_follows_threads_children_and_recursion(takt, build):
    program = build("marked.c", "-static", "-s")
    work = measure(takt, "work", program, "parallel", flags=())
    assert work["entries"] == 4
    assert work["instructions"] == pytest.approx(4 * 2 * 5000, rel=0.01)
    recursive = measure(takt, "recursive", program)
    assert (recursive["entries"], recursive["stable"]) == (1, False)
    assert "too short" in recursive["why_unstable"]


@native
@pytest.mark.parametrize(
    ("region", "message"),
    [("dropped", "never ran"), ("wrok", "no TAKT_BEGIN"), ("open", "met no TAKT_END()")],
)
def test_measure_gives_no_zero(takt, build, region, message):
    assert message in measure(takt, region, build("marked.c"), "unbalanced", status=1)["error"]


@native
@pytest.mark.long
def test_measure_refuses_a_hot_mark(takt, build):
    assert "too many" in measure(takt, "hot", chain(build, 2000000)[0], status=1)["error"]


@pytest.mark.parametrize("option", ["-o", "--save-trace"])
def test_no_output_replaces_the_manifest(takt, build, tmp_path, option):
    manifest = tmp_path / "regions.json"
    manifest.write_text('{"regions": [{"symbol": "main"}]}')
    flags = ["--regions", manifest, option, manifest]
    result = takt("run", *flags, "--", build("hello.c", "-static"), status=125)
    assert "would replace the manifest" in result.stderr
    assert manifest.read_text() == '{"regions": [{"symbol": "main"}]}'

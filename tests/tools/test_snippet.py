"""`takt snippet` on assembly and bytes, and its formats. Skylake's latencies are Intel's own."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from snippets import each, estimate

IMUL, ADD = "480fafc0", "4801c0"


def test_every_spelling_is_the_same_multiplication(takt):
    first, *rest = estimate(
        takt,
        *each("--asm", "imul %rax,%rax", "imul rax, rax", "IMUL RAX,RAX # 5%a", "a: imul rax,rax;"),
        *each("--hex", IMUL, "0x48 0x0F 0xAF 0xC0", r"\x48\x0f\xaf\xc0"),
    )
    assert (first["cycles"], first["instructions"], first["bytes"]) == (3, 1, 4)
    assert first["bottleneck"] == "dependency chain (imulq)"
    assert first["same_code_as"] is None
    assert [result["same_code_as"] for result in rest] == [first["name"]] * 6
    assert len({result["name"] for result in rest}) == 6


def test_a_bare_register_is_not_a_symbol(takt):
    results = estimate(takt, *each("--asm", "push rax", "cltq"))
    assert [result["hex"] for result in results] == ["50", "4898"]


def test_independent_multiplications_fill_their_port(takt):
    text = "; ".join(f"imul r{n}, r{n}" for n in range(8, 14))
    (result,) = estimate(takt, "--asm", text, "--clock", "2GHz")
    assert (result["cycles"], result["nanoseconds"]) == (6, 3)
    assert result["bottleneck"] == "port SKLPort1"
    assert result["port_pressure"] == {"SKLPort1": 6}


@settings(max_examples=10)
@given(st.lists(st.sampled_from([(IMUL, 3), (ADD, 1)]), min_size=1, max_size=20))
def test_a_chain_takes_the_sum_of_its_latencies(takt, links):
    (result,) = estimate(takt, "--hex", "".join(code for code, _ in links))
    assert result["cycles"] == pytest.approx(sum(cycles for _, cycles in links), rel=0.01)


def test_a_loop_is_spared_the_decoders(takt):
    """Three 10-byte moves take two 16-byte fetches, but less than a cycle of four ALUs."""
    text = "; ".join(f"movabs r{n}, 0x1122334455667788" for n in range(8, 11))
    assert estimate(takt, "--asm", text)[0]["cycles"] == pytest.approx(30 / 16, rel=0.1)
    assert estimate(takt, "--asm", text, "--loop")[0]["cycles"] < 1.6


def test_a_counted_loop_runs_and_may_clobber_registers(takt, arch, cpu):
    text = {
        "x86_64": "xor ebx,ebx; xor ebp,ebp; xor r15d,r15d; mov ecx,100;"
        "1: add rax,rdx; add rax,rdx; dec ecx; jnz 1b",
        "aarch64": "mov x19,0; mov x29,0; mov x30,0; mov x1,100;"
        "1: add x0,x0,x2; add x0,x0,x2; subs x1,x1,1; b.ne 1b",
    }
    (result,) = estimate(takt, "--asm", text[arch], cpu=cpu)
    assert result["executed"]
    assert result["instructions"] == 404
    assert result["cycles"] == pytest.approx(200, rel=0.15)


def test_setup_is_assembly_for_assembly(takt):
    text = "mov ecx, edx; 1: dec ecx; jnz 1b"
    assert estimate(takt, "--setup", "mov edx, 7", "--asm", text)[0]["instructions"] == 15


def test_regions_of_compiler_output(takt, tmp_path):
    source = tmp_path / "kernel.s"
    source.write_text("""
        .text; .globl f; .type f, @function
        f: .cfi_startproc
        movsd .LC0(%rip), %xmm0
        # LLVM-MCA-BEGIN the loop
        .L2: imulq %rax, %rax
        # LLVM-MCA-BEGIN inner
        addq %rax, %rax
        # LLVM-MCA-END inner
        decq %rcx
        jne .L2
        # LLVM-MCA-END
        ret
        .cfi_endproc
        .section .rodata
        .LC0: .quad 1
    """)
    loop, inner = estimate(takt, source)
    assert (loop["name"], loop["instructions"], loop["cycles"]) == ("the loop", 4, 4)
    assert (inner["name"], inner["hex"]) == ("inner", ADD)

    source.write_text(source.read_text().replace("LLVM-MCA", ""))
    (whole,) = estimate(takt, source)
    assert whole["instructions"] == 6
    assert "not followed" in whole["warnings"][0]


@pytest.mark.parametrize(
    "text",
    [
        f"{IMUL}\n{ADD}",
        f"\ufeffhex,cycles\r\n{IMUL},3\r\n\r\n{ADD},1\r\n",
        f'My blocks\n\nBlock;Cycles\n"0x{IMUL.upper()}";3,0\n;\n48 01 c0\t1\n',
        f"# two blocks\r{IMUL} # imul\r{ADD}\r",
    ],
)
def test_hex_files_as_people_save_them(takt, tmp_path, text):
    (tmp_path / "blocks.csv").write_bytes(text.encode())
    results = estimate(takt, "--hex-file", tmp_path / "blocks.csv")
    assert [(result["name"], result["cycles"]) for result in results] == [(IMUL, 3), (ADD, 1)]


def test_bad_blocks_keep_their_places(takt):
    text = f"zz\n{IMUL}\n480\n480f\n,1\n{ADD}\n"
    results = estimate(takt, "--hex-file", "/dev/stdin", input=text, status=1)
    assert [result.get("cycles") for result in results] == [None, 3, None, None, None, 1]
    errors = [result["error"] for result in results if "error" in result]
    for error, cause in zip(errors, [":1: char", "odd", "not a whole", "empty"], strict=True):
        assert cause in error


def test_an_assembly_error_has_its_line_and_a_caret(takt):
    result = takt("snippet", "--asm", "nop\nmovq %rax, %foo", "--hex", IMUL, status=1)
    assert result.stderr.splitlines() == [
        "takt: --asm:2:12: invalid register name",
        "      movq %rax, %foo",
        "                 ^",
    ]
    assert "3.00" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ([], 2, "needs code"),
        (["missing.s"], 1, "cannot read missing.s"),
        (["notes.txt"], 1, "neither a .c nor a .s"),
        (["--hex-file", "/dev/null"], 1, "holds no blocks"),
        (["--hex-file", "/dev/zero"], 1, "not plain text"),
        (["--asm", ".rept 70000; nop; .endr"], 1, "more than 65536"),
        (["--tracer=qemu", "--asm", "jmp 1f; 1: vpaddd zmm0, zmm0, zmm0"], 1, "vpaddd %zmm0"),
        (["--asm", "xor eax, eax; jz 1f; 1: mov rax, [rax + 8]"], 1, "at address 0x8"),
    ],
)
def test_refusals(takt, arguments, status, cause):
    assert cause in takt("snippet", *arguments, status=status).stderr


@pytest.mark.long
def test_an_endless_snippet_is_stopped(takt):
    """It waits in pause(2), so that the test leaves the processor to others."""
    result = takt("snippet", "--asm", "1: mov eax, 34; syscall; jmp 1b", status=1)
    assert "stopped after 20 s" in result.stderr


def test_doubts_are_stated(takt):
    arguments = ["--cpu", "znver2", "--asm", "fnsave (%rdi)"]
    assert "no model of fnsave" in takt("snippet", *arguments).stdout
    assert "no model of fnsave" in takt.json("snippet", *arguments)["results"][0]["warnings"][0]
    borrower = next(row for row in takt.json("cpus")["rows"] if row["quality"] == "borrowed")
    arguments = ["--cpu", borrower["name"], "--asm", "nop"]
    (warning,) = takt.json("snippet", *arguments)["warnings"]
    assert warning in takt("snippet", *arguments).stdout


def test_the_timeline_shows_a_chain(takt):
    rows = estimate(takt, "--hex", IMUL, "--timeline")[0]["timeline"]
    assert [row["issue"] - rows[0]["issue"] for row in rows[:3]] == [0, 3, 6]
    assert "=eeeR" in takt("snippet", "--cpu", "skylake", "--hex", IMUL, "--timeline").stdout


def test_formats(takt):
    def printed(form):
        inputs = ["--asm", "imul rax, rax # |\x1b", "--hex", "=1"]
        return takt("snippet", "--cpu", "skylake", "--format", form, *inputs, status=1).stdout

    good, bad = csv.DictReader(io.StringIO(printed("csv")))
    assert (float(good["cycles"]), good["error"]) == (3, "")
    assert (bad["name"], bad["cycles"]) == ("'=1", "")
    assert "\\|" in printed("markdown")
    assert "\x1b" not in printed("text") + printed("markdown")
    assert takt("snippet", "--hex", IMUL).stdout.startswith("3.00 cycles")


def test_intel_syntax_as_other_assemblers_spell_it(takt, tmp_path):
    (tmp_path / "a.asm").write_text("imul rax, rax ; nop\n; square it\n")
    texts = ["add eax, 0FFh", "inc dword [rdi]", "movsx rsi, esi", "movsx rax, DWORD PTR [rdi]"]
    results = estimate(takt, *each("--asm", *texts), tmp_path / "a.asm")
    assert [result["hex"] for result in results] == ["05ff000000", "ff07", "4863f6", "486307", IMUL]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--asm", "mul x0, x0, x0"], "this is aarch64 code"),
        (["--cpu", "neoverse-n1", "--asm", "imul rax, rax"], "this is x86_64 code"),
        (["--asm", "add eax, 1 ; add one"], "for a comment, use `//`"),
        (["--asm", "add eax, 10h\nfoo"], "--asm:2: invalid instruction mnemonic 'foo'"),
        (["--hex", "48"], "takt: 48: the bytes"),
        (["--hex-file", "/dev/stdin"], "a space does not end the first column"),
    ],
)
def test_common_mistakes_are_named(takt, arguments, message):
    assert message in takt("snippet", *arguments, input=f"{IMUL} 3.0\n", status=1).stderr


def test_a_bad_first_block_with_a_label_is_not_a_title(takt):
    text = f"zz,first\n{IMUL},second\n"
    results = estimate(takt, "--hex-file", "/dev/stdin", input=text, status=1)
    assert [result.get("cycles") for result in results] == [None, 3]


def test_the_timeline_shows_a_chain_through_memory(takt):
    [result] = estimate(takt, "--timeline", "--asm", "inc qword ptr [rdi]; inc rax; inc rbx")
    done = [row["done"] for row in result["timeline"][::3]]
    assert done[-1] - done[-2] == round(result["cycles"]) >= 5

"""The widths and offsets of a straight-line snippet's accesses."""

import itertools

import pytest

from snippets import each, estimate

STALL = "store_forwarding"
# A store of a byte, a store of a word, a load of a byte and a load of a word; each takes an offset.
X86 = ("movb %al, {}(%edi)", "movl %eax, {}(%edi)", "movzbl {}(%edi), %eax", "movl {}(%edi), %eax")
MIPS = ("sb $2, {}($4)", "sw $2, {}($4)", "lbu $2, {}($4)", "lw $2, {}($4)")
ACCESSES = {
    "x86_64": tuple(text.replace("edi", "rdi") for text in X86),
    "i386": X86,
    "aarch64": tuple(f"{name} w0, [x1, {{}}]" for name in ("strb", "str", "ldrb", "ldr")),
    "arm": tuple(f"{name} r0, [r1, #{{}}]" for name in ("strb", "str", "ldrb", "ldr")),
    "riscv64": tuple(f"{name} a0, {{}}(a1)" for name in ("sb", "sw", "lbu", "lw")),
    "mips": MIPS,
    "mipsel": MIPS,
    "ppc64le": tuple(f"{name} 3, {{}}(4)" for name in ("stb", "stw", "lbz", "lwz")),
    "s390x": tuple(f"{name} %r1, {{}}(%r2)" for name in ("stc", "st", "llc", "l")),
}


def test_a_word_waits_for_a_byte_within_it_in_every_language(takt):
    variables = ["--var", "char *p", "--var", "long x"]
    code = "*(volatile char *)(p + 1) = x; x = *(volatile long *)p"
    inputs = ["--asm", "movb %al, 1(%rdi); movq (%rdi), %rax", "--hex", "884701488b07", "-c", code]
    results = estimate(takt, *variables, *inputs, cpu="znver4")
    # A Zen 4 was measured at 19 cycles.
    assert [result["cycles"] for result in results] == pytest.approx([19] * 3, rel=0.1)
    assert {result["bottleneck"] for result in results} == {
        "store-forwarding stall (movq after movb)"
    }


@pytest.mark.parametrize("name", ACCESSES)
def test_only_a_load_of_more_than_its_store_wrote_stalls(takt, name):
    store_byte, store_word, load_byte, load_word = ACCESSES[name]
    texts = [
        f"{store_byte.format(3)}; {load_word.format(0)}",
        f"{store_word.format(0)}; {load_byte.format(3)}",
        f"{store_byte.format(4)}; {load_word.format(0)}",
    ]
    wider, within, beside = takt.json("snippet", "--arch", name, *each("--asm", *texts))["results"]
    assert wider["bottleneck_kind"] == STALL
    assert STALL not in (within["bottleneck_kind"], beside["bottleneck_kind"])
    assert wider["cycles"] > within["cycles"] >= beside["cycles"]


def test_a_stall_is_an_overlap_that_the_store_does_not_cover(takt):
    names = {1: "byte", 2: "word", 4: "dword", 8: "qword"}
    registers = {1: "al", 2: "ax", 4: "eax", 8: "rax"}
    cases = list(itertools.product(names, range(0, 18, 3), names))
    texts = [
        f"mov [rdi + 8], {registers[stored]}; add {registers[loaded]}, {names[loaded]} [rdi + {at}]"
        for stored, at, loaded in cases
    ]
    results = estimate(takt, *each("--asm", *texts))
    for (stored, at, loaded), result in zip(cases, results, strict=True):
        written, read = set(range(8, 8 + stored)), set(range(at, at + loaded))
        stalls = bool(read & written and read - written)
        assert (result["bottleneck_kind"] == STALL) == stalls, result["name"]


@pytest.mark.parametrize("address", ["{}(%rip)", "{}", "{}(%rsi)"])
def test_symbols_are_apart_and_keep_their_offsets(takt, address):
    def pair(store, stored, loaded):
        return f"{store}, {address.format(stored)}; movq {address.format(loaded)}, %rax"

    texts = [
        pair("movl %eax", "a", "b"),
        pair("movq %rax", "a", "a"),
        pair("movb %al", "a+1", "a"),
        pair("movl $b", "a", "a"),
    ]
    apart, same, byte, constant = estimate(takt, *each("--asm", *texts))
    assert apart["cycles"] < 2
    assert same["bottleneck"].startswith("dependency chain through memory")
    assert byte["bottleneck_kind"] == constant["bottleneck_kind"] == STALL


def test_a_load_across_two_lines_takes_its_port_twice(takt):
    texts = ["mov 56(%rdi), %rax", "mov 60(%rdi), %rax", "movaps -8(%rsp), %xmm0"]
    results = estimate(takt, "--loop", *each("--asm", *texts))
    assert [result["cycles"] for result in results] == pytest.approx([0.5, 1, 0.5], rel=0.05)


def test_a_stall_has_its_name_in_code_that_is_run(takt):
    (result,) = estimate(takt, "--asm", "movb %al, 1(%rdi); jmp 1f; 1: movq (%rdi), %rax")
    assert result["bottleneck"] == "store-forwarding stall (movq after movb)"

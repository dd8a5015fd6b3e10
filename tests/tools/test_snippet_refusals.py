"""Snippets that have no cost to give: instructions that the CPU lacks, and files with no code."""

import pytest

from snippets import estimate


@pytest.mark.parametrize(
    ("text", "lacking", "having"),
    [
        ("sha256rnds2 %xmm0, %xmm1, %xmm2", "haswell", "znver1"),
        ("vpaddd %ymm0, %ymm1, %ymm2", "ivybridge", "haswell"),
        ("vaddps %zmm0, %zmm1, %zmm2", "alderlake", "skylake-avx512"),
        ("vaddps %xmm16, %xmm1, %xmm2", "znver3", "znver4"),
        ("vpermb %zmm0, %zmm1, %zmm2", "cascadelake", "icelake-server"),
        ("adcx %rax, %rbx", "haswell", "broadwell"),
        ("extrq %xmm0, %xmm1", "skylake", "znver2"),
        ("bfdot v0.4s, v1.8h, v2.8h", "neoverse-n1", "neoverse-v1"),
        ("ldadd x0, x1, [x2]", "cortex-a72", "neoverse-n1"),
        ("add z0.s, z1.s, z2.s", "apple-m1", "neoverse-v2"),
        ("crc32w r0, r1, r2", "cortex-a15", "cortex-a32"),
        (".thumb; lda r0, [r1]", "cortex-a15", "cortex-a32"),
        ("vadd.vv v1, v2, v3", "sifive-u74", "sifive-x280"),
        ("modsd 3, 4, 5", "pwr8", "pwr9"),
        ("pld 3, 8(4)", "pwr9", "pwr10"),
        ("selgr %r1, %r2, %r3, 8", "z14", "z15"),
    ],
)
def test_an_instruction_that_the_cpu_lacks_is_an_error(takt, text, lacking, having):
    (refused,) = estimate(takt, "--asm", text, cpu=lacking, status=1)
    assert f"{lacking} lacks the instruction" in refused["error"]
    (accepted,) = estimate(takt, "--asm", text, cpu=having)
    assert accepted["cycles"] > 0


def test_bytes_and_c_are_refused_alike_and_the_rest_go_on(takt):
    inputs = ["--hex", "c5f5fed0", "-c", "v = _mm256_add_epi32(v, v)", "--asm", "nop"]
    options = ["--var", "__m256i v", "--cflags", "-mavx2"]
    *refused, nop = estimate(takt, *options, *inputs, cpu="ivybridge", status=1)
    assert ["needs avx2" in result["error"] for result in refused] == [True, True]
    assert nop["cycles"] == pytest.approx(0.25, rel=0.05)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("endbr64; tzcnt %eax, %ebx; prefetchw (%rdi)", "ivybridge"),
        ("paciasp; bti c", "cortex-a53"),
        ("aese v0.16b, v1.16b; eor3 v0.16b, v1.16b, v2.16b, v3.16b", "neoverse-v2"),
    ],
)
def test_hints_and_optional_extensions_are_no_error(takt, text, name):
    assert estimate(takt, "--asm", text, cpu=name)[0]["cycles"] > 0


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.s", ""),
        ("a.s", "# nothing\n.text\nlabel:\n"),
        ("a.asm", "; nothing\n"),
        ("a.c", ""),
        ("a.c", "#include <stdio.h>\n/* nothing */\n"),
    ],
)
def test_a_file_with_no_code_is_an_error(takt, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert f"{name} holds no code" in takt("snippet", tmp_path / name, status=1).stderr

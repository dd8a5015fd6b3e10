"""QEMU has no AVX-512, so these accesses are worked out from each instruction's definition."""

import random
import subprocess

import pytest

from executions import needs_host, read_executions, touched

pytestmark = needs_host("avx512f", "avx512bw", "avx512vl", "avx512_vbmi2")

AT = 0x10000000 + 1024
# Each with its lanes, their bytes in memory, and how the mask in k1 picks among them.
FORMS = [
    ("vmovdqu8 {m}, %zmm1{k}", 64, 1, "span"),
    ("vmovdqu16 %ymm17, {m}{k}", 16, 2, "span"),
    ("vmovups %zmm2, {m}{k}", 16, 4, "span"),
    ("vpaddq {m}, %xmm2, %xmm19{k}{{z}}", 2, 8, "span"),
    ("vpcmpeqb {m}, %ymm2, %k2{k}", 32, 1, "span"),
    ("vpmovzxbd {m}, %zmm3{k}", 16, 1, "span"),
    ("vpmovqw %zmm3, {m}{k}", 8, 2, "span"),
    ("vcvtps2pd {m}, %zmm3{k}", 8, 4, "span"),
    ("vmovsd {m}, %xmm3{k}", 1, 8, "span"),
    ("vpcompressd %zmm4, {m}{k}", 16, 4, "packed"),
    ("vpcompressb %zmm4, {m}{k}", 64, 1, "packed"),
    ("vexpandpd {m}, %zmm20{k}", 8, 8, "packed"),
    ("vpexpandw {m}, %ymm2{k}", 16, 2, "packed"),
    ("vmovdqu64 %zmm1, {m}", 1, 64, "all"),
    ("vpermd {m}, %zmm1, %zmm2{k}", 1, 64, "all"),
    ("vpternlogd $0x96, {m}{{1to16}}, %zmm1, %zmm2", 1, 4, "all"),
    ("vbroadcasti32x4 {m}, %zmm2", 1, 16, "all"),
    ("kmovq {m}, %k3", 1, 8, "all"),
    ("vpgatherdd 128(%rbx, %zmm21, 4), %zmm1{k}", 16, 4, "indexed"),
    ("vpgatherdq 128(%rbx, %ymm21, 4), %zmm4{k}", 8, 8, "indexed"),
    ("vgatherqps 128(%rbx, %ymm12, 4), %xmm17{k}", 4, 4, "indexed"),
    ("vpscatterdd %zmm2, 128(%rbx, %zmm21, 4){k}", 16, 4, "indexed"),
    ("vscatterqpd %zmm3, 128(%rbx, %zmm12, 4){k}", 8, 8, "indexed"),
    ("vpscatterdq %xmm3, 128(%rbx, %xmm21, 4){k}", 2, 8, "indexed"),
]
OPERANDS = ["data+1024(%rip)", "128(%rbx)", "%gs:128(%rbx)", "128(%ebx)"]
VECTORS = [1, 2, 3, 4, 17, 19, 20]


def expect(lanes, size, picks, mask, indices):
    on = [lane for lane in range(lanes) if mask >> lane & 1]
    if picks == "indexed":
        return touched((AT + 4 * indices[lane], size) for lane in on)
    if picks == "span":
        return touched([(AT + on[0] * size, (on[-1] + 1 - on[0]) * size)] if on else [])
    return touched([(AT, size * (len(on) if picks == "packed" else lanes))])


@pytest.mark.parametrize("flags", [[], ["--values"]])
def test_results_are_the_hosts_and_accesses_follow_the_mask(takt, build, tmp_path, flags):
    chance = random.Random(1)
    indices = [chance.randrange(-128, 128) for _ in range(16)]
    code, expected = [], []
    for text, *form in FORMS * 8:
        bits = chance.getrandbits(64)
        mask = chance.choice([0, 2**64 - 1, bits, bits, bits & chance.getrandbits(64)])
        instruction = text.format(m=chance.choice(OPERANDS), k="{%k1}")
        code.append(f"movabs ${mask}, %rax; kmovq %rax, %k1; {instruction}")
        places = expect(*form, mask, indices)
        stores = text.endswith(("{m}", "{m}{k}", "){k}"))
        expected.append((instruction, set(), places) if stores else (instruction, places, set()))
    source = tmp_path / "program.s"
    source.write_text(f"""
        .data; data: .byte {str(indices + list(chance.randbytes(2032)))[1:-1]}; .skip 2048
        .text; .globl _start; _start: mov $data+1024-128, %ebx
        vpmovsxbd data, %zmm21; vpmovsxbq data, %zmm12
        {"; ".join(code)}
        {"; ".join(f"vmovups %zmm{n}, data+{2048 + 64 * n}" for n in VECTORS)}
        kmovq %k2, data; kmovq %k3, data+8
        mov $1, %eax; mov $1, %edi; mov $data, %esi; mov $4096, %edx; syscall
        mov $60, %eax; mov $0, %edi; syscall
    """)
    program = build(source, f"-Wl,-Tdata={AT - 1024:#x}")
    output = subprocess.run([program], capture_output=True, check=True).stdout
    options = ["--tracer", "native", *(flags or ["--save-trace", tmp_path / "trace"])]
    assert takt("run", *options, "--", program, text=False).stdout == output
    if not flags:
        executions = read_executions(tmp_path / "trace")[5::3]
        for execution, (text, loads, stores) in zip(executions, expected, strict=False):
            assert (touched(execution.loads), touched(execution.stores)) == (loads, stores), text
        assert len(executions) > len(expected)


def test_values_leave_alone_the_memory_that_a_mask_leaves_out(takt, assemble):
    code = "mov $1, %eax; kmovw %eax, %k1; vmovups %zmm0, buffer+(1<<20)-4{%k1}"
    takt("run", "--tracer", "native", "--values", "--", assemble(code))

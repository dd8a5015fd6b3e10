"""Accesses that QEMU leaves out or reports in another form. Each address is known by arithmetic."""

import re

import pytest

from conftest import CPUS
from executions import disassemble, read_executions, touched

# Each register is set in the prefetch's block and then overwritten, so QEMU need never store it.
PREFETCHES = {
    "x86_64": {
        "mov $0x1000, %eax; prefetcht0 (%rax); mov $1, %eax": 0x1000,
        "mov $0x2000, %r13d; prefetcht1 -8(%r13); mov $1, %r13d": 0x1FF8,
        "mov $0x30, %ebx; mov $2, %r12d; prefetcht2 0x1000(%rbx,%r12,8); mov $1, %ebx": 0x1040,
        "mov $5, %ecx; prefetchnta 0x100(,%rcx,4); mov $1, %ecx": 0x114,
        "mov $0x4000, %esp; prefetchw 1(%rsp)": 0x4001,
        "mov $0x10, %esi; mov $0x200, %edi; prefetch (%rsi,%rdi)": 0x210,
        "mov $0x10, %ebp; mov $0x300, %edx; prefetcht0 (%rbp,%rdx)": 0x310,
        "prefetcht0 0x1234": 0x1234,
        "prefetcht0 0x40(%rip)": lambda at: at + 7 + 0x40,
        "mov $-16, %rax; prefetcht0 0x20(%eax)": 0x10,
        "mov $158, %eax; mov $0x1002, %edi; mov $0x7000, %esi; syscall; prefetcht0 %fs:8": 0x7008,
        "mov $158, %eax; mov $0x1001, %edi; syscall; prefetcht0 %gs:(%rsi)": 0xE000,
    },
    "aarch64": {
        "mov x3, 0x1000; prfm pldl1keep, [x3, 32760]; mov x3, 1": 0x1000 + 32760,
        "mov x30, 0x2000; prfum pstl2strm, [x30, -3]; mov x30, 1": 0x1FFD,
        "mov x0, 0x3000; mov sp, x0; prfm pldl3keep, [sp]": 0x3000,
        "mov x1, 5; prfm pldl1strm, [x0, x1, lsl 3]; mov x1, 1": 0x3028,
        "mov w1, -2; prfm pldl1keep, [x0, w1, sxtw 3]": 0x2FF0,
        "mov x1, -2; prfm pldl1keep, [x0, w1, uxtw]": 0x3000 + 0xFFFFFFFE,
        "prfm pldl1keep, [x0, xzr]": 0x3000,
        "prfm pldl1keep, . - 64": lambda at: at - 64,
    },
}


@pytest.fixture
def executions(takt, assemble, tmp_path, tracer):
    def run(text, mnemonic, arch="x86_64"):
        program = assemble(text, arch=arch)
        flags = ["--save-trace", tmp_path / "trace"]
        report = takt.estimate(program, cpu=CPUS[arch], flags=flags)
        assert not any("does not report" in warning for warning in report["warnings"])
        texts = disassemble(program, f"{arch}-linux-gnu-objdump")
        everything = read_executions(tmp_path / "trace")
        found = [each for each in everything if re.search(mnemonic, texts[each.address])]
        return report, found

    return run


def test_a_prefetch_is_a_load_of_one_byte(executions, arch):
    cases = PREFETCHES[arch]
    _, found = executions(";".join(cases), "^pr[ef]", arch)
    for each, (text, address) in zip(found, cases.items(), strict=True):
        expected = address(each.address) if callable(address) else address
        assert (each.loads, each.stores) == ([(expected, 1)], []), text


STREAMING = {
    "x86_64": (
        "mov $buffer, %eax; movnti %ecx, (%rax); movntdq %xmm0, 64(%rax);vmovntps %ymm0, 128(%rax)",
        [(0, 4), (64, 16), (128, 32)],
    ),
    "aarch64": ("adrp x0, buffer; stnp x1, x2, [x0]; stnp q0, q1, [x0, 64]", [(0, 16), (64, 32)]),
}


def test_a_streaming_store_has_its_bytes(executions, arch):
    text, ranges = STREAMING[arch]
    _, found = executions(text, "movnt|stnp", arch)
    buffer = found[0].stores[0][0]
    assert buffer % 4096 == 0
    for each, (offset, size) in zip(found, ranges, strict=True):
        assert not each.loads
        assert touched(each.stores) == touched([(buffer + offset, size)])


@pytest.mark.parametrize("offset", [0, 62])
@pytest.mark.parametrize("instruction", ["lock add %ecx,", "xchg %ecx,", "lock cmpxchg %ecx,"])
def test_a_locked_access_counts_once_beside_shared_memory(executions, instruction, offset):
    """A shared mapping, like a thread, makes QEMU do atomics in another way."""
    report, found = executions(
        "mov $9, %eax; mov $0x10000000, %edi; mov $4096, %esi; mov $3, %edx; mov $0x31, %r10d;"
        "mov $-1, %r8; mov $0, %r9d; syscall; mov $10, %ebx;"
        f"1: mov 128(%rdi), %edx; {instruction} {offset}(%rdi); dec %ebx; jnz 1b",
        "lock|xchg",
    )
    assert report["totals"]["instructions"] == 9 + 10 * 4 + 3
    access = [(0x10000000 + offset, 4)]
    assert [(each.loads, each.stores) for each in found] == [(access, access)] * 10

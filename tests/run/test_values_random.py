"""Random arithmetic, against results that Python computes."""

import operator
import random
import struct

import pytest

OPERATIONS = {  # x86-64's name, and AArch64's
    ("add", "add"): operator.add,
    ("sub", "sub"): operator.sub,
    ("and", "and"): operator.and_,
    ("or", "orr"): operator.or_,
    ("xor", "eor"): operator.xor,
    ("imul", "mul"): operator.mul,
}
X86_REGISTERS = {
    8: ["al", "bh", "sil", "r9b"],
    16: ["ax", "bx", "si", "r9w"],
    32: ["eax", "ebx", "esi", "r9d"],
    64: ["rax", "rbx", "rsi", "r9"],
}


def pack(lanes, bits):
    return sum(lane % (1 << bits) << bits * i for i, lane in enumerate(lanes))


def float_bits(number, bits):
    return int.from_bytes(struct.pack("<f" if bits == 32 else "<d", number), "little")


def data(a, b):
    """Puts two 256-bit numbers at the labels 1 and 2."""
    return (
        f".data; .balign 32; 1: .octa {a % 2**128}, {a >> 128}; 2: .octa {b % 2**128}, {b >> 128}"
    )


def lanes_case(rng, bits, count):
    a, b = ([rng.getrandbits(bits) for _ in range(count)] for _ in range(2))
    return pack(a, bits), pack(b, bits), pack(map(operator.sub, a, b), bits)


def floats_case(rng, bits, count):
    a, b = ([rng.randrange(-(2**23), 2**23) / 64 for _ in range(count)] for _ in range(2))
    columns = a, b, map(operator.mul, a, b)
    return (pack([float_bits(x, bits) for x in column], bits) for column in columns)


def x86_case(rng):
    """Returns assembly in which one instruction computes, its operands, and its result."""
    kind = rng.choice(["register", "memory", "shift", "wide", "divide", "lanes", "floats"])
    bits = rng.choice([8, 16, 32, 64])
    a, b = rng.getrandbits(bits), rng.getrandbits(bits) | 1
    suffix = {8: "b", 16: "w", 32: "l", 64: "q"}[bits]
    register = rng.choice(X86_REGISTERS[bits])
    load = f"mov 1b, %{register}"
    (name, _), compute = rng.choice(list(OPERATIONS.items())[:-1])
    if kind == "register":
        return f"{load}; {name} 2b, %{register}", a, b, compute(a, b) % 2**bits
    if kind == "memory":
        return (
            f"{load}; {rng.choice(['', 'lock'])} {name} %{register}, 2b",
            a,
            b,
            compute(b, a) % 2**bits,
        )
    if kind == "shift":
        count = rng.randrange(1, bits)
        return f"{load}; shr ${count}, %{register}", a, b, a >> count
    if kind == "wide":
        return f"mov 1b, %rax; mul{suffix} 2b", a, b, a * b
    if kind == "divide":
        return f"mov 1b, %rax; mov $0, %edx; div{suffix} 2b", a, b, pack(divmod(a, b), bits)
    width = rng.choice([128, 256])
    vector = f"%{'x' if width == 128 else 'y'}mm{rng.randrange(16)}"
    if kind == "lanes":
        code = f"vpsub{suffix.replace('l', 'd')} 2b, {vector}, {vector}"
        return f"vmovdqu 1b, {vector}; {code}", *lanes_case(rng, bits, width // bits)
    bits, is_scalar = max(bits, 32), width == 128 and rng.random() < 0.5
    code = f"vmul{'s' if is_scalar else 'p'}{'s' if bits == 32 else 'd'} 2b, {vector}, {vector}"
    count = 1 if is_scalar else width // bits
    return f"vmovdqu 1b, {vector}; {code}", *floats_case(rng, bits, count)


def aarch64_case(rng):
    kind = rng.choice(["register", "memory", "shift", "divide", "lanes", "floats"])
    bits = rng.choice([32, 64])
    a, b = rng.getrandbits(bits), rng.getrandbits(bits // 2) | 1
    x, y, z = (f"{'w' if bits == 32 else 'x'}{n}" for n in rng.sample(range(2, 31), 3))
    start = "adr x0, 1b; adr x1, 2b"
    load = f"{start}; ldr {x}, [x0]; ldr {y}, [x1]"
    (_, name), compute = rng.choice(list(OPERATIONS.items()))
    if kind == "register":
        return f"{load}; {name} {z}, {x}, {y}", a, b, compute(a, b) % 2**bits
    if kind == "memory":
        return f".arch armv8.2-a; {load}; ldeor {x}, {z}, [x1]", a, b, a ^ b
    if kind == "shift":
        count = rng.randrange(1, bits)
        return f"{load}; lsr {z}, {x}, {count}", a, b, a >> count
    if kind == "divide":
        return f"{load}; udiv {z}, {x}, {y}", a, b, a // b
    numbers = rng.sample(range(32), 3)
    load = f"{start}; ldr q{numbers[1]}, [x0]; ldr q{numbers[2]}, [x1]"
    bits = rng.choice([8, 16, 32, 64]) if kind == "lanes" else bits
    letter, count = {8: "b", 16: "h", 32: "s", 64: "d"}[bits], rng.choice([64, 128]) // bits
    operands = ", ".join(f"v{n}.{count}{letter}" if count > 1 else f"d{n}" for n in numbers)
    if kind == "lanes":
        return f"{load}; sub {operands}", *lanes_case(rng, bits, count)
    return f"{load}; fmul {operands}", *floats_case(rng, bits, count)


@pytest.mark.parametrize("seed", [1, 2])
def test_results_are_those_that_python_computes(takt, assemble, arch, cpu, seed):
    rng = random.Random(seed)
    cases = [(x86_case if arch == "x86_64" else aarch64_case)(rng) for _ in range(400)]
    program = assemble("\n".join(f"{data(a, b)}; .text; {code}" for code, a, b, _ in cases), arch)
    rows = takt.json("values", takt.record(program, cpu=cpu, flags=["--values"]))["rows"]
    rows.sort(key=lambda row: int(row["address"], 16))
    assert len(rows) == len(cases)
    for row, (code, _, _, result) in zip(rows, cases, strict=True):
        assert [(top["value"], top["count"]) for top in row["top"]] == [(hex(result), 1)], code

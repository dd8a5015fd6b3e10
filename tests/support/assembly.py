"""Pieces of assembly for the `assemble` fixture, on both architectures."""

EXIT_INSTRUCTIONS = 3

# Points the register that LOAD and STORE use at `buffer`, in one instruction.
POINT_AT_BUFFER = {"x86_64": "lea buffer(%rip), %rsi", "aarch64": "adrp x1, buffer"}
LOAD = {"x86_64": "mov (%rsi), %rdx", "aarch64": "ldr x2, [x1]"}
STORE = {"x86_64": "mov %rbx, 64(%rsi)", "aarch64": "str x3, [x1, 64]"}
JUMP = {"x86_64": "jmp", "aarch64": "b"}


def loop(arch, rounds, body, depth=0):
    """Runs `body` up to 65535 times, with one instruction before and two more in each round."""
    label = 90 + depth
    if arch == "x86_64":
        counter = f"%r{15 - depth}"
        return f"mov ${rounds}, {counter}\n{label}: {body}\ndec {counter}; jnz {label}b\n"
    counter = f"x{28 - depth}"
    return (
        f"mov {counter}, {rounds}\n{label}: {body}\nsubs {counter}, {counter}, 1; b.ne {label}b\n"
    )

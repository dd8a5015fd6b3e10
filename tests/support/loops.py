"""Programs whose functions have chosen names and known instruction counts, and JSON's schemas."""

import json
import subprocess

import jsonschema

from conftest import ROOT

LOOP = {
    "x86_64": "mov ${rounds}, %ecx\n1: dec %ecx\njnz 1b\nret",
    "aarch64": "mov w0, #{rounds}\n1: subs w0, w0, #1\nb.ne 1b\nret",
}
CALL = {"x86_64": "call", "aarch64": "bl"}
EXIT = {
    "x86_64": "mov ${status}, %edi\nmov $60, %eax\nsyscall",
    "aarch64": "mov x0, #{status}\nmov x8, #93\nsvc #0",
}


def cost(rounds):
    """The instructions that one call of a loop executes."""
    return 2 * rounds + 2


def function(symbol, body):
    return (
        f'.type "{symbol}", %function\n"{symbol}":\n.cfi_startproc\n{body}\n.cfi_endproc\n'
        f'.size "{symbol}", . - "{symbol}"\n'
    )


def loops(rounds_by_symbol, arch="x86_64"):
    return "".join(
        function(symbol, LOOP[arch].format(rounds=rounds))
        for symbol, rounds in rounds_by_symbol.items()
    )


def start(symbols, arch="x86_64", status=0):
    """Calls each symbol once, and exits: 3 instructions more than there are calls."""
    calls = "".join(f'{CALL[arch]} "{symbol}"\n' for symbol in symbols)
    return ".globl _start\n" + function("_start", calls + EXIT[arch].format(status=status))


def link(program, sources, *flags, arch="x86_64"):
    """Writes `sources`, texts by relative path, beside `program`, and builds it from them."""
    for name, text in sources.items():
        source = program.parent / name
        source.parent.mkdir(parents=True, exist_ok=True)
        source.write_text(text, errors="surrogateescape")
    command = [f"{arch}-linux-gnu-gcc", "-nostdlib", "-g", *sources, *flags, "-o", program]
    subprocess.run(command, cwd=program.parent, check=True)
    return program


def loop_program(program, rounds_by_symbol, *flags, arch="x86_64", status=0):
    text = loops(rounds_by_symbol, arch) + start(rounds_by_symbol, arch, status)
    return link(program, {"loops.s": text}, "-static", *flags, arch=arch)


def validated(document, schema_name):
    schema = json.loads((ROOT / "schemas" / f"{schema_name}.schema.json").read_text())
    jsonschema.validate(document, schema)
    return document

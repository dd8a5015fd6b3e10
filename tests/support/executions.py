"""What the tests of the native tracer need of the host, and a saved trace as instructions."""

import dataclasses
import itertools
import platform
import re
import struct
import subprocess
from pathlib import Path

import pytest

from traces import read_records

BLOCK, WORDS, FAULT = 5, 6, 7


def needs_host(*features):
    """A mark that skips."""
    if platform.machine() != "x86_64":
        return pytest.mark.skip(reason="the native tracer needs an x86-64 host")
    missing = sorted(set(features) - set(Path("/proc/cpuinfo").read_text().split()))
    return pytest.mark.skipif(bool(missing), reason=f"the host lacks {', '.join(missing)}")


@dataclasses.dataclass
class Execution:
    address: int
    loads: list = dataclasses.field(default_factory=list)  # each an address and a size
    stores: list = dataclasses.field(default_factory=list)


def read_executions(path):
    """Of a program with one thread. The steps of a `rep` make one execution."""
    blocks, executions, start = [], [], 0
    for kind, body in read_records(path.read_bytes()):
        if kind == BLOCK:
            address, _, _, count = struct.unpack_from("<QQII", body)
            blocks.append(list(itertools.accumulate(body[24 : 23 + count], initial=address)))
        elif kind == FAULT:
            [address] = struct.unpack_from("<Q", body, 8)
            executions[start:] = [each for each in executions[start:] if each.address < address]
        elif kind == WORDS:
            for [word] in struct.iter_unpack("<Q", body[8:]):
                payload = word & (1 << 48) - 1
                if word >> 48 == 0xFFFF:
                    repeats = executions and executions[-1].address == blocks[payload][0]
                    start = len(executions) - bool(repeats)
                    executions += map(Execution, blocks[payload][bool(repeats) :])
                else:
                    execution = executions[start + (word >> 53)]
                    accesses = execution.stores if word >> 52 & 1 else execution.loads
                    accesses.append((payload, 1 << (word >> 48 & 15)))
    return executions


def touched(accesses):
    return {address + i for address, size in accesses for i in range(size)}


def disassemble(program, objdump="objdump"):
    """Each instruction's text, by its address."""
    command = [objdump, "-dz", "--no-show-raw-insn", program]
    listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return {int(at, 16): text for at, text in re.findall(r"(?m)^ *(\w+):\t(.*)", listing)}

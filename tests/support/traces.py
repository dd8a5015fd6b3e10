"""Writes traces as docs/reference/trace-format.md describes them, without takt's code."""

import struct
from collections import namedtuple

CLASSES = [
    *("trivial", "clock", "descriptor", "close", "read", "write", "transfer", "list", "lookup"),
    *("open", "create", "remove", "change", "new_descriptor", "connect", "poll", "wait", "wake"),
    *("signal", "random", "map", "unmap", "remap", "protect", "discard", "populate", "advise"),
    *("break", "fork", "vfork", "thread", "exit_thread", "exit", "exec", "start"),
    *("post", "await", "block", "spin", "link"),
]
FILES = [
    *("none", "regular", "directory", "pipe", "socket", "network", "terminal", "device"),
    *("random", "virtual", "event"),
]
FLAGS = ["failed", "by_loader", "shared", "writable", "populated", "huge", "not_huge", "datagram"]
CALL_FIELDS = ["address", "bytes", "file_id", "offset", "count", "waited"]
CALL_LAYOUT = struct.Struct("<QIBBH6Q")
Call = namedtuple("Call", ["thread", "number", "kind", "file", "flags", *CALL_FIELDS])


def record(kind, body=b""):
    return struct.pack("<II", kind, len(body)) + body


def prop(text):
    return record(1, text.encode())


def thread(process=0, executable=0, forked_from=0):
    return record(3, struct.pack("<III", process, executable, forked_from))


def instruction(address, code, *accesses, number=1):
    body = struct.pack("<QII", address, number, len(accesses))
    body += b"".join(struct.pack("<QII", *access) for access in accesses)
    return record(4, body + bytes.fromhex(code))


def block(address, *codes, file=0):
    parts = [bytes.fromhex(code) for code in codes]
    body = struct.pack("<QQII", address, 0, file, len(parts))
    return record(5, body + bytes(map(len, parts)) + b"".join(parts))


def words(*values, number=1):
    return record(6, struct.pack(f"<{len(values) + 1}Q", number, *values))


def enter(number):
    return 0xFFFF << 48 | number


def access(index, is_store, size_log2, address):
    return index << 53 | is_store << 52 | size_log2 << 48 | address


def system_call(kind, number=0, file="none", flags=(), thread=1, **fields):
    """As in system_call("write", 1, "pipe", address=0x8000, bytes=32). It follows its block."""
    values = [fields.pop(name, 0) for name in CALL_FIELDS]
    assert not fields, fields
    bits = sum(1 << FLAGS.index(flag) for flag in flags)
    body = CALL_LAYOUT.pack(thread, number, CLASSES.index(kind), FILES.index(file), bits, *values)
    return record(11, body)


def start(arch="x86_64", version=1):
    return b"TAKTRACE" + struct.pack("<I", version) + prop(f"arch={arch}")


def trace(*records, arch="x86_64"):
    return start(arch) + thread() + b"".join(records) + record(10)


def trace_with_calls(*records, arch="x86_64"):
    """A trace whose kernel is modelled."""
    return start(arch, 2) + prop("system_calls=1") + thread() + b"".join(records) + record(10)


def read_records(data):
    """Each kind, with its body."""
    at = 12
    while at < len(data):
        kind, size = struct.unpack_from("<II", data, at)
        yield kind, data[at + 8 : at + 8 + size]
        at += 8 + size


def read_call(body):
    thread, number, kind, file, bits, *values = CALL_LAYOUT.unpack(body)
    flags = {flag for bit, flag in enumerate(FLAGS) if bits >> bit & 1}
    return Call(thread, number, CLASSES[kind], FILES[file], flags, *values)


def read_calls(data):
    return [read_call(body) for kind, body in read_records(data) if kind == 11]


def every_call():
    """The contents of fixtures/v2.trace: it maps and touches 2 pages, writes and sleeps."""
    return trace_with_calls(
        prop("argument=fixture"),
        system_call("start"),
        system_call("map", 0, "regular", ["by_loader"], address=0x1000, bytes=4096, file_id=1),
        block(0x1000, "0f05"),
        block(0x1002, "488906", "488907", "0f05"),  # store, store, syscall
        words(enter(0)),
        system_call("map", 9, flags=["writable"], address=0x8000, bytes=8192),
        words(enter(1), access(0, 1, 3, 0x8000), access(1, 1, 3, 0x9000)),
        system_call("write", 1, "regular", address=0x8000, bytes=32, file_id=2, offset=8, count=32),
        words(enter(0)),
        system_call("wait", 35, waited=5_000_000),
        words(enter(0)),
        system_call("exit", 231),
    )


def every_kind():
    """The contents of fixtures/v1.trace: 2 processes, 8 instructions, 2 loads and a store."""
    return b"".join(
        [
            start(),
            prop("argument=fixture"),
            record(2, struct.pack("<I", 0) + b"/no/such/fixture"),
            thread(executable=1),
            block(0x1000, "488b07", "488906", "0f05", file=1),  # load, store, syscall
            block(0x2000, "90", "90", "488b07", "90"),
            words(enter(0), access(0, 0, 3, 0x8000), access(1, 1, 3, 0x9000)),
            thread(process=1, executable=1, forked_from=1),
            words(enter(1), number=2),
            record(7, struct.pack("<QQ", 2, 0x2002)),  # so only its first two ran
            record(8, struct.pack("<I", 2)),
            instruction(0x3000, "488b07", (0x8000, 8, 0)),
            instruction(0x3003, "90"),
            instruction(0x3004, "90"),
            record(9, struct.pack("<II", 1, 0) + b"child"),
            prop("exit_status=7"),
            record(10),
        ]
    )

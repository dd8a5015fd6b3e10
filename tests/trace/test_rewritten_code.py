"""Code that is written again and again at one address, as by a JIT."""

import collections
import sqlite3
from contextlib import closing

import pytest

VERSIONS, PASSES = 1500, 2
# Each pass writes `add $N, %eax; ret` for every N, and calls it.
REWRITER = f"""
    mov $9, %eax; xor %edi, %edi; mov $4096, %esi; mov $7, %edx
    mov $0x22, %r10d; mov $-1, %r8; xor %r9d, %r9d; syscall
    mov %rax, %rbx; movb $0x05, (%rbx); movb $0xc3, 5(%rbx)
    mov ${PASSES}, %r12d
    1: mov ${VERSIONS}, %ebp
    2: mov %ebp, 1(%rbx); call *%rbx
    dec %ebp; jnz 2b
    dec %r12d; jnz 1b
"""


@pytest.mark.parametrize("source", ["live", "replayed"])
def test_each_version_has_its_own_count(takt, assemble, tmp_path, source):
    trace = tmp_path / "trace"
    profile = takt.record(assemble(REWRITER), flags=["--save-trace", trace])
    if source == "replayed":
        takt("run", "--trace", trace, "-o", profile)
    [function] = takt.json("annotate", "--function", "[generated]", profile)["functions"]
    counts = collections.Counter()
    for row in function["rows"]:
        if row["kind"] == "instruction":
            assert row["text"] not in counts
            counts[row["text"]] = row["executions"]
    assert counts.pop("retq") == VERSIONS * PASSES
    values = {int(text.split("$")[1].split(",")[0], 0): count for text, count in counts.items()}
    assert values == dict.fromkeys(range(1, VERSIONS + 1), PASSES)


def test_each_version_has_its_own_values(takt, assemble):
    profile = takt.record(assemble(REWRITER), flags=["--values"])
    rows = takt.json("values", "--function", "[generated]", "--top", "all", profile)["rows"]
    additions = [row for row in rows if row["text"].startswith("add")]
    assert [row["executions"] for row in additions] == [PASSES] * VERSIONS


def test_a_timeline_shows_the_version_that_ran(takt, assemble):
    profile = takt.record(assemble(REWRITER), flags=["--timeline", "0+100"])
    rows = takt.json("why", "--timeline", profile)["rows"]
    texts = [row["text"] for row in rows if row["text"].startswith("add")]
    added = [int(text.split("$")[1].split(",")[0], 0) for text in texts]
    assert added == list(range(VERSIONS, VERSIONS - 15, -1))

    # Release 0.1.0 stored no code with a timeline.
    with closing(sqlite3.connect(profile)) as database:
        database.executescript(
            "DROP TABLE timeline_code; DELETE FROM checksums WHERE name = 'timeline_code'"
        )
    earlier = takt.json("why", "--timeline", profile)["rows"]
    assert [row["address"] for row in earlier] == [row["address"] for row in rows]

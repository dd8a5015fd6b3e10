"""A source that moves must not drop out of the fuzz build."""

import re

from conftest import ROOT


def test_each_instrumented_source_exists():
    text = "".join(path.read_text() for path in (ROOT / "tests" / "fuzz").glob("*.c"))
    lines = re.findall(r"^.*Instruments: .*", text, re.MULTILINE)
    patterns = re.findall(r"[a-z_]+/[^ ;]+\.c", " ".join(lines))
    assert patterns
    assert [pattern for pattern in patterns if not any((ROOT / "src").glob(pattern))] == []

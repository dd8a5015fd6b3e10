"""A hermetic program's timerfd lives as long as any of its descriptors."""

import pytest


@pytest.mark.usefixtures("tracer")
def test_a_copy_fires_after_its_original_is_closed(takt, build):
    flags = ["--hermetic", "--engine", "count"]
    done = takt("run", "-o", "p", *flags, "--", build("copied_timer.c"), timeout=60)
    assert done.stdout == "1" * 8
    assert "timer that runs in real time" in done.stderr

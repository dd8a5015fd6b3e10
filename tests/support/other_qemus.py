"""The QEMUs that $TAKT_OTHER_QEMUS names."""

import os

import pytest

OTHERS = [path for path in os.environ.get("TAKT_OTHER_QEMUS", "").split(":") if path]
NONE = pytest.param(None, marks=pytest.mark.skip(reason="$TAKT_OTHER_QEMUS names no other QEMU"))


def arch_of(qemu):
    return qemu.rsplit("-", 1)[1]

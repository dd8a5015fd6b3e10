"""`takt snippet` keeps within its limits on published measurements of basic blocks."""

import os
import subprocess
from pathlib import Path

import pytest

from conftest import ROOT

TRUTH = Path(os.environ.get("TAKT_TRUTH", ROOT.parent / "shared" / "truth"))


def bench(takt, truth, *arguments):
    return subprocess.run(
        [ROOT / "bench" / "blocks", "--takt", takt.path, *arguments],
        env=os.environ | {"TAKT_TRUTH": str(truth)},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout


def errors(output):
    """In percent: of all rows, the even ones and the odd ones."""
    return [float(cell.rstrip("%")) for cell in output.splitlines()[1].split()[2:]]


@pytest.mark.skipif(not TRUTH.is_dir(), reason=f"the measurements are not in {TRUTH}")
@pytest.mark.parametrize(
    ("suite", "most_percent"),
    [("bhive-skl", 8), ("bhive-hsw", 8), ("bhive-ivb", 10), ("pmevo-a72", 20)],
)
@pytest.mark.long
def test_the_mean_error_is_within_its_limit(takt, suite, most_percent):
    assert max(errors(bench(takt, TRUTH, suite))) <= most_percent


def test_odd_rows_are_scored_apart_and_never_listed(takt, tmp_path):
    multiply, add = "480fafc0", "4801c0"  # chains of 3 cycles and of 1
    (tmp_path / "blocks").mkdir()
    (tmp_path / "blocks" / "bhive-skl.csv").write_text(f"hex,cycles\n{multiply},4\n{add},0.5\n")
    output = bench(takt, tmp_path, "bhive-skl", "--worst", "2")
    assert errors(output) == pytest.approx([62.5, 25, 100], abs=0.1)
    assert "imul" in output
    assert "add" not in output


def test_the_benchmark_skips_without_measurements(takt, tmp_path):
    assert bench(takt, tmp_path).startswith("skipped: ")

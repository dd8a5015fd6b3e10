"""Chips that are known by name, and the relatives that undescribed names start from."""

import json

import pytest

from conftest import ROOT

SHIPPED = {path.stem for path in (ROOT / "data" / "cpus").glob("*.json")}
UNCORE = {"clock_ghz", "l2_kib", "l3_kib", "l3_ways"} | {
    f"{part}_latency" for part in ("l3", "memory", "coherence")
}


@pytest.fixture(scope="module")
def rows(takt):
    return {row["name"]: row for row in takt.json("cpus")["rows"]}


def values(description):
    return {name: entry["value"] for name, entry in description["parameters"].items()}


def features(takt, name):
    return [line for line in takt("cpus", name).stdout.splitlines() if "programs see" in line]


@pytest.mark.parametrize(
    ("chip", "core", "l2_kib"),
    [
        ("Graviton2", "neoverse-n1", 1024),
        ("GRAVITON3", "neoverse-v1", 1024),
        ("graviton4", "neoverse-v2", 2048),
        ("axion", "neoverse-v2", 2048),
        ("grace", "neoverse-v2", 1024),
        ("cobalt-100", "neoverse-n2", 1024),
    ],
)
def test_a_chip_is_its_core_with_its_own_caches(takt, chip, core, l2_kib):
    ours, theirs = takt.json("cpus", chip), takt.json("cpus", core)
    assert {name for name, _ in values(ours).items() ^ values(theirs).items()} <= UNCORE
    assert ours["instructions"] == theirs["instructions"]
    assert (values(ours)["l2_kib"], ours["quality"]) == (l2_kib, "published")


def test_a_chip_that_llvm_does_not_know_works_as_a_name(takt):
    assert features(takt, "graviton3") == features(takt, "neoverse-v1") != []
    assert "did you mean 'graviton4'" in takt("cpus", "gravitn4", status=1).stderr


@pytest.mark.parametrize(
    ("cpu", "code", "per_cycle"),
    [
        ("gracemont", "imul $3, %rax, %rbx", 2),
        ("arrowlake", "imul $3, %rax, %rbx", 3),
        ("cortex-x925", "add v0.4s, v1.4s, v2.4s", 6),
        ("apple-m2", "cmp x0, 1", 3),
        ("apple-m3", "cmp x0, 1", 4),
        ("apple-m3", "add x0, x1, x2", 8),
        ("apple-m4", "mul x0, x1, x2", 3),
    ],
)
def test_a_core_has_its_published_units(takt, cpu, code, per_cycle):
    cycles = float(takt("snippet", "--cpu", cpu, "--asm", code).stdout.split()[0])
    assert cycles == pytest.approx(1 / per_cycle, abs=0.011)


@pytest.mark.parametrize(
    ("name", "relative"),
    [
        ("cortex-a78c", "cortex-a78"),
        ("apple-a14", "apple-m1"),
        ("arrowlake-s", "arrowlake"),
        ("sierraforest", "gracemont"),
        ("x86-64-v3", "haswell"),
    ],
)
def test_an_undescribed_name_starts_from_its_relative(takt, name, relative):
    ours, theirs = takt.json("cpus", name), takt.json("cpus", relative)
    assert (ours["name"], ours["quality"]) == (name, "borrowed")
    assert values(ours)["window"] == values(theirs)["window"]
    assert all(ours[key] == theirs[key] for key in ("llvm_model", "units", "instructions"))
    assert f"starts from that of {relative}," in takt("cpus", name).stdout


def test_a_relative_lends_no_features(takt):
    assert "avx" in features(takt, "gracemont")[0]
    assert "avx" not in features(takt, "tremont")[0]


def test_a_core_with_its_own_model_keeps_it(takt):
    ours, relative = takt.json("cpus", "neoverse-n3"), takt.json("cpus", "cortex-a725")
    assert (ours["llvm_model"], ours["instructions"]) == ("neoverse-n3", [])
    assert ours["parameters"]["window"]["source"] == "llvm-model"
    assert values(ours)["l2_latency"] == values(relative)["l2_latency"]


def test_no_name_with_a_described_model_is_left_to_defaults(takt, rows):
    for name, row in rows.items():
        if row["relative"]:
            assert row["relative"] in SHIPPED and name not in SHIPPED
        elif row["quality"] in ("llvm", "borrowed") and name not in SHIPPED:
            model = rows[row["model"]]
            if model["name"] in SHIPPED and model["arch"] == row["arch"]:
                assert takt.json("cpus", name)["name"] in SHIPPED  # another spelling


@pytest.mark.long
def test_every_name_loads_with_its_relatives_caches(takt, rows):
    described = {name: values(takt.json("cpus", name)) for name in SHIPPED}
    for name in rows.keys() - SHIPPED:
        loaded = json.loads(takt("cpus", name, "--format", "json").stdout)
        row = rows[name]
        assert (loaded["llvm_model"], loaded["quality"]) == (row["model"], row["quality"]), name
        if row["relative"]:
            assert all(values(loaded)[key] == described[row["relative"]][key] for key in UNCORE)

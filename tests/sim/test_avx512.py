"""AVX-512 and gathers. Zen 4's figures were measured; Intel's follow from its ports."""

import random
from pathlib import Path

import pytest

from traces import access, block, enter, trace, words

DATA, ROUNDS = 1 << 24, 400
SPLIT_STORES = "vmovups [rdi],ymm0; vmovups [rdi+32],ymm0; vmovups zmm0,[rdi]"
THREE_ADDS = "; ".join(f"vpaddd ymm{i},ymm8,ymm9" for i in range(3))

KNOWN = {
    "znver4": {
        "vmulps zmm0,zmm1,zmm2": 1,
        "vmulps zmm0{k1}{z},zmm1,zmm2": 1,
        "vmulps zmm0{k1},zmm1,zmm2": 3,
        "vmulps zmm31,zmm31,zmm16": 3,
        "vmovdqa32 zmm0{k1},zmm1": 1,
        "vpcompressd zmm0{k1}{z},zmm1": 5,
        "vpcompressb [rdi]{k1},zmm1": 168,
        "vpcmpeqb k3{k3},ymm0,ymm1": 4,
        "vpcmpeqb k3{k3},zmm0,zmm1": 5,
        "vpcmpeqb k3,ymm0,ymm1; kmovd eax,k3; vmovd xmm0,eax": 10,
        "kmovd eax,k3; kmovd k3,eax": 9,
        "vprold zmm0,zmm1,7; vpslld zmm3,zmm1,3": 1,
        "vpmuludq zmm0,zmm1,zmm2; vmulps zmm3,zmm1,zmm2": 2,
        "vpaddd zmm0,zmm1,[rdi]{1to16}": 0.5,
        "vmovups zmm0,[rdi]": 1,
        "vmovups zmm0,[rdi+32]": 1,
        "vmovups zmm0,[rdi+4]": 1.5,
        "vmovups [rdi],zmm0": 2,
        "vmovups [rdi+4],zmm0": 3,
        "vmovups [rdi],zmm0; vmovups ymm0,[rdi+16]": 22,
        "vmovups [rdi]{k1},zmm0; vmovups zmm0,[rdi]": 23,
        "sha256rnds2 xmm1,xmm2": 4,
        "vaesenc zmm0,zmm1,zmm2": 1,
        "vpclmulqdq zmm0,zmm1,zmm2,0": 2,
        "vgf2p8affineqb zmm0,zmm0,zmm2,0": 3,
    },
    "znver5": {"vmulps zmm0,zmm1,zmm2": 0.5, "vmovups zmm0,[rdi]": 0.5},
    "icelake-client": {"vmulps zmm0,zmm1,zmm2": 1},
    "icelake-server": {"vmulps zmm0,zmm1,zmm2": 0.5},
    "sapphirerapids": {
        "vmulps zmm0,zmm1,zmm2": 0.5,
        "vmovups zmm0,[rdi]": 0.5,
        f"{THREE_ADDS}; vpaddd ymm3,ymm8,ymm9": 4 / 3,
        f"{THREE_ADDS}; vpaddd zmm3,zmm8,zmm9": 2,
    },
}


def cycles_of(takt, cpu, texts):
    options = [word for text in texts for word in ("--asm", f".intel_syntax noprefix; {text}")]
    return [result["cycles"] for result in takt.json("snippet", "--cpu", cpu, *options)["results"]]


@pytest.mark.parametrize("cpu", KNOWN)
def test_blocks_take_their_known_cycles(takt, cpu):
    found = dict(zip(KNOWN[cpu], cycles_of(takt, cpu, KNOWN[cpu]), strict=True))
    assert found == pytest.approx(KNOWN[cpu], rel=0.08)


def test_only_a_double_pumped_load_forwards_from_two_stores(takt):
    assert cycles_of(takt, "znver4", [SPLIT_STORES])[0] < 13  # 12 on a Zen 4
    assert cycles_of(takt, "sapphirerapids", [SPLIT_STORES])[0] > 18


def totals(takt, codes, rounds, *options):
    """Of a loop that makes each round's accesses in turn."""
    path = takt.directory / "loop.trace"
    executed = [words(enter(0), *accesses) for accesses in rounds]
    path.write_bytes(trace(block(0x1000, *codes, "eb00"), *executed))
    takt("run", "--trace", path, *options)
    return takt.report("takt.profile")["totals"]


MASKED_STORE, LOAD_XMM = "62f17c491107", "c5f81007"  # [rdi]{k1} from zmm0, and back into xmm0
FORWARDING = "--set=vector_forward_latency=6,store_forward_failure=19,l1d_latency=5"


@pytest.mark.parametrize(("pieces", "is_blocked"), [(4, False), (3, True)])
def test_intel_forwards_only_a_full_mask(takt, pieces, is_blocked):
    accesses = [*(access(0, 1, 4, DATA + 16 * i) for i in range(pieces)), access(1, 0, 4, DATA)]
    found = totals(
        takt, [MASKED_STORE, LOAD_XMM], [accesses] * ROUNDS, "--cpu=icelake-server", FORWARDING
    )
    assert found["user_cycles"] / ROUNDS == pytest.approx(21 if is_blocked else 7, abs=2.5)


def test_an_empty_mask_stores_nothing(takt):
    found = totals(
        takt, [MASKED_STORE, LOAD_XMM], [[access(1, 0, 4, DATA)]] * ROUNDS, "--cpu=znver4"
    )
    assert found["user_cycles"] / ROUNDS < 3


GATHER = "62f27d4990048f"  # vpgatherdd zmm0{k1},[rdi+zmm1*4]
SCATTER = "62f27d49a0048f"  # vpscatterdd [rdi+zmm1*4]{k1},zmm0
FROM_L3 = "l3_latency=404,l1d_latency=4,l3_bytes_per_cycle=64,page_walk_latency=0"


@pytest.mark.parametrize(("elements", "buffers"), [(16, 16), (16, 4), (8, 4)])
def test_a_gathers_misses_overlap_as_far_as_the_mshrs_allow(takt, elements, buffers):
    lines = iter(random.Random(1).sample(range(1 << 22), elements * ROUNDS))
    rounds = [
        [access(0, 0, 2, DATA + 64 * next(lines)) for _ in range(elements)] for _ in range(ROUNDS)
    ]
    settings = f"--set={FROM_L3},l1d_outstanding_misses={buffers}"
    found = totals(takt, [GATHER], rounds, "--cpu=icelake-server", settings)
    assert found["l1d_misses"] == elements * ROUNDS
    assert found["user_cycles"] / ROUNDS == pytest.approx(400 * elements / buffers, rel=0.15)


def test_a_load_waits_for_its_element_of_a_scatter(takt):
    def cycles(loaded):
        stored = [access(0, 1, 2, DATA + 64 * i) for i in range(16)]
        rounds = [[*stored, access(1, 0, 4, loaded)]] * ROUNDS
        return totals(takt, [SCATTER, LOAD_XMM], rounds, "--cpu=znver4")["user_cycles"] / ROUNDS

    assert cycles(DATA + 16) == pytest.approx(22, rel=0.1)
    assert min(cycles(DATA + 64 * 7), cycles(DATA + 64 * 15)) > 28


@pytest.mark.skipif("avx512f" not in Path("/proc/cpuinfo").read_text(), reason="needs AVX-512")
def test_a_traced_program_faults_only_for_its_active_elements(takt, build):
    program = build("wide_touches.c", "-mavx512f", "-static")
    flags = ["--tracer=native", "--set=huge_page_policy=0"]
    rows = takt.estimate(program, cpu="znver4", flags=flags)["rows"]
    faults = {row["name"]: row["page_faults"] for row in rows}
    known = {"prefetch": 0, "store_nothing": 0, "gather": 256, "scatter_half": 128}
    assert {name: faults[name] for name in known} == pytest.approx(known, abs=2)  # code, constants

"""Each CPU parameter is documented, and moves an estimate the way that its meaning implies.

A workload is a list of executed blocks, which is replayed as a trace. So a branch goes wherever the
next block is, and an access wherever the workload says, whatever the operands are.
"""

import functools
import json
import random
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

from conftest import CPUS, ROOT
from support import traces

pytestmark = pytest.mark.long

CODE, DATA, LIBRARY = 0x10000, 0x10000000, 0x7F0000000000
LINE, PAGE, KIB = 64, 4096, 1024
BRANCH = {"x86_64": "jne next", "aarch64": "b.ne ."}


@functools.cache
def llvm_mc():
    """That of the latest LLVM that is installed, as Debian names it."""
    return max(Path("/usr/bin").glob("llvm-mc-[0-9]*"))


@functools.cache
def encode(text, arch="x86_64"):
    """The bytes of each instruction, in hex. A field that awaits a label is 0."""
    syntax = ".intel_syntax noprefix;" if arch == "x86_64" else ".arch armv8-a+aes;"
    listing = subprocess.check_output(
        [llvm_mc(), f"-triple={arch}", "-show-encoding"],
        input=(syntax + text).replace(";", "\n"),
        text=True,
    )
    return tuple(
        "".join(f"{int(byte.replace('A', '0'), 0):02x}" for byte in encoding.split(","))
        for encoding in re.findall(r"encoding: \[(.*)\]", listing)
    )


class Block(NamedTuple):
    address: int
    text: str
    accesses: tuple = ()


def load(index, address=DATA, size=8):
    return traces.access(index, 0, size.bit_length() - 1, address)


def store(index, address=DATA, size=8):
    return traces.access(index, 1, size.bit_length() - 1, address)


@functools.cache
def end_of(block):
    return block.address + len("".join(encode(block.text))) // 2


def as_trace(blocks, arch):
    numbers, words = {}, []
    for address, text, accesses in blocks:
        words += [traces.enter(numbers.setdefault((address, text), len(numbers))), *accesses]
    definitions = [traces.record(2, bytes(4) + b"/absent/program")]
    for address, text in numbers:
        definitions += [traces.block(address, *encode(text, arch), file=int(address < LIBRARY))]
    executions = [traces.words(*words[at : at + 4096]) for at in range(0, len(words), 4096)]
    start = [traces.start(arch), traces.prop("program=/absent/program"), traces.thread()]
    return b"".join([*start, *definitions, *executions, traces.record(10)])


def loop(body, *accesses, arch="x86_64"):
    return [Block(CODE, f"{body}; {BRANCH[arch]}", accesses)] * 500


def times(count, text):
    return "; ".join([text] * count)


def sequential(count, stride=LINE):
    return [DATA + i * stride for i in range(count)]


def shuffled(count, stride=LINE):
    """Addresses that no prefetcher can foresee."""
    return random.Random(1).sample(sequential(count, stride), count)


def conflicting():
    """Four lines in each of two sets of any L1 cache."""
    return [address + offset for offset in (0, PAGE // 2) for address in shuffled(4, 32 * KIB)]


def walk(body, addresses, access=load, laps=4):
    """A loop whose first instruction accesses each address in turn."""
    return [Block(CODE, f"{body}; jne next", (access(0, address),)) for address in addresses] * laps


def chase(addresses, laps=4):
    return walk("mov rax, [rax]", addresses, laps=laps)


def scan(addresses):
    return walk("mov rax, [rsi]", addresses)


def streamed(addresses):
    return walk("movntps [rsi], xmm0", addresses, functools.partial(store, size=16))


def by_turns(streams):
    return [at + stream * PAGE for at in sequential(128, 16) for stream in range(streams)]


def jumps(count, stride=LINE, text="jmp next", laps=8):
    return [Block(CODE + i * stride, text) for i in range(count)] * laps


def branches(outcomes):
    """A loop with one conditional branch, which skips a nop when it is taken."""
    branch = Block(CODE, "jne next")
    skipped = Block(end_of(branch), "nop")
    latch = Block(end_of(skipped), "jmp next")
    return [b for taken in outcomes for b in ([branch] + [skipped] * (not taken) + [latch])]


def tosses(count):
    return random.Random(1).choices([False, True], k=count)


def calls(depth, callers=1):
    """Each caller in turn starts the same chain of nested calls."""
    chain = [Block(CODE + PAGE + i * LINE, "call next") for i in range(depth - 1)]
    blocks = []
    for caller in range(callers):
        call = Block(CODE + caller * LINE, "call next")
        blocks += [call, *chain, Block(CODE + PAGE - LINE, "ret")]
        blocks += [Block(end_of(link), "ret") for link in reversed(chain)]
        blocks += [Block(end_of(call), "jmp next")]
    return blocks * 200


def recursion(depth):
    """Returns that only a stack can predict: each call comes from one of two sites, by chance."""
    blocks = []
    for i in range(50):
        sides = random.Random(i).choices([0, 1], k=depth)
        sites = [Block(CODE + side * LINE, "call next") for side in sides]
        blocks += [*sites, Block(CODE + 2 * LINE, "ret")]
        blocks += [Block(end_of(site), "ret") for site in reversed(sites[1:])]
        blocks += [Block(end_of(sites[0]), "jmp next")]
    return blocks


def switch(targets):
    """An indirect jump that goes to each target in turn."""
    cases = [Block(CODE + (i + 1) * LINE, "jmp next") for i in range(targets)]
    return [block for case in cases for block in (Block(CODE, "jmp rax"), case)] * 500


def reload(to="[rsi]", back="[rsi]", register="rax", move="mov", size=8):
    """A dependency chain through a store and a load of it."""
    body = f"{move} {to}, {register}; {move} {register}, {back}"
    return loop(body, store(0, size=size), load(1, size=size))


def stores(text, *offsets, size=8):
    accesses = [store(i, DATA + offset, size) for i, offset in enumerate(offsets)]
    return loop(times(len(offsets), text), *accesses)


def loads(text, count=8, size=8):
    return loop(times(count, text), *(load(i, size=size) for i in range(count)))


def string(text, size, count=1):
    accesses = tuple(store(0, DATA + i * size, size) for i in range(count))
    repeat = Block(CODE, text, accesses)
    return [repeat, Block(end_of(repeat), "jmp next")] * 100


def copies(count, text="nop"):
    return loop(times(count, text))


def short_chains():
    """Iterations that are independent, and overlap only if the core looks far enough ahead."""
    return loop("mov eax, 1; " + times(8, "imul rax, rax"))


def chains_of_loads():
    return loop("mov rax, rsi; " + times(8, "mov rax, [rax]"), *(load(i + 1) for i in range(8)))


def stored_chains():
    return loop("mov eax, 1; " + times(8, "imul rax, rax") + "; mov [rsi], rax", store(9))


def bursts():
    """Nops, during which the front end can run ahead of rename; then jumps, which it is slow at."""
    return [Block(CODE - PAGE, times(64, "nop") + "; jmp next"), *jumps(16, laps=1)] * 100


def chain_among_others():
    """A chain of adds, whose ports the instructions around it can take."""
    return loop(times(6, "add rax, rbx; imul rcx, rbx, 3; lea rdx, [rax + rbx]"))


def late_store_address():
    """A load, and a store elsewhere whose address comes from the load before."""
    return loop("mov rax, [rsi]; imul rax, rax; mov [rax], rbx", load(0), store(2, DATA + LINE))


def rare_conflicts():
    """The same, but now and then the load reads what the store wrote."""
    block = late_store_address()[0]
    conflict = block._replace(accesses=(load(0), store(2)))
    return ([block] * 15 + [conflict]) * 40


def renamed_pairs(count):
    body = times(count, "mov [rsi], rax; mov rax, [rdi]")
    return loop(body, *(load(i) if i % 2 else store(i) for i in range(2 * count)))


def reload_after_other_stores():
    body = "mov [rsi], rax; mov [rdi], rbx; mov [rdi], rbx; mov rax, [rsi]"
    return loop(body, store(0), store(1, DATA + 8), store(2, DATA + 8), load(3))


def arm(body):
    return loop(body, arch="aarch64")


# Settings that make one part of the core the bottleneck.
NARROW = {"rename_width": 1}
WIDE = {"rename_width": 16, "uop_cache_width": 32, "taken_branches_per_cycle": 4}
DECODERS = WIDE | {"uop_cache": 0, "fetch_bytes": 256, "predecode_width": 0, "decode_uops": 0}
FAST_STORES = WIDE | {"stores_per_cycle": 2, "accesses_per_cycle": 4}
RENAMING = {"predicts_renaming": True}
SMALL_L1D = {"l1d_kib": 1, "l1d_ways": 2}
SMALL_L2 = SMALL_L1D | {"l2_kib": 16}
NO_L3 = SMALL_L2 | {"l3_kib": 0}
SMALL_L1I = {"l1i_kib": 1, "l1i_ways": 2, "uop_cache": 0}
SMALL_TLBS = {"tlb_entries": 4, "second_tlb_entries": 8}
ARM = {"arch": "aarch64"}

# parameter: (a slower value, a faster value, a workload, other settings)
# fmt: off
ROWS = {
    "clock_ghz": (2, 4, lambda: copies(8), {}),
    "in_order": (True, False, short_chains, {}),
    "stalls_on_misses": (True, False, lambda: scan(shuffled(256)), SMALL_L1D | {"in_order": True}),
    "rename_width": (2, 4, lambda: copies(16), {}),
    "uops_per_slot": (1, 2, lambda: loop("xchg rbx, rcx"), NARROW),
    "window": (8, 224, short_chains, {}),
    "scheduler": (4, 97, short_chains, {}),
    "schedules_accesses": (True, False, chains_of_loads, {"scheduler": 4}),
    "integer_registers": (8, 0, short_chains, {}),
    "vector_registers":
        (8, 0, lambda: loop("pxor xmm0, xmm0; " + times(8, "mulps xmm0, xmm0")), {}),
    "vector_scheduler": (4, 0, lambda: arm("fmov d0, 1.0; " + times(8, "fmul d0, d0, d0")), ARM),
    "binds_ports": (True, False, chain_among_others, {}),
    "port_patience": (20, 0, chain_among_others, {"binds_ports": True}),
    "store_buffer": (1, 56, stored_chains, {}),

    "eliminates_moves": (False, True, lambda: copies(4, "mov rbx, rax; mov rax, rbx"), {}),
    "eliminates_vector_moves":
        (False, True, lambda: copies(4, "movaps xmm1, xmm0; movaps xmm0, xmm1"), {}),
    "eliminates_extensions": (False, True, lambda: loop("movzx ebx, al; lea eax, [rbx + 1]"), {}),
    "eliminates_zeroing": (False, True, lambda: arm(times(24, "mov x0, 0")), ARM),
    "folds_small_adds": (False, True, lambda: copies(8, "add rax, 1"), {}),
    "folded_shift_penalty":
        (2, 0, lambda: loop("add rax, 1; shl rax, 3"), {"folds_small_adds": True}),

    "popcnt_reads_result": (True, False, lambda: loop("popcnt rax, rbx"), {}),
    "lzcnt_reads_result": (True, False, lambda: loop("tzcnt rax, rbx"), {}),
    "compress_reads_result":
        (True, False, lambda: loop("vpcompressd zmm0{k1}{z}, zmm1"), {}),
    "wide_loads_per_cycle":
        (1, 2, lambda: loads("vmovups zmm0, [rsi]", size=64), {"load_bytes": 64}),
    "double_pumps":
        (True, False, lambda: loads("vmovups zmm0, [rsi]", size=64), {"load_bytes": 64}),
    "forwards_full_masks":
        (False, True, lambda: reload("[rsi]{k1}", "[rsi]", "ymm0", "vmovups", 32), {}),
    "merges_dirty_upper":
        (True, False, lambda: loop("vpor ymm3, ymm4, ymm5; sqrtps xmm0, xmm1"), {}),
    "jump_erratum": (True, False, lambda: [Block(CODE + 28, "dec rcx; jne next")] * 500, {}),
    "atomics_drain":
        (True, False, lambda: loop(f"lock add [rsi], rax; {times(40, 'nop')}", load(0), store(0)),
         {}),
    "gather_element_cycles": (4, 0, lambda: loop("vpgatherdd ymm0, [rsi+ymm1], ymm2", load(0)), {}),
    "scatter_element_cycles":
        (4, 0, lambda: loop("vpscatterdd [rsi+zmm1]{k1}, zmm2", store(0)), {}),
    "high_byte_penalty": (2, 0, lambda: loop("movzx eax, ah"), {}),
    "two_flag_penalty": (1, 0, lambda: loop("cmp rax, rbx; cmovbe rax, rcx"), {}),
    "compound_move_penalty": (1, 0, lambda: loop("cmp rax, rbx; cmovl rax, rcx"), {}),
    "float_add_crossing": (2, 0, lambda: loop("addps xmm0, xmm1; mulps xmm0, xmm1"), {}),

    "renames_memory": (False, True, reload, {}),
    "predicts_renaming": (False, True, lambda: reload(back="[rdi]"), {}),
    "renames_stack": (False, True, lambda: reload("[rsp + 8]", "[rsp + 8]"), {}),
    "predicts_words": (True, False, lambda: reload(register="al", size=1), RENAMING),
    "renaming_reach": (2, 8, reload_after_other_stores, RENAMING),
    "renaming_pairs": (2, 16, lambda: renamed_pairs(8), RENAMING),

    "fuses_compare_branch": (False, True, lambda: loop("cmp rax, rbx"), NARROW),
    "fuses_arithmetic_branch": (False, True, lambda: loop("sub rax, rbx"), NARROW),
    "fuses_memory_branch": (False, True, lambda: loop("cmp rax, [rsi]", load(0)), NARROW),
    "fuses_nops": (False, True, lambda: loop("add rax, rbx; nop"), NARROW),
    "fuses_aes": (False, True, lambda: arm("aese v0.16b, v1.16b; aesmc v0.16b, v0.16b"), ARM),
    "fuses_constants": (False, True, lambda: arm("movz x0, 1; movk x0, 2, lsl 16"), ARM | NARROW),
    "splits_memory_operations":
        (True, False, lambda: loop("add [rsi], rax; nop; nop; nop", load(0), store(0)), NARROW),
    "syncs_stack_pointer":
        (True, False, lambda: loop("push rax; mov rbx, rsp", store(0)), NARROW),

    "fetch_bytes": (16, 32, lambda: copies(16, "movabs rax, 1"), DECODERS),
    "predecode_width": (2, 6, lambda: copies(32), DECODERS),
    "length_prefix_penalty":
        (3, 0, lambda: loop("add bx, 0x1234"), DECODERS | {"predecode_width": 6}),
    "decode_width": (2, 4, lambda: copies(32), DECODERS),
    "decode_uops": (2, 4, lambda: copies(32), DECODERS),
    "last_decoder_fuses":
        (False, True, lambda: copies(32, "cmp rax, rbx"), DECODERS | {"decode_uops": 4}),
    "uop_cache": (0, 1536, lambda: copies(16, "movabs rax, 1"), {}),
    "uop_cache_width": (2, 6, lambda: copies(32), {}),
    "uop_cache_entry": (16, 2, lambda: jumps(48, text="movabs rax, 1; " * 3 + "jmp next"),
                        {"uop_cache": 512, "fetch_bytes": 4, "jump_erratum": False}),
    "uop_cache_reread_cycles":
        (4, 0, lambda: copies(32), {"uop_cache_entry": 8, "uop_cache_width": 8}),
    "rounds_up_loops": (True, False, lambda: copies(4), WIDE | {"uop_cache_width": 4}),
    "rounds_up_runs":
        (True, False, lambda: copies(4), WIDE | {"uop_cache_width": 4, "rounds_up_loops": False}),
    "decoder_switch_penalty":
        (10, 0, lambda: [b for cold in jumps(512, laps=2) for b in (cold, jumps(1)[0])],
         {"uop_cache": 256}),
    "uop_queue": (1, 128, bursts, {"uop_cache_width": 32, "prediction_lead": 0}),

    "taken_branches_per_cycle": (0.5, 1, lambda: jumps(8, laps=200), {}),
    "near_branch_targets": (4, 256, lambda: jumps(32, laps=50), {"far_branch_cycles": 3}),
    "far_branch_cycles": (4, 2, lambda: jumps(32, laps=50), {"near_branch_targets": 4}),
    "varying_branch_cycles": (8, 0, lambda: branches([True, True, False] * 300), {}),
    "call_cycles": (4, 0, lambda: calls(1), {}),
    "indirect_branch_cycles": (6, 2, lambda: switch(1), {}),
    "override_penalty": (4, 0, lambda: switch(2), {}),
    "truncates_targets":
        (True, False, lambda: [Block(CODE, "jmp rax"), Block(LIBRARY, "jmp rax")] * 500,
         {"override_penalty": 3}),
    "return_override_penalty": (4, 0, lambda: calls(1, callers=2), {}),
    "direction_override_penalty": (8, 0, lambda: branches([True, True, False] * 300), {}),
    "branch_targets": (16, 4096, lambda: jumps(128), {}),
    "unknown_target_penalty": (12, 4, lambda: jumps(128), {"branch_targets": 16}),
    "prediction_lead": (0, 32, lambda: jumps(128), SMALL_L1I),
    "mispredict_penalty": (20, 10, lambda: branches(tosses(500)), {}),
    "predictor_entries": (64, 4096, lambda: branches(tosses(1000) * 10), {}),
    "predictor_history": (8, 128, lambda: branches(([True] * 12 + [False]) * 200), {}),
    "return_stack": (2, 32, lambda: recursion(16), {}),

    "loads_per_cycle": (1, 2, lambda: loads("mov rax, [rsi]"), {}),
    "vector_loads_per_cycle": (1, 2, lambda: loads("movaps xmm0, [rsi]", size=16), {}),
    "stores_per_cycle": (1, 2, lambda: stores("mov [rsi], rax", 0, 8, 16, 24), FAST_STORES),
    "store_lines_per_cycle": (0.5, 2, lambda: stores("mov [rsi], rax", 0, 64), FAST_STORES),
    "partial_store_penalty": (2, 0, lambda: stores("mov [rsi], al", 0, 64, size=1), {}),
    "accesses_per_cycle":
        (2, 3, lambda: loop("mov rax, [rsi]; mov rbx, [rsi]; mov [rdi], rcx",
                            load(0), load(1), store(2, DATA + 8)), WIDE),
    "updates_share_address":
        (False, True, lambda: loop("add [rsi], rax", load(0), store(0, DATA + 8)),
         WIDE | {"loads_per_cycle": 1, "accesses_per_cycle": 1}),
    "store_boundary": (32, 0, lambda: stores("mov [rsi], rax", 28, 28), {}),
    "load_bytes": (16, 32, lambda: loads("vmovaps ymm0, [rsi]", size=32), {}),
    "store_bytes": (16, 32, lambda: stores("vmovaps [rsi], ymm0", 0, 32, size=32), {}),

    "line_bytes":
        (32, 64, lambda: chase([a + b for a in shuffled(256) for b in (0, 32)]), SMALL_L1D),
    "l1i_kib": (1, 32, lambda: jumps(128), SMALL_L1I),
    "l1i_ways": (1, 8, lambda: jumps(4, 32 * KIB, laps=200), {"uop_cache": 0}),
    "l1d_kib": (4, 32, lambda: chase(shuffled(256)), {}),
    "l1d_ways": (1, 8, lambda: chase(conflicting(), laps=100), {}),
    "l1d_latency": (5, 4, lambda: chase([DATA], laps=500), {}),
    "vector_load_latency":
        (8, 5, lambda: loop("movq xmm0, [rax]; movq rax, xmm0", load(0)), {}),
    "complex_address_penalty": (1, 0, lambda: loop("mov rax, [rsi + 8 * rax]", load(0)), {}),
    "sign_extension_penalty":
        (1, 0, lambda: loop("movsx rax, word ptr [rax]", load(0, size=2)), {}),
    "split_load_penalty": (8, 2, lambda: chase([DATA + LINE - 4], laps=500), {}),
    "l1d_outstanding_misses": (2, 10, lambda: scan(shuffled(512)), SMALL_L2),
    "l2_kib": (16, 256, lambda: chase(shuffled(512)), SMALL_L1D),
    "l2_ways": (1, 16, lambda: chase(shuffled(1024)), SMALL_L1D | {"l2_kib": 128}),
    "l2_latency": (20, 12, lambda: chase(shuffled(256)), SMALL_L1D),
    "l2_bytes_per_cycle": (4, 32, lambda: scan(sequential(256)), SMALL_L1D),
    "l2_code_bytes_per_cycle": (2, 16, lambda: jumps(128), SMALL_L1I),
    "l3_kib": (0, 1024, lambda: chase(shuffled(512)), SMALL_L2),
    "l3_ways": (1, 16, lambda: chase(shuffled(1024)), SMALL_L2 | {"l3_kib": 128}),
    "l3_latency": (60, 30, lambda: chase(shuffled(512)), SMALL_L2),
    "l3_bytes_per_cycle": (2, 16, lambda: scan(sequential(512)), SMALL_L2),
    "memory_latency": (400, 200, lambda: chase(shuffled(512)), NO_L3),
    "memory_bytes_per_cycle": (1, 8, lambda: scan(sequential(512)), NO_L3),
    "streams_writes": (False, True, lambda: walk("mov [rsi], rax", sequential(512), store), NO_L3),
    "outstanding_prefetches": (2, 16, lambda: walk("prefetcht0 [rsi]", shuffled(512)), NO_L3),
    "write_combining_buffers": (2, 8, lambda: streamed(by_turns(4)), {}),
    "memory_write_bytes_per_cycle": (1, 8, lambda: streamed(sequential(512, 16)), {}),
    "partial_line_cycles": (80, 40, lambda: streamed(sequential(512)), {}),
    "split_lock_cycles":
        (900, 300, lambda: loop("lock add [rsi], rax", load(0, DATA - 4), store(0, DATA - 4)), {}),

    "tlb_entries": (4, 64, lambda: chase(shuffled(32, PAGE + LINE), laps=50), {}),
    "code_tlb_entries":
        (4, 64, lambda: jumps(32, PAGE + LINE, laps=50), SMALL_L1I | {"prediction_lead": 0}),
    "second_tlb_entries": (8, 1536, lambda: chase(shuffled(32, PAGE + LINE), laps=50), SMALL_TLBS),
    "second_tlb_latency":
        (14, 7, lambda: chase(shuffled(32, PAGE + LINE), laps=50), {"tlb_entries": 4}),
    "page_walk_latency": (60, 30, lambda: chase(shuffled(32, PAGE + LINE)), SMALL_TLBS),
    "page_walkers": (1, 4, lambda: scan(shuffled(32, PAGE + LINE)), SMALL_TLBS),

    "store_forward_latency": (8, 4, reload, {}),
    "vector_forward_latency":
        (10, 5, lambda: reload(register="xmm0", move="movaps", size=16), {}),
    "store_forward_failure":
        (20, 10, lambda: loop("mov [rsi], eax; mov rax, [rsi]", store(0, size=4), load(1)), {}),
    "loads_pass_stores": (False, True, late_store_address, {"waits_for_store_addresses": False}),
    "waits_for_store_addresses": (True, False, rare_conflicts, {}),

    "atomic_latency": (40, 20, lambda: loop("lock add [rsi], rax", load(0), store(0)), {}),
    "string_startup": (60, 20, lambda: string("rep stosq", 8), {}),
    "byte_string_startup": (60, 20, lambda: string("rep stosb", 1), {}),
    "byte_fill_penalty": (20, 0, lambda: string("rep stosb", 1), {}),
    "string_bytes_per_cycle": (4, 32, lambda: string("rep stosq", 8, count=128), {}),

    "perfect_predictor": (False, True, lambda: branches(tosses(500)), {}),
    "perfect_data_cache": (False, True, lambda: chase(shuffled(256)), SMALL_L1D),
    "perfect_instruction_cache": (False, True, lambda: jumps(128), SMALL_L1I),
}
# fmt: on


# tests/sim/test_prices.c has the kernel's costs, and test_kernel.py the rest.
OF_THE_KERNEL = [
    *re.findall(r"X\((\w+),.*, KERNEL_", (ROOT / "src/machine/cpu/parameters.h").read_text()),
    "l3_retention",
    # These take huge pages: tests/sim/test_memory_system.py.
    "huge_walk_share",
    "splinters_huge_pages",
    # These take two threads: tests/sim/test_coherence.py.
    "coherence_latency",
    "coherence_hold",
    "shared_memory_bytes_per_cycle",
    # tests/sim/test_prices.c.
    "wake_cycles",
    "idle_cycles",
    "wake_latency",
]


def test_each_parameter_has_a_row(takt):
    assert {*ROWS, *OF_THE_KERNEL} == set(takt.json("cpus", "skylake")["parameters"])


@pytest.mark.parametrize("parameter", ROWS)
def test_the_parameter_moves_an_estimate_the_right_way(takt, parameter):
    slower, faster, workload, settings = ROWS[parameter]
    settings = dict(settings)
    arch = settings.pop("arch", "x86_64")
    for name, value in (("slower", slower), ("faster", faster)):
        cpu = {"schema_version": 1, "name": name, "arch": arch, "inherits": CPUS[arch]}
        cpu["parameters"] = settings | {parameter: value}
        (takt.directory / f"{name}.json").write_text(json.dumps(cpu))
    (takt.directory / "workload.trace").write_bytes(as_trace(workload(), arch))
    takt("run", "--trace", "workload.trace", "--cpu", "slower.json,faster.json")
    seconds = {cpu["cpu"]: cpu["seconds"] for cpu in takt.json("report")["cpus"]}
    assert seconds["slower"] > 1.05 * seconds["faster"]


def test_the_reference_page_is_current(takt):
    page = subprocess.check_output([ROOT / "scripts" / "document-parameters", takt.path], text=True)
    assert (ROOT / "docs" / "reference" / "parameters.md").read_text() == page


def test_text_lists_each_parameter_once_under_its_group(takt):
    text = takt("cpus", "skylake").stdout
    groups = dict(re.findall(r"^(\S.*)\n  parameter .*\n((?:  .*\n)+)", text, re.MULTILINE))
    listed = [line.split()[0] for rows in groups.values() for line in rows.splitlines()]
    assert sorted(listed) == sorted([*ROWS, *OF_THE_KERNEL])
    assert re.search(r"window +224 +entries +\S+ +reorder buffer \(ROB\)", groups["Pipeline"])

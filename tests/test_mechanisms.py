"""Each parameter of the front end and of memory renaming costs what it says, and only there."""

import json

import pytest

from assembly import POINT_AT_BUFFER, loop

ROUNDS = 3000
COPIES = 8


@pytest.fixture
def each(takt, assemble):
    """Returns the cycles for each copy of `body` in a long loop, on a Zen 5 with changes."""

    def estimate(body, copies=COPIES, inherits="znver5", **parameters):
        cpu = takt.directory / "changed.json"
        start = {"schema_version": 1, "name": "changed", "arch": "x86_64", "inherits": inherits}
        cpu.write_text(json.dumps(start | {"parameters": parameters}))
        text = f"{POINT_AT_BUFFER['x86_64']}; mov %rsi, %rdi; imul $1, %rdi, %rdi;"
        program = assemble(text + loop("x86_64", ROUNDS, f"{body};" * copies))
        return takt.estimate(program, cpu=cpu)["totals"]["cycles"] / (ROUNDS * copies)

    return estimate


def about(cycles):
    return pytest.approx(cycles, rel=0.06, abs=0.1)


@pytest.mark.parametrize(
    ("parameter", "pays", "does_not"),
    [
        ("complex_address_penalty", "mov (%rsi,%rax,4), %eax", "mov (%rsi,%rax), %eax"),
        ("sign_extension_penalty", "movslq (%rsi,%rax), %rax", "mov (%rsi,%rax), %eax"),
        (
            "compound_move_penalty",
            "cmp %ebx, %eax; cmovl %ecx, %eax",
            "cmp %ebx, %eax; cmovb %ecx, %eax",
        ),
    ],
)
def test_a_penalty_lengthens_only_its_own_chain(each, parameter, pays, does_not):
    assert each(pays, **{parameter: 3}) - each(pays, **{parameter: 0}) == about(3)
    assert each(does_not, **{parameter: 3}) == each(does_not, **{parameter: 0})


def test_a_call_holds_up_prediction(each):
    call = "call 1f; jmp 2f; 1: ret; 2:"
    assert each(call, call_cycles=8) - each(call, call_cycles=4) == about(4)


def test_only_a_branch_that_goes_both_ways_is_slow(each):
    four_trips = "mov $4, %ecx; 1: dec %ecx; jnz 1b"
    always = "test %rsi, %rsi; jnz 1f; nop; 1:"
    slow, slower = (each(four_trips, varying_branch_cycles=cycles) for cycles in (3, 6))
    assert slower - slow == about(3 * 3)
    assert each(always, varying_branch_cycles=3) < 1


def test_a_branch_that_only_history_foretells_is_slower_still(each):
    # Only the exit goes against what the branch mostly does.
    four_trips = "mov $4, %ecx; 1: dec %ecx; jnz 1b"
    slow, slower = (each(four_trips, direction_override_penalty=cycles) for cycles in (5, 10))
    assert slower - slow == about(5)


def test_a_return_to_ever_other_places_has_a_penalty_of_its_own(each):
    calls = "call 1f; call 1f; jmp 2f; 1: ret; 2:"
    assert each(calls, override_penalty=10) == each(calls, override_penalty=0)
    slow, slower = (each(calls, return_override_penalty=cycles) for cycles in (5, 10))
    assert slower - slow == about(2 * 5)


def test_a_line_with_more_than_one_read_of_micro_ops_is_read_again(each):
    def line(uops):
        body = f".balign 64; .rept {uops - 1}; xorps %xmm0, %xmm0; .endr; jmp 1f; .balign 64; 1:"
        return each(body, uop_cache_width=12, uop_cache_reread_cycles=8)

    assert line(12) < 3
    assert line(13) > 7


def test_a_load_is_renamed_only_to_a_recent_store(each):
    others = "".join(f"mov %rbx, {64 + 8 * i}(%rsi);" for i in range(4))
    chain = f"imul %rax, %rax; imul %rax, %rax; mov %rax, 8(%rsi); {others} mov 8(%rsi), %rax"
    assert each(chain, renaming_reach=8) == about(6)
    assert each(chain, renaming_reach=2, store_forward_latency=7) == about(6 + 7)


@pytest.mark.parametrize("pairs", [16, 24])
def test_only_so_many_pairs_are_predicted(each, pairs):
    unlike = "mov %rax, 8(%rsi); mov 8(%rdi), %rax"
    limits = {"predicts_renaming": True, "renaming_pairs": pairs, "store_forward_latency": 7}
    assert each(unlike, copies=pairs - 2, **limits) < 2
    assert each(unlike, copies=96, **limits) > 6


def test_a_blocked_load_waits_until_its_store_is_written(each):
    # The store cannot retire before the multiplications do, so no two copies overlap.
    slow = "imul %rax, %rax;" * 10
    blocked = f"{slow} mov %bl, 1(%rsi); mov (%rsi), %rax"
    assert each(blocked, store_forward_failure=14) == about(30 + 14)


def test_a_division_that_llvm_lets_hold_its_port_leaves_room_in_the_scheduler(each):
    divide = "movaps %xmm1, %xmm0; divsd %xmm2, %xmm0;"
    alone = each(divide, scheduler=16)
    assert each(divide + "add %rbx, %r8; add %rbx, %r9", scheduler=16) == about(alone)
    assert alone == about(each(divide, scheduler=512))

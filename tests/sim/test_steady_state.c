#include "sim/steady_state/steady.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

struct expectation {
    const char *cpu, *hex;
    double cycles;
    enum bottleneck bottleneck;
};

static void estimate(const char *cpu_name, const char *hex, struct steady_state *state,
                     void (*check)(const struct steady_state *))
{
    struct error error;
    struct cpu *cpu = cpu_load(cpu_name, NULL, &error);
    struct decode_cache *decoder = decode_cache_new(cpu, &error);
    uint8_t bytes[64];
    size_t size = 0;
    for (; *hex; hex += 2)
        bytes[size++] = (uint8_t)(g_ascii_xdigit_value(hex[0]) << 4 | g_ascii_xdigit_value(hex[1]));
    assert_true(steady_block(decoder, bytes, size, STEADY_LOOPED, state, &error));
    if (check)
        check(state);
    steady_state_clear(state);
    decode_cache_free(decoder);
    cpu_free(cpu);
}

static void blocks_take_their_documented_time(void **unused)
{
    (void)unused;
    static const struct expectation expectations[] = {
        {"skylake", "", 0, BOTTLENECK_NONE},
        {"skylake", "480fafc0", 3, BOTTLENECK_DEPENDENCY},       /* imul rax, rax */
        {"skylake", "486bc305", 1, BOTTLENECK_PORTS},            /* imul rax, rbx, 5 */
        {"skylake", "41dc00", 3, BOTTLENECK_DEPENDENCY},         /* fadd qword [r8] */
        {"skylake", "90", 0.25, BOTTLENECK_WIDTH},               /* nop */
        {"skylake", "480fafc031c0", 1, BOTTLENECK_PORTS},        /* imul rax, rax; xor eax, eax */
        {"skylake", "488b03", 0.5, BOTTLENECK_PORTS},            /* mov rax, [rbx] */
        {"skylake", "48ff03", 5, BOTTLENECK_DEPENDENCY},         /* inc qword [rbx] */
        {"skylake", "48ff034883c308", 1, BOTTLENECK_DEPENDENCY}, /* the same; add rbx, 8 */
        {"neoverse-n1", "0004008b", 1, BOTTLENECK_DEPENDENCY},   /* add x0, x0, x0, lsl 1 */
        {"neoverse-n1", "000040f9", 4, BOTTLENECK_DEPENDENCY},   /* ldr x0, [x0] */
        {"neoverse-n1", "208440f8", 1, BOTTLENECK_DEPENDENCY},   /* ldr x0, [x1], 8 */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(expectations); i++) {
        struct steady_state state;
        estimate(expectations[i].cpu, expectations[i].hex, &state, NULL);
        if (!G_APPROX_VALUE(state.cycles, expectations[i].cycles, 0.005) ||
            state.bottleneck != expectations[i].bottleneck)
            fail_msg("%s takes %.3f, for %s", expectations[i].hex, state.cycles,
                     bottleneck_name(state.bottleneck));
    }
}

static void check_multiply_chain(const struct steady_state *state)
{
    const struct steady_instruction *listed = (void *)state->instructions->data;
    assert_int_equal(state->instructions->len, 2);
    assert_true(listed[0].is_on_chain);
    assert_false(listed[1].is_on_chain);
    const struct timeline_row *rows = (void *)state->timeline->data;
    assert_int_equal(rows[2].copy, 1);
    assert_int_equal(rows[0].done, rows[0].issue + 3);
    assert_int_equal(rows[2].issue, rows[0].done);
}

static void the_chain_leaves_out_its_users(void **unused)
{
    (void)unused;
    struct steady_state state;
    estimate("skylake", "480fafc0488d1c00", &state, check_multiply_chain); /* imul; lea rbx */
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(blocks_take_their_documented_time),
                                       cmocka_unit_test(the_chain_leaves_out_its_users)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "collect/call_shapes.h"

#include <string.h>

static uint64_t signed_field(uint32_t word, unsigned shift, unsigned bits)
{
    uint64_t sign = UINT64_C(1) << (bits - 1);
    return (((word >> shift) & (2 * sign - 1)) ^ sign) - sign;
}

static uint32_t word_at(const uint8_t *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return GUINT32_FROM_LE(word);
}

static uint64_t x86_64_target(const uint8_t *bytes, unsigned size, uint64_t end)
{
    return end + (size >= 5 ? signed_field(word_at(bytes + size - 4), 0, 32)
                            : signed_field(bytes[size - 1], 0, 8));
}

static uint64_t aarch64_target(const uint8_t *bytes, unsigned size, uint64_t end)
{
    uint32_t word = word_at(bytes);
    bool is_unconditional = (word & 0x7c000000) == 0x14000000;
    bool tests_bit = (word & 0x7e000000) == 0x36000000;
    uint64_t words =
        is_unconditional ? signed_field(word, 0, 26) : signed_field(word, 5, tests_bit ? 14 : 19);
    return end - size + 4 * words;
}

/* Without an entry here, a signal passes for a tail call. */
static const struct convention {
    const char *arch;
    uint64_t (*target)(const uint8_t *bytes, unsigned size, uint64_t end);
    uint8_t sigreturn[2][8]; /* ways to load the number of rt_sigreturn */
} conventions[] = {
    {"x86_64", x86_64_target, {{0x48, 0xc7, 0xc0, 0x0f}, {0xb8, 0x0f}}},
    {"aarch64", aarch64_target, {{0x68, 0x11, 0x80, 0xd2}, {0x68, 0x11, 0x80, 0x52}}},
};

static bool ends_signal(const struct convention *convention, const struct code_block *block)
{
    if (block->count != 2 || !code_block_last(block)->is_syscall)
        return false;
    const uint8_t *bytes = block->instructions[0]->encoding.bytes;
    size_t size = MIN(block->instructions[0]->encoding.size, sizeof *convention->sigreturn);
    return memcmp(bytes, convention->sigreturn[0], size) == 0 ||
           memcmp(bytes, convention->sigreturn[1], size) == 0;
}

static uint32_t number_routine(struct code *code, const struct code_block *block)
{
    const void *key = block->function ? (const void *)block->function : block->object;
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(code->routine_numbers, key));
    if (number)
        return number;
    struct code_routine routine = {block->object, block->function};
    g_array_append_val(code->routines, routine);
    g_hash_table_insert(code->routine_numbers, (void *)key, GUINT_TO_POINTER(code->routines->len));
    return code->routines->len;
}

void call_shape_block(struct code *code, struct code_block *block)
{
    const struct function *function = block->function;
    const struct decoded *last = block->instructions[block->count - 1];
    enum flow flow = last->instruction.flow;
    bool is_direct = flow == FLOW_CONDITIONAL || flow == FLOW_JUMP || flow == FLOW_CALL;
    block->routine = number_routine(code, block);
    block->flow = flow;
    block->is_entry = function && function->address == block->object_address;
    /* A selected stub stands for its function, and so stays on the stack. */
    block->is_stub = function && function->symbol && !block->enters &&
                     g_str_has_suffix(function->symbol, "@plt");
    const char *arch = decode_cache_tables(code->decoder)->cpu->arch->name;
    for (size_t i = 0; i < G_N_ELEMENTS(conventions); i++) {
        if (strcmp(conventions[i].arch, arch) != 0)
            continue;
        if (is_direct)
            block->target =
                conventions[i].target(last->encoding.bytes, last->encoding.size, block->end);
        block->ends_signal = ends_signal(&conventions[i], block);
    }
    block->leaves = flow_is_call(flow) || flow == FLOW_RETURN || block->ends_signal;
}

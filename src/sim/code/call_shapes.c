#include "sim/code/call_shapes.h"

#include "trace/format/stack_switch.h"

#include <string.h>

/* Without this, a signal passes for a tail call. */
static bool ends_signal(const struct arch_linkage *linkage, const struct code_block *block)
{
    if (block->count > 3 || !code_block_last(block)->is_syscall)
        return false;
    uint8_t bytes[3 * LONGEST_INSTRUCTION], *end = bytes;
    for (unsigned i = 0; i < block->count; i++) {
        const struct encoding *encoding = &block->instructions[i]->encoding;
        end = mempcpy(end, encoding->bytes, encoding->size);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(linkage->signal_returns); i++) {
        const struct code_start *start = &linkage->signal_returns[i];
        if (start->size && start->size <= (size_t)(end - bytes) &&
            memcmp(bytes, start->bytes, start->size) == 0)
            return true;
    }
    return false;
}

/* Go calls its scheduler on another stack, just as it calls C; only the names tell that these do
 * not return. Assembly functions may end in ".abi0". */
static bool starts_scheduler(const char *symbol)
{
    static const char *const names[] = {"runtime.mcall", "runtime.mcall.abi0",
                                        "runtime.goschedImpl", "runtime.preemptPark", NULL};
    return symbol && symbol[0] == 'r' && g_strv_contains(names, symbol);
}

static bool saves_context(const char *symbol)
{
    return symbol &&
           (g_str_has_suffix(symbol, "setjmp") || g_str_has_suffix(symbol, "swapcontext") ||
            g_str_has_suffix(symbol, "getcontext"));
}

static enum code_role role_of(const char *symbol)
{
    static const struct {
        const char *pattern;
        enum code_role role;
    } roles[] = {
        {"*@plt", ROLE_NONE},
        {"pthread_create*", ROLE_THREAD},
        {"__pthread_create*", ROLE_THREAD},
        {"GOMP_parallel*_start*", ROLE_NONE},
        {"GOMP_parallel_end*", ROLE_NONE},
        {"GOMP_parallel*", ROLE_PARALLEL},
        {"__kmpc_fork_*", ROLE_PARALLEL},
        {"GOMP_task", ROLE_TASK},
        {"GOMP_taskloop*", ROLE_TASK},
        {"__kmpc_omp_task_alloc", ROLE_TASK},
        {"runtime.mstart*", ROLE_GO_THREAD},
        {"runtime.newproc", ROLE_GO_STATEMENT},
    };
    for (size_t i = 0; strchr("p_Gr", symbol[0]) && i < G_N_ELEMENTS(roles); i++)
        if (g_pattern_match_simple(roles[i].pattern, symbol))
            return roles[i].role;
    return ROLE_NONE;
}

static void find_switch(const struct arch *arch, struct code_block *block)
{
    for (unsigned i = 0; i < block->count; i++) {
        const struct encoding *encoding = &block->instructions[i]->encoding;
        if (switches_stack(arch->elf_machine, arch->is_big_endian, encoding->bytes,
                           encoding->size)) {
            block->switches = true;
            block->switches_after = (uint16_t)i;
        }
    }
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
    unsigned place = decoded_branch_place(block->instructions, block->count);
    const struct decoded *branch = block->instructions[place];
    enum flow flow = flow_of_block(&branch->instruction, place + 1 == block->count);
    bool is_direct = flow == FLOW_CONDITIONAL || flow == FLOW_JUMP || flow == FLOW_CALL;
    block->routine = number_routine(code, block);
    block->flow = flow;
    block->is_predicated = branch->instruction.is_predicated;
    const struct arch_linkage *linkage = decode_cache_tables(code->decoder)->cpu->arch->linkage;
    uint64_t offset = function ? block->object_address - function->address : UINT64_MAX;
    block->is_entry = offset == 0 || (linkage && offset == linkage->local_entry);
    block->is_named = function && function->symbol;
    /* A selected stub stands for its function, and so stays on the stack. */
    block->is_stub =
        block->is_named && !block->enters && g_str_has_suffix(function->symbol, "@plt");
    /* MIPS's stubs link to the resolver, which never returns to them. */
    if (block->is_stub && flow == FLOW_INDIRECT_CALL)
        block->flow = flow = FLOW_INDIRECT_JUMP;
    uint64_t branch_end =
        block->end - (place + 1 < block->count ? code_block_last(block)->size : 0);
    if (is_direct && !branch->instruction.delayed_flow)
        block->target = decode_cache_target(code->decoder, branch, branch_end);
    block->ends_signal = linkage && ends_signal(linkage, block);
    block->parks = function && offset == 0 && starts_scheduler(function->symbol);
    block->role =
        function && function->symbol && block->is_entry ? role_of(function->symbol) : ROLE_NONE;
    block->saves = function && saves_context(function->symbol);
    find_switch(decode_cache_tables(code->decoder)->cpu->arch, block);
    block->leaves = flow_is_call(flow) || flow == FLOW_RETURN || block->ends_signal ||
                    block->switches || block->saves;
}

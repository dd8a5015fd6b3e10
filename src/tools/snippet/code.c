#include "tools/snippet/code.h"

#include <string.h>

void code_append(struct snippet *snippet, uint64_t address, const struct decoded *decoded)
{
    struct snippet_instruction instruction = {.address = address, .decoded = decoded};
    g_array_append_val(snippet->code, instruction);
    g_byte_array_append(snippet->bytes, decoded->encoding.bytes, decoded->encoding.size);
}

bool code_take(struct snippet_set *set, struct snippet *snippet, unsigned mode,
               const uint8_t *bytes, size_t size)
{
    struct error error;
    struct code_cursor cursor = {.mode = mode};
    for (size_t offset = 0; offset < size; offset = snippet->bytes->len) {
        const struct decoded *decoded =
            decode_cache_first(set->decoder, &cursor, bytes + offset, size - offset);
        if (!decoded) {
            error_set(&error, "the bytes at offset %zu (%02x...) are not a whole %s instruction",
                      offset, bytes[offset], set->cpu->arch->name);
            return snippet_fail(snippet, &error);
        }
        if (snippet->code->len == STEADY_MAX_INSTRUCTIONS) {
            error_set(&error, "the code has more than %d instructions", STEADY_MAX_INSTRUCTIONS);
            error_advise(&error, "build it into a program, for `takt run`");
            return snippet_fail(snippet, &error);
        }
        code_append(snippet, offset, decoded);
    }
    return true;
}

unsigned code_mode(const struct snippet *snippet)
{
    const GArray *code = snippet->code;
    return code->len && g_array_index(code, struct snippet_instruction, 0).decoded->encoding.mode
               ? MODE_SECOND
               : MODE_USUAL;
}

bool code_target(struct snippet_set *set, const struct snippet_instruction *instruction,
                 uint64_t *target)
{
    enum flow flow = instruction->decoded->instruction.flow;
    if (flow != FLOW_CONDITIONAL && flow != FLOW_JUMP && flow != FLOW_CALL)
        return false;
    /* On every architecture the target is printed last. */
    const char *last = strrchr(snippet_text(set, instruction->decoded, instruction->address), ' ');
    return last && g_str_has_prefix(last, " 0x") &&
           g_ascii_string_to_unsigned(last + 3, 16, 0, G_MAXUINT64, target, NULL);
}

void code_judge_branches(struct snippet_set *set, struct snippet *snippet, bool may_run)
{
    unsigned branches = 0, calls = 0, returns = 0;
    bool stays_inside = true, ends_in_loop = false, is_slot = false;
    for (unsigned i = 0; i < snippet->code->len; i++) {
        const struct snippet_instruction *instruction =
            &g_array_index(snippet->code, struct snippet_instruction, i);
        enum flow flow = instruction->decoded->instruction.flow;
        uint64_t target = 0;
        bool is_direct = code_target(set, instruction, &target);
        branches += flow != FLOW_NEXT;
        calls += flow_is_call(flow);
        returns += flow == FLOW_RETURN;
        stays_inside &= target <= snippet->bytes->len;
        if (!is_slot)
            ends_in_loop = is_direct && target == 0 && flow == FLOW_CONDITIONAL;
        is_slot = instruction->decoded->instruction.has_delay_slot;
    }
    if (!branches)
        return;
    if (branches == 1 && ends_in_loop) {
        snippet->is_loop_body = true;
        snippet->why_not_runnable = "it is the body of a loop whose count is not known; leave its "
                                    "last branch out, or set the count before its label";
        return;
    }
    if (!stays_inside || (returns && !calls))
        snippet->why_not_runnable = "it branches or returns to code that is not part of it";
    if (may_run && !snippet->why_not_runnable)
        snippet->is_straight = false;
    else
        g_ptr_array_add(snippet->warnings,
                        g_strdup("its branches, calls and returns are not followed: each "
                                 "instruction counts once"));
}

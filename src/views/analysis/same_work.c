#include "views/analysis/same_work.h"

#include "profile/annotated_code.h"
#include "views/analysis/diff.h"

#include <string.h>

enum {
    PAGE_BYTES = 4096,
    LINE_BYTES = 64,
    MAX_NUMBERS = 8,
    ARM_REGISTERS = 32,
    /* Code that is not position-independent starts here or above, and holds plain addresses. */
    LOWEST_FIXED_ADDRESS = 0x400000,
    FARTHEST_DATA = 256 << 20,
    MAX_SHIFT = 1 << 20,
};

enum role {
    ROLE_CONSTANT,
    ROLE_TARGET, /* of a branch or an ADRP */
    ROLE_DATA,
    ROLE_CONSTANT_OR_DATA,
};

struct number {
    enum role role;
    uint64_t value;
};

/* Walks one side's code. */
struct cursor {
    const GArray *code;
    size_t next;
    const struct indexed_instruction *instruction;
    GString *shape; /* its text, without the numbers */
    struct number numbers[MAX_NUMBERS];
    size_t number_count;
    uint64_t pages[ARM_REGISTERS]; /* what an ADRP left in each register, or 0 */
    GHashTable *partners;          /* data addresses, to the other side's */
};

static bool is_padding(const char *text)
{
    return g_str_has_prefix(text, "nop") || strstr(text, " nop");
}

/* The number of the AArch64 register that `operand` starts with; -1 for any other operand. */
static int arm_register(const char *operand)
{
    operand += strspn(operand, " \t,[");
    if ((*operand != 'x' && *operand != 'w') || !g_ascii_isdigit(operand[1]))
        return -1;
    uint64_t number = g_ascii_strtoull(operand + 1, NULL, 10);
    return number < ARM_REGISTERS ? (int)number : -1;
}

/* The page to which this instruction's offset is added; 0 if none. */
static uint64_t page_of(const struct cursor *cursor, const char *text)
{
    const char *base = strchr(text, g_str_has_prefix(text, "add") ? ',' : '[');
    int number = base ? arm_register(base) : -1;
    return number < 0 ? 0 : cursor->pages[number];
}

static void track_pages(struct cursor *cursor, const char *text)
{
    const uint64_t *counts = cursor->instruction->costs.metrics;
    int written = arm_register(text + strcspn(text, " \t"));
    if (written < 0 || counts[METRIC_STORES] || counts[METRIC_BRANCHES])
        return;
    bool is_page = g_str_has_prefix(text, "adrp") && cursor->number_count == 1;
    cursor->pages[written] = is_page ? cursor->numbers[0].value : 0;
}

/* `rest` is what follows the number in `text`. */
static struct number interpret(const struct cursor *cursor, const char *text, uint64_t value,
                               const char *rest)
{
    const struct indexed_instruction *instruction = cursor->instruction;
    uint64_t page = page_of(cursor, text);
    if (g_str_has_prefix(rest, "(%rip)"))
        return (struct number){ROLE_DATA, instruction->address + instruction->size + value};
    if (page)
        return (struct number){ROLE_DATA, page + value};
    if (!*rest && (instruction->costs.metrics[METRIC_BRANCHES] || g_str_has_prefix(text, "adrp")))
        return (struct number){ROLE_TARGET, value};
    bool may_be_address = instruction->address >= LOWEST_FIXED_ADDRESS &&
                          value >= LOWEST_FIXED_ADDRESS &&
                          value < instruction->address + FARTHEST_DATA;
    return (struct number){may_be_address ? ROLE_CONSTANT_OR_DATA : ROLE_CONSTANT, value};
}

static void split(struct cursor *cursor, const char *text)
{
    g_string_truncate(cursor->shape, 0);
    cursor->number_count = 0;
    for (const char *at = text; *at;) {
        bool starts_number =
            at > text && strchr(" \t,$#*:", at[-1]) && g_ascii_isdigit(at[*at == '-']);
        if (!starts_number || cursor->number_count == MAX_NUMBERS) {
            g_string_append_c(cursor->shape, *at++);
            continue;
        }
        char *rest = NULL;
        uint64_t value = g_ascii_strtoull(at, &rest, 0);
        cursor->numbers[cursor->number_count++] = interpret(cursor, text, value, rest);
        at = rest;
    }
    track_pages(cursor, text);
}

/* False at the end of the code. */
static bool advance(struct cursor *cursor, struct disassembler *disassembler)
{
    while (cursor->next < cursor->code->len) {
        const struct indexed_instruction *instruction =
            &g_array_index(cursor->code, struct indexed_instruction, cursor->next++);
        const char *text = disassembler_text(disassembler, instruction->bytes, instruction->size,
                                             instruction->address);
        if (!is_padding(text)) {
            cursor->instruction = instruction;
            split(cursor, text);
            return true;
        }
    }
    return false;
}

static bool keeps_partner(struct cursor *cursor, uint64_t own, uint64_t other)
{
    void *known = NULL;
    if (g_hash_table_lookup_extended(cursor->partners, GSIZE_TO_POINTER(own), NULL, &known))
        return GPOINTER_TO_SIZE(known) == other;
    g_hash_table_insert(cursor->partners, GSIZE_TO_POINTER(own), GSIZE_TO_POINTER(other));
    return true;
}

static bool is_same_number(struct cursor *base, struct cursor *next, size_t index,
                           struct sameness *found)
{
    enum role role = base->numbers[index].role;
    uint64_t from = base->numbers[index].value, to = next->numbers[index].value;
    if (role == ROLE_CONSTANT || role != next->numbers[index].role)
        return from == to;
    if (role == ROLE_TARGET)
        return true;
    if (role == ROLE_CONSTANT_OR_DATA && distance(from, to) >= MAX_SHIFT)
        return false;
    found->has_data_moved |= from % LINE_BYTES != to % LINE_BYTES;
    /* Two variables that became one have not merely moved. */
    return keeps_partner(base, from, to) && keeps_partner(next, to, from);
}

static bool is_as_often(const struct indexed_instruction *a, const struct indexed_instruction *b)
{
    return a->costs.metrics[METRIC_INSTRUCTIONS] == b->costs.metrics[METRIC_INSTRUCTIONS];
}

static bool walk(struct disassembler *disassembler, struct cursor *base, struct cursor *next,
                 struct sameness *found)
{
    while (advance(base, disassembler)) {
        if (!advance(next, disassembler) || !is_as_often(base->instruction, next->instruction) ||
            !g_string_equal(base->shape, next->shape) || base->number_count != next->number_count)
            return false;
        for (size_t i = 0; i < base->number_count; i++)
            if (!is_same_number(base, next, i, found))
                return false;
        found->has_code_moved |=
            base->instruction->address % PAGE_BYTES != next->instruction->address % PAGE_BYTES;
    }
    return !advance(next, disassembler);
}

/* Spares most library code the disassembler. */
static bool is_identical(const GArray *base, const GArray *next)
{
    if (base->len != next->len)
        return false;
    for (size_t i = 0; i < base->len; i++) {
        const struct indexed_instruction *a = &g_array_index(base, struct indexed_instruction, i);
        const struct indexed_instruction *b = &g_array_index(next, struct indexed_instruction, i);
        if (a->address != b->address || a->size != b->size || !is_as_often(a, b) ||
            memcmp(a->bytes, b->bytes, a->size) != 0)
            return false;
    }
    return true;
}

struct sameness compare_work(struct disassembler *disassembler, GArray *const code[SIDE_COUNT])
{
    if (is_identical(code[SIDE_BASE], code[SIDE_NEW]))
        return (struct sameness){.is_same_work = true};
    struct cursor cursors[SIDE_COUNT];
    for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++)
        cursors[side] = (struct cursor){.code = code[side],
                                        .shape = g_string_new(NULL),
                                        .partners = g_hash_table_new(NULL, NULL)};
    struct sameness found = {.is_same_work = true};
    if (!walk(disassembler, &cursors[SIDE_BASE], &cursors[SIDE_NEW], &found))
        found = (struct sameness){0};
    for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++) {
        g_string_free(cursors[side].shape, true);
        g_hash_table_unref(cursors[side].partners);
    }
    return found;
}

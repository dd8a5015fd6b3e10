/* The forms whose operands LLVM's tables do not say enough about. */
#include "host/calibrate/forms_context.h"

enum {
    FIRST_RESULT = 8,
    RESULTS = 8,
};

/* In its texts, @ is the number of the result's register. */
struct written_form {
    const char *instruction;
    const char *setup;
    const char *link; /* what follows it in a chain; NULL for no chain */
    unsigned link_cycles;
    const char *copy;  /* an independent one, if that is not `instruction`; "" for none */
    const char *reset; /* before each copy; it needs no port */
    unsigned reset_slots;
    enum divider divider;
};

/* Keeps short instructions from being too dense for the front end. */
#define NOP "nopl 1(%rax)"

#define LEA(chained, free)                                                                         \
    {"lea " chained ", %r8", .link = "", .copy = "lea " free ", %r@"},                             \
        {"lea " chained ", %r8d", .link = "", .copy = "lea " free ", %r@d"}

#define ACCUMULATE(text) {text, .link = "", .reset = "mov %ebp, %eax", .reset_slots = 1}

/* A dividend with no upper half, as compilers give it, and a quotient of about half its width. */
#define DIVIDE(text, dividend, divisor)                                                            \
    {text,                                                                                         \
     .setup = "mov $" dividend ", %rbp; mov %rbp, %rax; mov $" divisor ", %edi; xor %edx, %edx",   \
     .link = "and $0, %eax; or %rbp, %rax; xor %edx, %edx",                                        \
     .link_cycles = 2,                                                                             \
     .reset = "mov %rbp, %rax; xor %edx, %edx",                                                    \
     .reset_slots = 2,                                                                             \
     .divider = DIVIDER_INTEGER}

#define X87(text) {text, .setup = "fldl (%rsi); fldl (%rsi)", .link = "", .copy = ""}

static const struct written_form written_forms[] = {
    LEA("(%r8,%rbp)", "(%rdi,%rbp)"),
    LEA("8(%r8,%rbp)", "8(%rdi,%rbp)"),
    LEA("(%rdi,%r8,4)", "(%rdi,%rbp,4)"),
    LEA("8(%rdi,%r8,4)", "8(%rdi,%rbp,4)"),
    {.instruction = "lea 4096(%rip), %r@"},
    {.instruction = "lea 4096(%rip), %r@d"},
    ACCUMULATE("mul %dil"),
    ACCUMULATE("mul %di"),
    ACCUMULATE("mul %edi"),
    ACCUMULATE("mul %rdi"),
    ACCUMULATE("imul %dil"),
    ACCUMULATE("imul %di"),
    ACCUMULATE("imul %edi"),
    ACCUMULATE("imul %rdi"),
    DIVIDE("div %dil", "2869", "101"),
    DIVIDE("div %di", "31541", "101"),
    DIVIDE("div %edi", "1000000007", "10085"),
    DIVIDE("div %rdi", "100000000000031", "1000003"),
    DIVIDE("idiv %dil", "2869", "101"),
    DIVIDE("idiv %di", "31541", "101"),
    DIVIDE("idiv %edi", "1000000007", "10085"),
    DIVIDE("idiv %rdi", "100000000000031", "1000003"),
    {"cltd", .link = "add %edx, %eax", .link_cycles = 1, .reset = NOP, .reset_slots = 1},
    {"cqto", .link = "add %rdx, %rax", .link_cycles = 1, .reset = NOP, .reset_slots = 1},
    {"cwtl", .link = "", .copy = ""},
    ACCUMULATE("cltq"),
    {"jb .+2", .setup = "clc", .reset = NOP, .reset_slots = 1},
    {"{disp32} jb .+6", .setup = "clc", .reset = NOP, .reset_slots = 1},
    X87("fadd %st, %st(1)"),
    X87("fmul %st, %st(1)"),
    X87("fadd %st(1), %st"),
    X87("fsub %st(1), %st"),
    X87("fsubr %st(1), %st"),
    X87("fmul %st(1), %st"),
    X87("fdiv %st(1), %st"),
    X87("fchs"),
    X87("fabs"),
    {.instruction = "vzeroupper"},
    {.instruction = "rdtsc"},
    {.instruction = "rdtscp"},
    /* The model lets nothing overlap it, so its latency is all of its cost. */
    {"pause", .link = "", .copy = ""},
};

static void append(struct form_context *context, GByteArray *code, const char *text,
                   unsigned result)
{
    g_autoptr(GString) filled = g_string_new(text);
    g_autofree char *number = g_strdup_printf("%u", result);
    g_string_replace(filled, "@", number, 0);
    form_assemble(context, code, "%s", filled->str);
}

static void add_written(struct form_context *context, const struct written_form *written)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    append(context, bytes, written->instruction, FIRST_RESULT);
    if (context->has_failed)
        return;
    const struct decoded *example = decode_cache_get(context->decoder, bytes->data, bytes->len);
    struct opcode_form *form = form_add(context, example->instruction.opcode);
    form_add_member(form, example);
    form->divider = written->divider;
    append(context, form->setup, written->setup, FIRST_RESULT);
    if (written->link) {
        g_byte_array_append(form->link, bytes->data, bytes->len);
        append(context, form->link, written->link, FIRST_RESULT);
        form->link_extra_cycles = written->link_cycles;
    }
    const char *copy = written->copy ? written->copy : written->instruction;
    form->copy_count = *copy ? RESULTS : 0;
    form->copy_extra_slots = written->reset_slots;
    for (unsigned i = 0; i < form->copy_count; i++) {
        form->copies[i] = g_byte_array_new();
        append(context, form->copies[i], written->reset, 0);
        append(context, form->copies[i], copy, FIRST_RESULT + i);
    }
}

void forms_add_written(struct form_context *context)
{
    for (size_t i = 0; i < G_N_ELEMENTS(written_forms); i++)
        add_written(context, &written_forms[i]);
}

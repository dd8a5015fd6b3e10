#include "host/calibrate/forms.h"

#include "host/calibrate/forms_context.h"

void form_assemble(struct form_context *context, GByteArray *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    GBytes *bytes = g_hash_table_lookup(context->assembled, text);
    if (!bytes) {
        struct assembly assembly;
        context->has_failed = context->has_failed || !assembler_assemble(context->assembler, text,
                                                                         &assembly, context->error);
        if (context->has_failed)
            return;
        bytes = g_bytes_new(assembly.bytes, assembly.size);
        g_hash_table_insert(context->assembled, g_steal_pointer(&text), bytes);
    }
    g_byte_array_append(code, g_bytes_get_data(bytes, NULL), (guint)g_bytes_get_size(bytes));
}

/* Numbers just above 1 with long fractions: dividers take no short cut, and products stay finite.
 * Integers are loaded, as a constant that the renamer knows changes some latencies. */
static void set_registers(struct form_context *context, GByteArray *setup, const char *opcode)
{
    bool is_single = glob_matches_any("*PS* *SS*", opcode) && !glob_matches_any("*CVT*D2*", opcode);
    bool is_vex = opcode[0] == 'V';
    form_assemble(context, setup,
                  "movabs $%s, %%rax; .irp n,0,8,16,24,32,40,48,56; mov %%rax, \\n(%%rsi); .endr;"
                  ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15; %s\\n; .endr;"
                  "movq $5, 64(%%rsi);"
                  ".irp r,rax,rcx,rdx,rbp,rdi; imul $1, 64(%%rsi), %%\\r; .endr",
                  is_single ? "0x3f80040b3f80040b" : "0x3ff0008164ef6de1",
                  is_vex ? "vmovups (%rsi), %ymm" : "movups (%rsi), %xmm");
}

struct opcode_form *form_add(struct form_context *context, const char *opcode)
{
    struct opcode_form *form = g_new0(struct opcode_form, 1);
    form->members = g_array_new(false, false, sizeof(struct form_member));
    form->setup = g_byte_array_new();
    form->link = g_byte_array_new();
    set_registers(context, form->setup, opcode);
    g_ptr_array_add(context->forms->all, form);
    return form;
}

void form_add_member(struct opcode_form *form, const struct decoded *example)
{
    const struct instruction *instruction = &example->instruction;
    struct form_member member = {g_strconcat(instruction->opcode, instruction->variant, NULL),
                                 example->encoding};
    g_array_append_val(form->members, member);
}

bool form_has(const struct opcode_form *form, const char *opcode)
{
    for (unsigned i = 0; i < form->members->len; i++)
        if (g_str_equal(form_member(form, i)->name, opcode))
            return true;
    return false;
}

static void form_free(void *pointer)
{
    struct opcode_form *form = pointer;
    for (unsigned i = 0; i < form->members->len; i++)
        g_free(form_member(form, i)->name);
    for (unsigned i = 0; i < form->copy_count; i++)
        g_byte_array_unref(form->copies[i]);
    g_array_unref(form->members);
    g_byte_array_unref(form->setup);
    g_byte_array_unref(form->link);
    g_free(form);
}

void form_close_address(struct form_context *context, GByteArray *link, bool is_vector, bool is_vex)
{
    if (is_vector)
        form_assemble(context, link, "%smovq %%xmm8, %%r8", is_vex ? "v" : "");
    form_assemble(context, link, "and $0, %%r8d; add %%r8, %%rsi");
}

static void write_detours(struct form_context *context, struct forms *forms)
{
    form_assemble(context, forms->round_trip, "movq %%r8, %%xmm8; movq %%xmm8, %%r8");
    form_assemble(context, forms->load_link, "mov (%%rsi), %%r8");
    form_close_address(context, forms->load_link, false, false);
    form_assemble(context, forms->vector_load_link, "movdqu (%%rsi), %%xmm8");
    form_close_address(context, forms->vector_load_link, true, false);
}

bool forms_list(struct forms *forms, struct decode_cache *decoder, struct error *error)
{
    const struct arch *arch = decode_cache_tables(decoder)->cpu->arch;
    *forms = (struct forms){g_ptr_array_new_with_free_func(form_free), g_byte_array_new(),
                            g_byte_array_new(), g_byte_array_new()};
    struct form_context context = {
        .decoder = decoder,
        .opcodes = opcode_table_new(arch, error),
        .assembler = assembler_new(arch, error),
        .assembled =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref),
        .forms = forms,
        .error = error,
    };
    context.has_failed = !context.opcodes || !context.assembler;
    if (!context.has_failed) {
        write_detours(&context, forms);
        forms_add_written(&context);
        forms_generate(&context);
    }
    g_hash_table_destroy(context.assembled);
    assembler_free(context.assembler);
    opcode_table_free(context.opcodes);
    if (context.has_failed)
        forms_clear(forms);
    return !context.has_failed;
}

void forms_clear(struct forms *forms)
{
    g_clear_pointer(&forms->all, g_ptr_array_unref);
    g_clear_pointer(&forms->round_trip, g_byte_array_unref);
    g_clear_pointer(&forms->load_link, g_byte_array_unref);
    g_clear_pointer(&forms->vector_load_link, g_byte_array_unref);
}

#include "cli/snippet_options.h"

#include "views/render/text.h"

const struct command_option snippet_option_table[] = {
    {NULL, 'c', "CODE", .help = "C statements"},
    {"asm", OPTION_SNIPPET_ASM, "TEXT",
     .help = "assembly, AT&T or Intel; `;` separates instructions"},
    {"hex", OPTION_SNIPPET_HEX, "BYTES", .help = "machine code, as in 480fafc0"},
    {"hex-file", OPTION_SNIPPET_HEX_FILE, "FILE",
     .help = "a block of machine code in the first column of each line"},
    {NULL, OPTION_OPERAND, "FILE.c",
     .help = "each function that it defines, or else its statements"},
    {NULL, OPTION_OPERAND, "FILE.s", .help = "each LLVM-MCA-BEGIN region, or else all of its code"},
    {"var", OPTION_SNIPPET_VAR, "DECL",
     .help = "a live variable for C, as in 'int n = 8'; may be repeated"},
    {"setup", OPTION_SNIPPET_SETUP, "CODE",
     .help = "runs once, first: C, or assembly if no input is C"},
    {"with", OPTION_SNIPPET_WITH, "FILE",
     .help = "C whose functions and types the snippets may use"},
    {"cc", OPTION_SNIPPET_CC, "CC", .help = "the C compiler (gcc)"},
    {"cflags", OPTION_SNIPPET_CFLAGS, "FLAGS",
     .help = "added after -O2; repeat it to compare sets of flags"},
    {"cpu", OPTION_SNIPPET_CPU, "CPU",
     .help = "a name from `takt cpus`, a description file, or native"},
    {"loop", OPTION_SNIPPET_LOOP,
     .help = "estimate blocks as a loop's body, not as an unrolled row"},
    {0},
};

enum {
    MAX_NAME_WIDTH = 48
};

void snippet_options_init(struct snippet_request *request)
{
    *request = (struct snippet_request){
        .inputs = g_array_new(false, false, sizeof(struct snippet_input)),
        .variables = g_ptr_array_new(),
        .setups = g_ptr_array_new(),
        .with_files = g_ptr_array_new(),
        .flag_sets = g_ptr_array_new(),
    };
}

void snippet_options_clear(struct snippet_request *request)
{
    g_array_unref(request->inputs);
    g_ptr_array_unref(request->variables);
    g_ptr_array_unref(request->setups);
    g_ptr_array_unref(request->with_files);
    g_ptr_array_unref(request->flag_sets);
}

static bool add_input(struct snippet_request *request, enum input_kind kind, const char *text)
{
    struct snippet_input input = {kind, text};
    g_array_append_val(request->inputs, input);
    return true;
}

static bool add_text(GPtrArray *texts, const char *text)
{
    g_ptr_array_add(texts, (char *)text);
    return true;
}

bool snippet_options_apply(struct snippet_request *request, int option, const char *value)
{
    switch (option) {
    case OPTION_OPERAND:
        return add_input(request, INPUT_FILE, value);
    case OPTION_SNIPPET_C:
        return add_input(request, INPUT_C, value);
    case OPTION_SNIPPET_ASM:
        return add_input(request, INPUT_ASSEMBLY, value);
    case OPTION_SNIPPET_HEX:
        return add_input(request, INPUT_HEX, value);
    case OPTION_SNIPPET_HEX_FILE:
        return add_input(request, INPUT_HEX_FILE, value);
    case OPTION_SNIPPET_VAR:
        return add_text(request->variables, value);
    case OPTION_SNIPPET_SETUP:
        return add_text(request->setups, value);
    case OPTION_SNIPPET_WITH:
        return add_text(request->with_files, value);
    case OPTION_SNIPPET_CFLAGS:
        return add_text(request->flag_sets, value);
    case OPTION_SNIPPET_CPU:
        request->cpu = value;
        return true;
    case OPTION_SNIPPET_CC:
        request->compiler = value;
        return true;
    case OPTION_SNIPPET_LOOP:
        request->is_looped = true;
        return true;
    default:
        return false;
    }
}

static void print_quote(const struct snippet_failure *failure)
{
    g_autofree char *line = text_printable(failure->line);
    fprintf(stderr, "      %s\n", line);
    if (!failure->column)
        return;
    g_autofree char *before = g_strndup(failure->line, failure->column - 1);
    g_autofree char *printed = text_printable(before);
    fprintf(stderr, "      %*s^\n", (int)text_width(printed), "");
}

void snippet_print_failure(const struct snippet *snippet)
{
    const struct snippet_failure *failure = snippet->failure;
    g_autofree char *printable = text_printable(snippet->name);
    g_autofree char *name = text_cut(printable, MAX_NAME_WIDTH);
    struct error error = failure->error;
    /* A quoted line comes with its place, which says what failed. */
    if (!failure->line && !failure->names_input)
        error_set(&error, "%s: %s", name, failure->error.message);
    error.advice[0] = '\0';
    cli_fail(&error);
    if (failure->line)
        print_quote(failure);
    g_autofree char *advice = text_printable(failure->error.advice);
    if (*advice)
        fprintf(stderr, "      %s\n", advice);
}

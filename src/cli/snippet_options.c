#include "cli/snippet_options.h"

#include "cli/run_options.h"
#include "views/render/text.h"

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

void snippet_options_add_input(struct snippet_request *request, enum input_kind kind,
                               const char *text)
{
    struct snippet_input input = {kind, text};
    g_array_append_val(request->inputs, input);
}

static bool add_input(void *field, const struct given_option *given, struct error *error)
{
    (void)error;
    snippet_options_add_input(field, given->option->detail, given->value);
    return true;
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

#define OPTIONS struct snippet_request
const struct command_option snippet_option_table[] = {
    {NULL, "CODE", .set = add_input, .detail = INPUT_C, .letter = 'c', .help = "C statements"},
    {"asm", "TEXT", .set = add_input, .detail = INPUT_ASSEMBLY,
     .help = "assembly, AT&T or Intel; `;` separates instructions"},
    {"hex", "BYTES", .set = add_input, .detail = INPUT_HEX, .help = "machine code, as in 480fafc0"},
    {"hex-file", "FILE", .set = add_input, .detail = INPUT_HEX_FILE,
     .help = "a block of machine code in the first column of each line"},
    {NULL, "FILE.c", .set = add_input, .detail = INPUT_FILE,
     .help = "each function that it defines, or else its statements"},
    {NULL, "FILE.s", .set = add_input, .detail = INPUT_FILE,
     .help = "each LLVM-MCA-BEGIN region, or else all of its code"},
    {"var", "DECL", STORES(variables),
     .help = "a live variable for C, as in 'int n = 8'; may be repeated"},
    {"setup", "CODE", STORES(setups), .help = "runs once, first: C, or assembly if no input is C"},
    {"with", "FILE", STORES(with_files),
     .help = "C whose functions and types the snippets may use"},
    {"cc", "CC", STORES(compiler), .help = "the C compiler (gcc)"},
    {"cflags", "FLAGS", STORES(flag_sets),
     .help = "added after -O2; repeat it to compare sets of flags"},
    {"cpu", "CPU", STORES(cpu), .help = "a name from `takt cpus`, a description file, or native"},
    TRACER_OPTION(tracer),
    {"loop", NULL, STORES(is_looped),
     .help = "estimate blocks as a loop's body, not as an unrolled row"},
    {0},
};

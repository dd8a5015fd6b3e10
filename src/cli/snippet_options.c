#include "cli/snippet_options.h"

#include "views/render/text.h"

enum {
    LONGEST_NAME_SHOWN = 48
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
    case OPTION_SNIPPET_FILE:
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
    g_autofree char *name = text_cut(printable, LONGEST_NAME_SHOWN);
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

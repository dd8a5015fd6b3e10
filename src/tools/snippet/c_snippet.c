#include "tools/snippet/c_scan.h"
#include "tools/snippet/c_source.h"
#include "tools/snippet/harness.h"
#include "tools/snippet/image.h"
#include "tools/snippet/inputs.h"
#include "tools/snippet/toolchain.h"

#include <string.h>

/* One input, or one function of a file. */
struct job {
    const char *name;
    struct source *code;
    struct source *file; /* that defines `function`, or NULL */
    const struct c_function *function;
};

void recipe_free(struct recipe *recipe)
{
    if (!recipe)
        return;
    source_unref(recipe->code);
    g_ptr_array_unref(recipe->prelude);
    g_ptr_array_unref(recipe->variables);
    g_ptr_array_unref(recipe->setups);
    g_free(recipe->assembly);
    g_free(recipe->digest);
    g_free(recipe);
}

static GPtrArray *sources_of(const char *option, const GPtrArray *texts)
{
    GPtrArray *sources = g_ptr_array_new_with_free_func(source_unref);
    for (unsigned i = 0; i < texts->len; i++) {
        g_autofree char *numbered = g_strdup_printf("%s #%u", option, i + 1);
        g_ptr_array_add(sources, source_new(texts->len > 1 ? numbered : option, texts->pdata[i]));
    }
    return sources;
}

static bool is_declared(const GPtrArray *declarations, const char *name)
{
    for (unsigned i = 0; i < declarations->len; i++) {
        g_autoptr(GArray) variables = c_scan_variables(declarations->pdata[i]);
        for (unsigned j = 0; j < variables->len; j++)
            if (strcmp(g_array_index(variables, struct c_variable, j).name, name) == 0)
                return true;
    }
    return false;
}

/* The call goes through a weak alias, which the compiler can neither inline nor see into. */
static void call_function(const struct snippet_set *set, const struct job *job,
                          struct recipe *recipe)
{
    const struct c_function *function = job->function;
    g_autoptr(GString) call = g_string_new("takt_callee(");
    for (unsigned i = 0; i < function->parameters->len; i++) {
        const char *declaration = function->parameters->pdata[i];
        g_autoptr(GArray) declared = c_scan_variables(declaration);
        const char *name = declared->len ? g_array_index(declared, struct c_variable, 0).name : "0";
        g_string_append_printf(call, "%s%s", i ? ", " : "", name);
        if (!is_declared(set->request->variables, name))
            g_ptr_array_add(recipe->variables, source_new(function->name, declaration));
    }
    g_string_append(call, ")");
    recipe->code = source_new(job->name, call->str);
    recipe->is_call = true;

    const char *symbol = strcmp(function->name, "main") == 0 ? RENAMED_MAIN : function->name;
    g_autofree char *alias =
        g_strdup_printf("extern __typeof__(%s) takt_callee __attribute__((weak, alias(\"%s\"), "
                        "visibility(\"hidden\")));",
                        symbol, symbol);
    g_ptr_array_add(recipe->prelude, source_ref(job->file));
    g_ptr_array_add(recipe->prelude, source_new(function->name, alias));
}

static bool write_recipe(const struct snippet_set *set, const struct job *job,
                         struct recipe *recipe, struct error *error)
{
    const struct snippet_request *request = set->request;
    recipe->variables = sources_of("--var", request->variables);
    recipe->setups = sources_of("--setup", request->setups);
    recipe->prelude = g_ptr_array_new_with_free_func(source_unref);
    bool is_read = true;
    for (unsigned i = 0; is_read && i < request->with_files->len; i++) {
        const char *path = request->with_files->pdata[i];
        if (!toolchain_is_c(path))
            continue;
        struct source *file = source_read(path, error);
        is_read = file != NULL;
        if (file)
            g_ptr_array_add(recipe->prelude, file);
    }
    if (job->function)
        call_function(set, job, recipe);
    else
        recipe->code = source_ref(job->code);
    return is_read;
}

static const struct source *source_named(const struct recipe *recipe, const char *name)
{
    const GPtrArray *lists[] = {recipe->prelude, recipe->variables, recipe->setups};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (unsigned j = 0; j < lists[i]->len; j++)
            if (strcmp(((struct source *)lists[i]->pdata[j])->name, name) == 0)
                return lists[i]->pdata[j];
    return strcmp(recipe->code->name, name) == 0 ? recipe->code : NULL;
}

/* A file is free to define its own `bool` or `div`, which the standard headers would clash with. */
static char *compile_without_headers(struct snippet_set *set, struct recipe *recipe)
{
    recipe->omits_headers = true;
    g_autofree char *text = c_source(set->cpu->arch, recipe, true);
    struct diagnostic place;
    struct error ignored;
    return toolchain_compile(set, recipe, text, &place, &ignored);
}

static bool compile(struct snippet_set *set, struct snippet *snippet, struct error *error)
{
    struct recipe *recipe = snippet->recipe;
    g_autofree char *text = c_source(set->cpu->arch, recipe, true);
    struct diagnostic place;
    recipe->assembly = toolchain_compile(set, recipe, text, &place, error);
    if (!recipe->assembly && recipe->prelude->len)
        recipe->assembly = compile_without_headers(set, recipe);
    if (recipe->assembly)
        return true;
    const struct source *source = source_named(recipe, place.file);
    if (source)
        snippet_context_fail_at(snippet, source, place.line, place.column, error->message);
    else if (place.file[0])
        error_set(error, "%s:%u: %s", place.file, place.line, error->message);
    else if (g_str_has_prefix(error->message, "expected"))
        error_set(error, "its brackets do not match, or a declaration is not whole");
    if (source && source == recipe->code && strstr(error->message, "undeclared"))
        error_advise(&snippet->failure->error, "declare variables with --var, as in --var 'int x'");
    if (strstr(error->message, "target specific option mismatch"))
        error_advise(source ? &snippet->failure->error : error,
                     "allow the instruction with --cflags, as in --cflags -mavx2");
    return false;
}

static bool take_code(struct snippet_set *set, struct snippet *snippet, const char *path,
                      struct error *error)
{
    struct image image;
    if (!path || !image_open(&image, path, error))
        return false;
    image_take_code(set, &image, snippet);
    if (snippet->recipe->program)
        snippet->recipe->digest = image_digest(&image);
    image_close(&image);
    return true;
}

static bool build(struct snippet_set *set, struct snippet *snippet, struct error *error)
{
    struct recipe *recipe = snippet->recipe;
    if (!compile(set, snippet, error) ||
        !take_code(set, snippet, snippet_harness(set, snippet, 1, error), error))
        return false;
    snippet->is_removed = !snippet->code->len && c_scan_has_code(recipe->code->text);
    if (snippet->is_straight)
        return true;
    /* Its addresses should be those that its trace will have. */
    recipe->program = harness_program(set, snippet, error);
    return take_code(set, snippet, recipe->program, error);
}

static void add_for_each_flag_set(struct snippet_set *set, const struct job *job)
{
    const GPtrArray *flag_sets = set->request->flag_sets;
    for (unsigned i = 0; i < MAX(flag_sets->len, 1); i++) {
        const char *flags = flag_sets->len ? flag_sets->pdata[i] : "";
        g_autofree char *flagged =
            g_strdup_printf("%s [%s]", *job->name ? job->name : "(empty)", flags);
        struct snippet *snippet =
            snippet_context_add(set, flag_sets->len > 1 ? flagged : job->name, LANGUAGE_C);
        snippet->recipe = g_new0(struct recipe, 1);
        snippet->recipe->flags = flags;
        struct error error;
        if (!write_recipe(set, job, snippet->recipe, &error) || !build(set, snippet, &error))
            snippet_fail(snippet, &error);
    }
}

void add_c(struct snippet_set *set, const char *text)
{
    struct job job = {.name = text, .code = source_new("-c", text)};
    add_for_each_flag_set(set, &job);
    source_unref(job.code);
}

/* What other files could call comes first; then `main`; then the static functions. */
static int rank(const struct c_function *function)
{
    return function->is_static ? 0 : strcmp(function->name, "main") == 0 ? 1 : 2;
}

void add_c_file(struct snippet_set *set, struct source *file)
{
    if (!c_scan_has_code(file->text)) {
        fail_empty_file(set, file);
        return;
    }
    g_autoptr(GArray) functions = c_scan_functions(file->text);
    if (!functions->len)
        add_for_each_flag_set(set, &(struct job){.name = file->name, .code = file});
    int best = 0;
    for (unsigned i = 0; i < functions->len; i++)
        best = MAX(best, rank(&g_array_index(functions, struct c_function, i)));
    for (unsigned i = 0; i < functions->len; i++) {
        const struct c_function *function = &g_array_index(functions, struct c_function, i);
        g_autofree char *name = g_strdup_printf("%s:%s", file->name, function->name);
        if (rank(function) == best)
            add_for_each_flag_set(set,
                                  &(struct job){.name = name, .file = file, .function = function});
    }
}

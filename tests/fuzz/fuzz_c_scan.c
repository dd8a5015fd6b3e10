/* The names that a C snippet declares.
 * Instruments: tools/snippet/c_scan.c */
#include "fuzz.h"
#include "tools/snippet/c_scan.h"

static void prepare(void)
{
    fuzz_seed_text("static int a[4] = {1, 2}, *b, (*f)(int); struct s { int x; } c; // it's\n");
    fuzz_seed_text("#define N \\\n 4\nstatic inline long f(int a[N], char (*g)(void), ...)\n"
                   "{ /* } */ return \"\\\"}\"[0] + '}'; } __attribute__((cold)) void h(void) {}");
}

static void run(const char *input, size_t size)
{
    (void)size;
    g_autoptr(GArray) variables = c_scan_variables(input);
    for (unsigned i = 0; i < variables->len; i++)
        g_assert_true(c_scan_mentions(input, g_array_index(variables, struct c_variable, i).name));
    g_autoptr(GArray) functions = c_scan_functions(input);
    for (unsigned i = 0; i < functions->len; i++)
        fuzz_touch(g_array_index(functions, struct c_function, i).name);
    c_scan_has_code(input);
}

FUZZ_TARGET(prepare, run)

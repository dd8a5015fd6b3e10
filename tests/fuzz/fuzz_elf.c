/* An ELF file's headers, symbols, stubs, unwind tables, lines, inlined calls and marks.
 * Instruments: symbols/[a-z]*.c trace/live/executable.c */
#include "fuzz.h"
#include "symbols/region_marks.h"
#include "trace/live/executable.h"

enum {
    PLACES = 64,
    STRIDE = 24, /* so that the places span the seeds' code */
};

static void prepare(void)
{
    fuzz_shell("flags='-O2 -g -nostdlib -Wl,-z,noseparate-code,-z,norelro,-z,max-page-size=16'\n"
               "gcc $flags -shared -fPIC \"$TAKT_SOURCE/tests/fuzz/guest/tiny.c\" -o shared\n"
               "clang $flags -gdwarf-5 -pie \"$TAKT_SOURCE/tests/fuzz/guest/tiny.c\" -o program\n"
               "clang $flags -shared -x c - -I\"$TAKT_SOURCE/include\" -o marked <<EOF\n"
               "#include <takt/regions.h>\n"
               "void work(void) { TAKT_BEGIN(\"all\"); TAKT_END(); }\n"
               "EOF\n"
               "strip shared -o stripped");
    fuzz_seed_file("shared");
    fuzz_seed_file("program");
    fuzz_seed_file("stripped");
    fuzz_seed_file("marked");
}

static void touch_function(void *context, const struct function *function)
{
    if (!function)
        return;
    fuzz_touch(function->symbol);
    fuzz_touch(object_function_line(context, function).file);
}

static void run(const char *input, size_t size)
{
    struct error error;
    struct program program = {.path = (char *)fuzz_file(input, size)};
    executable_inspect(&program, "input", &error);
    g_free(program.interpreter);

    struct object *object = object_open(program.path, NULL, &error);
    if (!object)
        return;
    fuzz_touch(object_build_id(object));
    uint64_t addresses[PLACES];
    for (uint64_t i = 0; i < PLACES; i++) {
        addresses[i] = i * STRIDE;
        touch_function(object, object_function_at(object, object_address(object, addresses[i])));
        struct source_line line = object_line_at(object, addresses[i]);
        if (line.file)
            fuzz_touch(object_source_md5(object, line.file, addresses[i]));
    }
    const struct inlined_call *innermost[PLACES];
    g_ptr_array_unref(object_inlined_calls(object, addresses, PLACES, innermost));
    object_find_functions(object, "work", touch_function, object);
    g_autoptr(GArray) marks = region_marks_read(object);
    for (unsigned i = 0; i < marks->len; i++)
        fuzz_touch(g_array_index(marks, struct region_mark, i).name);
    object_close(object);
}

FUZZ_TARGET(prepare, run)

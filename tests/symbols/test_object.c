/* The answers come from the sources below, and from what binutils says of the built files. */
#include "scratch.h"
#include "symbols/object.h"

static const char source[] = "#include <stdio.h>\n"
                             "int __work(int x)\n"
                             "{\n"
                             "    return x * 3;\n"
                             "}\n"
                             "int work(int) __attribute__((weak, alias(\"__work\")));\n"
                             "int main(int count, char **words) { return puts(words[count]); }\n";

/* Returns the hex number that the script prints, if any. */
static uint64_t shell(const char *format, ...) PRINTF_LIKE(1);
static uint64_t shell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *script = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    char *command[] = {"/bin/sh", "-ec", script, NULL};
    g_autofree char *output = NULL;
    int status = -1;
    g_spawn_sync(NULL, command, NULL, G_SPAWN_DEFAULT, NULL, NULL, &output, NULL, &status, NULL);
    if (status != 0)
        fail_msg("failed: %s", script);
    return g_ascii_strtoull(output, NULL, 16);
}

static void need(const char *program)
{
    char *path = g_find_program_in_path(program);
    if (!path) {
        print_message("%s is not installed\n", program);
        skip();
    }
    g_free(path);
}

static uint64_t address_of(const char *symbol)
{
    return shell("nm a.out | grep ' %s$'", symbol);
}

/* Returns the address of work(). */
static uint64_t build(const char *compiler)
{
    write_file("a.c", source, -1);
    shell("%s a.c", compiler);
    return address_of("work");
}

static struct object *open_built(const char *sysroot)
{
    struct error error;
    struct object *object = object_open("a.out", sysroot, &error);
    assert_non_null(object);
    return object;
}

static const char *symbol_at(struct object *object, uint64_t address)
{
    const struct function *function = object_function_at(object, address);
    return !function ? "(none)" : function->symbol ? function->symbol : "(anonymous)";
}

static void assert_work_has_lines(uint64_t work, const char *sysroot)
{
    struct object *object = open_built(sysroot);
    assert_string_equal(symbol_at(object, work), "work");
    const struct function *function = object_function_at(object, work);
    struct source_line opening = object_function_line(object, function);
    g_autofree char *path = g_canonicalize_filename("a.c", NULL);
    assert_int_equal(opening.line, 3);
    assert_string_equal(opening.file, path);
    unsigned lines = 0;
    for (uint64_t offset = 0; offset < function->size; offset++)
        lines |= 1U << object_line_at(object, work + offset).line;
    assert_int_equal(lines | 1U << 5, 1U << 3 | 1U << 4 | 1U << 5);
    assert_null(object_line_at(object, 0).file);
    object_close(object);
}

static void lines_come_from_gcc(void **state)
{
    (void)state;
    assert_work_has_lines(build("gcc -gdwarf-4"), NULL);
    assert_work_has_lines(build("gcc -gdwarf-5 -gz -ffunction-sections"), NULL);
    assert_work_has_lines(build("gcc -g -gsplit-dwarf"), NULL);
}

static void lines_come_from_clang(void **state)
{
    (void)state;
    need("clang");
    assert_work_has_lines(build("clang -gdwarf-4"), NULL);
    assert_work_has_lines(build("clang -gdwarf-5 -ffunction-sections"), NULL);
}

static void discarded_code_lends_no_lines(void **state)
{
    (void)state;
    shell("{ echo 'int main(void) { return 0; }'; echo 'void unused(volatile int x) {';"
          "yes 'x++;' | head -n 1000; echo '}'; } > a.c;"
          "gcc -gdwarf-5 -ffunction-sections -Wl,--gc-sections a.c");
    struct object *object = open_built(NULL);
    assert_in_range(object_line_at(object, address_of("main") + 10).line, 0, 1);
    object_close(object);
}

static void debug_files_are_found_by_link_and_build_id(void **state)
{
    (void)state;
    const char *split = "objcopy --only-keep-debug a.out a.debug;"
                        "objcopy --strip-all --add-gnu-debuglink=a.debug a.out";
    uint64_t work = build("gcc -g -Wl,--build-id=none");
    shell("%s; mkdir .debug; mv a.debug .debug", split);
    assert_work_has_lines(work, NULL);

    /* The debug file that is left in .debug belongs to another build. */
    work = build("gcc -g -Wl,--build-id=0xabcdef01");
    shell("%s; d=root/usr/lib/debug/.build-id/ab; mkdir -p $d; mv a.debug $d/cdef01.debug", split);
    assert_work_has_lines(work, "root");
    struct object *object = open_built(NULL);
    assert_string_equal(object_build_id(object), "abcdef01");
    assert_string_equal(symbol_at(object, work), "(anonymous)");
    object_close(object);
}

static void strings_that_dwz_moved_are_found_under_the_sysroot(void **state)
{
    (void)state;
    need("dwz");
    uint64_t work = build("gcc -gdwarf-4");
    shell("mkdir root; cp a.out b.out; dwz -m root/common -M /common a.out b.out");
    assert_work_has_lines(work, "root");
}

static void stripped_functions_keep_their_bounds(void **state)
{
    (void)state;
    uint64_t work = build("gcc -no-pie");
    uint64_t size = shell("nm -S a.out | grep ' work$' | cut -d' ' -f2");
    uint64_t offset =
        shell("objdump -dF a.out | sed -n 's/.*<main> (File Offset: \\(.*\\)):/\\1/p'");
    uint64_t main_address = address_of("main");
    shell("strip a.out");
    struct object *object = open_built(NULL);
    shell("rm a.out");
    assert_string_equal(symbol_at(object, work + 1), "(anonymous)");
    assert_int_equal(object_function_at(object, work + 1)->address, work);
    assert_int_equal(object_function_at(object, work + 1)->size, size);
    assert_int_equal(object_address(object, offset), main_address);
    object_close(object);
}

static void assert_stub_is_named(const char *prefix, const char *flags)
{
    g_autofree char *compiler = g_strconcat(prefix, "gcc ", flags, NULL);
    build(compiler);
    uint64_t stub = shell("%sobjdump -d a.out | grep '<puts@plt>:'", prefix);
    struct object *object = open_built(NULL);
    assert_string_equal(symbol_at(object, stub + 4), "puts@plt");
    assert_int_equal(object_function_at(object, stub + 4)->address, stub);
    object_close(object);
}

static void x86_64_stubs_are_named(void **state)
{
    (void)state;
    need("x86_64-linux-gnu-gcc");
    assert_stub_is_named("x86_64-linux-gnu-", "");
    assert_stub_is_named("x86_64-linux-gnu-", "-fcf-protection -Wl,-z,ibtplt,-z,now");
}

static void aarch64_stubs_and_labels_are_named(void **state)
{
    (void)state;
    need("aarch64-linux-gnu-gcc");
    assert_stub_is_named("aarch64-linux-gnu-", "");

    write_file("a.s",
               ".globl _start\n_start: nop\n.word 0\nnop\n"
               ".type sized, %function\nsized: nop\nloop: nop\n.size sized, 8\n"
               "nop\nlast: nop\nnop\n",
               -1);
    shell("aarch64-linux-gnu-gcc -nostdlib -static a.s");
    uint64_t start = address_of("_start");
    const char *const expected[] = {"_start", "_start", "_start", "sized", "sized",
                                    "(none)", "last",   "last",   "(none)"};
    struct object *object = open_built(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        assert_string_equal(symbol_at(object, start + 4 * i), expected[i]);
    object_close(object);
}

static void note_address(void *context, const struct function *function)
{
    *(uint64_t *)context = function->address;
}

static void functions_are_found_by_alias_or_suggested(void **state)
{
    (void)state;
    uint64_t work = build("gcc -rdynamic"), found = 0;
    shell("objcopy --redefine-sym main=_ZN5tools6launchEi --redefine-sym _start=work.cold a.out");
    struct object *object = open_built(NULL);
    assert_int_equal(object_find_functions(object, "work", note_address, &found), 1);
    assert_int_equal(object_find_functions(object, "__work", note_address, &found), 1);
    assert_int_equal(found, work);
    assert_int_equal(object_find_functions(object, "tools::launch", note_address, &found), 1);
    assert_int_equal(object_find_functions(object, "puts", note_address, &found), 0);
    g_autofree char *respelt = object_suggest_function(&object, 1, "worc");
    g_autofree char *qualified = object_suggest_function(&object, 1, "launch");
    assert_string_equal(respelt, "work");
    assert_string_equal(qualified, "tools::launch");
    assert_null(object_suggest_function(&object, 1, "zzzzzzzz"));
    object_close(object);
}

static void a_file_overwritten_in_place_gives_no_names(void **state)
{
    (void)state;
    uint64_t work = build("gcc -g");
    struct object *object = open_built(NULL);
    shell("echo text > a.out");
    assert_string_equal(symbol_at(object, work), "(none)");
    assert_null(object_line_at(object, work).file);
    object_close(object);
    struct error error;
    assert_null(object_open("a.out", NULL, &error));
    assert_contains(error.message, "a.out is not an ELF file");
}

static void damaged_files_give_only_functions_that_hold_the_address(void **state)
{
    (void)state;
    uint64_t work = build("gcc -g -Wl,-z,noseparate-code");
    g_autofree char *original = NULL;
    size_t size = 0;
    assert_true(g_file_get_contents("a.out", &original, &size, NULL));
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 300; round++) {
        g_autofree char *copy = g_memdup2(original, size);
        for (int flip = 0; flip < 20; flip++)
            copy[g_rand_int_range(random, 64, (int)size)] = (char)g_rand_int(random);
        unlink("a.out");
        write_file("a.out", copy, (gssize)size);
        struct object *object = open_built(NULL);
        for (uint64_t address = work - 256; address < work + 64; address += 8) {
            const struct function *function = object_function_at(object, address);
            assert_true(!function || address - function->address < function->size);
            struct source_line line = object_line_at(object, address);
            assert_int_equal(line.file == NULL, line.line == 0);
        }
        object_close(object);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(lines_come_from_gcc),
        scratch_test(lines_come_from_clang),
        scratch_test(discarded_code_lends_no_lines),
        scratch_test(debug_files_are_found_by_link_and_build_id),
        scratch_test(strings_that_dwz_moved_are_found_under_the_sysroot),
        scratch_test(stripped_functions_keep_their_bounds),
        scratch_test(x86_64_stubs_are_named),
        scratch_test(aarch64_stubs_and_labels_are_named),
        scratch_test(functions_are_found_by_alias_or_suggested),
        scratch_test(a_file_overwritten_in_place_gives_no_names),
        scratch_test(damaged_files_give_only_functions_that_hold_the_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

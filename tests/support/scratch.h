/* cmocka, and a fixture that runs a test inside an empty directory of its own. */
#ifndef TAKT_TESTS_SCRATCH_H
#define TAKT_TESTS_SCRATCH_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <ftw.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define scratch_test(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

static inline int enter_scratch(void **state)
{
    *state = g_dir_make_tmp("takt-test-XXXXXX", NULL);
    return *state ? chdir(*state) : -1;
}

static inline int remove_entry(const char *path, const struct stat *status, int kind,
                               struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static inline int leave_scratch(void **state)
{
    g_autofree char *directory = *state;
    return chdir("/") || nftw(directory, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static inline void write_file(const char *path, const char *bytes, gssize size)
{
    assert_true(g_file_set_contents_full(
        path, bytes, size, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0666,
        NULL));
}

static inline int count_files(void)
{
    g_autoptr(GDir) directory = g_dir_open(".", 0, NULL);
    int count = 0;
    while (g_dir_read_name(directory))
        count++;
    return count;
}

static inline void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("\"%s\" lacks \"%s\"", text, part);
}

#endif

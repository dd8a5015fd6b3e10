#include "base/atomic_file.h"
#include "scratch.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>

static struct error error;

static void assert_holds(const char *path, const char *expected)
{
    g_autofree char *contents = NULL;
    assert_true(g_file_get_contents(path, &contents, NULL, NULL));
    assert_string_equal(contents, expected);
}

static void replacing_keeps_permissions_and_links(void **state)
{
    (void)state;
    assert_int_equal(symlink("file", "link"), 0);
    assert_true(atomic_file_write("link", "old", 3, &error));
    assert_int_equal(chmod("file", 0640), 0);
    assert_true(atomic_file_write("link", "new", 3, &error));
    struct stat status;
    assert_int_equal(stat("file", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0640);
    assert_holds("file", "new");
    assert_int_equal(count_files(), 2);
}

static void a_pipe_is_written_to_and_stays(void **state)
{
    (void)state;
    assert_int_equal(mkfifo("pipe", 0600), 0);
    int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    assert_true(atomic_file_write("pipe", "text", 4, &error));
    char received[8] = "";
    assert_int_equal(reader < 0 ? -1 : read(reader, received, sizeof received - 1), 4);
    assert_string_equal(received, "text");
    assert_false(g_file_test("pipe", G_FILE_TEST_IS_REGULAR));
    if (reader >= 0)
        close(reader);
}

static void checking_names_the_cause_and_leaves_nothing(void **state)
{
    (void)state;
    assert_true(atomic_file_can_write("file", &error));
    assert_false(atomic_file_can_write(".", &error));
    assert_contains(error.message, "Is a directory");
    assert_false(atomic_file_can_write("missing/file", &error));
    assert_contains(error.message, "'missing/file': No such file");
    assert_false(atomic_file_can_write("missing/", &error));
    assert_false(atomic_file_can_write("", &error));
    g_autofree char *long_name = g_strnfill(300, 'x');
    assert_false(atomic_file_can_write(long_name, &error));
    assert_int_equal(count_files(), 0);
}

/* A limit on file size fails a write midway, as a full disk does. */
static void a_failed_write_leaves_the_old_file(void **state)
{
    (void)state;
    write_file("file", "old", -1);
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, before.rlim_max});
    bool written = atomic_file_write("file", "too long", 8, &error);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_false(written);
    assert_contains(error.message, "File too large");
    assert_holds("file", "old");
    assert_int_equal(count_files(), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(replacing_keeps_permissions_and_links),
        scratch_test(a_pipe_is_written_to_and_stays),
        scratch_test(checking_names_the_cause_and_leaves_nothing),
        scratch_test(a_failed_write_leaves_the_old_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

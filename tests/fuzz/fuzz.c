/* libFuzzer's entry points. scripts/fuzz names the target in $FUZZ_TARGET. */
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const struct fuzz_target *chosen;

void fuzz_register(const struct fuzz_target *target)
{
    const char *name = getenv("FUZZ_TARGET");
    g_autofree char *file = g_strconcat("fuzz_", name ? name : "", ".c", NULL);
    if (strcmp(file, target->file) == 0)
        chosen = target;
}

void fuzz_seed(const void *bytes, size_t size)
{
    static unsigned count;
    g_autofree char *path = g_strdup_printf("corpus/seed-%u", count++);
    g_assert_true(g_file_set_contents_full(path, bytes, (gssize)size, 0, 0644, NULL));
}

void fuzz_seed_text(const char *text)
{
    fuzz_seed(text, strlen(text));
}

void fuzz_seed_file(const char *path)
{
    g_autofree char *bytes = NULL;
    size_t size = 0;
    g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    fuzz_seed(bytes, size);
}

void fuzz_shell(const char *command)
{
    const char *words[] = {"/bin/sh", "-ec", command, NULL};
    int status = 0;
    g_assert_true(
        g_spawn_sync(NULL, (char **)words, NULL, 0, NULL, NULL, NULL, NULL, &status, NULL));
    g_assert_cmpint(status, ==, 0);
}

const char *fuzz_file(const void *bytes, size_t size)
{
    static int descriptor = -1;
    static char path[32];
    if (descriptor < 0) {
        descriptor = memfd_create("input", MFD_CLOEXEC);
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    }
    g_assert_true(ftruncate(descriptor, (off_t)size) == 0);
    g_assert_true(pwrite(descriptor, bytes, size, 0) == (ssize_t)size);
    return path;
}

void fuzz_touch(const char *text)
{
    static volatile size_t total;
    total += text ? strlen(text) : 0;
}

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    (void)argc, (void)argv;
    if (!chosen) {
        fputs("FUZZ_TARGET names no target; run this through scripts/fuzz\n", stderr);
        exit(2);
    }
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    chosen->prepare();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    g_autofree char *input = g_malloc0(size + 1);
    memcpy(input, bytes, size);
    chosen->run(input, size);
    return 0;
}

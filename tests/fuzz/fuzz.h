/* A fuzz target is one file, fuzz_NAME.c, that ends in FUZZ_TARGET. All are linked into one
 * program.
 *
 * Its line "Instruments: ..." names the sources in src/ that it tests, by pattern. Only those are
 * compiled again, with coverage and sanitizers; the rest come from the ordinary build. */
#ifndef TAKT_FUZZ_FUZZ_H
#define TAKT_FUZZ_FUZZ_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct fuzz_target {
    const char *file;
    /* Runs once, in a scratch folder, and gives the seeds. */
    void (*prepare)(void);
    /* A zero byte follows the input, so that it can be read as text. */
    void (*run)(const char *input, size_t size);
};

void fuzz_register(const struct fuzz_target *target);

#define FUZZ_TARGET(prepare, run)                                                                  \
    __attribute__((constructor)) static void register_target(void)                                 \
    {                                                                                              \
        static const struct fuzz_target target = {__FILE_NAME__, prepare, run};                    \
        fuzz_register(&target);                                                                    \
    }

void fuzz_seed(const void *bytes, size_t size);
void fuzz_seed_text(const char *text);
void fuzz_seed_file(const char *path);

/* Runs a shell command, which must succeed. $TAKT is the program, and $TAKT_SOURCE the checkout. */
void fuzz_shell(const char *command);

/* The path of a file that holds the bytes until the next call. */
const char *fuzz_file(const void *bytes, size_t size);

/* Reads all of a text, which may be NULL, so that ASan sees a bad one. */
void fuzz_touch(const char *text);

#endif

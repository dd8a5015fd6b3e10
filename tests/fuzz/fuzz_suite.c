/* A suite file, from its text to the definitions of its jobs.
 * Instruments: tools/suite/syntax.c tools/suite/suite.c base/nearest.c */
#include "fuzz.h"
#include "tools/suite/suite.h"

static void prepare(void)
{
    fuzz_shell("cp \"$TAKT_SOURCE/tests/fixtures/suite-v1.json\" seed.json");
    fuzz_seed_file("seed.json");
    fuzz_seed_text("\xef\xbb\xbf{\"schema_version\": 1,\r\n\"commands\": [{\"name\": \"a\", "
                   "\"command\": [\"a\", \"\"], \"stdin\": \"{input}\", \"inputs\": [\"b\"]}]}");
}

static void run(const char *input, size_t size)
{
    struct error error;
    struct suite *suite = suite_read(fuzz_file(input, size), &error);
    for (size_t i = 0; suite && i < MIN(suite->job_count, 100); i++) {
        const struct suite_job *job = &suite->jobs[i];
        json_auto_t *definition = suite_define(suite, job);
        if (!definition || !*job->key || strpbrk(job->key, "./"))
            g_error("job %zu has no definition, or a key that is no plain name", i);
    }
    suite_free(suite);
}

FUZZ_TARGET(prepare, run)

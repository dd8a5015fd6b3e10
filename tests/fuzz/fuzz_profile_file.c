/* A profile's bytes. */
#include "fuzz.h"
#include "profiles.h"

static void prepare(void)
{
    fuzz_seed_file(profiles_record());
}

static void run(const char *input, size_t size)
{
    profiles_read(input, size);
}

FUZZ_TARGET(prepare, run)

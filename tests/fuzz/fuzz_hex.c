/* A file of blocks in hexadecimal.
 * Instruments: tools/snippet/hex.c */
#include "fuzz.h"
#include "snippets.h"

static void prepare(void)
{
    fuzz_seed_text("\xef\xbb\xbfhex,cycles\r\n480fafc0,3\r\n\r\n# a loop\n\"48ffc875fb\";1\n");
    fuzz_seed_text("0x48 0x01 0xd8\t1\n\\x90\\xc3\n4801d8 1.5\n");
}

static void run(const char *input, size_t size)
{
    snippets_read(add_hex_file, input, size);
}

FUZZ_TARGET(prepare, run)

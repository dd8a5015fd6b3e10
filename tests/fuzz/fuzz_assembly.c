/* A file of assembly: its regions, dialects and the places of its errors.
 * Instruments: tools/snippet/assembly.c tools/snippet/dialect.c */
#include "fuzz.h"
#include "snippets.h"

#include <string.h>

static void prepare(void)
{
    fuzz_seed_text("# LLVM-MCA-BEGIN one\nimul %rax, %rax\n/* LLVM-MCA-END one */\n");
    fuzz_seed_text("top: add dword [rdi], 0FFh ; why\r\nmovsx rax, ebx\r\njnz top\r\n");
}

static void run(const char *input, size_t size)
{
    /* Directives are LLVM's to parse, and may read other files or rightly take gigabytes. */
    if (memchr(input, '.', size))
        return;
    /* So are Intel's expressions, and some, as `-~name`, crash it. This line picks AT&T's. */
    g_autofree char *text = g_strconcat("mov %eax, %eax\n", input, NULL);
    snippets_read(size % 2 ? add_asm_file : add_assembly_file, text, strlen(text));
}

FUZZ_TARGET(prepare, run)

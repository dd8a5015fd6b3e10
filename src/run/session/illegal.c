#include "run/session/illegal.h"

#include "machine/llvm/disassembler.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

/* An emulator gives up partway through an unknown instruction, so the trace lacks the rest. */
static size_t read_code(const struct code_block *block, uint64_t offset, uint8_t *bytes)
{
    int file = block->object->path ? open(block->object->path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return 0;
    ssize_t size = pread(file, bytes, LONGEST_INSTRUCTION, (off_t)(block->file_offset + offset));
    close(file);
    return (size_t)MAX(size, 0);
}

static char *name_place(const struct code_block *block, uint64_t offset)
{
    uint64_t address = block->object_address + offset;
    const struct function *function =
        block->object->symbols ? object_function_at(block->object->symbols, address) : NULL;
    if (function && function->symbol)
        return g_strdup_printf("%s+0x%" PRIx64, function->symbol, address - function->address);
    return g_strdup_printf("%s+0x%" PRIx64, block->object->path, address);
}

static char *explain(const struct simulation *simulation, const struct trace_source *source,
                     const struct code_block *block, bool is_only_thread)
{
    const struct arch *arch = source->setting.arch;
    uint64_t offset = block->end - block->address - code_block_last(block)->size;
    uint8_t bytes[LONGEST_INSTRUCTION] = {0};
    unsigned mode = block->instructions[block->count - 1]->encoding.mode;
    const struct decoded *whole =
        decode_cache_first(simulation->code.decoder, &(struct code_cursor){.mode = mode}, bytes,
                           read_code(block, offset, bytes));
    size_t size = whole ? whole->encoding.size : 0;
    struct error ignored; /* the same back end has just decoded it */
    struct disassembler *disassembler = size ? disassembler_new(arch, &ignored) : NULL;
    if (!disassembler)
        return NULL;
    const char *text =
        disassembler_text_in(disassembler, mode, bytes, size, block->object_address + offset);
    g_autofree char *place = name_place(block, offset);
    enum {
        EVEX_PREFIX = 0x62
    };
    char *sentence = NULL;
    if (source->limits.lacks_avx512 && (bytes[0] == EVEX_PREFIX || text[0] == 'k')) {
        sentence = g_strdup_printf(
            "the program uses AVX-512 (%s in %s), which %s cannot run; "
            "rebuild it with -march=x86-64-v3, or give --tracer native on a machine that has it",
            text, place, source->limits.tracer);
    } else if (is_only_thread && !code_block_last(block)->is_syscall) {
        g_autofree char *advice =
            source->advise_on_illegal ? source->advise_on_illegal(source, &whole->encoding) : NULL;
        sentence = g_strdup_printf("the program stopped at `%s` in %s%s", text, place,
                                   advice ? advice : "");
    }
    disassembler_free(disassembler);
    return sentence;
}

char *illegal_explain(const struct simulation *simulation, const struct trace_source *source)
{
    bool got_sigill = source->result.signal == SIGILL;
    char *sentence = NULL;
    for (unsigned i = 0; !sentence && i < simulation->threads->len; i++) {
        const struct simulated_thread *thread = simulation->threads->pdata[i];
        /* How a child ended is known only to its parent, but AVX-512 can end it in just one way. */
        if (thread->last_block &&
            (got_sigill || (thread->process && !code_block_last(thread->last_block)->is_syscall)))
            sentence = explain(simulation, source, thread->last_block,
                               got_sigill && simulation->threads->len == 1);
    }
    return sentence;
}

#include "trace/values/second_look.h"

static bool has_result(const struct arch *arch, struct decoder *decoder, unsigned mode,
                       const uint8_t *bytes, unsigned size)
{
    struct raw_instruction raw;
    struct schedule schedule;
    return decoder_decode(decoder, mode, bytes, size, &raw, &schedule) && raw.size == size &&
           arch->results->describe(&raw).home != RESULT_NONE;
}

void second_look(const struct arch *arch, struct decoder *decoder, const struct code_run *code,
                 struct joined_block *block)
{
    unsigned mode = arch->mode_of(code);
    const uint8_t *bytes = code->bytes;
    for (unsigned i = 0; i < code->count; bytes += code->sizes[i++]) {
        if (arch_guess_mode(arch, bytes, code->sizes[i], 0) == mode)
            continue;
        block->missed += has_result(arch, decoder, mode, bytes, code->sizes[i]);
        for (unsigned p = 0; p < block->producer_count; p++)
            block->producers[p].is_misread |= block->producers[p].index == i;
    }
}

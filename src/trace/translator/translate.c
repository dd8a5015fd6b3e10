#include "trace/translator/translate.h"

#include "trace/agent/host.h"
#include "trace/agent/inputs.h"
#include "trace/agent/places.h"
#include "trace/agent/process.h"
#include "trace/format/stack_switch.h"
#include "trace/translator/generate.h"

#include <string.h>
#include <sys/param.h>

enum {
    PAGE_BYTES = 4096
};

/* Another process may be writing the code, so each byte is read once. */
static uint8_t bytes[TRACE_MAX_INSTRUCTIONS * TRACE_MAX_INSTRUCTION_BYTES];
static struct step steps[TRACE_MAX_INSTRUCTIONS];

static bool uses_hidden_vectors;

bool translate_has_met_hidden_vectors(void)
{
    return uses_hidden_vectors;
}

/* `*fetched` bytes are in hand, and there are `available` in all. */
static bool decode(struct step *step, uint64_t start, size_t offset, size_t *fetched,
                   size_t available)
{
    size_t needed = MIN(offset + ZYDIS_MAX_INSTRUCTION_LENGTH, available);
    if (needed > *fetched) {
        memcpy(bytes + *fetched, (const uint8_t *)start + *fetched, needed - *fetched);
        *fetched = needed;
    }
    return offset < needed && step_decode(step, start + offset, bytes + offset, needed - offset);
}

static bool fault_at(uint64_t address, struct stop *stop)
{
    stop->reason = STOP_FETCH;
    stop->fault.address = address;
    return false;
}

/* As under QEMU, only a block's first instruction may reach into another page. */
static bool read_block(const struct translator_setup *setup, uint64_t address, struct draft *draft,
                       struct stop *stop)
{
    enum code_access access = setup->access_at(address);
    if (access == CODE_ABSENT)
        return fault_at(address, stop);
    size_t available = PAGE_BYTES - address % PAGE_BYTES, fetched = 0;
    unsigned max_count = host.settings.wants_results ? 1 : TRACE_MAX_INSTRUCTIONS;
    if (!decode(steps, address, 0, &fetched, available)) {
        enum code_access next = setup->access_at(address + available);
        if (next == CODE_ABSENT)
            return fault_at(address + available, stop);
        access = MAX(access, next);
        decode(steps, address, 0, &fetched, ZYDIS_MAX_INSTRUCTION_LENGTH);
    }
    draft->is_mutable = access == CODE_MUTABLE;
    for (struct step *step = steps; generate_can_copy(step); step++) {
        if (step->kind == STEP_STOP && step->stop == STOP_RANDOM && !setup->answers_random)
            step->kind = STEP_PLAIN;
        uses_hidden_vectors |= step->instruction.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX &&
                               !(setup->xcr0 & XSAVE_AVX512_COMPONENTS);
        if (++draft->count == max_count || step_ends_block(step) ||
            (step->kind == STEP_EXTENDED_STATE && draft->stops_after_xsave) ||
            !decode(step + 1, address, step_end(step) - address, &fetched, available))
            break;
    }
    if (draft->count)
        return true;
    stop->reason = STOP_UNSUPPORTED;
    stop->mnemonic =
        steps->instruction.mnemonic ? ZydisMnemonicGetString(steps->instruction.mnemonic) : NULL;
    return false;
}

static uint32_t announce(const struct step *first, unsigned count)
{
    static union code_record record;
    if (!host.control)
        return 0;
    struct code_block_record *block = &record.block;
    size_t size = step_end(first + count - 1) - first->address;
    block->header = (struct code_header){
        CODE_BLOCK, (uint32_t)(offsetof(struct code_block_record, data) + count + size)};
    block->address = first->address;
    block->count = count;
    for (unsigned i = 0; i < count; i++)
        block->data[i] = first[i].instruction.length;
    memcpy(block->data + count, first->bytes, size);
    uint64_t number = process_announce_block(&record, first->address);
    inputs_watch_block(block);
    return (uint32_t)number;
}

/* A switch's accesses tell which stack it goes to. */
static bool may_switch_stacks(const struct draft *draft)
{
    for (const struct step *step = steps; step < steps + draft->count; step++)
        if (step->gprs >> RSP & 1 &&
            x86_switches_stack(step->bytes, step->instruction.length, true))
            return true;
    return false;
}

const struct copy *translate(const struct translator_setup *setup, const struct guest_state *state,
                             bool needs_accesses, struct stop *stop)
{
    struct draft draft = {.steps = steps,
                          .stops_after_xsave = uses_hidden_vectors,
                          .aligns_checks = state->rflags & ALIGNMENT_CHECK_FLAG,
                          .xsave_bytes = setup->xsave_bytes};
    if (!read_block(setup, state->rip, &draft, stop))
        return NULL;
    draft.traces_accesses =
        needs_accesses || host.settings.wants_accesses || may_switch_stacks(&draft);
    draft.repeat_number = draft.number = announce(steps, draft.count);
    const struct step *last = &steps[draft.count - 1];
    if (last != steps && last->kind == STEP_REPEAT && draft.traces_accesses)
        draft.repeat_number = announce(last, 1);
    if (host.settings.wants_results && host.control)
        draft.result = &places[places_find(bytes, last->instruction.length)];
    cache_begin(&draft);
    generate_block(&draft);
    return cache_add(&draft);
}

#include "trace/translator/accesses.h"

#include "trace/format/trace.h"
#include "trace/translator/exchange.h"
#include "trace/translator/notes.h"
#include "trace/translator/operand.h"

#include <string.h>
#include <sys/param.h>

enum {
    LINE_BYTES = 64,
    WIDEST_SCALAR = 10, /* x87's */
};

#define NOTE_FIELD(draft, field) at_offset((draft)->borrowed[CURSOR], offsetof(struct note, field))

static unsigned bytes_of(ZydisRegister name)
{
    return ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, name) / 8;
}

/* Otherwise the mask picks among the results, and the whole operand is read. */
static bool mask_guards_memory(const ZydisDecodedInstruction *instruction)
{
    if (instruction->encoding != ZYDIS_INSTRUCTION_ENCODING_EVEX || !instruction->raw.evex.aaa ||
        instruction->avx.broadcast.mode)
        return false;
    switch (instruction->meta.exception_class) {
    case ZYDIS_EXCEPTION_CLASS_E1NF:
    case ZYDIS_EXCEPTION_CLASS_E2NF:
    case ZYDIS_EXCEPTION_CLASS_E3NF:
    case ZYDIS_EXCEPTION_CLASS_E4NF:
    case ZYDIS_EXCEPTION_CLASS_E5NF:
    case ZYDIS_EXCEPTION_CLASS_E6NF:
    case ZYDIS_EXCEPTION_CLASS_E9NF:
    case ZYDIS_EXCEPTION_CLASS_E10NF:
    case ZYDIS_EXCEPTION_CLASS_E11NF:
        return false;
    default:
        return true;
    }
}

enum note_kind accesses_kind_of_note(const struct step *step)
{
    const ZydisDecodedInstruction *instruction = &step->instruction;
    if (step->kind == STEP_REPEAT)
        return NOTE_STRING;
    if (step->memory[0]->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
        return NOTE_GATHER;
    switch (instruction->mnemonic) {
    case ZYDIS_MNEMONIC_VMASKMOVPS:
    case ZYDIS_MNEMONIC_VMASKMOVPD:
    case ZYDIS_MNEMONIC_VPMASKMOVD:
    case ZYDIS_MNEMONIC_VPMASKMOVQ:
        return NOTE_MASKED;
    case ZYDIS_MNEMONIC_BT:
    case ZYDIS_MNEMONIC_BTC:
    case ZYDIS_MNEMONIC_BTR:
    case ZYDIS_MNEMONIC_BTS:
        return step->operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER ? NOTE_BIT : NOTE_NONE;
    default:
        break;
    }
    bool is_packed = instruction->meta.category == ZYDIS_CATEGORY_COMPRESS ||
                     instruction->meta.category == ZYDIS_CATEGORY_EXPAND;
    if (mask_guards_memory(instruction))
        return is_packed ? NOTE_PACKED : NOTE_MASKED;
    unsigned bytes = step->memory[0]->size / 8;
    return bytes > LINE_BYTES || (bytes > WIDEST_SCALAR && !powerof2(bytes)) ? NOTE_RANGE
                                                                             : NOTE_NONE;
}

/* As under QEMU, that takes two words. */
static bool is_widest_scalar(const ZydisDecodedOperand *operand)
{
    return operand->size / 8 == WIDEST_SCALAR;
}

static bool is_traced(const struct draft *draft, const struct step *step)
{
    return draft->traces_accesses && step->memory_count;
}

unsigned accesses_count_words(const struct draft *draft, const struct step *step)
{
    unsigned count = 0;
    if (is_traced(draft, step) && !accesses_kind_of_note(step))
        for (unsigned i = 0; i < step->memory_count; i++)
            count += (step_loads(step, step->memory[i]) + step_stores(step, step->memory[i]))
                     << is_widest_scalar(step->memory[i]);
    return count;
}

void accesses_borrow(struct draft *draft)
{
    const struct step *step = draft_step(draft);
    if (!is_traced(draft, step))
        return;
    draft_borrow(draft, TEMP, ANY_GPR);
    draft_borrow(draft, CURSOR, ANY_GPR);
    if (accesses_kind_of_note(step))
        draft_save_cursor(draft);
}

/* TEMP holds the operand's address in its low bytes. */
static void write_word_for_tail(struct draft *draft, bool is_store)
{
    unsigned temp = draft->borrowed[TEMP];
    uint64_t word = trace_access_word(trace_site(draft->index, is_store), 1, 0);
    struct address place = draft_take_word(draft);
    emit_lea(&draft->out, temp, at_offset(temp, 8));
    emit_store(&draft->out, place, temp, 8);
    place.displacement += TRACE_ADDRESS_BITS / 8;
    emit_store_constant(&draft->out, place, (uint32_t)(word >> TRACE_ADDRESS_BITS), 2);
}

/* An access that does not fault has no address in the top bytes, so the site and the size can be
 * added to it. Otherwise they take a second store. */
static void write_word(struct draft *draft, const ZydisDecodedOperand *operand, bool is_store)
{
    const struct step *step = draft_step(draft);
    unsigned temp = draft->borrowed[TEMP];
    bool is_prefetch = step->instruction.meta.category == ZYDIS_CATEGORY_PREFETCH;
    unsigned bytes = is_prefetch ? 1 : MAX(operand->size / 8, 1);
    uint64_t word = trace_access_word(trace_site(draft->index, is_store),
                                      31 - (unsigned)__builtin_clz(bytes), 0);
    bool is_whole = !is_prefetch && operand_compute_plus(&draft->out, temp, step, operand, word);
    if (!is_whole)
        operand_compute(&draft->out, temp, step, operand);
    struct address place = draft_take_word(draft);
    emit_store(&draft->out, place, temp, 8);
    place.displacement += TRACE_ADDRESS_BITS / 8;
    if (!is_whole)
        emit_store_constant(&draft->out, place, (uint32_t)(word >> TRACE_ADDRESS_BITS), 2);
    if (is_widest_scalar(operand))
        write_word_for_tail(draft, is_store);
}

/* The vector that a gather fills, or a scatter empties. */
static const ZydisDecodedOperand *find_vector(const struct step *step)
{
    for (unsigned i = 0; i < step->instruction.operand_count_visible; i++)
        if (step->operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER &&
            bytes_of(step->operands[i].reg.value) >= 16)
            return &step->operands[i];
    return &step->operands[0];
}

static void describe_lanes(const struct draft *draft, struct note_form *form)
{
    const struct step *step = draft_step(draft);
    const ZydisDecodedOperand *memory = step->memory[0], *first = &step->operands[0];
    unsigned bytes = memory->size / 8, lanes = 1;
    if (form->kind == NOTE_RANGE) {
        bytes = step->kind == STEP_EXTENDED_STATE ? draft->xsave_bytes : bytes;
        lanes = howmany(bytes, LINE_BYTES);
        bytes = lanes * LINE_BYTES;
    } else if (form->kind == NOTE_GATHER) {
        form->index_bytes = step->instruction.opcode & 1 ? 8 : 4;
        form->scale = memory->mem.scale;
        lanes = MIN(bytes_of(memory->mem.index) / form->index_bytes,
                    MAX(bytes_of(find_vector(step)->reg.value) / bytes, 1));
        bytes *= lanes;
    } else if (form->kind == NOTE_MASKED || form->kind == NOTE_PACKED) {
        /* A lane of the result may come from several of the operand's elements. */
        bool is_vector = first == find_vector(step);
        lanes = MAX(MIN(memory->element_count, is_vector ? first->element_count : UINT8_MAX), 1);
    }
    form->lanes = (uint8_t)lanes;
    form->lane_bytes = (uint8_t)(bytes / lanes);
}

static struct note_form form_of(const struct draft *draft, enum note_kind kind)
{
    const struct step *step = draft_step(draft);
    struct note_form form = {.index = (uint16_t)draft->index, .kind = kind};
    form.flags =
        (step_loads(step, step->memory[0]) ? NOTE_LOADS : 0) | (step->stores ? NOTE_STORES : 0) |
        (step->instruction.address_width == 32 ? NOTE_IS_NARROW : 0) |
        (step->instruction.encoding == ZYDIS_INSTRUCTION_ENCODING_VEX ? NOTE_HAS_SIGNS : 0);
    for (unsigned i = 0; kind == NOTE_STRING && i < step->memory_count; i++)
        form.flags |= step->memory[i]->mem.base == ZYDIS_REGISTER_RSI ? NOTE_USES_SOURCE
                                                                      : NOTE_USES_DESTINATION;
    describe_lanes(draft, &form);
    return form;
}

static void note_mask(struct draft *draft, struct note_form form)
{
    const struct step *step = draft_step(draft);
    if (form.flags & NOTE_HAS_SIGNS) {
        ZydisRegister signs = step->operands[form.kind == NOTE_GATHER ? 2 : 1].reg.value;
        emit_store_special(&draft->out, NOTE_FIELD(draft, signs), signs, bytes_of(signs));
    } else {
        emit_store_special(&draft->out, NOTE_FIELD(draft, mask), step->instruction.avx.mask.reg,
                           form.lanes > 16 ? 8 : 2);
    }
}

static void write_note(struct draft *draft, enum note_kind kind)
{
    const struct step *step = draft_step(draft);
    struct emitter *out = &draft->out;
    unsigned temp = draft->borrowed[TEMP];
    emit_lea(out, temp, draft_place(draft));
    emit_load(out, draft->borrowed[CURSOR], at_variable(&exchange.notes), 8);
    draft->has_cursor = false;
    emit_store(out, NOTE_FIELD(draft, place), temp, 8);

    struct note_form form = form_of(draft, kind);
    uint64_t bits;
    memcpy(&bits, &form, sizeof bits);
    emit_constant(out, temp, bits);
    emit_store(out, NOTE_FIELD(draft, form), temp, 8);
    if (kind == NOTE_STRING) {
        emit_store(out, NOTE_FIELD(draft, source), RSI, 8);
        emit_store(out, NOTE_FIELD(draft, destination), RDI, 8);
        emit_store_constant(out, NOTE_FIELD(draft, repeat_number), draft->repeat_number, 4);
        return;
    }
    operand_compute(out, temp, step, step->memory[0]);
    emit_store(out, NOTE_FIELD(draft, address), temp, 8);
    if (kind == NOTE_BIT)
        emit_store(out, NOTE_FIELD(draft, mask), step_gpr(step->operands[1].reg.value), 8);
    else if (kind != NOTE_RANGE)
        note_mask(draft, form);
    ZydisRegister indices = step->memory[0]->mem.index;
    if (kind == NOTE_GATHER)
        emit_store_special(out, NOTE_FIELD(draft, indices), indices, bytes_of(indices));
}

void accesses_write(struct draft *draft)
{
    const struct step *step = draft_step(draft);
    if (!is_traced(draft, step))
        return;
    enum note_kind kind = accesses_kind_of_note(step);
    if (kind) {
        write_note(draft, kind);
        return;
    }
    for (unsigned i = 0; i < step->memory_count; i++)
        if (step_loads(step, step->memory[i]))
            write_word(draft, step->memory[i], false);
    for (unsigned i = 0; i < step->memory_count; i++)
        if (step_stores(step, step->memory[i]))
            write_word(draft, step->memory[i], true);
}

void accesses_finish(struct draft *draft)
{
    const struct step *step = draft_step(draft);
    if (!is_traced(draft, step) || !accesses_kind_of_note(step))
        return;
    struct emitter *out = &draft->out;
    unsigned note = draft->borrowed[CURSOR];
    if (step->kind == STEP_EXTENDED_STATE) /* which has used that register since */
        emit_load(out, note, at_variable(&exchange.notes), 8);
    if (step->kind == STEP_REPEAT) {
        emit_store(out, NOTE_FIELD(draft, source_end), RSI, 8);
        emit_store(out, NOTE_FIELD(draft, destination_end), RDI, 8);
    }
    emit_lea(out, note, at_offset(note, sizeof(struct note)));
    emit_store(out, at_variable(&exchange.notes), note, 8);
}

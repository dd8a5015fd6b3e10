#include "host/calibrate/interpreter.h"

#include "host/calibrate/interpreter_operations.h"
#include "trace/format/trace.h"

#include <glib.h>

static uint64_t mask_of(unsigned bytes)
{
    return UINT64_MAX >> (64 - 8 * bytes);
}

static int64_t signed_of(uint64_t value, unsigned bytes)
{
    return (int64_t)(value << (64 - 8 * bytes)) >> (64 - 8 * bytes);
}

static void *pointer_to(uint64_t address)
{
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

static uint64_t load(uint64_t address, unsigned bytes)
{
    uint64_t value = 0;
    memcpy(&value, pointer_to(address), bytes);
    return GUINT64_FROM_LE(value);
}

static void store(uint64_t address, unsigned bytes, uint64_t value)
{
    value = GUINT64_TO_LE(value);
    memcpy(pointer_to(address), &value, bytes);
}

static uint64_t address_of(const struct interpreter *self, const struct step_operand *operand)
{
    return self->registers[operand->base] + self->registers[operand->index] * operand->scale +
           (uint64_t)operand->constant;
}

static uint64_t get(const struct interpreter *self, const struct step_operand *operand)
{
    if (operand->kind == STEP_REGISTER)
        return self->registers[operand->base] >> operand->shift & mask_of(operand->bytes);
    return operand->kind == STEP_MEMORY ? load(address_of(self, operand), operand->bytes)
                                        : (uint64_t)operand->constant;
}

static void put(struct interpreter *self, const struct step_operand *operand, uint64_t value)
{
    uint64_t mask = mask_of(operand->bytes) << operand->shift;
    if (operand->kind == STEP_MEMORY) {
        store(address_of(self, operand), operand->bytes, value);
    } else {
        uint64_t *whole = &self->registers[operand->base];
        *whole = (operand->bytes < 4 ? *whole & ~mask : 0) | (value << operand->shift & mask);
    }
}

static void note_access(struct interpreter *self, unsigned index, bool is_store, unsigned bytes,
                        uint64_t address)
{
    *self->words++ =
        trace_access_word(trace_site(index, is_store), g_bit_storage(bytes) - 1, address);
}

static bool holds(const struct interpreter *self, unsigned condition)
{
    bool less = self->sign != self->overflow;
    const bool even[] = {self->overflow, self->carry, self->zero, self->carry || self->zero,
                         self->sign,     false,       less,       less || self->zero};
    return even[condition / 2] != condition % 2;
}

/* Shifts and multiplications set the flags as logic does, which is right for ZF and SF. */
static void compute(struct interpreter *self, const struct step *step)
{
    unsigned bytes = step->bytes, bits = 8 * bytes;
    uint64_t mask = mask_of(bytes), left = get(self, &step->other), result;
    uint64_t right = get(self, &step->source) & mask, overflows = 0;
    unsigned count = right & (bytes == 8 ? 63 : 31);
    enum operation operation = step->operation;
    bool carry = false;
    if (operation == DO_NEGATE)
        right = left, left = 0;
    switch (operation) {
    case DO_EXCHANGE_ADD:
    case DO_INCREMENT:
    case DO_ADD:
        result = (left + right) & mask;
        carry = result < left;
        overflows = (left ^ result) & (right ^ result);
        break;
    case DO_NEGATE:
    case DO_DECREMENT:
    case DO_COMPARE:
    case DO_SUBTRACT:
        result = left - right;
        carry = left < right;
        overflows = (left ^ right) & (left ^ result);
        break;
    case DO_OR:
        result = left | right;
        break;
    case DO_XOR:
        result = left ^ right;
        break;
    case DO_MULTIPLY:
        result = left * right;
        break;
    case DO_SHIFT_LEFT:
        result = left << count;
        break;
    case DO_SHIFT_RIGHT:
        result = left >> count;
        break;
    case DO_SHIFT_SIGNED:
        result = (uint64_t)(signed_of(left, bytes) >> count);
        break;
    case DO_ROTATE:
        result = left << count % bits | left >> (bits - count % bits) % bits;
        break;
    default:
        result = left & right;
    }
    self->zero = !(result & mask);
    self->sign = signed_of(result, bytes) < 0;
    self->overflow = signed_of(overflows, bytes) < 0;
    if (operation != DO_INCREMENT && operation != DO_DECREMENT)
        self->carry = carry;
    if (operation != DO_COMPARE && operation != DO_TEST)
        put(self, &step->target, result);
    if (operation == DO_EXCHANGE_ADD)
        put(self, &step->source, left);
}

/* One element, and then the same instruction again, as a tracer reports it. */
static void repeat(struct interpreter *self, const struct step *step, unsigned index)
{
    uint64_t *registers = self->registers, value = get(self, &step->source);
    if (!registers[X86_RCX])
        return;
    if (step->operation == DO_COPY_STRING) {
        note_access(self, index, false, step->bytes, registers[X86_RSI]);
        registers[X86_RSI] += step->bytes;
    }
    note_access(self, index, true, step->bytes, registers[X86_RDI]);
    store(registers[X86_RDI], step->bytes, value);
    registers[X86_RDI] += step->bytes;
    if (--registers[X86_RCX])
        registers[X86_RIP] -= step->size;
}

static void push(struct interpreter *self, unsigned index, uint64_t value)
{
    uint64_t top = self->registers[X86_RSP] -= sizeof value;
    note_access(self, index, true, sizeof value, top);
    store(top, sizeof value, value);
}

static uint64_t pop(struct interpreter *self, unsigned index)
{
    uint64_t top = self->registers[X86_RSP];
    self->registers[X86_RSP] += sizeof top;
    note_access(self, index, false, sizeof top, top);
    return load(top, sizeof top);
}

static uint64_t target_of(const struct interpreter *self, const struct step *step)
{
    uint64_t start = self->registers[X86_RIP] - step->size;
    return get(self, &step->target) + (step->target.kind == STEP_CONSTANT ? start : 0);
}

union number {
    uint64_t bits;
    double real;
};

static double real_of(const struct interpreter *self, const struct step_operand *operand)
{
    return (union number){.bits = get(self, operand)}.real;
}

static void put_real(struct interpreter *self, const struct step_operand *operand, double real)
{
    put(self, operand, (union number){.real = real}.bits);
}

static void note_operand(struct interpreter *self, const struct step *step, unsigned index)
{
    const struct step_operand *operand = step->source.kind == STEP_MEMORY  ? &step->source
                                         : step->other.kind == STEP_MEMORY ? &step->other
                                                                           : NULL;
    bool is_branch = step->operation == DO_CALL || step->operation == DO_JUMP;
    if (operand && (step->loads || is_branch))
        note_access(self, index, false, step->access_bytes, address_of(self, operand));
    if (operand && step->stores && !is_branch)
        note_access(self, index, true, step->access_bytes, address_of(self, operand));
}

void interpreter_step(struct interpreter *self, const struct step *step, unsigned index)
{
    const struct step_operand *source = &step->source, *target = &step->target;
    uint64_t *rip = &self->registers[X86_RIP];
    *rip += step->size;
    if (step->operation == DO_COPY_STRING || step->operation == DO_FILL_STRING) {
        repeat(self, step, index);
        return;
    }
    note_operand(self, step, index);
    switch ((enum operation)step->operation) {
    case DO_NOTHING:
        break;
    case DO_PREFETCH:
        note_access(self, index, false, 1, address_of(self, target));
        break;
    case DO_MOVE:
        put(self, target, get(self, source));
        break;
    case DO_MOVE_IF:
        put(self, target, get(self, holds(self, step->condition) ? source : target));
        break;
    case DO_SET_IF:
        put(self, target, holds(self, step->condition));
        break;
    case DO_EXTEND_SIGN:
        put(self, target, (uint64_t)signed_of(get(self, source), source->bytes));
        break;
    case DO_ADDRESS:
        put(self, target, address_of(self, source));
        break;
    case DO_NOT:
        put(self, target, ~get(self, target));
        break;
    case DO_TO_DOUBLE:
        put_real(self, target, (double)signed_of(get(self, source), source->bytes));
        break;
    case DO_FROM_DOUBLE:
        put(self, target, (uint64_t)(int64_t)real_of(self, source));
        break;
    case DO_DIVIDE:
        put_real(self, target, real_of(self, target) / real_of(self, source));
        break;
    case DO_PUSH:
        push(self, index, get(self, target));
        break;
    case DO_POP:
        put(self, target, pop(self, index));
        break;
    case DO_CALL: {
        uint64_t function = target_of(self, step);
        push(self, index, *rip);
        *rip = function;
        break;
    }
    case DO_RETURN:
        *rip = pop(self, index);
        break;
    case DO_JUMP:
    case DO_JUMP_IF:
        if (step->operation == DO_JUMP || holds(self, step->condition))
            *rip = target_of(self, step);
        break;
    default:
        compute(self, step);
    }
}

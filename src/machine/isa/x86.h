/* What x86-64 and i386 share. */
#ifndef TAKT_MACHINE_ISA_X86_H
#define TAKT_MACHINE_ISA_X86_H

#include "machine/isa/arch.h"

extern const struct arch arch_x86_64;

struct register_name x86_name_register(const char *llvm_name);
void x86_interpret(const struct raw_instruction *raw, int word_bytes,
                   struct instruction *instruction);
unsigned x86_count_prefixes(const struct raw_instruction *raw);
/* The address in its memory operand; zeros if it has none. */
struct sum x86_memory_sum(const struct raw_instruction *raw);
uint64_t x86_branch_target(const uint8_t *bytes, unsigned size, uint64_t end);

#endif

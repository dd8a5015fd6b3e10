/* SPDX-License-Identifier: MIT */
/* A thread's trace is a run of 64-bit words: a block word as the thread enters a block of code,
 * then an access word for each access to memory that the block makes.
 *
 *   block   all ones (16) | the block's number (48)
 *   access  0 | instruction's index in the block (10) | is a store (1) | log2 size (4) | address
 * (48)
 *
 * So the accesses of a block, and then the next block word, have ascending sites.
 *
 * Where results are asked for, each block is one instruction. Its result comes before the next
 * block word, in pieces, the lowest first; each register starts a new piece.
 *
 *   result  01 | zeros (30) | four bytes (32)
 *
 * Notes are for the receiver, which takes them out. A fault that breaks off a block comes after its
 * accesses. A ticket comes before a block that may switch stacks; a process's are numbered in
 * order.
 *
 *   fault   0110 | zeros (12) | the instruction's address (48)
 *   ticket  0111 | zeros (12) | its number (48) */
#ifndef TAKT_TRACE_FORMAT_TRACE_H
#define TAKT_TRACE_FORMAT_TRACE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    TRACE_ADDRESS_BITS = 48,
    TRACE_SITE_SHIFT = 52,
    TRACE_MAX_INSTRUCTIONS = 512, /* in one block: QEMU's TCG_MAX_INSNS */
    TRACE_MAX_INSTRUCTION_BYTES = 16,
};

#define TRACE_PAYLOAD_MASK ((UINT64_C(1) << TRACE_ADDRESS_BITS) - 1)

static inline uint64_t trace_block_word(uint64_t number)
{
    return ~TRACE_PAYLOAD_MASK | number;
}

static inline bool trace_is_block(uint64_t word)
{
    return (int64_t)word < 0;
}

/* A block word's number, or an access word's address. */
static inline uint64_t trace_payload(uint64_t word)
{
    return word & TRACE_PAYLOAD_MASK;
}

/* A site is one instruction's loads, or its stores. */
static inline unsigned trace_site(unsigned instruction, bool is_store)
{
    return instruction << 1 | is_store;
}

static inline uint64_t trace_access_word(unsigned site, unsigned size_log2, uint64_t address)
{
    return (uint64_t)site << TRACE_SITE_SHIFT | (uint64_t)size_log2 << TRACE_ADDRESS_BITS |
           trace_payload(address);
}

static inline unsigned trace_access_site(uint64_t word)
{
    return (unsigned)(word >> TRACE_SITE_SHIFT);
}

static inline unsigned trace_access_size(uint64_t word)
{
    return 1U << (word >> TRACE_ADDRESS_BITS & 15);
}

static inline uint64_t trace_result_word(uint32_t piece)
{
    return UINT64_C(1) << 62 | piece;
}

static inline bool trace_is_result(uint64_t word)
{
    return word >> 62 == 1;
}

static inline uint64_t trace_fault_word(uint64_t address)
{
    return UINT64_C(3) << 61 | trace_payload(address);
}

static inline uint64_t trace_ticket_word(uint64_t number)
{
    return UINT64_C(7) << 60 | trace_payload(number);
}

static inline bool trace_is_note(uint64_t word)
{
    return word >> 61 == 3;
}

static inline bool trace_is_ticket(uint64_t word)
{
    return word >> 60 == 7;
}

#endif

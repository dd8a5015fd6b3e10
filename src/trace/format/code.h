/* SPDX-License-Identifier: MIT */
/* The records in a process's code ring. Each is padded to whole words and published at once, so a
 * block's record is visible before any word of a thread's trace that names it. Mappings and blocks
 * are each numbered from 0, in the order of their records. */
#ifndef TAKT_TRACE_FORMAT_CODE_H
#define TAKT_TRACE_FORMAT_CODE_H

#include "trace/format/trace.h"

#include <stddef.h>

enum code_kind {
    CODE_MAPPING = 1,
    CODE_BLOCK
};

enum {
    CODE_PATH_BYTES = 4096 + 16
}; /* PATH_MAX, and the kernel's " (deleted)" */

#define CODE_NO_MAPPING UINT32_MAX

struct code_header {
    uint32_t kind;
    uint32_t bytes; /* of the record, with this header and without padding */
};

struct code_mapping_record {
    struct code_header header;
    uint64_t inode;
    char path[CODE_PATH_BYTES]; /* as /proc/self/maps spells it, up to and with its NUL */
};

struct code_block_record {
    struct code_header header;
    uint64_t address;
    uint64_t file_offset;
    uint32_t mapping;
    uint32_t count;
    /* `count` sizes, then the instructions' bytes */
    uint8_t data[TRACE_MAX_INSTRUCTIONS * (1 + TRACE_MAX_INSTRUCTION_BYTES)];
};

union code_record {
    struct code_header header;
    struct code_mapping_record mapping;
    struct code_block_record block;
    uint64_t words[sizeof(struct code_block_record) / sizeof(uint64_t)];
};

static inline uint64_t code_record_words(struct code_header header)
{
    return (header.bytes + (uint64_t)sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

#endif

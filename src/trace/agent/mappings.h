/* SPDX-License-Identifier: MIT */
/* Which file holds the code at a guest address. */
#ifndef TAKT_TRACE_AGENT_MAPPINGS_H
#define TAKT_TRACE_AGENT_MAPPINGS_H

#include "trace/format/code.h"

/* Fills in the mapping and file offset of the block's address, which the tracer has at
 * `host_address`. A mapping that is new is first sent to the host. Only while translating. */
void mappings_locate(struct code_block_record *block, uintptr_t host_address);

/* The program has changed what lies at these guest addresses. */
void mappings_invalidate(uint64_t address, uint64_t length);

/* Around a fork, lest the child inherit a lock that another thread holds. */
void mappings_lock(void);
void mappings_unlock(void);

/* Whether a block's mapping is of glibc's dynamic loader. Only while translating. */
bool mappings_is_loader(uint32_t mapping);

#endif

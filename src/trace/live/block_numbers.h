/* Each process numbers its own blocks. This gives them the numbers of the run, so that a sink gets
 * a block once however many processes translate it. */
#ifndef TAKT_TRACE_LIVE_BLOCK_NUMBERS_H
#define TAKT_TRACE_LIVE_BLOCK_NUMBERS_H

#include "trace/format/sink.h"

#include <stdbool.h>

struct block_numbers *block_numbers_new(const struct trace_sink *sink);
void block_numbers_free(struct block_numbers *numbers);

/* Until this is called every block is new, so that a lone process's numbers are the run's. */
void block_numbers_share(struct block_numbers *numbers);

/* The sink has taken the next number for itself. */
void block_numbers_skip(struct block_numbers *numbers);

/* Defines the block in the sink if it is new. */
uint32_t block_numbers_get(struct block_numbers *numbers, const struct trace_block *block);

#endif

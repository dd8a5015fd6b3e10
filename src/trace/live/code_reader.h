/* Checks the records of a code ring (trace/format/code.h), and defines its blocks in a sink.
 *
 * A file that was deleted before any of its code ran keeps the kernel's " (deleted)" after its
 * path, so that it is not taken for whatever has that name now. */
#ifndef TAKT_TRACE_LIVE_CODE_READER_H
#define TAKT_TRACE_LIVE_CODE_READER_H

#include "trace/format/ring.h"
#include "trace/format/sink.h"
#include "trace/live/block_numbers.h"

#include <stdbool.h>

/* A forked process's reader goes on from its `parent`'s mappings and blocks; else that is NULL. */
struct code_reader *code_reader_new(struct ring *ring, struct block_numbers *numbers,
                                    const struct code_reader *parent);
void code_reader_free(struct code_reader *reader);

/* Delivers every block that is published. */
void code_reader_drain(struct code_reader *reader);

/* Whether the process's block numbers differ from the sink's. */
bool code_reader_renumbers(const struct code_reader *reader);

/* Copies a thread's words, with the sink's numbers. An unknown block gets one that is unknown. */
void code_reader_renumber(const struct code_reader *reader, const uint64_t *words, size_t count,
                          uint64_t *renumbered);

bool code_reader_is_damaged(const struct code_reader *reader);

#endif

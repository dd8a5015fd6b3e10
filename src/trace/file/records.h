/* Checks the records of a trace file, and acts on them. */
#ifndef TAKT_TRACE_FILE_RECORDS_H
#define TAKT_TRACE_FILE_RECORDS_H

#include "trace/file/facts.h"
#include "trace/file/feed.h"

struct record {
    uint32_t kind;
    size_t size;
    void *data; /* aligned for any field, and followed by a zero byte */
};

struct player;

struct player *player_new(struct trace_source *source, const struct trace_request *request);

/* Ends the threads that still run. */
void player_free(struct player *player);

/* For any record but a property or the end. It may overwrite the data. */
bool player_play(struct player *player, const struct record *record, struct error *error);

#endif

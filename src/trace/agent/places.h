/* SPDX-License-Identifier: MIT */
/* Where instructions leave their results, as the host has told. Only while translating. */
#ifndef TAKT_TRACE_AGENT_PLACES_H
#define TAKT_TRACE_AGENT_PLACES_H

#include "trace/format/result.h"

enum {
    MAX_PLACES = 1 << 12
};

/* Places are numbered in the order of their finding. 0 is no result. */
unsigned places_find(const uint8_t *instruction, unsigned size);

/* This one serves at any time. */
extern struct result_place places[MAX_PLACES];

#endif

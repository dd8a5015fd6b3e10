/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/plugin/results.h"

#include "trace/agent/places.h"
#include "trace/agent/stream.h"
#include "trace/plugin/registers.h"

#include <string.h>

/* A prepared block holds the number of its place, above its own. */
static struct register_source sources[MAX_PLACES][PLACE_PARTS];
static unsigned source_count = 1;

static uintptr_t guest_base;
static THREAD_LOCAL unsigned current_place;

uint64_t results_prepare(const struct code_block_record *block, uint64_t number,
                         uintptr_t host_address)
{
    guest_base = host_address - block->address;
    unsigned place = places_find(block->data + block->count, block->data[0]);
    for (; source_count <= place; source_count++)
        for (unsigned i = 0; i < places[source_count].register_count; i++)
            sources[source_count][i] = registers_find(&places[source_count], i);
    return (uint64_t)place << TRACE_ADDRESS_BITS | number;
}

bool results_are_stored(uint64_t prepared)
{
    const struct result_place *place = &places[prepared >> TRACE_ADDRESS_BITS];
    return place->bytes && !place->register_count;
}

static void send_bytes(const uint8_t *bytes, unsigned count)
{
    uint32_t piece;
    for (; count >= sizeof piece; count -= sizeof piece, bytes += sizeof piece) {
        memcpy(&piece, bytes, sizeof piece);
        stream_put(trace_result_word(piece));
    }
    if (!count)
        return;
    for (piece = 0; count--;)
        piece = piece << 8 | bytes[count];
    stream_put(trace_result_word(piece));
}

void results_enter_block(uint64_t prepared)
{
    const struct result_place *place = &places[current_place];
    for (unsigned i = 0; i < place->register_count; i++) {
        const uint8_t *bytes = registers_read(&sources[current_place][i]);
        if (bytes)
            send_bytes(bytes, place->bytes);
    }
    current_place = prepared >> TRACE_ADDRESS_BITS;
    stream_put(trace_block_word(trace_payload(prepared)));
}

void results_note_store(uint64_t address)
{
    const struct result_place *place = &places[current_place];
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the guest's memory is QEMU's own. */
    const uint8_t *stored = (const uint8_t *)(guest_base + trace_payload(address));
    uint8_t reversed[sizeof(uint64_t)];
    if (place->is_big_endian && place->bytes <= sizeof reversed) {
        for (unsigned i = 0; i < place->bytes; i++)
            reversed[i] = stored[place->bytes - 1 - i];
        stored = reversed;
    }
    send_bytes(stored, place->bytes);
    current_place = 0;
}

/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/plugin/results.h"

#include "trace/agent/host.h"
#include "trace/agent/stream.h"
#include "trace/plugin/registers.h"

#include <string.h>

enum {
    MAX_PLACES = 1 << 12,
    KNOWN_BITS = 16,
};

/* Only ever added to. A prepared block holds an index here, above its number; 0 is no result. */
static struct result_place places[MAX_PLACES];
static struct register_source sources[MAX_PLACES][PLACE_PARTS];
static unsigned place_count = 1;

/* Spares most questions to the host, each of which costs two context switches. */
static struct known {
    uint64_t instruction[2];
    uint16_t size, place;
} known[1 << KNOWN_BITS];

static uintptr_t guest_base;
static THREAD_LOCAL unsigned current_place;

static bool are_equal(const struct result_place *a, const struct result_place *b)
{
    return a->bytes == b->bytes && a->register_count == b->register_count &&
           memcmp(a->registers, b->registers, sizeof a->registers) == 0;
}

/* The program can overwrite the answer. */
static bool is_sound(const struct result_place *place)
{
    for (unsigned i = 0; i < PLACE_PARTS; i++)
        if ((uint64_t)place->registers[i].offset + place->bytes > PLACE_STATE_BYTES)
            return false;
    return place->register_count <= PLACE_PARTS;
}

static unsigned number_place(struct result_place place)
{
    for (unsigned i = 0; i < place_count; i++)
        if (are_equal(&places[i], &place))
            return i;
    if (place_count == MAX_PLACES || !is_sound(&place))
        return 0;
    places[place_count] = place;
    for (unsigned i = 0; i < place.register_count; i++)
        sources[place_count][i] = registers_find(&place, i);
    return place_count++;
}

uint64_t results_prepare(const struct code_block_record *block, uint64_t number,
                         uintptr_t host_address)
{
    const uint64_t odd = 0x9e3779b97f4a7c15;
    guest_base = host_address - block->address;
    struct known asked = {.size = block->data[0]};
    const uint8_t *bytes = block->data + block->count;
    memcpy(asked.instruction, bytes, asked.size);
    struct known *slot =
        &known[(asked.instruction[0] + asked.instruction[1] * odd) * odd >> (64 - KNOWN_BITS)];
    if (slot->size != asked.size ||
        memcmp(slot->instruction, asked.instruction, sizeof asked.instruction) != 0) {
        asked.place = number_place(host_locate_result(bytes, asked.size));
        *slot = asked;
    }
    return (uint64_t)slot->place << TRACE_ADDRESS_BITS | number;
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

/* SPDX-License-Identifier: MIT */
#include "trace/agent/places.h"

#include "trace/agent/host.h"

#include <string.h>

enum {
    KNOWN_BITS = 16
};

struct result_place places[MAX_PLACES];
static unsigned place_count = 1;

/* Spares most questions to the host, each of which costs two context switches. */
static struct known {
    uint64_t instruction[2];
    uint16_t size, place;
} known[1 << KNOWN_BITS];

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
    return place_count++;
}

unsigned places_find(const uint8_t *instruction, unsigned size)
{
    const uint64_t odd = 0x9e3779b97f4a7c15;
    struct known asked = {.size = (uint16_t)size};
    memcpy(asked.instruction, instruction, size);
    struct known *slot =
        &known[(asked.instruction[0] + asked.instruction[1] * odd) * odd >> (64 - KNOWN_BITS)];
    if (slot->size != asked.size ||
        memcmp(slot->instruction, asked.instruction, sizeof asked.instruction) != 0) {
        asked.place = number_place(host_locate_result(instruction, size));
        *slot = asked;
    }
    return slot->place;
}

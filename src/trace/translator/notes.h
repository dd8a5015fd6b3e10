/* An instruction whose number of accesses varies leaves a note of its registers in their place.
 * They are worked out as the words go to the stream, where flags may be changed and loops run. */
#ifndef TAKT_TRACE_TRANSLATOR_NOTES_H
#define TAKT_TRACE_TRANSLATOR_NOTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum note_kind {
    NOTE_NONE,
    NOTE_RANGE,  /* every lane */
    NOTE_MASKED, /* from the first lane that is on, to the last */
    NOTE_PACKED, /* as many as are on */
    NOTE_GATHER,
    NOTE_BIT, /* the lane that holds the bit whose number is in `mask` */
    NOTE_STRING,
};

enum note_flag {
    NOTE_HAS_SIGNS = 1 << 0, /* the mask is in `signs` */
    NOTE_LOADS = 1 << 1,
    NOTE_STORES = 1 << 2,
    NOTE_USES_SOURCE = 1 << 3, /* a string's RSI */
    NOTE_USES_DESTINATION = 1 << 4,
    NOTE_IS_NARROW = 1 << 5, /* addresses have 32 bits */
};

struct note_form {
    uint16_t index; /* of the instruction */
    uint8_t kind, flags, lanes, lane_bytes, index_bytes, scale;
};

struct note {
    uint64_t place; /* the offset of the word that its accesses come before */
    struct note_form form;
    union {
        struct {
            uint64_t address, mask;
            union {
                int32_t narrow[16];
                int64_t wide[8];
            } indices;
            int8_t signs[32];
        };
        struct {
            uint64_t source, destination, source_end, destination_end;
            uint32_t repeat_number;
        };
    };
};

typedef void word_sink(const uint64_t *words, size_t count);

/* A fault has broken off this string, with RSI and RDI as given. The instruction counts only once
 * the thread has resumed it, so note_resume then gives it these accesses too. */
void note_suspend(struct note *note, uint64_t source, uint64_t destination);
void note_resume(struct note *note);

/* With `is_exhaustive`, a string gives every element. */
void note_expand(const struct note *note, word_sink *sink, bool is_exhaustive);

#endif

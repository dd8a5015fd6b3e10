/* The optional tables of `run --values`. docs/reference/profile-format.md describes them. A value
 * is its bytes, the lowest first. */
#ifndef TAKT_PROFILE_VALUES_H
#define TAKT_PROFILE_VALUES_H

#include "profile/profile.h"

enum {
    VALUES_DEFAULT_DISTINCT = 1024,
    VALUES_DEFAULT_SEQUENCE = 1000 * 1000,
    VALUES_MAX_CAP = 20 * 1000 * 1000, /* keeps a sequence within one of SQLite's blobs */
};

struct values_summary {
    uint64_t max_distinct, max_sequence;
    uint64_t first_dropped_cycle; /* the sequences hold all that came earlier; else INT64_MAX */
    bool has_cycles;
};

struct value_type {
    unsigned bytes, lane_bytes;
    bool is_float;
};

struct instruction_values {
    const struct profile_row *row; /* once it is read */
    struct value_type type;
    uint64_t executions, distinct;
    bool is_capped;       /* then `distinct` and the counts in `top` are lower bounds */
    GByteArray *top;      /* the most frequent values first; never empty */
    GByteArray *sequence; /* its first results, in order of execution */
};

struct frequent_value {
    uint64_t count;
    const uint8_t *value;
};

struct timed_value {
    uint64_t cycle;
    unsigned thread;
    const uint8_t *value;
};

void values_pack_frequent(GByteArray *top, struct frequent_value frequent, unsigned bytes);
void values_pack_timed(GByteArray *sequence, struct timed_value timed, unsigned bytes);

size_t values_top_count(const struct instruction_values *values);
size_t values_sequence_count(const struct instruction_values *values);
struct frequent_value values_top_at(const struct instruction_values *values, size_t index);
struct timed_value values_sequence_at(const struct instruction_values *values, size_t index);

/* Without 0x, and without leading zeros. */
void value_append_hex(GString *text, const uint8_t *value, unsigned bytes);

struct table_writer;

struct value_source {
    uint64_t object, address; /* the object's id */
    const uint8_t *code;
    size_t code_size;
};

struct table_writer *values_start_writing(struct draft *draft,
                                          const struct values_summary *summary);
void values_write(struct table_writer *table, const struct value_source *source,
                  const struct instruction_values *values);

bool values_exist(const struct profile *profile);

/* Returns an array of struct instruction_values, which point to `rows`: those by instruction. */
GArray *values_read(const struct profile *profile, const struct profile_row *const *rows,
                    size_t row_count, struct values_summary *summary, struct error *error);

#endif

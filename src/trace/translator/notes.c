#include "trace/translator/notes.h"

#include "trace/agent/stream.h"
#include "trace/format/trace.h"

enum {
    LINE_BYTES = 64,
    BATCH_WORDS = 256,
};

struct batch {
    word_sink *sink;
    unsigned count;
    uint64_t words[BATCH_WORDS];
};

static THREAD_LOCAL struct note suspended;

static void put(struct batch *batch, uint64_t word)
{
    batch->words[batch->count++] = word;
    if (batch->count < BATCH_WORDS)
        return;
    batch->sink(batch->words, batch->count);
    batch->count = 0;
}

static void put_access(struct batch *batch, unsigned index, bool is_store, unsigned bytes,
                       uint64_t address)
{
    put(batch,
        trace_access_word(trace_site(index, is_store), (unsigned)__builtin_ctz(bytes), address));
}

static void put_lane(struct batch *batch, struct note_form form, unsigned bytes, uint64_t address)
{
    if (form.flags & NOTE_LOADS)
        put_access(batch, form.index, false, bytes, address);
    if (form.flags & NOTE_STORES)
        put_access(batch, form.index, true, bytes, address);
}

/* In the largest equal pieces. */
static void put_lanes(struct batch *batch, const struct note *note, unsigned first, unsigned count)
{
    unsigned bytes = count * note->form.lane_bytes;
    unsigned piece = 1U << __builtin_ctz(bytes | LINE_BYTES);
    for (unsigned at = 0; at < bytes; at += piece)
        put_lane(batch, note->form, piece, note->address + first * note->form.lane_bytes + at);
}

static uint64_t mask_of(const struct note *note)
{
    struct note_form form = note->form;
    if (!(form.flags & NOTE_HAS_SIGNS))
        return note->mask & UINT64_MAX >> (64 - form.lanes);
    uint64_t mask = 0;
    for (unsigned i = 0; i < form.lanes; i++)
        mask |= (uint64_t)(note->signs[(i + 1) * form.lane_bytes - 1] < 0) << i;
    return mask;
}

static void put_span(struct batch *batch, const struct note *note)
{
    uint64_t mask = mask_of(note);
    if (!mask)
        return;
    unsigned first = (unsigned)__builtin_ctzll(mask), end = 64 - (unsigned)__builtin_clzll(mask);
    put_lanes(batch, note, first, end - first);
}

static void put_gather(struct batch *batch, const struct note *note)
{
    struct note_form form = note->form;
    for (uint64_t mask = mask_of(note); mask; mask &= mask - 1) {
        unsigned lane = (unsigned)__builtin_ctzll(mask);
        int64_t index =
            form.index_bytes == 4 ? note->indices.narrow[lane] : note->indices.wide[lane];
        uint64_t address = note->address + (uint64_t)index * form.scale;
        put_lane(batch, form, form.lane_bytes,
                 form.flags & NOTE_IS_NARROW ? (uint32_t)address : address);
    }
}

static void put_bit(struct batch *batch, const struct note *note)
{
    unsigned bytes = note->form.lane_bytes, unused = 64 - 8 * bytes;
    int64_t bit = (int64_t)(note->mask << unused) >> unused;
    put_lane(batch, note->form, bytes, note->address + ((uint64_t)(bit >> 3) & -(uint64_t)bytes));
}

/* How many elements on from this address the next line is. */
static uint64_t steps_to_next_line(uint64_t address, unsigned bytes, bool goes_up)
{
    uint64_t offset = address % LINE_BYTES;
    return goes_up ? (LINE_BYTES - offset + bytes - 1) / bytes : offset / bytes + 1;
}

/* Each element after the first enters the instruction anew, as under QEMU. A copy or a fill is
 * timed by lines, so it leaves out the elements that would reach no other. */
static void put_string(struct batch *batch, const struct note *note, bool is_exhaustive)
{
    struct note_form form = note->form;
    bool has_destination = form.flags & NOTE_USES_DESTINATION, stores = form.flags & NOTE_STORES;
    int64_t distance = (int64_t)(has_destination ? note->destination_end - note->destination
                                                 : note->source_end - note->source);
    int64_t stride = distance < 0 ? -form.lane_bytes : form.lane_bytes;
    uint64_t count = (uint64_t)(distance / stride);
    for (uint64_t i = 0; i < count;) {
        unsigned index = i ? 0 : form.index;
        uint64_t destination = note->destination + i * (uint64_t)stride;
        if (i)
            put(batch, trace_block_word(note->repeat_number));
        if (form.flags & NOTE_USES_SOURCE)
            put_access(batch, index, false, form.lane_bytes, note->source + i * (uint64_t)stride);
        if (has_destination)
            put_access(batch, index, stores, form.lane_bytes, destination);
        bool skips = stores && i && !is_exhaustive;
        uint64_t skip = skips ? steps_to_next_line(destination, form.lane_bytes, stride > 0) : 1;
        i = i + 1 < count && i + skip >= count ? count - 1 : i + skip;
    }
}

void note_suspend(struct note *note, uint64_t source, uint64_t destination)
{
    note_resume(note);
    suspended = *note;
    suspended.source_end = source;
    suspended.destination_end = destination;
}

void note_resume(struct note *note)
{
    if (suspended.form.kind != NOTE_STRING || note->form.kind != NOTE_STRING ||
        note->form.flags != suspended.form.flags ||
        note->form.lane_bytes != suspended.form.lane_bytes ||
        note->source != suspended.source_end || note->destination != suspended.destination_end)
        return;
    note->source = suspended.source;
    note->destination = suspended.destination;
    suspended.form.kind = NOTE_NONE;
}

void note_expand(const struct note *note, word_sink *sink, bool is_exhaustive)
{
    struct batch batch;
    batch.sink = sink;
    batch.count = 0;
    switch (note->form.kind) {
    case NOTE_RANGE:
        put_lanes(&batch, note, 0, note->form.lanes);
        break;
    case NOTE_MASKED:
        put_span(&batch, note);
        break;
    case NOTE_PACKED:
        put_lanes(&batch, note, 0, (unsigned)__builtin_popcountll(mask_of(note)));
        break;
    case NOTE_GATHER:
        put_gather(&batch, note);
        break;
    case NOTE_BIT:
        put_bit(&batch, note);
        break;
    default:
        put_string(&batch, note, is_exhaustive);
    }
    sink(batch.words, batch.count);
}

#include "sim/model/lookup.h"
#include "sim/steady_state/addresses.h"
#include "sim/steady_state/steady_run.h"
#include "trace/format/trace.h"

enum {
    FETCH_ALIGNMENT = 16,
    MIN_PIECE = 96, /* instructions; a piece's own edges are modelled a little roughly */
    /* In instructions: enough to fill any window, and then for the last cycle not to show. */
    WARM_UP = 2500,
    COUNTED = 6000,
    MIN_PASSES = 4,
    WARM_PASSES = RENAMING_CONFIDENCE + 2,
    WATCHED = 2048,
};

struct row {
    const struct cpu_parameters *cpu;
    struct steady_run *steady_run;
    const GArray *block; /* of struct addressed_instruction */
    GPtrArray *pieces;
    unsigned copies; /* in all the pieces together */
    uint64_t fetch_event;
    struct addresses addresses;
    unsigned line_bits, l1_sets;
    struct stores stores;
    union event events[EVENTS_PER_BLOCK];
};

static bool decode_all(struct decode_cache *decoder, const struct steady_code *code,
                       GArray *instructions, struct error *error)
{
    struct code_cursor cursor = {.mode = code->mode};
    for (size_t offset = 0; offset < code->size;) {
        const struct decoded *decoded =
            decode_cache_first(decoder, &cursor, code->bytes + offset, code->size - offset);
        if (!decoded)
            return error_set(error, "there is no whole %s instruction at byte %zu",
                             decode_cache_tables(decoder)->cpu->arch->name, offset);
        if (instructions->len == STEADY_MAX_INSTRUCTIONS)
            return error_set(error, "the block has more than %d instructions",
                             STEADY_MAX_INSTRUCTIONS);
        offset += decoded->encoding.size;
        struct addressed_instruction instruction = {
            .decoded = decoded,
            .footprint = decode_cache_footprint(decoder, decoded),
            .end = offset,
            .relocation = code->relocations ? code->relocations[instructions->len] : 0};
        g_array_append_val(instructions, instruction);
    }
    return true;
}

static const struct addressed_instruction *instruction_at(const struct row *row, size_t place)
{
    return &g_array_index(row->block, struct addressed_instruction, place % row->block->len);
}

/* Lays out copies until they repeat in their alignment too, which the decoders feel. */
static void lay_out(struct row *row, size_t size)
{
    const GArray *block = row->block;
    row->copies = 1;
    while (row->copies * size % FETCH_ALIGNMENT || row->copies * block->len < MIN_PIECE)
        row->copies *= 2;
    const struct decoded *instructions[TRACE_MAX_INSTRUCTIONS];
    uint64_t address = 0;
    for (size_t next = 0, total = (size_t)row->copies * block->len; next < total;) {
        unsigned count = (unsigned)MIN(total - next, TRACE_MAX_INSTRUCTIONS);
        for (unsigned i = 0; i < count; i++)
            instructions[i] = instruction_at(row, next++)->decoded;
        struct piece *piece = steady_run_add(row->steady_run, address, size, instructions, count);
        g_ptr_array_add(row->pieces, piece);
        address = piece->block->end;
    }
}

static struct access access_at(struct row *row, struct access_site *site,
                               struct symbolic_value address, unsigned bytes)
{
    uint64_t start = address.number, end = start + bytes, line = start >> row->line_bits;
    /* Its place in the cache matters only for whether two stores share a line. */
    struct access access = {.store = NO_STORE,
                            .line = (uint16_t)((scatter(line) >> 32) % row->l1_sets)};
    if (address.is_placed && (end - 1) >> row->line_bits != line)
        access.flags |= ACCESS_SPLIT;
    if (!(site->site & 1)) {
        stores_find(&row->stores, site, start, end, &access);
        return access;
    }
    if ((address.is_placed ? start | end : bytes) & row->stores.partial_mask)
        access.flags |= ACCESS_PARTIAL;
    stores_note(&row->stores, site, start, end);
    return access;
}

/* `first` is the piece's place in the row. */
static void run_piece(struct row *row, struct piece *piece, size_t first)
{
    struct block *block = piece->block;
    struct access_site *site = block->sites, *end = site + block->site_count;
    union event *event = row->events;
    (event++)->fetch_event = (uintptr_t)block->core | row->fetch_event << FETCH_EVENT_SHIFT;
    for (unsigned i = 0; i < piece->count; i++) {
        const struct addressed_instruction *own = instruction_at(row, first + i);
        struct symbolic_value load, store;
        addresses_step(&row->addresses, own, &load, &store);
        for (; site < end && site->site >> 1 == i; site++, event++)
            event->access = site->site & 1 ? access_at(row, site, store, own->footprint.store.bytes)
                                           : access_at(row, site, load, own->footprint.load.bytes);
    }
    steady_run_run(row->steady_run, piece, true, row->events, event);
}

static unsigned run_passes(struct row *row, size_t per_copy, size_t instructions)
{
    unsigned passes = (unsigned)MAX(instructions / MAX(per_copy * row->copies, 1) + 1, MIN_PASSES);
    for (unsigned pass = 0; pass < passes; pass++)
        for (unsigned i = 0; i < row->pieces->len; i++)
            run_piece(row, row->pieces->pdata[i], (size_t)i * TRACE_MAX_INSTRUCTIONS);
    return passes * row->copies;
}

bool steady_block(struct decode_cache *decoder, const uint8_t *bytes, size_t size,
                  enum steady_layout layout, struct steady_state *state, struct error *error)
{
    unsigned mode = arch_guess_mode_of_bytes(decode_cache_tables(decoder)->cpu->arch, bytes, size);
    return steady_block_of(decoder, &(struct steady_code){bytes, size, mode, NULL}, layout, state,
                           error);
}

bool steady_block_of(struct decode_cache *decoder, const struct steady_code *code,
                     enum steady_layout layout, struct steady_state *state, struct error *error)
{
    g_autoptr(GArray) block = g_array_new(false, false, sizeof(struct addressed_instruction));
    if (!decode_all(decoder, code, block, error))
        return false;
    const struct timing_tables *tables = decode_cache_tables(decoder);
    struct row *row = g_new0(struct row, 1);
    row->cpu = &tables->cpu->parameters;
    row->steady_run = steady_run_new(tables);
    row->block = block;
    row->pieces = g_ptr_array_new();
    row->fetch_event =
        layout == STEADY_UNROLLED || row->cpu->uop_cache == 0 ? FETCH_EVENT_DECODED : 0;
    addresses_init(&row->addresses, tables->cpu->arch);
    row->line_bits = line_bits_of(row->cpu);
    unsigned l1_lines = (unsigned)row->cpu->l1d_kib << 10 >> row->line_bits;
    row->l1_sets = MAX(1, l1_lines / (unsigned)row->cpu->l1d_ways);
    stores_init(&row->stores, row->cpu);
    if (block->len) {
        lay_out(row, code->size);
        size_t pass = (size_t)row->copies * block->len;
        run_passes(row, block->len,
                   MAX(WARM_UP, row->cpu->predicts_renaming ? WARM_PASSES * pass : 0));
    }
    steady_run_start_counting(row->steady_run, MAX(WATCHED, (size_t)block->len * 2 * MIN_PASSES));
    steady_run_end_rounds(row->steady_run, block->len ? run_passes(row, block->len, COUNTED) : 1);
    steady_run_result(row->steady_run, state);
    stores_free(&row->stores);
    g_ptr_array_unref(row->pieces);
    steady_run_free(row->steady_run);
    g_free(row);
    return true;
}

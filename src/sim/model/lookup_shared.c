#include "sim/model/lookup_shared.h"

#include "sim/model/directory.h"
#include "sim/model/lookup_state.h"
#include "sim/model/signals.h"
#include "sim/model/stops.h"

#include <glib.h>

enum {
    NOTE_WORDS = sizeof(struct note) / sizeof(union event),
    HEADER_WORDS = sizeof(struct block_notes) / sizeof(union event),
    MISS_FLAGS = ACCESS_LEVEL_MASK | ACCESS_STREAMED | ACCESS_STRIDED,
};

struct sharing {
    struct directory *directory;
    struct outer_caches last_level;
    struct signals signals;
    bool has_one_core;
};

struct sharer {
    struct sharing *sharing;
    struct signaller signaller;
    uint64_t accesses;
    uint16_t guesses[]; /* for the uses that need a right: see data_side.h */
};

struct sharing *sharing_new(const struct cpu_parameters *cpu, struct lookup *first,
                            bool has_one_core)
{
    struct sharing *sharing = g_new0(struct sharing, 1);
    sharing->directory = directory_new(cpu);
    sharing->has_one_core = has_one_core;
    outer_caches_share(&sharing->last_level, &first->outer);
    return sharing;
}

void sharing_free(struct sharing *sharing)
{
    directory_free(sharing->directory);
    outer_caches_free(&sharing->last_level);
    g_free(sharing);
}

static size_t guess_count(const struct lookup *lookup)
{
    return lookup->data.l1.guess_mask + 1;
}

static void forget_rights(struct lookup *lookup, size_t tables)
{
    uint16_t *guesses = lookup->sharer->guesses, nowhere = near_cache_nowhere(&lookup->data.l1);
    for (size_t i = 0; i < tables * guess_count(lookup); i += 16)
        for (size_t lane = 0; lane < 16; lane++)
            guesses[i + lane] = nowhere;
}

void lookup_join(struct lookup *lookup, struct sharing *sharing, unsigned thread,
                 struct event_writer *writer)
{
    size_t count = guess_count(lookup);
    struct sharer *sharer = g_malloc0(sizeof *sharer + 3 * count * sizeof *sharer->guesses);
    sharer->sharing = sharing;
    sharer->signaller.point = point_before_all(thread);
    lookup->sharer = sharer;
    lookup->writer = writer;
    lookup->data.quick[USE_LOAD] = sharer->guesses;
    lookup->data.quick[USE_STORE] = lookup->data.quick[USE_UPDATE] = sharer->guesses + count;
    lookup->data.quick[USE_ATOMIC] = sharer->guesses + 2 * count;
    forget_rights(lookup, 3);
    outer_caches_share(&lookup->outer, &sharing->last_level);
}

void lookup_start_turn(struct lookup *lookup)
{
    struct sharer *sharer = lookup->sharer;
    forget_rights(lookup, 2);
    directory_start_turn(sharer->sharing->directory, point_thread(sharer->signaller.point));
}

uint64_t lookup_take_point(struct lookup *lookup)
{
    return ++lookup->sharer->signaller.point;
}

uint64_t lookup_shared_accesses(const struct lookup *lookup)
{
    return lookup->sharer ? lookup->sharer->accesses : 0;
}

void lookup_part(struct lookup *lookup, bool spins)
{
    signals_part(&lookup->sharer->signaller, lookup->stores.count, spins);
}

static void add_note(struct lookup *lookup, struct note note)
{
    struct event_writer *writer = lookup->writer;
    union event *fetch = lookup->fetch;
    if (!(fetch->mark & EVENT_IS_STOP)) {
        uint64_t accesses = (uint64_t)(writer->next - fetch - 1);
        *(struct block_notes *)writer->next =
            (struct block_notes){fetch->fetch_event, lookup->counters};
        writer->next += HEADER_WORDS;
        fetch->mark = (fetch->fetch_event >> FETCH_EVENT_SHIFT << FETCH_EVENT_SHIFT) |
                      accesses << STOP_ACCESSES_SHIFT | stop_word(STOP_BLOCK);
    }
    fetch->mark += UINT64_C(1) << STOP_NOTES_SHIFT;
    *(struct note *)writer->next = note;
    writer->next += NOTE_WORDS;
}

static void note_access(struct lookup *lookup, struct note note)
{
    struct signals *signals = &lookup->sharer->sharing->signals;
    struct signaller *signaller = &lookup->sharer->signaller;
    uint64_t stores = lookup->stores.count;
    struct signal signal = {0};
    if (note.use != USE_STORE)
        signal = signals_read(signals, signaller, note.address, stores);
    if (signal.point) {
        struct note wait = note;
        wait.address = signal.point;
        wait.flags = signal.ends_spin ? NOTE_SPINS : NOTE_FOLLOWS;
        add_note(lookup, wait);
    }
    if (note.use != USE_LOAD && signals_write(signals, signaller, note.address, stores))
        note.flags |= NOTE_IS_POINT;
    if (note.flags)
        add_note(lookup, note);
}

static void grant(struct data_side *data, uint64_t line, struct line_answer answer)
{
    size_t index = line & data->l1.guess_mask;
    uint16_t nowhere = near_cache_nowhere(&data->l1);
    uint16_t place = answer.is_contended ? nowhere : data->l1.guesses[index];
    data->quick[USE_LOAD][index] = place;
    data->quick[USE_STORE][index] = answer.is_exclusive ? place : nowhere;
}

/* A line is fought over once a write takes it from another core, unless in a stream of lines. */
static unsigned move(struct lookup *lookup, const struct access_site *site, uint64_t line,
                     struct line_answer *answer, unsigned miss)
{
    if (!miss && !answer->is_contended)
        miss = prefetcher_observe(&lookup->data.prefetcher,
                                  lookup->previous->end * 2 + (site->site & SITE_NUMBER_MASK), line,
                                  lookup->outer.page_line_bits);
    answer->is_contended |= site->use != USE_LOAD && !(miss & ACCESS_STREAMED);
    if (answer->is_contended)
        directory_contend(lookup->sharer->sharing->directory, line);
    return (miss & ~ACCESS_LEVEL_MASK) | LEVEL_L3 | ACCESS_REMOTE;
}

unsigned lookup_share(struct lookup *lookup, const struct access_site *site, uint64_t start,
                      uint64_t end, struct access *access)
{
    struct data_side *data = &lookup->data;
    struct event_writer *writer = lookup->writer;
    /* Only a block full of gathers has no room. */
    if (site->use == USE_FREELY ||
        writer->next + HEADER_WORDS + 2 * NOTE_WORDS > writer->limit + EVENTS_PER_BLOCK)
        return 0;
    uint64_t line = start >> data->line_bits;
    unsigned miss = access->flags & MISS_FLAGS, level = miss & ACCESS_LEVEL_MASK;
    struct line_answer answer =
        directory_ask(lookup->sharer->sharing->directory,
                      (struct line_request){line, site->use != USE_LOAD, level > LEVEL_L2});
    bool moves_freely = data->is_perfect || lookup->sharer->sharing->has_one_core;
    if (moves_freely)
        answer.is_contended |= answer.moved;
    unsigned remote = answer.moved ? move(lookup, site, line, &answer, miss) : 0;
    grant(data, line, answer);
    lookup->sharer->accesses += answer.moved || answer.is_contended;
    if (answer.moved || answer.is_contended || site->use == USE_ATOMIC) {
        unsigned flags = answer.moved * NOTE_MOVED | answer.is_contended * NOTE_CONTENDED;
        unsigned instruction = (site->site & SITE_NUMBER_MASK) >> 1;
        note_access(lookup,
                    (struct note){start, (uint16_t)((union event *)access - lookup->fetch - 1),
                                  (uint16_t)instruction, site->atomic,
                                  (uint8_t)MIN(end - start, UINT8_MAX), site->use,
                                  (uint8_t)(moves_freely ? 0 : flags)});
    }
    if (!answer.moved || moves_freely)
        return 0;
    access->flags &= ~MISS_FLAGS;
    return answer.is_contended ? 0 : remote;
}

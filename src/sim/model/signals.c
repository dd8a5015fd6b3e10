#include "sim/model/signals.h"

#include "base/hot.h"
#include "sim/model/stops.h"

enum {
    /* A barrier's count may be taken down, reset and taken down again. More is traffic. */
    LONGEST_RUN = 4,
    PARTING_STORES = 1024, /* room for a thread's way out through libc */
    /* A spin loop looks at a few words, and stores little. */
    SPIN_READS = 4,
    SPIN_STORES = 64,
    THREAD_BITS = 32,
};

static struct signal_word *word_at(struct signals *signals, uint64_t address)
{
    return &signals->words[scatter(address) >> (64 - SIGNAL_WORD_BITS)];
}

static uint32_t bit_of(const struct signaller *thread)
{
    return UINT32_C(1) << point_thread(thread->point) % THREAD_BITS;
}

static bool has_written(const struct signaller *thread, const struct signal_word *word)
{
    return word->point && point_thread(word->point) == point_thread(thread->point);
}

struct signal signals_read(struct signals *signals, struct signaller *thread, uint64_t address,
                           uint64_t stores)
{
    struct signal_word *word = word_at(signals, address);
    uint32_t own = bit_of(thread);
    if (word->address != address || !word->point || has_written(thread, word) ||
        word->readers & own)
        return (struct signal){0};
    word->readers |= own;
    bool is_run = word->run > LONGEST_RUN;
    if (!thread->spin_reads || stores - thread->spin_stores > SPIN_STORES)
        return (struct signal){word->is_parting && !is_run ? word->point : 0, false};
    /* A word that only the other writes shows its progress, and an early value would have done. */
    if (is_run && word->writers & own) {
        thread->spin_reads--;
        return (struct signal){0};
    }
    thread->spin_reads = word->is_parting ? thread->spin_reads - 1 : 0;
    return (struct signal){word->point, true};
}

bool signals_write(struct signals *signals, struct signaller *thread, uint64_t address,
                   uint64_t stores)
{
    struct signal_word *word = word_at(signals, address);
    if (word->address != address)
        *word = (struct signal_word){.address = address};
    if (word->readers || !has_written(thread, word))
        word->run = 0;
    word->readers = 0;
    word->writers |= bit_of(thread);
    word->is_parting = false;
    word->run += word->run <= LONGEST_RUN;
    if (word->run > LONGEST_RUN)
        return false;
    word->point = ++thread->point;
    thread->next = (thread->next + 1) % LATEST_SIGNALS;
    thread->latest[thread->next].word = word;
    thread->latest[thread->next].point = word->point;
    thread->latest[thread->next].stores = stores;
    return true;
}

void signals_part(struct signaller *thread, uint64_t stores, bool spins)
{
    for (unsigned i = 0; i < LATEST_SIGNALS; i++) {
        struct signal_word *word = thread->latest[i].word;
        if (word && word->point == thread->latest[i].point &&
            stores - thread->latest[i].stores <= PARTING_STORES)
            word->is_parting = true;
    }
    thread->spin_reads = spins ? SPIN_READS : 0;
    thread->spin_stores = stores;
}

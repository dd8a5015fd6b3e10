/* Tells the writes by which one thread lets another go on from those that are mere traffic.
 *
 * The trace's order of two accesses is mostly an accident of quanta, and to keep it would run the
 * threads one after another. It is kept for the write that ends a spin, and for one that a thread
 * made just before it stopped; but not where threads keep writing the same word, as with a lock. */
#ifndef TAKT_SIM_MODEL_SIGNALS_H
#define TAKT_SIM_MODEL_SIGNALS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    SIGNAL_WORD_BITS = 14,
    LATEST_SIGNALS = 8,
};

/* The latest writes to shared words, in a process. Start with all zeros. */
struct signals {
    struct signal_word {
        uint64_t address, point;
        uint32_t writers, readers; /* a bit for each thread; the latter since the latest write */
        uint8_t run;               /* writes by the latest writer, with nobody looking */
        bool is_parting;           /* it stopped soon after */
    } words[1 << SIGNAL_WORD_BITS];
};

/* A thread's side. */
struct signaller {
    uint64_t point; /* its latest (see stops.h) */
    struct {
        struct signal_word *word;
        uint64_t point, stores;
    } latest[LATEST_SIGNALS];
    unsigned next;
    unsigned spin_reads; /* of others' writes, that may yet be the end of its spin */
    uint64_t spin_stores;
};

struct signal {
    uint64_t point; /* 0 if the read need not wait */
    bool ends_spin;
};

/* In all of these, `stores` is how many the thread has made so far. */
struct signal signals_read(struct signals *signals, struct signaller *thread, uint64_t address,
                           uint64_t stores);

/* Returns whether the write is the thread's next point. */
bool signals_write(struct signals *signals, struct signaller *thread, uint64_t address,
                   uint64_t stores);

/* The thread blocks, spins or ends. */
void signals_part(struct signaller *thread, uint64_t stores, bool spins);

#endif

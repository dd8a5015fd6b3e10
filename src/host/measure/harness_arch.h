/* What the harness needs from each architecture's file. */
#ifndef TAKT_HOST_MEASURE_HARNESS_ARCH_H
#define TAKT_HOST_MEASURE_HARNESS_ARCH_H

#include <stddef.h>
#include <stdint.h>

/* Low enough that nine times an address fits in 31 bits. Macros, as assembly uses them. */
#define ARENA_POINTER 0x8000000 /* in memory; the registers' pointers follow it */
#define ARENA_STACK 0x7e00800

#define SPELT(text) #text
#define SPELT_OUT(macro) SPELT(macro)

enum {
    LOOP_ROOM = 64 /* the most bytes that they write */
};

/* These write what comes before the copies, which go where the first returns, and after them. */
uint8_t *harness_open_loop(uint8_t *start);
void harness_close_loop(const uint8_t *start, uint8_t *end);

/* Sets up the registers, runs the loop, and restores all that a C caller relies on. */
void harness_enter(const uint8_t *start, uint64_t iterations);

#endif

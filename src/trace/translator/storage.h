/* The translator's memory. */
#ifndef TAKT_TRACE_TRANSLATOR_STORAGE_H
#define TAKT_TRACE_TRANSLATOR_STORAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    STORAGE_CODE_BYTES = 224 << 20,
    STORAGE_STUB_BYTES = 32 << 20,
};

/* Both can be executed, and lie within 2 GiB of the runtime's code and variables. */
extern uint8_t storage_code[STORAGE_CODE_BYTES], storage_stubs[STORAGE_STUB_BYTES];

bool storage_prepare(void);

/* Makes an array hold `needed` items; new ones are not cleared. These two end the run if they fail.
 */
void *storage_grow(void *items, size_t *room, size_t needed, size_t item_bytes);
void *storage_zeroed(size_t count, size_t item_bytes);

#endif

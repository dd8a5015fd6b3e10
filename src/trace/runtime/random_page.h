/* AT_RANDOM's bytes. A program that reads real ones may vary from run to run, so they lie on a page
 * of their own, where the first access faults. */
#ifndef TAKT_TRACE_RUNTIME_RANDOM_PAGE_H
#define TAKT_TRACE_RUNTIME_RANDOM_PAGE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    RANDOM_BYTES = 16
};

/* Draws them, and returns their address: `on_stack` in a hermetic run, or 0 if it fails. */
uint64_t random_page_fill(uint64_t on_stack);

/* Whether the address was guarded, and can now be read. */
bool random_page_lift(uint64_t address);

void random_page_enter_syscall(int64_t number);

/* After EFAULT: whether the guard was the cause, so that the call is to be made again. */
bool random_page_lift_for_syscall(int64_t number, const uint64_t arguments[6]);

#endif

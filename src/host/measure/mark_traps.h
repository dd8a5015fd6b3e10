/* Turns the no-ops of TAKT_BEGIN and TAKT_END into traps, in processes that takt traces. */
#ifndef TAKT_HOST_MEASURE_MARK_TRAPS_H
#define TAKT_HOST_MEASURE_MARK_TRAPS_H

#include "base/nearest.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* A mark in an ELF file. */
struct mark_site {
    uint64_t address; /* the file's own */
    const char *name; /* NULL for an end */
    bool is_needed;   /* to time the region */
};

/* The marks of each file that has been seen. */
GHashTable *mark_files_new(void);
void mark_files_offer_names(GHashTable *files, struct nearest *nearest);

/* Sets traps in all code that a stopped thread has mapped, and reads the files that are new.
 * Returns a new table from each trap's address to its site. */
GHashTable *mark_traps_set(GHashTable *files, pid_t thread, bool only_needed);

/* Sets one, or puts its no-op back. Returns false if the address holds neither. */
bool mark_trap_switch(pid_t thread, uint64_t address, bool is_set);

/* Of the trap that stopped a thread, if one did. */
uint64_t mark_trap_address(pid_t thread);

/* Makes a thread go on with the trap, or with what follows it. */
void mark_trap_resume_at(pid_t thread, uint64_t address, bool is_past);

/* Whether the system call at which a thread has stopped may map code, or, with `minds_unmapping`,
 * unmap it. */
bool mark_traps_may_be_stale(pid_t thread, bool minds_unmapping);

#endif

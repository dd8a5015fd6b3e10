/* A process's memory as Linux keeps it: which touches fault, and what each call does to its pages.
 * An address in no known mapping is taken to be anonymous memory, as where a stack has grown. */
#ifndef TAKT_SIM_KERNEL_ADDRESS_SPACE_H
#define TAKT_SIM_KERNEL_ADDRESS_SPACE_H

#include "machine/cpu/parameters.h"
#include "sim/kernel/page_filter.h"
#include "sim/kernel/page_work.h"
#include "sim/model/page_map.h"
#include "trace/format/system_call.h"

struct address_space {
    const struct cpu_parameters *cpu;
    GTree *mappings, *pages;
    struct page_filter *filter;
    struct page_map *map;
    uint64_t heap_end;        /* a page; 0 until the first brk */
    uint64_t warm_pages;      /* freed so lately that they are still in the L2 */
    bool is_borrowed;         /* it is a vfork's, so nothing is torn down with it */
    bool has_waited;          /* since its last fork; the child is then taken to have let go */
    bool lends_to_next_child; /* its latest fork was a vfork */
};

struct fault {
    enum fault_kind kind;
    struct page_range pages; /* that it mapped */
    struct page_work work;
};

struct address_space *address_space_new(const struct cpu_parameters *cpu);
void address_space_free(struct address_space *space);

/* That of the child of the latest CALL_FORK or CALL_VFORK. */
struct address_space *address_space_fork(struct address_space *parent);

/* Afterwards the page passes the filter. */
struct fault address_space_touch(struct address_space *space, uint64_t page, bool is_write);

/* Follows any system call. */
struct page_work address_space_follow(struct address_space *space, const struct system_call *call);

/* Whether Linux would move the pages of a CALL_REMAP; QEMU moves them whenever it may. Linux
 * resizes in place if there is room, and a move leaves a hole above as large as the mapping was. So
 * one that grows moves about once each time it doubles. */
bool remap_moves(const struct system_call *call);

/* The pages that hold the bytes, within what a trace can address. */
struct page_range pages_of(uint64_t address, uint64_t bytes);

/* Makes every mapped page present. */
void address_space_populate(struct address_space *space);

#endif

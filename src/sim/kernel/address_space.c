#include "sim/kernel/address_space.h"

#include "sim/kernel/page_table.h"
#include "sim/model/outer_caches.h"
#include "trace/format/trace.h"

#include <string.h>

enum huge_page_policy {
    HUGE_NEVER,
    HUGE_ADVISED,
    HUGE_ALWAYS,
};

enum {
    MAX_POPULATED_PAGES = 1 << 24 /* by one call; the rest fault when they are touched */
};

static const struct page_range all_pages = {0, (TRACE_PAYLOAD_MASK >> PAGE_BITS) + 1};

struct page_range pages_of(uint64_t address, uint64_t bytes)
{
    uint64_t start = trace_payload(address), first = start >> PAGE_BITS;
    uint64_t last = MIN(start + MIN(bytes, TRACE_PAYLOAD_MASK) - 1, TRACE_PAYLOAD_MASK);
    return (struct page_range){first, bytes ? (last >> PAGE_BITS) + 1 : first};
}

static struct address_space *new_with(const struct cpu_parameters *cpu, GTree *mappings)
{
    struct address_space *space = g_new(struct address_space, 1);
    *space = (struct address_space){
        .cpu = cpu, .mappings = mappings, .pages = page_table_new(), .filter = page_filter_new()};
    space->map = page_map_new(page_table_has, space->pages);
    return space;
}

struct address_space *address_space_new(const struct cpu_parameters *cpu)
{
    return new_with(cpu, mappings_new());
}

void address_space_free(struct address_space *space)
{
    g_tree_unref(space->mappings);
    g_tree_unref(space->pages);
    page_filter_free(space->filter);
    space->map->table = NULL;
    page_map_release(space->map);
    g_free(space);
}

/* Linux copies no page table that faults can fill again from a file. */
static void lend_pages(struct address_space *parent, GTree *child, struct page_work *work)
{
    struct page_range left = all_pages;
    bool shares = parent->lends_to_next_child;
    for (const struct mapping *mapping = mappings_from(parent->mappings, 0); mapping && !shares;
         mapping = mappings_from(parent->mappings, mapping->pages.end)) {
        if (!(mapping->flags & (MAPPING_FILE | MAPPING_SHARED)) ||
            mapping->flags & MAPPING_HAS_COPIES)
            continue;
        page_table_fork(parent->pages, child, (struct page_range){left.first, mapping->pages.first},
                        false, work);
        left.first = mapping->pages.end;
    }
    page_table_fork(parent->pages, child, left, shares, work);
}

struct address_space *address_space_fork(struct address_space *parent)
{
    struct address_space *child = new_with(parent->cpu, mappings_copy(parent->mappings));
    child->heap_end = parent->heap_end;
    child->is_borrowed = parent->lends_to_next_child;
    lend_pages(parent, child->pages, &(struct page_work){0});
    for (GTreeNode *node = g_tree_node_first(child->pages); node; node = g_tree_node_next(node)) {
        uint64_t first = ((const struct page_leaf *)g_tree_node_value(node))->first;
        page_map_set_huge(child->map, first, page_map_is_huge(parent->map, first));
    }
    page_filter_forget(parent->filter, all_pages);
    return child;
}

static bool gets_huge_page(const struct address_space *space, const struct mapping *mapping,
                           const struct page_leaf *leaf)
{
    enum huge_page_policy needed = mapping->flags & MAPPING_HUGE ? HUGE_ADVISED : HUGE_ALWAYS;
    bool is_transparent = space->cpu->huge_page_policy >= needed &&
                          !(mapping->flags & (MAPPING_NOT_HUGE | MAPPING_SHARED));
    return (is_transparent || mapping->flags & MAPPING_HUGETLB) &&
           mapping->pages.first <= leaf->first && leaf->first + LEAF_PAGES <= mapping->pages.end &&
           page_leaf_is_empty(leaf);
}

static void map_around(const struct address_space *space, const struct mapping *mapping,
                       struct page_leaf *leaf, struct fault *fault)
{
    uint64_t count = (uint64_t)space->cpu->fault_around_pages;
    uint64_t first = fault->pages.first - (fault->pages.first - leaf->first) % count;
    fault->pages = page_range_overlap(
        mapping->pages, (struct page_range){first, MIN(first + count, leaf->first + LEAF_PAGES)});
    for (uint64_t page = fault->pages.first; page < fault->pages.end; page++) {
        if (leaf->states[page % LEAF_PAGES])
            continue;
        leaf->states[page % LEAF_PAGES] = PAGE_FILE;
        fault->work.file_mapped++;
    }
}

static enum fault_kind fault_in_file(const struct address_space *space, struct mapping *mapping,
                                     struct page_leaf *leaf, bool is_write, struct fault *fault)
{
    uint8_t *state = &leaf->states[fault->pages.first % LEAF_PAGES];
    if (!is_write) {
        map_around(space, mapping, leaf, fault);
        return FAULT_FILE;
    }
    if (mapping->flags & MAPPING_SHARED) {
        fault->work.file_mapped += *state == PAGE_ABSENT;
        *state = PAGE_SHARED;
        return FAULT_DIRTY;
    }
    mapping->flags |= MAPPING_HAS_COPIES;
    fault->work.copied++;
    *state = PAGE_OWN;
    return FAULT_COPY;
}

static enum fault_kind fault_in(struct address_space *space, struct page_leaf *leaf, bool is_write,
                                struct fault *fault)
{
    uint64_t page = fault->pages.first;
    uint8_t *state = &leaf->states[page % LEAF_PAGES];
    if (*state == PAGE_BORROWED || *state == PAGE_LENT) {
        bool is_alone = *state == PAGE_LENT && space->has_waited;
        fault->work.copied += !is_alone;
        leaf->is_huge = false;
        if (!is_alone)
            page_map_set_huge(space->map, page, false);
        *state = PAGE_OWN;
        return is_alone ? FAULT_REUSE : FAULT_COPY;
    }
    struct mapping unknown = {0}, *mapping = mappings_from(space->mappings, page);
    if (!mapping || mapping->pages.first > page)
        mapping = &unknown;
    if (mapping->flags & MAPPING_FILE)
        return fault_in_file(space, mapping, leaf, is_write, fault);
    bool is_shared = mapping->flags & MAPPING_SHARED;
    if (gets_huge_page(space, mapping, leaf)) {
        memset(leaf->states, is_shared ? PAGE_SHARED : PAGE_OWN, sizeof leaf->states);
        leaf->is_huge = true;
        page_map_set_huge(space->map, page, true);
        fault->pages = (struct page_range){leaf->first, leaf->first + LEAF_PAGES};
        fault->work.huge_cleared++;
        return FAULT_HUGE;
    }
    *state = is_shared ? PAGE_SHARED : is_write ? PAGE_OWN : PAGE_ZERO;
    if (*state == PAGE_ZERO)
        return FAULT_ZERO;
    /* Linux hands out first the pages that were freed last. */
    fault->work.cleared++;
    fault->work.recycled = space->warm_pages > 0;
    space->warm_pages -= fault->work.recycled;
    return FAULT_ANONYMOUS;
}

struct fault address_space_touch(struct address_space *space, uint64_t page, bool is_write)
{
    struct fault fault = {.pages = {page, page + 1}};
    struct page_leaf *leaf = page_table_leaf(space->pages, page, &fault.work);
    const uint8_t *state = &leaf->states[page % LEAF_PAGES];
    if (*state == PAGE_ABSENT || (is_write && *state < PAGE_OWN))
        fault.kind = fault_in(space, leaf, is_write, &fault);
    page_filter_allow(space->filter, page, *state >= PAGE_OWN);
    return fault;
}

static void drop(struct address_space *space, struct page_range pages, struct page_work *work)
{
    uint64_t freed_before = work->freed;
    for (uint64_t page = pages.first; space->map->huge && page < pages.end;
         page = (page | (LEAF_PAGES - 1)) + 1)
        page_map_set_huge(space->map, page, false);
    page_table_drop(space->pages, space->mappings, pages, work);
    uint64_t l2_pages = (uint64_t)space->cpu->l2_kib * 1024 >> PAGE_BITS;
    space->warm_pages = MIN(space->warm_pages + work->freed - freed_before, l2_pages);
    page_filter_forget(space->filter, pages);
}

static void unmap(struct address_space *space, struct page_range pages, struct page_work *work)
{
    work->mappings += mappings_remove(space->mappings, pages);
    drop(space, pages, work);
}

/* As mlock and MAP_POPULATE do, it writes where the mapping is private and may be written. */
static void populate(struct address_space *space, struct page_range pages, struct page_work *work)
{
    pages.end = MIN(pages.end, pages.first + MAX_POPULATED_PAGES);
    const struct mapping *mapping;
    while (pages.first < pages.end && (mapping = mappings_from(space->mappings, pages.first)) &&
           mapping->pages.first < pages.end) {
        struct page_range part = page_range_overlap(mapping->pages, pages);
        bool writes = (mapping->flags & (MAPPING_WRITABLE | MAPPING_SHARED)) == MAPPING_WRITABLE;
        for (uint64_t page = part.first; page < part.end;) {
            struct fault fault = address_space_touch(space, page, writes);
            work->cleared += fault.work.cleared;
            work->recycled += fault.work.recycled;
            work->copied += fault.work.copied;
            work->huge_cleared += fault.work.huge_cleared;
            work->file_mapped += fault.work.file_mapped;
            page = fault.pages.end;
        }
        pages.first = part.end;
    }
}

void address_space_populate(struct address_space *space)
{
    for (const struct mapping *mapping = mappings_from(space->mappings, 0); mapping;
         mapping = mappings_from(space->mappings, mapping->pages.end))
        populate(space, mapping->pages, &(struct page_work){0});
}

static unsigned flags_of(const struct system_call *call)
{
    /* A mapping of /dev/zero is anonymous memory. */
    return (call->file && call->file != FILE_DEVICE ? MAPPING_FILE : 0) |
           (call->flags & CALL_SHARED ? MAPPING_SHARED : 0) |
           (call->flags & CALL_WRITABLE ? MAPPING_WRITABLE : 0) |
           (call->flags & CALL_HUGE ? (call->class == CALL_MAP ? MAPPING_HUGETLB : MAPPING_HUGE)
                                    : 0) |
           (call->flags & CALL_NOT_HUGE ? MAPPING_NOT_HUGE : 0);
}

static void map(struct address_space *space, struct mapping mapping, struct page_work *work)
{
    unmap(space, mapping.pages, work);
    mappings_add(space->mappings, mapping);
}

bool remap_moves(const struct system_call *call)
{
    struct page_range from = pages_of(call->offset, call->count),
                      to = pages_of(call->address, call->bytes);
    uint64_t before = from.end - from.first, after = to.end - to.first;
    return from.first != to.first &&
           (call->bytes == call->count || g_bit_storage(after) > g_bit_storage(before));
}

static void remap(struct address_space *space, const struct system_call *call,
                  struct page_work *work)
{
    struct page_range from = pages_of(call->offset, call->count),
                      to = pages_of(call->address, call->bytes);
    const struct mapping *former = mappings_from(space->mappings, from.first);
    unsigned flags = former && former->pages.first <= from.first ? former->flags : MAPPING_WRITABLE;
    if (from.first == to.first && to.end < from.end) {
        unmap(space, (struct page_range){to.end, from.end}, work);
    } else if (from.first == to.first) {
        map(space, (struct mapping){{from.end, to.end}, flags}, work);
    } else {
        map(space, (struct mapping){to, flags}, work);
        struct page_range kept = {from.first, MIN(from.end, from.first + (to.end - to.first))};
        struct page_work unpaid = {0}, *moving = remap_moves(call) ? work : &unpaid;
        page_table_copy_range(space->pages, kept, to.first, moving);
        unmap(space, kept, &unpaid);
        unmap(space, from, work);
        moving->mappings++;
    }
}

static void move_break(struct address_space *space, uint64_t address, struct page_work *work)
{
    uint64_t end = pages_of(0, address).end, former = space->heap_end ? space->heap_end : end;
    if (end > former)
        map(space, (struct mapping){{former, end}, MAPPING_WRITABLE}, work);
    else
        unmap(space, (struct page_range){end, former}, work);
    space->heap_end = end;
}

static uint64_t entries_in(const struct address_space *space, struct page_range pages)
{
    struct page_work present = {0};
    page_table_weigh(space->pages, pages, &present);
    return present.freed + present.huge_freed + present.file_unmapped + present.entries;
}

/* Linux passes over a mapping that has the protection already. Only that against writes is known,
 * so any other is taken to change. */
static void protect(struct address_space *space, struct page_range pages, unsigned flags,
                    struct page_work *work)
{
    struct page_range left = pages;
    for (const struct mapping *mapping = mappings_from(space->mappings, pages.first);
         mapping && mapping->pages.first < pages.end;
         mapping = mappings_from(space->mappings, mapping->pages.end)) {
        if (!(mapping->flags & flags & MAPPING_WRITABLE))
            continue;
        work->entries += entries_in(space, (struct page_range){left.first, mapping->pages.first});
        left.first = mapping->pages.end;
    }
    work->entries += entries_in(space, left);
    mappings_change(space->mappings, pages, MAPPING_WRITABLE, flags & MAPPING_WRITABLE);
}

static void prepare_fork(struct address_space *space, bool is_vfork, struct page_work *work)
{
    space->lends_to_next_child = is_vfork;
    if (is_vfork)
        return;
    g_autoptr(GTree) child = page_table_new();
    lend_pages(space, child, work);
    page_filter_forget(space->filter, all_pages);
    work->mappings += (uint64_t)g_tree_nnodes(space->mappings);
    space->has_waited = false;
}

/* Nothing is dropped, as an exec may fail, and other threads' accesses may be still to come. */
static void weigh_teardown(struct address_space *space, struct page_work *work)
{
    if (space->is_borrowed)
        return;
    page_table_weigh(space->pages, all_pages, work);
    work->freed += (uint64_t)g_tree_nnodes(space->pages);
    work->mappings += (uint64_t)g_tree_nnodes(space->mappings);
}

struct page_work address_space_follow(struct address_space *space, const struct system_call *call)
{
    struct page_work work = {0};
    struct page_range pages = pages_of(call->address, call->bytes);
    unsigned flags = flags_of(call), huge_flags = MAPPING_HUGE | MAPPING_NOT_HUGE;
    switch (call->flags & CALL_FAILED ? CALL_TRIVIAL : call->class) {
    case CALL_MAP:
        map(space, (struct mapping){pages, flags}, &work);
        if (call->flags & CALL_POPULATED)
            populate(space, pages, &work);
        break;
    case CALL_UNMAP:
        unmap(space, pages, &work);
        break;
    case CALL_REMAP:
        remap(space, call, &work);
        break;
    case CALL_PROTECT:
        protect(space, pages, flags, &work);
        break;
    case CALL_DISCARD:
        drop(space, pages, &work);
        break;
    case CALL_POPULATE:
        populate(space, pages, &work);
        break;
    case CALL_ADVISE:
        if (flags & huge_flags)
            mappings_change(space->mappings, pages, huge_flags, flags & huge_flags);
        break;
    case CALL_BREAK:
        move_break(space, call->address, &work);
        break;
    case CALL_FORK:
    case CALL_VFORK:
        prepare_fork(space, call->class == CALL_VFORK, &work);
        break;
    case CALL_EXEC:
    case CALL_EXIT:
        weigh_teardown(space, &work);
        break;
    case CALL_WAIT:
        space->has_waited = true;
        break;
    default:
        break;
    }
    return work;
}

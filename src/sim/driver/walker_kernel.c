/* A thread's system calls and page faults. They are found ahead of the engine, and priced apart
 * from it, so they are exact however much of the trace is timed. */
#include "sim/driver/walker.h"

#include "base/sparse.h"
#include "sim/context/call_mark.h"
#include "sim/driver/image_layout.h"
#include "sim/kernel/footprint.h"
#include "sim/kernel/prices.h"
#include "trace/format/system_call_limits.h"

#include <math.h>

/* A program image's memory, which its threads share. */
struct process_memory {
    struct address_space *space;
    struct image_layout *layout; /* the simulation's, as it outlives the image */
    unsigned process, threads;
    struct weave_feed *feed;
    uint8_t *is_fetched; /* by block: its code is known to be mapped */
    size_t fetched_bytes, fetched_blocks;
    GTree *code; /* the pages of those blocks, as mappings */
};

/* More than any call takes, and small enough that no sum of a hostile trace's overflows soon. */
static const double MAX_CHARGE = 1e12;

static uint64_t visit_kernel(struct simulation *simulation, struct walker *walker,
                             struct kernel_visit visit, double price)
{
    visit.pages = walker->memory->space->map;
    struct kernel_misses misses =
        simulation->engine->methods->visit_kernel(walker->engine_thread, &visit);
    return (uint64_t)llround(
        fmin(price + price_of_misses(&simulation->kernel->parameters, &misses), MAX_CHARGE));
}

/* Tells the thread's core of the page tables that it now runs on. */
static void switch_pages(struct simulation *simulation, struct walker *walker)
{
    visit_kernel(simulation, walker, (struct kernel_visit){0}, 0);
}

static void join(struct simulation *simulation, struct walker *walker, unsigned process,
                 struct address_space *space, const struct image_layout *forked_from)
{
    walker->memory = g_new0(struct process_memory, 1);
    *walker->memory = (struct process_memory){
        .space = space, .process = process, .threads = 1, .code = mappings_new()};
    walker->simulated->layout = walker->memory->layout = image_layout_new(forked_from);
    g_ptr_array_add(simulation->layouts, walker->memory->layout);
    g_hash_table_insert(simulation->memories, GUINT_TO_POINTER(process), walker->memory);
}

void walker_join_memory(struct simulation *simulation, struct walker *walker, unsigned process,
                        const struct walker *parent)
{
    struct process_memory *known =
        g_hash_table_lookup(simulation->memories, GUINT_TO_POINTER(process));
    if (parent && parent->memory) {
        join(simulation, walker, process, address_space_fork(parent->memory->space),
             parent->memory->layout);
    } else if (known) {
        walker->memory = known;
        walker->simulated->layout = known->layout;
        known->threads++;
    } else {
        join(simulation, walker, process, address_space_new(&simulation->kernel->parameters), NULL);
    }
    switch_pages(simulation, walker);
}

void walker_leave_memory(struct simulation *simulation, struct walker *walker)
{
    struct process_memory *memory = g_steal_pointer(&walker->memory);
    if (!memory || --memory->threads)
        return;
    if (g_hash_table_lookup(simulation->memories, GUINT_TO_POINTER(memory->process)) == memory)
        g_hash_table_remove(simulation->memories, GUINT_TO_POINTER(memory->process));
    if (memory->feed)
        simulation->engine->methods->release(memory->feed);
    address_space_free(memory->space);
    g_tree_unref(memory->code);
    g_free(memory->is_fetched);
    g_free(memory);
}

void simulation_populate_memory(struct simulation *simulation)
{
    g_autoptr(GList) memories = g_hash_table_get_values(simulation->memories);
    for (const GList *link = memories; link; link = link->next)
        address_space_populate(((struct process_memory *)link->data)->space);
}

/* A fault waits in the walker until its block has run, which tells whose it is. */
static void touch(struct simulation *simulation, struct walker *walker, unsigned instruction,
                  uint64_t page, bool is_write)
{
    struct fault fault = address_space_touch(walker->memory->space, page, is_write);
    if (!fault.kind)
        return;
    const struct cpu_parameters *cpu = &simulation->kernel->parameters;
    struct kernel_charge charge = {
        .instruction = instruction,
        .fault = fault.kind,
        .count = 1,
        .bytes = MAX(fault.work.file_mapped,
                     fault.kind == FAULT_FILE ? 0 : fault.pages.end - fault.pages.first)
                 << PAGE_BITS,
        .cycles = visit_kernel(simulation, walker, footprint_of_fault(cpu, &fault),
                               price_of_fault(cpu, fault.kind, &fault.work))};
    g_array_append_val(walker->owed, charge);
}

static void touch_range(struct simulation *simulation, struct walker *walker, unsigned instruction,
                        struct page_range pages, bool is_write)
{
    for (uint64_t page = pages.first; page < pages.end; page++)
        touch(simulation, walker, instruction, page, is_write);
}

const uint32_t *walker_find_fault(const struct simulation *simulation, struct walker *walker,
                                  struct stretch stretch)
{
    struct process_memory *memory = walker->memory;
    if (unlikely(memory->feed) && !walker->is_woven)
        walker_join_weave(simulation, walker, &memory->feed);
    size_t known = simulation->code.blocks->len;
    if (known >= memory->fetched_bytes)
        memory->is_fetched = sparse_grow(memory->is_fetched, &memory->fetched_bytes, known + 1);
    if (stretch.words + *stretch.start > walker->sound_until)
        walker->sound_until = stretch.words + *stretch.start;
    walker->sound_until =
        page_filter_pass(memory->space->filter, walker->sound_until, stretch.words + *stretch.end);
    uint32_t sound = (uint32_t)(walker->sound_until - stretch.words);
    if (sound == *stretch.end && memory->fetched_blocks == known)
        return stretch.end;
    const uint8_t *is_fetched = memory->is_fetched;
    const uint32_t *start = stretch.start;
    while (start < stretch.end && start[1] <= sound &&
           likely(is_fetched[MIN(trace_payload(stretch.words[*start]), known)]))
        start++;
    return start;
}

/* An instruction that updates memory asks for the right to write before it reads. */
static bool needs_to_write(const uint64_t *word, const uint64_t *end)
{
    unsigned site = trace_access_site(*word);
    return site & 1 || (word + 1 < end && trace_access_site(word[1]) == (site | 1) &&
                        trace_payload(word[1]) == trace_payload(*word));
}

static void fetch_block(struct simulation *simulation, struct walker *walker, size_t number)
{
    struct process_memory *memory = walker->memory;
    const struct code_block *block = block_numbered(simulation, number);
    struct page_range pages = pages_of(block->address, block->end - block->address);
    memory->is_fetched[number] = true;
    memory->fetched_blocks++;
    const struct mapping *known = mappings_from(memory->code, pages.first);
    if (known && known->pages.first <= pages.first && pages.end <= known->pages.end)
        return;
    touch_range(simulation, walker, 0, pages, false);
    image_layout_add_code(memory->layout, block);
    mappings_remove(memory->code, pages);
    mappings_add(memory->code, (struct mapping){pages, 0});
}

/* After a call that may have taken the pages of code away. */
static void forget_code(struct process_memory *memory, const struct system_call *call)
{
    bool drops =
        call->class == CALL_MAP || call->class == CALL_UNMAP || call->class == CALL_DISCARD;
    if (!drops || call->flags & CALL_FAILED ||
        !mappings_remove(memory->code, pages_of(call->address, call->bytes)))
        return;
    g_clear_pointer(&memory->is_fetched, g_free);
    memory->fetched_bytes = memory->fetched_blocks = 0;
}

void walker_take_faults(struct simulation *simulation, struct walker *walker, const uint64_t *words,
                        const uint64_t *end)
{
    struct process_memory *memory = walker->memory;
    size_t number = trace_payload(*words++);
    if (number >= simulation->code.blocks->len)
        return;
    if (!memory->is_fetched[number])
        fetch_block(simulation, walker, number);
    const struct code_block *block = block_numbered(simulation, number);
    for (; (words = page_filter_pass(memory->space->filter, words, end)) < end; words++) {
        unsigned index = trace_access_site(*words) >> 1;
        if (index >= block->count || !block->instructions[index]->instruction.is_prefetch)
            touch(simulation, walker, index, trace_payload(*words) >> PAGE_BITS,
                  needs_to_write(words, end));
    }
}

static void tell_call_log(struct simulation *simulation, struct walker *walker, uint64_t cycles)
{
    simulation->engine->methods->resume(walker->engine_thread);
    for (uint32_t part; cycles; cycles -= part) {
        part = (uint32_t)MIN(cycles, UINT32_MAX);
        walker_send_mark(simulation, walker, CALL_MARK_KERNEL | call_mark(MAX_STACK_DEPTH, part));
    }
}

void walker_pay(struct simulation *simulation, struct walker *walker, unsigned first, unsigned end)
{
    const struct context_account *part = walker->part;
    bool has_run = walker->previous != SIZE_MAX || part;
    bool is_counted = walker_is_counted(walker);
    unsigned left = 0;
    uint64_t cycles = 0, uncounted = 0;
    for (unsigned i = 0; i < walker->owed->len; i++) {
        struct kernel_charge charge = g_array_index(walker->owed, struct kernel_charge, i);
        if (charge.instruction >= end) {
            g_array_index(walker->owed, struct kernel_charge, left++) = charge;
        } else if (has_run && is_counted) {
            struct charged_place place = {part ? part->account.block
                                               : block_numbered(simulation, walker->previous),
                                          part ? part->region_set : 0};
            charge.instruction = MIN(charge.instruction - first, place.block->count - 1);
            kernel_charges_add(simulation->kernel_charges, place, &charge);
            walker->simulated->page_faults += charge.fault != FAULT_NONE;
            cycles += charge.cycles;
        } else {
            uncounted += charge.cycles;
        }
    }
    g_array_set_size(walker->owed, left);
    walker->simulated->kernel_cycles += cycles;
    if (cycles + uncounted)
        walker_tell(simulation, walker, NEWS_KERNEL, cycles + uncounted);
    if (cycles && (simulation->calls.listen || simulation->schedule))
        tell_call_log(simulation, walker, cycles);
}

/* The host's scheduling must not matter, so this goes by what the thread did last: having sent a
 * request, it waits for the answer. */
static bool must_wait(struct walker *walker, const struct system_call *call)
{
    if (call->waited || (call->class == CALL_WAIT && !(call->flags & CALL_FAILED)))
        return true;
    bool is_socket = call->file == FILE_SOCKET || call->file == FILE_NETWORK;
    if (!(is_socket || call->file == FILE_PIPE) || call->flags & CALL_FAILED)
        return false;
    uint64_t written = walker->written_stream;
    if (call->class == CALL_WRITE || call->class == CALL_READ)
        walker->written_stream = call->class == CALL_WRITE ? call->file_id + 1 : 0;
    /* A pipe's ends are one file, and a socket's are two. */
    return call->class == CALL_READ && written && (written == call->file_id + 1) == is_socket;
}

static void start_image(struct simulation *simulation, struct walker *walker)
{
    unsigned process = walker->memory->process;
    walker_leave_memory(simulation, walker);
    join(simulation, walker, process, address_space_new(&simulation->kernel->parameters), NULL);
    switch_pages(simulation, walker);
}

/* Each process has caches of its own, so only the first to run a program can find it in memory. */
static void load_file(struct simulation *simulation, struct walker *walker, uint64_t file)
{
    if (file && g_hash_table_add(simulation->programs, GSIZE_TO_POINTER(file)))
        visit_kernel(simulation, walker, (struct kernel_visit){.starts_cold = true}, 0);
}

/* The trace's numbers depend on how threads interleave, and would choose the caches' sets. */
static uint64_t number_file(struct walker *walker, uint64_t file)
{
    if (!walker->files)
        walker->files = g_hash_table_new(NULL, NULL);
    void *number = g_hash_table_lookup(walker->files, GSIZE_TO_POINTER(file));
    if (!number && file) {
        number = GUINT_TO_POINTER(g_hash_table_size(walker->files) + 1);
        g_hash_table_insert(walker->files, GSIZE_TO_POINTER(file), number);
    }
    return GPOINTER_TO_UINT(number);
}

void walker_make_call(struct simulation *simulation, struct walker *walker,
                      const struct system_call *traced)
{
    walker_tell_call(simulation, walker, &walker->memory->feed, traced);
    if (call_is_of_turns(traced) || traced->class == CALL_LINK)
        return;
    if (traced->class == CALL_START) {
        start_image(simulation, walker);
        return;
    }
    struct system_call numbered = *traced, *call = &numbered;
    call->file_id = call->class == CALL_CLOSE ? 0 : number_file(walker, traced->file_id);
    struct process_memory *memory = walker->memory;
    struct page_work work = address_space_follow(memory->space, call);
    forget_code(memory, call);
    image_layout_follow(memory->layout, call);
    if (call->flags & CALL_BY_LOADER) {
        load_file(simulation, walker, traced->file_id);
        return;
    }
    if (call->class == CALL_REMAP && !remap_moves(call))
        call->offset = call->address;
    if (call_fills_buffer(call) || call_drains_buffer(call))
        touch_range(simulation, walker, LAST_INSTRUCTION,
                    pages_of(call->address, MIN(call->bytes, UINT32_MAX)), call_fills_buffer(call));
    const struct cpu_parameters *cpu = &simulation->kernel->parameters;
    double price = price_of_call(cpu, call, &work, must_wait(walker, call));
    if (!simulation->has_one_core)
        price += price_of_waking(cpu, call, walker->ties.was_woken);
    walker->ties.was_woken = false;
    bool moves_bytes = system_call_moves_bytes(call);
    struct kernel_charge charge = {
        .instruction = LAST_INSTRUCTION,
        .number = call->number,
        .file = moves_bytes ? call->file : FILE_NONE,
        .count = 1,
        .bytes = moves_bytes ? call->bytes : 0,
        .cycles = visit_kernel(simulation, walker, footprint_of_call(cpu, call, &work), price),
        .waited = call->waited};
    g_array_append_val(walker->owed, charge);
    walker_pay(simulation, walker, 0, UINT_MAX);
}

/* Every price is a sum of parameters, each times an amount. `takt calibrate` relies on that, to
 * solve for them. */
#include "sim/kernel/prices.h"

#include <math.h>

enum {
    KIB = 1024,
    PAGE_BYTES = 4096,
    SPLICE_BYTES = 16 * PAGE_BYTES, /* a transfer goes through a pipe, so much at a time */
    /* Each request for random bytes first derives a key, from one block of ChaCha20. */
    RANDOM_KEY_BYTES = 64,
};

static double pages_in(uint64_t bytes)
{
    return (double)bytes / PAGE_BYTES;
}

static uint64_t pages_for(uint64_t bytes)
{
    return bytes / PAGE_BYTES + (bytes % PAGE_BYTES != 0);
}

static double price_of_work(const struct cpu_parameters *cpu, const struct page_work *work)
{
    return (double)(work->cleared - work->recycled) * cpu->page_clear_cycles +
           (double)work->recycled * cpu->page_recycle_cycles +
           (double)work->copied * cpu->page_copy_cycles +
           (double)work->freed * cpu->page_free_cycles +
           (double)work->huge_cleared * cpu->huge_clear_cycles +
           (double)work->huge_freed * cpu->huge_free_cycles +
           (double)work->file_mapped * cpu->file_map_cycles +
           (double)work->file_unmapped * cpu->file_unmap_cycles +
           (double)work->entries * cpu->page_entry_cycles +
           (double)work->mappings * cpu->mapping_cycles;
}

static double price_of_copy(const struct cpu_parameters *cpu, uint64_t bytes)
{
    return (double)bytes / KIB * cpu->copy_kib_cycles;
}

static double price_of_dropping(const struct cpu_parameters *cpu, uint64_t file_bytes)
{
    return (double)pages_for(file_bytes) * cpu->page_free_cycles;
}

static double price_of_random(const struct cpu_parameters *cpu, uint64_t bytes)
{
    return ((double)bytes + RANDOM_KEY_BYTES) / KIB * cpu->random_kib_cycles;
}

/* The page cache allocates several pages at once, so a large write pays less for each. */
static double price_of_file_write(const struct cpu_parameters *cpu, const struct system_call *call)
{
    uint64_t grown = call->count < call->bytes ? call->count : call->bytes;
    uint64_t in_last_page = (call->offset + call->bytes - grown) % PAGE_BYTES;
    uint64_t room = in_last_page ? PAGE_BYTES - in_last_page : 0;
    uint64_t new_pages = grown > room ? pages_for(grown - room) : 0;
    return cpu->file_write_cycles + pages_in(call->bytes - grown) * cpu->file_overwrite_cycles +
           (new_pages ? cpu->file_extend_cycles : 0) + (double)new_pages * cpu->file_page_cycles;
}

static double price_of_send(const struct cpu_parameters *cpu, const struct system_call *call)
{
    return call->flags & CALL_DATAGRAM ? cpu->udp_send_cycles : cpu->tcp_send_cycles;
}

/* Without the copy. A buffer is charged to the write that fills it. */
static double price_of_io(const struct cpu_parameters *cpu, const struct system_call *call)
{
    bool writes = call->class != CALL_READ;
    double buffers = writes ? pages_in(call->bytes) : 0;
    switch ((enum file_kind)call->file) {
    case FILE_REGULAR:
        return writes ? price_of_file_write(cpu, call) : cpu->file_read_cycles;
    case FILE_PIPE:
        return cpu->pipe_io_cycles + buffers * cpu->pipe_page_cycles;
    case FILE_SOCKET:
        return cpu->unix_io_cycles + buffers * cpu->socket_page_cycles;
    case FILE_NETWORK:
        return (writes ? price_of_send(cpu, call) : cpu->network_receive_cycles) +
               buffers * cpu->socket_page_cycles;
    case FILE_TERMINAL:
        return cpu->terminal_io_cycles;
    case FILE_RANDOM:
        return cpu->device_io_cycles + price_of_random(cpu, call->bytes);
    case FILE_VIRTUAL:
        return call->bytes ? cpu->virtual_file_cycles : cpu->device_io_cycles;
    default:
        return cpu->device_io_cycles;
    }
}

/* It lends its pages to a pipe or a socket, and copies them only into a file. */
static double price_of_transfer(const struct cpu_parameters *cpu, const struct system_call *call)
{
    if (!call->bytes)
        return cpu->file_read_cycles;
    struct system_call part = *call;
    part.bytes = call->bytes < SPLICE_BYTES ? call->bytes : SPLICE_BYTES;
    double parts = (double)call->bytes / (double)part.bytes;
    part.count = call->count >= call->bytes ? part.bytes : (uint64_t)((double)call->count / parts);
    if (call->file == FILE_REGULAR)
        return parts *
               (cpu->file_read_cycles + price_of_io(cpu, &part) + price_of_copy(cpu, part.bytes));
    part.bytes = 0;
    return parts * (cpu->file_read_cycles + price_of_io(cpu, &part));
}

static double price_of_moving(const struct cpu_parameters *cpu, const struct system_call *call)
{
    if (call->flags & CALL_FAILED)
        return cpu->device_io_cycles;
    if (call->class == CALL_TRANSFER)
        return price_of_transfer(cpu, call);
    /* /dev/null never looks at the buffer. */
    bool copies = call->class == CALL_READ || call->file != FILE_DEVICE;
    return price_of_io(cpu, call) + (copies ? price_of_copy(cpu, call->bytes) : 0);
}

static double price_of_path(const struct cpu_parameters *cpu, const struct system_call *call)
{
    double walk = (double)call->count * cpu->path_component_cycles;
    double dropped = price_of_dropping(cpu, call->bytes);
    if (call->flags & CALL_FAILED)
        return walk +
               (call->class == CALL_OPEN ? cpu->failed_open_cycles : cpu->failed_lookup_cycles);
    switch (call->class) {
    case CALL_OPEN:
        return walk + cpu->open_cycles + (call->bytes ? cpu->truncate_cycles + dropped : 0);
    case CALL_CREATE:
        return walk + cpu->create_cycles + (call->file == FILE_DIRECTORY ? cpu->mkdir_cycles : 0);
    case CALL_REMOVE:
        return walk + cpu->remove_cycles + dropped;
    case CALL_CHANGE:
        return walk + cpu->attribute_cycles;
    case CALL_EXEC:
        return walk + cpu->exec_cycles;
    default:
        return walk + cpu->lookup_cycles;
    }
}

static double price_of_mapping(const struct cpu_parameters *cpu, const struct system_call *call,
                               const struct page_work *work)
{
    if (call->flags & CALL_FAILED)
        return 0;
    bool drops = work->freed || work->huge_freed || work->file_unmapped || work->entries;
    double flush = drops ? cpu->tlb_flush_cycles : 0;
    switch (call->class) {
    case CALL_MAP:
        return flush + cpu->map_cycles;
    case CALL_UNMAP:
        return flush + cpu->unmap_cycles;
    case CALL_REMAP:
        return flush + cpu->map_cycles + (call->address != call->offset ? cpu->unmap_cycles : 0);
    case CALL_PROTECT:
        return flush + cpu->split_cycles;
    case CALL_BREAK:
        return drops ? flush + cpu->split_cycles + cpu->unmap_cycles : cpu->map_cycles;
    default:
        return flush;
    }
}

/* What the call's class adds to entry and exit. */
static double price_of_service(const struct cpu_parameters *cpu, const struct system_call *call,
                               const struct page_work *work)
{
    switch ((enum call_class)call->class) {
    case CALL_DESCRIPTOR:
    case CALL_WAIT:
    case CALL_WAKE:
        return cpu->descriptor_cycles;
    case CALL_CLOSE:
        return cpu->descriptor_cycles + price_of_dropping(cpu, call->bytes);
    case CALL_READ:
    case CALL_WRITE:
    case CALL_TRANSFER:
        return price_of_moving(cpu, call);
    case CALL_LIST:
        return cpu->list_cycles + (double)call->count * cpu->list_entry_cycles;
    case CALL_LOOKUP:
    case CALL_OPEN:
    case CALL_CREATE:
    case CALL_REMOVE:
    case CALL_CHANGE:
    case CALL_EXEC:
        return price_of_path(cpu, call);
    case CALL_NEW_DESCRIPTOR:
        return call->file == FILE_EVENT ? cpu->open_cycles : cpu->new_descriptor_cycles;
    case CALL_CONNECT:
        return call->file == FILE_NETWORK && !(call->flags & (CALL_DATAGRAM | CALL_FAILED))
                   ? cpu->connect_cycles
                   : cpu->open_cycles;
    case CALL_POLL:
        return cpu->descriptor_cycles + (double)call->count * cpu->poll_cycles;
    case CALL_SIGNAL:
        return cpu->signal_cycles;
    case CALL_RANDOM:
        return price_of_random(cpu, call->bytes);
    case CALL_MAP:
    case CALL_UNMAP:
    case CALL_REMAP:
    case CALL_PROTECT:
    case CALL_DISCARD:
    case CALL_POPULATE:
    case CALL_ADVISE:
    case CALL_BREAK:
        return price_of_mapping(cpu, call, work);
    case CALL_FORK:
        return cpu->vfork_cycles + cpu->fork_cycles;
    case CALL_VFORK:
        return cpu->vfork_cycles;
    case CALL_THREAD:
        return cpu->thread_cycles;
    case CALL_EXIT:
        return cpu->exit_cycles;
    case CALL_TRIVIAL:
    case CALL_CLOCK:
    case CALL_EXIT_THREAD:
    case CALL_START:
    case CALL_POST:
    case CALL_AWAIT:
    case CALL_BLOCK:
    case CALL_SPIN:
    case CALL_LINK:
    case CALL_CLASS_COUNT:
        break;
    }
    return 0;
}

double price_of_call(const struct cpu_parameters *cpu, const struct system_call *call,
                     const struct page_work *work, bool blocks)
{
    if (call->class == CALL_CLOCK)
        return cpu->vdso_cycles;
    /* The exec that made the image has paid for these. */
    if (call->class >= CALL_START || call->flags & CALL_BY_LOADER)
        return 0;
    double waiting = call->waited ? cpu->sleep_cycles : blocks ? cpu->context_switch_cycles : 0;
    return cpu->syscall_cycles + price_of_service(cpu, call, work) + price_of_work(cpu, work) +
           waiting;
}

/* Both parameters are of whole calls, and a call's price has that of one on a single core. */
double price_of_waking(const struct cpu_parameters *cpu, const struct system_call *call,
                       bool was_woken)
{
    double plain = cpu->syscall_cycles + cpu->descriptor_cycles;
    double interrupt = fmax(cpu->wake_cycles - plain, 0);
    if (call->flags & CALL_FAILED)
        return 0;
    if (call->class == CALL_WAKE)
        return (double)call->count * interrupt;
    if (call->class == CALL_THREAD || call->class == CALL_EXIT_THREAD)
        return interrupt;
    bool has_idled = call->class == CALL_WAIT && was_woken && !call->waited;
    return has_idled ? fmax(cpu->idle_cycles - plain - cpu->context_switch_cycles, 0) : 0;
}

double wake_delay(const struct cpu_parameters *cpu)
{
    return fmax(cpu->wake_latency - fmax(cpu->idle_cycles, cpu->context_switch_cycles), 0);
}

double price_of_fault(const struct cpu_parameters *cpu, enum fault_kind kind,
                      const struct page_work *work)
{
    if (kind == FAULT_NONE)
        return 0;
    return cpu->fault_cycles + (kind == FAULT_DIRTY ? cpu->dirty_fault_cycles : 0) +
           price_of_work(cpu, work);
}

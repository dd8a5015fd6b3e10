/* Whatever is mapped and is not in the table of regions is the runtime's own. To the program's
 * calls it looks unmapped. */
#include "trace/runtime/memory.h"

#include "trace/agent/hermetic.h"
#include "trace/runtime/kernel.h"
#include "trace/runtime/layout.h"
#include "trace/runtime/limits.h"
#include "trace/runtime/memory_locks.h"
#include "trace/runtime/random_page.h"
#include "trace/runtime/refusal.h"
#include "trace/runtime/regions.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>

#define HUGE_PAGE_BYTES (UINT64_C(2) << 20)
#define LEAST_SHADOW_BYTES (UINT64_C(64) << 30)

enum {
    ACCESS_BITS = PROT_READ | PROT_WRITE | PROT_EXEC,
    ADVICE_DONTNEED_LOCKED = 24,
};

static uint64_t heap_start, heap_end;
static bool is_all_writable;

enum code_access memory_code_access(uint64_t address)
{
    const struct region *region = regions_at(address);
    if (!region || !(region->protection & PROT_EXEC))
        return CODE_ABSENT;
    return region->protection & PROT_WRITE || region->is_shared || is_all_writable ? CODE_MUTABLE
                                                                                   : CODE_FIXED;
}

void memory_expect_any_write(void)
{
    if (!is_all_writable)
        translator_forget(0, LAYOUT_END);
    is_all_writable = true;
}

bool memory_is_mapped(uint64_t address)
{
    return regions_at(address) != NULL;
}

bool memory_lift_guard(uint64_t address)
{
    return random_page_lift(address);
}

/* The translator reads code, which protection keys would otherwise forbid. */
static uint64_t real_protection(uint64_t protection)
{
    return protection & PROT_EXEC ? protection | PROT_READ : protection;
}

static bool is_sound_range(uint64_t address, uint64_t bytes)
{
    return address % PAGE_BYTES == 0 && address <= LAYOUT_END && bytes <= LAYOUT_END - address;
}

/* How far the program's memory reaches from `start` without a gap. */
static uint64_t mapped_until(uint64_t start, uint64_t end)
{
    struct region part;
    while (regions_first(start, end, &part) && part.start == start)
        start = part.end;
    return start;
}

static void forget_code(uint64_t start, uint64_t end)
{
    FOR_EACH_REGION (part, start, end)
        if (part.may_hold_code)
            translator_forget(part.start, part.end - part.start);
}

static void note_unmapped(uint64_t start, uint64_t end)
{
    forget_code(start, end);
    regions_remove(start, end);
}

static void note_mapped(struct region region)
{
    forget_code(region.start, region.end);
    region.may_hold_code = region.protection & PROT_EXEC;
    regions_put(region);
    memory_locks_note_mapped(region.start, region.end);
}

static int64_t reserve(uint64_t address, const void *bytes)
{
    return KERNEL_CALL(SYS_mmap, address, *(const uint64_t *)bytes, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1);
}

/* Moves `start` to the next gap between regions, and gives its size, or 0 if there is none. */
static uint64_t next_gap(uint64_t *start, uint64_t end)
{
    struct region part;
    *start = mapped_until(*start, end);
    return (regions_first(*start, end, &part) ? part.start : end) - *start;
}

static void release_gaps(uint64_t start, uint64_t end)
{
    for (uint64_t bytes; (bytes = next_gap(&start, end)); start += bytes)
        KERNEL_CALL(SYS_munmap, start, bytes);
}

/* Before a call that replaces whatever is in the range: makes sure that none of it is takt's. */
static int64_t claim_gaps(uint64_t start, uint64_t end)
{
    for (uint64_t at = start, bytes; (bytes = next_gap(&at, end)); at += bytes) {
        int64_t result = reserve(at, &bytes);
        if (result == -EEXIST)
            refuse("maps memory at %#" PRIx64 "-%#" PRIx64 ", where takt has its own", start, end);
        if (result < 0) {
            release_gaps(start, at);
            return result;
        }
    }
    return 0;
}

/* Makes a call that puts a mapping in the range. */
static int64_t call_over(uint64_t start, uint64_t bytes, int64_t number, const uint64_t call[6])
{
    if (!is_sound_range(start, bytes))
        return start % PAGE_BYTES ? -EINVAL : -ENOMEM;
    int64_t result = claim_gaps(start, start + bytes);
    if (result == 0 && (result = kernel_call(number, call)) < 0)
        release_gaps(start, start + bytes);
    return result;
}

static int64_t map_if_free(uint64_t address, const void *context)
{
    const uint64_t *call = context;
    return KERNEL_CALL(SYS_mmap, address, call[1], call[2], call[3] | MAP_FIXED_NOREPLACE, call[4],
                       call[5]);
}

/* Linux aligns what transparent huge pages could fill. QEMU does not. */
static uint64_t alignment_for(uint64_t bytes)
{
    return layout.is_qemus || bytes % HUGE_PAGE_BYTES ? PAGE_BYTES : HUGE_PAGE_BYTES;
}

static uint64_t page_bytes_for(int flags)
{
    unsigned shift = (unsigned)flags >> MAP_HUGE_SHIFT & MAP_HUGE_MASK;
    if (!(flags & MAP_HUGETLB))
        return PAGE_BYTES;
    return shift ? UINT64_C(1) << shift : HUGE_PAGE_BYTES;
}

static int64_t map_anywhere(const uint64_t call[6], uint64_t bytes, uint64_t page)
{
    int64_t result = layout_place(
        &(struct placement){call[0], bytes, page > PAGE_BYTES ? page : alignment_for(bytes),
                            call[3] & MAP_32BIT, map_if_free, call});
    /* Some files, such as io_uring's, insist on choosing. MAP_SHARED_VALIDATE refuses the flag. */
    if ((result == -EINVAL || result == -EOPNOTSUPP) && (result = kernel_call(SYS_mmap, call)) >= 0)
        hermetic_leak(LEAK_ADDRESSES);
    return result;
}

static bool covers(uint64_t start, uint64_t bytes, uint64_t address)
{
    return address - start < bytes;
}

/* For one that the program's file did not show. It would end the program, or wipe it out. */
static void refuse_sanitizer(uint64_t start, uint64_t bytes, int protection, int flags, int file)
{
    if (protection & PROT_EXEC && !(flags & MAP_ANONYMOUS) && layout_needs_is_sanitizer(file))
        refuse("loads a sanitizer's runtime that neither its own file nor LD_PRELOAD names");
    if (flags & MAP_FIXED && bytes >= LEAST_SHADOW_BYTES &&
        (covers(start, bytes, layout.program) || covers(start, bytes, layout.stack_top - 1)))
        refuse("maps %" PRIu64 " GiB over its own image or stack, as a sanitizer does that its "
               "file does not show",
               bytes >> 30);
}

int64_t memory_map(uint64_t address, uint64_t bytes, int protection, int flags, int file,
                   uint64_t offset)
{
    const uint64_t call[6] = {address,         bytes,          real_protection(protection),
                              (unsigned)flags, (uint64_t)file, offset};
    if (!bytes || bytes > LAYOUT_END)
        return kernel_call(SYS_mmap, call); /* for its error */
    uint64_t page = page_bytes_for(flags);
    bytes = (bytes + page - 1) & -page;
    if (!limits_allow(flags & MAP_FIXED ? address : 0, bytes, protection, flags & MAP_SHARED))
        return -ENOMEM;
    int64_t result = flags & MAP_FIXED_NOREPLACE ? kernel_call(SYS_mmap, call)
                     : flags & MAP_FIXED         ? call_over(address, bytes, SYS_mmap, call)
                                                 : map_anywhere(call, bytes, page);
    if (result >= 0 && layout.is_qemus)
        refuse_sanitizer(result, bytes, protection, flags, file);
    if (result >= 0)
        note_mapped((struct region){result, result + bytes, protection & ACCESS_BITS,
                                    .is_shared = flags & MAP_SHARED});
    return result;
}

int64_t memory_unmap(uint64_t address, uint64_t bytes)
{
    if (!bytes || !is_sound_range(address, bytes))
        return -EINVAL;
    uint64_t end = page_ceiling(address + bytes);
    FOR_EACH_REGION (part, address, end) {
        part.end = mapped_until(part.start, end);
        int64_t result = KERNEL_CALL(SYS_munmap, part.start, part.end - part.start);
        if (result < 0)
            return result;
        note_unmapped(part.start, part.end);
    }
    return 0;
}

/* QEMU moves a mapping whenever it may. Under Linux, one that grows runs out of room about each
 * time that it doubles. Here it would always have room, and its moves would cost nothing. */
static bool must_move(uint64_t old_bytes, uint64_t bytes, uint64_t flags)
{
    return flags & MREMAP_MAYMOVE && old_bytes &&
           (layout.is_qemus || __builtin_clzll(bytes) < __builtin_clzll(old_bytes));
}

static int64_t move(uint64_t from, uint64_t old_bytes, uint64_t bytes, uint64_t flags, uint64_t to)
{
    if (flags & MREMAP_FIXED)
        return call_over(to, bytes, SYS_mremap,
                         (const uint64_t[6]){from, old_bytes, bytes, flags, to});
    if (!(flags & MREMAP_DONTUNMAP) && !must_move(old_bytes, bytes, flags)) {
        int64_t result = KERNEL_CALL(SYS_mremap, from, old_bytes, bytes);
        if (result != -ENOMEM || !(flags & MREMAP_MAYMOVE))
            return result;
    }
    int64_t room = layout_place(&(struct placement){
        .bytes = bytes, .alignment = alignment_for(bytes), .map = reserve, .context = &bytes});
    if (room < 0)
        return room;
    int64_t result = KERNEL_CALL(SYS_mremap, from, old_bytes, bytes, flags | MREMAP_FIXED, room);
    if (result < 0)
        KERNEL_CALL(SYS_munmap, room, bytes);
    return result;
}

static int64_t remap(uint64_t from, uint64_t old_bytes, uint64_t bytes, uint64_t flags, uint64_t to)
{
    old_bytes = page_ceiling(old_bytes);
    bytes = page_ceiling(bytes);
    if (!bytes || bytes > LAYOUT_END || !is_sound_range(from, old_bytes) ||
        flags & ~(uint64_t)(MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP))
        return -EINVAL;
    if (!memory_is_mapped(from))
        return -EFAULT;
    bool can_move = regions_at(from)->end >= from + old_bytes;
    if (bytes <= old_bytes && !(flags & ~(uint64_t)MREMAP_MAYMOVE) &&
        !(can_move && must_move(old_bytes, bytes, flags))) {
        int64_t result = bytes < old_bytes ? memory_unmap(from + bytes, old_bytes - bytes) : 0;
        return result < 0 ? result : (int64_t)from;
    }
    if (mapped_until(from, from + old_bytes) < from + old_bytes)
        return -EFAULT;
    struct region region = *regions_at(from);
    if (bytes > old_bytes &&
        !limits_allow(0, bytes - old_bytes, region.protection, region.is_shared))
        return -ENOMEM;
    int64_t result = move(from, old_bytes, bytes, flags, to);
    if (result < 0)
        return result;
    if (flags & MREMAP_DONTUNMAP)
        forget_code(from, from + old_bytes);
    else
        note_unmapped(from, from + old_bytes);
    region.start = result;
    region.end = result + bytes;
    if (region.attachment)
        region.attachment += result - from;
    note_mapped(region);
    return result;
}

static int64_t protect(int64_t number, uint64_t start, uint64_t bytes, uint64_t protection,
                       uint64_t key)
{
    if (!is_sound_range(start, bytes))
        return start % PAGE_BYTES ? -EINVAL : -ENOMEM;
    uint64_t end = page_ceiling(start + bytes), reached = mapped_until(start, end);
    /* glibc makes its stack executable in this way, and here that is mapped whole. */
    if (protection & PROT_GROWSDOWN && reached > start) {
        start = regions_at(start)->start;
        protection &= ~(uint64_t)PROT_GROWSDOWN;
    }
    if (reached > start &&
        !limits_allow(start, reached - start, (int)protection, regions_at(start)->is_shared))
        return -ENOMEM;
    int64_t result = KERNEL_CALL(number, start, reached - start, real_protection(protection), key);
    if (result < 0)
        return result;
    FOR_EACH_REGION (part, start, reached) {
        if (part.protection == (protection & ACCESS_BITS))
            continue;
        if (part.may_hold_code)
            translator_suspend(part.start, part.end - part.start);
        part.protection = protection & ACCESS_BITS;
        part.may_hold_code |= (protection & PROT_EXEC) != 0;
        regions_put(part);
    }
    return reached < end ? -ENOMEM : 0;
}

static int64_t advise(uint64_t start, uint64_t bytes, int advice)
{
    if (!is_sound_range(start, bytes))
        return start % PAGE_BYTES || start + bytes < start ? -EINVAL : -ENOMEM;
    if (!bytes)
        return KERNEL_CALL(SYS_madvise, start, 0, advice);
    uint64_t end = page_ceiling(start + bytes);
    FOR_EACH_REGION (part, start, end) {
        int64_t result = KERNEL_CALL(SYS_madvise, part.start, part.end - part.start, advice);
        if (result < 0)
            return result;
        if (advice == MADV_DONTNEED || advice == ADVICE_DONTNEED_LOCKED || advice == MADV_FREE ||
            advice == MADV_REMOVE)
            forget_code(part.start, part.end);
        if (advice == MADV_DONTFORK || advice == MADV_DOFORK) {
            part.is_unforked = advice == MADV_DONTFORK;
            regions_put(part);
        }
    }
    return mapped_until(start, end) < end ? -ENOMEM : 0;
}

static void after_fork_in_child(void)
{
    memory_locks_after_fork_in_child();
    FOR_EACH_REGION (part, 0, LAYOUT_END)
        if (part.is_unforked)
            note_unmapped(part.start, part.end);
}

bool memory_prepare(void)
{
    return pthread_atfork(NULL, NULL, after_fork_in_child) == 0;
}

void memory_start_heap(uint64_t address)
{
    heap_start = heap_end = address;
}

bool memory_is_heap(uint64_t start, uint64_t end)
{
    return start < heap_end && end > heap_start;
}

static int64_t set_break(uint64_t wanted)
{
    if (wanted < heap_start || wanted > LAYOUT_END)
        return (int64_t)heap_end;
    uint64_t old = page_ceiling(heap_end), new = page_ceiling(wanted);
    int64_t result = 0;
    if (new > old)
        result = memory_map(old, new - old, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    else if (new < old)
        result = memory_unmap(new, old - new);
    if (result >= 0)
        heap_end = wanted;
    return (int64_t)heap_end;
}

static int64_t attach(int segment, uint64_t address, int flags)
{
    struct shmid_ds status;
    if (shmctl(segment, IPC_STAT, &status) != 0)
        return -errno;
    uint64_t bytes = page_ceiling(status.shm_segsz);
    if (!limits_allow(0, bytes, PROT_READ, true))
        return -ENOMEM;
    int64_t result;
    if (address) {
        const uint64_t call[6] = {segment, address, flags};
        result = flags & SHM_REMAP ? call_over(page_floor(address), bytes, SYS_shmat, call)
                                   : kernel_call(SYS_shmat, call);
    } else {
        int64_t room = layout_place(&(struct placement){
            .bytes = bytes, .alignment = alignment_for(bytes), .map = reserve, .context = &bytes});
        if (room < 0)
            return room;
        result = KERNEL_CALL(SYS_shmat, segment, room, flags | SHM_REMAP);
        if (result < 0)
            KERNEL_CALL(SYS_munmap, room, bytes);
    }
    uint8_t protection =
        PROT_READ | (flags & SHM_RDONLY ? 0 : PROT_WRITE) | (flags & SHM_EXEC ? PROT_EXEC : 0);
    if (result >= 0)
        note_mapped((struct region){result, result + bytes, protection, .is_shared = true,
                                    .attachment = result});
    return result;
}

static int64_t detach(uint64_t address)
{
    int64_t result = -EINVAL;
    FOR_EACH_REGION (part, address, LAYOUT_END) {
        if (!address || part.attachment != address)
            continue;
        if (result < 0 && (result = KERNEL_CALL(SYS_shmdt, address)) < 0)
            break;
        note_unmapped(part.start, part.end);
    }
    return result;
}

bool memory_call(int64_t number, const uint64_t arguments[6], int64_t *result)
{
    const uint64_t *a = arguments;
    switch (number) {
    case SYS_mmap:
        *result = memory_map(a[0], a[1], (int)a[2], (int)a[3], (int)a[4], a[5]);
        return true;
    case SYS_munmap:
        *result = memory_unmap(a[0], a[1]);
        return true;
    case SYS_mremap:
        *result = remap(a[0], a[1], a[2], a[3], a[4]);
        return true;
    case SYS_mprotect:
    case SYS_pkey_mprotect:
        *result = protect(number, a[0], a[1], a[2], a[3]);
        return true;
    case SYS_madvise:
        *result = advise(a[0], a[1], (int)a[2]);
        return true;
    case SYS_brk:
        *result = set_break(a[0]);
        return true;
    case SYS_shmat:
        *result = attach((int)a[0], a[1], (int)a[2]);
        return true;
    case SYS_shmdt:
        *result = detach(a[0]);
        return true;
    default:
        return memory_locks_call(number, arguments, result);
    }
}

#include "trace/runtime/random_page.h"

#include "trace/agent/calls.h"
#include "trace/agent/hermetic.h"
#include "trace/agent/host.h"
#include "trace/runtime/kernel.h"
#include "trace/runtime/layout.h"

#include <limits.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>

static enum {
    UNGUARDED,
    LENT_TO_GLIBC,
    GUARDED
} state;

static bool is_starting; /* until the first robust list is set */

static void enter(unsigned next)
{
    state = next;
    KERNEL_CALL(SYS_mprotect, LAYOUT_RANDOM_PAGE, PAGE_BYTES,
                state == GUARDED ? PROT_NONE : PROT_READ | PROT_WRITE);
}

uint64_t random_page_fill(uint64_t on_stack)
{
    uint32_t words[RANDOM_BYTES / sizeof(uint32_t)];
    memcpy(words, as_pointer(getauxval(AT_RANDOM)), sizeof words);
    for (size_t i = 0; host.settings.has_origin && i < sizeof words / sizeof *words; i++)
        words[i] = (uint32_t)hermetic_emulator_random();
    if (host.settings.is_hermetic) {
        memcpy(as_pointer(on_stack), words, sizeof words);
        return on_stack;
    }
    void *page = mmap(as_pointer(LAYOUT_RANDOM_PAGE), PAGE_BYTES, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    if (page == MAP_FAILED)
        return 0;
    memcpy(page, words, sizeof words);
    calls_note_own_page(LAYOUT_RANDOM_PAGE, PAGE_BYTES);
    is_starting = true;
    enter(GUARDED);
    return LAYOUT_RANDOM_PAGE;
}

bool random_page_lift(uint64_t address)
{
    if (state != GUARDED || page_floor(address) != LAYOUT_RANDOM_PAGE)
        return false;
    hermetic_leak(LEAK_AUXILIARY_RANDOM);
    enter(UNGUARDED);
    return true;
}

/* glibc reads the bytes for its canary and its pointer guard just after it has set up its first
 * thread, and makes another call before any of the program's own code runs. */
void random_page_enter_syscall(int64_t number)
{
    if (is_starting && number == SYS_set_robust_list) {
        is_starting = false;
        enter(LENT_TO_GLIBC);
    } else if (state == LENT_TO_GLIBC && number != SYS_rseq) {
        enter(GUARDED);
    }
}

bool random_page_lift_for_syscall(int64_t number, const uint64_t arguments[6])
{
    for (unsigned i = 0; i < 6; i++)
        if (random_page_lift(arguments[i]))
            return true;
    if (number != SYS_writev && number != SYS_pwritev && number != SYS_pwritev2)
        return false;
    struct iovec piece;
    for (uint64_t i = 0; i < arguments[2] && i < IOV_MAX; i++)
        if (copy_from_guest(&piece, arguments[1] + i * sizeof piece, sizeof piece) &&
            random_page_lift((uintptr_t)piece.iov_base))
            return true;
    return false;
}

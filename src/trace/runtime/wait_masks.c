#include "trace/runtime/wait_masks.h"

#include "trace/runtime/kernel.h"

#include <linux/io_uring.h>
#include <sys/syscall.h>

static bool read_word(uint64_t address, uint64_t *word)
{
    return address && copy_from_guest(word, address, sizeof *word);
}

/* From a structure that starts with the mask's address. */
static bool read_indirectly(uint64_t address, uint64_t *mask)
{
    return read_word(address, &address) && read_word(address, mask);
}

bool wait_mask_of(int64_t number, const uint64_t arguments[6], uint64_t *mask)
{
    switch (number) {
    case SYS_rt_sigsuspend:
        return read_word(arguments[0], mask);
    case SYS_ppoll:
        return read_word(arguments[3], mask);
    case SYS_epoll_pwait:
    case SYS_epoll_pwait2:
        return read_word(arguments[4], mask);
    case SYS_pselect6:
    case SYS_io_pgetevents:
        return read_indirectly(arguments[5], mask);
    case SYS_io_uring_enter:
        if (!(arguments[3] & IORING_ENTER_GETEVENTS))
            return false;
        return arguments[3] & IORING_ENTER_EXT_ARG ? read_indirectly(arguments[4], mask)
                                                   : read_word(arguments[4], mask);
    default:
        return false;
    }
}

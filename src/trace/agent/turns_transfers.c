/* SPDX-License-Identifier: MIT */
#include "trace/agent/turns_transfers.h"

#include "trace/agent/host.h"
#include "trace/agent/turns_keeper.h"
#include "trace/agent/turns_wait.h"
#include "trace/calls/guest_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>

/* Not an error of Linux's: the descriptor seems ready and is not, so only the kernel can wait. */
enum {
    UNPOLLABLE = 4095
};

struct transfer {
    int64_t number;
    const uint64_t *arguments;
    int descriptor;
    short event;
    unsigned flags_at; /* the argument that holds a socket call's flags, or 0 */
    struct stat status;
    struct iovec single;
    const struct iovec *pieces; /* NULL for a call that has a message of its own */
    size_t piece_count;
};

/* A hermetic program's stdout and stderr, which takt is draining. */
static struct stat outputs[2];

void transfers_prepare(void)
{
    if (host.settings.is_hermetic && !outputs[0].st_ino) {
        fstat(STDOUT_FILENO, &outputs[0]);
        fstat(host.settings.program_stderr, &outputs[1]);
    }
}

static bool is_output(const struct stat *status)
{
    for (unsigned i = 0; i < 2; i++)
        if (status->st_ino == outputs[i].st_ino && status->st_dev == outputs[i].st_dev)
            return S_ISFIFO(status->st_mode);
    return false;
}

static bool is_ready(int descriptor, short event)
{
    return descriptor < 0 || poll(&(struct pollfd){descriptor, event, 0}, 1, 0) != 0;
}

static int flags_of(const struct transfer *transfer)
{
    return transfer->flags_at ? (int)transfer->arguments[transfer->flags_at] : 0;
}

static bool may_wait(const struct transfer *transfer)
{
    int mode = fcntl(transfer->descriptor, F_GETFL);
    return mode >= 0 && !(mode & (O_NONBLOCK | O_PATH)) &&
           (mode & O_ACCMODE) != (transfer->event == POLLIN ? O_WRONLY : O_RDONLY) &&
           !(flags_of(transfer) & (MSG_DONTWAIT | MSG_ERRQUEUE));
}

static int64_t deadline_of(const struct transfer *transfer)
{
    struct timeval limit = {0};
    if (S_ISSOCK(transfer->status.st_mode))
        getsockopt(transfer->descriptor, SOL_SOCKET,
                   transfer->event == POLLIN ? SO_RCVTIMEO : SO_SNDTIMEO, &limit,
                   &(socklen_t){sizeof limit});
    return limit.tv_sec || limit.tv_usec ? deadline_after(time_read((uintptr_t)&limit, MICROSECOND))
                                         : NEVER;
}

static int64_t await(const struct transfer *transfer, int64_t deadline)
{
    int64_t outcome = wait_for(
        &(struct wait){.deadline = deadline,
                       .restarts = deadline == NEVER,
                       .descriptors = &(struct pollfd){transfer->descriptor, transfer->event, 0},
                       .descriptor_count = 1});
    return outcome == -ETIMEDOUT ? -EAGAIN : outcome;
}

static int64_t call_without_waiting(const struct transfer *transfer)
{
    uint64_t arguments[6];
    memcpy(arguments, transfer->arguments, sizeof arguments);
    arguments[transfer->flags_at] |= MSG_DONTWAIT;
    return call_with_turn(transfer->number, arguments);
}

static int64_t move_without_waiting(int64_t number, int descriptor, const struct iovec *pieces,
                                    size_t count)
{
    return call_with_turn(number, CALL_ARGUMENTS((uint64_t)descriptor, (uintptr_t)pieces, count,
                                                 UINT64_MAX, UINT64_MAX, RWF_NOWAIT));
}

/* Of a descriptor that is not ready. Some calls end at once all the same, mostly with an error. */
static int64_t try_receiving(const struct transfer *transfer)
{
    if (transfer->flags_at)
        return call_without_waiting(transfer);
    if (transfer->pieces) {
        int64_t result = move_without_waiting(SYS_preadv2, transfer->descriptor, transfer->pieces,
                                              transfer->piece_count);
        return result == -EOPNOTSUPP ? -EAGAIN : result;
    }
    int listens = 0;
    getsockopt(transfer->descriptor, SOL_SOCKET, SO_ACCEPTCONN, &listens,
               &(socklen_t){sizeof listens});
    return listens ? -EAGAIN : call_with_turn(transfer->number, transfer->arguments);
}

static bool wants_more_than_there_is(const struct transfer *transfer)
{
    int queued = 0;
    return flags_of(transfer) & MSG_WAITALL && may_wait(transfer) &&
           (transfer->number != SYS_recvfrom || ioctl(transfer->descriptor, FIONREAD, &queued) ||
            (uint64_t)queued < transfer->arguments[2]);
}

static int64_t await_input(struct transfer *transfer)
{
    int64_t deadline = deadline_of(transfer), outcome = 0;
    while (!outcome && !is_ready(transfer->descriptor, POLLIN))
        outcome = await(transfer, deadline);
    return outcome;
}

static int64_t receive(struct transfer *transfer)
{
    if (!is_ready(transfer->descriptor, POLLIN) && may_wait(transfer) &&
        fstat(transfer->descriptor, &transfer->status) == 0) {
        if (S_ISCHR(transfer->status.st_mode)) /* a terminal has rules of its own */
            return call_outside(transfer->number, transfer->arguments);
        int64_t result = flags_of(transfer) & MSG_WAITALL ? -EAGAIN : try_receiving(transfer);
        if (result != -EAGAIN || flags_of(transfer) & MSG_OOB)
            return result;
        result = await_input(transfer);
        if (result)
            return result;
    }
    return (wants_more_than_there_is(transfer) ? call_outside : call_with_turn)(
        transfer->number, transfer->arguments);
}

static size_t bytes_of(const struct iovec *pieces, size_t count)
{
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += pieces[i].iov_len;
    return bytes;
}

static int64_t try_sending(const struct transfer *transfer, const struct iovec *pieces,
                           size_t count)
{
    uint64_t descriptor = (uint64_t)transfer->descriptor;
    if (S_ISSOCK(transfer->status.st_mode)) {
        struct msghdr message = {.msg_iov = (struct iovec *)pieces, .msg_iovlen = count};
        return call_with_turn(SYS_sendmsg,
                              CALL_ARGUMENTS(descriptor, (uintptr_t)&message,
                                             (uint64_t)(flags_of(transfer) | MSG_DONTWAIT)));
    }
    int64_t result = move_without_waiting(SYS_pwritev2, transfer->descriptor, pieces, count);
    if (result != -EOPNOTSUPP)
        return result;
    /* A pipe that is ready has room for PIPE_BUF bytes. */
    if (!is_ready(transfer->descriptor, POLLOUT))
        return -EAGAIN;
    if (bytes_of(pieces, count) <= PIPE_BUF || !S_ISFIFO(transfer->status.st_mode))
        return call_with_turn(SYS_writev, CALL_ARGUMENTS(descriptor, (uintptr_t)pieces, count));
    while (!pieces->iov_len)
        pieces++;
    return call_with_turn(SYS_write, CALL_ARGUMENTS(descriptor, (uintptr_t)pieces->iov_base,
                                                    MIN(pieces->iov_len, PIPE_BUF)));
}

static int64_t try_sending_from(const struct transfer *transfer, size_t done)
{
    if (!done)
        return transfer->flags_at ? call_without_waiting(transfer)
                                  : try_sending(transfer, transfer->pieces, transfer->piece_count);
    const struct iovec *piece = transfer->pieces;
    for (; done >= piece->iov_len; piece++)
        done -= piece->iov_len;
    return try_sending(transfer,
                       &(struct iovec){(char *)piece->iov_base + done, piece->iov_len - done}, 1);
}

static int64_t send_in_parts(const struct transfer *transfer)
{
    size_t done = 0, total = bytes_of(transfer->pieces, transfer->piece_count);
    int64_t deadline = 0;
    for (;;) {
        int64_t result = try_sending_from(transfer, done);
        if (result == -EAGAIN && !done && is_ready(transfer->descriptor, POLLOUT))
            result = try_sending_from(transfer, done); /* the outside may have just made room */
        if (result == -EAGAIN && !done && is_ready(transfer->descriptor, POLLOUT))
            return -UNPOLLABLE;
        done += (size_t)MAX(result, 0);
        if (result == -EAGAIN) {
            deadline = deadline ? deadline : deadline_of(transfer);
            result = await(transfer, deadline);
        } else if (result == 0 || done >= total) {
            return done ? (int64_t)done : result;
        }
        if (result < 0)
            return done ? (int64_t)done : result;
    }
}

static bool find_pieces(struct transfer *transfer)
{
    const struct msghdr *message = host_pointer(transfer->arguments[1]);
    if (transfer->number == SYS_sendmsg && guest_has((const char *)message, sizeof *message)) {
        transfer->pieces = message->msg_iov;
        transfer->piece_count = message->msg_iovlen;
    }
    return transfer->pieces && transfer->piece_count <= IOV_MAX &&
           (transfer->pieces == &transfer->single ||
            guest_has((const char *)transfer->pieces,
                      transfer->piece_count * sizeof *transfer->pieces));
}

static int64_t transmit(struct transfer *transfer)
{
    const struct stat *status = &transfer->status;
    if (fstat(transfer->descriptor, &transfer->status) != 0 || S_ISREG(status->st_mode) ||
        S_ISBLK(status->st_mode) || !may_wait(transfer))
        return call_with_turn(transfer->number, transfer->arguments);
    if (is_output(status))
        return call_patiently(transfer->number, transfer->arguments);
    if (S_ISCHR(status->st_mode) || flags_of(transfer) & MSG_FASTOPEN || !find_pieces(transfer))
        return (is_ready(transfer->descriptor, POLLOUT) ? call_with_turn : call_outside)(
            transfer->number, transfer->arguments);
    int64_t result = send_in_parts(transfer);
    return result == -UNPOLLABLE ? call_outside(transfer->number, transfer->arguments) : result;
}

static int64_t copy_between(int from, int to, int64_t number, const uint64_t arguments[6])
{
    bool waits = (!is_ready(from, POLLIN) && !(fcntl(from, F_GETFL) & O_NONBLOCK)) ||
                 (!is_ready(to, POLLOUT) && !(fcntl(to, F_GETFL) & O_NONBLOCK));
    return (waits ? call_outside : call_with_turn)(number, arguments);
}

static bool describe(struct transfer *transfer)
{
    int64_t number = transfer->number;
    const uint64_t *a = transfer->arguments;
    bool sends = number == SYS_write || number == SYS_writev || number == SYS_sendto ||
                 number == SYS_sendmsg || number == SYS_sendmmsg;
    transfer->event = sends ? POLLOUT : POLLIN;
    switch (number) {
    case SYS_recvfrom:
    case SYS_sendto:
        transfer->flags_at = 3;
        /* fall through */
    case SYS_read:
    case SYS_write:
        transfer->single = (struct iovec){host_pointer(a[1]), a[2]};
        transfer->pieces = &transfer->single;
        transfer->piece_count = 1;
        return true;
    case SYS_readv:
    case SYS_writev:
        transfer->pieces = host_pointer(a[1]);
        transfer->piece_count = a[2];
        return true;
    case SYS_recvmsg:
    case SYS_sendmsg:
        transfer->flags_at = 2;
        return true;
    case SYS_sendmmsg:
        transfer->flags_at = 3;
        return true;
    default:
        return number == SYS_accept || number == SYS_accept4;
    }
}

bool transfers_call(int64_t number, const uint64_t a[6], int64_t *result)
{
    struct transfer transfer = {.number = number, .arguments = a, .descriptor = (int)a[0]};
    if (number == SYS_sendfile)
        *result = copy_between((int)a[1], (int)a[0], number, a);
    else if (number == SYS_splice || number == SYS_tee)
        *result = copy_between((int)a[0], (int)a[number == SYS_tee ? 1 : 2], number, a);
    else if (describe(&transfer))
        *result = transfer.event == POLLIN ? receive(&transfer) : transmit(&transfer);
    else
        return false;
    if (*result > 0) {
        scheduler_lock();
        wait_check_descriptors(CAUSE_CALLER);
        scheduler_unlock();
    }
    return true;
}

#include "trace/live/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

/* The first three are the standard streams'. A pipe that is closed says that the run is over. */
enum {
    STOP = STDERR_FILENO + 1,
    PIPE_COUNT,
    READ_END = 0,
    WRITE_END = 1,
    CHUNK_BYTES = 1 << 16,
};

struct relay {
    int pipes[PIPE_COUNT][2]; /* -1 where closed or unused */
    int targets[STOP];
    int failure;
    pthread_t thread;
};

static void close_end(int *end)
{
    if (*end >= 0)
        close(*end);
    *end = -1;
}

/* Returns 0 or an errno. */
static int write_all(int target, const char *bytes, size_t size)
{
    while (size > 0) {
        ssize_t written = write(target, bytes, size);
        if (written >= 0) {
            bytes += written;
            size -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = target, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

/* Takes no more than is there now, so a writer that outlives the run cannot hold takt up. */
static void copy_waiting(struct relay *relay, int stream)
{
    int *source = &relay->pipes[stream][READ_END];
    int waiting = 0;
    if (*source < 0 || ioctl(*source, FIONREAD, &waiting) != 0)
        return;
    char chunk[CHUNK_BYTES];
    for (ssize_t size; waiting > 0; waiting -= (int)size) {
        size = read(*source, chunk, sizeof chunk);
        int failure = size > 0 ? write_all(relay->targets[stream], chunk, (size_t)size) : EIO;
        if (!failure)
            continue;
        /* The program's next write fails too. */
        close_end(source);
        if (failure != EPIPE)
            relay->failure = failure;
        return;
    }
}

static void *copy_until_stopped(void *context)
{
    struct relay *relay = context;
    for (bool is_last = false; !is_last;) {
        struct pollfd ends[] = {{.fd = relay->pipes[STOP][READ_END], .events = POLLIN},
                                {.fd = relay->pipes[STDOUT_FILENO][READ_END], .events = POLLIN},
                                {.fd = relay->pipes[STDERR_FILENO][READ_END], .events = POLLIN}};
        poll(ends, G_N_ELEMENTS(ends), -1);
        is_last = ends[0].revents != 0;
        copy_waiting(relay, STDOUT_FILENO);
        copy_waiting(relay, STDERR_FILENO);
    }
    return NULL;
}

/* Its ends keep clear of the numbers of standard streams that are closed. */
static bool open_pipe(int ends[2])
{
    int low[2];
    if (pipe2(low, O_CLOEXEC) != 0)
        return false;
    for (int end = READ_END; end <= WRITE_END; end++) {
        ends[end] = fcntl(low[end], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(low[end]);
    }
    return ends[READ_END] >= 0 && ends[WRITE_END] >= 0;
}

static bool replace_input(struct relay *relay, int *input)
{
    struct stat status;
    bool is_null =
        fstat(*input, &status) == 0 && S_ISCHR(status.st_mode) && status.st_rdev == makedev(1, 3);
    if (!is_null && !isatty(*input))
        return true;
    if (!open_pipe(relay->pipes[STDIN_FILENO]))
        return false;
    close_end(&relay->pipes[STDIN_FILENO][WRITE_END]);
    *input = relay->pipes[STDIN_FILENO][READ_END];
    return true;
}

static bool is_same_file(int one, int other)
{
    struct stat a, b;
    return fstat(one, &a) == 0 && fstat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static bool replace_outputs(struct relay *relay, int streams[3])
{
    /* One pipe keeps the order of what goes to one place. */
    bool is_shared = is_same_file(streams[STDOUT_FILENO], streams[STDERR_FILENO]);
    for (int stream = STDOUT_FILENO; stream <= (is_shared ? STDOUT_FILENO : STDERR_FILENO);
         stream++) {
        if (fcntl(streams[stream], F_GETFD) < 0)
            continue;
        if (!open_pipe(relay->pipes[stream]))
            return false;
        relay->targets[stream] = streams[stream];
        streams[stream] = relay->pipes[stream][WRITE_END];
    }
    if (!is_shared)
        return true;
    /* The plugin closes the descriptor from which it takes stderr. */
    int *copy = &relay->pipes[STDERR_FILENO][WRITE_END];
    streams[STDERR_FILENO] = *copy =
        fcntl(streams[STDOUT_FILENO], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return *copy >= 0;
}

/* With all signals blocked, so that a reader who has left gives it EPIPE. */
static bool start_thread(struct relay *relay)
{
    sigset_t all, former;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &former);
    int failure = pthread_create(&relay->thread, NULL, copy_until_stopped, relay);
    pthread_sigmask(SIG_SETMASK, &former, NULL);
    errno = failure;
    return !failure;
}

static void relay_free(struct relay *relay)
{
    for (int i = 0; i < PIPE_COUNT; i++) {
        close_end(&relay->pipes[i][READ_END]);
        close_end(&relay->pipes[i][WRITE_END]);
    }
    g_free(relay);
}

struct relay *relay_start(int streams[3], struct error *error)
{
    struct relay *relay = g_new0(struct relay, 1);
    memset(relay->pipes, -1, sizeof relay->pipes);
    if (replace_input(relay, &streams[STDIN_FILENO]) && replace_outputs(relay, streams) &&
        open_pipe(relay->pipes[STOP]) && start_thread(relay))
        return relay;
    error_set(error, "cannot make pipes for the program's streams: %s", strerror(errno));
    relay_free(relay);
    return NULL;
}

int relay_finish(struct relay *relay)
{
    close_end(&relay->pipes[STOP][WRITE_END]);
    pthread_join(relay->thread, NULL);
    int failure = relay->failure;
    relay_free(relay);
    return failure;
}

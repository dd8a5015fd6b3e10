#include "cli/progress.h"

#include "views/render/units.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define TO_COLUMN "\033[%dG"
#define ERASE_REST "\033[K"

enum {
    WIDTH = 40,
    DEFAULT_COLUMNS = 80,
};

struct progress {
    const uint64_t *instructions;
    pthread_t thread;
    GAsyncQueue *stop;
};

/* Where the text starts; 0 if there is no room for it, takt is in the background, or the program
 * has taken over the screen. */
static int free_column(void)
{
    struct winsize size;
    struct termios modes;
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || tcgetattr(STDERR_FILENO, &modes) != 0 ||
        !(modes.c_lflag & ICANON) || (foreground > 0 && foreground != getpgrp()))
        return 0;
    return MAX((size.ws_col ? size.ws_col : DEFAULT_COLUMNS) - WIDTH, 0);
}

static void *show_each_second(void *context)
{
    const struct progress *progress = context;
    uint64_t before = 0;
    int64_t then = g_get_monotonic_time();
    int column = 0;
    while (!g_async_queue_timeout_pop(progress->stop, G_USEC_PER_SEC)) {
        uint64_t count = __atomic_load_n(progress->instructions, __ATOMIC_RELAXED);
        int64_t now = g_get_monotonic_time();
        double rate = (double)(count - before) * G_USEC_PER_SEC / (double)(now - then);
        /* A program that runs nothing may be waiting for the user, who is typing on that line. */
        if (count > before && (column = free_column())) {
            g_autofree char *text =
                g_strdup_printf("takt: %s instructions, %s/s", units_count(count).text,
                                units_count((uint64_t)rate).text);
            fprintf(stderr, SAVE_CURSOR TO_COLUMN "%*s" RESTORE_CURSOR, column, WIDTH, text);
        }
        before = count;
        then = now;
    }
    if (column && free_column())
        fprintf(stderr, SAVE_CURSOR TO_COLUMN ERASE_REST RESTORE_CURSOR, column);
    return NULL;
}

static void *start(const uint64_t *instructions)
{
    if (!isatty(STDERR_FILENO) || g_strcmp0(g_getenv("TERM"), "dumb") == 0)
        return NULL;
    struct progress *progress = g_new(struct progress, 1);
    *progress = (struct progress){.instructions = instructions, .stop = g_async_queue_new()};
    /* Signals are for the thread that follows the program. */
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    if (pthread_create(&progress->thread, NULL, show_each_second, progress) != 0) {
        g_async_queue_unref(progress->stop);
        g_clear_pointer(&progress, g_free);
    }
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return progress;
}

static void stop(void *state)
{
    struct progress *progress = state;
    g_async_queue_push(progress->stop, progress);
    pthread_join(progress->thread, NULL);
    g_async_queue_unref(progress->stop);
    g_free(progress);
}

const struct progress_view terminal_progress = {start, stop};

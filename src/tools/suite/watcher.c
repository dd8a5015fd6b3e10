#include "tools/suite/watcher.h"

#include "trace/live/segment.h"

struct watcher {
    struct watch *watch;
    struct journal *journal;
    GThread *thread;
    _Atomic bool is_stopping;
};

/* The program could write over the slot, so nothing in it is trusted. */
static void answer(struct watcher *watcher, struct watch_slot *slot)
{
    g_autofree char *path = g_strndup(slot->path, sizeof slot->path - 1);
    uint32_t event = slot->event;
    if (event < WATCH_EVENTS)
        journal_note(watcher->journal, event, path);
    atomic_store(&slot->state, SLOT_FREE);
    futex_wake(&slot->state);
}

static void *serve(void *context)
{
    struct watcher *watcher = context;
    struct watch *watch = watcher->watch;
    for (;;) {
        uint32_t posts = atomic_load(&watch->posts);
        if (watcher->is_stopping)
            return NULL;
        for (struct watch_slot *slot = watch->slots; slot < watch->slots + WATCH_SLOTS; slot++)
            if (atomic_load(&slot->state) > SLOT_FILLING)
                answer(watcher, slot);
        futex_sleep_while(&watch->posts, posts);
    }
}

struct watcher *watcher_start(struct journal *journal, struct error *error)
{
    int segment;
    struct watch *watch = segment_new(sizeof *watch, &segment, error);
    if (!watch)
        return NULL;
    g_autofree char *id = g_strdup_printf("%d", segment);
    g_setenv(WATCH_VARIABLE, id, true);
    struct watcher *watcher = g_new0(struct watcher, 1);
    watcher->watch = watch;
    watcher->journal = journal;
    watcher->thread = g_thread_new("watcher", serve, watcher);
    return watcher;
}

static const char *find_gap(const struct watch *watch)
{
    static const char *const reasons[GAP_KINDS] = {
        [GAP_ARCHITECTURE] = "takt does not know this architecture's system calls",
        [GAP_PATH] = "it used a path that takt could not follow",
        [GAP_SOCKET] = "it opened a socket that has no path",
        [GAP_ESCAPE] = "it changed its root or its mounts, or opened files without a path",
    };
    if (!watch->plugins || watch->native_execs)
        return "it ran a program that takt could not trace";
    uint32_t gap = watch->gap;
    return reasons[gap < GAP_KINDS ? gap : GAP_PATH];
}

const char *watcher_stop(struct watcher *watcher)
{
    watcher->is_stopping = true;
    atomic_fetch_add(&watcher->watch->posts, 1);
    futex_wake(&watcher->watch->posts);
    g_thread_join(watcher->thread);
    g_unsetenv(WATCH_VARIABLE);
    const char *gap = find_gap(watcher->watch);
    segment_free(watcher->watch);
    g_free(watcher);
    return gap;
}

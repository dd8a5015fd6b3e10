/* Data on its way through pipes and sockets, as steps of the schedule. */
#include "sim/driver/walker.h"

/* Linux's defaults: see pipe(7), and wmem_default and the most of tcp_wmem in its sysctls. */
enum {
    PIPE_CAPACITY = 64 << 10,
    SOCKET_CAPACITY = 208 << 10,
    NETWORK_CAPACITY = 4 << 20,
};

struct stream {
    uint32_t bytes;  /* the schedule's stream */
    uint32_t closes; /* of a pipe: a count of those by processes that had written to it */
};

struct streams {
    GHashTable *by_file;
    GHashTable *unpaired[2]; /* for each end: a link's key, to a queue of its streams */
};

static void free_queue(void *queue)
{
    g_queue_free(queue);
}

static struct streams *streams_of(struct simulation *simulation)
{
    if (!simulation->streams) {
        struct streams streams = {g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                  {g_hash_table_new_full(NULL, NULL, NULL, free_queue),
                                   g_hash_table_new_full(NULL, NULL, NULL, free_queue)}};
        simulation->streams = g_memdup2(&streams, sizeof streams);
    }
    return simulation->streams;
}

void streams_free(struct streams *streams)
{
    if (!streams)
        return;
    g_hash_table_unref(streams->by_file);
    g_hash_table_unref(streams->unpaired[0]);
    g_hash_table_unref(streams->unpaired[1]);
    g_free(streams);
}

static struct stream *stream_of(struct simulation *simulation, const struct system_call *call)
{
    struct schedule *schedule = simulation->schedule;
    GHashTable *by_file = streams_of(simulation)->by_file;
    struct stream *stream = g_hash_table_lookup(by_file, GSIZE_TO_POINTER(call->file_id));
    if (stream)
        return stream;
    stream = g_new(struct stream, 1);
    stream->bytes = schedule_add_stream(schedule, call->file == FILE_PIPE     ? PIPE_CAPACITY
                                                  : call->file == FILE_SOCKET ? SOCKET_CAPACITY
                                                                              : NETWORK_CAPACITY);
    stream->closes = schedule_add_count(schedule);
    /* Until its other end is known, a socket leads out of the run. */
    if (call->file != FILE_PIPE)
        schedule_cross_streams(schedule, stream->bytes, schedule_add_stream(schedule, 0));
    g_hash_table_insert(by_file, GSIZE_TO_POINTER(call->file_id), stream);
    return stream;
}

void walker_link_socket(struct simulation *simulation, const struct system_call *link)
{
    struct stream *stream = stream_of(simulation, link);
    GHashTable **unpaired = simulation->streams->unpaired;
    bool is_server = link->count != 0;
    void *key = GSIZE_TO_POINTER(link->offset);
    GQueue *others = g_hash_table_lookup(unpaired[!is_server], key);
    if (others) {
        const struct stream *other = g_queue_pop_head(others);
        schedule_cross_streams(simulation->schedule, stream->bytes, other->bytes);
        if (g_queue_is_empty(others))
            g_hash_table_remove(unpaired[!is_server], key);
        return;
    }
    if (!g_hash_table_contains(unpaired[is_server], key))
        g_hash_table_insert(unpaired[is_server], key, g_queue_new());
    g_queue_push_tail(g_hash_table_lookup(unpaired[is_server], key), stream);
}

static void close_pipe(struct simulation *simulation, struct walker *walker, uint32_t closes)
{
    walker_add_step(simulation, walker,
                    (struct step){.kind = STEP_ADVANCE, .count = closes, .amount = 1});
}

void walker_use_stream(struct simulation *simulation, struct walker *walker,
                       const struct system_call *call)
{
    if (call->file < FILE_PIPE || call->file > FILE_NETWORK || !call->file_id ||
        call->flags & CALL_FAILED)
        return;
    struct traced_process *process = walker->ties.process;
    const struct stream *stream = stream_of(simulation, call);
    struct step step = {
        .wakes = walker_is_counted(walker), .count = stream->bytes, .amount = call->bytes};
    void *closes = GUINT_TO_POINTER(stream->closes);
    if (!process->written_pipes)
        process->written_pipes = g_hash_table_new(NULL, NULL);
    if (call->class == CALL_CLOSE) {
        if (g_hash_table_remove(process->written_pipes, closes))
            close_pipe(simulation, walker, stream->closes);
        return;
    }
    if (call->class != CALL_READ) {
        step.kind = STEP_WRITE;
        if (call->file == FILE_PIPE)
            g_hash_table_add(process->written_pipes, closes);
    } else if (call->bytes) {
        step.kind = STEP_READ;
    } else {
        step = (struct step){STEP_AWAIT, step.wakes, stream->closes, STEP_ALL, 0};
    }
    walker_add_step(simulation, walker, step);
}

void walker_close_pipes(struct simulation *simulation, struct walker *walker)
{
    g_autoptr(GHashTable) written = g_steal_pointer(&walker->ties.process->written_pipes);
    g_autoptr(GList) counts = written ? g_hash_table_get_keys(written) : NULL;
    for (const GList *link = counts; link; link = link->next)
        close_pipe(simulation, walker, GPOINTER_TO_UINT(link->data));
}

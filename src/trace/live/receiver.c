#include "trace/live/receiver.h"

#include "trace/format/id_map.h"
#include "trace/live/image.h"
#include "trace/live/segment.h"

struct receiver {
    const struct trace_sink *sink;
    struct control_settings settings;
    const struct launcher *launcher;
    struct result_locator locator;
    struct exec_planner planner;
    struct doorbell *doorbell;
    struct id_map *id_map;
    void *pulse;
    uint32_t rings_seen;
    struct block_numbers *numbers;
    struct file_numbers *files;
    struct process_image *first; /* outlives its end, as it tells whether the tracer started */
    GPtrArray *images;           /* those that have not ended, oldest first */
    struct process_tree *process_tree;
    uint32_t leaks;
    struct shortfalls shortfalls;
    bool damaged;
};

static struct process_image *add_image(struct receiver *receiver,
                                       const struct process_image *parent, struct error *error)
{
    if (receiver->images->len >= RECEIVER_MAX_LIVE_PROCESSES) {
        error_set(error, "the program runs more than %d processes at once, which is takt's limit",
                  RECEIVER_MAX_LIVE_PROCESSES);
        return NULL;
    }
    struct process_image *image =
        image_new(receiver->settings, receiver->sink, receiver->numbers, parent, error);
    if (!image)
        return NULL;
    image->locator = receiver->locator;
    image->files = receiver->files;
    g_ptr_array_add(receiver->images, image);
    return image;
}

struct receiver *receiver_new(struct control_settings settings, const struct trace_sink *sink,
                              struct process_tree *process_tree, struct error *error)
{
    struct receiver *receiver = g_new0(struct receiver, 1);
    receiver->sink = sink;
    receiver->process_tree = process_tree;
    receiver->images = g_ptr_array_new();
    receiver->numbers = block_numbers_new(sink);
    receiver->files = file_numbers_new();
    settings.version = CONTROL_VERSION;
    receiver->doorbell = segment_new(sizeof(struct doorbell), &settings.doorbell, error);
    receiver->pulse = receiver->doorbell ? segment_new(1, &settings.pulse, error) : NULL;
    bool has_segments = receiver->pulse != NULL;
    if (has_segments && settings.is_hermetic) {
        receiver->id_map = segment_new(sizeof(struct id_map), &settings.id_map, error);
        has_segments = receiver->id_map != NULL;
    }
    receiver->settings = settings;
    receiver->first = has_segments ? add_image(receiver, NULL, error) : NULL;
    if (receiver->first)
        return receiver;
    receiver_free(receiver);
    return NULL;
}

void receiver_free(struct receiver *receiver)
{
    if (receiver->first)
        image_free(receiver->first);
    segment_free(receiver->doorbell);
    segment_free(receiver->pulse);
    segment_free(receiver->id_map);
    block_numbers_free(receiver->numbers);
    file_numbers_free(receiver->files);
    g_ptr_array_unref(receiver->images);
    g_free(receiver);
}

void receiver_set_launcher(struct receiver *receiver, const struct launcher *launcher)
{
    receiver->launcher = launcher;
}

void receiver_set_locator(struct receiver *receiver, struct result_locator locator)
{
    receiver->locator = receiver->first->locator = locator;
}

void receiver_follow_execs(struct receiver *receiver, struct exec_planner planner,
                           const char *first_path)
{
    receiver->planner = planner;
    receiver->first->path = g_strdup(first_path);
}

struct control *receiver_control(const struct receiver *receiver)
{
    return receiver->first->control;
}

int receiver_control_segment(const struct receiver *receiver)
{
    return receiver->first->control_segment;
}

struct doorbell *receiver_doorbell(const struct receiver *receiver)
{
    return receiver->doorbell;
}

static bool grant_ring(struct receiver *receiver, struct process_image *image, int *segment,
                       struct error *error)
{
    unsigned live = 0;
    for (unsigned i = 0; i < receiver->images->len; i++)
        live += ((const struct process_image *)receiver->images->pdata[i])->threads->len;
    if (live >= RECEIVER_MAX_LIVE_THREADS)
        return error_set(error,
                         "the program runs more than %d threads at once, which is takt's limit",
                         RECEIVER_MAX_LIVE_THREADS);
    receiver->process_tree->added_threads += image->has_run;
    if (receiver->process_tree->added_threads + receiver->process_tree->processes->len >
        RECEIVER_MAX_THREADS)
        return error_set(error, "the program started more than %d threads, which is takt's limit",
                         RECEIVER_MAX_THREADS);
    return image_add_thread(image, segment, error);
}

static bool grant_child(struct receiver *receiver, struct process_image *parent, int *segment,
                        struct error *error)
{
    image_drain(parent, false); /* the child starts with all of the parent's code and calls */
    block_numbers_share(receiver->numbers);
    struct process_image *child = add_image(receiver, parent, error);
    if (!child)
        return false;
    child->process = process_tree_fork(receiver->process_tree, parent->process);
    child->path = g_strdup(parent->path);
    child->awaited_from = parent->control->asker;
    image_fork_thread(child, parent, parent->control->asking_ring);
    *segment = child->control_segment;
    return true;
}

static bool grant_successor(struct receiver *receiver, struct process_image *image, int *segment,
                            struct error *error)
{
    if (!receiver->planner.plan || !receiver->launcher)
        return true;
    block_numbers_share(receiver->numbers);
    struct process_image *successor = add_image(receiver, NULL, error);
    if (!successor)
        return false;
    struct exec_plan plan =
        receiver->planner.plan(receiver->planner.context, &image->control->command, image->path,
                               successor->control_segment);
    g_free(image->refusal);
    image->refusal = plan.refusal;
    image->has_successor = plan.path != NULL;
    if (!plan.path) {
        image_free(g_ptr_array_steal_index(receiver->images, receiver->images->len - 1));
        return true;
    }
    process_tree_exec(receiver->process_tree, image->process, plan.arguments);
    successor->process = image->process;
    successor->path = plan.path;
    successor->follows_exec = true;
    successor->awaited_from = image->control->asker;
    *segment = successor->control_segment;
    return true;
}

static bool answer_request(struct receiver *receiver, struct process_image *image,
                           struct error *error)
{
    struct control *control = image->control;
    int segment = -1;
    uint32_t wish = atomic_load(&control->wish);
    bool is_granted = wish == WISH_CHILD       ? grant_child(receiver, image, &segment, error)
                      : wish == WISH_SUCCESSOR ? grant_successor(receiver, image, &segment, error)
                                               : grant_ring(receiver, image, &segment, error);
    if (!is_granted)
        return false;
    atomic_store(&control->answer, segment);
    atomic_store(&control->request, REQUEST_ANSWERED);
    futex_wake(&control->request);
    return true;
}

/* Unknown, too, where the process goes on in another image. */
static struct ending ending_of(const struct process_image *image,
                               const struct process_tree *process_tree)
{
    uint32_t told = atomic_load(&image->control->ending), kind = told & ~WIRE_ENDING_NUMBER;
    int number = (int)(told & WIRE_ENDING_NUMBER);
    if (kind == WIRE_ENDING_EXIT)
        return (struct ending){ENDING_EXIT, number};
    if (kind == WIRE_ENDING_SIGNAL && number > 0 && number <= MAX_SIGNAL)
        return (struct ending){ENDING_SIGNAL, number};
    bool may_go_on = image->has_successor || image->control->unreturned_execs ||
                     (image->follows_exec && !image->has_run);
    if (told == WIRE_ENDING_NONE && !may_go_on && !process_tree->was_killed)
        return (struct ending){ENDING_SIGNAL, SIGKILL};
    return (struct ending){ENDING_UNKNOWN, 0};
}

static void end_image(struct receiver *receiver, unsigned index)
{
    struct process_image *image = g_ptr_array_steal_index(receiver->images, index);
    image_drain(image, true);
    receiver->damaged |= image->damaged;
    receiver->leaks |= image->control->leaks;
    const _Atomic uint32_t *missing = image->control->shortfalls.missing_calls;
    for (unsigned i = 0; i < MAX_MISSING_CALLS && missing[i]; i++)
        shortfalls_add_call(&receiver->shortfalls, missing[i]);
    receiver->process_tree->unplaced_faults += image->control->unplaced_faults;
    if (image->control->unreturned_execs && !image->has_successor)
        process_tree_lose(receiver->process_tree,
                          image->refusal ? image->refusal
                                         : "its file has no path that the tracer could open");
    struct ending *ending = &tree_process(receiver->process_tree, image->process)->ending;
    if (ending->kind == ENDING_UNKNOWN)
        *ending = ending_of(image, receiver->process_tree);
    if (image->follows_exec && !image->has_run &&
        (ending->kind != ENDING_SIGNAL || ending_is_crash(*ending))) {
        const char *title = receiver->launcher->title;
        g_autofree char *reason =
            ending->kind == ENDING_UNKNOWN
                ? g_strdup_printf("%s was killed as it started, or %s did not start it",
                                  image->path, title)
                : g_strdup_printf("%s did not start %s", title, image->path);
        process_tree_lose(receiver->process_tree, reason);
    }
    if (image != receiver->first)
        image_free(image);
}

/* The image that an exec replaced may have ended since the poll passed it. All of its trace comes
 * before any of its successor's. */
static bool follows_ended_image(const struct receiver *receiver, unsigned index)
{
    const struct process_image *image = receiver->images->pdata[index];
    for (unsigned i = 0; i < index; i++) {
        const struct process_image *earlier = receiver->images->pdata[i];
        if (earlier->process == image->process && image_has_ended(earlier))
            return true;
    }
    return false;
}

bool receiver_poll(struct receiver *receiver, struct error *error)
{
    receiver->rings_seen = atomic_load(&receiver->doorbell->rings);
    for (unsigned i = 0; i < receiver->images->len;) {
        struct process_image *image = receiver->images->pdata[i];
        bool has_ended = image_has_ended(image);
        if (receiver->launcher && !receiver->launcher->check_process(
                                      receiver->doorbell, image->control, image->path, error))
            return false;
        if (has_ended) {
            end_image(receiver, i);
            continue;
        }
        bool is_asking = atomic_load(&image->control->request) == REQUEST_ASKED;
        if (is_asking && image->follows_exec && !image->has_run &&
            follows_ended_image(receiver, i)) {
            i = 0;
            continue;
        }
        if (is_asking && !answer_request(receiver, image, error))
            return false;
        image_drain(image, false);
        i++;
    }
    return true;
}

void receiver_wait(struct receiver *receiver)
{
    struct doorbell *doorbell = receiver->doorbell;
    atomic_store(&doorbell->host_sleeps, 1);
    futex_sleep_while(&doorbell->rings, receiver->rings_seen);
    atomic_store(&doorbell->host_sleeps, 0);
}

bool receiver_is_idle(const struct receiver *receiver)
{
    return receiver->images->len == 0;
}

void receiver_finish(struct receiver *receiver)
{
    while (receiver->images->len)
        end_image(receiver, 0);
}

uint32_t receiver_leaks(const struct receiver *receiver)
{
    return receiver->leaks;
}

const struct shortfalls *receiver_shortfalls(const struct receiver *receiver)
{
    return &receiver->shortfalls;
}

bool receiver_is_damaged(const struct receiver *receiver)
{
    return receiver->damaged;
}

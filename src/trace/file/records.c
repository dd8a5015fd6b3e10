#include "trace/file/records.h"

#include "base/texts.h"
#include "trace/format/system_call_limits.h"
#include "trace/live/receiver.h"

#include <inttypes.h>

struct player {
    struct trace_source *source;
    struct feed *feed;
    GPtrArray *objects; /* paths, by number; the first is NULL */
    GPtrArray *threads; /* of struct feed_thread, by number; NULL for the first, and once ended */
    GArray *blocks;     /* of uint64_t: the word for each */
    unsigned running;
    bool wants_system_calls;
};

struct player *player_new(struct trace_source *source, const struct trace_request *request)
{
    struct player player = {.source = source,
                            .feed = feed_new(request->sink, request->decoder),
                            .objects = g_ptr_array_new_with_free_func(g_free),
                            .threads = g_ptr_array_new(),
                            .blocks = g_array_new(false, false, sizeof(uint64_t)),
                            .wants_system_calls = request->wants_system_calls};
    g_ptr_array_add(player.objects, NULL);
    g_ptr_array_add(player.threads, NULL);
    return g_memdup2(&player, sizeof player);
}

void player_free(struct player *player)
{
    for (unsigned i = 0; i < player->threads->len; i++)
        if (player->threads->pdata[i])
            feed_end_thread(player->threads->pdata[i]);
    feed_free(player->feed);
    g_ptr_array_unref(player->objects);
    g_ptr_array_unref(player->threads);
    g_array_unref(player->blocks);
    g_free(player);
}

static struct feed_thread *find_thread(const struct player *player, uint64_t number,
                                       struct error *error)
{
    if (number < player->threads->len && player->threads->pdata[number])
        return player->threads->pdata[number];
    error_set(error, "thread %" PRIu64 " is not running", number);
    return NULL;
}

static bool check_object(const struct player *player, uint32_t number, struct error *error)
{
    return number < player->objects->len || error_set(error, "object %u is not defined", number);
}

static bool play_object(struct player *player, void *data, size_t rest, struct error *error)
{
    const uint32_t *checksum = data;
    const char *path = (const char *)(checksum + 1);
    if (!rest || rest > PATH_MAX + strlen(" (deleted)") || strlen(path) != rest)
        return error_set(error, "an object's path is empty, too long, or holds a zero byte");
    if (player->objects->len > TRACE_FILE_MAX_OBJECTS)
        return error_set(error, "it has more than %d objects, which is takt's limit",
                         TRACE_FILE_MAX_OBJECTS);
    if (*checksum && *checksum != object_checksum(path))
        texts_add(player->source->warnings,
                  "%s is missing or has changed since the trace was saved, so its functions and "
                  "lines cannot be trusted",
                  path);
    g_ptr_array_add(player->objects, g_strdup(path));
    return true;
}

static bool play_thread(struct player *player, void *data, size_t rest, struct error *error)
{
    (void)rest;
    const struct thread_record *record = data;
    struct process_tree *process_tree = player->source->process_tree;
    struct feed_thread *parent = NULL;
    if (!check_object(player, record->executable, error) ||
        (record->forked_from && !(parent = find_thread(player, record->forked_from, error))))
        return false;
    bool is_first = player->threads->len == 1;
    if (record->process > (is_first ? 0 : process_tree->processes->len))
        return error_set(error, "process %u starts before process %u", record->process,
                         record->process - 1);
    if (player->running >= RECEIVER_MAX_LIVE_THREADS || player->threads->len > RECEIVER_MAX_THREADS)
        return error_set(error, "it passes takt's limit of %d threads at once, or %d in all",
                         RECEIVER_MAX_LIVE_THREADS, RECEIVER_MAX_THREADS);
    if (record->process == process_tree->processes->len)
        process_tree_fork(process_tree, 0);
    else
        process_tree->added_threads += !is_first;
    struct trace_origin origin = {record->process, player->objects->pdata[record->executable],
                                  parent};
    g_ptr_array_add(player->threads, feed_start_thread(player->feed, origin));
    player->running++;
    return true;
}

static bool play_instruction(struct player *player, void *data, size_t rest, struct error *error)
{
    const struct instruction_record *record = data;
    const struct access_record *accesses = (const void *)(record + 1);
    if (record->access_count > rest / sizeof *accesses)
        return error_set(error, "an instruction is too short for its %u accesses",
                         record->access_count);
    struct fed_instruction instruction = {
        record->address, (const uint8_t *)(accesses + record->access_count),
        rest - record->access_count * sizeof *accesses, accesses, record->access_count};
    struct feed_thread *thread = find_thread(player, record->thread, error);
    return thread && feed_instruction(thread, &instruction, error);
}

static bool play_block(struct player *player, void *data, size_t rest, struct error *error)
{
    const struct block_record *record = data;
    const uint8_t *sizes = (const uint8_t *)(record + 1);
    if (record->count < 1 || record->count > TRACE_MAX_INSTRUCTIONS)
        return error_set(error, "a block has %u instructions, not 1 to %d", record->count,
                         TRACE_MAX_INSTRUCTIONS);
    size_t expected = record->count;
    for (unsigned i = 0; i < MIN(record->count, rest); i++) {
        if (sizes[i] < 1 || sizes[i] > LONGEST_INSTRUCTION)
            return error_set(error, "an instruction has %u bytes, not 1 to %d", sizes[i],
                             LONGEST_INSTRUCTION);
        expected += sizes[i];
    }
    if (expected != rest)
        return error_set(error, "a block's length is not that of its instructions");
    if (!check_object(player, record->object, error) || !feed_check_address(record->address, error))
        return false;
    struct trace_block block = {record->address,
                                player->objects->pdata[record->object],
                                record->object ? record->file_offset : 0,
                                record->count,
                                sizes,
                                sizes + record->count};
    uint64_t word = trace_block_word(feed_define_block(player->feed, &block));
    g_array_append_val(player->blocks, word);
    return true;
}

static bool play_words(struct player *player, void *data, size_t rest, struct error *error)
{
    uint64_t *words = (uint64_t *)data + 1;
    size_t count = rest / sizeof *words;
    struct feed_thread *thread = find_thread(player, *(uint64_t *)data, error);
    if (!thread)
        return false;
    if (rest % sizeof *words)
        return error_set(error, "a record of words ends within one");
    for (uint64_t *word = words; word < words + count; word++) {
        if (trace_access_site(*word) < trace_site(TRACE_MAX_INSTRUCTIONS, false))
            continue;
        uint64_t number = trace_payload(*word);
        if (*word != trace_block_word(number))
            return error_set(error, "the word 0x%" PRIx64 " is no block or access", *word);
        if (number >= player->blocks->len)
            return error_set(error, "block %" PRIu64 " is not defined", number);
        *word = g_array_index(player->blocks, uint64_t, number);
    }
    feed_words(thread, words, count);
    return true;
}

static bool play_fault(struct player *player, void *data, size_t rest, struct error *error)
{
    (void)rest;
    const struct fault_record *record = data;
    struct feed_thread *thread = find_thread(player, record->thread, error);
    if (thread)
        feed_fault(thread, record->address);
    return thread != NULL;
}

static bool play_system_call(struct player *player, void *data, size_t rest, struct error *error)
{
    (void)rest;
    const struct system_call_record *record = data;
    if (!(player->source->capabilities & SOURCE_SYSTEM_CALLS))
        return error_set(error, "a system call needs version 2, and " SYSTEM_CALLS_KEY
                                "=1 among the first properties");
    const char *flaw = system_call_flaw(&record->call);
    if (flaw)
        return error_set(error, "a system call %s", flaw);
    struct feed_thread *thread = find_thread(player, record->thread, error);
    if (thread && player->wants_system_calls)
        feed_system_call(thread, &record->call);
    return thread != NULL;
}

static bool play_thread_end(struct player *player, void *data, size_t rest, struct error *error)
{
    (void)rest;
    uint32_t number = *(uint32_t *)data;
    if (!find_thread(player, number, error))
        return false;
    feed_end_thread(g_steal_pointer(&player->threads->pdata[number]));
    player->running--;
    return true;
}

static bool play_process(struct player *player, void *data, size_t rest, struct error *error)
{
    const struct process_record *record = data;
    struct process_tree *process_tree = player->source->process_tree;
    if (record->process >= process_tree->processes->len)
        return error_set(error, "process %u has not started", record->process);
    if (record->parent && record->parent >= record->process)
        return error_set(error, "process %u is older than its parent", record->process);
    char **command = g_new0(char *, 2);
    command[0] = g_strndup((const char *)(record + 1), rest);
    process_tree_exec(process_tree, record->process, command);
    g_array_index(process_tree->processes, struct tree_process, record->process).parent =
        record->parent;
    return true;
}

bool player_play(struct player *player, const struct record *record, struct error *error)
{
    static const struct {
        bool (*play)(struct player *player, void *data, size_t rest, struct error *error);
        size_t fixed_size;
        bool has_rest;
    } kinds[] = {
        [RECORD_OBJECT] = {play_object, sizeof(uint32_t), true},
        [RECORD_THREAD] = {play_thread, sizeof(struct thread_record), false},
        [RECORD_INSTRUCTION] = {play_instruction, sizeof(struct instruction_record), true},
        [RECORD_BLOCK] = {play_block, sizeof(struct block_record), true},
        [RECORD_WORDS] = {play_words, sizeof(uint64_t), true},
        [RECORD_FAULT] = {play_fault, sizeof(struct fault_record), false},
        [RECORD_THREAD_END] = {play_thread_end, sizeof(uint32_t), false},
        [RECORD_PROCESS] = {play_process, sizeof(struct process_record), true},
        [RECORD_SYSTEM_CALL] = {play_system_call, sizeof(struct system_call_record), false},
    };
    if (record->kind >= G_N_ELEMENTS(kinds) || !kinds[record->kind].play)
        return error_set(error, "there is no record of kind %u", record->kind);
    size_t fixed_size = kinds[record->kind].fixed_size;
    if (record->size < fixed_size || (record->size > fixed_size && !kinds[record->kind].has_rest))
        return error_set(error, "a record of kind %u cannot have %zu bytes", record->kind,
                         record->size);
    return kinds[record->kind].play(player, record->data, record->size - fixed_size, error);
}

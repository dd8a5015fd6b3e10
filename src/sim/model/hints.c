#include "sim/model/hints.h"

#include <glib.h>
#include <string.h>

static void drop_line(struct data_side *data, uint64_t line)
{
    near_cache_drop(&data->l1, line);
    outer_caches_drop(data->outer, line);
}

static void prefetch_outer(struct data_side *data, enum cache_hint hint, uint64_t line,
                           struct access *access)
{
    access->latency = HINTED_OUTER_PREFETCH;
    if (near_cache_find(&data->l1, line))
        return;
    enum level level = hint == HINT_TO_L2 ? outer_caches_fetch(data->outer, line, false)
                                          : outer_caches_fetch_far(data->outer, line);
    if (level <= (hint == HINT_TO_L2 ? LEVEL_L2 : LEVEL_L3))
        return;
    if (!data->outer_prefetches)
        data->outer_prefetches = g_new0(uint64_t, OUTER_PREFETCHES);
    access->flags |= level;
    access->forward = outer_prefetch_number(line);
    data->outer_prefetches[access->forward] = line;
}

void hints_prefetch(struct data_side *data, uint64_t instruction, enum cache_hint hint,
                    uint64_t address, struct access *access)
{
    uint64_t page = address >> PAGE_BITS, line = address >> data->line_bits;
    /* One that would fault is dropped. An empty TLB seems to hold page 0. */
    bool is_present =
        page && (tlb_has(&data->tlb, page) || page_map_is_present(data->outer->pages, page));
    if (!is_present || data->is_perfect)
        return;
    if (hint == HINT_NONE) {
        data_side_touch(data, instruction, address, address + 1, access);
        return;
    }
    access->flags = (uint16_t)data_side_translate(data, page);
    if (hint == HINT_FLUSH)
        drop_line(data, line);
    else if (hint != HINT_CLEAN)
        prefetch_outer(data, hint, line, access);
}

static void close_buffer(struct write_combining *combining, struct combining_buffer *buffer)
{
    combining->count--;
    memmove(buffer, buffer + 1,
            (size_t)(combining->buffers + combining->count - buffer) * sizeof *buffer);
}

/* Returns the bits of enum hinted for what that sent to memory. */
static unsigned combine(struct data_side *data, struct write_combining *combining, uint64_t line,
                        uint64_t written)
{
    unsigned sent = 0, index = 0;
    while (index < combining->count && combining->buffers[index].line != line)
        index++;
    if (index == combining->count) {
        if (index == combining->capacity) {
            close_buffer(combining, combining->buffers);
            sent = HINTED_SENT_PARTIAL;
        }
        index = combining->count++;
        combining->buffers[index] = (struct combining_buffer){.line = line};
    }
    struct combining_buffer *buffer = &combining->buffers[index];
    /* A load may have brought the line back since the buffer was opened. */
    if (!buffer->written || near_cache_find(&data->l1, line))
        drop_line(data, line);
    buffer->written |= written;
    if (buffer->written != UINT64_MAX)
        return sent;
    close_buffer(combining, buffer);
    return sent | HINTED_SENT_FULL;
}

void hints_stream(struct data_side *data, struct write_combining *combining, uint64_t instruction,
                  uint64_t start, uint64_t end, struct access *access)
{
    unsigned bits = data->line_bits;
    access->flags = (uint16_t)data_side_translate(data, start >> PAGE_BITS);
    access->latency = HINTED_COMBINED;
    /* A stream's next page is looked up early, as for other stores. */
    if (start >> bits != combining->latest_line)
        access->flags |= prefetcher_observe(&data->prefetcher, instruction, start >> bits,
                                            data->outer->page_line_bits);
    combining->latest_line = start >> bits;
    for (uint64_t line = start >> bits; line << bits < end; line++) {
        uint64_t first = line << bits, next = (line + 1) << bits;
        uint64_t before = (MAX(start, first) - first) * 64 >> bits;
        uint64_t after = (next - MIN(end, next)) * 64 >> bits;
        access->latency |=
            combine(data, combining, line, UINT64_MAX << before & UINT64_MAX >> after);
    }
}

void hints_overwrite(struct data_side *data, uint64_t instruction, uint64_t start, uint64_t end,
                     struct access *access)
{
    data_side_touch(data, instruction, start, start + 1, access);
    access->latency = HINTED_WHOLE_LINE;
    uint16_t unused;
    for (uint64_t line = (start >> data->line_bits) + 1; line << data->line_bits < end; line++)
        data_side_touch_line(data, instruction, line, &unused);
}

#include "sim/model/prefetcher.h"

#include "base/hot.h"
#include "sim/model/events.h"

#include <stdlib.h>

enum {
    STREAM_REACH = 4, /* lines that a stream may skip */
};

static struct miss_stream *stream_of(struct prefetcher *prefetcher, uint64_t page)
{
    return &prefetcher->streams[scatter(page) >> (64 - PREFETCH_STREAM_BITS)];
}

static bool is_near(const struct miss_stream *stream, uint64_t line)
{
    return line - stream->line + STREAM_REACH <= UINT64_C(2) * STREAM_REACH;
}

ALWAYS_INLINE bool follows_stream(struct prefetcher *prefetcher, uint64_t line,
                                  unsigned page_line_bits)
{
    struct miss_stream *own = stream_of(prefetcher, line >> page_line_bits);
    const struct miss_stream *stream = own;
    /* A stream carries on from the page before or after. */
    if (!is_near(stream, line))
        stream = stream_of(prefetcher, (line - STREAM_REACH) >> page_line_bits);
    if (!is_near(stream, line))
        stream = stream_of(prefetcher, (line + STREAM_REACH) >> page_line_bits);
    /* A line that misses again was evicted by a conflict, and shows no direction. */
    int direction = is_near(stream, line) ? (line > stream->line) - (line < stream->line) : 0;
    bool follows = direction && direction == stream->direction;
    *own = (struct miss_stream){line, direction};
    return follows;
}

static bool follows_stride(struct prefetcher *prefetcher, uint64_t instruction, uint64_t line,
                           unsigned page_line_bits)
{
    struct stride *stride =
        &prefetcher->strides[scatter(instruction) >> (64 - PREFETCH_STRIDE_BITS)];
    int64_t step = (int64_t)(line - stride->line);
    /* A stride that is no whole number of lines makes steps of two lengths. */
    bool follows =
        step && llabs(step - stride->step) <= 1 && llabs(step) <= 1 << (page_line_bits - 1);
    *stride = (struct stride){line, step};
    return follows;
}

unsigned prefetcher_observe(struct prefetcher *prefetcher, uint64_t instruction, uint64_t line,
                            unsigned page_line_bits)
{
    bool strided = follows_stride(prefetcher, instruction, line, page_line_bits);
    if (follows_stream(prefetcher, line, page_line_bits))
        return ACCESS_STREAMED;
    return strided ? ACCESS_STRIDED : 0;
}

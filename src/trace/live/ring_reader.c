#include "trace/live/ring_reader.h"

#include "trace/format/futex.h"

uint64_t ring_reader_available(struct ring_reader *reader, enum ring_extent extent)
{
    struct ring *ring = reader->ring;
    uint64_t end = atomic_load(&ring->published);
    if (extent != RING_PUBLISHED) {
        uint64_t cursor = atomic_load(&ring->cursor);
        end = cursor - (extent == RING_WRITTEN && cursor != end);
    }
    /* The writer has taken its latest word back. */
    if (extent == RING_WRITTEN && reader->position - end <= 1)
        end = reader->position;
    uint64_t count = end - reader->position;
    if (count > RING_WORDS || atomic_load(&ring->consumed) != reader->position)
        reader->damaged = true;
    if (!reader->damaged)
        return count;
    ring_reader_advance(reader, count);
    return 0;
}

void ring_reader_advance(struct ring_reader *reader, uint64_t count)
{
    struct ring *ring = reader->ring;
    reader->position += count;
    atomic_store(&ring->consumed, reader->position);
    if (atomic_load(&ring->writer_sleeps) &&
        atomic_load(&ring->published) - reader->position <= RING_WAKE_WRITER_WORDS) {
        atomic_store(&ring->writer_sleeps, 0);
        futex_wake(&ring->writer_sleeps);
    }
}

#include "trace/translator/links.h"

#include "trace/translator/draft.h"
#include "trace/translator/exchange.h"
#include "trace/translator/storage.h"

#include <immintrin.h>

enum {
    STUB_BYTES = 16,
    MAX_LINKS = STORAGE_STUB_BYTES / STUB_BYTES,
};

static struct link *links; /* number 0 stands for none */
static size_t count, room;

void links_clear(void)
{
    count = 1;
    for (unsigned i = 0; i < INDIRECT_BUCKETS; i++)
        exchange.buckets[i] = switch_leave_for_indirect;
}

bool links_are_full(void)
{
    return count + 2 > MAX_LINKS;
}

static uint8_t *stub_of(size_t number)
{
    return storage_stubs + number * STUB_BYTES;
}

void links_add(struct link link)
{
    links = storage_grow(links, &room, count + 1, sizeof *links);
    struct emitter stub = {stub_of(count)};
    emit_aim(link.site, stub.at);
    emit_store_constant(&stub, at_variable(&exchange.exit), (uint32_t)count, 4);
    emit_jump(&stub, switch_leave);
    links[count++] = link;
}

const struct link *links_get(int32_t number)
{
    return &links[number];
}

void links_join(struct arrivals *arrivals, int32_t number, const uint8_t *entry)
{
    emit_aim(links[number].site, entry);
    links[number].next = arrivals->links;
    arrivals->links = (uint32_t)number;
}

void links_part(struct arrivals *arrivals)
{
    for (; arrivals->links; arrivals->links = links[arrivals->links].next)
        emit_aim(links[arrivals->links].site, stub_of(arrivals->links));
    if (arrivals->indirect)
        emit_aim(arrivals->indirect, switch_leave_for_indirect);
}

/* crc32 is the one hash that leaves the flags alone. */
__attribute__((target("sse4.2"))) static unsigned bucket_of(uint64_t target)
{
    return _mm_crc32_u32(0, (uint32_t)target) % INDIRECT_BUCKETS;
}

void links_emit_indirect(struct emitter *out)
{
    emit_store(out, at_variable(&exchange.target), RAX, 8);
    emit_constant(out, RCX, 0);
    EMIT(out, 0xf2, 0x0f, 0x38, 0xf1, 0xc8); /* crc32 ecx, eax */
    EMIT(out, 0x0f, 0xb7, 0xc9);             /* movzx ecx, cx */
    emit_lea(out, RAX, at_variable((const void *)exchange.buckets));
    EMIT(out, 0xff, 0x24, 0xc8); /* jmp [rax + 8 * rcx] */
}

/* A bucket is a chain of these, the newest first. */
static uint8_t *emit_comparison(struct emitter *out, uint64_t target)
{
    const uint8_t **bucket = &exchange.buckets[bucket_of(target)], *next = *bucket;
    *bucket = out->at;
    emit_load(out, RAX, at_variable(&exchange.target), 8);
    emit_constant(out, RCX, -target);
    emit_lea(out, RCX, at_sum(RCX, RAX, 0));
    emit_jump_if_rcx_is_zero(out, out->at + 2 + JUMP_BYTES);
    emit_jump(out, next);
    emit_load(out, RAX, at_variable(&exchange.spills[TEMP]), 8);
    return emit_jump(out, switch_leave_for_indirect);
}

void links_join_indirect(struct arrivals *arrivals, uint64_t target, const uint8_t *entry,
                         struct emitter *out)
{
    if (!arrivals->indirect)
        arrivals->indirect = emit_comparison(out, target);
    emit_aim(arrivals->indirect, entry + ENTRY_SPILL_BYTES);
}

#include "trace/translator/links.h"

#include "trace/translator/draft.h"
#include "trace/translator/exchange.h"
#include "trace/translator/storage.h"

#include <immintrin.h>

enum {
    STUB_BYTES = 16,
    MAX_LINKS = STORAGE_STUB_BYTES / STUB_BYTES,
    MAX_NEW_LINKS = 4,      /* a gate's, and a block's two or, if it spins, three */
    DIRECT_GATE_BYTES = 18, /* from its entry to its link's site */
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
    return count + MAX_NEW_LINKS > MAX_LINKS;
}

static uint8_t *stub_of(size_t number)
{
    return storage_stubs + number * STUB_BYTES;
}

static void add(struct link link)
{
    links = storage_grow(links, &room, count + 1, sizeof *links);
    struct emitter stub = {stub_of(count)};
    emit_store_constant(&stub, at_variable(&exchange.exit), (uint32_t)count, 4);
    emit_jump(&stub, switch_leave);
    links[count++] = link;
}

void links_emit_jump(struct emitter *out, struct link link)
{
    link.site = emit_jump(out, stub_of(count));
    add(link);
}

void links_emit_jump_if(struct emitter *out, unsigned condition, struct link link)
{
    link.site = emit_jump_if(out, condition, stub_of(count));
    link.is_conditional = true;
    add(link);
}

const struct link *links_get(int32_t number)
{
    return &links[number];
}

bool links_check_budget(int32_t exit)
{
    return exit == EXIT_INDIRECT || (exit > 0 && links[exit].checks_budget);
}

static void aim(const struct link *link, const uint8_t *target)
{
    struct emitter jump = {link->site - 1};
    if (link->is_conditional)
        emit_aim(link->site, target);
    else if (target == jump.at + JUMP_BYTES)
        EMIT(&jump, 0x0f, 0x1f, 0x44, 0, 0); /* nop */
    else
        emit_jump(&jump, target);
}

void links_join(struct arrivals *arrivals, int32_t number, const uint8_t *entry)
{
    struct link *link = &links[number];
    if (link->is_joined)
        return;
    aim(link, entry);
    link->is_joined = true;
    link->next = (uint32_t)arrivals->joined;
    arrivals->joined = number;
}

void links_part(struct arrivals *arrivals)
{
    for (; arrivals->joined; arrivals->joined = (int32_t)links[arrivals->joined].next) {
        aim(&links[arrivals->joined], stub_of((size_t)arrivals->joined));
        links[arrivals->joined].is_joined = false;
    }
}

/* The cursor's top byte is zero once its count is no longer negative. */
static void emit_leave_if_spent(struct emitter *out, const uint8_t *leaving)
{
    emit_move(out, RCX, CURSOR_HOME);
    EMIT(out, 0x48, 0x0f, 0xc9); /* bswap rcx */
    EMIT(out, 0x0f, 0xb6, 0xc9); /* movzx ecx, cl */
    emit_jump_if_rcx_is_zero(out, leaving);
}

static int32_t emit_direct_gate(struct emitter *out, uint64_t target)
{
    const uint8_t *leaving = out->at;
    emit_store(out, at_variable(&exchange.rcx), TEMP_HOME, 8);
    emit_constant(out, TEMP_HOME, target);
    emit_jump(out, switch_leave_for_indirect);

    emit_move(out, TEMP_HOME, RCX);
    emit_leave_if_spent(out, leaving);
    emit_move(out, RCX, TEMP_HOME);
    links_emit_jump(out, (struct link){.target = target});
    return (int32_t)count - 1;
}

/* crc32 is the one hash that leaves the flags alone. */
__attribute__((target("sse4.2"))) static unsigned bucket_of(uint64_t target)
{
    return _mm_crc32_u32(0, (uint32_t)target) % INDIRECT_BUCKETS;
}

void links_emit_indirect(struct emitter *out)
{
    _Static_assert((int)TEMP_HOME == R10, "crc32 names it");
    struct address bucket = at_sum(NO_GPR, RCX, 3);
    bucket.has_gs = true;
    bucket.displacement =
        (int32_t)(offsetof(struct exchange, buckets) - offsetof(struct exchange, words));
    emit_store(out, at_variable(&exchange.rcx), RCX, 8);
    emit_constant(out, RCX, 0);
    EMIT(out, 0xf2, 0x41, 0x0f, 0x38, 0xf1, 0xca); /* crc32 ecx, r10d */
    EMIT(out, 0x0f, 0xb7, 0xc9);                   /* movzx ecx, cx */
    emit_jump_through(out, bucket);
}

/* A bucket is a chain of these, the newest first. */
static int32_t emit_indirect_gate(struct emitter *out, uint64_t target)
{
    const uint8_t **bucket = &exchange.buckets[bucket_of(target)], *next = *bucket;
    *bucket = out->at;
    emit_constant(out, RCX, -target);
    emit_lea(out, RCX, at_sum(RCX, TEMP_HOME, 0));
    emit_jump_if_rcx_is_zero(out, out->at + 2 + 2 * JUMP_BYTES);
    emit_jump(out, next);
    const uint8_t *leaving = out->at;
    emit_jump(out, switch_leave_for_indirect);

    emit_leave_if_spent(out, leaving);
    emit_load(out, RCX, at_variable(&exchange.rcx), 8);
    links_emit_jump(out, (struct link){.target = target});
    return (int32_t)count - 1;
}

int32_t links_route(struct arrivals *arrivals, int32_t exit, uint64_t target, struct emitter *out)
{
    if (exit == EXIT_INDIRECT) {
        if (!arrivals->from_indirect_gate)
            arrivals->from_indirect_gate = emit_indirect_gate(out, target);
        return arrivals->from_indirect_gate;
    }
    if (!arrivals->from_direct_gate)
        arrivals->from_direct_gate = emit_direct_gate(out, target);
    aim(&links[exit], links[arrivals->from_direct_gate].site - DIRECT_GATE_BYTES);
    return arrivals->from_direct_gate;
}

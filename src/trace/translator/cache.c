#include "trace/translator/cache.h"

#include "base/hot.h"
#include "trace/translator/exchange.h"
#include "trace/translator/generate.h"
#include "trace/translator/links.h"
#include "trace/translator/storage.h"

#include <stdlib.h>
#include <string.h>

enum {
    PAGE_BITS = 12,
    FIRST_SLOT_BITS = 12,
};

#define PAGE_KEY (UINT64_C(1) << 63)

/* For an address, or with PAGE_KEY for a page. A key of 0 is a free slot. */
struct slot {
    uint64_t key;
    uint32_t copy;          /* the latest; of a page, the first in its list. 0 is none */
    uint32_t mapping_epoch; /* of a page */
    struct arrivals arrivals;
};

static struct slot *slots;
static size_t slot_count;
static unsigned slot_bits;

static struct copy *copies; /* in the order of their entries */
static struct mark *marks;
static uint8_t *text; /* each copy's instructions' sizes, and then their bytes */
static size_t copy_count, copy_room, mark_count, mark_room, text_bytes, text_room;
static struct emitter code;

void cache_clear(void)
{
    free(slots);
    slot_bits = FIRST_SLOT_BITS;
    slots = storage_zeroed((size_t)1 << slot_bits, sizeof *slots);
    slot_count = mark_count = text_bytes = 0;
    copy_count = 1;
    code.at = storage_code;
    links_clear();
}

bool cache_make_room(void)
{
    if (code.at + GENERATE_MAX_BYTES <= storage_code + STORAGE_CODE_BYTES && !links_are_full())
        return false;
    cache_clear();
    return true;
}

/* The key's slot, or the free one where it would go. */
static struct slot *probe(uint64_t key)
{
    size_t last = ((size_t)1 << slot_bits) - 1, at = scatter(key) >> (64 - slot_bits);
    while (slots[at].key && slots[at].key != key)
        at = (at + 1) & last;
    return &slots[at];
}

static struct slot *insert(uint64_t key)
{
    size_t room = (size_t)1 << slot_bits;
    if (slot_count >= room / 4 * 3) {
        struct slot *former = slots;
        slots = storage_zeroed((size_t)1 << ++slot_bits, sizeof *slots);
        for (size_t i = 0; i < room; i++)
            if (former[i].key)
                *probe(former[i].key) = former[i];
        free(former);
    }
    struct slot *slot = probe(key);
    slot_count += !slot->key;
    slot->key = key;
    return slot;
}

static uint64_t key_of(uint64_t address)
{
    return address + 1;
}

static struct copy *latest_at(uint64_t address)
{
    uint32_t number = address >> TRACE_ADDRESS_BITS ? 0 : probe(key_of(address))->copy;
    return number ? &copies[number] : NULL;
}

const struct copy *cache_find(uint64_t address)
{
    const struct copy *copy = latest_at(address);
    return copy && copy->is_live ? copy : NULL;
}

static void bring_to_life(struct copy *copy)
{
    struct slot *page = insert(PAGE_KEY | copy->address >> PAGE_BITS);
    copy->is_live = true;
    copy->mapping_epoch = page->mapping_epoch;
    copy->next_in_page = page->copy;
    page->copy = (uint32_t)(copy - copies);
}

const struct copy *cache_revive(uint64_t address, enum code_access (*access_at)(uint64_t))
{
    struct copy *copy = latest_at(address);
    if (!copy || copy->is_mutable ||
        copy->mapping_epoch != probe(PAGE_KEY | address >> PAGE_BITS)->mapping_epoch ||
        access_at(address) != CODE_FIXED || access_at(address + copy->size - 1) != CODE_FIXED ||
        memcmp((const void *)address, text + copy->text + copy->count, copy->size) != 0)
        return NULL;
    bring_to_life(copy);
    return copy;
}

void cache_begin(struct draft *draft)
{
    marks = storage_grow(marks, &mark_room, mark_count + GENERATE_MAX_MARKS, sizeof *marks);
    draft->marks = marks + mark_count;
    draft->out = code;
}

const struct copy *cache_add(const struct draft *draft)
{
    const struct step *first = draft->steps;
    copies = storage_grow(copies, &copy_room, copy_count + 1, sizeof *copies);
    struct copy *copy = &copies[copy_count];
    *copy = (struct copy){.address = first->address,
                          .entry = draft->entry,
                          .marks = (uint32_t)mark_count,
                          .text = (uint32_t)text_bytes,
                          .count = (uint16_t)draft->count,
                          .size = (uint16_t)(step_end(first + draft->count - 1) - first->address),
                          .mark_count = (uint16_t)draft->mark_count,
                          .is_mutable = draft->is_mutable};
    text = storage_grow(text, &text_room, text_bytes + copy->count + copy->size, 1);
    for (unsigned i = 0; i < copy->count; i++)
        text[text_bytes++] = first[i].instruction.length;
    memcpy(text + text_bytes, first->bytes, copy->size);
    text_bytes += copy->size;
    mark_count += draft->mark_count;
    code = draft->out;
    insert(key_of(copy->address))->copy = (uint32_t)copy_count++;
    bring_to_life(copy);
    return copy;
}

int32_t cache_route(uint64_t address, int32_t exit)
{
    if (!links_check_budget(exit) || address >> TRACE_ADDRESS_BITS)
        return exit > 0 ? exit : 0;
    return links_route(&insert(key_of(address))->arrivals, exit, address, &code);
}

void cache_join(const struct copy *copy, int32_t link)
{
    if (link)
        links_join(&probe(key_of(copy->address))->arrivals, link, copy->entry);
}

void cache_drop(const struct copy *copy)
{
    if (!copy->is_live)
        return;
    copies[copy - copies].is_live = false;
    links_part(&probe(key_of(copy->address))->arrivals);
}

/* A copy that is listed under the page before the range may reach into it. */
static void drop_in_page(struct slot *page, uint64_t start, bool is_remapped)
{
    bool is_inside = (page->key ^ PAGE_KEY) >= start >> PAGE_BITS;
    page->mapping_epoch += is_remapped && is_inside;
    for (uint32_t *link = &page->copy; *link;) {
        struct copy *copy = &copies[*link];
        if (copy->address + copy->size > start)
            cache_drop(copy);
        if (copy->is_live)
            link = &copy->next_in_page;
        else
            *link = copy->next_in_page;
    }
}

void cache_drop_range(uint64_t address, uint64_t bytes, bool is_remapped)
{
    uint64_t first = address >> PAGE_BITS, room = (uint64_t)1 << slot_bits;
    first -= first != 0;
    uint64_t pages = bytes ? ((address + bytes - 1) >> PAGE_BITS) + 1 - first : 0;
    for (uint64_t i = 0; i < pages && i < room; i++) {
        struct slot *page = pages < room ? probe(PAGE_KEY | (first + i)) : &slots[i];
        if (page->key & PAGE_KEY && (page->key ^ PAGE_KEY) - first < pages)
            drop_in_page(page, address, is_remapped);
    }
}

bool cache_holds(uintptr_t place)
{
    return place - (uintptr_t)storage_code < STORAGE_CODE_BYTES;
}

const struct copy *cache_copy_at(uintptr_t place)
{
    size_t low = 1, high = copy_count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *((uintptr_t)copies[middle].entry <= place ? &low : &high) = middle;
    }
    return &copies[low];
}

const struct mark *cache_mark_at(const struct copy *copy, uintptr_t place)
{
    const struct mark *first = marks + copy->marks, *mark = first + copy->mark_count - 1;
    while (mark > first && (uintptr_t)copy->entry + mark->offset > place)
        mark--;
    return mark;
}

uint64_t cache_address_of(const struct copy *copy, unsigned index)
{
    uint64_t address = copy->address;
    for (unsigned i = 0; i < index; i++)
        address += text[copy->text + i];
    return address;
}

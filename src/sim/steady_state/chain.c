#include "sim/steady_state/chain.h"

/* Links are numbered from 1; link 0 stands for all that came before the first. */
struct link {
    int64_t depth;
    size_t previous;
    bool is_forwarded;
};

struct producers {
    size_t registers[REGISTER_COUNT];
    size_t stores[NO_STORE + 1];
};

static struct link link_of(const struct timestamps *timestamps, const struct link *links,
                           const struct producers *producers)
{
    const struct uop *uop = timestamps->uop;
    struct link link = {0};
    for (unsigned i = 0; i < sizeof uop->reads; i++) {
        size_t producer = producers->registers[uop->reads[i]];
        if (producer && links[producer].depth >= link.depth)
            link = (struct link){links[producer].depth, producer, false};
    }
    if (uop->kind == UOP_LOAD) {
        size_t store = producers->stores[timestamps->access.store];
        link.depth += timestamps->access.latency;
        if (store && links[store].depth + timestamps->access.forward > link.depth)
            link = (struct link){links[store].depth + timestamps->access.forward, store, true};
    }
    link.depth += uop->latency;
    return link;
}

double chain_find(const struct watched_uop *uops, size_t count, struct steady_state *state)
{
    if (count < 2)
        return 0;
    struct link *links = g_new0(struct link, count + 1);
    struct producers producers = {0};
    size_t deepest = 0, half = count / 2;
    int64_t depth_at_half = 0;
    for (size_t number = 1; number <= count; number++) {
        const struct timestamps *timestamps = &uops[number - 1].timestamps;
        links[number] = link_of(timestamps, links, &producers);
        for (unsigned i = 0; i < sizeof timestamps->uop->writes; i++)
            producers.registers[timestamps->uop->writes[i]] = number;
        if (timestamps->uop->kind == UOP_STORE)
            producers.stores[timestamps->access.store] = number;
        if (links[number].depth >= links[deepest].depth)
            deepest = number;
        if (number == half)
            depth_at_half = links[deepest].depth;
    }
    /* A chain's two ends can be instructions that only feed it, or only use it. */
    size_t length = 0, place = 0;
    for (size_t number = deepest; number; number = links[number].previous)
        length++;
    size_t margin = links[deepest].depth > depth_at_half ? length / 4 : 0;
    for (size_t number = deepest; number; number = links[number].previous, place++) {
        if (place < margin || place >= length - margin)
            continue;
        g_array_index(state->instructions, struct steady_instruction, uops[number - 1].instruction)
            .is_on_chain = true;
        state->chain_crosses_memory |= links[number].is_forwarded;
    }
    double growth = (double)(links[deepest].depth - depth_at_half);
    g_free(links);
    return growth /
           (double)MAX(1, uops[count - 1].timestamps.retire - uops[half - 1].timestamps.retire);
}

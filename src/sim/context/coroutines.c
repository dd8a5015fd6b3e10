#include "sim/context/coroutines.h"

#include "base/hot.h"

enum {
    KEY_TOLERANCE = 64, /* in bytes: two ways to restore need not read quite the same */
    MAX_ORPHANS = 4096,
    /* Bounds on a search that no key guides, which each exception makes. */
    MAX_CANDIDATES = 32,
    GUESSED_FRAMES = 16,
};

/* Above all addresses: one key for each thread, and one for each coroutine that has no other. */
#define THREAD_KEYS (UINT64_C(1) << 62)
#define ORPHAN_KEYS (UINT64_C(1) << 63)

struct coroutines {
    GTree *by_key;
    uint64_t orphans_made;
    unsigned orphan_count;
};

void coroutine_clear(struct coroutine *coroutine)
{
    call_stack_clear(&coroutine->stack);
    open_regions_clear(&coroutine->where);
}

bool coroutine_has_address(const struct coroutine *coroutine)
{
    return coroutine->key.first < THREAD_KEYS;
}

static int compare_keys(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static void insert(struct coroutines *set, struct coroutine coroutine)
{
    struct coroutine *kept = g_memdup2(&coroutine, sizeof coroutine);
    g_tree_insert(set->by_key, &kept->key.first, kept);
    set->orphan_count += kept->key.first >= ORPHAN_KEYS;
}

static bool take_node(struct coroutines *set, GTreeNode *node, struct coroutine *taken)
{
    if (!node)
        return false;
    g_autofree struct coroutine *kept = g_tree_node_value(node);
    g_tree_remove(set->by_key, &kept->key.first);
    set->orphan_count -= kept->key.first >= ORPHAN_KEYS;
    *taken = *kept;
    return true;
}

struct coroutines *coroutines_new(const struct coroutines *parent,
                                  const struct region_sets *region_sets)
{
    struct coroutines *set = g_new0(struct coroutines, 1);
    set->by_key = g_tree_new(compare_keys);
    set->orphans_made = parent ? parent->orphans_made : 0;
    for (GTreeNode *node = parent ? g_tree_node_first(parent->by_key) : NULL; node;
         node = g_tree_node_next(node)) {
        const struct coroutine *original = g_tree_node_value(node);
        struct coroutine copy = {.stack = call_stack_copy(&original->stack), .key = original->key};
        open_regions_init(&copy.where, region_sets, &original->where);
        insert(set, copy);
    }
    return set;
}

void coroutines_free(struct coroutines *set)
{
    for (struct coroutine left; coroutines_take_abandoned(set, true, &left);)
        coroutine_clear(&left);
    g_tree_unref(set->by_key);
    g_free(set);
}

uint64_t coroutines_key_of_thread(unsigned thread)
{
    return THREAD_KEYS + thread;
}

static struct context_key orphan_key(struct coroutines *set)
{
    uint64_t key = ORPHAN_KEYS + set->orphans_made++;
    return (struct context_key){key, key};
}

uint64_t coroutines_add(struct coroutines *set, struct coroutine coroutine)
{
    struct coroutine former;
    if (!coroutine.key.first) {
        coroutine.key = orphan_key(set);
    } else if (take_node(set, g_tree_lookup_node(set->by_key, &coroutine.key.first), &former)) {
        former.key = orphan_key(set);
        insert(set, former);
    }
    insert(set, coroutine);
    return coroutine.key.first;
}

bool coroutines_take_abandoned(struct coroutines *set, bool is_ending, struct coroutine *taken)
{
    const uint64_t lowest = is_ending ? 0 : ORPHAN_KEYS;
    return (is_ending || set->orphan_count > MAX_ORPHANS) &&
           take_node(set, g_tree_lower_bound(set->by_key, &lowest), taken);
}

static uint64_t distance(struct context_key key, uint64_t address)
{
    return MAX(excess(key.first, address), excess(address, key.last));
}

static uint64_t distance_of(GTreeNode *node, uint64_t key)
{
    return node ? distance(((const struct coroutine *)g_tree_node_value(node))->key, key)
                : UINT64_MAX;
}

static bool fits(GTreeNode *node, const struct resumption *resumption, bool is_guess)
{
    const struct call_stack *stack = &((const struct coroutine *)g_tree_node_value(node))->stack;
    size_t depth = call_stack_landing(stack, resumption->to, resumption->is_return,
                                      is_guess ? GUESSED_FRAMES : MAX_SEARCH_DEPTH);
    /* An exception or a longjmp stays on its stack. Two coroutines that switch in the same code
     * have made the same calls since the function that they go on in. */
    return depth && (!is_guess || !resumption->own ||
                     call_stacks_end_alike(stack, resumption->own, stack->depth - depth + 1));
}

/* Tries coroutines in order of their distance from `key`, up to `reach`. */
static GTreeNode *find_nearest(const struct coroutines *set, const struct resumption *resumption,
                               uint64_t key, uint64_t reach)
{
    GTreeNode *above = g_tree_lower_bound(set->by_key, &key);
    GTreeNode *below = above ? g_tree_node_previous(above) : g_tree_node_last(set->by_key);
    for (unsigned tried = 0; (above || below) && tried < MAX_CANDIDATES; tried++) {
        bool goes_up = !below || distance_of(above, key) <= distance_of(below, key);
        GTreeNode *node = goes_up ? above : below;
        if (distance_of(node, key) > reach)
            break;
        if (fits(node, resumption, distance_of(node, resumption->key) > 0))
            return node;
        if (goes_up)
            above = g_tree_node_next(above);
        else
            below = g_tree_node_previous(below);
    }
    return NULL;
}

static GTreeNode *guess(const struct coroutines *set, const struct resumption *resumption)
{
    GTreeNode *node = g_tree_lookup_node(set->by_key, &resumption->likeliest);
    if (node && fits(node, resumption, true))
        return node;
    /* The latest orphans and other threads' own stacks come before those whose key is another. */
    node = find_nearest(set, resumption, UINT64_MAX, UINT64_MAX - THREAD_KEYS);
    return node ? node : find_nearest(set, resumption, resumption->key, UINT64_MAX);
}

bool coroutines_take(struct coroutines *set, const struct resumption *resumption,
                     struct coroutine *taken)
{
    uint64_t key = resumption->key;
    GTreeNode *node = key ? find_nearest(set, resumption, key, KEY_TOLERANCE) : NULL;
    if (key && resumption->own &&
        distance(resumption->own_key, key) <= MIN(KEY_TOLERANCE, distance_of(node, key)))
        return false;
    return take_node(set, node ? node : guess(set, resumption), taken);
}

/* Whose work a thread does. The selection and the open regions pass to the threads that they start,
 * and to OpenMP's workers for the length of a share. Other work that may be theirs is a doubt. */
#include "sim/driver/walker.h"

struct parallel_region {
    size_t depth; /* of the master's stack, with the call that runs it */
    struct work_owner owner;
    struct milestone start;
    GArray *shares; /* of struct milestone: where its workers ended theirs */
};

static struct work_owner owner_of(const struct walker *walker)
{
    const struct region_set *regions = walker->where.region_set;
    return (struct work_owner){walker->stack.floor || regions->is_selected ||
                                   walker->ties.lender.is_selected,
                               regions->number ? regions : NULL};
}

/* Suspects work of being `owner`'s, but for the part of that which it is known to have been for, at
 * its start or at its end. */
static void suspect_unless(struct doubts *doubts, struct work_owner owner, struct work_owner first,
                           struct work_owner last, struct progress work)
{
    if (owner.is_selected && !first.is_selected && !last.is_selected)
        doubts_add(doubts, DOUBT_OF_SELECTION, work.outside);
    size_t count;
    const unsigned *regions = region_set_members(owner.regions, &count);
    for (size_t i = 0; i < count; i++)
        if (!region_set_has(first.regions, regions[i]) && !region_set_has(last.regions, regions[i]))
            doubts_add(doubts, doubt_of_region(regions[i]), work.executed);
}

static void suspect(struct doubts *doubts, struct work_owner owner, struct work_owner doer,
                    struct progress work)
{
    suspect_unless(doubts, owner, doer, doer, work);
}

static const struct progress any_amount = {UINT64_MAX, UINT64_MAX};

static struct progress progress_since(struct progress now, struct progress then)
{
    return (struct progress){now.outside - then.outside, now.executed - then.executed};
}

void walker_report_progress(struct simulation *simulation, struct walker *walker)
{
    struct thread_ties *ties = &walker->ties;
    struct progress now = {walker->outside, walker->outside + walker->instructions};
    struct progress work = progress_since(now, ties->reported), *all = &ties->group->progress;
    ties->reported = now;
    suspect_unless(&simulation->doubts, ties->waker, ties->sleeper, owner_of(walker), work);
    suspect(&simulation->doubts, ties->spinner, (struct work_owner){0},
            progress_since(*all, ties->group_at_spin));
    ties->spinner = (struct work_owner){0};
    if (ties->is_pooled)
        return;
    all->outside += work.outside;
    /* A thread that works for a region is not known to do another's. */
    all->executed += walker->where.region_set->number ? 0 : work.executed;
}

static unsigned parallel_depth(const struct walker *walker)
{
    return walker->ties.parallel ? walker->ties.parallel->len : 0;
}

void walker_describe_post(struct walker *walker, struct post *post)
{
    struct thread_ties *ties = &walker->ties;
    post->is_pooled = ties->is_pooled;
    post->is_end = ties->latest_call == CALL_EXIT_THREAD;
    post->thread = walker->number;
    post->parallel_depth = parallel_depth(walker);
    post->owner = owner_of(walker);
    post->lately = progress_since(ties->reported, ties->at_wake);
}

static void borrow(struct simulation *simulation, struct walker *walker, struct work_owner lender)
{
    walker->ties.lender = lender;
    region_sets_lend(&simulation->region_sets, &walker->where, lender.regions);
}

static void give_back(struct simulation *simulation, struct walker *walker)
{
    region_sets_take_back(&simulation->region_sets, &walker->where, walker->ties.lender.regions);
    walker->ties.lender = (struct work_owner){0};
    walker->ties.lent_depth = 0;
}

void walker_start_from(struct simulation *simulation, struct walker *walker,
                       const struct post *post)
{
    struct thread_ties *ties = &walker->ties;
    if (!post->parallel_depth) {
        borrow(simulation, walker, post->owner);
        return;
    }
    ties->is_pooled = walker->is_helping = true;
    ties->master = post->thread;
    ties->level = post->parallel_depth - 1;
}

void walker_wake_from(struct simulation *simulation, struct walker *walker, const struct post *post)
{
    struct thread_ties *ties = &walker->ties;
    struct work_owner own = owner_of(walker);
    ties->at_wake = ties->reported;
    ties->sleeper = own;
    if (!ties->is_pooled && !post->is_end)
        ties->waker = post->owner;
    if (!post->is_pooled) {
        /* The poster's work counts only as far as it was done while this one waited. */
        struct progress meanwhile = progress_since(ties->group->progress, ties->group_at_block);
        suspect(&simulation->doubts, own, post->owner,
                (struct progress){MIN(meanwhile.outside, post->lately.outside),
                                  MIN(meanwhile.executed, post->lately.executed)});
    }
}

void walker_block(struct walker *walker)
{
    walker->ties.waker = (struct work_owner){0};
    walker->ties.group_at_block = walker->ties.group->progress;
}

void walker_spin(struct walker *walker)
{
    struct thread_ties *ties = &walker->ties;
    if (ties->is_pooled || parallel_depth(walker))
        return;
    ties->spinner = owner_of(walker);
    ties->group_at_spin = ties->group->progress;
}

void walker_may_hand_over(struct simulation *simulation, const struct walker *walker)
{
    suspect(&simulation->doubts_if_unordered, owner_of(walker), (struct work_owner){0}, any_amount);
}

static struct parallel_region *region_at(const struct walker *master, unsigned level)
{
    return &g_array_index(master->ties.parallel, struct parallel_region,
                          MIN(level, parallel_depth(master) - 1));
}

/* The one that a worker is in, or NULL. Nested regions may take workers from one another. */
static struct parallel_region *region_served(const struct walker *worker)
{
    const GPtrArray *masters = worker->ties.group->masters;
    const struct walker *found = NULL;
    for (unsigned i = 0; i < masters->len && (!found || found->number != worker->ties.master); i++)
        if (masters->pdata[i] != worker)
            found = masters->pdata[i];
    return found ? region_at(found, worker->ties.level) : NULL;
}

static void start_region(struct simulation *simulation, struct walker *walker)
{
    struct thread_ties *ties = &walker->ties;
    if (!ties->parallel)
        ties->parallel = g_array_new(false, false, sizeof(struct parallel_region));
    if (!ties->parallel->len)
        g_ptr_array_add(ties->group->masters, walker);
    struct parallel_region region = {walker->stack.depth, owner_of(walker),
                                     walker_pass_milestone(simulation, walker),
                                     g_array_new(false, false, sizeof(struct milestone))};
    g_array_append_val(ties->parallel, region);
    walker_may_hand_over(simulation, walker);
}

static void end_regions(struct simulation *simulation, struct walker *walker, size_t kept)
{
    while (parallel_depth(walker) && region_at(walker, UINT_MAX)->depth > kept) {
        g_autoptr(GArray) shares = region_at(walker, UINT_MAX)->shares;
        for (unsigned i = 0; i < shares->len; i++)
            walker_await_milestone(simulation, walker, g_array_index(shares, struct milestone, i));
        g_array_set_size(walker->ties.parallel, parallel_depth(walker) - 1);
        if (!parallel_depth(walker))
            g_ptr_array_remove(walker->ties.group->masters, walker);
    }
}

static void start_share(struct simulation *simulation, struct walker *walker)
{
    const struct parallel_region *region = region_served(walker);
    if (!region)
        return;
    walker_await_milestone(simulation, walker, region->start);
    borrow(simulation, walker, region->owner);
    walker->ties.lent_depth = walker->stack.depth;
}

static void end_share(struct simulation *simulation, struct walker *walker)
{
    const struct parallel_region *region = region_served(walker);
    give_back(simulation, walker);
    if (region) {
        struct milestone end = walker_pass_milestone(simulation, walker);
        g_array_append_val(region->shares, end);
    }
}

/* A task goes to any thread of the team, which works only for whoever began the region. */
static void make_task(struct simulation *simulation, struct walker *walker)
{
    if (walker->ties.group->size > 1 && (parallel_depth(walker) || walker->ties.lent_depth))
        suspect(&simulation->doubts, owner_of(walker),
                parallel_depth(walker) ? region_at(walker, UINT_MAX)->owner : walker->ties.lender,
                any_amount);
}

static void play_role(struct simulation *simulation, struct walker *walker,
                      const struct code_block *from, const struct code_block *to)
{
    const char *caller = from && from->function ? from->function->symbol : NULL;
    if (to->role == ROLE_PARALLEL)
        start_region(simulation, walker);
    else if (to->role == ROLE_THREAD)
        walker_may_hand_over(simulation, walker);
    else if (to->role == ROLE_TASK)
        make_task(simulation, walker);
    else if (to->role == ROLE_GO_THREAD)
        give_back(simulation, walker);
    else if (to->role == ROLE_GO_STATEMENT && caller && !g_str_has_prefix(caller, "runtime."))
        suspect(&simulation->doubts, owner_of(walker), (struct work_owner){0}, any_amount);
}

void walker_follow_helpers(struct simulation *simulation, struct walker *walker,
                           const struct code_block *from, const struct code_block *to)
{
    struct thread_ties *ties = &walker->ties;
    const struct call_stack *stack = &walker->stack;
    if (!ties->group)
        return;
    end_regions(simulation, walker, stack->kept);
    if (ties->lent_depth > stack->kept)
        end_share(simulation, walker);
    if (ties->is_pooled && !ties->lent_depth && from && from->flow == FLOW_INDIRECT_CALL &&
        !code_is_thread_runtime(to))
        start_share(simulation, walker);
    if (to->role && stack->kept < stack->depth)
        play_role(simulation, walker, from, to);
    walker->is_helping = ties->is_pooled || parallel_depth(walker);
}

void walker_leave_helpers(struct simulation *simulation, struct walker *walker)
{
    end_regions(simulation, walker, 0);
    g_clear_pointer(&walker->ties.parallel, g_array_unref);
}

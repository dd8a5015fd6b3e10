/* Tells the engine what it needs to run an image's threads side by side. */
#include "sim/driver/walker.h"

/* So long that nothing else matters, and short enough to add up. */
static const double MAX_SLEEP_CYCLES = 1e13;

void walker_join_weave(const struct simulation *simulation, struct walker *walker,
                       struct weave_feed **feed)
{
    const struct engine_methods *methods = simulation->engine->methods;
    if (walker->is_woven || !methods->join)
        return;
    *feed = methods->join(walker->engine_thread, *feed);
    walker->is_woven = true;
}

void walker_tell(const struct simulation *simulation, const struct walker *walker,
                 enum thread_news news, uint64_t value)
{
    if (!walker->is_woven)
        return;
    simulation->engine->methods->resume(walker->engine_thread);
    simulation->engine->methods->tell(walker->engine_thread, news, value);
}

void walker_tell_call(const struct simulation *simulation, struct walker *walker,
                      struct weave_feed **feed, const struct system_call *call)
{
    /* The start of an image shows that the thread is no sibling of the former one's. */
    if (call->class == CALL_START)
        return;
    if (*feed || call->class == CALL_THREAD)
        walker_join_weave(simulation, walker, feed);
    double slept = (double)call->waited * simulation->kernel->parameters.clock_ghz;
    if (call->class == CALL_POST)
        walker_tell(simulation, walker, NEWS_POST, call->offset);
    else if (call->class == CALL_AWAIT)
        walker_tell(simulation, walker, NEWS_AWAIT, call->offset);
    else if (call->class == CALL_BLOCK)
        walker_tell(simulation, walker, NEWS_BLOCK, 0);
    else if (call->class == CALL_SPIN)
        walker_tell(simulation, walker, NEWS_SPIN, 0);
    else if (call->class == CALL_EXIT_THREAD)
        walker_tell(simulation, walker, NEWS_EXIT, 0);
    else if (call->waited)
        walker_tell(simulation, walker, NEWS_SLEEP, (uint64_t)MIN(slept, MAX_SLEEP_CYCLES));
}

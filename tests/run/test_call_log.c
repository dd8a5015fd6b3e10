/* A log that defers calls must come to the same sums as one that does not. */
#include "run/calls/call_log.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum {
    THREADS = 2,
    BURST = 100,
};

struct walk {
    unsigned seed, bursts, routines, deepest;
    bool is_timed;
};

static struct call_log *log_walk(struct walk walk, bool defers)
{
    struct call_log *log = call_log_new(!defers);
    g_autoptr(GRand) random = g_rand_new_with_seed(walk.seed);
    struct mark_listener listeners[THREADS];
    uint32_t depths[THREADS] = {0};
    uint64_t instructions[THREADS] = {0};
    for (unsigned thread = 0; thread < THREADS; thread++)
        listeners[thread] = call_log_listen(log, thread);
    for (unsigned burst = 0; burst < walk.bursts; burst++) {
        unsigned thread = g_rand_int(random) % THREADS;
        struct mark marks[BURST];
        for (unsigned i = 0; i < BURST; i++) {
            uint32_t kept = (uint32_t)excess(depths[thread], g_rand_int(random) % 5 / 2);
            uint32_t routine = 1 + g_rand_int(random) % walk.routines;
            if (kept == walk.deepest || (kept && g_rand_int(random) % 8 == 0))
                routine = 0;
            depths[thread] = kept + (routine != 0);
            instructions[thread] += 1 + g_rand_int(random) % 3000;
            marks[i] = (struct mark){call_mark(kept, routine), instructions[thread]};
            if (walk.is_timed)
                listeners[thread].hear(listeners[thread].context, marks[i],
                                       instructions[thread] * 77);
        }
        if (!walk.is_timed)
            listeners[thread].hear_untimed(listeners[thread].context, marks, BURST);
    }
    for (unsigned thread = 0; thread < THREADS; thread++)
        listeners[thread].hear(listeners[thread].context,
                               (struct mark){CALL_MARK_END, instructions[thread]},
                               walk.is_timed ? instructions[thread] * 77 : 0);
    uint64_t deferred = 0;
    for (unsigned i = 0; i < log->deferred->len; i++)
        deferred += g_array_index(log->deferred, struct call_sum, i).calls;
    assert_int_equal(deferred > 0, defers);
    call_log_finish(log);
    return log;
}

/* Each element starts with `size` bytes that have no padding. */
static void assert_arrays_equal(GArray *a, GArray *b, unsigned first, size_t size)
{
    assert_int_equal(a->len, b->len);
    size_t stride = g_array_get_element_size(a);
    for (size_t i = first; i < a->len; i++)
        assert_memory_equal(a->data + i * stride, b->data + i * stride, size);
}

static void deferring_changes_no_sum(void **state G_GNUC_UNUSED)
{
    static const struct walk walks[] = {
        {1, 300, 3, 5, false}, {2, 600, 3, 5, true},    {3, 300, 9, 3, false},
        {4, 900, 9, 3, true},  {5, 2000, 30, 4, false}, {6, 2000, 30, 4, true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(walks); i++) {
        struct call_log *a = log_walk(walks[i], true), *b = log_walk(walks[i], false);
        assert_arrays_equal(a->routines, b->routines, 1, sizeof(struct call_sum));
        assert_arrays_equal(a->edges, b->edges, 1, sizeof(struct logged_edge));
        assert_arrays_equal(a->nodes, b->nodes, 1, offsetof(struct logged_node, is_cut));
        assert_arrays_equal(a->spans, b->spans, 0, offsetof(struct logged_span, depth));
        call_log_free(a);
        call_log_free(b);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(deferring_changes_no_sum)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

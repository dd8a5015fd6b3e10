/* The solver, against times that can be worked out directly. */
#include "sim/model/counters.h"
#include "sim/schedule/steps.h"

#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum {
    THREADS = 5,
    EVENTS = 300,
    WAKE = 70,
};

struct subject {
    struct schedule_thread *log;
    uint64_t busy, posts;
    double time, posted; /* with a core for each */
};

static uint64_t ticks(uint64_t cycles)
{
    return cycles * TICKS_PER_CYCLE;
}

static void take(struct subject *thread, uint64_t work, struct step step)
{
    thread->busy += work;
    thread->time += (double)work;
    schedule_add_step(thread->log, step);
    schedule_reach(thread->log, ticks(thread->busy));
}

static double solve(const struct schedule *schedule, unsigned cores, double wake)
{
    return schedule_solve(schedule, (struct schedule_machine){cores, 1, wake});
}

/* Each wait is for something earlier, so one pass gives the longest path. */
static void add_event(GRand *random, struct subject *threads)
{
    struct subject *own = &threads[g_rand_int_range(random, 0, THREADS)];
    struct subject *other = &threads[g_rand_int_range(random, 0, THREADS)];
    uint64_t work = (uint64_t)g_rand_int_range(random, 1, 1000);
    int kind = g_rand_int_range(random, 0, 3);
    if (kind == 0) {
        take(own, work, (struct step){STEP_ADVANCE, false, schedule_own_count(own->log), 1, 0});
        own->posts++;
        own->posted = own->time;
    } else if (kind == 1) {
        take(own, work,
             (struct step){STEP_AWAIT, true, schedule_own_count(other->log), other->posts, 0});
        own->time = MAX(own->time, other->posted);
    } else {
        other->busy += work;
        other->time += (double)work;
        schedule_follow(own->log, ticks(own->busy), schedule_here(other->log, ticks(other->busy)));
        own->time = MAX(own->time, other->time);
    }
}

static void random_graphs_take_their_longest_path(void **state G_GNUC_UNUSED)
{
    for (uint32_t seed = 0; seed < 100; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct schedule *schedule = schedule_new();
        struct subject threads[THREADS];
        for (unsigned i = 0; i < THREADS; i++)
            threads[i] = (struct subject){.log = schedule_add_thread(schedule)};
        for (unsigned i = 0; i < EVENTS; i++)
            add_event(random, threads);
        double path = 0, work = 0;
        for (unsigned i = 0; i < THREADS; i++) {
            take(&threads[i], 1, (struct step){.kind = STEP_FINISH});
            path = MAX(path, threads[i].time);
            work += (double)threads[i].busy;
        }
        assert_float_equal(solve(schedule, 0, 0), path, 0.5);
        assert_float_equal(solve(schedule, 1, 0), work, 0.5);
        /* Graham's bounds, for any rule that leaves no core idle while a thread can run. */
        assert_in_range(solve(schedule, 2, 0), MAX(path, work / 2) - 1, (work + path) / 2);
        schedule_free(schedule);
    }
}

static void a_spinner_holds_its_core(void **state G_GNUC_UNUSED)
{
    struct schedule *schedule = schedule_new();
    struct subject worker = {.log = schedule_add_thread(schedule)};
    struct subject spinner = {.log = schedule_add_thread(schedule), .busy = 300};
    schedule_spin(spinner.log, ticks(300), ticks(300), schedule_here(worker.log, ticks(1000)));
    take(&worker, 1000, (struct step){.kind = STEP_FINISH});
    take(&spinner, 500, (struct step){.kind = STEP_FINISH});
    assert_float_equal(solve(schedule, 0, 0), 1000 + 500, 1);
    assert_float_equal(solve(schedule, 1, 0), 2 * 1000 + 500, 1);
    schedule_free(schedule);
}

static void only_a_thread_that_waited_is_woken(void **state G_GNUC_UNUSED)
{
    for (uint64_t before = 50; before <= 150; before += 100) {
        struct schedule *schedule = schedule_new();
        struct subject writer = {.log = schedule_add_thread(schedule)};
        struct subject reader = {.log = schedule_add_thread(schedule)};
        uint32_t pipe = schedule_add_stream(schedule, 10);
        take(&reader, before, (struct step){STEP_READ, true, pipe, 4, 0});
        take(&reader, 0, (struct step){.kind = STEP_FINISH});
        take(&writer, 100, (struct step){STEP_WRITE, true, pipe, 4, 0});
        assert_float_equal(solve(schedule, 0, WAKE), before < 100 ? 100 + WAKE : before, 0.5);
        schedule_free(schedule);
    }
}

/* As when neither write blocked, and the program read before it wrote again. */
static void writers_that_hold_each_other_back_go_on(void **state G_GNUC_UNUSED)
{
    struct schedule *schedule = schedule_new();
    uint32_t pipes[2] = {schedule_add_stream(schedule, 10), schedule_add_stream(schedule, 10)};
    for (unsigned i = 0; i < 2; i++) {
        struct subject thread = {.log = schedule_add_thread(schedule)};
        take(&thread, 100, (struct step){STEP_WRITE, false, pipes[i], 20, 0});
        take(&thread, 0, (struct step){STEP_READ, false, pipes[!i], 10, 0});
        take(&thread, 50, (struct step){.kind = STEP_FINISH});
    }
    assert_float_equal(solve(schedule, 0, 0), 150, 0.5);
    schedule_free(schedule);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_graphs_take_their_longest_path),
        cmocka_unit_test(a_spinner_holds_its_core),
        cmocka_unit_test(only_a_thread_that_waited_is_woken),
        cmocka_unit_test(writers_that_hold_each_other_back_go_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

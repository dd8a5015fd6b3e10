#include "views/export/shares.h"

#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum {
    LINES = 12
};

struct taken {
    uint64_t by_line[LINES];
    uint64_t total;
};

static void take(void *context, size_t line, uint64_t amount)
{
    struct taken *taken = context;
    taken->by_line[line] += amount;
    taken->total += amount;
}

static void even_shares_are_proportional(void **state)
{
    (void)state;
    uint64_t left[] = {100, 0, 300};
    struct shares shares = {.left = left, .count = 3, .total = 400};
    struct taken taken = {0};
    assert_int_equal(shares_take_evenly(&shares, 40, take, &taken), 0);
    assert_int_equal(taken.by_line[0], 10);
    assert_int_equal(taken.by_line[2], 30);
}

static void each_stack_and_line_keeps_its_total(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int round = 0; round < 500; round++) {
        uint64_t costs[LINES], left[LINES];
        struct shares shares = {.left = left, .count = LINES};
        for (int line = 0; line < LINES; line++) {
            uint64_t cost = (uint64_t)g_rand_int_range(random, 0, 4)
                            << g_rand_int_range(random, 0, 1 + round % 55);
            shares.total += left[line] = costs[line] = cost;
        }
        struct taken taken = {0};
        while (shares.total) {
            uint64_t before = taken.total, available = shares.total;
            uint64_t amount = 1 + available / (uint64_t)g_rand_int_range(random, 1, 9);
            uint64_t rest = g_rand_boolean(random)
                                ? shares_take_evenly(&shares, amount, take, &taken)
                                : shares_take_in_order(&shares, amount, take, &taken);
            assert_int_equal(taken.total - before, MIN(amount, available));
            assert_int_equal(rest, amount - MIN(amount, available));
        }
        assert_memory_equal(taken.by_line, costs, sizeof costs);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(even_shares_are_proportional),
        cmocka_unit_test(each_stack_and_line_keeps_its_total),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

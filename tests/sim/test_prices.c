#include "host/calibrate/os_equation.h"

#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

struct example {
    size_t parameter;
    double amount; /* of that parameter in the price */
    struct system_call call;
    struct page_work work;
    enum fault_kind fault;
    bool blocks;
};

#define CALL(name, times, kind, ...)                                                               \
    {                                                                                              \
        PARAMETER_##name##_cycles, times, .call = {.class = CALL_##kind, __VA_ARGS__ }             \
    }
#define WORK(name, times, kind, ...)                                                               \
    {                                                                                              \
        PARAMETER_##name##_cycles, times, .call.class = CALL_##kind, .work = { __VA_ARGS__ }       \
    }
#define FAULT(name, times, kind, ...)                                                              \
    {                                                                                              \
        PARAMETER_##name##_cycles, times, .fault = FAULT_##kind, .work = { __VA_ARGS__ }           \
    }

static const struct example examples[] = {
    CALL(syscall, 1, TRIVIAL, ),
    CALL(syscall, 0, CLOCK, ),
    CALL(syscall, 0, MAP, .flags = CALL_BY_LOADER),
    CALL(vdso, 1, CLOCK, ),
    CALL(descriptor, 1, DESCRIPTOR, ),
    CALL(new_descriptor, 1, NEW_DESCRIPTOR, .file = FILE_PIPE),
    CALL(poll, 9, POLL, .count = 9),
    CALL(signal, 1, SIGNAL, ),
    CALL(random_kib, 2, RANDOM, .bytes = 2048 - 64),
    CALL(random_kib, 1, READ, .file = FILE_RANDOM, .bytes = 1024 - 64),
    {PARAMETER_context_switch_cycles, 1, .call.class = CALL_READ, .blocks = true},
    CALL(context_switch, 0, READ, .file = FILE_PIPE),
    CALL(sleep, 1, WAIT, .waited = 1000),
    CALL(thread, 1, THREAD, ),
    CALL(vfork, 1, VFORK, ),
    CALL(vfork, 1, FORK, ),
    CALL(fork, 1, FORK, ),
    CALL(fork, 0, VFORK, ),
    CALL(exec, 1, EXEC, ),
    CALL(exit, 1, EXIT, ),

    CALL(copy_kib, 8, READ, .file = FILE_REGULAR, .bytes = 8192),
    CALL(copy_kib, 0, WRITE, .file = FILE_DEVICE, .bytes = 8192),
    CALL(copy_kib, 256, TRANSFER, .file = FILE_REGULAR, .bytes = 1 << 18),
    CALL(copy_kib, 0, TRANSFER, .file = FILE_NETWORK, .bytes = 1 << 18),
    CALL(device_io, 1, WRITE, .file = FILE_DEVICE),
    CALL(file_read, 1, READ, .file = FILE_REGULAR),
    CALL(file_write, 1, WRITE, .file = FILE_REGULAR),
    CALL(file_overwrite, 2, WRITE, .file = FILE_REGULAR, .bytes = 8292, .count = 100),
    CALL(file_extend, 1, WRITE, .file = FILE_REGULAR, .offset = 4090, .bytes = 7, .count = 7),
    CALL(file_extend, 0, WRITE, .file = FILE_REGULAR, .offset = 4090, .bytes = 6, .count = 6),
    CALL(file_extend, 4, TRANSFER, .file = FILE_REGULAR, .bytes = 1 << 18, .count = 1 << 18),
    CALL(file_page, 3, WRITE, .file = FILE_REGULAR, .bytes = 8193, .count = 8193),
    CALL(file_page, 64, TRANSFER, .file = FILE_REGULAR, .bytes = 1 << 18, .count = 1 << 18),
    CALL(pipe_io, 1, READ, .file = FILE_PIPE),
    CALL(pipe_page, 2, WRITE, .file = FILE_PIPE, .bytes = 8192),
    CALL(pipe_page, 0, READ, .file = FILE_PIPE, .bytes = 8192),
    CALL(unix_io, 1, WRITE, .file = FILE_SOCKET),
    CALL(tcp_send, 1, WRITE, .file = FILE_NETWORK),
    CALL(tcp_send, 0, WRITE, .file = FILE_NETWORK, .flags = CALL_FAILED),
    CALL(udp_send, 1, WRITE, .file = FILE_NETWORK, .flags = CALL_DATAGRAM),
    CALL(network_receive, 1, READ, .file = FILE_NETWORK),
    CALL(socket_page, 2, WRITE, .file = FILE_SOCKET, .bytes = 8192),
    CALL(connect, 1, CONNECT, .file = FILE_NETWORK),
    CALL(connect, 0, CONNECT, .file = FILE_NETWORK, .flags = CALL_DATAGRAM),
    CALL(terminal_io, 1, WRITE, .file = FILE_TERMINAL),
    CALL(virtual_file, 1, READ, .file = FILE_VIRTUAL, .bytes = 100),
    CALL(virtual_file, 0, READ, .file = FILE_VIRTUAL),

    CALL(path_component, 5, OPEN, .count = 5),
    CALL(lookup, 1, LOOKUP, ),
    CALL(failed_lookup, 1, LOOKUP, .flags = CALL_FAILED),
    CALL(open, 1, OPEN, ),
    CALL(failed_open, 1, OPEN, .flags = CALL_FAILED),
    CALL(create, 1, CREATE, ),
    CALL(create, 0, CREATE, .flags = CALL_FAILED),
    CALL(mkdir, 1, CREATE, .file = FILE_DIRECTORY),
    CALL(remove, 1, REMOVE, ),
    CALL(truncate, 1, OPEN, .bytes = 1),
    CALL(truncate, 0, OPEN, ),
    CALL(attribute, 1, CHANGE, ),
    CALL(list, 1, LIST, ),
    CALL(list_entry, 30, LIST, .count = 30),

    CALL(map, 1, MAP, ),
    CALL(map, 1, BREAK, ),
    CALL(unmap, 1, UNMAP, ),
    CALL(split, 1, PROTECT, ),
    WORK(split, 1, BREAK, .freed = 1),
    WORK(mapping, 20, FORK, .mappings = 20),
    WORK(tlb_flush, 1, UNMAP, .freed = 5),
    WORK(tlb_flush, 0, UNMAP, .mappings = 1),
    WORK(page_entry, 50, FORK, .entries = 50),
    FAULT(fault, 1, ZERO, 0),
    FAULT(dirty_fault, 1, DIRTY, 0),
    FAULT(page_clear, 1, ANONYMOUS, .cleared = 1),
    WORK(page_clear, 7, POPULATE, .cleared = 10, .recycled = 3),
    WORK(page_recycle, 3, POPULATE, .cleared = 10, .recycled = 3),
    FAULT(page_copy, 1, COPY, .copied = 1),
    WORK(page_free, 5, UNMAP, .freed = 5),
    CALL(page_free, 2, REMOVE, .bytes = 4097),
    CALL(page_free, 2, CLOSE, .bytes = 4097),
    FAULT(huge_clear, 1, HUGE, .huge_cleared = 1),
    WORK(huge_free, 2, UNMAP, .huge_freed = 2),
    FAULT(file_map, 16, FILE, .file_mapped = 16),
    WORK(file_unmap, 16, UNMAP, .file_unmapped = 16),
};

static void each_cost_is_charged_for_its_own_work(void **state)
{
    (void)state;
    bool is_charged[PARAMETER_TOTAL] = {0};
    for (const struct example *each = examples; each < examples + G_N_ELEMENTS(examples); each++) {
        struct cpu_parameters cpu = {0};
        parameter_set(&cpu, each->parameter, 100);
        double price = each->fault ? price_of_fault(&cpu, each->fault, &each->work)
                                   : price_of_call(&cpu, &each->call, &each->work, each->blocks);
        if (price != 100 * each->amount)
            fail_msg("%s is charged %g times, not %g", parameter_table[each->parameter].name,
                     price / 100, each->amount);
        is_charged[each->parameter] |= each->amount > 0;
    }
    for (size_t i = PARAMETER_syscall_cycles; i < PARAMETER_fault_around_pages; i++)
        if (!is_charged[i] && i != PARAMETER_kernel_line_cycles) /* a size, and no price */
            fail_msg("%s has no example", parameter_table[i].name);
}

static uint64_t any_size(GRand *random)
{
    uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
    return g_rand_boolean(random) ? bits >> g_rand_int_range(random, 0, 64) : 0;
}

/* Calibration solves for the parameters on that assumption. */
static void any_price_is_a_sum_of_parameters_times_amounts(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(14);
    for (int round = 0; round < 2000; round++) {
        struct cpu_parameters cpu;
        for (size_t i = 0; i < PARAMETER_TOTAL; i++)
            parameter_set(&cpu, i, g_rand_double_range(random, 0, 1e4));
        struct system_call call = {.class = (uint8_t)(round % CALL_CLASS_COUNT),
                                   .file = (uint8_t)g_rand_int_range(random, 0, FILE_KIND_COUNT),
                                   .flags = (uint16_t)any_size(random),
                                   .bytes = any_size(random),
                                   .offset = any_size(random),
                                   .count = any_size(random)};
        struct page_work work = {.freed = any_size(random), .entries = any_size(random)};
        struct os_equation equation = {0};
        os_equation_add_call(&equation, 1, &call, &work, round % 2);
        double price = price_of_call(&cpu, &call, &work, round % 2);
        assert_true(price >= 0);
        assert_true(ABS(os_equation_price(&equation, &cpu) - price) <= 1e-9 * price);
    }
}

static void waking_costs_whole_calls_on_both_sides(void **state)
{
    (void)state;
    const struct cpu_parameters cpu = {.syscall_cycles = 100,
                                       .descriptor_cycles = 50,
                                       .context_switch_cycles = 1000,
                                       .wake_cycles = 5000,
                                       .idle_cycles = 3000,
                                       .wake_latency = 20000};
    const struct page_work none = {0};
    const struct system_call wake = {.class = CALL_WAKE, .count = 1}, wait = {.class = CALL_WAIT};
    assert_float_equal(
        price_of_call(&cpu, &wake, &none, false) + price_of_waking(&cpu, &wake, false), 5000, 0);
    double asleep = price_of_call(&cpu, &wait, &none, true) + price_of_waking(&cpu, &wait, true);
    assert_float_equal(asleep, 3000, 0);
    assert_float_equal(asleep + wake_delay(&cpu), 20000, 0);
    assert_float_equal(price_of_waking(&cpu, &(struct system_call){.class = CALL_WAKE}, false), 0,
                       0);
    assert_float_equal(price_of_waking(&cpu, &wait, false), 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(waking_costs_whole_calls_on_both_sides),
        cmocka_unit_test(each_cost_is_charged_for_its_own_work),
        cmocka_unit_test(any_price_is_a_sum_of_parameters_times_amounts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

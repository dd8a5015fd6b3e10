/* Each probe runs with the model in the processor's place, and must find the model's parameters. */
#include "host/calibrate/probe.h"

#include <glib.h>
#include <math.h>
#include <stdarg.h>

#include <cmocka.h>

struct recovery {
    const struct probe *probe;
    const char *changes; /* to a Zen 3, of which the probe is told nothing */
    double tolerance;
};

/* clang-format off */
static const struct recovery recoveries[] = {
    {&probe_width, "rename_width=4", 0},
    {&probe_load_latency, "l1d_latency=5,split_load_penalty=6,complex_address_penalty=2,"
                          "sign_extension_penalty=0", 0},
    {&probe_elimination, "eliminates_moves=false,eliminates_vector_moves=false", 0},
    {&probe_elimination, "folds_small_adds=true,folded_shift_penalty=2", 0},
    {&probe_operands, "high_byte_penalty=2,two_flag_penalty=1,compound_move_penalty=1,"
                      "float_add_crossing=1", 0},
    {&probe_fusion, "fuses_compare_branch=false,fuses_arithmetic_branch=false", 0},
    {&probe_window, "window=416", 0.05},
    {&probe_scheduler, "scheduler=60", 0.15},
    {&probe_store_buffer, "store_buffer=96", 0.05},
    {&probe_access_rates, "loads_per_cycle=2,vector_loads_per_cycle=1,stores_per_cycle=1,"
                          "accesses_per_cycle=2", 0},
    {&probe_access_rates, "store_lines_per_cycle=0.5,partial_store_penalty=3", 0.05},
    {&probe_renaming, "renaming_pairs=40", 0},
    {&probe_renaming, "renames_memory=true,predicts_renaming=false,renaming_reach=16", 0},
    {&probe_renamed_kinds, "renames_stack=false,predicts_words=false", 0},
    {&probe_forwarding, "store_forward_latency=8,vector_forward_latency=12,"
                        "store_forward_failure=25", 0},
    {&probe_atomics, "atomic_latency=30", 0},
    {&probe_strings, "string_bytes_per_cycle=16,string_startup=50,byte_string_startup=12,"
                     "byte_fill_penalty=10", 0.1},
    {&probe_taken_branches, "taken_branches_per_cycle=2", 0.05},
    {&probe_taken_branches, "near_branch_targets=256,far_branch_cycles=3", 0.25},
    {&probe_indirect, "indirect_branch_cycles=3", 0.05},
    {&probe_overrides, "override_penalty=4,return_override_penalty=2", 0.05},
    {&probe_calls, "call_cycles=3", 0.1},
    {&probe_directions, "direction_override_penalty=3", 0.1},
    {&probe_mispredict, "mispredict_penalty=12", 0.07},
    {&probe_history, "predictor_history=120", 0.1},
    {&probe_uop_cache, "uop_cache=2048", 0.25},
    {&probe_decoders, "decode_width=3", 0},
    {&probe_code_fetch, "l2_code_bytes_per_cycle=8", 0.1},
    {&probe_geometry, "l1d_kib=48,l1d_ways=12,l2_kib=256", 0},
    {&probe_l2, "l2_latency=20,l2_bytes_per_cycle=16", 0.1},
    {&probe_tlb, "tlb_entries=96,second_tlb_latency=10", 0},
    {&probe_page_walk, "second_tlb_entries=1024,page_walk_latency=90,page_walkers=2", 0.1},
    {&probe_streaming, "memory_write_bytes_per_cycle=4,partial_line_cycles=70,"
                       "write_combining_buffers=12", 0.05},
    {&probe_split_lock, "split_lock_cycles=1500", 0.05},
    /* These take seconds, and run only if TAKT_LONG_TESTS is set. */
    {NULL, NULL, 0},
    {&probe_memory, "memory_latency=600,l1d_outstanding_misses=10,memory_bytes_per_cycle=3", 0.15},
    {&probe_prefetches, "outstanding_prefetches=10", 0.2},
    {&probe_l3, "l3_latency=80,l3_bytes_per_cycle=10", 0.15},
    {&probe_branch_targets, "branch_targets=3072,unknown_target_penalty=14", 0.1},
    {&probe_patterns, "predictor_entries=1024", 0.25},
};
/* clang-format on */

/* Returns how many of the changed parameters it missed. */
static unsigned recover(const struct recovery *recovery)
{
    g_autofree struct lab_notes *notes = g_new0(struct lab_notes, 1);
    struct cpu *known = cpu_load("znver3", NULL, &notes->error);
    struct cpu *model = cpu_load_changed("znver3", NULL, recovery->changes, &notes->error);
    if (!known || !model) {
        fail_msg("%s", notes->error.message);
        return 1;
    }
    /* With that, no core could follow two branches in a cycle. */
    known->parameters.rounds_up_runs = model->parameters.rounds_up_runs = false;
    struct cpu_parameters before = known->parameters;
    known->parameters.l3_kib = model->parameters.l3_kib = before.l3_kib = 4096; /* for speed */
    for (size_t i = 0; i < PARAMETER_TOTAL; i++)
        notes->values[i] = NAN;
    struct lab lab = {known, &known->parameters, notes, INT64_MAX, SUBJECT_MODEL, .model = model};
    lab_run(&lab, recovery->probe->run);
    assert_string_equal(notes->has_failed ? notes->error.message : "", "");
    unsigned missed = 0;
    for (size_t i = 0; i < PARAMETER_TOTAL; i++) {
        double truth = parameter_get(&model->parameters, i), found = notes->values[i];
        found = parameter_table[i].kind == PARAMETER_REAL ? found : round(found);
        if (truth == parameter_get(&before, i) ||
            fabs(found - truth) <= recovery->tolerance * truth + 0.05)
            continue;
        print_error("%s: %s is %g, but it read %g\n", recovery->probe->name,
                    parameter_table[i].name, truth, found);
        missed++;
    }
    cpu_free(known);
    cpu_free(model);
    return missed;
}

static void probes_recover_the_parameters_of_the_model(void **state)
{
    (void)state;
    unsigned missed = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(recoveries); i++) {
        if (recoveries[i].probe)
            missed += recover(&recoveries[i]);
        else if (!g_getenv("TAKT_LONG_TESTS"))
            break;
    }
    assert_int_equal(missed, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(probes_recover_the_parameters_of_the_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

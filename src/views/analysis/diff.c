#include "views/analysis/diff.h"

#include "base/texts.h"
#include "profile/hermetic.h"
#include "views/analysis/diff_causes.h"
#include "views/analysis/diff_endings.h"
#include "views/analysis/kernel_changes.h"
#include "views/analysis/report.h"

#include <math.h>
#include <string.h>

struct owned_diff {
    struct diff diff;
    struct profile_rows *rows[SIDE_COUNT], *region_rows[SIDE_COUNT];
    GArray *matches, *regions;
    GPtrArray *warnings;
    char *hermetic_variables[SIDE_COUNT]; /* NULL for a run that was not hermetic */
};

double ratio(uint64_t base, uint64_t next)
{
    return base ? (double)next / (double)base : NAN;
}

bool diff_has_interval(const struct diff *diff, enum metric metric)
{
    return diff_is_sampled(diff) && metric_set_has(diff->modelled, metric) &&
           (metric == METRIC_CYCLES || metric == METRIC_USER_CYCLES || metric_is_time(metric));
}

static uint64_t margin_of(const struct diff_side *side, enum metric metric)
{
    return metric_is_time(metric) ? profile_nanoseconds(side->cpu, side->sampling.margin)
                                  : side->sampling.margin;
}

struct interval diff_interval(const struct diff *diff, enum metric metric)
{
    const struct diff_side *base = &diff->sides[SIDE_BASE], *next = &diff->sides[SIDE_NEW];
    uint64_t total = base->cpu->totals.metrics[metric];
    double middle = ratio(total, next->cpu->totals.metrics[metric]);
    double margin = hypot(middle * ratio(total, margin_of(base, metric)),
                          ratio(total, margin_of(next, metric)));
    return (struct interval){middle < margin ? 0 : middle - margin, middle + margin};
}

bool diff_is_mixed(const struct diff *diff)
{
    metric_set base = diff->sides[SIDE_BASE].run->modelled;
    metric_set next = diff->sides[SIDE_NEW].run->modelled;
    return metric_set_has(base & next, METRIC_CYCLES) &&
           metric_set_has(base ^ next, METRIC_KERNEL_CYCLES);
}

/* What --set and --what-if changed follows a CPU's name. */
static bool is_same_design(const struct profile_cpu *base, const struct profile_cpu *next)
{
    if (g_str_equal(base->name, next->name))
        return g_str_equal(base->digest, next->digest);
    g_auto(GStrv) first = g_strsplit(base->name, " with ", 2);
    g_auto(GStrv) second = g_strsplit(next->name, " with ", 2);
    return g_strcmp0(first[0], second[0]) == 0;
}

static void choose_metrics(struct diff *diff)
{
    const struct diff_side *base = &diff->sides[SIDE_BASE], *next = &diff->sides[SIDE_NEW];
    diff->is_across_cpus = !is_same_design(base->cpu, next->cpu);
    bool do_cycles_differ = diff->is_across_cpus || base->cpu->clock_ghz != next->cpu->clock_ghz;
    diff->modelled = base->run->modelled & next->run->modelled;
    if (diff_is_mixed(diff)) {
        diff->modelled &= ~(1U << METRIC_CYCLES | TIME_METRICS);
        diff->lead = do_cycles_differ ? METRIC_INSTRUCTIONS : METRIC_USER_CYCLES;
    } else if (do_cycles_differ && metric_set_has(diff->modelled, METRIC_TIME)) {
        diff->lead = METRIC_TIME;
    } else {
        diff->lead = lead_metric(diff->modelled);
    }
}

static uint64_t movement(const struct match *match, enum metric metric)
{
    return distance(match->costs[SIDE_BASE].metrics[metric],
                    match->costs[SIDE_NEW].metrics[metric]);
}

static int largest_change_first(const void *a, const void *b, void *lead)
{
    enum metric metric = *(const enum metric *)lead;
    uint64_t first = movement(a, metric);
    uint64_t second = movement(b, metric);
    if (first == second) {
        first = ((const struct match *)a)->costs[SIDE_NEW].metrics[metric];
        second = ((const struct match *)b)->costs[SIDE_NEW].metrics[metric];
    }
    return (first < second) - (first > second);
}

static void rank_functions(struct owned_diff *owned)
{
    struct diff *diff = &owned->diff;
    const struct profile_run *runs[] = {diff->sides[SIDE_BASE].run, diff->sides[SIDE_NEW].run};
    owned->matches = match_functions(runs, owned->rows);
    g_array_sort_with_data(owned->matches, largest_change_first, &diff->lead);
    diff->functions = (const struct match *)owned->matches->data;
    diff->function_count = owned->matches->len;
    for (size_t i = 0; i < diff->function_count; i++)
        diff->moved_count += movement(&diff->functions[i], diff->lead) > 0;
}

static void rank_regions(struct owned_diff *owned)
{
    owned->regions = match_regions(owned->region_rows);
    g_array_sort_with_data(owned->regions, largest_change_first, &owned->diff.lead);
    owned->diff.regions = (const struct match *)owned->regions->data;
    owned->diff.region_count = owned->regions->len;
}

/* Takes `warning` over. */
static void add_obstacle(struct owned_diff *owned, char *warning)
{
    g_ptr_array_add(owned->warnings, warning);
    if (!owned->diff.obstacle)
        owned->diff.obstacle = warning;
}

static bool contains_all(const char *const *list, const char *const *wanted)
{
    for (; *wanted; wanted++)
        if (!g_strv_contains(list, *wanted))
            return false;
    return true;
}

static void compare_selections(struct owned_diff *owned, const struct profile_run *base,
                               const struct profile_run *next)
{
    if (base->only_main == next->only_main &&
        contains_all(base->selected_functions, next->selected_functions) &&
        contains_all(next->selected_functions, base->selected_functions))
        return;
    g_autofree char *of_base = describe_selection(base);
    g_autofree char *of_new = describe_selection(next);
    add_obstacle(owned, g_strdup_printf("the selections differ (base: %s; new: %s)",
                                        of_base ? of_base : "the whole program",
                                        of_new ? of_new : "the whole program"));
}

/* A range without a description is named by its addresses, which a rebuild changes. */
static char *describe_selected_regions(const struct profile_rows *regions)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < regions->count; i++) {
        const char *name = regions->rows[i].name;
        if (regions->rows[i].is_selected)
            g_ptr_array_add(names, (void *)(g_str_has_prefix(name, "0x") ? "a range" : name));
    }
    if (names->len == 0)
        return g_strdup("none");
    g_ptr_array_sort(names, texts_compare);
    g_ptr_array_add(names, NULL);
    return g_strjoinv(", ", (char **)names->pdata);
}

static void compare_selected_regions(struct owned_diff *owned)
{
    g_autofree char *base = describe_selected_regions(owned->region_rows[SIDE_BASE]);
    g_autofree char *next = describe_selected_regions(owned->region_rows[SIDE_NEW]);
    if (strcmp(base, next) != 0)
        add_obstacle(
            owned, g_strdup_printf("the selected regions differ (base: %s; new: %s)", base, next));
}

static void list_own_features(GString *text, const char *side, const struct profile_run *run,
                              const struct profile_run *other)
{
    size_t before = text->len;
    for (const char *const *name = run->guest_features; *name && *other->guest_features; name++) {
        if (g_strv_contains(other->guest_features, *name))
            continue;
        if (text->len == before)
            g_string_append_printf(text, "; only %s saw", side);
        g_string_append_printf(text, " %s", *name);
    }
}

static void warn_of_guests(struct owned_diff *owned, const struct profile_run *base,
                           const struct profile_run *next)
{
    GString *text = g_string_new("the guest CPUs differ, so libraries may have chosen other code");
    list_own_features(text, "base", base, next);
    list_own_features(text, "new", next, base);
    g_ptr_array_add(owned->warnings, g_string_free(text, false));
}

static void compare_cpus(struct owned_diff *owned)
{
    const struct profile_cpu *base_cpu = owned->diff.sides[SIDE_BASE].cpu;
    const struct profile_cpu *new_cpu = owned->diff.sides[SIDE_NEW].cpu;
    const struct profile_run *base = owned->diff.sides[SIDE_BASE].run;
    const struct profile_run *next = owned->diff.sides[SIDE_NEW].run;

    if (strcmp(base_cpu->name, new_cpu->name) != 0)
        add_obstacle(owned,
                     g_strdup_printf("the CPUs differ (%s and %s)", base_cpu->name, new_cpu->name));
    else if (g_strcmp0(base_cpu->digest, new_cpu->digest) != 0)
        add_obstacle(owned, g_strdup_printf("the CPUs differ (two descriptions, both named %s)",
                                            base_cpu->name));
    else if (g_strcmp0(base->guest_cpu, next->guest_cpu) != 0)
        warn_of_guests(owned, base, next);
    if (!owned->diff.obstacle && base_cpu->clock_ghz != new_cpu->clock_ghz)
        texts_add(owned->warnings, "the clocks differ (%g and %g GHz)", base_cpu->clock_ghz,
                  new_cpu->clock_ghz);
    if (base->cpu_count > 1 && next->cpu_count > 1)
        texts_add(owned->warnings, "of the profiles' CPUs, only %s is compared; --cpu picks one",
                  base_cpu->name);
}

static void compare_sampling(struct owned_diff *owned)
{
    const struct sampling *base = &owned->diff.sides[SIDE_BASE].sampling;
    const struct sampling *next = &owned->diff.sides[SIDE_NEW].sampling;
    if (base->is_cold != next->is_cold)
        add_obstacle(owned, g_strdup_printf("only the %s profile was made with --no-warming",
                                            base->is_cold ? "base" : "new"));
    if (!base->windows != !next->windows)
        texts_add(owned->warnings, "only the %s profile is sampled, so its bias does not cancel",
                  base->windows ? "base" : "new");
}

static void compare_version(struct owned_diff *owned, const char *tool, const char *base,
                            const char *next)
{
    if (base && next && strcmp(base, next) != 0)
        texts_add(owned->warnings, "the %s versions differ (%s and %s)", tool, base, next);
}

static void compare_systems(struct owned_diff *owned)
{
    const struct profile_run *base = owned->diff.sides[SIDE_BASE].run;
    const struct profile_run *next = owned->diff.sides[SIDE_NEW].run;
    g_autofree char *libraries = match_changed_libraries(base, next);
    if (libraries)
        texts_add(owned->warnings, "the libraries differ (%s), so the change may be theirs",
                  libraries);
    if (strcmp(base->first_tracer, next->first_tracer) != 0)
        texts_add(owned->warnings, "the tracers differ (%s and %s), so the change may be theirs",
                  base->first_tracer, next->first_tracer);
    if (base->cores != next->cores)
        g_ptr_array_add(owned->warnings, g_strdup("the profiles were made with different --cores"));
    compare_version(owned, "QEMU", base->qemu_version, next->qemu_version);
    compare_version(owned, "LLVM", base->llvm_version, next->llvm_version);
}

static void compare_surroundings(struct owned_diff *owned)
{
    const char *base = owned->hermetic_variables[SIDE_BASE];
    const char *next = owned->hermetic_variables[SIDE_NEW];
    if (!base != !next)
        texts_add(owned->warnings,
                  "only the %s profile was made with --hermetic, so the programs ran in different "
                  "surroundings",
                  base ? "base" : "new");
    else if (g_strcmp0(base, next) != 0)
        texts_add(owned->warnings,
                  "the programs were given different variables (base: %s; new: %s)", base, next);
}

static void compare_conditions(struct owned_diff *owned)
{
    const struct profile_run *base = owned->diff.sides[SIDE_BASE].run;
    const struct profile_run *next = owned->diff.sides[SIDE_NEW].run;

    if (strcmp(base->engine, next->engine) != 0)
        add_obstacle(owned,
                     g_strdup_printf("the engines differ (%s and %s)", base->engine, next->engine));
    else if (base->model_version != next->model_version)
        add_obstacle(owned, g_strdup_printf("the model versions differ (%u and %u)",
                                            base->model_version, next->model_version));
    compare_selections(owned, base, next);
    compare_selected_regions(owned);
    compare_sampling(owned);
}

static void compare_kernels(struct owned_diff *owned)
{
    struct diff *diff = &owned->diff;
    const struct profile_run *base = diff->sides[SIDE_BASE].run, *next = diff->sides[SIDE_NEW].run;
    if (diff_is_mixed(diff))
        texts_add(owned->warnings,
                  "only the %s profile includes the kernel, so cycles and time are not compared",
                  metric_set_has(base->modelled, METRIC_KERNEL_CYCLES) ? "base" : "new");
    if (!metric_set_has(diff->modelled, METRIC_KERNEL_CYCLES) || next->waited <= base->waited)
        return;
    diff->waited_more = next->waited - base->waited;
    texts_add(
        owned->warnings,
        "sleeps and expired waits grew from %g ms to %g ms, which cycles and time leave out%s",
        (double)base->waited / 1e6, (double)next->waited / 1e6,
        metric_set_has(diff->modelled, METRIC_ELAPSED) ? "; elapsed counts them" : "");
}

static const char *name_failure(const bool has_crashed[SIDE_COUNT], bool is_alike)
{
    if (has_crashed[SIDE_NEW])
        return has_crashed[SIDE_BASE] ? "base and new both crashed" : "new crashed";
    if (has_crashed[SIDE_BASE])
        return "base crashed";
    return is_alike ? NULL : "base and new ended differently";
}

static void check_endings(struct owned_diff *owned, struct endings_comparison endings)
{
    const struct profile_run *base = owned->diff.sides[SIDE_BASE].run;
    const struct profile_run *next = owned->diff.sides[SIDE_NEW].run;
    owned->diff.failure = name_failure(
        endings.has_crashed, !endings.difference && base->exit_status == next->exit_status);
    if (endings.difference)
        add_obstacle(owned, endings.difference);
    if (base->exit_status != next->exit_status)
        add_obstacle(owned,
                     g_strdup_printf("the exit statuses differ (base: status %d; new: status %d)",
                                     base->exit_status, next->exit_status));
    else if (base->exit_status != 0)
        texts_add(owned->warnings, "both programs exited with status %d", base->exit_status);
}

static void check_side(struct owned_diff *owned, enum side side, struct diff_terms terms)
{
    const char *name = side == SIDE_BASE ? "base" : "new";
    const struct profile_run *run = owned->diff.sides[side].run;
    const struct profile_run *other = owned->diff.sides[!side].run;
    if (!run->complete)
        add_obstacle(owned, g_strdup_printf("the %s profile is incomplete", name));
    if (run->is_selection_doubted)
        add_obstacle(owned, g_strdup_printf("the %s profile's selection may have handed work to "
                                            "threads that it leaves out",
                                            name));
    const struct profile_cpu *cpu = owned->diff.sides[side].cpu;
    if (cpu->lacking_features)
        add_obstacle(owned, g_strdup_printf("the %s program uses %s, which %s lacks", name,
                                            cpu->lacking_features, cpu->name));
    if (!run->deterministic && !terms.shares_origin)
        texts_add(owned->warnings, "the %s profile is nondeterministic", name);
    for (const char *const *warning = run->warnings; *warning; warning++) {
        if (!g_strv_contains(other->warnings, *warning))
            texts_add(owned->warnings, "in the %s profile, %s", name, *warning);
        else if (side == SIDE_BASE)
            g_ptr_array_add(owned->warnings, g_strdup(*warning));
    }
}

static void advise_hermetic(struct owned_diff *owned)
{
    for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++) {
        if (!owned->diff.sides[side].run->deterministic && !owned->hermetic_variables[side]) {
            g_ptr_array_add(owned->warnings,
                            g_strdup("record both sides with --hermetic, which fixes the random "
                                     "bytes, the clock and the environment"));
            return;
        }
    }
}

/* Between sides with one origin, only the rest of their inputs can make noise. */
static void warn_of_noise(struct owned_diff *owned, const char *unshared)
{
    const struct diff_side *sides = owned->diff.sides;
    if (unshared && memcmp(&sides[SIDE_BASE].cpu->totals, &sides[SIDE_NEW].cpu->totals,
                           sizeof(struct costs)) != 0)
        texts_add(owned->warnings,
                  "the runs are nondeterministic, so some of the change may be noise: a program %s",
                  unshared);
}

static bool read_side(struct owned_diff *owned, enum side side, struct profile *profile,
                      const char *label, struct error *error)
{
    const struct profile_run *run = profile_run(profile);
    owned->diff.sides[side] = (struct diff_side){.label = label, .run = run, .cpu = &run->cpus[0]};
    return (owned->rows[side] = profile_read_rows(profile, 0, PROFILE_BY_FUNCTION, error)) &&
           (owned->region_rows[side] = profile_read_rows(profile, 0, PROFILE_BY_REGION, error)) &&
           hermetic_read(profile, &owned->hermetic_variables[side], error) &&
           sampling_read(profile, &owned->diff.sides[side].sampling, error);
}

struct diff *diff_new_on_terms(struct profile *base, const char *base_label, struct profile *next,
                               const char *new_label, struct diff_terms terms, struct error *error)
{
    struct owned_diff *owned = g_new0(struct owned_diff, 1);
    struct diff *diff = &owned->diff;
    struct profile *const profiles[SIDE_COUNT] = {base, next};
    struct endings_comparison endings;
    if (!read_side(owned, SIDE_BASE, base, base_label, error) ||
        !read_side(owned, SIDE_NEW, next, new_label, error) ||
        !kernel_changes_find(profiles, &diff->kernel_changes, error) ||
        !compare_endings(profiles, &endings, error)) {
        diff_free(diff);
        return NULL;
    }
    choose_metrics(diff);
    rank_functions(owned);
    rank_regions(owned);

    owned->warnings = g_ptr_array_new_with_free_func(g_free);
    if (!terms.do_cpus_differ)
        compare_cpus(owned);
    compare_conditions(owned);
    compare_kernels(owned);
    check_endings(owned, endings);
    compare_systems(owned);
    compare_surroundings(owned);
    check_side(owned, SIDE_BASE, terms);
    check_side(owned, SIDE_NEW, terms);
    if (terms.shares_origin)
        warn_of_noise(owned, terms.unshared);
    else
        advise_hermetic(owned);
    g_ptr_array_add(owned->warnings, NULL);
    diff->warnings = (const char *const *)owned->warnings->pdata;
    if (diff_find_causes(diff, owned->matches, profiles, error))
        return diff;
    diff_free(diff);
    return NULL;
}

struct diff *diff_new(struct profile *base, const char *base_label, struct profile *next,
                      const char *new_label, struct error *error)
{
    return diff_new_on_terms(base, base_label, next, new_label, (struct diff_terms){0}, error);
}

void diff_free(struct diff *diff)
{
    struct owned_diff *owned = (struct owned_diff *)diff;
    if (!owned)
        return;
    g_clear_pointer(&owned->warnings, g_ptr_array_unref);
    g_clear_pointer(&diff->kernel_changes, g_array_unref);
    g_clear_pointer(&owned->matches, g_array_unref);
    g_clear_pointer(&owned->regions, g_array_unref);
    for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++) {
        g_clear_pointer(&owned->rows[side], profile_rows_free);
        g_clear_pointer(&owned->region_rows[side], profile_rows_free);
        g_free(owned->hermetic_variables[side]);
    }
    g_free(owned);
}

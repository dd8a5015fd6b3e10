/* The options that `run` and `compare` share. */
#ifndef TAKT_CLI_RUN_OPTIONS_H
#define TAKT_CLI_RUN_OPTIONS_H

#include "cli/cli.h"
#include "run/session/estimate.h"

struct run_options {
    struct estimate_options estimate;
    GPtrArray *functions; /* what the selection points into */
    GArray *regions;      /* likewise */
    char *changes;        /* and what the estimate's do */
};

enum {
    OPTION_CPU = OPTION_FIRST_OF_RUN,
    OPTION_SET,
    OPTION_ENGINE,
    OPTION_FUNCTION,
    OPTION_RANGE,
    OPTION_REGIONS,
    OPTION_RUN_REGION,
    OPTION_ONLY_MAIN,
    OPTION_SAMPLE,
    OPTION_NO_WARMING,
    OPTION_HERMETIC,
    OPTION_VALUES,
    OPTION_MAX_DISTINCT,
    OPTION_MAX_SEQUENCE,
    OPTION_MAX_INSTRUCTIONS,
    OPTION_NO_CALLS,
    OPTION_EXEC_ARGUMENTS,
    OPTION_NO_PROGRESS,
    OPTION_RUN_TIMELINE,
    OPTION_CLOCK,
    OPTION_GUEST_CPU,
    OPTION_SYSROOT,
    OPTION_QEMU,
    OPTION_RUN_FORCE,
};

/* Entries for an array of `struct option`. */
/* clang-format off */
#define RUN_OPTIONS \
    {"cpu", required_argument, NULL, OPTION_CPU}, \
    {"set", required_argument, NULL, OPTION_SET}, \
    {"engine", required_argument, NULL, OPTION_ENGINE}, \
    {"function", required_argument, NULL, OPTION_FUNCTION}, \
    {"range", required_argument, NULL, OPTION_RANGE}, \
    {"regions", required_argument, NULL, OPTION_REGIONS}, \
    {"region", required_argument, NULL, OPTION_RUN_REGION}, \
    {"only-main", no_argument, NULL, OPTION_ONLY_MAIN}, \
    {"sample", no_argument, NULL, OPTION_SAMPLE}, \
    {"no-warming", no_argument, NULL, OPTION_NO_WARMING}, \
    {"hermetic", no_argument, NULL, OPTION_HERMETIC}, \
    {"values", no_argument, NULL, OPTION_VALUES}, \
    {"max-distinct", required_argument, NULL, OPTION_MAX_DISTINCT}, \
    {"max-sequence", required_argument, NULL, OPTION_MAX_SEQUENCE}, \
    {"max-instructions", required_argument, NULL, OPTION_MAX_INSTRUCTIONS}, \
    {"no-calls", no_argument, NULL, OPTION_NO_CALLS}, \
    {"exec-arguments", no_argument, NULL, OPTION_EXEC_ARGUMENTS}, \
    {"no-progress", no_argument, NULL, OPTION_NO_PROGRESS}, \
    {"timeline", required_argument, NULL, OPTION_RUN_TIMELINE}, \
    {"clock", required_argument, NULL, OPTION_CLOCK}, \
    {"guest-cpu", required_argument, NULL, OPTION_GUEST_CPU}, \
    {"sysroot", required_argument, NULL, OPTION_SYSROOT}, \
    {"force", no_argument, NULL, OPTION_RUN_FORCE}, \
    {"qemu", required_argument, NULL, OPTION_QEMU}

#define SET_OPTION_HELP \
    "  --set KEY=VALUE    change a parameter that `takt cpus CPU` lists; may be repeated\n"

#define RUN_OPTIONS_HELP \
    FORCE_OPTION_HELP \
    "  --cpu CPU          a name from `takt cpus`, a description file, or native\n" \
    SET_OPTION_HELP \
    "  --engine ENGINE    fast (the default) estimates cycles; count only counts;\n" \
    "                     mca is LLVM's own model, a slow baseline\n" \
    "  --function NAME    count only this function and what it calls; may be repeated\n" \
    "  --range A-B        likewise, from the instruction at address A to the one at B\n" \
    "  --regions FILE     likewise, the regions of a manifest in either of MCAD's forms\n" \
    "  --region NAME      likewise, the code between TAKT_BEGIN(\"NAME\") and TAKT_END()\n" \
    "  --only-main        count only the executable's own code, not its libraries'\n" \
    "  --no-warming       with a selection, skip the rest, which is faster but starts cold\n" \
    "  --sample           time only windows of a long run, and give a confidence interval\n" \
    "  --hermetic         fix the environment, stack, random bytes and clock, so that the\n" \
    "                     result is the same for any folder, user or machine;\n" \
    "                     TAKT_KEEP_ENV=A,B passes those variables on\n" \
    "  --values           record each instruction's results, for `takt values`\n" \
    "  --max-distinct N   of them, the different ones to count for each instruction\n" \
    "  --max-sequence N   and how many to keep in order\n" \
    "  --max-instructions N\n" \
    "                     end the program once N instructions are counted\n" \
    "  --no-calls         leave out the call graph, which is a little faster\n" \
    "  --exec-arguments   record the arguments of each program that the command starts,\n" \
    "                     and not just its name; they may hold secrets\n" \
    "  --no-progress      do not count the instructions of a long run on the terminal\n" \
    "  --timeline START[+COUNT]\n" \
    "                     keep the times of COUNT (48) instructions, after START counted\n" \
    "                     ones, for `takt why --timeline`\n" \
    "  --clock RATE       for estimated time, as in 3.2 (GHz) or 800MHz\n" \
    "  --guest-cpu MODEL  QEMU's -cpu, where the program should see other features\n" \
    "  --sysroot DIR      where a cross-compiled program's libraries are\n" \
    "  --qemu PATH        the qemu-user to run it under\n"
/* clang-format on */

void run_options_init(struct run_options *options);
void run_options_clear(struct run_options *options);

/* Checks a value of --set, and appends it to `changes`: NULL at first, and freed with g_free. */
bool run_options_add_change(char **changes, const char *text, struct error *error);

/* Reads the value of --clock. */
bool run_options_parse_clock(const char *text, double *ghz, struct error *error);

static inline bool run_options_include(int option)
{
    return option >= OPTION_FIRST_OF_RUN && option < OPTION_FIRST_OF_COMMAND;
}

/* Applies one of RUN_OPTIONS. `value` must outlive `options`. For OPTION_INVALID it returns false
 * and leaves `error` alone, so it can be the default case of a switch. */
bool run_options_apply(struct run_options *options, int option, const char *value,
                       struct error *error);

#endif

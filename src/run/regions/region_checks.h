/* Whether the regions that a user selected exist, and ran. */
#ifndef TAKT_RUN_REGIONS_REGION_CHECKS_H
#define TAKT_RUN_REGIONS_REGION_CHECKS_H

#include "sim/driver/simulation.h"

/* Before the run: refuses addresses and offsets that cannot be of the program's instructions. */
bool regions_check_places(const struct selection *selection, const char *program,
                          const char *sysroot, struct error *error);

/* After it. Whole functions are left to functions_check_ran. */
bool regions_check_ran(const struct simulation *simulation, int exit_status, struct error *error);

#endif

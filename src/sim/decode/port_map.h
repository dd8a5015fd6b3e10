/* The model's ports: LLVM's units as the CPU description changes them, and ports for memory.
 *
 * LLVM's models disagree on how to describe loads and stores, and often get them wrong. So their
 * memory units are dropped, and accesses go to ports that the CPU's parameters lay out. */
#ifndef TAKT_SIM_DECODE_PORT_MAP_H
#define TAKT_SIM_DECODE_PORT_MAP_H

#include "sim/decode/timing.h"

/* Fills in all of the tables' ports and their names. */
bool port_map_build(struct timing_tables *tables, struct error *error);

uint32_t port_map_of_units(const struct timing_tables *tables, uint64_t units);

/* Reads "P0|P1 Divider*4" into the timing's uses; "none" is no port at all. */
bool port_map_parse(const struct timing_tables *tables, const char *text, struct timing *timing,
                    struct error *error);

#endif

/* From a form's measured costs to the corrections that a description needs for them. */
#ifndef TAKT_HOST_CALIBRATE_OPCODES_RULES_H
#define TAKT_HOST_CALIBRATE_OPCODES_RULES_H

#include "host/calibrate/opcodes_trial.h"

#include <jansson.h>

/* Adds the units that the rules for dividers name. */
void rules_add_dividers(json_t *units);

/* The nearest likely throughput: one micro-op on some ports, or else halves or whole cycles. */
double rules_snap(double cycles);

/* The fields of a rule for one member of a form. It is empty if the model is right already. */
json_t *rule_for(const struct timing_tables *tables, const struct decoded *member,
                 const struct opcode_form *form, const struct form_costs *costs);

/* Takes `fields`, and adds the opcode to the rule that has just those, or else to a new one. */
void rules_add(json_t *rules, const char *opcode, json_t *fields);

#endif

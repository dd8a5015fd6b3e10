/* What the following of calls must know of a block's code. */
#ifndef TAKT_SIM_CODE_CALL_SHAPES_H
#define TAKT_SIM_CODE_CALL_SHAPES_H

#include "sim/code/code.h"

/* Fills in the block's routine and the fields after it, once its function is known. */
void call_shape_block(struct code *code, struct code_block *block);

#endif

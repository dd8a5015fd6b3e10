/* What the following of calls must know of a block's code. */
#ifndef TAKT_COLLECT_CALL_SHAPES_H
#define TAKT_COLLECT_CALL_SHAPES_H

#include "collect/code.h"

/* Fills in the block's routine and the fields after it, once its function is known. */
void call_shape_block(struct code *code, struct code_block *block);

#endif

/* Cycles for a tree whose engine timed instructions, but not calls. */
#ifndef TAKT_PROFILE_CALL_SHARES_H
#define TAKT_PROFILE_CALL_SHARES_H

#include "profile/call_tree.h"

/* Shares each function's own cycles among its nodes, by their instructions. */
void call_share_self(struct call_tree *tree, const struct profile_rows *functions);

/* Derives the cycles of functions and edges from the nodes' inclusive ones. */
void call_share_inclusive(struct call_tree *tree);

#endif

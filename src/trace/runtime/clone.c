#include "trace/runtime/clone.h"

#include "trace/runtime/ids.h"

#include <unistd.h>

void clone_start_child(const struct clone *clone)
{
    self.id = gettid();
    pid_t shown = ids_assign(clone->shown_id, self.id);
    self.clear_id = clone->flags & CLONE_CHILD_CLEARTID ? clone->child_id : 0;
    self.robust_list = 0;
    self.state.gpr[RAX] = 0;
    if (clone->stack)
        self.state.gpr[RSP] = clone->stack;
    if (clone->flags & CLONE_SETTLS)
        self.state.fs_base = clone->tls;
    if (clone->flags & CLONE_CHILD_SETTID)
        copy_to_guest(clone->child_id, &shown, sizeof shown);
}

void clone_tell_parent(const struct clone *clone, pid_t child)
{
    pid_t shown = ids_assign(clone->shown_id, child);
    if (clone->flags & CLONE_PARENT_SETTID)
        copy_to_guest(clone->parent_id, &shown, sizeof shown);
}

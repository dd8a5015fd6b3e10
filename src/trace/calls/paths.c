/* SPDX-License-Identifier: MIT */
#include "trace/calls/paths.h"

#include "trace/calls/descriptors.h"

#include <fcntl.h>
#include <string.h>

enum {
    OPEN_UNNAMED = 020000000, /* O_TMPFILE's own bit; like O_TRUNC, the same for every guest */
    SECTOR_BYTES = 512,
    LARGEST_UNALLOCATED = 1 << 16, /* some file systems keep a small file in its inode */
};

static const char *path_of(const struct call *call)
{
    return call_memory(call, call->arguments[call->rule.argument]);
}

/* The kernel checks the pointer. */
static bool look_at(const struct call *call, int flags, struct statx *status)
{
    int directory =
        call->rule.traits & RULE_AT ? (int)call->arguments[call->rule.argument - 1] : AT_FDCWD;
    return call->arguments[call->rule.argument] &&
           file_look_at(directory, path_of(call), flags, status);
}

static uint64_t count_components(const char *path)
{
    uint64_t count = 0;
    for (; path && *(path += strspn(path, "/")); path += strcspn(path, "/"))
        count++;
    return count;
}

/* A sparse file has nothing in its holes to free. */
static uint64_t stored_bytes(const struct statx *status)
{
    uint64_t size = status->stx_size, allocated = status->stx_blocks * SECTOR_BYTES;
    if (!S_ISREG(status->stx_mode))
        return 0;
    return size > allocated + LARGEST_UNALLOCATED ? allocated : size;
}

static void enter_open(struct call *call)
{
    uint64_t flags = call->arguments[call->rule.argument + 1];
    if (call->rule.form == FORM_CREAT)
        flags = call->rules->open_create | O_TRUNC;
    if (call->rule.form == FORM_OPEN_HOW &&
        !guest_read(call_memory(call, flags), sizeof flags, &flags))
        return;
    call->file_existed = !(flags & OPEN_UNNAMED);
    if (!(flags & (call->rules->open_create | O_TRUNC)))
        return;
    struct statx status;
    if (!look_at(call, 0, &status))
        call->file_existed = false;
    else if (flags & O_TRUNC)
        call->file_bytes = stored_bytes(&status);
}

static void enter_close(struct call *call)
{
    struct statx status;
    if (!file_look_at((int)call->arguments[0], "", AT_EMPTY_PATH, &status))
        return;
    if (!status.stx_nlink)
        call->file_bytes = stored_bytes(&status);
    if (S_ISFIFO(status.stx_mode)) {
        call->record.file = FILE_PIPE;
        call->record.file_id = file_id_of(&status);
    }
}

void paths_enter(struct call *call)
{
    if (call->rule.form == FORM_CLOSE) {
        enter_close(call);
        return;
    }
    const char *path = guest_string(path_of(call));
    call->record.count = count_components(path);
    struct statx status;
    if (call->record.class == CALL_OPEN)
        enter_open(call);
    else if (call->record.class == CALL_REMOVE && look_at(call, AT_SYMLINK_NOFOLLOW, &status) &&
             status.stx_nlink == 1)
        call->file_bytes = stored_bytes(&status);
    else if (call->record.class == CALL_LOOKUP && call->rule.traits & RULE_AT && (!path || !*path))
        call->record.class = CALL_DESCRIPTOR; /* as glibc's fstat is */
}

void paths_leave(struct call *call)
{
    struct system_call *record = &call->record;
    if (record->class == CALL_EXEC)
        record->class = CALL_LOOKUP;
    if (call->error)
        return;
    record->bytes = call->file_bytes;
    if (record->class == CALL_OPEN) {
        descriptor_describe((int)call->result, record);
        record->class = call->file_existed ? CALL_OPEN : CALL_CREATE;
    } else if (record->class == CALL_LOOKUP || record->class == CALL_CREATE) {
        /* It may be gone from there: after chdir, or as QEMU found it in a sysroot. */
        struct statx status;
        bool is_found = look_at(call, AT_SYMLINK_NOFOLLOW, &status);
        record->file = is_found ? file_kind_of(&status) : FILE_REGULAR;
        if (is_found && (record->class == CALL_LOOKUP || call->rule.form == FORM_MAKE))
            record->file_id = file_id_of(&status);
    }
}

/* SPDX-License-Identifier: MIT */
#include "trace/calls/links.h"

#include "trace/calls/descriptors.h"

#include <netinet/in.h>
#include <stddef.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

union socket_name {
    struct sockaddr any;
    struct sockaddr_in internet; /* IPv6 has its port in the same place */
    struct sockaddr_un local;
};

static socklen_t name_socket(int descriptor, bool of_peer, union socket_name *name)
{
    socklen_t size = sizeof *name;
    int failed = of_peer ? getpeername(descriptor, &name->any, &size)
                         : getsockname(descriptor, &name->any, &size);
    return failed ? 0 : (socklen_t)call_min(size, sizeof *name);
}

/* The client's port; or its process and the server's path. 0 if it is not connected. */
static uint64_t key_of_connection(int descriptor, enum file_kind kind, bool is_server)
{
    union socket_name name;
    if (kind == FILE_NETWORK) {
        bool has_port = name_socket(descriptor, is_server, &name) &&
                        (name.any.sa_family == AF_INET || name.any.sa_family == AF_INET6);
        return has_port ? name.internet.sin_port : 0;
    }
    struct ucred client = {.pid = getpid()};
    socklen_t size = name_socket(descriptor, !is_server, &name);
    if (!size || (is_server && getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &client,
                                          &(socklen_t){sizeof client}) != 0))
        return 0;
    const uint64_t odd = 0x9e3779b97f4a7c15;
    uint64_t key = (uint64_t)client.pid;
    for (size_t i = 0; i < size; i++)
        key = (key + ((const uint8_t *)&name)[i]) * odd;
    return key >> 1;
}

/* `key` is 0 unless the two ends were made together. */
static bool link_socket(int descriptor, bool is_server, uint64_t key, struct system_call *link)
{
    *link = (struct system_call){.class = CALL_LINK, .count = is_server};
    descriptor_describe(descriptor, link);
    if (link->file != FILE_SOCKET && link->file != FILE_NETWORK)
        return false;
    link->offset = key ? key : key_of_connection(descriptor, link->file, is_server);
    return link->offset != 0;
}

static unsigned link_pair(const struct call *call, struct system_call links[MAX_LINKS])
{
    const char *ends = call_memory(call, call->arguments[3]);
    uint64_t key = call->record.file_id >> 1;
    unsigned count = 0;
    for (unsigned end = 0; end < MAX_LINKS; end++)
        count += link_socket((int)guest_load(ends + end * sizeof(int), sizeof(int)), end, key,
                             &links[count]);
    return count;
}

unsigned links_describe(const struct call *call, int64_t result,
                        struct system_call links[MAX_LINKS])
{
    enum call_class class = call->record.class;
    if ((class == CALL_FORK || class == CALL_VFORK) && result > 0) {
        links[0] = (struct system_call){.class = CALL_LINK, .offset = (uint64_t)result};
        return 1;
    }
    if (call->rule.form == FORM_SOCKET_PAIR && result == 0)
        return link_pair(call, links);
    if (call->rule.form != FORM_CONNECT)
        return 0;
    if (call->rule.argument)
        return result >= 0 && link_socket((int)result, true, 0, links);
    /* One that does not block has failed with EINPROGRESS, but has its port. */
    return link_socket((int)call->arguments[0], false, 0, links);
}

void links_leave_reaping(struct call *call)
{
    /* In a siginfo_t, it follows three ints at the alignment of a word. */
    const uint64_t pid_offset = call->rules->word_bytes == sizeof(uint64_t) ? 16 : 12;
    uint64_t child = call->result, info = call->arguments[call->rule.argument];
    if (call->error)
        return;
    if (call->rule.argument && info)
        child = guest_load(call_memory(call, info + pid_offset), sizeof(int32_t));
    call->record.count = 1;
    call->record.offset = child;
}

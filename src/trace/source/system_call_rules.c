#include "trace/source/system_call_rules.h"

#include "trace/format/system_call.h"
#include "trace/source/system_call_name.h"

#include <elf.h>
#include <glib.h>

/* A name that ends in "_time64" takes the rule of the rest of it, with RULE_WIDE. */
static const struct {
    struct call_rule rule;
    const char *names;
} table[] = {
    {{CALL_TRIVIAL, FORM_SOCKETCALL, 0, 0}, "socketcall"},
    {{CALL_TRIVIAL, FORM_IPC, 0, 0}, "ipc"},
    {{CALL_CLOCK, FORM_PLAIN, 0, 0}, "clock_getres getcpu"},
    {{CALL_CLOCK, FORM_GET_CLOCK, 0, 0}, "clock_gettime"},
    {{CALL_CLOCK, FORM_GET_CLOCK, 0, RULE_WIDE}, "clock_gettime64"},
    {{CALL_CLOCK, FORM_GET_TIME_OF_DAY, 0, RULE_MICRO}, "gettimeofday"},
    {{CALL_CLOCK, FORM_GET_SECONDS, 0, 0}, "time"},
    {{CALL_TRIVIAL, FORM_ALARM, 0, 0}, "alarm"},
    {{CALL_TRIVIAL, FORM_INTERVAL_TIMER, 0, RULE_MICRO}, "setitimer"},
    {{CALL_DESCRIPTOR, FORM_TIMER_DESCRIPTOR, 0, 0}, "timerfd_settime"},
    {{CALL_DESCRIPTOR, FORM_TIMER_DESCRIPTOR, 0, RULE_WIDE}, "timerfd_settime64"},
    {{CALL_DESCRIPTOR, FORM_PLAIN, 0, 0},
     "fstat fstat64 fstatfs fstatfs64 lseek _llseek fcntl fcntl64 ioctl dup dup2 dup3 flock fchdir "
     "getcwd fadvise64 fadvise64_64 arm_fadvise64_64 readahead fgetxattr flistxattr epoll_ctl bind "
     "listen shutdown getsockname getpeername getsockopt setsockopt timerfd_gettime "
     "timerfd_gettime64 inotify_rm_watch"},
    {{CALL_CLOSE, FORM_CLOSE, 0, 0}, "close"},
    {{CALL_CLOSE, FORM_PLAIN, 0, 0}, "close_range"},

    {{CALL_READ, FORM_BUFFER, 0, 0}, "read recv recvfrom"},
    {{CALL_READ, FORM_BUFFER, 3, 0}, "pread64"},
    {{CALL_READ, FORM_VECTOR, 0, 0}, "readv"},
    {{CALL_READ, FORM_VECTOR, 3, 0}, "preadv preadv2"},
    {{CALL_READ, FORM_MESSAGE, 0, 0}, "recvmsg"},
    {{CALL_READ, FORM_MESSAGES, 0, 0}, "recvmmsg"},
    {{CALL_WRITE, FORM_BUFFER, 0, 0}, "write send sendto"},
    {{CALL_WRITE, FORM_BUFFER, 3, 0}, "pwrite64"},
    {{CALL_WRITE, FORM_VECTOR, 0, 0}, "writev vmsplice"},
    {{CALL_WRITE, FORM_VECTOR, 3, 0}, "pwritev pwritev2"},
    {{CALL_WRITE, FORM_MESSAGE, 0, 0}, "sendmsg"},
    {{CALL_WRITE, FORM_MESSAGES, 0, 0}, "sendmmsg"},
    {{CALL_TRANSFER, FORM_TRANSFER, 0, 0}, "sendfile sendfile64"},
    {{CALL_TRANSFER, FORM_TRANSFER, 1, 0}, "tee"},
    {{CALL_TRANSFER, FORM_TRANSFER, 2, 0}, "splice copy_file_range"},
    {{CALL_LIST, FORM_LIST, 0, 0}, "getdents"},
    {{CALL_LIST, FORM_LIST, 0, RULE_WIDE}, "getdents64"},
    {{CALL_RANDOM, FORM_RANDOM, 0, 0}, "getrandom"},
    {{CALL_NEW_DESCRIPTOR, FORM_NEW_DESCRIPTOR, 0, 0},
     "socket eventfd eventfd2 epoll_create epoll_create1 timerfd_create signalfd signalfd4 "
     "inotify_init inotify_init1 memfd_create pidfd_open"},
    {{CALL_NEW_DESCRIPTOR, FORM_PIPE, 0, 0}, "pipe pipe2"},
    {{CALL_NEW_DESCRIPTOR, FORM_SOCKET_PAIR, 0, 0}, "socketpair"},
    {{CALL_CONNECT, FORM_CONNECT, 0, 0}, "connect"},
    {{CALL_CONNECT, FORM_CONNECT, 1, 0}, "accept accept4"},

    {{CALL_LOOKUP, FORM_PATH, 0, 0},
     "stat stat64 lstat lstat64 access readlink chdir chroot statfs statfs64 getxattr lgetxattr "
     "listxattr llistxattr"},
    {{CALL_LOOKUP, FORM_PATH, 1, 0}, "inotify_add_watch"},
    {{CALL_LOOKUP, FORM_PATH, 1, RULE_AT},
     "newfstatat fstatat64 statx faccessat faccessat2 readlinkat name_to_handle_at"},
    {{CALL_OPEN, FORM_OPEN, 0, 0}, "open"},
    {{CALL_OPEN, FORM_OPEN, 1, RULE_AT}, "openat"},
    {{CALL_OPEN, FORM_OPEN_HOW, 1, RULE_AT}, "openat2"},
    {{CALL_OPEN, FORM_CREAT, 0, 0}, "creat"},
    {{CALL_CREATE, FORM_MAKE, 0, 0}, "mkdir mknod"},
    {{CALL_CREATE, FORM_MAKE, 1, RULE_AT}, "mkdirat mknodat"},
    {{CALL_CREATE, FORM_PATH, 1, 0}, "link symlink rename"},
    {{CALL_CREATE, FORM_PATH, 2, RULE_AT}, "symlinkat"},
    {{CALL_CREATE, FORM_PATH, 3, RULE_AT}, "linkat renameat renameat2"},
    {{CALL_REMOVE, FORM_PATH, 0, 0}, "unlink rmdir"},
    {{CALL_REMOVE, FORM_PATH, 1, RULE_AT}, "unlinkat"},
    {{CALL_CHANGE, FORM_PATH, 0, 0},
     "chmod chown chown32 lchown lchown32 truncate truncate64 utime utimes setxattr lsetxattr "
     "removexattr lremovexattr"},
    {{CALL_CHANGE, FORM_PATH, 1, RULE_AT}, "fchmodat fchmodat2 fchownat futimesat utimensat"},
    {{CALL_CHANGE, FORM_PLAIN, 0, 0},
     "fchmod fchown fchown32 ftruncate ftruncate64 fallocate fsync fdatasync sync syncfs msync "
     "sync_file_range sync_file_range2 arm_sync_file_range fsetxattr fremovexattr"},
    {{CALL_EXEC, FORM_PATH, 0, 0}, "execve"},
    {{CALL_EXEC, FORM_PATH, 1, RULE_AT}, "execveat"},

    {{CALL_POLL, FORM_POLL, 2, RULE_MILLI}, "poll"},
    {{CALL_POLL, FORM_POLL, 2, 0}, "ppoll"},
    {{CALL_POLL, FORM_SELECT, 4, RULE_MICRO}, "select _newselect"},
    {{CALL_POLL, FORM_SELECT, 4, 0}, "pselect6"},
    {{CALL_POLL, FORM_EPOLL, 3, RULE_MILLI}, "epoll_wait epoll_pwait"},
    {{CALL_POLL, FORM_EPOLL, 3, RULE_WIDE}, "epoll_pwait2"},
    {{CALL_WAIT, FORM_PLAIN, 0, 0}, "sched_yield semop futex_waitv"},
    {{CALL_WAIT, FORM_REAP, 0, 0}, "wait4 waitpid"},
    {{CALL_WAIT, FORM_REAP, 2, 0}, "waitid"},
    {{CALL_WAIT, FORM_PAUSE, 0, 0}, "pause sigsuspend rt_sigsuspend"},
    {{CALL_WAIT, FORM_SLEEP, 0, 0}, "nanosleep"},
    {{CALL_WAIT, FORM_CLOCK_SLEEP, 2, 0}, "clock_nanosleep"},
    {{CALL_WAIT, FORM_TIMED_WAIT, 2, 0}, "rt_sigtimedwait"},
    {{CALL_WAIT, FORM_TIMED_WAIT, 3, 0}, "semtimedop"},
    {{CALL_WAIT, FORM_FUTEX, 3, 0}, "futex"},
    {{CALL_SIGNAL, FORM_PLAIN, 0, 0}, "sigreturn rt_sigreturn"},

    {{CALL_MAP, FORM_MAP, 0, 0}, "mmap"},
    {{CALL_MAP, FORM_MAP_PAGES, 0, 0}, "mmap2"},
    {{CALL_MAP, FORM_ATTACH, 0, 0}, "shmat"},
    {{CALL_UNMAP, FORM_DETACH, 0, 0}, "shmdt"},
    {{CALL_UNMAP, FORM_RANGE, 0, 0}, "munmap"},
    {{CALL_REMAP, FORM_REMAP, 0, 0}, "mremap"},
    {{CALL_PROTECT, FORM_RANGE, 0, 0}, "mprotect pkey_mprotect"},
    {{CALL_POPULATE, FORM_RANGE, 0, 0}, "mlock mlock2"},
    {{CALL_ADVISE, FORM_ADVISE, 0, 0}, "madvise"},
    {{CALL_BREAK, FORM_BREAK, 0, 0}, "brk"},

    {{CALL_FORK, FORM_PLAIN, 0, 0}, "fork"},
    {{CALL_VFORK, FORM_PLAIN, 0, 0}, "vfork"},
    {{CALL_FORK, FORM_CLONE, 0, 0}, "clone"},
    {{CALL_FORK, FORM_CLONE3, 0, 0}, "clone3"},
    {{CALL_EXIT_THREAD, FORM_PLAIN, 0, 0}, "exit"},
    {{CALL_EXIT, FORM_PLAIN, 0, 0}, "exit_group"},
};

/* By socketcall's first argument, as in <linux/net.h>. */
static const char *const socket_calls[RULED_SOCKET_CALLS] = {
    "",           "socket",      "bind",        "connect",    "listen",
    "accept",     "getsockname", "getpeername", "socketpair", "send",
    "recv",       "sendto",      "recvfrom",    "shutdown",   "setsockopt",
    "getsockopt", "sendmsg",     "recvmsg",     "accept4",    "recvmmsg",
    "sendmmsg"};

static GHashTable *index_table(void)
{
    GHashTable *rules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        g_autofree char **names = g_strsplit(table[i].names, " ", -1);
        for (char **name = names; *name; name++)
            g_hash_table_insert(rules, *name, (void *)&table[i].rule);
    }
    return rules;
}

static struct call_rule rule_named(GHashTable *rules, const char *name)
{
    const char *suffix = strstr(name, "_time64");
    g_autofree char *stem = suffix ? g_strndup(name, (size_t)(suffix - name)) : NULL;
    const struct call_rule *found = g_hash_table_lookup(rules, stem ? stem : name);
    struct call_rule rule = found ? *found : (struct call_rule){CALL_TRIVIAL, FORM_PLAIN, 0, 0};
    rule.traits |= stem ? RULE_WIDE : 0;
    return rule;
}

static struct call_rule rule_on(const struct arch *arch, GHashTable *rules, const char *name)
{
    struct call_rule rule = rule_named(rules, name);
    bool is_i386 = arch->elf_machine == EM_386, is_s390 = arch->elf_machine == EM_S390;
    if (((is_i386 || is_s390) && g_str_equal(name, "mmap")) ||
        (is_i386 && g_str_equal(name, "select")))
        rule.traits |= RULE_INDIRECT;
    if (is_s390 && rule.form == FORM_CLONE)
        rule.argument = 1;
    return rule;
}

/* From Linux's <asm/errno.h>, <asm/fcntl.h> and <asm/mman.h>. */
static struct call_rules constants_of(unsigned elf_machine)
{
    if (elf_machine == EM_MIPS)
        return (struct call_rules){.first_number = 4000,
                                   .timed_out = 145,
                                   .no_such_call = 89,
                                   .open_create = 0x100,
                                   .map_anonymous = 0x800,
                                   .map_populated = 0x10000 | 0x8000,
                                   .map_stack = 0x40000 | 0x1000,
                                   .map_huge = 0x80000};
    return (struct call_rules){.timed_out = 110,
                               .no_such_call = 38,
                               .open_create = 0x40,
                               .map_anonymous = 0x20,
                               .map_populated = 0x8000 | (elf_machine == EM_PPC64 ? 0x80 : 0x2000),
                               .map_stack = 0x20000 | 0x100,
                               .map_huge = 0x40000};
}

struct call_rules system_call_rules(const struct arch *arch)
{
    struct call_rules rules = constants_of(arch->elf_machine);
    rules.word_bytes = arch->word_bytes;
    rules.is_big_endian = arch->is_big_endian;
    rules.aligns_pairs = arch->elf_machine == EM_ARM || arch->elf_machine == EM_MIPS;
    g_autoptr(GHashTable) named = index_table();
    for (unsigned i = 0; i < RULED_CALLS; i++)
        rules.calls[i] = rule_on(arch, named, system_call_name(arch, rules.first_number + i));
    for (unsigned i = 0; i < RULED_SOCKET_CALLS; i++)
        rules.socket_calls[i] = rule_named(named, socket_calls[i]);
    return rules;
}

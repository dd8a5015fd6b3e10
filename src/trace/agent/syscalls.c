/* SPDX-License-Identifier: MIT */
#include "trace/agent/syscalls.h"

#include <linux/net.h>
#include <string.h>

enum numbering {
    X86_64,
    GENERIC,
    I386,
    ARM,
    MIPS,
    PPC64,
    S390X,
    NUMBERINGS
};

/* The numbers are those of Linux's <asm/unistd.h>; -1 where there is none. */
static const struct call {
    int16_t numbers[NUMBERINGS];
    enum syscall_kind kind;
    struct path_call path;
} calls[] = {
    /* clang-format off */
    {{   2,  -1,   5,   5,4005,   5,   5}, SYSCALL_OPEN, {PATH_OPEN, 0, false}}, /* open */
    {{ 257,  56, 295, 322,4288, 286, 288}, SYSCALL_OPENAT, {PATH_OPEN, 1, true}}, /* openat */
    {{ 437, 437, 437, 437,4437, 437, 437}, .path = {PATH_OPEN_HOW, 1, true}}, /* openat2 */
    {{  85,  -1,   8,   8,4008,   8,   8}, .path = {PATH_CREAT, 0, false}}, /* creat */
    {{   4,  -1, 106, 106,4106, 106, 106}, .path = {PATH_STAT, 0, false}}, /* stat */
    {{   6,  -1, 107, 107,4107, 107, 107}, .path = {PATH_STAT, 0, false}}, /* lstat */
    {{  -1,  -1, 195, 195,4213,  -1,  -1}, .path = {PATH_STAT, 0, false}}, /* stat64 */
    {{  -1,  -1, 196, 196,4214,  -1,  -1}, .path = {PATH_STAT, 0, false}}, /* lstat64 */
    {{ 262,  79,  -1,  -1,  -1, 291, 293}, .path = {PATH_STAT, 1, true}}, /* newfstatat */
    {{  -1,  -1, 300, 327,4293,  -1,  -1}, .path = {PATH_STAT, 1, true}}, /* fstatat64 */
    {{ 332, 291, 383, 397,4366, 383, 379}, .path = {PATH_STAT, 1, true}}, /* statx */
    {{  21,  -1,  33,  33,4033,  33,  33}, .path = {PATH_LOOK, 0, false}}, /* access */
    {{ 269,  48, 307, 334,4300, 298, 300}, .path = {PATH_LOOK, 1, true}}, /* faccessat */
    {{ 439, 439, 439, 439,4439, 439, 439}, .path = {PATH_LOOK, 1, true}}, /* faccessat2 */
    {{  89,  -1,  85,  85,4085,  85,  85}, .path = {PATH_LOOK, 0, false}}, /* readlink */
    {{ 267,  78, 305, 332,4298, 296, 298}, .path = {PATH_LOOK, 1, true}}, /* readlinkat */
    {{  80,  49,  12,  12,4012,  12,  12}, .path = {PATH_LOOK, 0, false}}, /* chdir */
    {{ 137,  43,  99,  99,4099,  99,  99}, .path = {PATH_LOOK, 0, false}}, /* statfs */
    {{  -1,  -1, 268, 266,4255, 252, 265}, .path = {PATH_LOOK, 0, false}}, /* statfs64 */
    {{ 191,   8, 229, 229,4227, 212, 227}, .path = {PATH_LOOK, 0, false}}, /* getxattr */
    {{ 192,   9, 230, 230,4228, 213, 228}, .path = {PATH_LOOK, 0, false}}, /* lgetxattr */
    {{ 194,  11, 232, 232,4230, 215, 230}, .path = {PATH_LOOK, 0, false}}, /* listxattr */
    {{ 195,  12, 233, 233,4231, 216, 231}, .path = {PATH_LOOK, 0, false}}, /* llistxattr */
    {{ 254,  27, 292, 317,4285, 276, 285}, .path = {PATH_LOOK, 1, false}}, /* inotify_add_watch */
    {{ 303, 264, 341, 370,4339, 345, 335}, .path = {PATH_LOOK, 1, true}}, /* name_to_handle_at */
    {{  -1,  -1,  89,  -1,4089,  89,  89}, .path = {PATH_LIST, 0, false}}, /* readdir */
    {{  78,  -1, 141, 141,4141, 141, 141}, .path = {PATH_LIST, 0, false}}, /* getdents */
    {{ 217,  61, 220, 217,4219, 202, 220}, .path = {PATH_LIST, 0, false}}, /* getdents64 */
    {{  59, 221,  11,  11,4011,  11,  11}, .path = {PATH_EXEC, 0, false}}, /* execve */
    {{ 322, 281, 358, 387,4356, 362, 354}, .path = {PATH_EXEC, 1, true}}, /* execveat */
    {{  83,  -1,  39,  39,4039,  39,  39}, .path = {PATH_ENTRY, 0, false}}, /* mkdir */
    {{ 258,  34, 296, 323,4289, 287, 289}, .path = {PATH_ENTRY, 1, true}}, /* mkdirat */
    {{ 133,  -1,  14,  14,4014,  14,  14}, .path = {PATH_ENTRY, 0, false}}, /* mknod */
    {{ 259,  33, 297, 324,4290, 288, 290}, .path = {PATH_ENTRY, 1, true}}, /* mknodat */
    {{  88,  -1,  83,  83,4083,  83,  83}, .path = {PATH_ENTRY, 1, false}}, /* symlink */
    {{ 266,  36, 304, 331,4297, 295, 297}, .path = {PATH_ENTRY, 2, true}}, /* symlinkat */
    {{  87,  -1,  10,  10,4010,  10,  10}, .path = {PATH_ENTRY, 0, false}}, /* unlink */
    {{ 263,  35, 301, 328,4294, 292, 294}, .path = {PATH_ENTRY, 1, true}}, /* unlinkat */
    {{  84,  -1,  40,  40,4040,  40,  40}, .path = {PATH_ENTRY, 0, false}}, /* rmdir */
    {{  86,  -1,   9,   9,4009,   9,   9}, .path = {PATH_LINK, 0, false}}, /* link */
    {{ 265,  37, 303, 330,4296, 294, 296}, .path = {PATH_LINK, 1, true}}, /* linkat */
    {{  82,  -1,  38,  38,4038,  38,  38}, .path = {PATH_RENAME, 0, false}}, /* rename */
    {{ 264,  38, 302, 329,4295, 293, 295}, .path = {PATH_RENAME, 1, true}}, /* renameat */
    {{ 316, 276, 353, 382,4351, 357, 347}, .path = {PATH_RENAME_HOW, 1, true}}, /* renameat2 */
    {{  76,  45,  92,  92,4092,  92,  92}, .path = {PATH_CHANGE, 0, false}}, /* truncate */
    {{  -1,  -1, 193, 193,4211,  -1,  -1}, .path = {PATH_CHANGE, 0, false}}, /* truncate64 */
    {{  90,  -1,  15,  15,4015,  15,  15}, .path = {PATH_CHANGE, 0, false}}, /* chmod */
    {{ 268,  53, 306, 333,4299, 297, 299}, .path = {PATH_CHANGE, 1, true}}, /* fchmodat */
    {{  92,  -1, 182, 182,4202, 181, 212}, .path = {PATH_CHANGE, 0, false}}, /* chown */
    {{  94,  -1,  16,  16,4016,  16, 198}, .path = {PATH_CHANGE, 0, false}}, /* lchown */
    {{  -1,  -1, 212, 212,  -1,  -1,  -1}, .path = {PATH_CHANGE, 0, false}}, /* chown32 */
    {{  -1,  -1, 198, 198,  -1,  -1,  -1}, .path = {PATH_CHANGE, 0, false}}, /* lchown32 */
    {{ 260,  54, 298, 325,4291, 289, 291}, .path = {PATH_CHANGE, 1, true}}, /* fchownat */
    {{ 132,  -1,  30,  -1,4030,  30,  30}, .path = {PATH_CHANGE, 0, false}}, /* utime */
    {{ 235,  -1, 271, 269,4267, 251, 313}, .path = {PATH_CHANGE, 0, false}}, /* utimes */
    {{ 261,  -1, 299, 326,4292, 290, 292}, .path = {PATH_CHANGE, 1, true}}, /* futimesat */
    {{ 280,  88, 320, 348,4316, 304, 315}, .path = {PATH_CHANGE, 1, true}}, /* utimensat */
    {{  -1,  -1, 412, 412,4412,  -1,  -1}, .path = {PATH_CHANGE, 1, true}}, /* utimensat_time64 */
    {{  41, 198, 359, 281,4183, 326, 359}, .path = {PATH_SOCKET, 0, false}}, /* socket */
    {{  49, 200, 361, 282,4169, 327, 361}, .path = {PATH_BIND, 0, false}}, /* bind */
    {{  42, 203, 362, 283,4170, 328, 362}, SYSCALL_CONNECT, {PATH_CONNECT, 0, false}}, /* connect */
    {{  -1,  -1, 102,  -1,4102, 102, 102}, .path = {PATH_SOCKETCALL, 0, false}}, /* socketcall */
    {{ 161,  51,  61,  61,4061,  61,  61}, .path = {PATH_ESCAPE, 0, false}}, /* chroot */
    {{ 155,  41, 217, 218,4216, 203, 217}, .path = {PATH_ESCAPE, 0, false}}, /* pivot_root */
    {{ 165,  40,  21,  21,4021,  21,  21}, .path = {PATH_ESCAPE, 0, false}}, /* mount */
    {{ 429, 429, 429, 429,4429, 429, 429}, .path = {PATH_ESCAPE, 0, false}}, /* move_mount */
    {{ 308, 268, 346, 375,4344, 350, 339}, .path = {PATH_ESCAPE, 0, false}}, /* setns */
    {{ 304, 265, 342, 371,4340, 346, 336}, .path = {PATH_ESCAPE, 0, false}}, /* open_by_handle_at */
    {{ 425, 425, 425, 425,4425, 425, 425}, .path = {PATH_ESCAPE, 0, false}}, /* io_uring_setup */
    {{   0,  63,   3,   3,4003,   3,   3}, .kind = SYSCALL_READ}, /* read */
    {{  19,  65, 145, 145,4145, 145, 145}, .kind = SYSCALL_READ}, /* readv */
    {{  17,  67, 180, 180,4200, 179, 180}, .kind = SYSCALL_READ}, /* pread64 */
    {{ 318, 278, 355, 384,4353, 359, 349}, .kind = SYSCALL_GETRANDOM}, /* getrandom */
    {{ 273,  99, 311, 338,4309, 300, 304}, .kind = SYSCALL_SET_ROBUST_LIST}, /* set_robust_list */
    {{ 302, 261, 340, 369,4338, 325, 334}, .kind = SYSCALL_PRLIMIT}, /* prlimit64 */
    {{ 160, 164,  75,  75,4075,  75,  75}, .kind = SYSCALL_SETRLIMIT}, /* setrlimit */
    {{  39, 172,  20,  20,4020,  20,  20}, .kind = SYSCALL_GETPID}, /* getpid */
    {{ 110, 173,  64,  64,4064,  64,  64}, .kind = SYSCALL_GETPID}, /* getppid */
    {{  43, 202,  -1, 285,4168, 330,  -1}, .kind = SYSCALL_CONNECT}, /* accept */
    {{ 288, 242, 364, 366,4334, 344, 364}, .kind = SYSCALL_CONNECT}, /* accept4 */
    {{  37,  -1,  27,  -1,4027,  27,  27}, .kind = SYSCALL_SET_TIMER}, /* alarm */
    {{  38, 103, 104, 104,4104, 104, 104}, .kind = SYSCALL_SET_TIMER}, /* setitimer */
    {{ 223, 110, 260, 258,4258, 241, 255}, .kind = SYSCALL_SET_TIMER}, /* timer_settime */
    {{  -1,  -1, 409, 409,4409,  -1,  -1}, .kind = SYSCALL_SET_TIMER}, /* timer_settime64 */
    {{ 286,  86, 325, 353,4323, 311, 320}, .kind = SYSCALL_SET_TIMER}, /* timerfd_settime */
    {{  -1,  -1, 411, 411,4411,  -1,  -1}, .kind = SYSCALL_SET_TIMER}, /* timerfd_settime64 */
    {{ 228, 113, 265, 263,4263, 246, 260}, .kind = SYSCALL_GET_TIME}, /* clock_gettime */
    {{  -1,  -1, 403, 403,4403,  -1,  -1}, .kind = SYSCALL_GET_TIME}, /* clock_gettime64 */
    {{  96, 169,  78,  78,4078,  78,  78}, .kind = SYSCALL_GET_TIME}, /* gettimeofday */
    {{ 201,  -1,  13,  -1,4013,  13,  -1}, .kind = SYSCALL_GET_TIME}, /* time */
    {{ 100, 153,  43,  43,4043,  43,  43}, .kind = SYSCALL_GET_TIME}, /* times */
    {{  98, 165,  77,  77,4077,  77,  77}, .kind = SYSCALL_GET_TIME}, /* getrusage */
    /* clang-format on */
};

static enum numbering numbering;

/* NUMBERINGS if it is not known. */
static enum numbering numbering_of(const char *target)
{
    static const struct {
        const char *name;
        enum numbering numbering;
    } targets[] = {{"x86_64", X86_64}, {"aarch64", GENERIC}, {"riscv64", GENERIC},
                   {"i386", I386},     {"arm", ARM},         {"mips", MIPS},
                   {"mipsel", MIPS},   {"ppc64le", PPC64},   {"ppc64", PPC64},
                   {"s390x", S390X}};
    for (size_t i = 0; i < sizeof targets / sizeof *targets; i++)
        if (strcmp(target, targets[i].name) == 0)
            return targets[i].numbering;
    return NUMBERINGS;
}

bool syscalls_are_known(const char *target)
{
    return numbering_of(target) != NUMBERINGS;
}

void syscalls_prepare(const char *target)
{
    numbering = syscalls_are_known(target) ? numbering_of(target) : GENERIC;
}

struct open_flags syscalls_open_flags(void)
{
    return numbering == MIPS ? (struct open_flags){0x100, 0x400} : (struct open_flags){0100, 0200};
}

static const struct call *find(int64_t number)
{
    static const struct call other = {.kind = SYSCALL_OTHER, .path.use = PATH_UNUSED};
    for (size_t i = 0; number >= 0 && i < sizeof calls / sizeof *calls; i++)
        if (calls[i].numbers[numbering] == number)
            return &calls[i];
    return &other;
}

enum syscall_kind syscall_kind_of(int64_t number, const uint64_t arguments[6])
{
    const struct call *call = find(number);
    if (call->path.use == PATH_SOCKETCALL &&
        (arguments[0] == SYS_CONNECT || arguments[0] == SYS_ACCEPT || arguments[0] == SYS_ACCEPT4))
        return SYSCALL_CONNECT;
    return call->kind;
}

struct path_call path_call_of(int64_t number)
{
    return find(number)->path;
}

/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugin/syscalls.h"

#include <linux/net.h>
#include <string.h>

/* The columns below. The last is Linux's generic table, which all newer architectures use. */
static const char *const targets[] = {"x86_64", "i386", "arm", "mips", "ppc64", "s390x"};

enum {
    GENERIC = sizeof targets / sizeof *targets,
    SOCKETCALL = 102, /* on i386, PowerPC and s390x; glibc uses it nowhere else */
};

/* From the asm/unistd.h of each; -1 where there is none. */
/* clang-format off */
static const struct {
    enum syscall_kind kind;
    int16_t numbers[GENERIC + 1];
} calls[] = {
    {SYSCALL_READ,            {  0,   3,   3, 4003,   3,   3,  63}},
    {SYSCALL_READ,            { 19, 145, 145, 4145, 145, 145,  65}}, /* readv */
    {SYSCALL_READ,            { 17, 180, 180, 4200, 179, 180,  67}}, /* pread64 */
    {SYSCALL_OPEN,            {  2,   5,   5, 4005,   5,   5,  -1}},
    {SYSCALL_OPENAT,          {257, 295, 322, 4288, 286, 288,  56}},
    {SYSCALL_GETRANDOM,       {318, 355, 384, 4353, 359, 349, 278}},
    {SYSCALL_SET_ROBUST_LIST, {273, 311, 338, 4309, 300, 304,  99}},
    {SYSCALL_PRLIMIT,         {302, 340, 369, 4338, 325, 334, 261}},
    {SYSCALL_SETRLIMIT,       {160,  75,  75, 4075,  75,  75, 164}},
    {SYSCALL_GETPID,          { 39,  20,  20, 4020,  20,  20, 172}},
    {SYSCALL_GETPID,          {110,  64,  64, 4064,  64,  64, 173}}, /* getppid */
    {SYSCALL_CONNECT,         { 42, 362, 283, 4170, 328, 362, 203}},
    {SYSCALL_CONNECT,         { 43,  -1, 285, 4168, 330,  -1, 202}}, /* accept */
    {SYSCALL_CONNECT,         {288, 364, 366, 4334, 344, 364, 242}}, /* accept4 */
    {SYSCALL_SET_TIMER,       { 37,  27,  -1, 4027,  27,  27,  -1}}, /* alarm */
    {SYSCALL_SET_TIMER,       { 38, 104, 104, 4104, 104, 104, 103}}, /* setitimer */
    {SYSCALL_SET_TIMER,       {223, 260, 258, 4258, 241, 255, 110}}, /* timer_settime */
    {SYSCALL_SET_TIMER,       { -1, 409, 409, 4409,  -1,  -1,  -1}}, /* timer_settime64 */
    {SYSCALL_SET_TIMER,       {286, 325, 353, 4323, 311, 320,  86}}, /* timerfd_settime */
    {SYSCALL_SET_TIMER,       { -1, 411, 411, 4411,  -1,  -1,  -1}}, /* timerfd_settime64 */
    {SYSCALL_GET_TIME,        {228, 265, 263, 4263, 246, 260, 113}}, /* clock_gettime */
    {SYSCALL_GET_TIME,        { -1, 403, 403, 4403,  -1,  -1,  -1}}, /* clock_gettime64 */
    {SYSCALL_GET_TIME,        { 96,  78,  78, 4078,  78,  78, 169}}, /* gettimeofday */
    {SYSCALL_GET_TIME,        {201,  13,  -1, 4013,  13,  -1,  -1}}, /* time */
    {SYSCALL_GET_TIME,        {100,  43,  43, 4043,  43,  43, 153}}, /* times */
    {SYSCALL_GET_TIME,        { 98,  77,  77, 4077,  77,  77, 165}}, /* getrusage */
};
/* clang-format on */

static unsigned column;
static int socketcall = -1;

void syscalls_prepare(const char *target)
{
    while (column < GENERIC && strncmp(target, targets[column], strlen(targets[column])) != 0)
        column++;
    if (!strcmp(target, "i386") || !strcmp(target, "s390x") || strstr(target, "ppc64"))
        socketcall = SOCKETCALL;
}

enum syscall_kind syscall_kind_of(int64_t number, const uint64_t arguments[6])
{
    if (number < 0)
        return SYSCALL_OTHER;
    if (number == socketcall &&
        (arguments[0] == SYS_CONNECT || arguments[0] == SYS_ACCEPT || arguments[0] == SYS_ACCEPT4))
        return SYSCALL_CONNECT;
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        if (calls[i].numbers[column] == number)
            return calls[i].kind;
    return SYSCALL_OTHER;
}

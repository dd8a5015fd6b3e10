/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugin/watch_calls.h"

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
static const struct {
    int16_t numbers[NUMBERINGS];
    struct path_call call;
} calls[] = {
    /* clang-format off */
    {{   2,   -1,    5,    5, 4005,    5,    5}, {PATH_OPEN, 0, false}},       /* open */
    {{ 257,   56,  295,  322, 4288,  286,  288}, {PATH_OPEN, 1, true}},        /* openat */
    {{ 437,  437,  437,  437, 4437,  437,  437}, {PATH_OPEN_HOW, 1, true}},    /* openat2 */
    {{  85,   -1,    8,    8, 4008,    8,    8}, {PATH_CREAT, 0, false}},      /* creat */
    {{   4,   -1,  106,  106, 4106,  106,  106}, {PATH_STAT, 0, false}},       /* stat */
    {{   6,   -1,  107,  107, 4107,  107,  107}, {PATH_STAT, 0, false}},       /* lstat */
    {{  -1,   -1,  195,  195, 4213,   -1,   -1}, {PATH_STAT, 0, false}},       /* stat64 */
    {{  -1,   -1,  196,  196, 4214,   -1,   -1}, {PATH_STAT, 0, false}},       /* lstat64 */
    {{ 262,   79,   -1,   -1,   -1,  291,  293}, {PATH_STAT, 1, true}},        /* newfstatat */
    {{  -1,   -1,  300,  327, 4293,   -1,   -1}, {PATH_STAT, 1, true}},        /* fstatat64 */
    {{ 332,  291,  383,  397, 4366,  383,  379}, {PATH_STAT, 1, true}},        /* statx */
    {{  21,   -1,   33,   33, 4033,   33,   33}, {PATH_LOOK, 0, false}},       /* access */
    {{ 269,   48,  307,  334, 4300,  298,  300}, {PATH_LOOK, 1, true}},        /* faccessat */
    {{ 439,  439,  439,  439, 4439,  439,  439}, {PATH_LOOK, 1, true}},        /* faccessat2 */
    {{  89,   -1,   85,   85, 4085,   85,   85}, {PATH_LOOK, 0, false}},       /* readlink */
    {{ 267,   78,  305,  332, 4298,  296,  298}, {PATH_LOOK, 1, true}},        /* readlinkat */
    {{  80,   49,   12,   12, 4012,   12,   12}, {PATH_LOOK, 0, false}},       /* chdir */
    {{ 137,   43,   99,   99, 4099,   99,   99}, {PATH_LOOK, 0, false}},       /* statfs */
    {{  -1,   -1,  268,  266, 4255,  252,  265}, {PATH_LOOK, 0, false}},       /* statfs64 */
    {{ 191,    8,  229,  229, 4227,  212,  227}, {PATH_LOOK, 0, false}},       /* getxattr */
    {{ 192,    9,  230,  230, 4228,  213,  228}, {PATH_LOOK, 0, false}},       /* lgetxattr */
    {{ 194,   11,  232,  232, 4230,  215,  230}, {PATH_LOOK, 0, false}},       /* listxattr */
    {{ 195,   12,  233,  233, 4231,  216,  231}, {PATH_LOOK, 0, false}},       /* llistxattr */
    {{ 254,   27,  292,  317, 4285,  276,  285}, {PATH_LOOK, 1, false}},       /* inotify_add_watch */
    {{ 303,  264,  341,  370, 4339,  345,  335}, {PATH_LOOK, 1, true}},        /* name_to_handle_at */
    {{  -1,   -1,   89,   -1, 4089,   89,   89}, {PATH_LIST, 0, false}},       /* readdir */
    {{  78,   -1,  141,  141, 4141,  141,  141}, {PATH_LIST, 0, false}},       /* getdents */
    {{ 217,   61,  220,  217, 4219,  202,  220}, {PATH_LIST, 0, false}},       /* getdents64 */
    {{  59,  221,   11,   11, 4011,   11,   11}, {PATH_EXEC, 0, false}},       /* execve */
    {{ 322,  281,  358,  387, 4356,  362,  354}, {PATH_EXEC, 1, true}},        /* execveat */
    {{  83,   -1,   39,   39, 4039,   39,   39}, {PATH_ENTRY, 0, false}},      /* mkdir */
    {{ 258,   34,  296,  323, 4289,  287,  289}, {PATH_ENTRY, 1, true}},       /* mkdirat */
    {{ 133,   -1,   14,   14, 4014,   14,   14}, {PATH_ENTRY, 0, false}},      /* mknod */
    {{ 259,   33,  297,  324, 4290,  288,  290}, {PATH_ENTRY, 1, true}},       /* mknodat */
    {{  88,   -1,   83,   83, 4083,   83,   83}, {PATH_ENTRY, 1, false}},      /* symlink */
    {{ 266,   36,  304,  331, 4297,  295,  297}, {PATH_ENTRY, 2, true}},       /* symlinkat */
    {{  87,   -1,   10,   10, 4010,   10,   10}, {PATH_ENTRY, 0, false}},      /* unlink */
    {{ 263,   35,  301,  328, 4294,  292,  294}, {PATH_ENTRY, 1, true}},       /* unlinkat */
    {{  84,   -1,   40,   40, 4040,   40,   40}, {PATH_ENTRY, 0, false}},      /* rmdir */
    {{  86,   -1,    9,    9, 4009,    9,    9}, {PATH_LINK, 0, false}},       /* link */
    {{ 265,   37,  303,  330, 4296,  294,  296}, {PATH_LINK, 1, true}},        /* linkat */
    {{  82,   -1,   38,   38, 4038,   38,   38}, {PATH_RENAME, 0, false}},     /* rename */
    {{ 264,   38,  302,  329, 4295,  293,  295}, {PATH_RENAME, 1, true}},      /* renameat */
    {{ 316,  276,  353,  382, 4351,  357,  347}, {PATH_RENAME_HOW, 1, true}},  /* renameat2 */
    {{  76,   45,   92,   92, 4092,   92,   92}, {PATH_CHANGE, 0, false}},     /* truncate */
    {{  -1,   -1,  193,  193, 4211,   -1,   -1}, {PATH_CHANGE, 0, false}},     /* truncate64 */
    {{  90,   -1,   15,   15, 4015,   15,   15}, {PATH_CHANGE, 0, false}},     /* chmod */
    {{ 268,   53,  306,  333, 4299,  297,  299}, {PATH_CHANGE, 1, true}},      /* fchmodat */
    {{  92,   -1,  182,  182, 4202,  181,  212}, {PATH_CHANGE, 0, false}},     /* chown */
    {{  94,   -1,   16,   16, 4016,   16,  198}, {PATH_CHANGE, 0, false}},     /* lchown */
    {{  -1,   -1,  212,  212,   -1,   -1,   -1}, {PATH_CHANGE, 0, false}},     /* chown32 */
    {{  -1,   -1,  198,  198,   -1,   -1,   -1}, {PATH_CHANGE, 0, false}},     /* lchown32 */
    {{ 260,   54,  298,  325, 4291,  289,  291}, {PATH_CHANGE, 1, true}},      /* fchownat */
    {{ 132,   -1,   30,   -1, 4030,   30,   30}, {PATH_CHANGE, 0, false}},     /* utime */
    {{ 235,   -1,  271,  269, 4267,  251,  313}, {PATH_CHANGE, 0, false}},     /* utimes */
    {{ 261,   -1,  299,  326, 4292,  290,  292}, {PATH_CHANGE, 1, true}},      /* futimesat */
    {{ 280,   88,  320,  348, 4316,  304,  315}, {PATH_CHANGE, 1, true}},      /* utimensat */
    {{  -1,   -1,  412,  412, 4412,   -1,   -1}, {PATH_CHANGE, 1, true}},      /* utimensat_time64 */
    {{  41,  198,  359,  281, 4183,  326,  359}, {PATH_SOCKET, 0, false}},     /* socket */
    {{  49,  200,  361,  282, 4169,  327,  361}, {PATH_BIND, 0, false}},       /* bind */
    {{  42,  203,  362,  283, 4170,  328,  362}, {PATH_CONNECT, 0, false}},    /* connect */
    {{  -1,   -1,  102,   -1, 4102,  102,  102}, {PATH_SOCKETCALL, 0, false}}, /* socketcall */
    {{ 161,   51,   61,   61, 4061,   61,   61}, {PATH_ESCAPE, 0, false}},     /* chroot */
    {{ 155,   41,  217,  218, 4216,  203,  217}, {PATH_ESCAPE, 0, false}},     /* pivot_root */
    {{ 165,   40,   21,   21, 4021,   21,   21}, {PATH_ESCAPE, 0, false}},     /* mount */
    {{ 429,  429,  429,  429, 4429,  429,  429}, {PATH_ESCAPE, 0, false}},     /* move_mount */
    {{ 308,  268,  346,  375, 4344,  350,  339}, {PATH_ESCAPE, 0, false}},     /* setns */
    {{ 304,  265,  342,  371, 4340,  346,  336}, {PATH_ESCAPE, 0, false}},     /* open_by_handle_at */
    {{ 425,  425,  425,  425, 4425,  425,  425}, {PATH_ESCAPE, 0, false}},     /* io_uring_setup */
    /* clang-format on */
};

static enum numbering numbering;

bool path_calls_prepare(const char *target, struct open_flags *flags)
{
    static const struct {
        const char *name;
        enum numbering numbering;
    } targets[] = {{"x86_64", X86_64}, {"aarch64", GENERIC}, {"riscv64", GENERIC},
                   {"i386", I386},     {"arm", ARM},         {"mips", MIPS},
                   {"mipsel", MIPS},   {"ppc64le", PPC64},   {"ppc64", PPC64},
                   {"s390x", S390X}};
    for (size_t i = 0; i < sizeof targets / sizeof *targets; i++) {
        if (strcmp(target, targets[i].name) != 0)
            continue;
        numbering = targets[i].numbering;
        *flags =
            numbering == MIPS ? (struct open_flags){0x100, 0x400} : (struct open_flags){0100, 0200};
        return true;
    }
    return false;
}

struct path_call path_call_of(int64_t number)
{
    for (size_t i = 0; number >= 0 && i < sizeof calls / sizeof *calls; i++)
        if (calls[i].numbers[numbering] == number)
            return calls[i].call;
    return (struct path_call){PATH_UNUSED, 0, false};
}

/* Makes each system call that this architecture has for looking at a path, on a path that is named
 * after the call. Then writes to files of its own in several ways, and reads them back.
 * With an argument it only opens a network socket, which it never binds or connects. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

static char buffer[4096];

#define PLAIN(call, ...) (puts(#call), syscall(SYS_##call, "in/" #call, __VA_ARGS__))
#define AT(call, ...) (puts(#call), syscall(SYS_##call, in, #call, __VA_ARGS__))

static void look(void)
{
    int in = open("in", O_RDONLY | O_DIRECTORY);
    AT(openat, O_RDONLY);
    AT(faccessat, F_OK);
    AT(faccessat2, F_OK, 0);
    AT(readlinkat, buffer, sizeof buffer);
    AT(statx, 0, STATX_ALL, buffer);
    PLAIN(chdir, 0);
    PLAIN(statfs, buffer);
    PLAIN(execve, NULL, NULL);
#ifdef SYS_open
    PLAIN(open, O_RDONLY);
    PLAIN(access, F_OK);
    PLAIN(readlink, buffer, sizeof buffer);
    PLAIN(stat, buffer);
    PLAIN(lstat, buffer);
#endif
#ifdef SYS_stat64
    PLAIN(stat64, buffer);
    PLAIN(lstat64, buffer);
    AT(fstatat64, buffer, 0);
#else
    AT(newfstatat, buffer, 0);
#endif
    puts("connect");
    struct sockaddr_un address = {AF_UNIX, "in/connect"};
    int local = socket(AF_UNIX, SOCK_STREAM, 0);
    if (local >= 0 && connect(local, (struct sockaddr *)&address, sizeof address) == 0)
        puts("connected");
    syscall(SYS_getdents64, open("listed", O_RDONLY), buffer, sizeof buffer);
    syscall(SYS_openat, AT_FDCWD, 8, O_RDONLY); /* a bad pointer */
}

static void write_own(void)
{
    mkdir("made", 0777);
    dprintf(open("made/emptied", O_WRONLY | O_CREAT | O_TRUNC, 0666), "1");
    dprintf(open("log", O_WRONLY | O_CREAT | O_APPEND, 0666), "1");
    dprintf(open("made/new", O_RDWR | O_CREAT | O_EXCL, 0666), "1");
    rename("made/new", "made/renamed");
    open("made/renamed", O_RDONLY);
    open("made/emptied", O_RDONLY);
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1)
        return socket(AF_INET, SOCK_DGRAM, 0) < 0;
    look();
    write_own();
    return 0;
}

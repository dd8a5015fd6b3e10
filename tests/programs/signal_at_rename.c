/* Preloaded, sends $SIGNAL to the process just as a finished file is to get its name. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int rename(const char *from, const char *to)
{
    const char *number = getenv("SIGNAL");
    if (number)
        kill(getpid(), (int)strtol(number, NULL, 10));
    return (int)syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0);
}

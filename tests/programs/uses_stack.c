/* Uses as many MiB of stack as its argument says, then prints its limit and where things lie. With
 * a second argument, it first sets the limit to that many MiB and starts itself again. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

__attribute__((noinline)) static int descend(int mebibytes)
{
    volatile char frame[1 << 20];
    for (int at = sizeof frame - 1; at >= 0; at -= 4096)
        frame[at] = 1;
    return (mebibytes > 1 ? descend(mebibytes - 1) : 0) + frame[sizeof frame - 1];
}

int main(int argc, char **argv)
{
    struct rlimit limit;
    getrlimit(RLIMIT_STACK, &limit);
    if (argc > 2) {
        limit.rlim_cur = strtoul(argv[2], NULL, 10) << 20;
        return setrlimit(RLIMIT_STACK, &limit) || execl(argv[0], argv[0], argv[1], NULL);
    }
    int used = descend((int)strtol(argv[1], NULL, 10));
    printf("%d %ld %p %p %p\n", used, (long)limit.rlim_cur >> 20, (void *)&limit, malloc(1),
           malloc(1 << 20));
    return 0;
}

/* A job of a suite. It waits while a FIFO named "gate-ARGUMENT" has no writer, appends its first
 * argument to "log", and prints its arguments and $KEPT, each followed by a zero byte. It then
 * works for as many rounds as that argument says, and fails if it is "fail". */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

volatile unsigned sink;

__attribute__((noinline)) void work(int rounds)
{
    for (int i = 0; i < rounds; i++)
        sink = sink * 3 + 1;
}

int main(int argc, char **argv)
{
    char gate[256];
    snprintf(gate, sizeof gate, "gate-%s", argv[1]);
    open(gate, O_RDONLY);
    dprintf(open("log", O_WRONLY | O_APPEND | O_CREAT, 0666), "%s\n", argv[1]);
    for (int i = 1; i < argc; i++)
        printf("%s%c", argv[i], 0);
    if (getenv("KEPT"))
        printf("%s%c", getenv("KEPT"), 0);
#ifdef SLOW
    work(10000);
#endif
    work((int)strtol(argv[1], NULL, 10));
    return strcmp(argv[1], "fail") == 0 ? 7 : 0;
}

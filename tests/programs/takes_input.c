/* Takes one word from the source that its argument names, and prints it. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static unsigned long word;

static void from_instruction(void)
{
#if defined __x86_64__ || defined __i386__
    __asm__ volatile("rdrand %0" : "=r"(word) : : "cc");
#elif defined __aarch64__
    __asm__ volatile("mrs %0, s3_3_c2_c4_0" : "=r"(word) : : "cc"); /* rndr */
#endif
}

static void from_file(const char *path)
{
    if (read(open(path, O_RDONLY), &word, sizeof word) <= 0)
        abort();
}

static void from_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    word = now.tv_sec * 1000000000UL + now.tv_nsec;
}

static void take(const char *source)
{
    if (!strcmp(source, "instruction"))
        from_instruction();
    else if (!strcmp(source, "auxiliary"))
        memcpy(&word, (void *)getauxval(AT_RANDOM), sizeof word);
    else if (!strcmp(source, "getrandom")) /* just as malloc asks for its key */
        word ^= getrandom(&word, sizeof word, GRND_NONBLOCK) < 0;
    else if (!strcmp(source, "clock"))
        from_clock(CLOCK_REALTIME);
    else if (!strcmp(source, "uptime"))
        from_clock(CLOCK_MONOTONIC);
    else if (!strcmp(source, "pid"))
        word = getpid();
    else if (source[0] == '/')
        from_file(source);
    else /* the search for an absent entry passes AT_RANDOM's */
        word = getauxval(AT_PAGESZ) + getauxval(1000) + (malloc(1) == NULL);
}

/* Then "bare" ends it before malloc has run, and "family" repeats it in two forks and an exec. */
int main(int argc, char **argv)
{
    take(argv[1]);
    if (argc > 2 && !strcmp(argv[2], "bare"))
        return 0;
    printf("%lu\n", word);
    fflush(stdout);
    if (argc == 2)
        return 0;
    for (int i = 0; i < 2; i++) {
        if (fork() == 0) {
            if (!strcmp(argv[1], "auxiliary")) /* which only an exec renews */
                execl(argv[0], argv[0], argv[1], NULL);
            take(argv[1]);
            printf("%lu\n", word);
            return 0;
        }
        wait(NULL);
    }
    execl(argv[0], argv[0], argv[1], NULL);
    return 1;
}

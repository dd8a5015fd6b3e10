/* Asks Linux about its own memory and files. It prints only what is the same in every native run.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

/* NOLINTBEGIN(clang-analyzer-*): it makes bad calls on purpose, and shows what they give. */
#define PAGE 4096L
#define MEBIBYTE (1L << 20)
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS)
#define SHOW(expression) (errno = 0, show(#expression, (long)(expression)))

static void show(const char *text, long value)
{
    printf("%s = %ld, errno %d\n", text, value, errno);
}

static char *map(void *hint, size_t bytes, int flags)
{
    return mmap(hint, bytes, PROT_READ | PROT_WRITE, ANONYMOUS | flags, -1, 0);
}

/* Seeded calls on a stretch of pages. After each, it tells which are mapped and what they hold. */
static void random_calls(void)
{
    const long pages = 48;
    char *arena = (char *)0x200000000;
    for (int step = 0; step < 1500; step++) {
        char *at = arena + rand() % pages * PAGE;
        long bytes = (1 + rand() % 6) * PAGE, other = (1 + rand() % 6) * PAGE, result;
        int kind = rand() % 7;
        errno = 0;
        if (kind < 2) {
            result = map(at, bytes, kind ? MAP_FIXED : MAP_FIXED_NOREPLACE) == at;
            if (result)
                *at = (char)('a' + step % 26);
        } else if (kind == 2) {
            result = munmap(at, bytes);
        } else if (kind == 3) {
            result = mprotect(at, bytes, PROT_READ | PROT_WRITE);
        } else if (kind == 4) {
            result = madvise(at, bytes, MADV_DONTNEED);
        } else if (kind == 5) {
            result = mremap(at, PAGE, other, 0) == at;
        } else {
            char *to = arena + rand() % pages * PAGE;
            result = msync(at, PAGE, MS_ASYNC) == 0 &&
                     mremap(at, PAGE, other, MREMAP_MAYMOVE | MREMAP_FIXED, to) == to;
        }
        printf("%d %ld %d ", kind, result, errno);
        for (char *page = arena; page < arena + (pages + 6) * PAGE; page += PAGE)
            putchar(msync(page, PAGE, MS_ASYNC) ? '.' : *page ? *page : '0');
        putchar('\n');
    }
}

static void placement(void)
{
    char *first = map(NULL, 64 * PAGE, 0), *second = map(NULL, 64 * PAGE, 0);
    SHOW(first - second);
    SHOW(munmap(first, 64 * PAGE));
    SHOW(map(NULL, 64 * PAGE, 0) == first);
    SHOW(map((void *)0x300000000, PAGE, 0));
    SHOW(map((void *)0x300000000, PAGE, 0) == (void *)0x300000000);
    SHOW((uintptr_t)map(NULL, PAGE, MAP_32BIT) >> 31);
    SHOW(mmap(NULL, 1L << 43, PROT_NONE, ANONYMOUS | MAP_NORESERVE, -1, 0) != MAP_FAILED);
    SHOW(map(NULL, 1L << 50, 0));
    SHOW(map(NULL, 0, 0));
    *second = 'x';
    SHOW(*(char *)mremap(second, 64 * PAGE, 4096 * PAGE, MREMAP_MAYMOVE));
    char *end = sbrk(0);
    SHOW((char *)sbrk(MEBIBYTE) - end);
    end[MEBIBYTE - 1] = 1;
    SHOW(brk(end) + brk(end + MEBIBYTE));
    SHOW(end[MEBIBYTE - 1]);
    int segment = shmget(IPC_PRIVATE, 3 * PAGE, 0600);
    char *one = shmat(segment, NULL, 0), *two = shmat(segment, NULL, SHM_RDONLY);
    shmctl(segment, IPC_RMID, NULL);
    one[PAGE] = 7;
    SHOW(shmdt(one));
    SHOW(shmdt(one));
    SHOW(mprotect(one, PAGE, PROT_READ));
    SHOW(two[PAGE]);
}

static void print_file(const char *path)
{
    FILE *file = fopen(path, "r");
    for (int byte; (byte = getc(file)) != EOF;)
        putchar(byte ? byte : '|');
    putchar('\n');
    fclose(file);
}

static void files(void)
{
    char text[4096] = "";
    SHOW(readlink("/proc/self/exe", text, sizeof text));
    puts(text);
    SHOW(readlink("/proc/self/exe", text, 3));
    SHOW(lseek(open("/proc/self/exe", O_RDONLY), 0, SEEK_END));
    snprintf(text, sizeof text, "/proc/%d/cmdline", getpid());
    print_file(text);
    print_file("/proc/thread-self/environ");
    print_file("/proc/self/comm");
    unsigned long entry[2];
    for (int file = open("/proc/self/auxv", O_RDONLY); read(file, entry, sizeof entry) > 0;)
        if (entry[0] == AT_ENTRY)
            SHOW(entry[1] == getauxval(AT_ENTRY));
    FILE *maps = fopen("/proc/self/maps", "r");
    for (uintptr_t start, end; fgets(text, sizeof text, maps);) {
        start = strtoul(text, NULL, 16);
        end = strtoul(strchr(text, '-') + 1, NULL, 16);
        if (strstr(text, "[stack]"))
            SHOW(start < (uintptr_t)text && (uintptr_t)text < end);
        if (strstr(text, "[heap]"))
            SHOW(start < (uintptr_t)maps && (uintptr_t)maps < end);
    }
}

static void try_sizes(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_AS, &limit);
    SHOW(limit.rlim_cur);
    SHOW(map(NULL, 16 * MEBIBYTE, 0) != MAP_FAILED);
    SHOW(map(NULL, 48 * MEBIBYTE, 0) != MAP_FAILED);
    char *reserved = mmap(NULL, 48 * MEBIBYTE, PROT_NONE, ANONYMOUS, -1, 0);
    SHOW(reserved != MAP_FAILED);
    SHOW(mprotect(reserved, 48 * MEBIBYTE, PROT_READ | PROT_WRITE));
    SHOW(mmap(NULL, 128 * MEBIBYTE, PROT_NONE, ANONYMOUS, -1, 0) != MAP_FAILED);
}

static void limits(char *self)
{
    SHOW(setrlimit(RLIMIT_AS, &(struct rlimit){2, 1}));
    SHOW(setrlimit(RLIMIT_AS, &(struct rlimit){160 * MEBIBYTE, 160 * MEBIBYTE}));
    SHOW(setrlimit(RLIMIT_DATA, &(struct rlimit){32 * MEBIBYTE, 32 * MEBIBYTE}));
    try_sizes();
    fflush(stdout);
    execl(self, self, "sizes", NULL);
}

static void lock_all(void)
{
    unsigned char is_present;
    SHOW(mlockall(0));
    SHOW(mlockall(MCL_CURRENT | MCL_FUTURE));
    SHOW(mincore(map(NULL, PAGE, 0), PAGE, &is_present) + is_present);
    SHOW(munlockall());
    SHOW(mincore(map(NULL, PAGE, 0), PAGE, &is_present) + is_present);
}

static void grow_stack(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_STACK, &limit);
    limit.rlim_cur = 64 * MEBIBYTE;
    if (setrlimit(RLIMIT_STACK, &limit) != 0)
        return;
    volatile char *deep = __builtin_alloca(40 * MEBIBYTE);
    for (long at = 40 * MEBIBYTE; (at -= MEBIBYTE / 4) >= 0;)
        deep[at] = 1;
    SHOW(deep[0]);
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    if (!strcmp(mode, "random"))
        random_calls();
    else if (!strcmp(mode, "placement"))
        placement();
    else if (!strcmp(mode, "files"))
        files();
    else if (!strcmp(mode, "limits"))
        limits(argv[0]);
    else if (!strcmp(mode, "sizes"))
        try_sizes();
    else if (!strcmp(mode, "locks"))
        lock_all();
    else if (!strcmp(mode, "stack"))
        grow_stack();
    else if (!strcmp(mode, "addresses"))
        printf("%p %p %p %p\n", (void *)main, (void *)&mode, malloc(1), map(NULL, PAGE, 0));
    else if (!strcmp(mode, "unmap")) /* none of which is a static program's */
        SHOW(munmap((void *)0x600000000000, 0x1f0000000000));
    else if (!strcmp(mode, "cover"))
        SHOW(mmap((void *)0x600000000000, 0x1f0000000000, PROT_NONE, ANONYMOUS | MAP_FIXED, -1, 0));
    return 0;
}
/* NOLINTEND(clang-analyzer-*) */

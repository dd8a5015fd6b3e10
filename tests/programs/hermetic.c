/* Asks about its surroundings in the way that its argument names, and prints the answers. */
#define _GNU_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static long now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static void print_random(const char *label)
{
    unsigned long bits[4];
    int device = open("/dev/urandom", O_RDONLY);
    struct iovec pieces[] = {{&bits[2], 8}, {&bits[3], 8}};
    if (getrandom(&bits[0], 8, 0) != 8 || read(device, &bits[1], 8) != 8 ||
        readv(device, pieces, 2) != 16)
        abort();
    printf("%s %lu %lu %lu %lu\n", label, bits[0], bits[1], bits[2], bits[3]);
    fflush(stdout);
}

static void print_files(void)
{
    struct stat status;
    struct statx extended;
    DIR *directory = opendir(".");
    if (!directory || stat(".", &status) || statx(AT_FDCWD, ".", 0, STATX_BASIC_STATS, &extended) ||
        status.st_ino != extended.stx_ino ||
        status.st_dev != makedev(extended.stx_dev_major, extended.stx_dev_minor))
        abort();
    printf("directory %ld %ld %ld %d\nentries", status.st_size, (long)status.st_nlink,
           (long)status.st_blksize, status.st_ino > 1UL << 60);
    for (const struct dirent *entry; (entry = readdir(directory));)
        printf(" %s", entry->d_name);
    closedir(directory);
    struct sigaction action;
    sigaction(SIGINT, NULL, &action);
    printf("\ninherited %d %d %d\n", isatty(0), lseek(1, 0, SEEK_CUR) >= 0,
           action.sa_handler == SIG_IGN);
}

static void print_all(char **argv)
{
    char directory[4096], self[4096] = "";
    struct stat status;
    struct utsname names;
    struct timeval day;
    cpu_set_t cores;
    if (!getcwd(directory, sizeof directory) || stat(directory, &status) ||
        readlink("/proc/self/exe", self, sizeof self) < 0 || access(self, X_OK) || uname(&names) ||
        sched_getaffinity(0, sizeof cores, &cores) || gettimeofday(&day, NULL))
        abort();
    print_random("random");
    print_files();
    printf("auxiliary %lu %lu\n", *(unsigned long *)getauxval(AT_RANDOM), getauxval(AT_UID));
    printf("paths %s %s %s %s\n", argv[0], (char *)getauxval(AT_EXECFN), self, directory);
    printf("addresses %p %p %p\n", (void *)&status, sbrk(0), (void *)stdout);
    printf("user %d %d %d %d\n", getuid(), getegid(), status.st_uid, status.st_gid);
    printf("cores %d %ld %ld %d\n", CPU_COUNT(&cores), sysconf(_SC_NPROCESSORS_ONLN),
           sysconf(_SC_NPROCESSORS_CONF), sched_getcpu());
    printf("machine %s %s %ld\n", names.nodename, names.release, sysconf(_SC_PHYS_PAGES));
    printf("time %ld %ld %ld %ld\n", time(NULL), day.tv_usec, now(CLOCK_MONOTONIC), clock());
#ifdef __aarch64__
    long counter;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(counter));
    printf("counter %ld\n", counter);
#endif
    for (char **variable = environ; *variable; variable++)
        printf("variable %s\n", *variable);
}

static struct timespec in_50_ms(clockid_t clock)
{
    long end = now(clock) + 50000000;
    return (struct timespec){end / 1000000000, end % 1000000000};
}

static void print_waits(void)
{
    long start = now(CLOCK_MONOTONIC);
    usleep(50000);
    poll(NULL, 0, 50);
    struct timespec end = in_50_ms(CLOCK_MONOTONIC);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL);
    sem_t never;
    sem_init(&never, 0, 0);
    end = in_50_ms(CLOCK_REALTIME);
    sem_timedwait(&never, &end);
    if (nanosleep((struct timespec *)8, NULL) == 0)
        abort();
    for (long until = now(CLOCK_MONOTONIC) + 2000000; now(CLOCK_MONOTONIC) < until;)
        continue;
    printf("milliseconds %ld\n", (now(CLOCK_MONOTONIC) - start) / 1000000);
}

static int seek_in_directory(void)
{
    DIR *directory = opendir(".");
    if (!directory || !readdir(directory))
        abort();
    seekdir(directory, telldir(directory));
    return closedir(directory);
}

static void print_family(char *self)
{
    for (int i = 0; i < 2; i++) {
        if (fork() == 0) {
            print_random(i ? "second" : "first");
            _exit(0);
        }
        wait(NULL);
    }
    print_random("parent");
    closefrom(3);
    execl(self, self, "all", NULL);
}

int main(int argc, char **argv)
{
    const char *mode = argv[argc - 1];
    if (!strcmp(mode, "all"))
        print_all(argv);
    else if (!strcmp(mode, "waits"))
        print_waits();
    else if (!strcmp(mode, "family"))
        print_family(argv[0]);
    else if (!strcmp(mode, "leaks"))
        return getpid() < 0 || alarm(100) || open("/proc/uptime", O_RDONLY) < 0;
    else if (!strcmp(mode, "seek"))
        return seek_in_directory();
    return 0;
}

// Each way of entering and leaving a function, a known number of times.
#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <pthread.h>
#include <sys/time.h>
#include <unistd.h>

#if __has_attribute(noipa)
#define FUNCTION extern "C" __attribute__((noipa))
#else
#define FUNCTION extern "C" __attribute__((noinline))
#endif

static volatile long sink;
static volatile int alarms;
static jmp_buf place;
static sigjmp_buf signal_place;

FUNCTION void spin(long rounds)
{
    for (long i = 0; i < rounds; i++)
        sink = i;
}

// The stores after calls keep them from being tail calls.
FUNCTION void recurse(int depth)
{
    spin(10);
    if (depth)
        recurse(depth - 1);
    sink = 0;
}

FUNCTION void pong(int depth);
FUNCTION void ping(int depth)
{
    if (depth)
        pong(depth - 1);
    sink = 0;
}
FUNCTION void pong(int depth)
{
    ping(depth);
    sink = 0;
}

FUNCTION void tock(int left);
FUNCTION void tick(int left)
{
    if (left)
        tock(left - 1);
}
FUNCTION void tock(int left)
{
    tick(left);
}

FUNCTION void library()
{
    for (int i = 0; i < 5; i++)
        sink = getppid();
}

FUNCTION void leap(int depth)
{
    if (depth)
        leap(depth - 1);
    else if (sink >= 0)
        longjmp(place, 1);
    sink = 0;
}
FUNCTION void leaper()
{
    if (!setjmp(place))
        leap(5);
    spin(10);
    sink = 0;
}

FUNCTION void thrower()
{
    if (sink >= 0)
        throw 1;
}
FUNCTION void catcher()
{
    try {
        thrower();
    } catch (int) {
        sink = 1;
    }
    spin(10);
    sink = 0;
}

FUNCTION void handler(int)
{
    alarms = alarms + 1;
}
FUNCTION void escaper(int)
{
    siglongjmp(signal_place, 1);
}
FUNCTION void signalled()
{
    signal(SIGUSR1, handler);
    signal(SIGUSR2, escaper);
    raise(SIGUSR1);
    if (!sigsetjmp(signal_place, 1))
        raise(SIGUSR2);
    spin(10);
    sink = 0;
}

FUNCTION void leaf()
{
    sink = 0;
}
FUNCTION void interrupted()
{
    void (*volatile pointer)() = leaf;
    itimerval often = {{0, 500}, {0, 500}}, never = {};
    signal(SIGALRM, handler);
    setitimer(ITIMER_REAL, &often, nullptr);
    while (alarms < 60) {
        leaf();
        pointer();
    }
    setitimer(ITIMER_REAL, &never, nullptr);
    sink = 0;
}

FUNCTION void *worker(void *)
{
    spin(1000);
    return nullptr;
}

FUNCTION int compare(const void *a, const void *b)
{
    return *static_cast<const int *>(a) - *static_cast<const int *>(b);
}

// Each round is one multiplication, in a chain that goes on from call to call.
FUNCTION void varied(long rounds, long factor)
{
    long product = sink;
    for (long i = 0; i < rounds; i++)
        product *= factor;
    sink = product;
}

// Makes 2 to the power of `depth` different paths.
FUNCTION void branch(int depth);
FUNCTION void left(int depth)
{
    branch(depth);
    sink = 0;
}
FUNCTION void right(int depth)
{
    branch(depth);
    sink = 0;
}
FUNCTION void branch(int depth)
{
    if (depth) {
        left(depth - 1);
        right(depth - 1);
    }
    sink = 0;
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        argv[1][0] == 'b' ? branch(15) : interrupted();
        return 0;
    }
    recurse(9);
    ping(300);
    tick(1000);
    library();
    for (int i = 0; i < 3; i++) {
        leaper();
        catcher();
        signalled();
    }
    pthread_t thread;
    pthread_create(&thread, nullptr, worker, nullptr);
    pthread_join(thread, nullptr);
    int pair[] = {2, 1};
    qsort(pair, 2, sizeof *pair, compare);
    for (int call = 1; call <= 200; call++)
        varied(call == 137 ? 20000 : call % 50 ? 300 : 3000, 3);
    spin(20000);
    return 0;
}

/* resumed_string faults|none: fills 16 pages at one go. With `faults`, each opens only when hit. */
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

static _Alignas(4096) char pages[16 << 12];

static void open_page(int number, siginfo_t *info, void *data)
{
    (void)number, (void)data;
    mprotect((char *)info->si_addr - (uintptr_t)info->si_addr % 4096, 4096, PROT_READ | PROT_WRITE);
}

__attribute__((noinline)) void fill(char *to, size_t count)
{
    __asm__ volatile("rep stosb" : "+D"(to), "+c"(count) : "a"(1) : "memory");
}

int main(int count, char **words)
{
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = open_page, .sa_flags = SA_SIGINFO},
              NULL);
    if (count > 1 && !strcmp(words[1], "faults"))
        mprotect(pages, sizeof pages, PROT_NONE);
    fill(pages, sizeof pages);
    return pages[sizeof pages - 1] != 1;
}

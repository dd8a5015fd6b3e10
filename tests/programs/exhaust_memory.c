/* Takes all the address space that is left, and then runs code that QEMU has yet to translate.
 * With an argument, a child does that. */
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    (void)argv;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (argc > 1 && fork() != 0)
        return wait(NULL) < 0;
    for (size_t size = 1 << 26; size >= 4096; size /= 2)
        while (mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
            continue;
    __asm__ volatile(".rept 50000\n jmp 1f\n 1:\n .endr");
    return 0;
}

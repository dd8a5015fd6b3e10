/* Times a loop of dependent multiplies, without running it. */
#include <stdio.h>
#include <takt/takt.h>

int main(int argc, char **argv)
{
    struct takt_error error;
    struct takt_cpu_options options = {sizeof options, .name = argc > 1 ? argv[1] : "skylake"};
    struct takt_cpu *cpu = takt_cpu_open(&options, &error);
    const int rounds = 100000;
    bool is_fed = cpu != NULL;
    for (int i = 0; is_fed && i < rounds; i++) {
        struct takt_access load = {.address = 0x8000, .bytes = 8};
        /* again: imul rax, [rdi]; dec ecx; jnz again */
        is_fed = takt_cpu_feed(cpu, 0x1000, "\x48\x0f\xaf\x07", 4, &load, 1, &error) &&
                 takt_cpu_feed(cpu, 0x1004, "\xff\xc9", 2, NULL, 0, &error) &&
                 takt_cpu_feed(cpu, 0x1006, "\x75\xf8", 2, NULL, 0, &error);
    }
    struct takt_profile *profile = is_fed ? takt_cpu_finish(cpu, NULL, &error) : NULL;
    takt_cpu_close(cpu);
    if (!profile) {
        fprintf(stderr, "%s\n%s\n", error.message, error.advice);
        return 1;
    }
    printf("%.2f cycles a round\n", (double)takt_profile_total(profile, "cycles") / rounds);
    takt_profile_close(profile);
    return 0;
}

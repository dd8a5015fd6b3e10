/* A caller of libtakt that has an LLVM of its own, whose list of targets takt must not touch. */
#include <cstdio>
#include <takt/takt.h>

extern "C" {
void LLVMInitializeX86TargetInfo();
void *LLVMGetFirstTarget();
void *LLVMGetNextTarget(void *target);
}

static int count_targets()
{
    int count = 0;
    for (void *target = LLVMGetFirstTarget(); target; target = LLVMGetNextTarget(target))
        count++;
    return count;
}

int main()
{
    takt_cpu_options options = {sizeof options, "skylake", nullptr, nullptr};
    takt_cpu *cpu = takt_cpu_open(&options, nullptr);
    takt_cpu_feed(cpu, 0x1000, "\x90", 1, nullptr, 0, nullptr);
    takt_profile *fed = takt_cpu_finish(cpu, nullptr, nullptr);
    const char *command[] = {"false", nullptr};
    takt_profile *run = takt_run(command, nullptr, nullptr);
    if (!fed || !run)
        return 1;
    int before = count_targets();
    LLVMInitializeX86TargetInfo();
    std::printf("%d instruction, status %d, %d targets, then %d\n",
                static_cast<int>(takt_profile_total(fed, "instructions")),
                takt_profile_exit_status(run), before, count_targets());
    takt_profile_close(run);
    takt_profile_close(fed);
    takt_cpu_close(cpu);
}

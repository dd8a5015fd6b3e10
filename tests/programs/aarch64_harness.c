/* Runs takt's AArch64 harness and timer, so that any host can test them under QEMU. */
#include "host/measure/harness.h"
#include "host/measure/harness_arch.h"
#include "host/measure/timer.h"

#include <stdio.h>

/* takt's own needs GLib, which the cross compiler lacks. */
bool error_set(struct error *error, const char *format, ...)
{
    (void)error;
    fprintf(stderr, "%s\n", format);
    return false;
}

int main(void)
{
    static const uint32_t code[] = {
        0x91000400, /* add x0, x0, 1 */
        0xf9000020, /* str x0, [x1] */
        0xf8647862, /* ldr x2, [x3, x4, lsl 3] */
        0xd2800013, /* mov x19, 0 */
        0xd280001d, /* mov x29, 0 */
        0xd280001e, /* mov x30, 0 */
    };
    struct unrolled loop;
    struct error error;
    if (!unrolled_build(&loop, (const uint8_t *)code, sizeof code, 7, &error))
        return 1;
    uint64_t start = timer_read();
    unrolled_run(&loop, 100);
    clock_chain(NULL, 1000);
    slow_chain(NULL, 1000);
    width_probe(NULL, 1000);
    const uint64_t x0 = ARENA_POINTER + 256, x1 = ARENA_POINTER + 512;
    /* NOLINTNEXTLINE(clang-analyzer-core.FixedAddressDereference) */
    printf("%d %d\n", (int)(*(const uint64_t *)x1 - x0), timer_read() > start);
    return 0;
}

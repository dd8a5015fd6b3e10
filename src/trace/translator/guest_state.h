/* An x86-64 thread's registers, while it is not running. */
#ifndef TAKT_TRACE_TRANSLATOR_GUEST_STATE_H
#define TAKT_TRACE_TRANSLATOR_GUEST_STATE_H

#include <stdalign.h>
#include <stdint.h>
#include <string.h>

/* In the order of their encodings. */
enum gpr {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15,
    GPR_COUNT
};

enum {
    /* x87, SSE, AVX and AVX-512. takt's own code leaves every other component as it is. */
    XSAVE_COMPONENTS = 0xe7,
    XSAVE_AVX512_COMPONENTS = 0xe0,
    XSAVE_BYTES = 2688, /* up to the end of those, in the standard format of any processor */
    XSAVE_MXCSR = 24,
    XSAVE_HEADER = 512,
    XSAVE_HEADER_BYTES = 64,
    PLAIN_RFLAGS = 0x202,
    ALIGNMENT_CHECK_FLAG = 0x40000,
};

struct guest_state {
    uint64_t gpr[GPR_COUNT];
    uint64_t rip, rflags;
    uint64_t fs_base, gs_base; /* never loaded: the processor's FS stays the runtime's */
    alignas(64) uint8_t xsave[XSAVE_BYTES];
};

/* A header of zeros stands for every component's first state, but for MXCSR's. A signal's frame
 * needs x87's control word all the same. */
static inline void guest_state_clear_vectors(struct guest_state *state)
{
    const uint32_t all_exceptions_masked = 0x1f80;
    const uint16_t x87_control = 0x37f;
    memset(state->xsave, 0, XSAVE_HEADER + XSAVE_HEADER_BYTES);
    memcpy(state->xsave, &x87_control, sizeof x87_control);
    memcpy(state->xsave + XSAVE_MXCSR, &all_exceptions_masked, sizeof all_exceptions_masked);
}

#endif

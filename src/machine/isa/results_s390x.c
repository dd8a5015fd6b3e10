#include "machine/isa/result.h"

/* The even register of a pair is the high half, and after a division the remainder. */
static struct result describe_pair(const struct raw_instruction *raw)
{
    unsigned even = result_index(&raw->operands[0]) & ~1U;
    if (raw_is(raw, "FLOGR"))
        return result_integer(even, 8);
    unsigned bytes = raw_is(raw, "*G*") ? 8 : 4;
    struct result result = result_pair(REGISTER_INTEGER + even + 1, REGISTER_INTEGER + even, bytes);
    if (raw_is(raw, "D*"))
        result.lane_bytes = (uint8_t)bytes;
    return result;
}

static unsigned stored_bytes(const struct raw_instruction *raw)
{
    if (raw_is(raw, "NI NIY OI OIY XI XIY"))
        return 1;
    if (raw_is(raw, "ASI ALSI LAA LAAL LAN LAO LAX"))
        return 4;
    return raw_is(raw, "AGSI ALGSI LAAG LAALG LANG LAOG LAXG") ? 8 : 0;
}

/* Many operations are called loads: of an address, a complement, or on a condition. */
static bool computes(const struct raw_instruction *raw)
{
    return raw_is(raw, "A* S* M* D* N* O* X* R* V* W* FI* FLOGR POPCNT* CPSDR* C*BR C*BRA "
                       "LA LAY LC*R* LP*R* LN*R* LOC*R* LOC*HI* LRVR LRVGR LDEB* LEDBR* L*XBR*") &&
           !raw->may_store &&
           !raw_is(raw, "SRST* VL VLAlign VLR* VLM* VLE* VLL* VLBB VLGV* VLVG* VGBM VGM* VREPI*");
}

static struct result describe(const struct raw_instruction *raw)
{
    if (stored_bytes(raw))
        return result_scalar(RESULT_IN_MEMORY, REGISTER_NONE, stored_bytes(raw));
    if (raw_is(raw, "NC OC XC"))
        return (struct result){.home = RESULT_UNREADABLE};
    if (!computes(raw))
        return (struct result){0};
    if (result_goes_to(raw, "GR128*"))
        return describe_pair(raw);
    if (result_goes_to(raw, "FP128* V*"))
        return (struct result){.home = RESULT_UNREADABLE};
    unsigned index = result_index(&raw->operands[0]);
    unsigned bytes = result_goes_to(raw, "*32*") ? 4 : 8;
    struct result result = {0};
    if (result_goes_to(raw, "GR*"))
        result = result_integer(index, bytes);
    if (result_goes_to(raw, "FP*"))
        result = result_float(index, bytes, !raw_is(raw, "*TR *TRA")); /* which are decimal */
    if (result_goes_to(raw, "GRH32* FP32*"))
        result.offset = 4;
    return result;
}

#define EXIT "lghi %r2, 0; svc 1"

const struct arch_results results_s390x = {
    .describe = describe,
    .unreadable = "vector, extended-precision and storage-to-storage",
    .integers = {.prefixes = {"r"}},
    .vectors = {.prefixes = {"f"}},
    .state_bytes = 2048,
    .probe = "llilf %r2, " RESULT_MARK_LOW_TEXT "; lgr %r0, %r2; la %r1, 1(%r2);"
             "la %r2, 2(%r2); ldgr %f0, %r2; la %r2, 1(%r2); ldgr %f1, %r2;" EXIT,
    .self_test = "lghi %r14, 6; mghi %r14, 7; aghi %r14, 1; cegbr %f15, %r14; st %r14, 0(%r15);"
                 "lghi %r14, 0; aebr %f15, %f15; asi 0(%r15), 5;" EXIT,
    .self_test_results = "2a 2b 422c0000 42ac0000 30 ",
};

#include "machine/isa/result.h"

static bool computes_nothing(const struct raw_instruction *raw)
{
    /* The fields of the two sources, in the little-endian word. */
    unsigned word =
        raw->bytes[0] | raw->bytes[1] << 8 | raw->bytes[2] << 16 | (unsigned)raw->bytes[3] << 24;
    unsigned s = word >> 21 & 31, a = word >> 16 & 31, b = word >> 11 & 31;
    if (raw_is(raw, "ADDI ADDI8 ADDIS ADDIS8"))
        return !a;
    if (raw_is(raw, "OR OR8 OR_rec OR8_rec"))
        return s == b;
    if (raw_is(raw, "ORI ORI8"))
        return !(uint16_t)word;
    if (raw_is(raw, "VOR XXLOR* XSCPSGNDP"))
        return a == b;
    return raw->may_load || raw->may_store ||
           raw_is(raw, "L* PL* MF* MT* FMR* ADDPCIS VSPLTIS* XXSPLTI*");
}

/* A register holds a single as the double of the same value. */
static struct result describe_float(const struct raw_instruction *raw)
{
    unsigned index = (raw->bytes[3] << 3 | raw->bytes[2] >> 5) & 31;
    if (raw_is(raw, "FCTIW* XSCVDP*XWS*"))
        return result_float(index, 4, false);
    return result_float(index, 8, !raw_is(raw, "FCTID* XSCVDP*XDS* XSCMP*"));
}

static struct result describe(const struct raw_instruction *raw)
{
    if (raw->size < 4 || computes_nothing(raw))
        return (struct result){0};
    if (result_goes_to(raw, "GPRC* G8RC*"))
        return result_integer(
            result_index(&raw->operands[0]),
            raw_is(raw, "MULLW* MULHW* DIVW* MOD*W SLW* SRW* SRAW* RLW* CNT*ZW*") ? 4 : 8);
    /* A VSX instruction's lowest bit chooses a vector register over a floating-point one. */
    if (result_goes_to(raw, "F4RC F8RC") ||
        (result_goes_to(raw, "VSFRC VSSRC") && !(raw->bytes[0] & 1) && !raw_is(raw, "XSCVDPSP*")))
        return describe_float(raw);
    return (struct result){.home = result_goes_to(raw, "V* Fp*") ? RESULT_UNREADABLE : RESULT_NONE};
}

#define EXIT "li 0, 1; li 3, 0; sc"

const struct arch_results results_ppc64le = {
    .describe = describe,
    .unreadable = "vector-register",
    .integers = {.prefixes = {"r"}},
    .vectors = {.prefixes = {"f"}},
    .state_bytes = 45056,
    .probe = "lis 3, " RESULT_MARK_LOW_TEXT " >> 16; ori 3, 3, " RESULT_MARK_LOW_TEXT " & 0xffff;"
             "mr 0, 3; addi 1, 3, 1; addi 3, 3, 2; mtvsrd 0, 3; addi 3, 3, 1; mtvsrd 1, 3;"
             "li 3, 0; nop;" EXIT,
    .self_test = "li 3, 6; li 4, 7; mulld 31, 3, 4; addi 31, 31, 1; mtvsrd 2, 31; li 31, 0;"
                 "fcfid 31, 2; xsadddp 31, 31, 31;" EXIT,
    .self_test_results = "2a 2b 4045800000000000 4055800000000000 ",
};

/* QEMU does not tell a plugin whether code is A32 or Thumb, but how it divides the code nearly
 * always does. What is left are runs of words that could be either, and must be judged by looks. */
#include "machine/isa/arm.h"

enum {
    WIDE_THUMB = 0xe8, /* the second byte of a four-byte Thumb instruction is at least this */
    ALWAYS = 0xe,
};

/* A32 instructions that compilers write, and that make no sense as Thumb. */
static const struct {
    uint32_t mask, value;
} usual_in_a32[] = {
    {0x0fffffd0, 0x012fff10}, /* bx, blx */
    {0x0ffffff0, 0x01a0f000}, /* mov pc */
    {0x0ffff000, 0x008ff000}, /* add pc, pc */
    {0x0ffff000, 0x079ff000}, /* ldr pc, [pc, r] */
    {0x0fffffff, 0x049df004}, /* pop {pc} */
    {0xfc50f000, 0xe410f000}, /* ldr pc */
    {0x0fffff00, 0x0320f000}, /* hints */
    {0xfd30f000, 0xf510f000}, /* pld, barriers */
    {0xffd0f0f0, 0xe710f010}, /* divisions */
    {0xfff0f000, 0xe1a0e000}, /* shifts to lr */
};

static bool looks_like_a32(uint32_t word)
{
    for (size_t i = 0; i < sizeof usual_in_a32 / sizeof *usual_in_a32; i++)
        if ((word & usual_in_a32[i].mask) == usual_in_a32[i].value)
            return true;
    bool is_thumb_branch = (word & 0x8000f800) == 0x8000f000 && (word & 0x50010000) != 0x40010000;
    bool is_near_branch = (word & 0x0eff0000) == 0x0aff0000 || (word & 0xfef80000) == 0xeaf80000 ||
                          (word & 0xfefc0000) == 0xea000000;
    return is_near_branch && !is_thumb_branch;
}

/* In bytes that nobody has divided, most words of A32 are unconditional. */
static unsigned mode_of_bytes(const uint8_t *bytes, size_t size)
{
    size_t likely = 0;
    for (size_t at = 0; at + 4 <= size; at += 4)
        likely += bytes[at + 1] < WIDE_THUMB
                      ? bytes[at + 3] >> 4 == ALWAYS || (bytes[at + 3] & 0xfe) == 0xf2
                      : looks_like_a32(little_endian_word(bytes + at));
    return size % 4 == 0 && likely * 8 >= size ? MODE_USUAL : MODE_SECOND;
}

unsigned arm_mode_of(const struct code_run *run)
{
    if (!run->sizes)
        return mode_of_bytes(run->bytes, run->count);
    if (run->address % 4 || !run->count)
        return MODE_SECOND;
    for (size_t i = 0; i < run->count; i++) {
        if (run->sizes[i] != 4)
            return MODE_SECOND;
        if (run->bytes[4 * i + 1] < WIDE_THUMB)
            return MODE_USUAL;
    }
    const uint8_t *last = run->bytes + 4 * ((size_t)run->count - 1);
    return looks_like_a32(little_endian_word(last)) ? MODE_USUAL : MODE_SECOND;
}

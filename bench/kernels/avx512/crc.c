/* Takes three CRCs of a buffer with ISA-L, which folds it with VPCLMULQDQ. */
#include "../kernel.h"

#include <isa-l/crc.h>
#include <isa-l/crc64.h>

uint64_t kernel_call(const void *input, size_t size)
{
    return crc32_gzip_refl(0, input, size) + crc16_t10dif(0, input, size) +
           crc64_ecma_refl(0, input, size);
}

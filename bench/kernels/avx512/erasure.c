/* Computes four Reed-Solomon parity shards from ten with ISA-L. */
#include "../kernel.h"

#include <isa-l/erasure_code.h>

enum {
    DATA = 10,
    PARITY = 4,
    MAX_SHARD = 4096,
};

uint64_t kernel_call(const void *input, size_t size)
{
    static unsigned char matrix[DATA + PARITY][DATA], tables[32 * DATA * PARITY];
    static _Alignas(64) unsigned char parity[PARITY][MAX_SHARD];
    if (!matrix[0][0]) {
        gf_gen_cauchy1_matrix(*matrix, DATA + PARITY, DATA);
        ec_init_tables(DATA, PARITY, matrix[DATA], tables);
    }
    size_t shard = size / DATA;
    require(shard <= MAX_SHARD);
    unsigned char *shards[DATA + PARITY];
    for (size_t i = 0; i < DATA + PARITY; i++)
        shards[i] = i < DATA ? (unsigned char *)input + i * shard : parity[i - DATA];
    ec_encode_data((int)shard, DATA, PARITY, tables, shards, shards + DATA);
    return parity[0][0];
}

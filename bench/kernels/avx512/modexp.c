/* The two 1024-bit exponentiations of an RSA-2048 signature, which OpenSSL does with IFMA. */
#include "../kernel.h"

#include <openssl/bn.h>

enum {
    BYTES = 128,
    NUMBERS = 3, /* a base, an exponent and a modulus */
};

uint64_t kernel_call(const void *input, size_t size)
{
    static BN_CTX *context;
    context = context ? context : BN_CTX_new();
    require(size == 2 * NUMBERS * BYTES);
    BN_CTX_start(context);
    BIGNUM *results[] = {BN_CTX_get(context), BN_CTX_get(context)}, *n[2 * NUMBERS];
    for (size_t i = 0; i < 2 * NUMBERS; i++) {
        n[i] = BN_bin2bn((const unsigned char *)input + i * BYTES, BYTES, BN_CTX_get(context));
        BN_set_bit(n[i], 0);
        (i % NUMBERS == NUMBERS - 1 ? BN_set_bit : BN_clear_bit)(n[i], 8 * BYTES - 1);
    }
    require(BN_mod_exp_mont_consttime_x2(results[0], n[0], n[1], n[2], NULL, results[1], n[3], n[4],
                                         n[5], NULL, context));
    uint64_t parity = (uint64_t)BN_is_odd(results[0]);
    BN_CTX_end(context);
    return parity;
}

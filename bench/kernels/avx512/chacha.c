/* Seals a message with OpenSSL's ChaCha20-Poly1305. */
#include "../kernel.h"

#include <openssl/evp.h>

uint64_t kernel_call(const void *input, size_t size)
{
    static EVP_CIPHER_CTX *context;
    static _Alignas(64) unsigned char sealed[1 << 16];
    if (!context) {
        context = EVP_CIPHER_CTX_new();
        require(EVP_EncryptInit_ex(context, EVP_chacha20_poly1305(), NULL, input, NULL));
    }
    int length, rest;
    require(size < sizeof sealed && EVP_EncryptInit_ex(context, NULL, NULL, NULL, input));
    require(EVP_EncryptUpdate(context, sealed, &length, input, (int)size));
    require(EVP_EncryptFinal_ex(context, sealed + length, &rest));
    return sealed[0];
}

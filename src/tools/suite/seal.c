/* A sealed value is the Base64 of a random nonce and a libsodium secret box. */
#include "tools/suite/seal.h"

#include <fcntl.h>
#include <glib.h>
#include <sodium.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    NONCE_BYTES = crypto_secretbox_NONCEBYTES,
    ADDED_BYTES = NONCE_BYTES + crypto_secretbox_MACBYTES,
    KEY_CHARACTERS = 44, /* crypto_secretbox_KEYBYTES in Base64 */
};

static void start_sodium(void)
{
    if (sodium_init() < 0)
        g_error("libsodium cannot start");
}

static char *fresh_key(void)
{
    guchar bytes[crypto_secretbox_KEYBYTES];
    start_sodium();
    crypto_secretbox_keygen(bytes);
    return g_base64_encode(bytes, sizeof bytes);
}

char *seal_key(void)
{
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "takt", NULL);
    g_autofree char *path = g_build_filename(folder, "suite-key", NULL);
    g_mkdir_with_parents(folder, 0700);
    char *key = fresh_key();
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0)
        return key;
    flock(file, LOCK_EX); /* two suites may be the first */
    char kept[KEY_CHARACTERS];
    if (read(file, kept, sizeof kept) == sizeof kept && !memchr(kept, '\0', sizeof kept))
        memcpy(key, kept, sizeof kept);
    else if (pwrite(file, key, KEY_CHARACTERS, 0) != KEY_CHARACTERS)
        unlink(path);
    close(file);
    return key;
}

/* Hashed, as the key's file may hold any text. */
static void derive(const char *key, guchar secret[crypto_secretbox_KEYBYTES])
{
    start_sodium();
    crypto_generichash(secret, crypto_secretbox_KEYBYTES, (const guchar *)key, strlen(key), NULL,
                       0);
}

json_t *seal(const json_t *value, const char *key)
{
    guchar secret[crypto_secretbox_KEYBYTES];
    derive(key, secret);
    size_t size = json_dumpb(value, NULL, 0, JSON_COMPACT);
    g_autofree guchar *text = g_malloc(size), *bytes = g_malloc(ADDED_BYTES + size);
    json_dumpb(value, (char *)text, size, JSON_COMPACT);
    randombytes_buf(bytes, NONCE_BYTES);
    crypto_secretbox_easy(bytes + NONCE_BYTES, text, size, bytes, secret);
    g_autofree char *encoded = g_base64_encode(bytes, ADDED_BYTES + size);
    return json_string(encoded);
}

json_t *unseal(const json_t *sealed, const char *key)
{
    gsize size = 0;
    g_autofree guchar *bytes =
        json_is_string(sealed) ? g_base64_decode(json_string_value(sealed), &size) : NULL;
    if (size <= ADDED_BYTES)
        return NULL;
    guchar secret[crypto_secretbox_KEYBYTES];
    derive(key, secret);
    g_autofree guchar *text = g_malloc(size - ADDED_BYTES);
    if (crypto_secretbox_open_easy(text, bytes + NONCE_BYTES, size - NONCE_BYTES, bytes, secret))
        return NULL;
    return json_loadb((char *)text, size - ADDED_BYTES, 0, NULL);
}

/* GLib has no cipher, so this is SIV with HMAC-SHA256 for both of its parts: the text's tag comes
 * first, and seeds a counter-mode key stream. */
#include "suite/seal.h"

#include <fcntl.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/file.h>
#include <sys/random.h>
#include <unistd.h>

enum {
    BLOCK_BYTES = 32,
    KEY_CHARACTERS = 44, /* a block in Base64 */
};

static char *fresh_key(void)
{
    guchar bytes[BLOCK_BYTES];
    if (getentropy(bytes, sizeof bytes) != 0)
        g_error("the kernel gives no random bytes");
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

/* `purpose` keeps tags and the key stream apart. */
static void authenticate(const char *key, guchar purpose, const void *data, size_t size,
                         guchar block[BLOCK_BYTES])
{
    g_autoptr(GHmac) hmac = g_hmac_new(G_CHECKSUM_SHA256, (const guchar *)key, strlen(key));
    g_hmac_update(hmac, &purpose, 1);
    g_hmac_update(hmac, data, (gssize)size);
    g_hmac_get_digest(hmac, block, &(gsize){BLOCK_BYTES});
}

static void apply_stream(const char *key, const guchar tag[BLOCK_BYTES], guchar *text, size_t size)
{
    struct {
        guchar tag[BLOCK_BYTES];
        uint64_t offset;
    } counter;
    memcpy(counter.tag, tag, BLOCK_BYTES);
    for (size_t at = 0; at < size; at += BLOCK_BYTES) {
        guchar stream[BLOCK_BYTES];
        counter.offset = GUINT64_TO_LE(at);
        authenticate(key, 's', &counter, sizeof counter, stream);
        for (size_t i = 0; i < MIN(size - at, BLOCK_BYTES); i++)
            text[at + i] ^= stream[i];
    }
}

json_t *seal(const json_t *value, const char *key)
{
    size_t size = json_dumpb(value, NULL, 0, JSON_COMPACT);
    g_autofree guchar *bytes = g_malloc(BLOCK_BYTES + size);
    guchar *text = bytes + BLOCK_BYTES;
    json_dumpb(value, (char *)text, size, JSON_COMPACT);
    authenticate(key, 't', text, size, bytes);
    apply_stream(key, bytes, text, size);
    g_autofree char *encoded = g_base64_encode(bytes, BLOCK_BYTES + size);
    return json_string(encoded);
}

json_t *unseal(const json_t *sealed, const char *key)
{
    gsize size = 0;
    g_autofree guchar *bytes =
        json_is_string(sealed) ? g_base64_decode(json_string_value(sealed), &size) : NULL;
    if (size < BLOCK_BYTES)
        return NULL;
    guchar *text = bytes + BLOCK_BYTES, tag[BLOCK_BYTES];
    size -= BLOCK_BYTES;
    apply_stream(key, bytes, text, size);
    authenticate(key, 't', text, size, tag);
    return memcmp(tag, bytes, BLOCK_BYTES) == 0 ? json_loadb((char *)text, size, 0, NULL) : NULL;
}

#include "scratch.h"
#include "tools/suite/seal.h"

static void only_its_key_opens_a_seal(void **state)
{
    (void)state;
    json_auto_t *value = json_pack("{ss}", "variables", "secret");
    json_auto_t *sealed = seal(value, "key"), *again = seal(value, "key");
    json_auto_t *opened = unseal(sealed, "key");
    assert_true(json_equal(opened, value));
    assert_null(unseal(sealed, "another key"));
    /* Two results must not show whether they had the same variables. */
    assert_false(json_equal(sealed, again));
}

static void a_damaged_seal_stays_shut(void **state)
{
    (void)state;
    json_auto_t *value = json_pack("{si}", "size", 1000), *sealed = seal(value, "key");
    gsize size;
    g_autofree guchar *bytes = g_base64_decode(json_string_value(sealed), &size);
    for (size_t i = 0; i < size; i++) {
        bytes[i] ^= 1;
        g_autofree char *flipped = g_base64_encode(bytes, size);
        bytes[i] ^= 1;
        g_autofree char *cut = g_base64_encode(bytes, i);
        json_auto_t *damaged = json_pack("[ss]", flipped, cut);
        assert_null(unseal(json_array_get(damaged, 0), "key"));
        assert_null(unseal(json_array_get(damaged, 1), "key"));
    }
    assert_null(unseal(NULL, "key"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_its_key_opens_a_seal),
        cmocka_unit_test(a_damaged_seal_stays_shut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "tools/suite/basis.h"

#include "profile/profile.h"
#include "tools/suite/folder.h"
#include "tools/suite/inputs.h"
#include "tools/suite/seal.h"
#include "tools/suite/variables.h"

static char *digest_variables(const json_t *definition, const struct present *present)
{
    const json_t *options = json_object_get(definition, "options");
    bool is_hermetic = g_strcmp0(json_string_value(json_array_get(options, 0)), "--hermetic") == 0;
    return variables_digest(is_hermetic, present->is_remote);
}

void basis_add_variables(json_t *basis, const json_t *definition, const struct present *present)
{
    g_autofree char *digest = digest_variables(definition, present);
    if (digest)
        json_object_set_new(basis, "variables", json_string(digest));
}

void basis_store(json_t *result, json_t *basis, const char *key)
{
    bool is_secret = json_object_get(basis, "variables");
    json_object_set_new(result, "basis", is_secret ? seal(basis, key) : json_incref(basis));
}

json_t *basis_load(const json_t *result, const char *key)
{
    json_t *stored = json_object_get(result, "basis");
    return json_is_object(stored) ? json_incref(stored) : unseal(stored, key);
}

static bool has_profile(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, JOB_PROFILE, NULL);
    struct error ignored;
    struct profile *profile = profile_open(path, &ignored);
    bool is_sound = profile != NULL;
    g_clear_pointer(&profile, profile_close);
    return is_sound;
}

bool basis_holds(const char *folder, const char *name, const json_t *definition,
                 const struct present *present)
{
    json_auto_t *result = folder_read(folder, name);
    if (!result_is_success(result) ||
        !json_equal(json_object_get(result, "definition"), definition))
        return false;
    json_auto_t *basis = basis_load(result, present->key);
    g_autofree char *variables = digest_variables(definition, present);
    return g_strcmp0(json_string_value(json_object_get(basis, "variables")), variables) == 0 &&
           inputs_are_unchanged(json_object_get(basis, "inputs"), present->stamps) &&
           has_profile(folder);
}

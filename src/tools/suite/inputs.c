#include "tools/suite/inputs.h"

static const char *const aspect_names[WATCH_EMPTIED] = {
    [WATCH_PRESENCE] = "presence", [WATCH_STATUS] = "status", [WATCH_CONTENTS] = "contents",
    [WATCH_LISTING] = "listing",   [WATCH_TREE] = "tree",     [WATCH_PROGRAM] = "program",
    [WATCH_QEMU] = "qemu",
};

/* WATCH_EVENTS for a damaged input. */
static enum watch_event aspect_of(const json_t *input)
{
    const char *name = json_string_value(json_object_get(input, "use"));
    for (size_t aspect = 0; aspect < G_N_ELEMENTS(aspect_names); aspect++)
        if (g_strcmp0(name, aspect_names[aspect]) == 0)
            return aspect;
    return WATCH_EVENTS;
}

static char *path_of(const json_t *input)
{
    const char *escaped = json_string_value(json_object_get(input, "path"));
    return g_strcompress(escaped ? escaped : "");
}

json_t *input_new(enum watch_event aspect, const char *path, json_t *stamp)
{
    g_autofree char *escaped = g_strescape(path, NULL);
    return json_pack("{ss ss sO?}", "use", aspect_names[aspect], "path", escaped, "stamp", stamp);
}

/* A job that found no file and made one may read it the next time, as it would a cache. */
static json_t *stamp_as_left(const json_t *input, struct stamps *stamps, const char *path)
{
    json_t *stamp =
        stamp_of(stamps, aspect_of(input) == WATCH_TREE ? WATCH_TREE : WATCH_CONTENTS, path);
    return stamp ? stamp : stamp_of(stamps, WATCH_PRESENCE, path); /* a pipe or socket of its own */
}

void input_note_left(json_t *input, struct stamps *stamps, bool was_read)
{
    g_autofree char *path = path_of(input);
    json_object_set(input, "left", stamp_as_left(input, stamps, path));
    if (was_read)
        json_object_set(input, "left_status", stamp_of(stamps, WATCH_STATUS, path));
}

static bool lists_alike(const json_t *then, const json_t *now, const char *key)
{
    json_t *before = json_object_get(then, key), *after = json_object_get(now, key);
    return before == after || json_equal(before, after);
}

static bool is_listed_in(json_t *entries, const json_t *others, const json_t *own)
{
    for (void *at = json_object_iter(entries); at; at = json_object_iter_next(entries, at)) {
        const char *key = json_object_iter_key(at);
        if (!json_object_get(own, key) && !lists_alike(entries, others, key))
            return false;
    }
    return true;
}

static bool is_unchanged(const json_t *input, struct stamps *stamps)
{
    enum watch_event aspect = aspect_of(input);
    if (aspect == WATCH_EVENTS)
        return false;
    g_autofree char *path = path_of(input);
    json_t *then = json_object_get(input, "stamp"), *now = stamp_of(stamps, aspect, path);
    if (json_is_object(then) && json_is_object(now)) {
        const json_t *own = json_object_get(input, "own");
        return is_listed_in(then, now, own) && is_listed_in(now, then, own);
    }
    if (json_equal(then, now))
        return true;
    const json_t *left = json_object_get(input, "left");
    const json_t *status = json_object_get(input, "left_status");
    return left && json_equal(left, stamp_as_left(input, stamps, path)) &&
           (!status || json_equal(status, stamp_of(stamps, WATCH_STATUS, path)));
}

bool inputs_are_unchanged(const json_t *inputs, struct stamps *stamps)
{
    for (size_t i = 0; i < json_array_size(inputs); i++)
        if (!is_unchanged(json_array_get(inputs, i), stamps))
            return false;
    return json_is_array(inputs);
}

bool input_excuse_entries(json_t *input, struct stamps *stamps, GHashTable *written)
{
    g_autofree char *path = path_of(input);
    const json_t *then = json_object_get(input, "stamp");
    const json_t *now = stamp_of(stamps, WATCH_LISTING, path);
    if (!json_is_object(then) || !json_is_object(now) || json_equal(then, now))
        return false;
    g_autofree char *folder = g_build_filename(path, "/", NULL);
    json_auto_t *own = json_object();
    GHashTableIter each;
    g_hash_table_iter_init(&each, written);
    for (void *place; g_hash_table_iter_next(&each, &place, NULL);) {
        if (!g_str_has_prefix(place, folder))
            continue;
        g_autofree char *key = stamp_key_of((const char *)place + strlen(folder));
        if (!lists_alike(then, now, key))
            json_object_set_new(own, key, json_true());
    }
    if (!json_object_size(own))
        return false;
    json_object_update(own, json_object_get(input, "own"));
    json_object_set(input, "own", own);
    return true;
}

/* Jobs on several CPUs often share an output, and the last one's stays. */
static bool settle_output(json_t *input, struct stamps *stamps, GHashTable *written,
                          const void *self)
{
    if (!json_object_get(input, "left") || json_object_get(input, "left_status"))
        return false;
    g_autofree char *path = path_of(input);
    g_autofree char *target = realpath(path, NULL);
    const void *writer = g_hash_table_lookup(written, target ? target : path);
    if (!writer || writer == self || is_unchanged(input, stamps))
        return false;
    input_note_left(input, stamps, false);
    return true;
}

bool inputs_settle(json_t *inputs, struct stamps *stamps, GHashTable *written, const void *self)
{
    bool has_changed = false;
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        json_t *input = json_array_get(inputs, i);
        /* To a job of an earlier run, a new entry is new input, whoever made it. */
        has_changed |= aspect_of(input) == WATCH_LISTING
                           ? self && input_excuse_entries(input, stamps, written)
                           : settle_output(input, stamps, written, self);
    }
    return has_changed;
}

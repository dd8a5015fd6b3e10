#include "views/export/pprof_tables.h"

#include "views/export/protobuf.h"
#include "views/render/text.h"

#include <zlib.h>

/* Field numbers in profile.proto. */
enum {
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    ANY_ID = 1,
    MAPPING_FILE = 5,
    MAPPING_BUILD_ID = 6,
    MAPPING_HAS_FUNCTIONS = 7,
    MAPPING_HAS_INLINE_FRAMES = 10,
    LOCATION_MAPPING = 2,
    LOCATION_LINE = 4,
    LINE_FUNCTION = 1,
    LINE_NUMBER = 2,
    FUNCTION_NAME = 2,
    FUNCTION_SYMBOL = 3,
    FUNCTION_FILE = 4,
    FUNCTION_START_LINE = 5,
};

struct pprof_tables {
    GString *message;
    struct inlines *inlines;
    GHashTable *strings;               /* from text to its index */
    GHashTable *mappings;              /* from an object to its id */
    GHashTable *functions, *locations; /* from the fields, as a GString, to the id */
    GString *fields, *line, *function; /* scratch */
};

uint64_t pprof_string(struct pprof_tables *tables, const char *text)
{
    if (!text)
        return 0;
    void *known;
    if (g_hash_table_lookup_extended(tables->strings, text, NULL, &known))
        return GPOINTER_TO_UINT(known);
    guint index = g_hash_table_size(tables->strings);
    g_hash_table_insert(tables->strings, g_strdup(text), GUINT_TO_POINTER(index));
    g_autofree char *printable = text_printable(text);
    protobuf_text(tables->message, PROFILE_STRING, printable);
    return index;
}

/* Gives equal entries one id, and empties `fields`. */
static uint64_t intern(struct pprof_tables *tables, GHashTable *ids, unsigned field,
                       GString *fields)
{
    guint id = GPOINTER_TO_UINT(g_hash_table_lookup(ids, fields));
    if (!id) {
        id = g_hash_table_size(ids) + 1;
        g_hash_table_insert(ids, g_string_new_len(fields->str, (gssize)fields->len),
                            GUINT_TO_POINTER(id));
        protobuf_number(fields, ANY_ID, id);
        protobuf_nest(tables->message, field, fields);
    }
    g_string_truncate(fields, 0);
    return id;
}

/* pprof takes a line's file from its function, so a function recurs for each file that it spans. */
static void add_line(struct pprof_tables *tables, const struct inline_function *function,
                     const char *file, unsigned line)
{
    GString *fields = tables->function;
    protobuf_number(fields, FUNCTION_NAME, pprof_string(tables, function->name));
    /* Where the two are equal, pprof would strip what looks like C++ from the name. */
    if (g_strcmp0(function->symbol, function->name) != 0)
        protobuf_number(fields, FUNCTION_SYMBOL, pprof_string(tables, function->symbol));
    protobuf_number(fields, FUNCTION_FILE, pprof_string(tables, file ? file : function->file));
    if (!file || g_strcmp0(file, function->file) == 0)
        protobuf_number(fields, FUNCTION_START_LINE, function->line);
    protobuf_number(tables->line, LINE_FUNCTION,
                    intern(tables, tables->functions, PROFILE_FUNCTION, fields));
    protobuf_number(tables->line, LINE_NUMBER, line);
    protobuf_nest(tables->fields, LOCATION_LINE, tables->line);
}

uint64_t pprof_location(struct pprof_tables *tables, const struct profile_row *function,
                        const struct profile_row *instruction)
{
    const char *file = function->file;
    unsigned line = function->line;
    if (instruction) {
        file = instruction->file;
        line = instruction->line;
        for (const struct inline_frame *frame =
                 inlines_at(tables->inlines, function->object, instruction->address);
             frame; frame = frame->caller) {
            add_line(tables, frame->function, file, line);
            file = frame->call_file;
            line = frame->call_line;
        }
    }
    struct inline_function outermost = {function->name, function->function->symbol, function->file,
                                        function->line};
    add_line(tables, &outermost, file, line);
    protobuf_number(tables->fields, LOCATION_MAPPING,
                    GPOINTER_TO_UINT(g_hash_table_lookup(tables->mappings, function->object)));
    return intern(tables, tables->locations, PROFILE_LOCATION, tables->fields);
}

uint64_t pprof_marker(struct pprof_tables *tables, const char *name)
{
    add_line(tables, &(struct inline_function){.name = name}, NULL, 0);
    return intern(tables, tables->locations, PROFILE_LOCATION, tables->fields);
}

static void add_mapping(struct pprof_tables *tables, const struct profile_object *object)
{
    guint id = g_hash_table_size(tables->mappings) + 1;
    g_hash_table_insert(tables->mappings, (void *)object, GUINT_TO_POINTER(id));
    GString *fields = tables->fields;
    protobuf_number(fields, ANY_ID, id);
    protobuf_number(fields, MAPPING_FILE,
                    pprof_string(tables, object->path ? object->path : object->name));
    protobuf_number(fields, MAPPING_BUILD_ID, pprof_string(tables, object->build_id));
    /* These keep pprof from looking names up in a binary that may have changed. */
    for (unsigned flag = MAPPING_HAS_FUNCTIONS; flag <= MAPPING_HAS_INLINE_FRAMES; flag++)
        protobuf_number(fields, flag, true);
    protobuf_nest(tables->message, PROFILE_MAPPING, fields);
}

static void free_string(void *string)
{
    g_string_free(string, true);
}

static guint hash_string(const void *string)
{
    /* g_string_hash multiplies by 31, under which pairs of small numbers collide. */
    const GString *fields = string;
    return (guint)crc32_z(0, (const Bytef *)fields->str, fields->len);
}

static GHashTable *ids_new(void)
{
    return g_hash_table_new_full(hash_string, (GEqualFunc)g_string_equal, free_string, NULL);
}

struct pprof_tables *pprof_tables_new(GString *message, const struct profile_run *run,
                                      struct inlines *inlines)
{
    struct pprof_tables *tables = g_new(struct pprof_tables, 1);
    *tables = (struct pprof_tables){
        .message = message,
        .inlines = inlines,
        .strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .mappings = g_hash_table_new(NULL, NULL),
        .functions = ids_new(),
        .locations = ids_new(),
        .fields = g_string_new(NULL),
        .line = g_string_new(NULL),
        .function = g_string_new(NULL),
    };
    /* The format wants the empty string first, and likewise the main program. */
    pprof_string(tables, "");
    for (int is_main = 1; is_main >= 0; is_main--)
        for (size_t i = 0; i < run->object_count; i++)
            if (run->objects[i].is_main == is_main)
                add_mapping(tables, &run->objects[i]);
    return tables;
}

void pprof_tables_free(struct pprof_tables *tables)
{
    g_hash_table_unref(tables->strings);
    g_hash_table_unref(tables->mappings);
    g_hash_table_unref(tables->functions);
    g_hash_table_unref(tables->locations);
    free_string(tables->fields);
    free_string(tables->line);
    free_string(tables->function);
    g_free(tables);
}

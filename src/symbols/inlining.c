#include "symbols/inlining.h"

#include <dwarf.h>

enum {
    DEEPEST_SCOPE = 1000 /* keeps malformed information from overflowing the stack */
};

/* A walk over one unit. Outer calls are met first, and inner ones then take their addresses. */
struct walk {
    struct line_table *lines;
    Dwarf_Die unit;  /* has the line table */
    Dwarf_Die scope; /* has the functions: another DIE under -gsplit-dwarf */
    const uint64_t *addresses;
    GArray *members; /* the indices of the addresses that lie in the unit */
    const struct inlined_call **innermost;
    GPtrArray *calls;
};

static size_t member(const struct walk *walk, size_t position)
{
    return g_array_index(walk->members, size_t, position);
}

static size_t first_member_from(const struct walk *walk, uint64_t address)
{
    size_t low = 0, high = walk->members->len;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (walk->addresses[member(walk, middle)] < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Linkers move the code that they discard to address 0 or 1. */
static bool has_run(const struct walk *walk, Dwarf_Die *die)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        if (start > 1 && first_member_from(walk, start) < first_member_from(walk, end))
            return true;
    return false;
}

static void claim(const struct walk *walk, Dwarf_Die *die, const struct inlined_call *call)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        for (size_t i = first_member_from(walk, start), past = first_member_from(walk, end);
             i < past; i++)
            walk->innermost[member(walk, i)] = call;
}

/* dwarf_decl_file() refuses file 0, which in DWARF 5 is Clang's main file. */
static const char *file_named_by(struct walk *walk, Dwarf_Attribute *attribute)
{
    Dwarf_Word index;
    Dwarf_Half version;
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (dwarf_formudata(attribute, &index) != 0 ||
        !dwarf_cu_die(attribute->cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (index == 0 && version < 5))
        return NULL;
    if (unit.cu == walk->scope.cu)
        unit = walk->unit;
    const char *name = dwarf_getsrcfiles(&unit, &files, NULL) == 0
                           ? dwarf_filesrc(files, index, NULL, NULL)
                           : NULL;
    Dwarf_Die *owner = dwarf_hasattr(&unit, DW_AT_comp_dir) ? &unit : &walk->unit;
    return name ? line_table_path(walk->lines, owner, name) : NULL;
}

static struct source_line place(struct walk *walk, Dwarf_Die *die, unsigned file, unsigned line)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr_integrate(die, line, &attribute), &number);
    const char *path = file_named_by(walk, dwarf_attr_integrate(die, file, &attribute));
    return (struct source_line){path, path ? (unsigned)number : 0};
}

/* In C, a linkage name is only an alias, such as glibc's __GI_strlen. */
static const char *symbol_of(Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    const char *linked =
        dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));
    if (!linked)
        linked = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_MIPS_linkage_name, &attribute));
    if (linked && (g_str_has_prefix(linked, "_Z") || g_str_has_prefix(linked, "_R")))
        return linked;
    const char *name = dwarf_diename(die);
    if (name)
        return name;
    return linked ? linked : "[unnamed]";
}

static const struct inlined_call *add_call(struct walk *walk, Dwarf_Die *die,
                                           const struct inlined_call *caller)
{
    struct inlined_call *call = g_new(struct inlined_call, 1);
    *call = (struct inlined_call){
        .symbol = symbol_of(die),
        .declared = place(walk, die, DW_AT_decl_file, DW_AT_decl_line),
        .called = place(walk, die, DW_AT_call_file, DW_AT_call_line),
        .caller = caller,
        .address = walk->addresses[member(walk, 0)],
        .index = walk->calls->len,
    };
    g_ptr_array_add(walk->calls, call);
    claim(walk, die, call);
    return call;
}

/* A function that did not run is searched too, as lambdas and nested functions lie within it. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void visit_children(struct walk *walk, Dwarf_Die *parent, const struct inlined_call *caller,
                           bool is_running, unsigned depth)
{
    Dwarf_Die die;
    if (depth == DEEPEST_SCOPE || dwarf_child(parent, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_inlined_subroutine) {
            if (is_running && has_run(walk, &die))
                visit_children(walk, &die, add_call(walk, &die, caller), true, depth + 1);
        } else if (tag == DW_TAG_subprogram) {
            if (!dwarf_hasattr(&die, DW_AT_declaration))
                visit_children(walk, &die, NULL, has_run(walk, &die), depth + 1);
        } else if (tag != DW_TAG_enumeration_type && tag != DW_TAG_call_site) {
            visit_children(walk, &die, caller, is_running, depth + 1);
        }
    } while (dwarf_siblingof(&die, &die) == 0);
}

static void walk_unit(struct walk *walk)
{
    struct error ignored; /* object_check_debug_info() tells of it */
    line_table_scope(walk->lines, &walk->unit, &walk->scope, &ignored);
    visit_children(walk, &walk->scope, NULL, false, 0);
}

GPtrArray *inlining_find(struct line_table *lines, const uint64_t *addresses, size_t count,
                         const struct inlined_call **innermost)
{
    GPtrArray *calls = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) walks = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_unit = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < count; i++) {
        innermost[i] = NULL;
        const Dwarf_Die *unit = lines ? line_table_unit_at(lines, addresses[i]) : NULL;
        if (!unit)
            continue;
        struct walk *walk = g_hash_table_lookup(by_unit, unit->cu);
        if (!walk) {
            walk = g_new(struct walk, 1);
            *walk = (struct walk){.lines = lines,
                                  .unit = *unit,
                                  .addresses = addresses,
                                  .members = g_array_new(FALSE, FALSE, sizeof(size_t)),
                                  .innermost = innermost,
                                  .calls = calls};
            g_ptr_array_add(walks, walk);
            g_hash_table_insert(by_unit, unit->cu, walk);
        }
        g_array_append_val(walk->members, i);
    }
    for (guint i = 0; i < walks->len; i++) {
        struct walk *walk = walks->pdata[i];
        walk_unit(walk);
        g_array_unref(walk->members);
    }
    return calls;
}

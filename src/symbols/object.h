/* An ELF file that a program executed: its addresses, functions and source lines. */
#ifndef TAKT_SYMBOLS_OBJECT_H
#define TAKT_SYMBOLS_OBJECT_H

#include "base/error.h"
#include "symbols/variables.h"

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

struct elf_file;
struct object;

/* A range of code. Stripped code has functions too, from its unwind tables. */
struct function {
    uint64_t address; /* in the ELF file's own addresses */
    uint64_t size;
    const char *symbol; /* as linked, so mangled; NULL if it has none */
    bool is_resolver;   /* of a GNU indirect function: it only picks the code that calls reach */
};

/* Holds the file open, so that it may be deleted afterwards, and reads no more of it until asked.
 * Separate debug files are looked for on this system, and under `sysroot` unless that is NULL. */
struct object *object_open(const char *path, const char *sysroot, struct error *error);
void object_close(struct object *object);

/* In hex; NULL if it has none. */
const char *object_build_id(struct object *object);

const struct elf_file *object_file(const struct object *object);

/* Whether an ELF address lies in an executable segment. */
bool object_holds_code(const struct object *object, uint64_t address);

/* Likewise for a writable one. */
bool object_holds_data(const struct object *object, uint64_t address);

/* The lowest address of an executable segment; 0 if there is none. */
uint64_t object_code_start(const struct object *object);

/* The ELF address of the byte at `file_offset`. */
uint64_t object_address(struct object *object, uint64_t file_offset);

/* NULL if none holds the address. The result lives as long as the object. */
const struct function *object_function_at(struct object *object, uint64_t address);

/* It reads every symbol each time. */
struct variable object_variable_at(struct object *object, uint64_t address);

/* `file` lives as long as the object, and equal paths are equal pointers. */
struct source_line {
    const char *file; /* NULL if unknown */
    unsigned line;    /* 0 if unknown */
};

/* In inlined code, this is the innermost line. Quickest when addresses ascend. */
struct source_line object_line_at(struct object *object, uint64_t address);

/* The line on which the function opens. */
struct source_line object_function_line(struct object *object, const struct function *function);

/* Whether it has debug information. */
bool object_has_lines(struct object *object);

/* These fail, with the cause, if the file has or refers to what cannot be read: symbols, or the
 * debug information of an address. Having none is no failure. */
bool object_check_symbols(struct object *object, struct error *error);
bool object_check_debug_info(struct object *object, uint64_t address, struct error *error);

/* In hex, of a file as the compiler read it for the code at `address`; NULL if it did not say. */
const char *object_source_md5(struct object *object, const char *file, uint64_t address);

bool object_is_older_than(const struct object *object, struct timespec modified);

/* Its text lives as long as the object. */
struct inlined_call {
    const char *symbol; /* mangled, where the compiler recorded that */
    struct source_line declared, called;
    const struct inlined_call *caller; /* NULL if that was not inlined */
    uint64_t address;                  /* one of those asked for, in the same compile unit */
    size_t index;                      /* in the array, where callers come first */
};

/* Returns a new array of the calls that hold any of the addresses, which must ascend, and sets each
 * address's innermost one, or NULL. Reads only the compile units in which the addresses lie. */
GPtrArray *object_inlined_calls(struct object *object, const uint64_t *addresses, size_t count,
                                const struct inlined_call **innermost);

/* Starts, in another thread, on what look-ups of lines will need. */
void object_read_ahead(struct object *object);

/* Reads now, on all cores, what look-ups of functions and lines would read one by one. */
void object_load_all(struct object *const *objects, size_t count);

/* Calls `found` for each function that a user could mean by `name`: its symbol or an alias, its
 * demangled name with or without parameters, or a compiler's clone of it (`f.isra.0`; but not
 * `f.cold`, which is never an entry). Returns how many there were. */
size_t object_find_functions(struct object *object, const char *name,
                             void (*found)(void *context, const struct function *function),
                             void *context);

/* The whole name of the function that `name` means once its namespace or class is added, to be
 * freed. NULL if there is none, or several, or if the object has or imports `name` itself. */
char *object_qualify_function(struct object *object, const char *name);

/* The name nearest to a misspelt one among the objects' functions, to be freed; or NULL. */
char *object_suggest_function(struct object *const *objects, size_t count, const char *name);

#endif

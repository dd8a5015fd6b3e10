/* The names that stand for a CPU: those of shipped descriptions, and LLVM's. */
#ifndef TAKT_MACHINE_CPU_NAMES_H
#define TAKT_MACHINE_CPU_NAMES_H

#include "base/error.h"
#include "machine/cpu/shipped.h"
#include "machine/isa/arch.h"

#include <glib.h>

struct processors;

/* The shipped description of a CPU, in any letter case; or NULL. */
const struct shipped_file *names_shipped(const char *name);

/* The architecture of the CPU called `name`: `preferred`, which may be NULL, if it has one so
 * called. NULL if no CPU has that name. */
const struct arch *names_arch(const char *name, const struct arch *preferred);

/* Every name of `arch`, sorted. The strings are never freed. */
GPtrArray *names_list(const struct arch *arch, const struct processors *processors);

/* Advises the name nearest to `typed`, of `arch` unless that is NULL. Returns false. */
bool names_suggest(const char *typed, const struct arch *arch, struct error *error);

/* Whether the description is for programs of some other architecture. */
bool names_is_foreign(const struct shipped_file *file, const struct arch *arch);

/* `native` is passed on as the path of its cached description, which has this name. */
#define NATIVE_DESCRIPTION(digest) "takt/native-" digest ".json"

bool names_is_native(const char *name);

#endif

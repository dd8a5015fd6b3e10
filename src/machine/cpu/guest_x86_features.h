/* The x86 extensions that a program may be told of, and where CPUID lists each. */
#ifndef TAKT_MACHINE_CPU_GUEST_X86_FEATURES_H
#define TAKT_MACHINE_CPU_GUEST_X86_FEATURES_H

#include "machine/llvm/processors.h"

#include <stdint.h>

#define X86_INTEL "GenuineIntel"
#define X86_AMD "AuthenticAMD"

/* By leaf, subleaf and register. */
enum x86_word {
    WORD_1_ECX,
    WORD_7_EBX,
    WORD_7_ECX,
    WORD_7_EDX,
    WORD_7_1_EAX,
    WORD_7_1_EDX,
    WORD_D_1_EAX,
    WORD_EXTENDED_ECX,
    WORD_EXTENDED_EDX,
    X86_WORDS
};

enum x86_reach {
    REACH_PORTABLE, /* both tracers can show it */
    REACH_HINT,     /* likewise, and as it adds no instruction, on any host */
    REACH_NATIVE,   /* only the native tracer can */
    REACH_NONE,
};

struct x86_feature {
    const char *name, *qemu;
    const char *llvm;      /* NULL if no modelled CPU decides it */
    const char *llvm_sign; /* where LLVM omits it from CPUs that have it: what those do list */
    enum x86_word word;
    unsigned bit;
    enum x86_reach reach;
};

struct x86_features {
    uint32_t words[X86_WORDS];
};

/* What CPUID reports: glibc tunes its string routines by it. */
struct x86_identity {
    char vendor[sizeof X86_INTEL];
    unsigned family, model, stepping;
};

struct x86_cpu {
    struct x86_identity identity;
    struct x86_features features;
};

/* It ends in a row with no name. */
extern const struct x86_feature x86_feature_table[];

/* By takt's name or QEMU's; NULL if there is none. */
const struct x86_feature *x86_feature_named(const char *name);

bool x86_features_have(const struct x86_features *features, const struct x86_feature *feature);
bool x86_features_have_named(const struct x86_features *features, const char *name);
void x86_features_set(struct x86_features *features, const struct x86_feature *feature, bool is_on);

/* The identity of the first of `processors`, which end in NULL, and the features that all have. */
struct x86_cpu guest_x86_shared(const struct processor *const *processors);

#endif

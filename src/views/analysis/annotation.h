/* A function's source and assembly, interleaved, with the costs of each line. */
#ifndef TAKT_VIEWS_ANALYSIS_ANNOTATION_H
#define TAKT_VIEWS_ANALYSIS_ANNOTATION_H

#include "profile/inlines.h"
#include "views/analysis/source_text.h"

enum annotation_order {
    ANNOTATION_BY_ADDRESS, /* as in memory, so a source line recurs if its code is scattered */
    ANNOTATION_BY_SOURCE,  /* each source line once, with all its code, amid nearby lines */
};

enum annotated_kind {
    ANNOTATED_SOURCE,      /* has the costs of the instructions up to the next source line */
    ANNOTATED_INSTRUCTION, /* these add up to the function's costs */
    ANNOTATED_GAP,         /* code that did not run, which a profile lacks; only by address */
};

/* Text may hold any bytes. By source, a line may stand for several inlined copies, so only its
 * instructions have `inlined`. */
struct annotated_line {
    enum annotated_kind kind;
    const char *text;                   /* NULL for a gap, and for source that cannot be shown */
    const struct source_file *file;     /* NULL where the compiler gave no line */
    unsigned line;                      /* 0 likewise */
    const struct inline_frame *inlined; /* the innermost; NULL in the function's own code */
    const char *id;                     /* an instruction's, as in a report */
    const char *target;      /* the function that an instruction calls or jumps to, if it says */
    uint64_t address, bytes; /* of an instruction or a gap */
    uint64_t executions;     /* of a source line: of its most executed instruction */
    struct costs costs;
};

/* A function with no line information at all has no source lines. */
struct annotation {
    const struct profile_row *function;
    const struct annotated_line *lines;
    size_t line_count;
    const struct source_file *const *files; /* each that the lines name; show their problems */
    size_t file_count;
};

struct annotator;

/* Reads the profile's code once, so that each function takes time only for its own. `directories`
 * is as for source_shelf_new(). Free annotations, then the annotator, then the profile. */
struct annotator *annotator_new(struct profile *profile, size_t cpu, const char *const *directories,
                                struct error *error);
void annotator_free(struct annotator *annotator);

/* Whether code that ran in `function` was inlined from a function that `name` could mean. */
bool annotator_finds_inlined(struct annotator *annotator, const struct profile_row *function,
                             const char *name);

/* `function` is a row of the same profile, by function, and must outlive the result. */
struct annotation *annotation_new(struct annotator *annotator, const struct profile_row *function,
                                  enum annotation_order order);
void annotation_free(struct annotation *annotation);

#endif

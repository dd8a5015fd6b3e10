/* An error travels up as a value; only cli/ prints it. */
#ifndef TAKT_BASE_ERROR_H
#define TAKT_BASE_ERROR_H

#include <stdbool.h>

enum error_kind {
    ERROR_FAILED,
    ERROR_USAGE,
    ERROR_PROGRAM_NOT_FOUND,
    ERROR_PROGRAM_CANNOT_RUN,
    ERROR_OUT_OF_MEMORY,
};

struct error {
    enum error_kind kind;
    char message[1024]; /* what went wrong, and why */
    char advice[512];   /* what to do about it; may be empty */
};

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* These return false, so that a failing function can end in `return error_set(...)`. */
bool error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2);
bool error_set_kind(struct error *error, enum error_kind kind, const char *format, ...)
    PRINTF_LIKE(3);
bool error_advise(struct error *error, const char *format, ...) PRINTF_LIKE(2);

/* By its kind, or as its message ends in the words for ENOMEM. */
bool error_is_out_of_memory(const struct error *error);

#endif

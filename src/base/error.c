#include "base/error.h"

#include <errno.h>
#include <glib.h>
#include <stdarg.h>
#include <stdio.h>

static void fill(struct error *error, enum error_kind kind, const char *format, va_list arguments)
{
    /* Built aside, as the arguments may quote the message that this one replaces. */
    struct error filled = {.kind = kind};
    vsnprintf(filled.message, sizeof filled.message, format, arguments);
    *error = filled;
}

bool error_set(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fill(error, ERROR_FAILED, format, arguments);
    va_end(arguments);
    return false;
}

bool error_set_kind(struct error *error, enum error_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fill(error, kind, format, arguments);
    va_end(arguments);
    return false;
}

bool error_advise(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->advice, sizeof error->advice, format, arguments);
    va_end(arguments);
    return false;
}

bool error_is_out_of_memory(const struct error *error)
{
    return error->kind == ERROR_OUT_OF_MEMORY || g_str_has_suffix(error->message, strerror(ENOMEM));
}

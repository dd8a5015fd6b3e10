/* Where a result is printed, and in what form. */
#ifndef TAKT_VIEWS_RENDER_OUTPUT_H
#define TAKT_VIEWS_RENDER_OUTPUT_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_CSV,
    FORMAT_MARKDOWN,
};

enum style {
    STYLE_PLAIN,
    STYLE_STRONG,
    STYLE_FAINT,
    STYLE_GOOD,
    STYLE_BAD,
    STYLE_WARNING,
};

#define OUTPUT_ALL_ROWS SIZE_MAX

struct output {
    FILE *file;
    enum format format;
    size_t top;   /* the most rows of a table to print; 0 leaves that to the table */
    size_t width; /* to which text is cut; 0 for none */
    bool colour;
    const char *cpu; /* which of a profile's to show, for profile_open_for(); NULL for its first */
};

/* Text, with the colour and width that suit `file`, NO_COLOR and COLUMNS. */
struct output output_to(FILE *file);

static inline bool output_is_text(const struct output *output)
{
    return output->format == FORMAT_TEXT || output->format == FORMAT_MARKDOWN;
}

/* Prints a line of prose in text, a paragraph in Markdown, and nothing in the other formats. The
 * arguments may hold users' text. */
void output_line(const struct output *output, enum style style, const char *format, ...)
    PRINTF_LIKE(3);

/* As output_line, but as text_label makes it, and text is cut to the output's width. */
void output_short_line(const struct output *output, enum style style, const char *line);

/* Sets two parts of a text apart. */
void output_gap(const struct output *output);

/* Prints `text`, which must be printable already, in colour if the output has it. */
void output_styled(const struct output *output, enum style style, const char *text);

#endif

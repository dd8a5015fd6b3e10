/* Users' text (symbols, paths, commands) made harmless for each place where it is shown. It may
 * hold any bytes. Each result is valid UTF-8, and is freed with g_free. */
#ifndef TAKT_VIEWS_RENDER_TEXT_H
#define TAKT_VIEWS_RENDER_TEXT_H

#include <stddef.h>

/* One line for a terminal: control characters are spelt out, as in \x1b. */
char *text_printable(const char *text);

/* A CSV field, which a spreadsheet does not take for a formula. */
char *text_csv(const char *text);

/* Markdown without markup, for a paragraph or a table's cell. */
char *text_markdown(const char *text);

/* A command line as it would be typed into a shell. `words` ends in NULL. */
char *text_command(const char *const *words);

/* Printable text that names a run, such as a command that holds a whole script: line breaks and
 * their indentation become a space, and past 200 columns it is cut. */
char *text_label(const char *text);

/* The terminal columns that printable text takes. */
size_t text_width(const char *printable);

/* Printable text in at most `width` columns, with "..." for its middle where it is too long. */
char *text_cut(const char *printable, size_t width);

#endif

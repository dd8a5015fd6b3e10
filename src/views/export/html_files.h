/* The files of data/html, which cmake/embed.cmake compiles in. */
#ifndef TAKT_VIEWS_EXPORT_HTML_FILES_H
#define TAKT_VIEWS_EXPORT_HTML_FILES_H

struct html_file {
    const char *name;
    const char *text;
};

/* Ends in an entry without a name. */
extern const struct html_file html_files[];

#endif

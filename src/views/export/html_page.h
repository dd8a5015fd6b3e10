/* The shell that all of takt's pages share: the stylesheet, the helpers of data/html/page.js, and a
 * policy under which the browser loads nothing and runs only the page's own scripts. */
#ifndef TAKT_VIEWS_EXPORT_HTML_PAGE_H
#define TAKT_VIEWS_EXPORT_HTML_PAGE_H

#include <jansson.h>
#include <stdio.h>

struct html_page {
    const char *title; /* may hold any bytes */
    /* Files of data/html. The scripts end in NULL, share one scope, and run in order. */
    const char *body;
    const char *const *scripts;
    /* The scripts' `data`. Users' text enters a page only here and in the title. */
    const json_t *data;
};

void html_page_write(FILE *out, const struct html_page *page);

/* A string with its control characters spelt out, as in a terminal; null for NULL. */
json_t *html_text(const char *text);

#endif

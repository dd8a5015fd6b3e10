/* The formats of table.h that are for people. Each prints the first `rows` rows. */
#ifndef TAKT_VIEWS_RENDER_TABLE_TEXT_H
#define TAKT_VIEWS_RENDER_TABLE_TEXT_H

#include "views/render/table.h"

void table_print_text(const struct table *table, const struct output *output, size_t rows);
void table_print_markdown(const struct table *table, const struct output *output, size_t rows);

/* Clears `cells`, and has the table fill them. */
void table_fetch_row(const struct table *table, size_t row, struct cell *cells);

#endif

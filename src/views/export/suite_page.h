/* A suite's results as one web page. */
#ifndef TAKT_VIEWS_EXPORT_SUITE_PAGE_H
#define TAKT_VIEWS_EXPORT_SUITE_PAGE_H

#include "base/output_file.h"
#include "tools/suite/results.h"

bool suite_page_save(const struct output_file *page, const struct suite_results *results,
                     struct error *error);

#endif

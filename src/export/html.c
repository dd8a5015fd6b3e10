#include "export/html.h"

#include "export/html_page.h"
#include "render/costs.h"

bool export_html(FILE *out, struct profile *profile, struct profile *base_or_null,
                 struct error *error)
{
    (void)error;
    json_t *data = json_array();
    struct profile *sides[] = {base_or_null, profile};
    for (size_t i = base_or_null ? 0 : 1; i < G_N_ELEMENTS(sides); i++) {
        const struct profile_run *run = profile_run(sides[i]);
        json_array_append_new(data, json_metrics(&run->cpus[0].totals, run->modelled));
    }
    static const char *const scripts[] = {"profile.js", NULL};
    html_page_write(out, &(struct html_page){"takt", "profile.html", scripts, data});
    json_decref(data);
    return true;
}

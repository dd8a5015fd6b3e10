#include "views/export/html_page.h"

#include "views/export/html_files.h"
#include "views/render/text.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

static const char *file_text(const char *name)
{
    const struct html_file *file = html_files;
    while (file->name && strcmp(file->name, name) != 0)
        file++;
    g_assert(file->name);
    return file->text;
}

static char *join_scripts(const char *const *names)
{
    GString *script = g_string_new(file_text("page.js"));
    for (; *names; names++)
        g_string_append(script, file_text(*names));
    return g_string_free(script, false);
}

/* As a Content-Security-Policy names the inline text that it allows. */
static char *policy_hash(const char *text)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];
    gsize size = sizeof digest;
    g_checksum_update(checksum, (const guchar *)text, -1);
    g_checksum_get_digest(checksum, digest, &size);
    return g_base64_encode(digest, size);
}

/* Only a '<' can end a script element or change how it is parsed, and JSON has it only in strings.
 */
static int write_data(const char *text, size_t size, void *out)
{
    for (const char *end = text + size; text < end; text++) {
        if (*text == '<')
            fputs("\\u003c", out);
        else
            putc(*text, out);
    }
    return 0;
}

void html_page_write(FILE *out, const struct html_page *page)
{
    const char *style = file_text("page.css");
    g_autofree char *script = join_scripts(page->scripts);
    g_autofree char *style_hash = policy_hash(style);
    g_autofree char *script_hash = policy_hash(script);
    g_autofree char *printable_title = text_printable(page->title);
    g_autofree char *title = g_markup_escape_text(printable_title, -1);
    fprintf(
        out,
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
        "base-uri 'none'; form-action 'none'; style-src 'sha256-%s'; script-src 'sha256-%s'\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<title>%s</title>\n<style>%s</style>\n</head>\n<body>\n"
        "<noscript>This page needs JavaScript. It loads nothing.</noscript>\n"
        "%s<script type=\"application/json\" id=\"data\">",
        style_hash, script_hash, title, style, file_text(page->body));
    json_dump_callback(page->data, write_data, out, JSON_COMPACT | JSON_REAL_PRECISION(15));
    fprintf(out, "</script>\n<script>%s</script>\n</body>\n</html>\n", script);
}

json_t *html_text(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *printable = text_printable(text);
    return json_string_nocheck(printable);
}

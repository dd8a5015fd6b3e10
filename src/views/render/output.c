#include "views/render/output.h"

#include "views/render/text.h"

#include <glib.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

static size_t width_of(FILE *file)
{
    guint64 columns = 0;
    const char *chosen = getenv("COLUMNS");
    if (chosen && g_ascii_string_to_unsigned(chosen, 10, 1, G_MAXINT, &columns, NULL))
        return columns;
    struct winsize window;
    return ioctl(fileno(file), TIOCGWINSZ, &window) == 0 ? window.ws_col : 0;
}

struct output output_to(FILE *file)
{
    const char *no_colour = getenv("NO_COLOR");
    bool is_refused = (no_colour && *no_colour) || g_strcmp0(getenv("TERM"), "dumb") == 0;
    return (struct output){
        .file = file,
        .width = width_of(file),
        .colour = isatty(fileno(file)) && !is_refused,
    };
}

void output_styled(const struct output *output, enum style style, const char *text)
{
    static const char *const codes[] = {
        [STYLE_STRONG] = "1", [STYLE_FAINT] = "2",    [STYLE_GOOD] = "32",
        [STYLE_BAD] = "31",   [STYLE_WARNING] = "33",
    };
    if (output->colour && style != STYLE_PLAIN)
        fprintf(output->file, "\033[%sm%s\033[0m", codes[style], text);
    else
        fputs(text, output->file);
}

void output_line(const struct output *output, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    if (output->format == FORMAT_TEXT) {
        g_autofree char *printable = text_printable(line);
        output_styled(output, style, printable);
        fputc('\n', output->file);
    } else if (output->format == FORMAT_MARKDOWN) {
        g_autofree char *markdown = text_markdown(line);
        const char *stress = style == STYLE_PLAIN || style == STYLE_FAINT ? "" : "**";
        fprintf(output->file, "%s%s%s\n\n", stress, g_strstrip(markdown), stress);
    }
}

void output_short_line(const struct output *output, enum style style, const char *line)
{
    bool is_cut = output->format == FORMAT_TEXT && output->width > 0;
    g_autofree char *printable = text_label(line);
    g_autofree char *cut = text_cut(printable, is_cut ? output->width : SIZE_MAX);
    output_line(output, style, "%s", cut);
}

void output_gap(const struct output *output)
{
    if (output->format == FORMAT_TEXT)
        fputc('\n', output->file);
}

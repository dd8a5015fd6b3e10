#include "views/render/text.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

char *text_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *printable = g_string_sized_new(strlen(valid));
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_unichar_isprint(character))
            g_string_append_unichar(printable, character);
        else
            g_string_append_printf(printable, character < 0x80 ? "\\x%02x" : "\\u%04x", character);
    }
    return g_string_free(printable, false);
}

char *text_csv(const char *text)
{
    g_autofree char *printable = text_printable(text);
    GString *field = g_string_new(printable);
    char first = printable[strspn(printable, " ")];
    if (first && strchr("=+-@", first))
        g_string_prepend_c(field, '\'');
    if (strpbrk(printable, "\",;")) {
        g_string_replace(field, "\"", "\"\"", 0);
        g_string_append_c(g_string_prepend_c(field, '"'), '"');
    }
    return g_string_free(field, false);
}

static bool is_markup(const char *text, const char *at)
{
    if (*at == '_') /* Inside a word it starts no emphasis, and most names have one there. */
        return at == text || !g_ascii_isalnum(at[-1]) || !g_ascii_isalnum(at[1]);
    return strchr("\\`*[]<>|&~$#", *at) != NULL;
}

char *text_markdown(const char *text)
{
    g_autofree char *printable = text_printable(text);
    GString *markdown = g_string_new(NULL);
    for (const char *at = printable; *at; at++) {
        if (is_markup(printable, at))
            g_string_append_c(markdown, '\\');
        g_string_append_c(markdown, *at);
    }
    return g_string_free(markdown, false);
}

char *text_command(const char *const *words)
{
    static const char plain[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "%+,-./:=@_";
    GString *line = g_string_new(NULL);
    for (const char *const *word = words; *word; word++) {
        bool is_plain = **word && strspn(*word, plain) == strlen(*word);
        g_autofree char *typed = is_plain ? g_strdup(*word) : g_shell_quote(*word);
        g_string_append_printf(line, "%s%s", word == words ? "" : " ", typed);
    }
    return g_string_free(line, false);
}

char *text_label(const char *text)
{
    enum {
        WIDEST_LABEL = 200
    };
    g_autoptr(GString) line = g_string_new(NULL);
    while (*text) {
        size_t blank = strspn(text, " \t\r\n");
        size_t length = MAX(blank, 1);
        if (memchr(text, '\n', blank))
            g_string_append_c(line, ' ');
        else
            g_string_append_len(line, text, (gssize)length);
        text += length;
    }
    g_autofree char *printable = text_printable(line->str);
    return text_cut(printable, WIDEST_LABEL);
}

static size_t character_width(const char *at)
{
    gunichar character = g_utf8_get_char(at);
    if (g_unichar_iszerowidth(character))
        return 0;
    return g_unichar_iswide(character) ? 2 : 1;
}

size_t text_width(const char *printable)
{
    size_t width = 0;
    for (const char *at = printable; *at; at = g_utf8_next_char(at))
        width += character_width(at);
    return width;
}

char *text_cut(const char *printable, size_t width)
{
    static const char ellipsis[] = "...";
    if (text_width(printable) <= width)
        return g_strdup(printable);
    if (width < strlen(ellipsis))
        return g_strndup(ellipsis, width);

    size_t room = width - strlen(ellipsis);
    size_t room_for_end = room / 3;
    const char *head_end = printable;
    for (; room >= room_for_end + character_width(head_end); head_end = g_utf8_next_char(head_end))
        room -= character_width(head_end);
    const char *tail = printable + strlen(printable);
    for (; room >= character_width(g_utf8_prev_char(tail)); tail = g_utf8_prev_char(tail))
        room -= character_width(g_utf8_prev_char(tail));
    return g_strdup_printf("%.*s%s%s", (int)(head_end - printable), printable, ellipsis, tail);
}

#include "views/render/table.h"
#include "views/render/text.h"
#include "views/render/units.h"

#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void expect_and_free(char *text, const char *expected)
{
    assert_string_equal(text, expected);
    g_free(text);
}

static void units_round_into_the_next_prefix(void **state)
{
    (void)state;
    assert_string_equal(units_count(9999).text, "9999");
    assert_string_equal(units_count(412649999).text, "412.6 M");
    assert_string_equal(units_count(999950).text, "1.0 M");
    assert_string_equal(units_count(UINT64_MAX).text, "18.4 E");
    assert_string_equal(units_exact(1002003).text, "1,002,003");
    assert_string_equal(units_exact(UINT64_MAX).text, "18,446,744,073,709,551,615");
    assert_string_equal(units_difference(-79400000).text, "-79.4 M");
    assert_string_equal(units_change(0.818).text, "-18.2%");
    assert_string_equal(units_change(0.99999).text, "0.0%");
    assert_string_equal(units_share(0.0001).text, "<0.1%");
    assert_string_equal(units_seconds(0.00125).text, "1.25 ms");
    assert_string_equal(units_seconds(0.99999).text, "1.00 s");
}

static void text_is_escaped_for_its_place(void **state)
{
    (void)state;
    expect_and_free(text_printable("a\033[1m\n\xc2\x9b"), "a\\x1b[1m\\x0a\\u009b");
    expect_and_free(text_printable("caf\xe9"), "caf\uFFFD");
    expect_and_free(text_csv("=f(\"a\", b)"), "\"'=f(\"\"a\"\", b)\"");
    expect_and_free(text_markdown("__a_b|<i>*"), "\\_\\_a_b\\|\\<i\\>\\*");
    expect_and_free(text_command((const char *[]){"./a", "b c", "", NULL}), "./a 'b c' ''");
    expect_and_free(text_cut("abcdefghijklmnop", 9), "abcd...op");
    assert_int_equal(text_width("\u6F22e\u0301"), 3);
}

static void cut_text_is_valid_and_fits(void **state)
{
    (void)state;
    static const char *const pieces[] = {"a", "\u6F22", "\u0301", "\033", "\xe9", "\xf0\x9f", " "};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 5000; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int n = g_rand_int_range(random, 0, 20); n > 0; n--)
            g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        size_t width = g_rand_int_range(random, 0, 30);
        g_autofree char *printable = text_printable(text->str);
        g_autofree char *cut = text_cut(printable, width);
        assert_true(g_utf8_validate(cut, -1, NULL));
        assert_null(strchr(cut, '\033'));
        assert_true(text_width(cut) <= width);
    }
}

static void fill(void *context, size_t row, struct cell *cells)
{
    (void)context;
    cells[0] = cell_text(row == 0 ? "a|b" : "a_rather_long_name");
    cells[1] = cell_if(row == 0, cell_count(1500000));
    cells[2] = cell_number(row == 0 ? 0.5 : NAN);
    cells[3] = cell_count(row == 0);
}

static char *printed(struct output output)
{
    static const struct column columns[] = {
        {.key = "name", .title = "name", .kind = COLUMN_NAME},
        {.key = "cycles", .title = "cycles", .kind = COLUMN_COUNT, .group = "new"},
        {.key = "ratio", .kind = COLUMN_RATIO, .group = "new"},
        {.title = "ok", .kind = COLUMN_FLAG},
    };
    struct table table = {.columns = columns, .column_count = 4, .row_count = 2, .fill = fill};
    char *text = NULL;
    size_t size = 0;
    output.file = open_memstream(&text, &size);
    table_print(&table, &output, json_pack("{si}", "schema_version", 1));
    fclose(output.file);
    return text;
}

static void one_table_prints_in_each_format(void **state)
{
    (void)state;
    expect_and_free(printed((struct output){.width = 25}), "name          cycles  ok\n"
                                                           "a|b            1.5 M  yes\n"
                                                           "a_rath...ame       -  no\n");
    expect_and_free(printed((struct output){.format = FORMAT_CSV}), "name,new.cycles,new.ratio\n"
                                                                    "a|b,1500000,0.5\n"
                                                                    "a_rather_long_name,,\n");
    expect_and_free(printed((struct output){.format = FORMAT_MARKDOWN, .top = 1}),
                    "| name | cycles | ok |\n"
                    "| :-- | --: | :-- |\n"
                    "| a\\|b | 1.5 M | yes |\n"
                    "\n"
                    "1 more row; --top all shows every row\n\n");
    expect_and_free(
        printed((struct output){.format = FORMAT_JSON}),
        "{\n"
        "  \"schema_version\": 1,\n"
        "  \"rows\": [\n"
        "    {\"name\": \"a|b\", \"new\": {\"cycles\": 1500000, \"ratio\": 0.5}},\n"
        "    {\"name\": \"a_rather_long_name\", \"new\": {\"cycles\": null, \"ratio\": null}}\n"
        "  ]\n"
        "}\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(units_round_into_the_next_prefix),
        cmocka_unit_test(text_is_escaped_for_its_place),
        cmocka_unit_test(cut_text_is_valid_and_fits),
        cmocka_unit_test(one_table_prints_in_each_format),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

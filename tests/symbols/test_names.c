#include "scratch.h"
#include "symbols/names.h"

static void symbols_get_their_three_names(void **state)
{
    (void)state;
    static const struct {
        const char *symbol, *shown, *key, *brief;
    } cases[] = {
        {"main", "main", "main", "main"},
        {"f.isra.0.cold", "f.isra.0.cold", "f", "f"},
        {"f.constprop.0.part.12.lto_priv.0", "f.constprop.0.part.12.lto_priv.0", "f", "f"},
        {"f.__uniq.77.llvm.123", "f.__uniq.77.llvm.123", "f", "f"},
        {"main.part", "main.part", "main.part", "main.part"}, /* Go */
        {"_Z1gi.cold", "g(int).cold", "g(int)", "g"},
        {"_Z1gi@plt", "g(int)@plt", "g(int)@plt", "g@plt"},
        {"_ZN2ns3maxIiEET_S1_", "ns::max<int>(int)", "ns::max<int>(int)", "ns::max"},
        {"_ZNK1AIiEltEi", "A<int>::operator<(int) const", "A<int>::operator<(int) const",
         "A::operator<"},
        {"_Z4nameB5cxx11v", "name[abi:cxx11]()", "name[abi:cxx11]()", "name"},
        {"_ZN4demo3fib17h0123456789abcdefE.llvm.42", "demo::fib.llvm.42", "demo::fib", "demo::fib"},
        {"_RINvCs1234_4demo3sumlEB2_", "demo::sum::<i32>", "demo::sum::<i32>", "demo::sum"},
        {"_Z1fITk1ClET_S0_.cold", "f<long>(long).cold", "f<long>(long)", "f"},
        {"_ZNK1A1gITniLi0EEEv1BIS1_IiEE", "A::g<0>(B<B<int> >) const", "A::g<0>(B<B<int> >) const",
         "A::g"},
        {"_Znot_mangled", "_Znot_mangled", "_Znot_mangled", "_Znot_mangled"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *shown = name_demangle(cases[i].symbol);
        g_autofree char *key = name_match_key(cases[i].symbol);
        g_autofree char *brief = name_brief(cases[i].symbol);
        assert_string_equal(shown, cases[i].shown);
        assert_string_equal(key, cases[i].key);
        assert_string_equal(brief, cases[i].brief);
        assert_true(name_means(cases[i].symbol, cases[i].symbol));
        assert_true(name_means(shown, cases[i].symbol));
        assert_true(name_means(key, cases[i].symbol));
        assert_true(name_means(brief, cases[i].symbol));
    }
}

static void a_name_means_its_function_and_no_other(void **state)
{
    (void)state;
    assert_true(name_means("g(int,char*)", "_Z1giPc"));
    assert_true(name_means("int ns::max<int>(int)", "_ZN2ns3maxIiEET_S1_"));
    assert_true(name_means("_Z1gi", "_Z1gi.isra.0"));
    assert_true(name_means("std::allocator::allocator", "_ZNSaIcEC1Ev"));
    assert_false(name_means("g(long)", "_Z1gi"));
    assert_false(name_means("sort", "qsort"));
    assert_false(name_means("free", "_ZN4pool4freeEv"));
    assert_false(name_means("malloc", "malloc@plt"));
    assert_false(name_means("f.isra.0", "f"));
    assert_false(name_means("", "f"));
}

static void a_name_may_nest_deeply(void **state)
{
    (void)state;
    enum {
        DEPTH = 100000
    };
    g_autofree char *pointers = g_strnfill(DEPTH, 'P'), *stars = g_strnfill(DEPTH, '*');
    g_autofree char *symbol = g_strconcat("_Z1f", pointers, "i", NULL);
    g_autofree char *expected = g_strconcat("f(int", stars, ")", NULL);
    g_autofree char *name = name_demangle(symbol);
    assert_string_equal(name, expected);
}

/* Each pair is of two of the pair before it, so the name has 2^30 parts. */
static void a_vast_name_loses_its_template_arguments(void **state)
{
    (void)state;
    g_autoptr(GString) symbol = g_string_new("_Z1fITk1C1PIiiE");
    for (const char *digit = "123456789ABCDEFGHIJKLMNOPQRSTU"; *digit; digit++)
        g_string_append_printf(symbol, "S0_IS%c_S%c_E", *digit, *digit);
    g_string_append(symbol, "Evv");
    g_autofree char *name = name_demangle(symbol->str);
    assert_string_equal(name, "f<...>()");
    assert_true(name_means("f", symbol->str));
}

static void cold_parts_are_told_from_entries(void **state)
{
    (void)state;
    assert_true(name_is_cold_part("f.cold"));
    assert_true(name_is_cold_part("_Z1gi.part.0.cold.3"));
    assert_false(name_is_cold_part("f.part.0"));
    assert_false(name_is_cold_part("main.coldStart"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symbols_get_their_three_names),
        cmocka_unit_test(a_name_means_its_function_and_no_other),
        cmocka_unit_test(a_name_may_nest_deeply),
        cmocka_unit_test(a_vast_name_loses_its_template_arguments),
        cmocka_unit_test(cold_parts_are_told_from_entries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

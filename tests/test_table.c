/* The table that `run` prints. */
#include "support.h"

#include "report/summary.h"
#include "report/text.h"

static char *table_of(const cJSON *result, const summary_limits *limits) {
    g_autoptr(document) d = summary_document(result, limits);
    char *text = document_terminal(d, false);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        ck_assert_msg(text_columns(*line) <= TERMINAL_COLUMNS, "too wide: %s", *line);
    }
    ck_assert(g_utf8_validate(text, -1, NULL));
    ck_assert_ptr_null(strchr(text, '\033'));
    return text;
}

static void assert_row(const char *table, const char *pattern) {
    ck_assert_msg(g_regex_match_simple(pattern, table, G_REGEX_MULTILINE, 0), "no %s in:\n%.3000s",
                  pattern, table);
}

START_TEST(figures_read_well) {
    const struct {
        label got;
        const char *wanted;
    } cases[] = {{format_percent(0.104), "10.4%"},    {format_percent(0.000031), "0.0031%"},
                 {format_percent(1e-12), "<0.0001%"}, {format_percent(0.99999), ">99.9%"},
                 {format_percent(1), "100%"},         {format_percent(-110), "-11,000%"},
                 {format_count(17000), "17,000"},     {format_count(999.6e9), "1T"},
                 {format_count(0.25), "0.25"},        {format_money(0.001), "<$0.01"},
                 {format_money(12345.6), "$12,346"},  {format_money(4.5e6), "$4.5M"},
                 {format_size(5e8), "500 PB"},        {format_time(9000), "2h30m"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        ck_assert_str_eq(cases[i].got.text, cases[i].wanted);
}

START_TEST(it_shows_capacity_tenants_and_sevs) {
    g_autoptr(cJSON) result =
        test_run(json_read_file("tests/acceptance/noisy-neighbor.json", NULL), NULL);
    g_autofree char *table = table_of(result, &SUMMARY_ON_SCREEN);
    assert_contains(table, "10m of traffic from 2 tenants, exact resolution");
    assert_row(table, "^  RU/s +40,000 +80,000 +40,000$");
    assert_row(table, "^  bad tenant-minutes +16 +8 +8$");
    assert_row(table, "^  login \\(critical\\) +(9|10)\\.\\d% +0% +0%$");
    assert_contains(table, "SEV1 from 2m for 8m, in container shared: 2 tenants");
    assert_contains(table, "[noisy neighbor] login");
    assert_contains(table, "phase2 and phase3 fare best");
}

START_TEST(alike_sevs_are_explained_once_unless_all_is_asked_for) {
    g_autoptr(cJSON) result =
        test_json("{'models': {'m': {'requests': 1, 'sev': {'incidents': []}}}}");
    for (int i = 0; i < 4; i++) {
        cJSON_AddItemToArray(
            json_find(result, "models.m.sev.incidents"),
            test_json("{'level': 2, 'container': 'c', 'start_s': %d, 'end_s': 600, 'tenants': {"
                      "'a': {'cause': 'hot_key', 'minutes': 2, 'failure_rate': 0.5, 'explanation': "
                      "'Why %d.'},"
                      "'b': {'cause': 'hot_key', 'minutes': 1, 'failure_rate': 0.25, "
                      "'explanation': 'Also.'}}}",
                      60 * i, i));
    }
    g_autofree char *table = table_of(result, &SUMMARY_ON_SCREEN);
    g_autofree char *all = table_of(result, &SUMMARY_IN_FULL);
    assert_contains(table, "[hot key] Why 0. The same hit b (25.0%).\n  - SEV2 from 1m");
    assert_contains(table, "SEV2 from 3m for 7m, in container c: a and 1 more [hot key]\n");
    assert_contains(all, "[hot key] Why 3.\n      [hot key] Also.\n");
}

START_TEST(the_verdict_ranks_by_harm_and_then_by_cost) {
    g_autoptr(cJSON) result = test_json(
        "{'models': {"
        "'wide': {'sev': {'sev2': 1, 'tenant_minutes': 90}, 'cost': {'monthly_usd': 100}},"
        "'dear': {'sev': {'sev2': 3, 'tenant_minutes': 20}, 'cost': {'monthly_usd': 900}},"
        "'fair': {'sev': {'sev2': 3, 'tenant_minutes': 20}, 'cost': {'monthly_usd': 500}},"
        "'grave': {'sev': {'sev1': 1, 'tenant_minutes': 5}, 'cost': {'monthly_usd': 200}}}}");
    g_autoptr(document) d = document_new();
    summary_add_verdict(d, result);
    ck_assert_str_eq(
        ((const block *)d->pdata[0])->text,
        "dear and fair fare best, with 3 SEV2 (20 bad tenant-minutes). grave fares worst, with 1 "
        "SEV1 (5 bad tenant-minutes). wide costs least, at $100 a month, against $500 for fair.");
}

START_TEST(it_shows_notes_and_the_observed_rate) {
    g_autoptr(cJSON) result = test_json(
        "{'trace': {'notes': ['A note.'], 'observed_throttle_rate': 0.25}, 'findings': ['Found.'],"
        " 'models': {'m': {'requests': 1, 'throttle_rate': 0.5, 'findings': ['Big key.'],"
        "  'tenants': {'bulk': {'starved': true, 'failure_rate': 0.9}}}}}");
    g_autofree char *table = table_of(result, &SUMMARY_ON_SCREEN);
    assert_row(table, "throttle rate +50.0%\n  observed in the trace +25.0%$");
    assert_contains(
        table,
        "  - A note.\n  - Found.\n  - m: Big key.\n  - m: the offline tenant bulk was starved");
}

START_TEST(it_fits_many_models_tenants_and_wide_names) {
    static const int SIZES[][2] = {{1, 1}, {6, 3}, {40, 2}, {2, 5000}};
    g_autoptr(cJSON) result = test_json("{'models': {}}");
    g_autoptr(GString) name = g_string_new(NULL);
    for (int m = 0; m < SIZES[_i][0]; m++) {
        cJSON *model = test_json("{'requests': 1e18, 'failed': 999999999, 'tenants': {}}");
        for (int t = 0; t < SIZES[_i][1]; t++) {
            g_string_printf(name, "t%d:\033", t);
            for (int i = 0; i < t % 90; i++) g_string_append(name, i % 2 ? "租" : "e\u0301");
            cJSON_AddItemToObject(json_get(model, "tenants"), name->str,
                                  test_json("{'failure_rate': %d.0e-4}", t));
        }
        g_string_printf(name, "m%d:", m);
        for (int i = 0; i < m * 3; i++) g_string_append(name, "模");
        cJSON_AddItemToObject(json_get(result, "models"), name->str, model);
    }
    g_autofree char *table = table_of(result, &SUMMARY_ON_SCREEN);
    g_autofree char *all = table_of(result, &SUMMARY_IN_FULL);
    for (int m = 0; m < SIZES[_i][0]; m++) {
        g_string_printf(name, "m%d:", m);
        assert_contains(table, name->str);
    }
    g_string_printf(name, "t%d:", SIZES[_i][1] - 1);
    assert_contains(table, name->str);
    assert_contains(all, "t0:\\u001b");
    if (SIZES[_i][1] == 5000) assert_contains(table, "and 4,950 more tenants; --all prints them");
}

START_TEST(outputs_go_where_they_are_sent) {
    g_auto(test_outcome) json =
        test_shell("cp $ROOT/tests/acceptance/overload.json s.json; tenantsim run s.json -o -");
    g_autoptr(cJSON) result = json_parse(json.out, "standard output", NULL);
    ck_assert_double_gt(test_number(result, "models.phase1.failed"), 0);
    g_auto(test_outcome) again =
        test_shell("tenantsim run s.json -o a.json >table && tenantsim run a.json -o -");
    g_autoptr(cJSON) second = json_parse(again.out, "standard output", NULL);
    ck_assert(cJSON_Compare(result, second, true));
    g_auto(test_outcome) refused =
        test_shell("mkdir logs; echo time >t.csv; for x in '-o s.json' '--report s.json' '-o x "
                   "--report ./x' '--seeds 0' "
                   "'--set trace.file=t.csv -o t.csv' '--set trace.file=logs -o logs/new.json'; "
                   "do tenantsim run s.json $x 2>&1 | grep -c 'name another\\|whole number'; done "
                   "| tr -d '\\n'");
    ck_assert_str_eq(refused.out, "111111");
}

START_TEST(seeds_show_means_intervals_and_chances) {
    g_auto(test_outcome) run =
        test_shell("tenantsim run $ROOT/tests/acceptance/overload.json --seeds 5");
    assert_contains(run.out, "means of 5 seeds");
    assert_row(run.out, "failure rate +[0-9.]+% ±[0-9.]+%");
    /* Wilson's interval for 5 of 5 starts at 5 / (5 + 1.96^2). */
    assert_row(run.out, "chance of a SEV[12] +100% \\(56-100\\)");
}

/* A child of a split inherits 3,000 RU/s where an equal share is 4,000. */
START_TEST(it_shows_a_weak_partition) {
    g_auto(test_outcome) run =
        test_shell("tenantsim run \"$ROOT/tests/policies/weak-partitions.json\" --model inherit");
    assert_row(run.out, "At the end\n.*\n +lowest partition limit +3,000$");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, it_shows_a_weak_partition);
    tcase_add_test(tests, figures_read_well);
    tcase_add_test(tests, it_shows_capacity_tenants_and_sevs);
    tcase_add_test(tests, alike_sevs_are_explained_once_unless_all_is_asked_for);
    tcase_add_test(tests, the_verdict_ranks_by_harm_and_then_by_cost);
    tcase_add_test(tests, it_shows_notes_and_the_observed_rate);
    tcase_add_loop_test(tests, it_fits_many_models_tenants_and_wide_names, 0, 4);
    tcase_add_test(tests, outputs_go_where_they_are_sent);
    tcase_add_test(tests, seeds_show_means_intervals_and_chances);
}

/* The hash, the kinds of key, data that lies on keys, and what operations are charged. */
#include "both_resolutions.h"

#include "base/key_hash.h"

#define MANUAL(ru, partitions)                                                                     \
    "'models': {'m': {'type': 'phase1', 'throughput': " #ru ", 'partitions': " #partitions         \
    ", 'split_time': 60, 'storage_imbalance': 0}}"

static void append_hash(GString *text, const cJSON *value) {
    key_hash hash = key_hash_value(value);
    g_string_append_printf(text, "%016" G_GINT64_MODIFIER "X%016" G_GINT64_MODIFIER "X", hash.high,
                           hash.low);
}

static char *effective_key(const char *json) {
    g_autoptr(cJSON) key = cJSON_Parse(json);
    ck_assert_ptr_nonnull(key);
    GString *text = g_string_new(NULL);
    if (!cJSON_IsArray(key)) append_hash(text, key);
    for (const cJSON *level = key->child; level; level = level->next) append_hash(text, level);
    return g_string_free(text, false);
}

START_TEST(the_hash_matches_the_sdks) {
    g_autofree char *known = effective_key("\"redmond\"");
    ck_assert_str_eq(known, "22E342F38A486A088463DFF7838A5963");
    const char *path = test_shared("cosmos/epk-vectors.tsv");
    g_autofree char *text = NULL;
    if (!path) return;
    ck_assert(g_file_get_contents(path, &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    ck_assert_uint_eq(g_strv_length(lines), 1 + 60);
    for (char **line = lines + 1; *line; line++) {
        g_auto(GStrv) cells = g_strsplit(*line, "\t", -1);
        g_autofree char *found = effective_key(cells[1]);
        ck_assert_str_eq(found, cells[2]);
    }
}

START_TEST(positions_keep_the_order_of_hierarchical_keys) {
    enum { KEYS = 64 };
    char *hashes[KEYS];
    uint64_t positions[KEYS];
    for (int i = 0; i < KEYS; i++) {
        g_autofree char *json = g_strdup_printf("[\"t%d\", %d, \"s%d\"]", i / 16, i / 4 % 4, i % 4);
        g_autoptr(cJSON) key = cJSON_Parse(json);
        hashes[i] = effective_key(json);
        positions[i] = key_position_of(key);
        for (int j = 0; j < i; j++) {
            ck_assert_int_eq(strcmp(hashes[i], hashes[j]) < 0, positions[i] < positions[j]);
        }
    }
    for (int i = 0; i < KEYS; i++) g_free(hashes[i]);
}

/* The number 5 hashes to 19C0... and "redmond" to 22E3..., either side of the middle; -128 is
 * 01DA.... */
START_TEST(a_number_is_hashed_as_a_number) {
    g_autoptr(cJSON) r = run_at(
        _i, "'duration': '10m', 'tenants': {'a': {'rate': 4000, 'key': 5}, 'b': "
            "{'rate': 4000, 'key': -128}, 'c': {'rate': 4000, 'key': ['redmond', 5]}}, " MANUAL(
                10000, 2));
    assert_figure(r, "tenants.a.failure_rate", 3 / 8.0, 0.02);
    assert_figure(r, "tenants.c.throttled", 0, 0);
}

START_TEST(salt_spreads_writes) {
    g_autoptr(cJSON) r =
        run_at(_i, "'duration': '10m', 'tenants': {'a': {'rate': 4000, 'key': 'hot', "
                   "'operation': 'create', 'salt': {'keys': 200}}}, " MANUAL(40000, 4));
    assert_figure(r, "throttled", 0, 0);
    assert_figure(r, "ru_served", 5 * test_number(r, "models.m.requests"), 10);
}

START_TEST(salt_makes_reads_fan_out) {
    g_autoptr(cJSON) r =
        run_at(_i, "'duration': '10m', 'tenants': {'a': {'rate': 400, 'key': 'hot', "
                   "'salt': {'keys': 9}}, 'b': {'rate': 400, 'key': 'hot', 'salt': {'keys': 9, "
                   "'computed': true}}}, " MANUAL(40000, 4));
    assert_figure(r, "tenants.a.requests", 240000, 2500);
    assert_figure(r, "tenants.a.ru_served", 240000 * (1 + 8 * 2.5), 2e4);
    assert_figure(r, "tenants.b.ru_served", 240000, 2500);
}

/* Of three keys with weights 1, 1/2 and 1/3, the last is left with 2/11 of the traffic. */
START_TEST(salt_takes_the_hottest_out_of_a_keyspace) {
    g_autoptr(cJSON) r =
        run_at(_i, "'duration': '10m', 'keyspaces': {'u': {'keys': 3, 'zipf': 1}}, "
                   "'tenants': {'a': {'rate': 22000, 'operation': 'create', 'retries': 0, "
                   "'keyspace': 'u', 'salt': "
                   "{'keys': 10000, 'hottest': 2}}}, " MANUAL(1e6, 100));
    assert_figure(r, "failure_rate", (20000 + 900 - 10000) / 110000.0, 0.003);
}

START_TEST(a_key_past_20_gb_is_a_finding) {
    g_autoptr(cJSON) r = run_at(
        _i,
        "'duration': '10h', 'keyspaces': {'u': {'keys': 3, 'zipf': 1}}, "
        "'tenants': {'a': {'rate': 1, 'keyspace': 'u', 'storage_skew': 0.5, 'storage': [[0, 0], "
        "['10h', 110]]}}, " MANUAL(4000, 10));
    assert_contains(test_text(r, "models.m.findings.0"),
                    "key u-1 passes the 20 GB that one key can hold at 6h40m");
}

/* The key stops at 20 GB, and half the even data brings its partition to 50 when there are 120. */
START_TEST(skewed_data_splits_its_own_partition) {
    g_autoptr(cJSON) r =
        run_at(_i, "'duration': '13h', 'tenants': {'a': {'rate': 1, 'key': 'k', "
                   "'storage_skew': 0.5, 'storage': [[0, 0], ['13h', 130]]}}, " MANUAL(4000, 2));
    assert_figure(r, "containers.shared.partitions", 3, 0);
}

#define PREFIX(operation, gb)                                                                      \
    "'duration': '1h', 'tenants': {'a': {'rate': [['30m', 0], ['30m', 3000]], 'key': 'acme', "     \
    "'subkeys': true, 'ru': 5, 'retries': 0, 'operation': '" operation "', 'storage': " #gb "}}, " \
    "'models': {'m': {'type': 'phase3', 'partitions': 8, 'split_time': '5m', 'load_split': "       \
    "false}}"

START_TEST(a_prefix_has_one_partition_s_limit_until_it_spans_more) {
    g_autoptr(cJSON) small = run_at(_i, PREFIX("read", 30));
    assert_figure(small, "failure_rate", 1 / 3.0, 0.005);
    ck_assert_int_eq(cJSON_GetArraySize(json_find(small, "models.m.findings")), 0);
    g_autoptr(cJSON) large = run_at(_i, PREFIX("read", 160));
    assert_figure(large, "containers.shared.partitions", 8 + 3, 0);
    assert_figure(large, "failed", 0, 0);
    assert_figure(large, "headroom.partition", 1 - 15000 / 4e4, 0.01);
}

START_TEST(a_prefix_query_visits_only_its_partitions) {
    g_autoptr(cJSON) r = run_at(_i, PREFIX("query", 70));
    assert_figure(r, "tenants.a.peak_demand", 3000 * (5 + 2.5), 200);
}

START_TEST(a_keyspace_of_prefixes_keeps_its_skew) {
    g_autoptr(cJSON) r =
        run_at(_i, "'duration': '10m', 'keyspaces': {'u': {'keys': 3, 'zipf': 1}}, "
                   "'tenants': {'a': {'rate': 22000, 'retries': 0, 'keyspace': 'u', 'subkeys': "
                   "true}}, " MANUAL(1e6, 100));
    assert_figure(r, "failure_rate", 2000 / 22000.0, 0.003);
}

START_TEST(operations_are_charged_as_documented) {
    static const struct {
        const char *settings;
        double ru;
    } CASES[] = {{"'item_kb': 0.2", 1},
                 {"'item_kb': 100", 10},
                 {"'consistency': 'strong'", 2},
                 {"'consistency': 'strong', 'ru': 3", 3},
                 {"'operation': 'create', 'consistency': 'bounded-staleness'", 5},
                 {"'operation': 'create', 'item_kb': 100", 50},
                 {"'operation': 'replace', 'index_ru': 1", 12},
                 {"'operation': 'query'", 3.5},
                 {"'item_kb': 100, 'mix': [{'share': 1, 'operation': 'create'}]", 50}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(cJSON) r =
            run_at(EXACT, "'duration': 9, 'tenants': {'a': {'rate': 9, %s}}, " MANUAL(9000, 1),
                   CASES[i].settings);
        assert_figure(r, "ru_offered", CASES[i].ru * test_number(r, "models.m.requests"), 1e-6);
    }
}

START_TEST(a_cross_partition_query_costs_more_after_splits) {
    g_autoptr(cJSON) r = run_at(
        _i, "'duration': '1h', 'tenants': {'a': {'rate': 100, 'operation': "
            "'cross-partition-query', 'storage': [['29m', 0], ['29m', 600]]}}, " MANUAL(1e5, 10));
    assert_figure(r, "ru_served", 100 * 1800 * (1 + 2.5 * 10 + 1 + 2.5 * 20), 5e4);
    assert_figure(r, "served", 360000, 3000);
}

/* The hot key's partition serves half of what it is asked, and every query needs it. */
START_TEST(a_query_fails_with_any_of_its_partitions) {
    g_autoptr(cJSON) r =
        run_at(_i, "'duration': '20m', 'tenants': {'hot': {'rate': 19974, 'key': 'k', "
                   "'retries': 0}, 'a': {'rate': 10, 'operation': 'cross-partition-query', "
                   "'retries': 0}}, " MANUAL(1e5, 10));
    assert_figure(r, "tenants.a.failure_rate", 0.5, 0.03);
}

/* Each of two partitions refuses half of its pieces. */
START_TEST(a_query_needs_each_of_its_partitions) {
    g_autoptr(cJSON) r =
        run_at(_i, "'duration': '10m', 'tenants': {'a': {'rate': 400, 'ru': 2.5, 'retries': 0, "
                   "'operation': 'cross-partition-query'}}, "
                   "'models': {'m': {'type': 'phase1', 'throughput': 1000, 'partitions': 2}}");
    assert_figure(r, "tenants.a.failure_rate", 0.75, 0.01);
}

START_TEST(contradictions_are_refused) {
    assert_scenario_refused("'tenants': {'a': {'rate': 1, 'key': [1, 2, 3, 4]}}",
                            "tenants.a.key: must have 1 to 3 levels");
    assert_scenario_refused("'tenants': {'a': {'rate': 1, 'key': [1, 2, 3], 'subkeys': true}}",
                            "1 to 2 levels above");
    assert_scenario_refused("'tenants': {'a': {'rate': 1, 'key': [[1]]}}", "each a text");
    assert_scenario_refused("'tenants': {'a': {'rate': 1, 'salt': {'keys': 2}}}",
                            "needs a `key` or `keyspace`");
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_query_needs_each_of_its_partitions, 0, BOTH);
    tcase_add_test(tests, the_hash_matches_the_sdks);
    tcase_add_test(tests, positions_keep_the_order_of_hierarchical_keys);
    tcase_add_loop_test(tests, a_number_is_hashed_as_a_number, 0, BOTH);
    tcase_add_loop_test(tests, salt_spreads_writes, 0, BOTH);
    tcase_add_loop_test(tests, salt_makes_reads_fan_out, 0, BOTH);
    tcase_add_loop_test(tests, salt_takes_the_hottest_out_of_a_keyspace, 0, BOTH);
    tcase_add_loop_test(tests, a_key_past_20_gb_is_a_finding, 0, BOTH);
    tcase_add_loop_test(tests, skewed_data_splits_its_own_partition, 0, BOTH);
    tcase_add_loop_test(tests, a_prefix_has_one_partition_s_limit_until_it_spans_more, 0, BOTH);
    tcase_add_loop_test(tests, a_prefix_query_visits_only_its_partitions, 0, BOTH);
    tcase_add_loop_test(tests, a_keyspace_of_prefixes_keeps_its_skew, 0, BOTH);
    tcase_add_test(tests, operations_are_charged_as_documented);
    tcase_add_loop_test(tests, a_cross_partition_query_costs_more_after_splits, 0, BOTH);
    tcase_add_loop_test(tests, a_query_fails_with_any_of_its_partitions, 0, BOTH);
    tcase_add_test(tests, contradictions_are_refused);
}
